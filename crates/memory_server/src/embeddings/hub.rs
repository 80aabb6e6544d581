//! Finds a model: in the folder that the user names, or else on the Hugging Face hub.

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};
use ureq::tls::{RootCerts, TlsConfig};

const FILES: [&str; 2] = ["tokenizer.json", "onnx/model.onnx"];
const PARTIAL: &str = ".partial";
const TIME_TO_ANSWER: Duration = Duration::from_secs(120);
const TIME_TO_DOWNLOAD: Duration = Duration::from_secs(60 * 60);

/// Returns the model's folder. A model from the hub is downloaded once, to the user's cache folder.
pub fn folder(folder_or_name: &str) -> Result<PathBuf> {
    if Path::new(folder_or_name).is_dir() {
        return Ok(folder_or_name.into());
    }
    let parts = folder_or_name.split_once('/');
    if !parts.is_some_and(|(owner, name)| is_plain(owner) && is_plain(name)) {
        bail!(
            "`{folder_or_name}` is neither a folder nor a model's OWNER/NAME. Try \
             `--embeddings sentence-transformers/all-MiniLM-L6-v2`"
        );
    }
    let folder = cache()?.join("models").join(folder_or_name);
    let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let hub = hub.trim_end_matches('/');
    for file in FILES.iter().filter(|file| !folder.join(file).is_file()) {
        let url = format!("{hub}/{folder_or_name}/resolve/main/{file}");
        mcp_lab::log!("personal-memory: downloading {url}");
        download(&url, &folder.join(file)).with_context(|| {
            format!("cannot download {url}. Check the name, or give --embeddings a folder")
        })?;
    }
    Ok(folder)
}

fn is_plain(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(allowed)
}

/// The kit's cache folder, which `check` uses too.
fn cache() -> Result<PathBuf> {
    let chosen = env::var_os("MCP_LAB_CACHE").filter(|folder| !folder.is_empty());
    let usual = || {
        Some(
            etcetera::choose_base_strategy()
                .ok()?
                .cache_dir()
                .join("mcp-lab"),
        )
    };
    chosen
        .map(PathBuf::from)
        .or_else(usual)
        .context("there is no folder to keep the model in. Set MCP_LAB_CACHE")
}

/// Downloads to a temporary name and then renames, so that `file` is never incomplete.
fn download(url: &str, file: &Path) -> Result<()> {
    #[allow(
        deprecated,
        reason = "`ring` builds far faster than the default provider"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let agent = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(TIME_TO_ANSWER))
        .timeout_recv_response(Some(TIME_TO_ANSWER))
        .timeout_recv_body(Some(TIME_TO_DOWNLOAD))
        .build()
        .new_agent();
    let mut body = agent.get(url).call()?.into_body().into_reader();
    let folder = file.parent().context("the file has no folder")?;
    fs::create_dir_all(folder)?;
    // Every download uses the same temporary name, under a lock. So a server that is killed leaves
    // at most one partial file, and the next download removes it.
    let _lock = mcp_lab::os::lock_folder(folder)?;
    let _ = fs::remove_file(folder.join(PARTIAL));
    let mut partial =
        (tempfile::Builder::new().prefix(PARTIAL).rand_bytes(0)).tempfile_in(folder)?;
    io::copy(&mut body, &mut partial)?;
    partial.persist(file)?;
    Ok(())
}
