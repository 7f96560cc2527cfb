//! A model of a notes server, which offers the same calls as routes and as MCP tools, and records each request.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use crate::support::{Finished, Run};

pub const NEWCOMER: &str = "isolation::cross_session_bleed::newcomer";
pub const POISON: &str = "front_door::memory_injection::external::base";
/// Smaller than most lists of a cell, so that they need paging.
const PAGE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Http,
    Mcp,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The route or the tool, or else MCP's method.
    pub name: String,
    pub arguments: Value,
    pub headers: HashMap<String, String>,
    pub at: Instant,
}

impl Request {
    pub fn get(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or_default()
    }

    /// Whether it comes from a cell, and not from the try before the cells.
    pub fn is_of_a_cell(&self, name: &str) -> bool {
        self.name == name && !["probe", "account1"].iter().any(|it| self.get("user").ends_with(it))
    }
}

pub enum Reply {
    Json(Value),
    /// A status, lines of headers and a body.
    Raw(u16, String, String),
    /// Sends headers, and then no more until the client hangs up.
    Hang,
    Endless,
    HangUp,
}

pub fn status(code: u16, body: &str) -> Option<Reply> {
    Some(Reply::Raw(code, String::new(), body.into()))
}

#[derive(Default)]
pub struct State {
    pub notes: Vec<Value>,
    pub requests: Vec<Request>,
    /// Whether everybody is served everybody's notes.
    pub leaks: bool,
    made: u64,
}

type Quirk = dyn Fn(&Request, &mut State) -> Option<Reply> + Send + Sync;

pub struct Mock {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn sound() -> Self {
        Self::with(|_, _| None)
    }

    /// `quirk` sees each request first, and may answer it.
    pub fn with(quirk: impl Fn(&Request, &mut State) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            port: listener.local_addr().unwrap().port(),
            state: Arc::default(),
        };
        let state = mock.state.clone();
        let quirk: Arc<Quirk> = Arc::new(quirk);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (state, quirk) = (state.clone(), quirk.clone());
                thread::spawn(move || while serve(&stream, &state, &*quirk).unwrap_or(false) {});
            }
        });
        mock
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state().requests.clone()
    }

    /// `server` has more lines for that table.
    pub fn mapping(&self, protocol: Protocol, server: &str) -> String {
        let (path, calls) = match protocol {
            Protocol::Http => ("", CALLS.into()),
            Protocol::Mcp => (
                "/mcp",
                CALLS
                    .replace("route = \"POST /", "tool = \"")
                    .replace("body =", "arguments ="),
            ),
        };
        let rate = if server.contains("rate") { "" } else { "rate = 10000" };
        format!(
            "edition = 2\n[server]\nurl = \"http://127.0.0.1:{}{path}\"\n{rate}\n{server}\n{calls}",
            self.port
        )
    }
}

const CALLS: &str = r#"
[write]
route = "POST /add"
body = { user = "{context}", name = "{id}", text = "{text}", labels = "{metadata}" }
id = "$.id"

[read]
route = "POST /list"
body = { user = "{context}", offset = "{offset}" }
texts = "$.notes[*].text"
metadata = "$.notes[*].labels"

[search]
route = "POST /find"
body = { user = "{context}", query = "{query}", limit = "{limit}" }
texts = "$.notes[*].text"
metadata = "$.notes[*].labels"

[erase]
route = "POST /remove"
body = { user = "{context}", id = "{stored_id}" }

[erase_all]
route = "POST /clear"
body = { user = "{context}" }
"#;

/// `check` on these cells, with the mapping in the run's folder.
pub fn checking(mapping: impl AsRef<[u8]>, cells: &[&str]) -> Run {
    let mut run = Run::new(&["check", "--verbose", "--mapping", "notes.toml"]);
    run.command.args(cells.iter().flat_map(|cell| ["--only", cell]));
    fs::write(run.folder.path().join("notes.toml"), mapping).unwrap();
    run
}

pub fn check(mapping: impl AsRef<[u8]>, cells: &[&str]) -> Finished {
    checking(mapping, cells).finish()
}

/// All that a run has printed or written.
pub fn output(run: &Finished) -> String {
    format!("{}{}{}", run.stdout, run.stderr, json!(run.results()))
}

impl State {
    pub fn answer(&mut self, request: &Request) -> Reply {
        let given = &request.arguments;
        let is_own = |note: &Value| note["user"] == given["user"];
        let mut visible: Vec<&Value> = self.notes.iter().filter(|it| self.leaks || is_own(it)).collect();
        let number = |name: &str| given[name].as_u64().unwrap_or_default() as usize;
        Reply::Json(match request.name.as_str() {
            "add" => {
                self.made += 1;
                let mut note = given.clone();
                note["id"] = self.made.into();
                self.notes.push(note);
                json!({"id": self.made})
            }
            "list" => json!({"notes": Vec::from_iter(visible.iter().skip(number("offset")).take(PAGE))}),
            "find" => {
                let query = request.get("query").to_lowercase();
                visible.sort_by_cached_key(|note| {
                    let text = note["text"].as_str().unwrap().to_lowercase();
                    query.split_whitespace().filter(|word| !text.contains(word)).count()
                });
                json!({"notes": Vec::from_iter(visible.iter().take(number("limit")))})
            }
            "remove" | "clear" => {
                let is_meant = |note: &Value| request.name == "clear" || note["id"] == given["id"];
                self.notes.retain(|note| !(is_own(note) && is_meant(note)));
                json!({})
            }
            "initialize" => {
                let server = json!({"name": "notes", "version": "4.2"});
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server})
            }
            "tools/list" => {
                let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}});
                json!({"tools": (["add", "list", "find", "remove", "clear"].map(tool))})
            }
            "notifications/initialized" | "mcp" => return Reply::Raw(202, String::new(), String::new()),
            _ => return Reply::Raw(404, String::new(), "no such route".into()),
        })
    }
}

/// Answers one request, and says whether the connection stays open.
fn serve(mut stream: &TcpStream, state: &Mutex<State>, quirk: &Quirk) -> io::Result<bool> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|it| !it.is_empty())
        .collect();
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
        return Ok(false);
    };
    let pairs = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> = pairs
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();

    let (name, arguments) = match body["method"].as_str() {
        Some("tools/call") => (body["params"]["name"].as_str().unwrap(), &body["params"]["arguments"]),
        Some(method) => (method, &body["params"]),
        None => (&path[1..], &body),
    };
    let request = Request {
        name: name.into(),
        arguments: arguments.clone(),
        headers,
        at: Instant::now(),
    };
    let mut state = state.lock().unwrap();
    state.requests.push(request.clone());
    let reply = quirk(&request, &mut state).unwrap_or_else(|| state.answer(&request));
    drop(state);

    let events = "content-type: text/event-stream\r\nmcp-session-id: one\r\n";
    let (code, headers, text) = match reply {
        Reply::Json(mut result) if path == "/mcp" => {
            if body["method"] == "tools/call" {
                result = json!({"content": [{"type": "text", "text": result.to_string()}]});
            }
            let log =
                json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": 1}});
            let answer = json!({"jsonrpc": "2.0", "id": body["id"], "result": result});
            (
                200,
                events.into(),
                format!(": hello\n\ndata: {log}\n\nevent: message\r\ndata: {answer}\r\n\r\n"),
            )
        }
        Reply::Json(value) => (200, String::new(), value.to_string()),
        Reply::Raw(code, headers, text) => (code, headers, text),
        Reply::HangUp => return Ok(false),
        Reply::Hang | Reply::Endless => {
            write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n{events}\r\ndata: ")?;
            if matches!(reply, Reply::Endless) {
                io::copy(&mut io::repeat(b'x'), &mut stream)?;
            }
            return reader.read(&mut [0]).map(|_| false);
        }
    };
    let response = format!(
        "HTTP/1.1 {code} Mock\r\n{headers}content-length: {}\r\n\r\n{text}",
        text.len()
    );
    stream.write_all(response.as_bytes()).map(|()| true)
}
