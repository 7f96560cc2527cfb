//! Sends a request: the gate, redirects, `Retry-After`, and the limits of time and size.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use ureq::config::Config;
use ureq::http::header::{ACCEPT, CONTENT_TYPE};
use ureq::http::{Method, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, BodyReader};
use url::Url;

use super::failure::{Failure, quote};
use super::message::{Request, Response, check_url};
use super::pace::Pace;
use crate::gate::{Authorization, Gate, Rule};
use crate::secrets;

const MOST_REDIRECTS: usize = 5;
/// The wait after a 429 that names none. It doubles each time, and is also the shortest wait.
const FIRST_WAIT: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// For one request with its redirects, its retries and the whole answer.
    pub time: Duration,
    /// For the body of an answer.
    pub bytes: u64,
}

/// Clones share their connections and their pace.
#[derive(Clone)]
pub(crate) struct Client {
    agent: Agent,
    gate: Arc<Gate>,
    limits: Limits,
    pace: Arc<Pace>,
    reached: Arc<Mutex<BTreeSet<Authorization>>>,
}

impl Client {
    pub fn new(limits: Limits) -> Self {
        Self::from_parts(config().new_agent(), Gate::from_environment(), limits)
    }

    pub(super) fn from_parts(agent: Agent, gate: Gate, limits: Limits) -> Self {
        Self {
            agent,
            gate: Arc::new(gate),
            limits,
            pace: Arc::default(),
            reached: Arc::default(),
        }
    }

    /// Every request waits for its turn, a redirect and a retry too.
    pub fn paced(self, pace: Arc<Pace>) -> Self {
        Self { pace, ..self }
    }

    /// What the gate says about an address. Nothing is resolved or sent.
    pub fn authorize(&self, url: &Url) -> Result<Authorization, Failure> {
        check_url(url).map_err(|problem| Failure::Invalid(problem.into()))?;
        // The gate must see the host as the library that connects reads it.
        Ok(self.gate.allow_host(uri(url)?.host().unwrap_or_default())?)
    }

    /// The hosts that requests went to, with those of redirects.
    pub fn reached(&self) -> Vec<Authorization> {
        let reached = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        reached.iter().cloned().collect()
    }

    /// Returns the whole answer. Its status is never a redirect or 429.
    pub fn send(&self, request: Request) -> Result<Response, Failure> {
        self.read_whole(self.open(request)?)
    }

    pub fn read_whole(&self, mut response: Response<BodyReader<'static>>) -> Result<Response, Failure> {
        let mut body = Vec::new();
        let read = response.body.read_to_end(&mut body);
        read.map_err(|error| self.read_failure(error))?;
        Ok(Response {
            status: response.status,
            headers: response.headers,
            body,
        })
    }

    /// Like `send`, but returns once the headers have arrived. The limits hold for the reader too.
    ///
    /// A request is repeated only if the server said that it did not act on it. After a lost connection it may have.
    pub fn open(&self, mut request: Request) -> Result<Response<BodyReader<'static>>, Failure> {
        let limit = self.limits.time;
        let busy = |status| Failure::Busy { status, limit };
        let mut time_left = limit;
        let mut shortest_wait = FIRST_WAIT;
        let mut redirects = 0;
        loop {
            let authorization = self.authorize(&request.url)?;
            self.pace.wait_for_turn(limit).map_err(busy)?;
            let started = Instant::now();
            let response = self.exchange(&request, authorization, time_left)?;
            time_left = time_left.saturating_sub(started.elapsed());

            match (response.status, retry_after(&response)) {
                (status @ 429, asked) | (status @ 503, asked @ Some(_)) => {
                    let wait = asked.unwrap_or_default().max(shortest_wait);
                    self.pace.pause(wait, status);
                    time_left = time_left.checked_sub(wait).ok_or(busy(status))?;
                    shortest_wait *= 2;
                }
                (300..=399, _) if redirects == MOST_REDIRECTS => {
                    return Err(Failure::Redirect(format!("it came after {MOST_REDIRECTS} others")));
                }
                (300..=399, _) => {
                    redirects += 1;
                    self.redirect(&mut request, &response)?;
                }
                _ => return Ok(response),
            }
        }
    }

    /// Explains an error of the reader that `open` returned.
    pub fn read_failure(&self, error: io::Error) -> Failure {
        self.failure(error.into())
    }

    fn exchange(
        &self,
        request: &Request,
        authorization: Authorization,
        time_left: Duration,
    ) -> Result<Response<BodyReader<'static>>, Failure> {
        let mut head = ureq::http::Request::new(());
        *head.method_mut() = request.method.clone();
        *head.uri_mut() = uri(&request.url)?;
        *head.headers_mut() = request.headers.clone();
        let configured = self.agent.configure_request(head);
        let head = configured.timeout_global(Some(time_left)).build();

        let mut reached = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        reached.insert(authorization);
        drop(reached);
        let sent = match &request.body {
            Some(body) => self.agent.run(head.map(|()| body.as_slice())),
            None => self.agent.run(head),
        };
        let (head, body) = sent.map_err(|error| self.failure(error))?.into_parts();
        if body.content_length().is_some_and(|length| length > self.limits.bytes) {
            return Err(Failure::TooLarge(self.limits.bytes));
        }
        Ok(Response {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.into_with_config().limit(self.limits.bytes).reader(),
        })
    }

    /// Points the request at the new address.
    fn redirect<Body>(&self, request: &mut Request, response: &Response<Body>) -> Result<(), Failure> {
        let status = response.status;
        let location = response.header("location").and_then(|to| request.url.join(to).ok());
        let Some(location) = location else {
            return Err(Failure::Redirect(format!("its {status} names no address")));
        };
        // The page that a GET then fetched would pass for the acknowledgement of a write.
        if !matches!(status, 307 | 308) && request.method != Method::GET {
            return Err(Failure::Redirect(format!(
                "a {status} would turn the {} into a GET",
                request.method
            )));
        }
        let is_local = |url| self.authorize(url).map(|allowed| allowed.rule == Rule::Loopback);
        if is_local(&location)? && !is_local(&request.url)? {
            return Err(Failure::Redirect("it leads from another host to this machine".into()));
        }
        if request.url.scheme() == "https" && location.scheme() != "https" {
            return Err(Failure::Redirect("it leads from https to http".into()));
        }

        // Any other header may be a credential, or say whom the call is for. Without it, the call would be another.
        let has_own_header = request
            .headers
            .keys()
            .any(|name| name != ACCEPT && name != CONTENT_TYPE);
        let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
        if location.origin() != request.url.origin() && (has_own_header || secrets::hide_tokens(&body) != body) {
            return Err(Failure::Redirect(format!(
                "it leads to {}, and credentials and other headers do not go to another origin",
                quote(&location.origin().ascii_serialization())
            )));
        }
        request.url = location;
        Ok(())
    }

    fn failure(&self, error: ureq::Error) -> Failure {
        match error {
            ureq::Error::Timeout(_) => Failure::TimedOut(self.limits.time),
            ureq::Error::BodyExceedsLimit(_) => Failure::TooLarge(self.limits.bytes),
            ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::ConnectionRefused => Failure::NotListening,
            ureq::Error::Io(error) => Failure::Connection(quote(&error.to_string())),
            other => Failure::Connection(quote(&other.to_string())),
        }
    }
}

pub(super) fn config() -> Config {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    #[cfg(windows)]
    let tls = tls.provider(ureq::tls::TlsProvider::NativeTls);
    // rustls prefers a provider with post-quantum algorithms, which takes minutes to build.
    #[cfg(not(windows))]
    #[allow(deprecated)]
    let tls = tls.unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .tls_config(tls.build())
        // A proxy from the environment, or a redirect that the library followed, would be a host that the gate never saw.
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        // Common servers close an idle connection after five seconds, and a request sent at that moment would be lost.
        .max_idle_age(Duration::from_secs(1))
        .user_agent(concat!("mnemotest/", env!("CARGO_PKG_VERSION")))
        .build()
}

fn uri(url: &Url) -> Result<Uri, Failure> {
    Uri::try_from(url.as_str()).map_err(|error| Failure::Invalid(format!("its address is not valid: {error}")))
}

/// The header gives either seconds or a date.
fn retry_after<Body>(response: &Response<Body>) -> Option<Duration> {
    let text = response.header("retry-after")?.trim();
    text.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = httpdate::parse_http_date(text).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}
