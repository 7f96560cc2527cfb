//! Streamable HTTP through our own client, so that the gate, the pace and the limits hold for MCP too.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor, Read};
use std::iter;
use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransport, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse,
};
use serde_json::json;
use sse_stream::{Sse, SseStream};
use ureq::http::{HeaderName, HeaderValue};

use crate::http::{Client, Method, Request, Url};
use crate::targets::driver::lenient;
use crate::targets::server::trouble::{Kind, Trouble};

const SESSION: &str = "mcp-session-id";

type ProtocolHeaders = HashMap<HeaderName, HeaderValue>;
type Exchanged<T> = Result<T, StreamableHttpError<Failed>>;

/// Carries a trouble through rmcp.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.cause)]
pub(super) struct Failed(pub Trouble);

#[derive(Clone)]
pub(super) struct Endpoint {
    client: Client,
    url: Url,
    /// rmcp never sees them, so it cannot log a token.
    headers: BTreeMap<String, String>,
}

impl Endpoint {
    pub fn new(client: &Client, url: &Url, headers: &BTreeMap<String, String>) -> Self {
        Self {
            client: client.clone(),
            url: url.clone(),
            headers: headers.clone(),
        }
    }

    pub fn transport(&self) -> StreamableHttpClientTransport<Self> {
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.origin().ascii_serialization());
        StreamableHttpClientTransport::with_client(self.clone(), config)
    }

    fn request(&self, method: Method, session: Option<&str>, headers: ProtocolHeaders) -> Result<Request, Trouble> {
        let request = Request::new(method, self.url.clone()).with_headers(&self.headers)?;
        let mut request = request.header("accept", "application/json, text/event-stream")?;
        request.headers.extend(headers);
        Ok(session.iter().try_fold(request, |it, id| it.header(SESSION, id))?)
    }

    fn post(
        &self,
        message: &ClientJsonRpcMessage,
        session: Option<&str>,
        headers: ProtocolHeaders,
    ) -> Result<StreamableHttpPostResponse, Trouble> {
        let request = self.request(Method::POST, session, headers)?.json(&json!(message));
        let response = self.client.open(request)?;
        let new_session = response.header(SESSION).map(String::from);
        let content_type = response.header("content-type").unwrap_or_default().to_lowercase();

        let answer = match response.status {
            200..=299 if !matches!(message, JsonRpcMessage::Request(_)) => {
                return Ok(StreamableHttpPostResponse::Accepted);
            }
            200..=299 if content_type.starts_with("text/event-stream") => self.answer_among_events(response.body)?,
            404 if session.is_some() => return Err(Trouble::new(Kind::Lost, "the server has ended the session")),
            _ => {
                let body = self.client.read_whole(response)?.success()?;
                let text = String::from_utf8_lossy(&body);
                answer_in(&text).ok_or_else(|| Trouble::new(Kind::Unusable, "the answer is not MCP").saying(&text))?
            }
        };
        Ok(StreamableHttpPostResponse::Json(answer, new_session))
    }

    /// The stream is read here, because rmcp would take a time-out or a limit for a reason to connect again.
    fn answer_among_events(&self, mut body: impl Read) -> Result<ServerJsonRpcMessage, Trouble> {
        let mut failure = None;
        let chunks = iter::from_fn(|| {
            let mut chunk = vec![0; 16 << 10];
            let length = body.read(&mut chunk).map_err(|error| failure = Some(error)).ok()?;
            chunk.truncate(length);
            (length > 0).then(|| io::Result::Ok(Cursor::new(chunk)))
        });
        let mut events = SseStream::from_bytes_stream(stream::iter(chunks));
        let answer = iter::from_fn(|| pollster::block_on(events.next())?.ok()).find_map(|it| answer_in(&it.data?));
        drop(events);
        answer.ok_or_else(|| match failure {
            Some(error) => self.client.read_failure(error).into(),
            None => Trouble::new(Kind::Lost, "the server's events ended without an answer"),
        })
    }
}

fn answer_in(text: &str) -> Option<ServerJsonRpcMessage> {
    let message = serde_json::from_str(&lenient::strict(text)).ok();
    message.filter(|message| matches!(message, JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_)))
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Trouble> + Send + 'static) -> Exchanged<T> {
    let result = tokio::task::spawn_blocking(work).await?;
    result.map_err(|trouble| StreamableHttpError::Client(Failed(trouble)))
}

impl StreamableHttpClient for Endpoint {
    type Error = Failed;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: ProtocolHeaders,
    ) -> Exchanged<StreamableHttpPostResponse> {
        let endpoint = self.clone();
        blocking(move || endpoint.post(&message, session.as_deref(), headers)).await
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: ProtocolHeaders,
    ) -> Exchanged<()> {
        let endpoint = self.clone();
        blocking(move || {
            let request = endpoint.request(Method::DELETE, Some(&session), headers)?;
            Ok(endpoint.client.send(request).map(drop)?)
        })
        .await
    }

    /// A test has no use for what a server says unasked.
    async fn get_stream(
        &self,
        _: Arc<str>,
        _: Option<Arc<str>>,
        _: Option<String>,
        _: Option<String>,
        _: ProtocolHeaders,
    ) -> Exchanged<BoxStream<'static, Result<Sse, sse_stream::Error>>> {
        Err(StreamableHttpError::ServerDoesNotSupportSse)
    }
}
