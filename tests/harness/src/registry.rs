//! A loopback HTTP server that serves an OCI folder as a registry, and misbehaves on request.
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

#[derive(Clone, Debug)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub path: String,
    pub token: Option<String>,
    /// Where its range begins.
    pub from: usize,
}

#[derive(Default)]
pub struct Reply {
    status: u16,
    headers: String,
    body: Vec<u8>,
    sent: Option<usize>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), ..Self::default() }
    }

    /// The blob or manifest that the request names, from where its range begins.
    pub fn stored(folder: &Path, request: &Request) -> Self {
        let name = request.path.rsplit('/').next().unwrap().replace(':', "/");
        match (fs::read(folder.join("blobs").join(name)), request.from) {
            (Err(_), _) => Self::new(404, r#"{"errors":[{"message":"manifest unknown"}]}"#),
            (Ok(bytes), 0) => Self::new(200, bytes),
            (Ok(bytes), from) if from >= bytes.len() => Self::new(416, ""),
            (Ok(bytes), from) => Self::new(206, &bytes[from..])
                .header("Content-Range", &format!("bytes {from}-{}/*", bytes.len() - 1)),
        }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// Drops the connection after so many bytes of the body.
    pub fn cut(self, sent: usize) -> Self {
        Self { sent: Some(sent), ..self }
    }
}

pub struct Server {
    pub host: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        thread::spawn(move || {
            for (number, stream) in listener.incoming().enumerate() {
                let mut stream = stream.unwrap();
                let Some(request) = read_request(number, &stream) else { return };
                seen.lock().unwrap().push(request.clone());
                let Reply { status, headers, body, sent } = answer(&request);
                let length = body.len();
                let head = format!(
                    "HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\n\
                     Connection: close\r\n\r\n"
                );
                let body = &body[..sent.unwrap_or(length).min(length)];
                let _ = stream.write_all(&[head.as_bytes(), body].concat());
            }
        });
        Self { host, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// A connection that brings no request stops the server.
impl Drop for Server {
    fn drop(&mut self) {
        let _ = TcpStream::connect(&self.host);
    }
}

fn read_request(number: usize, stream: &TcpStream) -> Option<Request> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str, prefix: &str| {
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.strip_prefix(prefix)
    };
    Some(Request {
        number,
        path: head.first()?.split(' ').nth(1)?.to_owned(),
        token: header("authorization", "Bearer ").map(String::from),
        from: header("range", "bytes=").map_or(0, |it| it.trim_end_matches('-').parse().unwrap()),
    })
}
