//! The sessions with one MCP server.

use std::collections::BTreeMap;
use std::process::{ChildStdin, ChildStdout};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, mpsc};
use std::time::Duration;
use std::{future, thread};

use rmcp::model::{CallToolRequestParams, CallToolResponse, ClientConfig, ErrorCode, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpError;
use rmcp::transport::{DynamicTransportError, Transport};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Handle};

use super::stdio::Streams;
use super::streamable::{Endpoint, Failed};
use crate::harness::mutex::lock;
use crate::http::{Client, Failure, Limits, Pace, Url};
use crate::targets::server::answer::Answer;
use crate::targets::server::trouble::{Kind, Trouble};

const MOST_PAGES_OF_TOOLS: usize = 100;

type Headers = BTreeMap<String, String>;
type Session = RunningService<RoleClient, ClientConfig>;

/// It has a thread of its own, so that it works whatever runtime the caller is in.
static RUNTIME: LazyLock<Handle> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_time().build();
    let runtime = runtime.expect("a runtime without I/O needs nothing from the system");
    let handle = runtime.handle().clone();
    thread::spawn(move || runtime.block_on(future::pending::<()>()));
    handle
});

/// What a server says about itself.
pub(in crate::targets::server) struct Introduction {
    #[cfg(feature = "cli")]
    pub name: String,
    pub version: String,
    /// As the protocol lists them.
    pub tools: Vec<Value>,
}

pub(in crate::targets::server) struct Mcp {
    limits: Limits,
    pace: Arc<Pace>,
    queue_time: Duration,
    streams: OnceLock<Streams>,
    sessions: Mutex<BTreeMap<Headers, Session>>,
}

impl Mcp {
    pub fn new(limits: Limits, pace: Arc<Pace>, queue_time: Duration) -> Self {
        Self {
            limits,
            pace,
            queue_time,
            streams: OnceLock::new(),
            sessions: Mutex::default(),
        }
    }

    pub fn connect_streams(&self, input: ChildStdin, output: ChildStdout, limit: Duration) -> Result<(), Trouble> {
        let streams = self
            .streams
            .get_or_init(|| Streams::new(input, output, self.limits.bytes));
        let streams = streams.clone();
        let session = self.wait(limit, handshake(move || streams.clone()))?;
        lock(&self.sessions).insert(Headers::new(), session);
        Ok(())
    }

    pub fn connect_http(&self, client: &Client, url: &Url, headers: &Headers) -> Result<(), Trouble> {
        let mut sessions = lock(&self.sessions);
        if !sessions.contains_key(headers) {
            let endpoint = Endpoint::new(client, url, headers);
            let session = self.wait(self.patience(), handshake(move || endpoint.transport()))?;
            sessions.insert(headers.clone(), session);
        }
        Ok(())
    }

    pub fn call(&self, headers: &Headers, tool: &str, arguments: Option<Value>) -> Result<Answer, Trouble> {
        let peer = lock(&self.sessions).get(headers).map(|session| session.peer().clone());
        let peer = peer.ok_or_else(|| Trouble::new(Kind::Lost, "the session is closed"))?;
        let arguments = arguments.and_then(|it| it.as_object().cloned()).unwrap_or_default();
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        if self.streams.get().is_some() {
            // Only HTTP can ask for a pause.
            let _ = self.pace.wait_for_turn(Duration::MAX);
        }
        let call = async move { peer.call_tool_once(request).await.map_err(of_service) };
        match self.wait(self.patience(), call)? {
            CallToolResponse::Complete(result) => answer(&json!(result)),
            _ => Err(Trouble::new(
                Kind::Unusable,
                "the tool asks for input or starts a task, which we cannot follow",
            )),
        }
    }

    /// There is none until a session is open.
    pub fn introduction(&self) -> Result<Option<Introduction>, Trouble> {
        let Some(peer) = lock(&self.sessions).values().next().map(|it| it.peer().clone()) else {
            return Ok(None);
        };
        self.wait(self.patience(), introduction(peer)).map(Some)
    }

    pub fn close(&self) {
        for session in std::mem::take(&mut *lock(&self.sessions)).into_values() {
            let _ = self.wait(self.patience(), async { Ok(session.cancel().await) });
        }
        self.streams.get().inspect(|streams| streams.hang_up());
    }

    /// The HTTP client keeps the time of each request itself, and there are up to three in a handshake.
    fn patience(&self) -> Duration {
        match self.streams.get() {
            Some(_) => self.limits.time,
            None => self.limits.time.saturating_mul(4).saturating_add(self.queue_time),
        }
    }

    fn wait<T: Send + 'static>(
        &self,
        limit: Duration,
        work: impl Future<Output = Result<T, Trouble>> + Send + 'static,
    ) -> Result<T, Trouble> {
        let (sender, receiver) = mpsc::channel();
        let task = RUNTIME.spawn(async move { sender.send(work.await).is_ok() });
        let result = receiver.recv_timeout(limit).unwrap_or_else(|_| {
            task.abort();
            Err(Failure::TimedOut(limit).into())
        });
        match self.streams.get() {
            Some(streams) if result.is_err() && streams.has_overflowed() => {
                Err(Failure::TooLarge(self.limits.bytes).into())
            }
            _ => result,
        }
    }
}

/// `initialize` comes first, because some older servers end at a request that they do not know.
async fn handshake<T: Transport<RoleClient> + 'static>(transport: impl Fn() -> T) -> Result<Session, Trouble> {
    let us = Implementation::new("mnemotest", env!("CARGO_PKG_VERSION"));
    let config = ClientConfig::new(Default::default(), us);
    let older = config
        .clone()
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let first = older.serve_with_lifecycle(transport(), ClientLifecycleMode::Initialize);
    let trouble = match first.await.map_err(of_handshake) {
        Err(trouble) if matches!(trouble.kind, Kind::Declined(_)) => trouble,
        ended => return ended,
    };

    let preferred_versions = vec![ProtocolVersion::LATEST];
    let second = config.serve_with_lifecycle(transport(), ClientLifecycleMode::Discover { preferred_versions });
    // No operation was asked for yet, so none was refused.
    second.await.map_err(|_| Trouble {
        kind: Kind::Unusable,
        cause: format!("at MCP's handshake, {}", trouble.cause),
        ..trouble
    })
}

async fn introduction(peer: Peer<RoleClient>) -> Result<Introduction, Trouble> {
    let tools = peer.list_all_tools_with_max_pages(MOST_PAGES_OF_TOOLS).await;
    let server = peer.peer_info().and_then(|info| info.server_info.clone());
    Ok(Introduction {
        #[cfg(feature = "cli")]
        name: server.as_ref().map(|it| it.name.clone()).unwrap_or_default(),
        version: server.map(|it| it.version).unwrap_or_default(),
        tools: tools
            .map_err(of_service)?
            .items
            .iter()
            .map(|tool| json!(tool))
            .collect(),
    })
}

/// Paths look into the structured content. Without it they look into the text, or into a list of several texts.
fn answer(result: &Value) -> Result<Answer, Trouble> {
    let blocks = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = blocks
        .filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()))
        .collect();
    let structured = result.get("structuredContent").filter(|it| !it.is_null());
    let text = match structured {
        Some(structured) if texts.is_empty() => structured.to_string(),
        _ => texts.join("\n"),
    };
    if result["isError"] == true {
        return Err(Trouble::new(Kind::Declined(None), "the server reports an error").saying(&text));
    }

    let parsed = |text: &&str| Answer::of_text(text.to_string()).json;
    let json = match (structured, &texts[..]) {
        (Some(structured), _) => Some(structured.clone()),
        (None, [only]) => parsed(only),
        (None, all) => Some(all.iter().map(|text| parsed(text).unwrap_or(json!(text))).collect()),
    };
    Ok(Answer { text, json })
}

fn of_handshake(error: ClientInitializeError) -> Trouble {
    match error {
        ClientInitializeError::TransportError { error, .. } => of_transport(error),
        ClientInitializeError::ConnectionClosed(_) => Trouble::new(Kind::Lost, "the server hung up"),
        ClientInitializeError::JsonRpcError(error) => {
            Trouble::new(Kind::Declined(None), "the server declined").saying(&error.message)
        }
        other => Trouble::new(Kind::Unusable, "MCP's handshake failed").saying(&other.to_string()),
    }
}

fn of_service(error: ServiceError) -> Trouble {
    match error {
        ServiceError::McpError(error) => {
            // Any other code is the server's own failure, as a 5xx is.
            let kind = match error.code {
                ErrorCode::INVALID_PARAMS => Kind::Declined(None),
                _ => Kind::Failed,
            };
            Trouble::new(kind, format!("the server answered with error {}", error.code.0)).saying(&error.message)
        }
        ServiceError::TransportSend(error) => of_transport(error),
        ServiceError::TransportClosed => Trouble::new(Kind::Lost, "the server hung up"),
        other => Trouble::new(Kind::Unusable, "the server's answer is not MCP").saying(&other.to_string()),
    }
}

fn of_transport(error: DynamicTransportError) -> Trouble {
    match error.error.downcast_ref() {
        Some(StreamableHttpError::Client(Failed(trouble))) => trouble.clone(),
        _ => Trouble::new(Kind::Lost, "the connection to the server failed").saying(&error.error.to_string()),
    }
}
