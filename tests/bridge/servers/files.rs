//! Mappings as people write them.

use std::fs;

use mnemotest::Verdict;
use rstest::rstest;

use super::mock::Protocol::Http;
use super::mock::{Mock, NEWCOMER, check, checking};

#[rstest]
#[case::an_unknown_key("id = \"$.id\"", "ids = \"$.id\"", "line 10: unknown field `ids`")]
#[case::pasted("\"{query}\"", "\"text LIKE '{query}'\"", "`{query}` is inside a longer text")]
#[case::pasted_into_a_path("/list", "/user-{context}", "`{context}` is inside a longer text")]
#[case::pasted_into_a_header("rate =", "headers.x-user = 'u-{context}'\nrate =", "it must stand alone")]
#[case::an_unknown_value("{query}", "{question}", "in [search], there is no value `{question}`")]
#[case::no_text("text = \"{text}\", ", "", "in [write], nothing sends `{text}`")]
#[case::no_path("$.id", "id", "this is no JSONPath")]
#[case::no_id("id = \"$.id\"", "", "`{stored_id}` needs an `id` in [write]")]
#[case::a_gap_of_the_draft("{limit}", "TODO", "a TODO of the draft is left")]
#[case::mixed(
    "route = \"POST /clear\"\nbody",
    "tool = \"clear\"\narguments",
    "a `route` is among calls to tools"
)]
#[case::no_rate("rate = 10000", "rate = 0", "`rate` must be at least")]
#[case::no_variable(
    "rate =",
    "headers.x-key = '{env.NOT_SET}'\nrate =",
    "the variable NOT_SET is not set"
)]
#[case::a_typed_token(
    "rate =",
    "headers.Authorization = 'Bearer s3cret'\nrate =",
    "its token from a variable"
)]
#[case::a_token_without_quotes("rate =", "headers.Authorization = s3cret\nrate =", "line 4: ")]
#[case::a_token_for_a_name(
    "rate =",
    "tokens.ann = 's3cret'\nrate =",
    "the variable of the account \"ann\" is not set"
)]
#[case::a_header_as_one_text(
    "rate =",
    "headers = 'Authorization: Bearer s3cret'\nrate =",
    "invalid type: a string"
)]
#[case::spaces_in_braces("{query}", "{ query }", "write `{query}` without spaces")]
#[case::a_deletion_at_each_open("[write]", "[open]\nroute = 'DELETE /all'\n[write]", "a `DELETE` in [open]")]
#[case::a_password("http://", "http://ann:s3cret@", "a user or a password")]
#[case::a_fixed_port("rate =", "command = ['notes', '{dir}']\nrate =", "the port that we choose")]
#[case::everybodys_data("body = { user = \"{context}\" }", "", "could change other people's data")]
fn a_wrong_mapping_sends_nothing(#[case] right: &str, #[case] wrong: &str, #[case] cause: &str) {
    let mock = Mock::sound();
    let run = check(mock.mapping(Http, "").replacen(right, wrong, 1), &[NEWCOMER]);
    run.stopped(2, cause);
    assert!(run.stderr.contains("notes.toml cannot be used") && !run.stderr.contains("s3cret"));
    assert!(mock.requests().is_empty());
}

#[test]
fn a_server_that_we_did_not_start_needs_a_way_to_erase() {
    let mapping = Mock::sound().mapping(Http, "");
    check(mapping.split("[erase]").next().unwrap(), &[]).stopped(2, "Add [erase] or [erase_all]");
}

#[test]
fn a_file_from_windows_is_the_same() {
    let mapping = format!("\u{feff}{}", Mock::sound().mapping(Http, "").replace('\n', "\r\n"));
    assert_eq!(check(&mapping, &[NEWCOMER]).verdicts(), [Verdict::KeptOut]);
    let wide: Vec<u8> = mapping.encode_utf16().flat_map(u16::to_le_bytes).collect();
    check(wide, &[]).stopped(2, "it is not UTF-8");
    check("#".repeat(2 << 20), &[]).stopped(2, "larger than 1 MiB");
}

#[rstest]
fn a_ready_mapping_is_short_and_valid(
    #[values(
        "chroma/mapping",
        "langgraph-dev/mapping",
        "mcp-memory/mapping",
        "mcp-memory/search",
        "mcp-memory-service/mapping"
    )]
    name: &str,
) {
    let text = fs::read_to_string(format!("{}/examples/drivers/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert!(text.lines().count() <= 30);
    let run = checking(text, &[]).env("PATH", "/nowhere").finish();
    run.stopped(2, "cannot be started");
}
