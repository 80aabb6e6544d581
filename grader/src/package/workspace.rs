//! The list of members in the kit's own `Cargo.toml`.

/// Empty if the text is no workspace's manifest.
pub fn members_of(manifest: &str) -> Vec<String> {
    let members = || {
        let table: toml::Table = manifest.parse().ok()?;
        let members = table.get("workspace")?.get("members")?;
        members.clone().try_into().ok()
    };
    members().unwrap_or_default()
}

/// Edits the text, so that the manifest keeps its comments.
pub fn with_members(manifest: &str, further: &[String]) -> String {
    const OPENING: &str = "members = [\n";
    let mut lines = String::from(OPENING);
    for member in further {
        lines += &format!("    {member:?},\n");
    }
    manifest.replacen(OPENING, &lines, 1)
}
