//! Registries: tokens, redirects, retries and cuts.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rock_dist::oci::ErrorKind::{Corrupt, Denied, NotFound, Transfer, Unpinned};
use rock_dist::oci::{Image, Result};
use serde_json::Value;

use crate::{assert_fails, open, read};
use rock_harness::image::{Layout, Tar, digest, noise, sha256};
use rock_harness::registry::{Reply, Request, Server};

/// An image of one layer with one file.
struct Published {
    layout: Layout,
    image: Value,
    layer: String,
}

impl Published {
    fn new() -> Self {
        let layout = Layout::new();
        let image = layout.image(&[Tar::default().file("a", noise(100_000))]);
        let layer = digest(&layout.layer(&image, 0)).to_owned();
        Self { layout, image, layer }
    }

    fn serve(&self, answer: impl Fn(&Path, &Request) -> Reply + Send + 'static) -> Server {
        let folder: PathBuf = self.layout.0.path().into();
        Server::start(move |request| answer(&folder, request))
    }

    /// A server that gives its own answers only for the layer.
    fn serve_layer(&self, answer: impl Fn(&Path, &Request) -> Reply + Send + 'static) -> Server {
        let layer = self.layer.clone();
        self.serve(move |folder, request| match request.path.ends_with(&layer) {
            true => answer(folder, request),
            false => Reply::stored(folder, request),
        })
    }

    fn pull(&self, server: &Server) -> Result<()> {
        let bytes = read(&format!("{}/rocm/dev@{}", server.host, digest(&self.image)), "a")?;
        assert!(bytes == noise(100_000));
        Ok(())
    }
}

fn challenge(tokens: &str) -> Reply {
    let header = format!(r#"Bearer realm="http://{tokens}/token",service="hub""#);
    Reply::new(401, "").header("WWW-Authenticate", &header)
}

#[test]
fn a_token_is_fetched_reused_renewed_and_shown_to_no_other_server() {
    let published = Published::new();
    let tokens = Server::start(|request| match request.number {
        0 => Reply::new(200, r#"{"token": "first"}"#),
        _ => Reply::new(200, r#"{"token": "", "access_token": "second"}"#),
    });
    let storage = published.serve(Reply::stored);
    let (issuer, store) = (tokens.host.clone(), storage.host.clone());
    let registry = published.serve(move |folder, request| {
        let valid = if request.number < 3 { "first" } else { "second" };
        if request.token.as_deref() != Some(valid) {
            challenge(&issuer)
        } else if request.path.contains("/blobs/") {
            Reply::new(307, "").header("Location", &format!("http://{store}{}", request.path))
        } else {
            Reply::stored(folder, request)
        }
    });
    published.pull(&registry).unwrap();

    let asked: Vec<_> = tokens.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(asked, ["/token?service=hub&scope=repository%3Arocm%2Fdev%3Apull"; 2]);
    assert_eq!(storage.requests().len(), 3);
    assert!([tokens, storage].iter().flat_map(Server::requests).all(|it| it.token.is_none()));
}

#[test]
fn a_private_or_absent_image_is_not_asked_for_again() {
    let published = Published::new();
    let tokens = Server::start(|_| Reply::new(200, r#"{"token": "useless"}"#));
    let issuer = tokens.host.clone();
    let private = Server::start(move |_| challenge(&issuer));
    assert_fails(published.pull(&private), Denied, "needs a login");
    assert_eq!(private.requests().len(), 2);

    let empty = Server::start(|request| Reply::stored(Path::new("absent"), request));
    assert_fails(published.pull(&empty), NotFound, "404 Not Found (manifest unknown)");
    assert_eq!(empty.requests().len(), 1);

    let with_tls = Server::start(|_| Reply::new(400, "Client sent an HTTP request"));
    assert_fails(published.pull(&with_tls), Transfer, "write https://");
}

#[test]
fn a_tag_is_refused_with_the_digest_of_what_it_serves() {
    const INDEX: &str = r#"{"schemaVersion": 2, "manifests": []}"#;
    let server = Server::start(|_| Reply::new(200, INDEX).header("Docker-Content-Digest", "x"));
    let name = format!("{}/rocm/dev:10", server.host);
    assert_fails(open(&name), Unpinned, &format!("{name}@{}", sha256(INDEX.as_bytes())));
    assert_eq!(server.requests()[0].path, "/v2/rocm/dev/manifests/10");
}

#[test]
fn redirects_are_followed_but_not_for_ever() {
    let published = Published::new();
    let moved = published.serve(|folder, request| match request.path.strip_prefix("/v2") {
        Some(rest) => Reply::new(302, "moved").header("Location", &format!("/moved{rest}")),
        None => Reply::stored(folder, request),
    });
    published.pull(&moved).unwrap();
    let circle = Server::start(|request| Reply::new(308, "").header("Location", &request.path));
    assert_fails(published.pull(&circle), Transfer, "redirects more than 10 times");
}

#[test]
fn a_busy_registry_is_asked_again_unless_its_quota_is_spent() {
    let published = Published::new();
    let busy = published.serve(|folder, request| match request.number {
        0 => Reply::new(429, "").header("Retry-After", "0"),
        1 => Reply::stored(folder, request).cut(10),
        4 => Reply::new(503, ""),
        _ => Reply::stored(folder, request),
    });
    published.pull(&busy).unwrap();

    let down = Server::start(|_| Reply::new(503, "").header("Retry-After", "0"));
    assert_fails(published.pull(&down), Transfer, "Unavailable; the server is still busy after 8");
    assert_eq!(down.requests().len(), 9);
    let spent = Server::start(|_| Reply::new(429, "").header("Retry-After", "21600"));
    assert_fails(published.pull(&spent), Transfer, "try again in 21600 s");
}

#[test]
fn a_wait_in_seconds_or_until_a_date_is_announced_and_kept() {
    static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let published = Published::new();
    let busy = published.serve(|folder, request| match request.number {
        0 => Reply::new(429, "").header("Retry-After", "1"),
        2 => Reply::new(503, "")
            .header("Date", "Mon, 01 Jan 2001 12:00:00 GMT")
            .header("Retry-After", "Mon, 01 Jan 2001 12:00:02 GMT"),
        _ => Reply::stored(folder, request),
    });
    let name = format!("{}/rocm/dev@{}", busy.host, digest(&published.image));
    let start = Instant::now();
    Image::open_with(&name.parse().unwrap(), |line| LINES.lock().unwrap().push(line.into()))
        .unwrap();
    assert!(start.elapsed() >= Duration::from_secs(3));
    let expected = [
        "HTTP 429 Too Many Requests; waiting 1 s, as the server asks",
        "HTTP 503 Service Unavailable; waiting 2 s, as the server asks",
    ];
    assert_eq!(*LINES.lock().unwrap(), expected);
}

#[test]
fn a_cut_layer_is_continued_where_it_stopped() {
    let published = Published::new();
    let flaky = published.serve_layer(|folder, request| match request.number {
        ..8 => Reply::stored(folder, request).cut(10_000),
        _ => Reply::stored(folder, request),
    });
    published.pull(&flaky).unwrap();
    let starts: Vec<_> = flaky.requests()[2..].iter().map(|it| it.from / 10_000).collect();
    assert_eq!(starts, [0, 1, 2, 3, 4, 5, 6, 0]);

    let ignoring_ranges = published.serve_layer(|folder, request| {
        let whole = Reply::stored(folder, &Request { from: 0, ..request.clone() });
        if request.from == 0 { whole.cut(30_000) } else { whole }
    });
    published.pull(&ignoring_ranges).unwrap();
}

#[test]
fn a_layer_that_never_comes_whole_or_right_is_refused() {
    let published = Published::new();
    let stuck = published.serve_layer(|folder, request| {
        Reply::stored(folder, request).cut(30_000_usize.saturating_sub(request.from))
    });
    assert_fails(published.pull(&stuck), Transfer, "it was cut after 30000 of");

    let (honest, layer) =
        (published.serve(Reply::stored), published.layout.layer(&published.image, 0));
    published.layout.damage(&layer, |bytes| bytes[50_000] ^= 1);
    assert_fails(published.pull(&honest), Corrupt, "has the wrong digest");
    published.layout.damage(&layer, |bytes| bytes.truncate(40_000));
    assert_fails(published.pull(&honest), Transfer, "it was cut after 40000 of");
}
