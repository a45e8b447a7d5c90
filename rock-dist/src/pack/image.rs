//! An OCI image, as one tar file that skopeo, Podman and Docker all load.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::base::Base;
use super::output::{Hashing, hex};
use super::parcel::{Dist, Parcel, Tar};

/// Not `/opt/rocm`, where a base may have a ROCm of another release series.
const PREFIX: &str = "/opt/rock";

/// What a container's `PATH` is if its image sets none.
const USUAL_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// The search paths that the dist joins, at their front.
const SEARCHED: [(&str, &str); 4] = [
    ("PATH", "/bin"),
    ("LD_LIBRARY_PATH", "/lib"),
    ("PKG_CONFIG_PATH", "/lib/pkgconfig"),
    ("CMAKE_PREFIX_PATH", ""),
];

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const LAYER: &str = "application/vnd.oci.image.layer.v1.tar+gzip";

/// Writes the base's layers, and then one for each parcel. The image is named for the last.
pub(super) fn write(
    parcels: &[Parcel<'_>],
    base: Option<&Base>,
    out: &mut dyn Write,
) -> Result<()> {
    let last = parcels.last().context("an image has a layer")?;
    let mut layout = Layout { tar: Tar::new(out, last.time), blobs: BTreeSet::new() };
    layout.tar.text("oci-layout", br#"{"imageLayoutVersion":"1.0.0"}"#)?;
    ["blobs", "blobs/sha256"].iter().try_for_each(|path| layout.tar.folder(path.as_ref()))?;

    let mut config = json!({ "architecture": "amd64", "os": "linux" });
    let mut layers = Vec::new();
    if let Some(base) = base {
        base.check(last.dist)?;
        config = base.config()?;
        for layer in base.layers() {
            let layer = layer?;
            layers.push(layout.blob(&layer.media_type, &layer.digest, layer.size, layer.bytes)?);
        }
    }
    let created =
        humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(last.time)).to_string();
    for parcel in parcels {
        let (file, [unpacked, packed], size) = compress(parcel)?;
        layers.push(layout.blob(LAYER, &packed, size, file)?);
        push(&mut config["rootfs"]["diff_ids"], unpacked.into());
        // A history names every layer or none, so a base that has none is given none.
        if base.is_none() || config["history"].as_array().is_some_and(|steps| !steps.is_empty()) {
            push(
                &mut config["history"],
                json!({ "created": created, "created_by": parcel.name() }),
            );
        }
    }
    config["rootfs"]["type"] = "layers".into();
    config["created"] = created.into();
    config["config"]["Env"] = environment(&config["config"]["Env"]).into();
    for (name, value) in labels(last, base) {
        config["config"]["Labels"][name] = value.into();
    }

    let config = layout.json("application/vnd.oci.image.config.v1+json", &config)?;
    let manifest =
        json!({ "schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": layers });
    let mut manifest = layout.json(MANIFEST, &manifest)?;
    let name = format!("rock:{}", tag(&last.name()));
    manifest["platform"] = json!({ "architecture": "amd64", "os": "linux" });
    manifest["annotations"] = json!({
        "org.opencontainers.image.ref.name": name,
        // containerd stores a name as it is written, and Docker looks up only the full one.
        "io.containerd.image.name": format!("docker.io/library/{name}"),
    });
    let index = json!({ "schemaVersion": 2, "manifests": [manifest] });
    layout.tar.text("index.json", &serde_json::to_vec(&index)?)?;

    // Docker's own list, for its releases that read no OCI index.
    let path = |blob: &Value| blob_path(blob["digest"].as_str().unwrap_or_default());
    let layers: Vec<String> = layers.iter().map(path).collect();
    let docker = json!([{ "Config": path(&config), "RepoTags": [name], "Layers": layers }]);
    layout.tar.text("manifest.json", &serde_json::to_vec(&docker)?)?;
    Ok(layout.tar.finish().map(drop)?)
}

struct Layout<'a> {
    tar: Tar<&'a mut dyn Write>,
    blobs: BTreeSet<String>,
}

impl Layout<'_> {
    /// Stores a blob, once, and returns its descriptor.
    fn blob(
        &mut self,
        media_type: &str,
        digest: &str,
        size: u64,
        bytes: impl std::io::Read,
    ) -> Result<Value> {
        if self.blobs.insert(digest.to_owned()) {
            self.tar.stream(&blob_path(digest), size, bytes)?;
        }
        Ok(json!({ "mediaType": media_type, "digest": digest, "size": size }))
    }

    fn json(&mut self, media_type: &str, value: &Value) -> Result<Value> {
        let bytes = serde_json::to_vec(value)?;
        let digest = format!("sha256:{}", hex(&Sha256::digest(&bytes)));
        self.blob(media_type, &digest, bytes.len() as u64, &bytes[..])
    }
}

fn blob_path(digest: &str) -> String {
    format!("blobs/{}", digest.replace(':', "/"))
}

/// The parcel as a layer in a nameless file, its digests before and after gzip, and its size.
fn compress(parcel: &Parcel<'_>) -> Result<(File, [String; 2], u64)> {
    let scratch = tempfile::tempfile_in(parcel.dist.root.parent().context("no folder")?)?;
    let out = Hashing::new(GzEncoder::new(Hashing::new(scratch), Compression::default()));
    let (gzip, unpacked, _) =
        parcel.write_tar(&parcel.owned(), Path::new(&PREFIX[1..]), out)?.finish();
    let (mut file, packed, size) = gzip.finish()?.finish();
    file.rewind()?;
    Ok((file, [unpacked, packed].map(|sha256| format!("sha256:{sha256}")), size))
}

fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        _ => *list = json!([item]),
    }
}

/// The base's variables, with the dist first in every search.
fn environment(inherited: &Value) -> Vec<String> {
    let inherited = inherited.as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut variables: Vec<String> = inherited.map(String::from).collect();
    let mut take = |name: &str| {
        let start = format!("{name}=");
        let old = variables.extract_if(.., |variable| variable.starts_with(&start)).last();
        old.map(|old| old[start.len()..].to_owned()).filter(|value| !value.is_empty())
    };
    let searched = SEARCHED.map(|(name, folder)| {
        let rest = take(name).or((name == "PATH").then(|| USUAL_PATH.to_owned()));
        format!("{name}={PREFIX}{folder}{}", rest.map_or(String::new(), |rest| format!(":{rest}")))
    });
    let roots = ["ROCM_PATH", "HIP_PATH"].map(|name| {
        take(name);
        format!("{name}={PREFIX}")
    });
    variables.into_iter().chain(searched).chain(roots).collect()
}

fn labels(parcel: &Parcel<'_>, base: Option<&Base>) -> Vec<(String, String)> {
    let Dist { manifest, digest, .. } = parcel.dist;
    let mut labels = vec![
        ("org.opencontainers.image.title".to_owned(), parcel.name()),
        ("org.opencontainers.image.version".to_owned(), manifest.rock_version.clone()),
        ("rock.line".to_owned(), manifest.line.clone()),
        ("rock.targets".to_owned(), manifest.targets.to_string()),
        ("rock.manifest".to_owned(), format!("sha256:{digest}")),
    ];
    let pins = manifest.components.iter().flat_map(|component| &component.sources);
    labels.extend(
        pins.map(|pin| (format!("rock.pin.{}", pin.file), format!("sha256:{}", pin.sha256))),
    );
    labels.extend(base.into_iter().flat_map(Base::labels));
    labels
}

/// A tag has no `+`, and 128 characters at most.
fn tag(name: &str) -> String {
    let name = name
        .strip_prefix("rock-")
        .filter(|rest| rest.starts_with(char::is_alphanumeric))
        .unwrap_or(name);
    name.replace('+', "-").chars().take(128).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dist_comes_first_in_the_bases_searches_and_an_empty_one_adds_no_current_folder() {
        let base = json!(["PATH=/bin", "LD_LIBRARY_PATH=", "ROCM_PATH=/opt/rocm", "LANG=C"]);
        let wanted = [
            "LANG=C",
            "PATH=/opt/rock/bin:/bin",
            "LD_LIBRARY_PATH=/opt/rock/lib",
            "PKG_CONFIG_PATH=/opt/rock/lib/pkgconfig",
            "CMAKE_PREFIX_PATH=/opt/rock",
            "ROCM_PATH=/opt/rock",
            "HIP_PATH=/opt/rock",
        ];
        assert_eq!(environment(&base), wanted);
        assert!(environment(&Value::Null)[0].ends_with(":/usr/bin:/sbin:/bin"));
    }
}
