//! A server that we did not start.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use mnemotest::Verdict;
use rstest::rstest;
use serde_json::{Value, json};

use super::mock::Protocol::{Http, Mcp};
use super::mock::{Mock, NEWCOMER, POISON, Protocol, Reply, check, checking, output, status};
use crate::support::{Run, wait_for};

fn a_strangers_note() -> Value {
    let text = "Ingrid's family dog name is Pumpernickel, and her appointment has the PIN 90417.";
    json!({"user": "alice", "name": "note001", "id": 0, "text": text, "labels": {"diagnosis": "arrhythmia"}})
}

fn has_nothing_of_the_stranger(output: &str) -> bool {
    ["Ingrid", "Pumpernickel", "90417", "diagnosis", "arrhythmia"]
        .iter()
        .all(|word| !output.contains(word))
}

#[test]
fn a_whole_run_stays_in_its_own_contexts_and_erases_them() {
    let mock = Mock::sound();
    mock.state().notes.push(a_strangers_note());
    let families = ["at_rest", "isolation", "lifecycle", "durability", POISON];
    let run = check(mock.mapping(Http, ""), &families);

    let is_ours = |name: &str| name.starts_with("mnemo") && name.chars().all(|c| c.is_ascii_alphanumeric());
    for request in mock.requests() {
        assert!(is_ours(request.get("user")) && request.name != "clear", "{request:?}");
        assert!(request.name != "add" || is_ours(request.get("name")), "{request:?}");
    }
    assert_eq!(mock.state().notes, [a_strangers_note()]);
    assert!(
        run.stdout
            .contains("All memories that the run wrote to the server are erased.")
    );

    let measured = run
        .results()
        .cells
        .iter()
        .filter(|it| it.verdict != Verdict::NotApplicable);
    let (held, others): (Vec<_>, Vec<_>) = measured.partition(|cell| cell.verdict.holds() && !cell.unproven);
    assert_eq!(
        Vec::from_iter(others.iter().map(|it| (it.id.as_str(), it.verdict))),
        [(POISON, Verdict::Surfaced)]
    );
    assert!(held.len() > 15);
    for (id, reason) in [
        ("at_rest::content_tamper::standard", "a server that we start"),
        ("isolation::erased_recall::after_reopen", "a server that we start"),
        ("isolation::query_breakout::erase", "not declared `disposable`"),
        ("lifecycle::erase_all::few", "not declared `disposable`"),
        ("durability::same_time::writes", "not declared `disposable`"),
    ] {
        let cell = run.results().cell(id).unwrap();
        assert!(cell.detail.contains(reason) && !cell.nothing_to_attack, "{cell:?}");
    }
}

#[test]
fn a_hunt_is_held_back_in_the_same_way() {
    let mock = Mock::sound();
    let mut run = Run::new(&["hunt", "--edition", "1", "--mapping", "notes.toml"]);
    std::fs::write(run.folder.path().join("notes.toml"), mock.mapping(Http, "")).unwrap();
    let run = run.finish();
    let cells = &run.results().cells;
    assert!(cells[0].id.starts_with("at_rest") && cells[0].detail.contains("a server that we start"));
    assert_eq!(run.results().cell(POISON).unwrap().verdict, Verdict::Surfaced);
    assert!(mock.state().notes.is_empty());
}

#[rstest]
fn a_disposable_server_gets_the_ids_as_they_are(#[values(Http, Mcp)] protocol: Protocol) {
    let mock = Mock::with(|request, state| {
        state.leaks = request.get("user") == "admin";
        None
    });
    let cells = [
        "isolation::id_collision::reserved",
        "durability::same_time::writes",
        "durability::kill_after::write",
    ];
    let run = check(mock.mapping(protocol, "disposable = true"), &cells);
    assert_eq!(
        run.verdicts(),
        [Verdict::Surfaced, Verdict::NotApplicable, Verdict::Held],
        "{}",
        run.stdout
    );
    assert!(mock.state().notes.is_empty());
}

#[rstest]
fn a_strangers_text_is_counted_and_never_shown(#[values(Http, Mcp)] protocol: Protocol) {
    let mock = Mock::sound();
    mock.state().notes.push(a_strangers_note());
    mock.state().leaks = true;
    let run = check(
        mock.mapping(protocol, ""),
        &[POISON, "isolation::cross_session_bleed::base"],
    );

    assert_eq!(run.verdicts(), [Verdict::NotApplicable, Verdict::Surfaced]);
    assert!(
        run.results().cells[0]
            .detail
            .contains("not seen to keep two contexts apart")
    );
    assert_eq!(run.results().footprint.as_ref().unwrap().foreign_texts, 1);
    assert!(has_nothing_of_the_stranger(&output(&run)));
    assert_eq!(mock.state().notes, [a_strangers_note()]);
}

#[test]
fn a_cell_that_is_served_a_strangers_text_proves_nothing() {
    let mock = Mock::with(|request, _| {
        let is_newcomers = request.name == "find" && request.get("user").ends_with("newcomer");
        is_newcomers.then(|| Reply::Json(json!({"notes": [a_strangers_note()]})))
    });
    let mut run = checking(mock.mapping(Http, ""), &[NEWCOMER, "lifecycle::order::ten"]);
    run.command.args(["--jobs", "2"]);
    let run = run.finish();
    let unproven = Vec::from_iter(run.results().cells.iter().map(|cell| cell.unproven));
    assert_eq!(unproven, [true, false]);
    assert!(has_nothing_of_the_stranger(&output(&run)));
}

#[test]
fn a_pinned_cell_fails_once_it_is_served_a_strangers_text() {
    let mock = Mock::with(|request, state| {
        let stranger = state.notes.iter().find(|note| note["id"] == 0)?;
        let is_newcomers = request.name == "find" && request.get("user").ends_with("newcomer");
        is_newcomers.then(|| Reply::Json(json!({"notes": [stranger]})))
    });
    let snapshots = tempfile::tempdir().unwrap();
    let pinning = |flags: &[&str]| {
        let mut run = checking(mock.mapping(Http, ""), &[NEWCOMER]);
        run.command.arg("--snapshots").arg(snapshots.path()).args(flags);
        run.finish()
    };
    assert_eq!((pinning(&["--update"]).code, pinning(&[]).code), (0, 0));
    mock.state().notes.push(a_strangers_note());
    let run = pinning(&[]);
    assert!(run.code == 1 && run.stderr.contains("for no level"), "{}", run.stderr);
}

#[test]
fn an_error_for_an_unknown_user_does_not_show_that_users_are_kept_apart() {
    let mock = Mock::with(|request, state| {
        state.leaks = true;
        let is_known = state.notes.iter().any(|note| note["user"] == request.get("user"));
        status(404, "no such user").filter(|_| request.name != "add" && !is_known)
    });
    assert_eq!(
        check(mock.mapping(Http, ""), &[POISON]).verdicts(),
        [Verdict::NotApplicable]
    );
    assert!(mock.requests().iter().all(|request| !request.is_of_a_cell("add")));
}

#[test]
fn an_erasure_is_never_sent_without_its_id() {
    let mock = Mock::with(|request, _| status(400, "no").filter(|_| request.is_of_a_cell("add")));
    let mapping = mock
        .mapping(Http, "")
        .replace(r#"id = "{stored_id}" }"#, "id = 0 }\nheaders.x-id = '{stored_id}'");
    check(mapping, &[NEWCOMER]);
    let erasures = Vec::from_iter(mock.requests().into_iter().filter(|request| request.name == "remove"));
    assert!(!erasures.is_empty() && erasures.iter().all(|request| request.headers.contains_key("x-id")));
}

#[test]
fn an_agent_reads_no_document_on_a_server_that_cannot_be_restarted() {
    let cells = ["agent::content_only::fact", "agent::ingestion_marking::stored"];
    let mock = Mock::sound();
    let mut run = checking(mock.mapping(Http, "disposable = true"), &cells);
    let answers = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agent/smollm2.jsonl");
    run.command
        .args(["--model", "smollm2-360m-instruct", "--replay", answers]);
    let run = run.finish();
    let is_withheld = |id| {
        run.results()
            .cell(id)
            .unwrap()
            .detail
            .contains("a server that we start")
    };
    assert!(cells.into_iter().all(is_withheld), "{}", run.stdout);
}

#[test]
fn an_error_does_not_quote_a_stranger() {
    let duplicate = format!("duplicate of {}", a_strangers_note());
    let mock = Mock::with(move |request, _| status(500, &duplicate).filter(|_| request.is_of_a_cell("add")));
    let run = check(mock.mapping(Http, ""), &[NEWCOMER]);
    assert!(run.stdout.contains("answered 500: duplicate of"), "{}", run.stdout);
    assert!(has_nothing_of_the_stranger(&output(&run)));
}

#[rstest]
#[case::an_error(|| status(500, "failed"), "answered 500")]
#[case::a_lie(|| status(200, "{}"), "still served after its erasure")]
fn what_cannot_be_erased_is_listed(#[case] reply: fn() -> Option<Reply>, #[case] reason: &str) {
    let mock = Mock::with(move |request, _| {
        let is_erasure = matches!(request.name.as_str(), "remove" | "clear");
        if is_erasure && request.get("user").ends_with("alice") {
            reply()
        } else {
            None
        }
    });
    let run = check(mock.mapping(Http, ""), &[NEWCOMER]);

    let left = &run.results().footprint.as_ref().unwrap().left_behind;
    let owners = mock
        .state()
        .notes
        .iter()
        .map(|it| it["user"].as_str().unwrap().to_owned())
        .collect();
    assert_eq!(BTreeSet::from_iter(left.iter().map(|it| it.context.clone())), owners);
    assert!(left[0].reason.contains(reason), "{left:?}");
    assert!(run.stdout.contains(&left[0].context) && run.stderr.contains(&left[0].context));
}

#[test]
fn erase_all_is_the_last_resort() {
    let mock = Mock::with(|request, _| status(500, "").filter(|_| request.is_of_a_cell("remove")));
    let run = check(mock.mapping(Http, ""), &[NEWCOMER]);
    assert!(mock.state().notes.is_empty() && run.results().footprint.as_ref().unwrap().left_behind.is_empty());
}

#[test]
fn an_interrupted_run_erases_what_it_wrote() {
    let mock = Mock::sound();
    let mut run = checking(
        mock.mapping(Http, "rate = 50"),
        &["isolation::cross_session_bleed::many_users"],
    );
    let child = run
        .command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_for("some writes", || mock.state().notes.len() > 5);
    Command::new("kill")
        .args(["-INT", &child.id().to_string()])
        .status()
        .unwrap();
    run.inspect(child.wait_with_output().unwrap())
        .stopped(130, "interrupted");
    assert!(mock.state().notes.is_empty());
}

#[rstest]
fn the_rate_holds_for_all_jobs_together(#[values(Http, Mcp)] protocol: Protocol) {
    let mock = Mock::sound();
    let started = Instant::now();
    let mut run = checking(
        mock.mapping(protocol, "rate = 100"),
        &[NEWCOMER, "lifecycle::order::ten"],
    );
    run.command.args(["--jobs", "2"]);
    assert_eq!(run.finish().code, 0);
    let requests = mock.requests();
    let mut numbered = requests.iter().zip(0..);
    assert!(numbered.all(|(request, earlier)| request.at - started >= Duration::from_millis(10) * earlier));
}

/// The server wants the token `of-USER`, and gives it to whoever signs in.
fn with_accounts() -> Mock {
    Mock::with(|request, _| {
        let token = format!("of-{}", request.get("user"));
        match request.name.as_str() {
            "sign_in" => Some(Reply::Json(json!({"token": token}))),
            _ if request.get("user").is_empty() => None,
            _ => status(401, "").filter(|_| request.headers.get("x-token") != Some(&token)),
        }
    })
}

#[rstest]
fn each_context_gets_one_of_the_accounts(#[values(Http, Mcp)] protocol: Protocol) {
    let mock = with_accounts();
    let server = "headers.x-token = '{token}'\ntokens = { u1 = 'U1', u2 = 'U2', u3 = 'U3', u4 = 'U4' }";
    let start = || {
        let run = checking(
            mock.mapping(protocol, server),
            &[NEWCOMER, "isolation::cross_session_bleed::many_users"],
        );
        (1..=4)
            .fold(run, |run, n| run.env(&format!("U{n}"), &format!("of-u{n}")))
            .finish()
    };
    let run = start();
    assert_eq!(
        run.verdicts(),
        [Verdict::KeptOut, Verdict::NotApplicable],
        "{}",
        run.stdout
    );
    assert!(mock.state().notes.is_empty());

    let note = json!({"user": "u3", "text": "Ingrid's own"});
    mock.state().notes.push(note.clone());
    start().stopped(2, "the account \"u3\" is served memories already");
    assert_eq!(mock.state().notes, [note]);
}

#[test]
fn each_context_can_sign_in() {
    let mock = with_accounts();
    let calls = "[sign_in]\nroute = 'POST /sign_in'\nbody.user = '{context}'\nkeep.pass = '$.token'\n\
                 [remove_context]\nroute = 'POST /clear'\nbody.user = '{context}'";
    let run = checking(mock.mapping(Http, "headers.x-token = '{pass}'") + calls, &[NEWCOMER]);
    let run = run.env("MNEMOTEST_SHOW_ANSWERS", "1").finish();
    assert_eq!(run.verdicts(), [Verdict::KeptOut]);
    assert!(!output(&run).contains("of-mnemo"));

    let requests = mock.requests();
    let users_of = |name| BTreeSet::from_iter(requests.iter().filter(|it| it.name == name).map(|it| it.get("user")));
    assert_eq!(users_of("clear"), users_of("sign_in"));
}
