//! The bill of materials, in SPDX 2.3: the dist contains its components, and they contain works.
//!
//! It lists no files. The manifest does, with their hashes.

use anyhow::Result;
use rock_core::manifest::{Component, Manifest};
use serde_json::{Value, json};

use crate::make::assemble::{self, Assembly};
use crate::make::works::{self, Work};

const PATH: &str = "share/rock/sbom.spdx.json";
const UNKNOWN: &str = "NOASSERTION";
const DIST: &str = "SPDXRef-dist";

/// SPDX requires a time, and the same files must give the same bill.
const CREATED: &str = "1970-01-01T00:00:00Z";

pub(super) fn add(assembly: &mut Assembly) -> Result<()> {
    let manifest = &assembly.manifest;
    let name = format!("rock-{}", manifest.targets.slug());
    let mut packages = vec![dist(&name, manifest)];
    let mut relationships = vec![relationship("SPDXRef-DOCUMENT", "DESCRIBES", DIST)];
    for component in &manifest.components {
        packages.push(of_component(component));
        relationships.push(relationship(DIST, "CONTAINS", &component_id(&component.name)));
    }
    for (index, (work, holders)) in assembly.credits.iter().enumerate() {
        let id = format!("SPDXRef-work-{index}-{}", plain(&work.name));
        packages.push(of_work(&id, work));
        let contains = |holder: &String| relationship(&component_id(holder), "CONTAINS", &id);
        relationships.extend(holders.iter().map(contains));
    }
    // A namespace belongs to one document, so it is made of all that the document stands for.
    let files: Vec<_> = assembly.files().collect();
    let hash = assemble::sha256(&serde_json::to_vec(&(&packages, &relationships, files))?);
    let document = json!({
        "spdxVersion": "SPDX-2.3",
        "dataLicense": "CC0-1.0",
        "SPDXID": "SPDXRef-DOCUMENT",
        "name": name,
        "documentNamespace": format!("https://spdx.org/spdxdocs/rock-{hash}"),
        "creationInfo": {
            "created": CREATED,
            "creators": [format!("Tool: rock-{}", manifest.rock_version)],
        },
        "packages": packages,
        "relationships": relationships,
    });
    assembly.add_text("rock", PATH, serde_json::to_string_pretty(&document)? + "\n");
    Ok(())
}

fn dist(name: &str, manifest: &Manifest) -> Value {
    let license = works::all_of(manifest.components.iter().map(|it| it.license.as_deref()));
    let mut package = package(DIST, name, Some(&manifest.rock_version), license.as_deref());
    package["summary"] = json!(format!("ROCm {} for {}", manifest.line, manifest.targets));
    package
}

fn of_component(component: &Component) -> Value {
    let Component { name, version, license, .. } = component;
    let mut package = package(&component_id(name), name, Some(version), license.as_deref());
    let list = |names: Vec<&str>| names.join(", ");
    let sources = list(component.sources.iter().map(|it| it.file.as_str()).collect());
    let patches = list(component.patches.iter().map(|it| it.name.as_str()).collect());
    package["sourceInfo"] = json!(match (component.prebuilt, &*sources, &*patches) {
        (true, ..) => format!("prebuilt, from {sources}"),
        (_, "", _) => "built from source".to_owned(),
        (.., "") => format!("built from {sources}"),
        _ => format!("built from {sources}, with the patches {patches}"),
    });
    package
}

fn of_work(id: &str, work: &Work) -> Value {
    let mut package = package(id, &work.name, work.version.as_deref(), work.license.as_deref());
    if let Some(download) = &work.download {
        package["packageFileName"] = json!(download.file);
        let sha256 = download.sha256.to_lowercase();
        package["checksums"] = json!([{ "algorithm": "SHA256", "checksumValue": sha256 }]);
    }
    if let Some(purl) = &work.purl {
        package["externalRefs"] = json!([{
            "referenceCategory": "PACKAGE-MANAGER",
            "referenceType": "purl",
            "referenceLocator": purl,
        }]);
    }
    if !work.texts.is_empty() {
        package["licenseComments"] = json!(format!("texts in {}/{}", works::FOLDER, work.folder));
    }
    package
}

fn package(id: &str, name: &str, version: Option<&str>, license: Option<&str>) -> Value {
    let mut package = json!({
        "SPDXID": id,
        "name": name,
        "downloadLocation": UNKNOWN,
        "filesAnalyzed": false,
        "licenseDeclared": license.unwrap_or(UNKNOWN),
    });
    if let Some(version) = version {
        package["versionInfo"] = json!(version);
    }
    package
}

fn relationship(from: &str, kind: &str, to: &str) -> Value {
    json!({ "spdxElementId": from, "relationshipType": kind, "relatedSpdxElement": to })
}

fn component_id(name: &str) -> String {
    format!("SPDXRef-component-{}", plain(name))
}

/// An identifier may have only letters, digits, `.` and `-`.
fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', ".")
}
