//! Files from the Hugging Face hub, kept in rock's cache, for the other examples.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

/// The largest GPT-2 has 6.4 GB.
const MAX_BYTES: u64 = 8 << 30;

/// The file at `path` under the hub, or under `HF_ENDPOINT`, such as `OWNER/MODEL/resolve/main/config.json`.
/// If it has a `sha256`, no other contents are accepted.
pub fn fetch(path: &str, sha256: Option<&str>) -> Result<Vec<u8>> {
    let hash = |bytes: &[u8]| -> String {
        Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
    };
    let folder = rock_core::cache::root()?.join("models-v1");
    let kept = folder.join(sha256.map_or_else(|| hash(path.as_bytes()), String::from));
    let damage = |bytes: &[u8]| sha256.filter(|&wanted| hash(bytes) != wanted);
    if let Some(bytes) = fs::read(&kept).ok().filter(|bytes| damage(bytes).is_none()) {
        return Ok(bytes);
    }

    let hub = env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
    let hub = hub.as_deref().unwrap_or("https://huggingface.co");
    let url = format!("{}/{path}", hub.trim_end_matches('/'));
    eprintln!("downloading {url}");
    let get = || agent().get(&url).call()?.body_mut().with_config().limit(MAX_BYTES).read_to_vec();
    let bytes = get()
        .or_else(|_| get())
        .with_context(|| format!("cannot download {url}; a folder can be given instead"))?;
    if let Some(wanted) = damage(&bytes) {
        bail!("{url} is damaged: its sha256 is {}, and should be {wanted}", hash(&bytes));
    }

    let keep = || -> Result<()> {
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(&bytes)?;
        file.persist(&kept)?;
        Ok(())
    };
    if let Err(error) = keep() {
        eprintln!("cannot keep it in {}: {error}", folder.display());
    }
    Ok(bytes)
}

fn agent() -> Agent {
    #[allow(deprecated, reason = "public files need no post-quantum secrecy")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let tls = tls.unversioned_rustls_crypto_provider(provider).build();
    let config = Agent::config_builder().tls_config(tls);
    config.timeout_global(Some(Duration::from_secs(3600))).build().into()
}
