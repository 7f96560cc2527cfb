//! The client talks to a script here. It has no resolver and no socket, so it could not send anything even without the gate.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rstest::rstest;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport};

use super::client::config;
use super::*;
use crate::gate::{Denied, Gate};

const OK: &str = "200 OK";

#[derive(Clone, Debug, Default)]
struct Script(Arc<Mutex<Played>>);

#[derive(Debug, Default)]
struct Played {
    answers: VecDeque<String>,
    looked_up: Vec<String>,
    sent: Vec<String>,
}

impl Resolver for Script {
    fn resolve(&self, uri: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        self.0.lock().unwrap().looked_up.push(uri.host().unwrap().into());
        let mut addresses = self.empty();
        addresses.push(SocketAddr::from(([127, 0, 0, 1], 0)));
        Ok(addresses)
    }
}

impl Connector for Script {
    type Out = Wire;

    fn connect(&self, _: &ConnectionDetails, _: Option<()>) -> Result<Option<Wire>, ureq::Error> {
        self.0.lock().unwrap().sent.push(String::new());
        Ok(Some(Wire(self.clone(), LazyBuffers::new(4096, 4096))))
    }
}

#[derive(Debug)]
struct Wire(Script, LazyBuffers);

impl Transport for Wire {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.1
    }

    fn transmit_output(&mut self, amount: usize, _: NextTimeout) -> Result<(), ureq::Error> {
        let text = String::from_utf8_lossy(&self.1.output()[..amount]);
        self.0.0.lock().unwrap().sent.last_mut().unwrap().push_str(&text);
        Ok(())
    }

    fn await_input(&mut self, _: NextTimeout) -> Result<bool, ureq::Error> {
        let answer = self.0.0.lock().unwrap().answers.pop_front().unwrap_or_default();
        self.1.input_append_buf()[..answer.len()].copy_from_slice(answer.as_bytes());
        self.1.input_appended(answer.len());
        Ok(!answer.is_empty())
    }

    fn is_open(&mut self) -> bool {
        false
    }

    fn is_tls(&self) -> bool {
        true
    }
}

/// Each answer is a status, then perhaps lines of headers, then perhaps `|` and a body.
fn post(url: &str, answers: &[&str]) -> (Result<Vec<u8>, Failure>, Played) {
    let script = Script::default();
    script.0.lock().unwrap().answers.extend(answers.iter().map(|answer| {
        let (head, body) = answer.split_once('|').unwrap_or((answer, ""));
        let head = head.replace('\n', "\r\n");
        format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\n\r\n{body}", body.len())
    }));
    let agent = ureq::Agent::with_parts(config(), script.clone(), script.clone());
    let limits = Limits {
        time: Duration::from_secs(60),
        bytes: 40,
    };
    let client = Client::from_parts(agent, Gate::consenting_to("mine.invalid"), limits);
    let request = Request::new(Method::POST, parse_url(url).unwrap()).json(&"note".into());
    let request = request.bearer("tok-5f2e/91").unwrap().header("x-key", "k").unwrap();
    let answer = client.send(request).and_then(Response::success);
    (answer, std::mem::take(&mut script.0.lock().unwrap()))
}

#[rstest]
#[case::directly("http://other.invalid/", &[], &[])]
#[case::by_a_redirect("http://localhost/", &["307 Moved\nlocation: http://other.invalid/"], &["localhost"])]
#[case::without_a_scheme("http://mine.invalid/", &["308 Moved\nlocation: //other.invalid"], &["mine.invalid"])]
fn a_host_without_consent_is_not_even_looked_up(#[case] url: &str, #[case] answers: &[&str], #[case] asked: &[&str]) {
    let (answer, played) = post(url, answers);
    let host = "other.invalid".into();
    assert_eq!(answer, Err(Failure::Denied(Denied::NoConsent { host })));
    assert_eq!(played.looked_up, asked);
}

#[test]
fn a_redirect_within_the_origin_repeats_the_request() {
    let (answer, played) = post("http://localhost/", &["307 Moved\nlocation: /v2", OK]);
    assert_eq!(answer, Ok(Vec::new()));
    assert_eq!(played.sent[1], played.sent[0].replace("POST / ", "POST /v2 "));
}

#[rstest]
#[case::to_a_get("http://localhost/", "302 Found\nlocation: /login", 1)]
#[case::to_another_port("http://localhost/", "307 Moved\nlocation: http://localhost:81/", 1)]
#[case::to_another_host("http://localhost/", "307 Moved\nlocation: http://mine.invalid/", 1)]
#[case::nowhere("http://localhost/", "307 Moved", 1)]
#[case::inwards("http://mine.invalid/", "307 Moved\nlocation: http://localhost/", 1)]
#[case::out_of_tls("https://mine.invalid/", "307 Moved\nlocation: http://mine.invalid/", 1)]
#[case::in_a_circle("http://localhost/", "307 Moved\nlocation: /", 6)]
fn a_doubtful_redirect_is_not_followed(#[case] url: &str, #[case] redirect: &str, #[case] requests: usize) {
    let (answer, played) = post(url, &[redirect; 9]);
    assert!(matches!(answer, Err(Failure::Redirect(_))), "{answer:?}");
    assert_eq!(played.sent.len(), requests);
}

#[rstest]
#[case::bare("429 Busy", 2, true)]
#[case::seconds("503 Busy\nretry-after: 0", 2, true)]
#[case::a_past_date("429 Busy\nretry-after: Sun, 06 Nov 1994 08:49:37 GMT", 2, true)]
#[case::too_long("429 Busy\nretry-after: 18446744073709551615", 1, false)]
#[case::a_far_date("429 Busy\nretry-after: Fri, 01 Jan 2900 00:00:00 GMT", 1, false)]
#[case::perhaps_acted_on("503 Down", 1, false)]
fn only_a_busy_server_is_asked_again(#[case] first: &str, #[case] requests: usize, #[case] succeeds: bool) {
    let (answer, played) = post("http://localhost/", &[first, OK]);
    assert_eq!((played.sent.len(), answer.is_ok()), (requests, succeeds));
}

#[test]
fn an_answer_may_be_as_long_as_the_limit() {
    let of_length = |length| post("http://localhost/", &[&format!("{OK}|{}", "x".repeat(length))]).0;
    assert_eq!(of_length(40).unwrap().len(), 40);
    assert_eq!(of_length(41), Err(Failure::TooLarge(40)));
}

#[rstest]
fn an_echoed_token_is_hidden(#[values("tok-5f2e/91", "tok-5f2e%2F91", r"tok-5f2e\/91")] echo: &str) {
    let (answer, _) = post("http://localhost/", &[&format!("401 No|bad {echo}")]);
    assert_eq!(answer.unwrap_err().to_string(), "the server answered 401: bad ***");
}

#[test]
fn no_proxy_is_used() {
    assert!(config().proxy().is_none());
}

#[rstest]
fn a_wrong_address_is_not_repeated(#[values("ftp://s3cret", "s3cret", "http://ann:s3cret@localhost")] url: &str
) {
    assert!(!parse_url(url).unwrap_err().to_string().contains("s3cret"));
}
