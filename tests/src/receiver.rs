//! A server that takes webhooks and keeps them.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;

pub struct Receiver {
    pub url: String,
    status: Arc<AtomicU16>,
    calls: Arc<Mutex<Vec<Call>>>,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub headers: HashMap<String, String>,
    pub body: String,
    /// What it was answered.
    pub status: u16,
    pub at: Instant,
}

impl Call {
    pub fn json(&self) -> Value {
        self.body.parse().unwrap()
    }
}

impl Receiver {
    /// What it asks for when it answers 429.
    pub const RETRY_AFTER_SECONDS: u64 = 4;

    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let receiver = Self { url, status: Arc::new(200.into()), calls: Arc::default() };
        let status = receiver.status.clone();
        let calls = receiver.calls.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let status = status.load(Ordering::Relaxed);
                calls.lock().unwrap().extend(read_call(&stream, status));
                let pause = if status == 429 {
                    format!("Retry-After: {}\r\n", Self::RETRY_AFTER_SECONDS)
                } else {
                    String::new()
                };
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} \r\n{pause}Content-Length: 0\r\nConnection: close\r\n\r\n"
                );
            }
        });
        receiver
    }

    pub fn answer_with(&self, status: u16) {
        self.status.store(status, Ordering::Relaxed);
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }
}

fn read_call(stream: &TcpStream, status: u16) -> Option<Call> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().skip(1).map_while(Result::ok);
    let headers: HashMap<_, _> = lines
        .map_while(|line| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned())))
        .collect();
    let mut body = String::new();
    reader.take(headers.get("content-length")?.parse().ok()?).read_to_string(&mut body).ok()?;
    Some(Call { headers, body, status, at: Instant::now() })
}
