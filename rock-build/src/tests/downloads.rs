//! Downloads: the order of places, resuming, and what a failure leaves behind.

use std::fs;
use std::time::{Duration, Instant};

use super::fixture::{Bench, assert_told};
use super::server::{Reply, Server};
use crate::fetch::Places;
use crate::{Builder, Pin, digest, tree};

fn bytes() -> Vec<u8> {
    (0..100_000u32).map(|index| (index % 251) as u8).collect()
}

fn pin(rest: &str) -> Pin {
    toml::from_str(&format!("file = 'f.tar'\nsha256 = '{}'\n{rest}", digest::sha256(&bytes())))
        .unwrap()
}

fn from_mirror(bench: &Bench, server: &Server) -> Builder {
    bench.builder_with(|settings| settings.mirror = Some(format!("{}/", server.url)))
}

fn offsets(server: &Server) -> Vec<usize> {
    server.requests().iter().map(|request| request.1).collect()
}

#[test]
fn places_are_asked_in_order_until_one_has_the_right_bytes() {
    let server = Server::start(|path, _| match path {
        "/archive/5ha1" => Reply::Whole(bytes()),
        "/debian/pool/f.tar" => Reply::Whole(b"a proxy's error page".to_vec()),
        _ => Reply::Status(404),
    });
    let (bench, at) = (Bench::new(), |path| Some(format!("{}/{path}", server.url)));
    let mut builder = bench.builder();
    builder.places = Places {
        mirror: at("mirror"),
        debian_mirror: at("debian"),
        debian_archive: at("archive"),
        conda_channel: None,
    };
    let pin = pin(&format!(
        "debian = {{ folder = 'pool', sha1 = '5ha1' }}\nupstream.url = '{}/release'",
        server.url
    ));
    for _ in 0..2 {
        assert_eq!(fs::read(builder.fetch(&pin).unwrap()).unwrap(), bytes());
    }
    let asked: Vec<String> = server.requests().into_iter().map(|request| request.0).collect();
    assert_eq!(asked, ["/mirror/f.tar", "/debian/pool/f.tar", "/release", "/archive/5ha1"]);
}

#[test]
fn a_place_with_other_bytes_has_its_own_hash() {
    let server = Server::start(|_, _| Reply::Whole(b"repacked".to_vec()));
    let pin = pin(&format!(
        "upstream = {{ url = '{}/f', sha256 = '{}' }}",
        server.url,
        digest::sha256(b"repacked")
    ));
    let bench = Bench::new();
    assert_eq!(fs::read(bench.builder().fetch(&pin).unwrap()).unwrap(), b"repacked");
}

#[test]
fn a_wrong_checksum_is_named_and_nothing_is_cached() {
    let server = Server::start(|_, number| {
        Reply::Whole(if number == 0 { b"other".to_vec() } else { bytes() })
    });
    let bench = Bench::new();
    let error = from_mirror(&bench, &server).fetch(&pin("")).unwrap_err();
    assert_told(&error, &["wrong checksum", "f.tar", &digest::sha256(b"other"), pin("").sha256()]);
    assert!(bench.shelf("downloads").is_empty());
    from_mirror(&bench, &server).fetch(&pin("")).unwrap();
    assert_eq!(offsets(&server), [0, 0]);
}

#[test]
fn a_download_goes_on_from_each_cut() {
    let server = Server::start(|_, number| Reply::CutAt(bytes(), 20_000 * (number + 1)));
    let bench = Bench::new();
    assert_eq!(fs::read(from_mirror(&bench, &server).fetch(&pin("")).unwrap()).unwrap(), bytes());
    assert_eq!(offsets(&server), [0, 20_000, 40_000, 60_000, 80_000]);
}

#[test]
fn a_download_that_stays_cut_is_named_and_the_next_run_resumes_it() {
    let (bench, cut) = (Bench::new(), Server::start(|_, _| Reply::CutAt(bytes(), 30_000)));
    let error = from_mirror(&bench, &cut).fetch(&pin("")).unwrap_err();
    assert_told(&error, &["cut after 30000 of 100000 bytes", "f.tar"]);
    assert!(bench.shelf("downloads").is_empty());

    let whole = Server::start(|_, _| Reply::Whole(bytes()));
    assert_eq!(fs::read(from_mirror(&bench, &whole).fetch(&pin("")).unwrap()).unwrap(), bytes());
    assert_eq!(offsets(&whole), [30_000]);
}

#[test]
fn a_server_that_ignores_ranges_or_began_with_bad_bytes_still_gives_the_file() {
    let ignoring = Server::start(|_, number| match number {
        0 => Reply::CutAt(bytes(), 10),
        _ => Reply::IgnoringRange(bytes()),
    });
    let bad_start = Server::start(|_, number| match number {
        0 => Reply::CutAt(vec![7; 100_000], 10),
        _ => Reply::Whole(bytes()),
    });
    for server in [ignoring, bad_start] {
        let bench = Bench::new();
        assert_eq!(
            fs::read(from_mirror(&bench, &server).fetch(&pin("")).unwrap()).unwrap(),
            bytes()
        );
    }
}

#[test]
fn a_download_that_is_told_to_wait_waits_and_then_goes_on() {
    let server = Server::start(|_, number| match number {
        0 => Reply::CutAt(bytes(), 10),
        1 => Reply::Busy(429, "1"),
        2 => Reply::Busy(503, "Mon, 01 Jan 2001 12:00:01 GMT"),
        3 => Reply::Status(429),
        _ => Reply::Whole(bytes()),
    });
    let (bench, start) = (Bench::new(), Instant::now());
    assert_eq!(fs::read(from_mirror(&bench, &server).fetch(&pin("")).unwrap()).unwrap(), bytes());
    assert!(start.elapsed() >= Duration::from_secs(3));
    assert_eq!(offsets(&server), [0, 10, 10, 10, 10]);
}

#[test]
fn a_place_that_asks_for_too_long_a_wait_is_left_for_the_next() {
    let server = Server::start(|path, _| match path {
        "/release" => Reply::Whole(bytes()),
        _ => Reply::Busy(429, "3600"),
    });
    let bench = Bench::new();
    let error = from_mirror(&bench, &server).fetch(&pin("")).unwrap_err();
    assert_told(&error, &["429", "try again in 3600 s", "300 s at most"]);
    let pin = pin(&format!("upstream.url = '{}/release'", server.url));
    from_mirror(&bench, &server).fetch(&pin).unwrap();
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_full_disk_is_named_and_not_blamed_on_the_server() {
    let (bench, server, pin) = (Bench::new(), Server::start(|_, _| Reply::Whole(bytes())), pin(""));
    let part =
        bench.path("cache/v1/work").join(format!("f.tar-{}/{}", &pin.sha256()[..32], pin.sha256()));
    tree::create_parent(&part).unwrap();
    std::os::unix::fs::symlink("/dev/full", &part).unwrap();
    assert_told(&from_mirror(&bench, &server).fetch(&pin).unwrap_err(), &["is full", "ROCK_CACHE"]);
    assert!(bench.shelf("downloads").is_empty());
}

#[test]
fn a_cached_file_that_has_rotted_is_fetched_again() {
    let bench = Bench::new();
    tree::write(&bench.path("mirror/f.tar"), bytes()).unwrap();
    fs::write(bench.builder().fetch(&pin("")).unwrap(), "rot").unwrap();
    assert_eq!(fs::read(bench.builder().fetch(&pin("")).unwrap()).unwrap(), bytes());
}

#[test]
fn offline_asks_no_server_but_reads_a_local_mirror() {
    let (bench, server) = (Bench::new(), Server::start(|_, _| Reply::Whole(bytes())));
    let pin = pin(&format!("upstream.url = '{}/f'", server.url));
    let without_mirror =
        bench.builder_with(|settings| (settings.offline, settings.mirror) = (true, None));
    assert_told(
        &without_mirror.fetch(&pin).unwrap_err(),
        &["f.tar is not in the cache", "--offline"],
    );
    tree::write(&bench.path("mirror/f.tar"), bytes()).unwrap();
    bench.builder_with(|settings| settings.offline = true).fetch(&pin).unwrap();
    assert_eq!(server.requests(), []);
}
