//! A loopback HTTP server that misbehaves on request.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

pub(super) enum Reply {
    Status(u16),
    /// A status, and its `Retry-After`. The server's clock stands at noon on 1 January 2001.
    Busy(u16, &'static str),
    /// The bytes, from wherever the request's range begins.
    Whole(Vec<u8>),
    /// The same, but the connection drops at this offset into the file.
    CutAt(Vec<u8>, usize),
    /// All of the bytes, whatever range was asked for.
    IgnoringRange(Vec<u8>),
}

pub(super) struct Server {
    pub(super) url: String,
    requests: Arc<Mutex<Vec<(String, usize)>>>,
}

impl Server {
    /// `answer` is given each request's path and its number, counted from 0.
    pub(super) fn start(answer: impl Fn(&str, usize) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        thread::spawn(move || {
            for (number, stream) in listener.incoming().take(64).enumerate() {
                let mut stream = stream.unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                let range = head.iter().find_map(|line| {
                    line.to_lowercase()
                        .strip_prefix("range: bytes=")?
                        .strip_suffix('-')?
                        .parse()
                        .ok()
                });
                let from = range.unwrap_or(0);
                seen.lock().unwrap().push((path.to_owned(), from));
                let partial = if range.is_some() { 206 } else { 200 };
                let reply = answer(path, number);
                let mut headers = "Date: Mon, 01 Jan 2001 12:00:00 GMT\r\n".to_owned();
                if let Reply::Busy(_, after) = reply {
                    headers += &format!("Retry-After: {after}\r\n");
                }
                let (status, bytes, from, to) = match reply {
                    Reply::Status(status) | Reply::Busy(status, _) => (status, Vec::new(), 0, 0),
                    Reply::Whole(bytes) if from >= bytes.len() => (416, Vec::new(), 0, 0),
                    Reply::Whole(bytes) => (partial, bytes, from, usize::MAX),
                    Reply::CutAt(bytes, at) => (partial, bytes, from, at),
                    Reply::IgnoringRange(bytes) => (200, bytes, 0, usize::MAX),
                };
                let length = bytes.len() - from;
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\n\
                     Connection: close\r\n\r\n"
                );
                let _ = stream.write_all(&bytes[from..to.clamp(from, bytes.len())]);
            }
        });
        Self { url, requests }
    }

    /// Each request so far: its path, and the offset that it asked for.
    pub(super) fn requests(&self) -> Vec<(String, usize)> {
        self.requests.lock().unwrap().clone()
    }
}
