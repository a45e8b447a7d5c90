//! The README and docs/: their code is that of programs which tests run, and their commands are run.
//!
//! A block of commands that no test can run begins with `# Needs`, and says what.

mod with_dist;
mod with_gpu;

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

const NEEDS: &str = "# Needs ";

struct Block {
    /// Its page and line.
    place: String,
    language: String,
    text: String,
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(workspace().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension() == Some("md".as_ref()));
    docs.chain([workspace().join("README.md")]).collect()
}

fn blocks() -> Vec<Block> {
    let mut blocks = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let mut events = Parser::new(&text).into_offset_iter();
        while let Some((event, range)) = events.next() {
            let Event::Start(Tag::CodeBlock(kind)) = event else { continue };
            let place = format!("{}:{}", page.display(), text[..range.start].lines().count() + 1);
            let CodeBlockKind::Fenced(language) = kind else { panic!("{place} has no language") };
            let text = events.by_ref().map_while(|(event, _)| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            blocks.push(Block { place, language: language.into_string(), text: text.collect() });
        }
    }
    blocks
}

/// Without comments, spaces and empty lines.
fn bare_lines(code: &str) -> impl Iterator<Item = String> {
    let bare = |line: &str| line.split("//").next().unwrap().replace(' ', "");
    code.lines().map(bare).filter(|line| !line.is_empty())
}

/// The examples, this module's own programs, and the descriptions from which a dist is made.
fn tested_files() -> Vec<String> {
    let is_source = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target")
    };
    let paths = WalkDir::new(workspace()).into_iter().filter_entry(is_source);
    let paths = paths.map(|entry| entry.unwrap().into_path()).filter(|path| {
        path.strip_prefix(workspace()).unwrap().iter().any(|part| part == "examples")
            || path.ends_with("manual/with_gpu.rs")
            || path.ends_with("dist.toml")
    });
    paths.filter_map(|path| fs::read_to_string(path).ok()).collect()
}

#[test]
fn each_block_is_commands_or_output_or_lines_of_one_tested_file_in_their_order() {
    let (files, mut excerpts) = (tested_files(), 0);
    for Block { place, language, text } in blocks() {
        match &*language {
            "rust" | "cpp" | "toml" => {
                let holds = |file: &String| {
                    let mut lines = bare_lines(file);
                    bare_lines(&text).all(|wanted| lines.any(|line| line == wanted))
                };
                assert!(files.iter().any(holds), "no tested file has the lines of {place}");
                excerpts += 1;
            }
            "json" => drop(serde_json::from_str::<serde_json::Value>(&text).expect(&place)),
            "sh" | "console" | "text" => {}
            _ => assert!(text.starts_with(NEEDS), "no test runs {place}"),
        }
    }
    assert!(excerpts > 0);
}

/// The names by which links reach a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchors, mut events) = (Vec::new(), Parser::new(page));
    while events.any(|event| matches!(event, Event::Start(Tag::Heading { .. }))) {
        let inside = events.by_ref().take_while(|it| !matches!(it, Event::End(TagEnd::Heading(_))));
        let words = inside.filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(text.to_lowercase().replace(' ', "-")),
            _ => None,
        });
        let is_dropped = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
        anchors.push(words.collect::<String>().replace(is_dropped, ""));
    }
    anchors
}

#[test]
fn each_link_leads_to_a_file_or_a_heading_and_the_readme_leads_to_each_page() {
    let mut from_readme = vec![workspace().join("README.md")];
    for page in pages() {
        for event in Parser::new_ext(&fs::read_to_string(&page).unwrap(), Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
            let is_sound = target.exists() && (anchor.is_empty() || has_anchor());
            assert!(is_sound || file.contains("://"), "{}: {dest_url}", page.display());
            from_readme.extend(page.ends_with("README.md").then_some(target));
        }
    }
    assert_eq!(pages().iter().find(|page| !from_readme.contains(page)), None);
}
