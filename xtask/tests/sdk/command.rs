//! The programs beside this file, which are written on the official SDKs.

/// The words that start one of them.
pub fn command(file: &str) -> anyhow::Result<Vec<String>> {
    let path = format!("{}/xtask/tests/sdk/{file}", xtask::root().display());
    Ok(match file.ends_with(".py") {
        true => vec![testkit::python()?.get_program().display().to_string(), path],
        false => vec![
            "env".into(),
            format!("NODE_PATH={}", testkit::node_modules()?.display()),
            "node".into(),
            path,
        ],
    })
}
