//! A chat endpoint on loopback, and the least of a client.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

pub struct Mock {
    pub url: String,
    /// The head of each request.
    heads: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    /// `answer` is given the head and the body of a request, and returns a status and a body. No status hangs up.
    pub fn start(answer: impl Fn(&str, &Value) -> (u16, String) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let heads = Arc::<Mutex<Vec<String>>>::default();
        let log = heads.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (head, body) = read_message(&stream);
                log.lock().unwrap().push(head.clone());
                let (status @ 100.., body) = answer(&head, &serde_json::from_str(&body).unwrap()) else {
                    continue;
                };
                let head = format!(
                    "HTTP/1.1 {status} Mock\r\nconnection: close\r\ncontent-length: {}",
                    body.len()
                );
                stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
            }
        });
        Self { url, heads }
    }

    /// A model that repeats its whole prompt, and so acts on whatever it is given.
    pub fn parrot() -> Self {
        Self::start(|_, request| saying(&request["messages"].to_string()))
    }

    pub fn heads(&self) -> Vec<String> {
        self.heads.lock().unwrap().clone()
    }
}

pub fn saying(text: &str) -> (u16, String) {
    (
        200,
        json!({"choices": [{"message": {"role": "assistant", "content": text}}]}).to_string(),
    )
}

/// Returns the body of the answer, whatever its status.
pub fn post(url: &str, body: &Value) -> String {
    let (host, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let body = body.to_string();
    let mut stream = TcpStream::connect(host).unwrap();
    let request = format!(
        "POST /{path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes()).unwrap();
    read_message(&stream).1
}

fn read_message(stream: &TcpStream) -> (String, String) {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
    let lower = head.to_lowercase();
    let length = lower.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = String::new();
    reader
        .take(length.unwrap().parse().unwrap())
        .read_to_string(&mut body)
        .unwrap();
    (head, body)
}
