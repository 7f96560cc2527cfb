//! Carries single calls to one server, over HTTP or MCP, and starts and stops its process.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use super::answer::Answer;
use super::mapping::{Call, MappingFile, Values};
#[cfg(feature = "mcp")]
use super::mcp::Mcp;
use super::process::{Port, Process};
use super::trouble::{Kind, Trouble};
use crate::adapter::methods::DEFAULT_TIMEOUT;
use crate::bridge::Timeouts;
use crate::gate::Authorization;
use crate::harness::process::StoreProcess;
use crate::harness::trial::Trial;
use crate::http::{Client, Limits, Pace, Request, Response, Url};
use crate::secrets;

/// In a second, for a server that we did not start.
const DEFAULT_RATE: f64 = 10.0;
const DEFAULT_LARGEST_ANSWER: u64 = 16 << 20;
/// No cell makes more calls at the same time.
const MOST_CALLS_AT_ONCE: u32 = 16;

/// A mapping, and the limits that hold for all links to its server.
pub(super) struct Setup {
    pub file: MappingFile,
    pub limits: Limits,
    pub start_timeout: Duration,
    pub pace: Arc<Pace>,
    /// The longest that a request may have to wait for its turn.
    pub queue_time: Duration,
}

impl Setup {
    pub fn new(file: MappingFile, timeouts: Timeouts) -> Self {
        let server = &file.server;
        let rate = server.rate.or((!file.is_ours()).then_some(DEFAULT_RATE));
        let gap = rate.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(1.0 / rate));
        let time = timeouts.call.or(server.timeout.map(Duration::from_secs_f64));
        Self {
            limits: Limits {
                time: time.unwrap_or(DEFAULT_TIMEOUT),
                bytes: server.largest_answer.unwrap_or(DEFAULT_LARGEST_ANSWER),
            },
            start_timeout: timeouts.start,
            pace: Arc::new(Pace::with_gap(gap)),
            queue_time: gap * MOST_CALLS_AT_ONCE,
            file,
        }
    }

    /// What is known to be reached. It sends nothing.
    pub fn authorization(&self) -> Result<Vec<Authorization>, String> {
        let mut values = self.file.constants.clone();
        values.insert("port".into(), 1.into());
        let host = self
            .file
            .url(&values)?
            .map(|url| Client::new(self.limits).authorize(&url));
        let process = (!self.file.server.command.is_empty()).then(|| Authorization {
            target: "server".into(),
            ..Authorization::child_process()
        });
        let host = host.transpose().map_err(|failure| failure.to_string())?;
        Ok(host.into_iter().chain(process).collect())
    }
}

pub(super) struct Link {
    setup: Arc<Setup>,
    client: Client,
    url: Option<Url>,
    #[cfg(feature = "mcp")]
    pub mcp: Mcp,
    process: Option<Process>,
}

impl Link {
    /// Starts the server, if the mapping has a command, and waits until it can be asked.
    pub fn open(setup: &Arc<Setup>, values: &Values) -> Result<Self, Trouble> {
        let file = &setup.file;
        let mut values = values.clone();
        let mut process = None;
        if !file.server.command.is_empty() {
            let port =
                Port::free().map_err(|error| Trouble::new(Kind::Unusable, format!("no port is free: {error}")))?;
            values.insert("port".into(), port.0.into());
            process = Some(Process::spawn(file, &values, port)?);
        }
        let url = file
            .url(&values)
            .map_err(|problem| Trouble::new(Kind::Unusable, problem))?;
        let client = Client::new(setup.limits).paced(setup.pace.clone());

        #[cfg(feature = "mcp")]
        let mcp = Mcp::new(setup.limits, setup.pace.clone(), setup.queue_time);
        if let Some(process) = &mut process {
            let ready = match (&url, process.output.take()) {
                (Some(url), _) => process.wait_until_listening(url, setup.start_timeout),
                #[cfg(feature = "mcp")]
                (None, Some(output)) => {
                    let input = process.input.take().expect("nothing else takes it");
                    mcp.connect_streams(input, output, setup.start_timeout)
                }
                (None, _) => Err(Trouble::new(Kind::Unusable, "the server has no `url`")),
            };
            ready.map_err(|trouble| process.explain(trouble, true).read_with(&file.errors))?;
        }
        Ok(Self {
            setup: setup.clone(),
            client,
            url,
            #[cfg(feature = "mcp")]
            mcp,
            process,
        })
    }

    pub fn process(&self) -> Option<Arc<dyn StoreProcess>> {
        self.process.as_ref().map(Process::handle)
    }

    pub fn reached(&self) -> Vec<Authorization> {
        self.client.reached()
    }

    pub fn send(&self, call: &Call, values: &Values) -> Result<Answer, Trouble> {
        let answer = match self.exchange(call, values) {
            Err(trouble) if trouble.is_unsent && self.comes_to_listen() => self.exchange(call, values),
            answer => answer,
        };
        let answer = answer.map_err(|trouble| match &self.process {
            Some(process) => process.explain(trouble, false),
            None => trouble,
        });
        if env::var_os("MNEMOTEST_SHOW_ANSWERS").is_some_and(|value| !value.is_empty()) {
            // What a call keeps may be a token that is not known yet.
            let words = match &answer {
                Ok(_) if !call.keep.is_empty() => "(an answer with values to keep)".into(),
                Ok(answer) => secrets::hide(&answer.text),
                Err(trouble) => trouble.message(),
            };
            let _ = writeln!(io::stderr(), "{call}: {words:?}");
        }
        answer
    }

    /// Another program may hold the port for a moment, so that our server seemed ready while it was still starting.
    fn comes_to_listen(&self) -> bool {
        let (Some(process), Some(url)) = (&self.process, &self.url) else {
            return false;
        };
        let wait = || process.wait_until_listening(url, self.setup.start_timeout).is_ok();
        Trial::current().map_or_else(wait, |trial| trial.off_the_clock(wait))
    }

    fn exchange(&self, call: &Call, values: &Values) -> Result<Answer, Trouble> {
        let headers = self.headers(Some(call), values)?;
        #[cfg(feature = "mcp")]
        if let Some(tool) = &call.tool {
            let arguments = call.arguments.as_ref().map(|it| it.fill(values)).transpose()?;
            self.connect(&headers)?;
            return self.mcp.call(&headers, tool, arguments);
        }
        let (Some(route), Some(base)) = (&call.route, &self.url) else {
            return Err(Trouble::new(
                Kind::Unusable,
                "a call needs a `route`, and the server a `url`",
            ));
        };

        let unfit = || {
            Trouble::new(
                Kind::Failed,
                "nothing was sent, because a value cannot be a segment of a path",
            )
        };
        let mut url = route.fill(base, values)?.ok_or_else(unfit)?;
        if let Some(query) = &call.query {
            url.query_pairs_mut().extend_pairs(query.fill_as_query(values)?);
        }
        let mut request = Request::new(route.method.clone(), url).header("accept", "application/json, */*")?;
        if let Some(body) = &call.body {
            request = request.json(&body.fill(values)?);
        }
        let response = self.client.send(request.with_headers(&headers)?);
        let body = response.and_then(Response::success)?;
        Ok(Answer::of_text(String::from_utf8_lossy(&body).into()))
    }

    /// Over HTTP, each set of headers has a session of its own, because a session belongs to a credential.
    #[cfg(feature = "mcp")]
    pub fn connect(&self, headers: &BTreeMap<String, String>) -> Result<(), Trouble> {
        let url = self.url.as_ref();
        url.map_or(Ok(()), |url| self.mcp.connect_http(&self.client, url, headers))
    }

    pub fn headers(&self, call: Option<&Call>, values: &Values) -> Result<BTreeMap<String, String>, Trouble> {
        let of_the_call = call.iter().flat_map(|call| &call.headers);
        let mut headers = BTreeMap::new();
        for (name, text) in self.setup.file.server.headers.iter().chain(of_the_call) {
            // A call that is made for nobody, or before the sign-in, goes without what it cannot have.
            // An erasure without its id could mean all memories, so that one is not sent.
            let is_lacking = |name: &str| name != "stored_id" && values.get(name).is_none_or(|it| it.is_null());
            if text.names().any(is_lacking) {
                continue;
            }
            let value = text.fill(values)?;
            // HTTP would trim it, and two contexts would then be one through no fault of the server.
            if value != value.trim_ascii() || value.contains(|c: char| c.is_ascii_control()) {
                let cause = format!("nothing was sent, because the header {name} cannot carry the value");
                return Err(Trouble::new(Kind::Failed, cause));
            }
            headers.insert(name.to_lowercase(), value);
        }
        Ok(headers)
    }

    pub fn close(&mut self) -> Result<(), Trouble> {
        #[cfg(feature = "mcp")]
        self.mcp.close();
        let process = self.process.take();
        process.map_or(Ok(()), |it| it.stop(self.url.is_none(), self.setup.limits.time))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = self.close();
    }
}
