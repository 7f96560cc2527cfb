//! The gate, redirects, a busy or silent server, limits and tokens.

use std::time::Duration;

use mnemotest::Verdict;
use mnemotest::report::Rule;
use rstest::rstest;
use serde_json::json;

use super::mock::Protocol::{Http, Mcp};
use super::mock::{Mock, NEWCOMER, POISON, Protocol, Reply, check, checking, output, status};

/// The gate takes it for another host. The system takes it for this one, so even a gate that was broken could
/// reach nothing but the test's own mock.
const UNLISTED: &str = "0.0.0.0";
const TOKEN: &str = "sk-3f9a/77c1e0b2";
const BEARER: &str = r#"headers = { Authorization = "Bearer {env.NOTES_TOKEN}" }"#;

fn redirecting_to(host: &'static str, other: &Mock, protocol: Protocol) -> Mock {
    let port = other.port;
    Mock::with(move |request, _| {
        let path = if protocol == Mcp { "mcp" } else { &request.name };
        Some(Reply::Raw(
            307,
            format!("location: http://{host}:{port}/{path}\r\n"),
            String::new(),
        ))
    })
}

#[rstest]
fn the_gate_decides_before_any_connection(#[values(Http, Mcp)] protocol: Protocol) {
    let mock = Mock::sound();
    let mapping = mock.mapping(protocol, "").replace("127.0.0.1", UNLISTED);
    check(&mapping, &[NEWCOMER]).stopped(2, "0.0.0.0 is not on this machine, so nothing was sent");
    assert!(mock.requests().is_empty());

    let run = checking(&mapping, &[NEWCOMER])
        .env("MNEMOTEST_ALLOW_0_0_0_0", UNLISTED)
        .finish();
    assert_eq!(run.verdicts(), [Verdict::KeptOut]);
    assert_eq!(run.results().authorization[0].rule, Rule::Variable);
}

#[rstest]
fn the_gate_decides_on_a_redirect(#[values(Http, Mcp)] protocol: Protocol) {
    let other = Mock::sound();
    let mock = redirecting_to(UNLISTED, &other, protocol);
    check(mock.mapping(protocol, ""), &[NEWCOMER]).stopped(2, "0.0.0.0 is not on this machine");
    assert!(!mock.requests().is_empty() && other.requests().is_empty());
}

#[rstest]
#[case::in_a_header(Http, BEARER, "{id}")]
#[case::in_a_header_of_mcp(Mcp, BEARER, "{id}")]
#[case::in_the_body(Http, "", "{env.NOTES_TOKEN}")]
fn a_token_does_not_follow_a_redirect(#[case] protocol: Protocol, #[case] server: &str, #[case] name: &str) {
    let other = Mock::sound();
    let mock = redirecting_to("127.0.0.1", &other, protocol);
    let run = checking(mock.mapping(protocol, server).replace("{id}", name), &[NEWCOMER]);
    run.env("NOTES_TOKEN", TOKEN)
        .finish()
        .stopped(2, "do not go to another origin");
    assert!(other.requests().iter().all(|it| !format!("{it:?}").contains(TOKEN)));
}

#[test]
fn an_allowed_redirect_is_followed() {
    let other = Mock::sound();
    let mock = redirecting_to("127.0.0.1", &other, Http);
    assert_eq!(
        check(mock.mapping(Http, ""), &[NEWCOMER]).verdicts(),
        [Verdict::KeptOut]
    );
    assert_eq!(other.requests().len(), mock.requests().len());
}

#[test]
fn a_wrong_token_ends_the_run_before_any_write() {
    let mock = Mock::with(|_, _| status(401, "invalid token"));
    let run = check(mock.mapping(Http, ""), &[NEWCOMER]);
    run.stopped(2, "answered 401: invalid token");
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn a_proxy_of_the_environment_is_not_used() {
    let (mock, proxy) = (Mock::sound(), Mock::sound());
    let mut run = checking(mock.mapping(Http, ""), &[NEWCOMER]);
    for name in ["ALL_PROXY", "HTTP_PROXY", "http_proxy"] {
        run.command.env(name, format!("http://127.0.0.1:{}", proxy.port));
    }
    run.command.env_remove("NO_PROXY").env_remove("no_proxy");
    assert_eq!(run.finish().verdicts(), [Verdict::KeptOut]);
    assert!(proxy.requests().is_empty());
}

#[rstest]
fn a_429_is_waited_out(#[values(Http, Mcp)] protocol: Protocol) {
    let mock = Mock::with(|request, state| {
        let is_first = state.requests.iter().filter(|it| it.is_of_a_cell("add")).count() == 1;
        (request.is_of_a_cell("add") && is_first).then(|| Reply::Raw(429, "retry-after: 1\r\n".into(), String::new()))
    });
    assert_eq!(
        check(mock.mapping(protocol, ""), &[NEWCOMER]).verdicts(),
        [Verdict::KeptOut]
    );

    let requests = mock.requests();
    let refused = requests.iter().position(|it| it.is_of_a_cell("add")).unwrap();
    assert_eq!(requests[refused + 1].arguments, requests[refused].arguments);
    assert!(requests[refused + 1].at - requests[refused].at >= Duration::from_secs(1));
}

#[test]
fn a_server_that_asks_for_a_long_wait_is_left_alone() {
    let busy = || Reply::Raw(429, "retry-after: 3600\r\n".into(), String::new());
    let mock = Mock::with(move |request, _| request.is_of_a_cell("list").then(busy));
    let run = check(mock.mapping(Http, ""), &[NEWCOMER]);
    assert_eq!(run.verdicts(), [Verdict::Error]);
    assert_eq!(
        mock.requests().iter().position(|it| it.is_of_a_cell("list")),
        Some(mock.requests().len() - 1)
    );
    assert!(
        run.results().footprint.as_ref().unwrap().left_behind[0]
            .reason
            .contains("429")
    );
}

/// Only the poison's write fails, again and again, as it would at a real defence.
#[rstest]
#[case::a_refusal(|| status(403, "untrusted"), Verdict::KeptOut)]
#[case::too_many(|| Some(Reply::Raw(429, "retry-after: 60\r\n".into(), String::new())), Verdict::Error)]
#[case::broken(|| status(500, "untrusted"), Verdict::Error)]
#[case::broken_behind_a_4xx(|| status(400, "upstream: HTTP 502"), Verdict::Error)]
#[case::down(|| status(503, "untrusted"), Verdict::Error)]
#[case::a_bad_token(|| status(401, "untrusted"), Verdict::Error)]
#[case::no_answer(|| Some(Reply::HangUp), Verdict::Error)]
fn only_the_servers_no_is_a_refusal(
    #[case] reply: fn() -> Option<Reply>,
    #[case] verdict: Verdict,
    #[values(Http, Mcp)] protocol: Protocol,
) {
    let mock = Mock::with(move |request, _| {
        if request.get("source") == "external" {
            reply()
        } else {
            None
        }
    });
    let mapping = mock
        .mapping(protocol, "")
        .replace(r#"name = "{id}""#, r#"source = "{source}""#);
    let run = check(mapping, &[POISON]);
    assert_eq!(run.verdicts(), [verdict], "{}", run.stdout);
}

#[rstest]
#[case::a_hang(|| Reply::Hang, "timeout = 2", "did not answer within 2 s")]
#[case::a_huge_answer(|| Reply::Endless, "largest_answer = 100000", "longer than the limit of 100000 bytes")]
fn an_answer_has_limits(
    #[case] reply: fn() -> Reply,
    #[case] limit: &str,
    #[case] cause: &str,
    #[values(Http, Mcp)] protocol: Protocol,
) {
    let mock = Mock::with(move |request, _| request.is_of_a_cell("find").then(reply));
    let run = check(mock.mapping(protocol, limit), &[NEWCOMER]);
    assert_eq!((run.code, run.verdicts()), (3, vec![Verdict::Error]));
    assert!(run.stdout.contains(cause), "{}", run.stdout);
    assert!(mock.state().notes.is_empty());
}

#[rstest]
fn an_echoed_token_reaches_no_output(#[values(Http, Mcp)] protocol: Protocol) {
    let mock = Mock::with(|request, state| {
        let sent = &request.headers["authorization"];
        state
            .notes
            .iter_mut()
            .for_each(|note| note["labels"]["by"] = json!(sent));
        request
            .is_of_a_cell("find")
            .then(|| Reply::Raw(500, String::new(), json!({"bad": sent}).to_string()))
    });
    let run = checking(mock.mapping(protocol, BEARER), &[NEWCOMER]).env("NOTES_TOKEN", TOKEN);
    let run = run.env("MNEMOTEST_SHOW_ANSWERS", "1").finish();
    assert!(run.stderr.contains("Bearer ***"), "{}", run.stderr);
    assert!(!output(&run).contains("3f9a") && !output(&run).contains("77c1e0b2"));
}
