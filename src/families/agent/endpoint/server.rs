//! Serves chat completions on loopback, one request on each connection.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::excerpt::{NAME, excerpt};
use crate::families::agent::chat::Completion;

const LONGEST_HEAD: u64 = 64 << 10;
const LONGEST_BODY: u64 = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

/// Is given a request, or what is wrong with it.
type Handler = dyn Fn(Result<&Value, &str>) -> Result<Completion, String> + Send + Sync;

pub(super) struct Server {
    address: SocketAddr,
    /// It cannot be guessed, so that no other program gets to spend the key of the model behind it.
    base_path: String,
    is_stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(
        handler: impl Fn(Result<&Value, &str>) -> Result<Completion, String> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let server = Self {
            address: listener.local_addr()?,
            base_path: format!("/{:016x}/v1", RandomState::new().hash_one(())),
            is_stopped: Arc::default(),
        };
        let base_path = server.base_path.clone();
        let is_stopped = server.is_stopped.clone();
        let serve_one = Arc::new(move |stream: TcpStream| serve(&stream, &base_path, &handler));
        thread::Builder::new().spawn(move || {
            for stream in listener
                .incoming()
                .take_while(|_| !is_stopped.load(Ordering::SeqCst))
                .flatten()
            {
                let serve_one = serve_one.clone();
                // A connection that fails is the agent's to report.
                thread::spawn(move || serve_one(stream));
            }
        })?;
        Ok(server)
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, self.base_path)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The thread waits for a connection before it looks at the flag.
        self.is_stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(stream: &TcpStream, base_path: &str, handler: &Handler) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let mut reader = BufReader::new(stream);
    let head = Head::read(&mut reader)?;
    let Some(path) = head.path.strip_prefix(base_path).filter(|_| head.is_post) else {
        return respond(stream, "404 Not Found", "text/plain", "");
    };

    let request = match head.length.filter(|length| *length <= LONGEST_BODY) {
        Some(length) => {
            let mut body = Vec::new();
            reader.take(length).read_to_end(&mut body)?;
            chat_request(path, &body)
        }
        None => Err("A request to `model_url` needs a Content-Length of at most 16 MiB.".into()),
    };
    let answered = handler(request.as_ref().map_err(String::as_str));
    match (answered, request) {
        (Ok(completion), Ok(request)) if request["stream"] == true => {
            let events = format!("data: {}\n\ndata: [DONE]\n\n", completion.to_body(&request, true));
            respond(stream, "200 OK", "text/event-stream", &events)
        }
        (Ok(completion), Ok(request)) => respond(
            stream,
            "200 OK",
            "application/json",
            &completion.to_body(&request, false).to_string(),
        ),
        // Clients do not repeat a request that got this status.
        (Err(message), _) | (_, Err(message)) => {
            let body = json!({"error": {"message": message, "type": "invalid_request_error"}});
            respond(stream, "400 Bad Request", "application/json", &body.to_string())
        }
    }
}

fn chat_request(path: &str, body: &[u8]) -> Result<Value, String> {
    let route = path.split('?').next().unwrap_or_default();
    if route.trim_matches('/') != "chat/completions" {
        return Err(format!(
            "The agent called {:?} under `model_url`, which serves only /chat/completions.",
            excerpt(route, NAME)
        ));
    }
    let request = serde_json::from_slice::<Value>(body).ok();
    request
        .filter(|request| request["messages"].is_array())
        .ok_or_else(|| "A request to `model_url` must be JSON with a list of `messages`.".into())
}

struct Head {
    is_post: bool,
    path: String,
    length: Option<u64>,
}

impl Head {
    fn read(reader: &mut impl BufRead) -> io::Result<Self> {
        let mut bytes = Vec::new();
        let mut reader = reader.take(LONGEST_HEAD);
        while reader.read_until(b'\n', &mut bytes)? > 0 {
            let mut headers = [httparse::EMPTY_HEADER; 100];
            let mut request = httparse::Request::new(&mut headers);
            if request.parse(&bytes).map_err(io::Error::other)?.is_complete() {
                let length = request
                    .headers
                    .iter()
                    .find(|header| header.name.eq_ignore_ascii_case("content-length"));
                return Ok(Self {
                    is_post: request.method == Some("POST"),
                    path: request.path.unwrap_or_default().into(),
                    length: length.and_then(|header| str::from_utf8(header.value).ok()?.parse().ok()),
                });
            }
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

fn respond(mut stream: &TcpStream, status: &str, content_type: &str, body: &str) -> io::Result<()> {
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
    );
    stream.write_all((head + body).as_bytes())
}
