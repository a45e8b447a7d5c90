//! Finds the Debian mirror that this machine's apt sources name.

use std::fs;
use std::path::{Path, PathBuf};

/// The first enabled mirror of Debian's main archive under `apt`, in either of apt's two formats.
pub(super) fn debian_mirror(apt: &Path) -> Option<String> {
    let listed = fs::read_dir(apt.join("sources.list.d")).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = listed.map(|entry| entry.path()).collect();
    files.sort();
    files.insert(0, apt.join("sources.list"));
    files.iter().find_map(|file| {
        let text = fs::read_to_string(file).ok()?;
        let sources = match file.extension()?.to_str()? {
            "list" => text.lines().filter_map(one_line).collect(),
            "sources" => stanzas(&text),
            _ => Vec::new(),
        };
        sources.into_iter().find(Source::is_debian).map(|source| source.uri.to_owned())
    })
}

#[derive(Default)]
struct Source<'a> {
    uri: &'a str,
    components: Vec<&'a str>,
}

impl Source<'_> {
    /// Vendors' repositories also end in `/debian`, but under a longer path or with no `main`.
    fn is_debian(&self) -> bool {
        let rest = self.uri.strip_prefix("http://").or(self.uri.strip_prefix("https://"));
        let path = rest.and_then(|rest| rest.trim_end_matches('/').split_once('/'));
        path.is_some_and(|(_, path)| path.rsplit('/').next() == Some("debian"))
            && self.components.contains(&"main")
    }
}

/// `deb [options] URI SUITE COMPONENT..`
fn one_line(line: &str) -> Option<Source<'_>> {
    let (kind, rest) = line.split('#').next()?.trim().split_once(char::is_whitespace)?;
    let rest = rest.trim_start();
    let rest = if rest.starts_with('[') { rest.split_once(']')?.1 } else { rest };
    let mut words = rest.split_whitespace();
    let source = Source { uri: words.next()?, components: words.skip(1).collect() };
    matches!(kind, "deb" | "deb-src").then_some(source)
}

/// Paragraphs of `Field: value` lines.
fn stanzas(text: &str) -> Vec<Source<'_>> {
    let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with('#')).collect();
    let paragraphs = lines.split(|line| line.trim().is_empty());
    paragraphs
        .flat_map(|paragraph| {
            let field = |name: &str| -> Vec<&str> {
                let mut fields = paragraph.iter().filter_map(|line| line.split_once(':'));
                let found = fields.find(|(key, _)| key.eq_ignore_ascii_case(name));
                found.map_or(Vec::new(), |(_, value)| value.split_whitespace().collect())
            };
            let uris = if field("Enabled") == ["no"] { Vec::new() } else { field("URIs") };
            let components = field("Components");
            uris.into_iter().map(move |uri| Source { uri, components: components.clone() })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mirror(files: &[(&str, &str)]) -> Option<String> {
        let apt = tempfile::tempdir().unwrap();
        for (name, text) in files {
            crate::tree::write(&apt.path().join(name), text).unwrap();
        }
        debian_mirror(apt.path())
    }

    #[test]
    fn one_line_sources_skip_comments_options_and_other_archives() {
        let list = "# deb http://old.test/debian sid main\n\
                    deb https://vendor.test/linux/debian bookworm stable\n\
                    deb http://m.test/debian-security bookworm-security main\n\
                    deb [ arch=amd64 ]\thttp://m.test/debian/ bookworm main # ours\r\n";
        assert_eq!(mirror(&[("sources.list", list)]).unwrap(), "http://m.test/debian/");
    }

    #[test]
    fn stanzas_that_are_disabled_are_skipped() {
        let sources = "URIs: http://off.test/debian\nComponents: main\nEnabled: no\n\n\
                       # http://comment.test/debian\nuris: https://on.test/debian\n\
                       Components: contrib main\n";
        let found = mirror(&[("sources.list.d/debian.sources", sources)]);
        assert_eq!(found.unwrap(), "https://on.test/debian");
    }

    #[test]
    fn a_machine_that_is_not_debian_has_no_mirror() {
        assert_eq!(mirror(&[]), None);
        assert_eq!(mirror(&[("sources.list", "deb http://u.test/ubuntu noble main")]), None);
    }
}
