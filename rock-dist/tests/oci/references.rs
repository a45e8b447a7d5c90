//! Naming images.

use proptest::prelude::*;
use rock_dist::oci::{ErrorKind, Reference};

use crate::{assert_fails, seeded};

const HEX: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

fn parse(text: &str) -> rock_dist::oci::Result<Reference> {
    text.replace("HEX", &HEX.to_uppercase()).replace("hex", HEX).parse()
}

#[test]
fn references_as_people_type_them_have_one_spelling() {
    for (typed, right) in [
        ("debian", "docker.io/library/debian"),
        ("docker://index.docker.io/debian:12", "docker.io/library/debian:12"),
        ("ROCm/dev:10.0-Full@SHA256:HEX", "docker.io/rocm/dev:10.0-Full@sha256:hex"),
        (" \"rocm/dev @ sha256: hex\"\r\n", "docker.io/rocm/dev@sha256:hex"),
        ("“rocm/dev@sha256:hex”\u{a0}", "docker.io/rocm/dev@sha256:hex"),
        ("https://Registry.invalid:8443/a/b/c:v1", "registry.invalid:8443/a/b/c:v1"),
        ("localhost/a", "localhost/a"),
        ("http://127.0.0.1:5000/a@sha256:hex", "127.0.0.1:5000/a@sha256:hex"),
        ("a.invalid/b__c---d", "a.invalid/b__c---d"),
        ("https://[::1]:5000/a", "https://[::1]:5000/a"),
        ("OCI:My Images/rocm:10@sha256:HEX", "oci:My Images/rocm:10@sha256:hex"),
        ("./images@sha256:hex", "oci:./images@sha256:hex"),
        ("oci:/home/me@work/a:b/c", "oci:/home/me@work/a:b/c"),
    ] {
        assert_eq!(parse(typed).unwrap().to_string(), right.replace("hex", HEX), "{typed}");
    }
    let folder = parse("oci:/home/me@work/a:b/c").unwrap();
    assert!(folder.is_local() && folder.tag().is_none() && folder.digest().is_none());
}

#[test]
fn a_bad_reference_is_told_what_is_wrong() {
    for (typed, words) in [
        ("", "an image's name is"),
        ("rocm/dev@sha256:0123", "this one has 4"),
        ("rocm/dev@hex", "followed by `sha256:`"),
        ("oci:folder@hex", "followed by `sha256:`"),
        ("rocm/dev@sha512:hexhex", "followed by `sha256:`"),
        ("rocm/dev:sha256:hex", "follows an `@`"),
        ("sha256:hex", "needs the image's name"),
        ("docker pull rocm/dev", "no blank"),
        ("rocm/dev:", "is no tag"),
        ("rocm/../dev", "an image's name is"),
        ("rocm/a..b", "an image's name is"),
        ("rocm/a_-b", "an image's name is"),
        ("registry.invalid:99999/a", "not a host's name"),
        ("http://registry.invalid/a", "only on loopback"),
        ("http://localhost.invalid/a", "only on loopback"),
        ("docker-archive:rocm.tar", "skopeo copy"),
        ("oci://registry.invalid/a", "`oci:FOLDER` for a folder"),
        ("oci:@sha256:hex", "names no folder"),
        (&"a".repeat(5000), "at most 4096 bytes"),
    ] {
        assert_fails(parse(typed), ErrorKind::Reference, words);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_is_refused_or_prints_as_itself(
        pieces in prop::collection::vec(prop::sample::select(&[
            "oci:", "docker://", "https://", "localhost", "a.invalid", "[::1]", ":5000", "/", "/a",
            "B", ":", ":v1", "@", "@sha256:hex", "é", "-", ".", "\0",
        ][..]), 0..7),
    ) {
        if let Ok(reference) = parse(&pieces.concat()) {
            prop_assert_eq!(reference.to_string().parse::<Reference>().unwrap(), reference);
        }
    }

    #[test]
    fn every_sound_reference_keeps_its_parts(
        name in "[a-z]{1,5}\\.invalid(:[1-9][0-9]{0,3})?(/[a-z0-9]{1,4}([._-][a-z0-9])?){1,3}",
        tag in "[A-Za-z0-9_][A-Za-z0-9_.-]{0,9}",
        hex in "[0-9a-fA-F]{64}",
    ) {
        let reference: Reference = format!(" {name}:{tag}@sha256:{hex}\n").parse().unwrap();
        let right = format!("{name}:{tag}@sha256:{}", hex.to_lowercase());
        prop_assert_eq!(reference.to_string(), right);
        prop_assert_eq!(reference.tag(), Some(&*tag));
    }
}
