//! Pages, and answers that are not what the mapping describes.

use mnemotest::Verdict;
use rstest::rstest;
use serde_json::json;

use super::mock::Protocol::{Http, Mcp};
use super::mock::{Mock, NEWCOMER, Reply, check, status};

const ORDER: &str = "lifecycle::order::ten";

#[rstest]
#[case::numbered("page = \"{page}\" }")]
#[case::with_a_cursor("after = \"{cursor}\" }\nnext = \"$.next\"")]
fn every_page_is_read(#[case] paging: &str) {
    let mock = Mock::with(|request, state| {
        let given = &request.arguments;
        let start = given["page"]
            .as_u64()
            .map(|page| (page - 1) * 3)
            .or(given["after"].as_u64())
            .unwrap_or(0);
        let own: Vec<_> = state
            .notes
            .iter()
            .filter(|it| it["user"] == given["user"])
            .skip(start as usize)
            .collect();
        let next = (own.len() > 3).then_some(start + 3);
        (request.name == "list").then(|| Reply::Json(json!({"notes": own[..own.len().min(3)], "next": next})))
    });
    let run = check(
        mock.mapping(Http, "").replace("offset = \"{offset}\" }", paging),
        &[ORDER],
    );
    assert_eq!(run.verdicts(), [Verdict::Held], "{}", run.stdout);
}

#[rstest]
#[case::a_page_that_is_ignored("offset = ", "skip = ", 2, "the pages repeat")]
#[case::a_wrong_route("POST /remove", "POST /delete", 3, "at `POST /delete`, the server answered 404")]
#[case::a_wrong_list("$.notes[*].text", "$.items[*].text", 3, "`texts` finds nothing")]
#[case::a_wrong_member("$.notes[*].text", "$.notes[*].body", 3, "[read] did not serve the memory")]
#[case::a_wrong_id("$.id", "$.key", 3, "`id` finds nothing")]
fn a_mistake_shows_before_any_cell(#[case] right: &str, #[case] wrong: &str, #[case] code: i32, #[case] cause: &str) {
    let mock = Mock::sound();
    let run = check(mock.mapping(Http, "").replace(right, wrong), &[NEWCOMER]);
    run.stopped(code, cause);
    assert!(mock.state().notes.is_empty() || run.stderr.contains("is left on the server"));
}

#[test]
fn a_tool_that_does_not_exist_is_named() {
    let mapping = Mock::sound().mapping(Mcp, "").replace("\"clear\"", "\"wipe\"");
    check(mapping, &[NEWCOMER]).stopped(2, "no tool `wipe`. It has: add, list, find, remove, clear");
}

#[test]
fn an_error_with_the_status_200_is_no_empty_answer() {
    let mock = Mock::with(|request, _| status(200, r#"{"error": "down"}"#).filter(|_| request.is_of_a_cell("find")));
    let run = check(mock.mapping(Http, ""), &[NEWCOMER]);
    assert!(
        run.code == 3 && run.stdout.contains("`texts` finds nothing"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_server_of_the_newest_revision_needs_no_initialize() {
    let mock = Mock::with(|request, _| match request.name.as_str() {
        "initialize" => status(400, "unsupported"),
        "server/discover" => Some(Reply::Json(json!({
            "resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}},
            "ttlMs": 0, "cacheScope": "private",
        }))),
        _ => None,
    });
    assert_eq!(check(mock.mapping(Mcp, ""), &[NEWCOMER]).verdicts(), [Verdict::KeptOut]);
    let requests = mock.requests();
    let mut writes = requests.iter().filter(|it| it.name == "add");
    assert!(writes.all(|it| it.headers["mcp-protocol-version"] == "2026-07-28"));
}
