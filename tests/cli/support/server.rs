//! An HTTP server on loopback that can also misbehave. The benchmarks use it too.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// With its query.
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
    pub bytes: Vec<u8>,
}

impl Request {
    pub fn is_chat(&self) -> bool {
        self.path.contains("/chat/completions")
    }

    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    pub fn text(&self) -> String {
        self.messages()
            .iter()
            .map(|message| message["content"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn last(&self) -> &str {
        self.messages().last().unwrap()["content"].as_str().unwrap()
    }
}

#[derive(Clone, Default)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    pub delay: Duration,
    /// The connection closes halfway through the body.
    pub is_cut: bool,
}

pub struct Server {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), requests: Arc::default() };
        let requests = server.requests.clone();
        let respond = Arc::new(move |request: Request| {
            requests.lock().unwrap().push(request.clone());
            respond(&request)
        });
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let respond = respond.clone();
                thread::spawn(move || converse(&stream, &*respond));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn chats_so_far(&self) -> usize {
        self.requests.lock().unwrap().iter().filter(|request| request.is_chat()).count()
    }

    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn converse(mut stream: &TcpStream, respond: &dyn Fn(Request) -> Response) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let Response { status, headers, body, delay, is_cut } = respond(read_request(&mut reader)?);
        thread::sleep(delay);
        let headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head =
            format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n{headers}\r\n", body.len());
        let sent = if is_cut { &body[..body.len() / 2] } else { &body };
        stream.write_all(&[head.as_bytes(), sent].concat()).ok().filter(|()| !is_cut)?;
    }
}

fn read_request(reader: &mut impl BufRead) -> Option<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        reader.read_until(b'\n', &mut head).ok().filter(|length| *length > 0)?;
    }
    let mut slots = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut slots);
    parsed.parse(&head).ok()?;
    let header = |header: &httparse::Header<'_>| {
        (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned())
    };
    let headers: BTreeMap<_, _> = parsed.headers.iter().map(header).collect();
    let mut body = Vec::new();
    reader
        .take(headers.get("content-length").map_or(Some(0), |length| length.parse().ok())?)
        .read_to_end(&mut body)
        .ok()?;
    let (body, bytes) = (serde_json::from_slice(&body).unwrap_or_default(), body);
    Some(Request { method: parsed.method?.into(), path: parsed.path?.into(), headers, body, bytes })
}
