//! Turns a `bindings.toml` and upstream's headers into the generated files of a `-sys` crate.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rock_build::{Pin, Toolchain};
use serde::Deserialize;

use super::{NOTICE, layouts};

/// A `bindings.toml`. Patterns are regular expressions that match whole names.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Spec {
    /// C text that includes the API's headers, as a user of a dist would.
    header: String,
    /// A package that has the headers, and takes the place of the recipe's own sources.
    pub(super) package: Option<Pin>,
    /// The folders that make up each folder of an installed `include/`, among the sources of the
    /// recipe or of one that it is built on.
    include: BTreeMap<String, Vec<PathBuf>>,
    /// The text of headers that only upstream's build would generate.
    #[serde(default)]
    stubs: BTreeMap<String, String>,
    /// The items to bind.
    allow: String,
    /// Items to leave out: another crate's, or those that cannot be bound.
    #[serde(default)]
    block: Vec<String>,
    /// Types that a caller must not ignore.
    statuses: String,
    /// The static `Library` that holds the functions, by the longest prefix of their names.
    libraries: BTreeMap<String, String>,
}

/// The generated files, by their paths in the crate.
pub(super) fn files(
    spec: &Spec,
    sources: &[PathBuf],
    toolchain: &Toolchain,
) -> Result<[(&'static str, String); 3]> {
    let scratch = tempfile::tempdir()?;
    let header = lay_out_headers(spec, sources, scratch.path())?;
    let arguments = clang_arguments(toolchain, scratch.path())?;
    let (functions, types) = bind(spec, &header, &arguments)?
        .items
        .into_iter()
        .partition::<Vec<_>, _>(|item| matches!(item, syn::Item::ForeignMod(_)));
    let preprocessed = preprocess(toolchain, &header, &arguments)?;
    Ok([
        ("tests/sys/layouts.rs", layouts::test(&types, &spec.header, &preprocessed)),
        ("src/types.rs", format!("{NOTICE}{}", print(types))),
        ("src/functions.rs", list_functions(spec, functions)?),
    ])
}

/// Makes `folder` look like an installed `include/`, and returns the header to parse.
fn lay_out_headers(spec: &Spec, sources: &[PathBuf], folder: &Path) -> Result<PathBuf> {
    for (name, parts) in &spec.include {
        for part in parts {
            let found = sources.iter().map(|root| root.join(part)).find(|path| path.is_dir());
            let part = found.with_context(|| format!("no source has {}", part.display()))?;
            copy_tree(&part, &folder.join(name))
                .with_context(|| format!("cannot copy the headers in {}", part.display()))?;
        }
    }
    for (name, text) in &spec.stubs {
        fs::write(folder.join(name), text)
            .with_context(|| format!("cannot stand in for {name}"))?;
    }
    let header = folder.join("bindings.h");
    fs::write(&header, &spec.header)?;
    Ok(header)
}

fn copy_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_tree(&from, &to)?;
        } else {
            fs::write(to, fs::read(from)?)?;
        }
    }
    Ok(())
}

/// Every header comes from the pins, so that each machine writes the same bytes.
fn clang_arguments(toolchain: &Toolchain, include: &Path) -> Result<Vec<String>> {
    let resources = fs::read_dir(toolchain.prefix().join("lib/clang"))
        .and_then(|mut versions| versions.next().transpose())?
        .context("the toolchain has no lib/clang/VERSION")?;
    let sysroot = toolchain.sysroot().join("usr/include");
    let mut arguments: Vec<_> =
        ["--target=x86_64-unknown-linux-gnu", "-xc", "-std=gnu17", "-nostdinc", "-w"]
            .map(String::from)
            .into();
    for folder in [include, &resources.path().join("include"), &sysroot] {
        arguments.push(format!("-I{}", folder.display()));
    }
    Ok(arguments)
}

fn bind(spec: &Spec, header: &Path, arguments: &[String]) -> Result<syn::File> {
    // A fixed target keeps the output still when bindgen learns of newer compilers.
    let rust = bindgen::RustTarget::stable(85, 0).map_err(|error| anyhow::anyhow!("{error}"))?;
    let builder = bindgen::builder()
        .header(header.to_string_lossy())
        .detect_include_paths(false)
        .clang_args(arguments)
        .rust_target(rust)
        .rust_edition(bindgen::RustEdition::Edition2024)
        .use_core()
        .generate_comments(false)
        .layout_tests(false)
        .disable_nested_struct_naming()
        .derive_default(true)
        .default_enum_style(bindgen::EnumVariation::NewType {
            is_bitfield: false,
            is_global: false,
        })
        .must_use_type(&spec.statuses)
        .allowlist_item(&spec.allow)
        .formatter(bindgen::Formatter::None);
    let builder = spec.block.iter().fold(builder, bindgen::Builder::blocklist_item);
    Ok(syn::parse_file(&builder.generate()?.to_string())?)
}

fn preprocess(toolchain: &Toolchain, header: &Path, arguments: &[String]) -> Result<String> {
    let output = toolchain
        .command("clang")
        .args(["-E", "-P"])
        .args(arguments)
        .arg(header)
        .output()
        .context("cannot run the toolchain's clang")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn print(items: Vec<syn::Item>) -> String {
    let mut file: syn::File = syn::parse_quote!();
    file.items = items;
    prettyplease::unparse(&file)
}

/// Rewrites `extern` blocks as one `c_functions!` list for each library, a function to a line.
fn list_functions(spec: &Spec, blocks: Vec<syn::Item>) -> Result<String> {
    let mut lists = BTreeMap::<&str, String>::new();
    for item in blocks.into_iter().flat_map(|block| match block {
        syn::Item::ForeignMod(block) => block.items,
        _ => Vec::new(),
    }) {
        let syn::ForeignItem::Fn(mut function) = item else {
            bail!("the headers declare a variable, which cannot be bound; add it to `block`");
        };
        let name = function.sig.ident.to_string();
        let renamed = function.attrs.iter().any(|attribute| attribute.path().is_ident("link_name"));
        ensure!(
            function.sig.variadic.is_none() && !renamed,
            "{name} is variadic or has another name in the library; add it to `block`"
        );
        // The map is sorted, so the last prefix that matches is the longest.
        let (_, library) = (spec.libraries.iter())
            .rfind(|(prefix, _)| name.starts_with(*prefix))
            .with_context(|| format!("no prefix in `libraries` matches {name}"))?;
        function.attrs.clear();
        writeln!(lists.entry(library).or_default(), "    {}", one_line(&function))?;
    }
    let mut text = NOTICE.trim_end().to_owned() + "\n";
    for (library, list) in lists {
        write!(text, "\nrock_core::c_functions! {{\n    in crate::{library};\n{list}}}\n")?;
    }
    Ok(text)
}

fn one_line(function: &syn::ForeignItemFn) -> String {
    let block = print(vec![syn::parse_quote!(extern "C" { #function })]);
    let lines: Vec<_> = block.lines().filter(|line| line.starts_with(' ')).map(str::trim).collect();
    let line = lines.join(" ").replace("( ", "(").replace(", )", ")");
    line.replace("< ", "<").replace(", >", ">").replace("::core::ffi::", "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(rust: &str) -> Result<String> {
        let spec = "header = ''\nallow = ''\nstatuses = ''\ninclude = {}\n\
                    libraries = { hip = 'RUNTIME', hiprtc = 'RTC' }";
        list_functions(&toml::from_str(spec)?, syn::parse_file(rust)?.items)
    }

    #[test]
    fn a_function_goes_to_the_library_with_the_longest_prefix() {
        let text = list("extern { pub fn hiprtcA(); pub fn hipB(x: ::core::ffi::c_int) -> S; }");
        let text = text.unwrap();
        assert!(text.contains("in crate::RTC;\n    pub fn hiprtcA();\n}"), "{text}");
        assert!(text.contains("in crate::RUNTIME;\n    pub fn hipB(x: c_int) -> S;\n}"), "{text}");
    }

    #[test]
    fn what_the_macro_cannot_express_is_refused_by_name() {
        for (rust, name) in [("fn hipV(n: u8, ...);", "hipV"), ("fn stray();", "stray")] {
            let error = list(&format!("extern {{ {rust} }}")).unwrap_err();
            assert!(error.to_string().contains(name), "{error}");
        }
    }
}
