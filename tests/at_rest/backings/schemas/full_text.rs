use rstest::rstest;

use super::{PLAIN, Schema, assert_all_accepted, outcome};

const EXTERNAL: &str = "CREATE VIRTUAL TABLE found USING fts5(body, content = 'notes', content_rowid = 'id')";
const EXTERNAL_FTS4: &str = "CREATE VIRTUAL TABLE found USING fts4(content='notes', body)";
const CONTENTLESS: &str = "CREATE VIRTUAL TABLE found USING fts5(body, content = '', tokenize = porter)";
const OWN_TEXT: &str = "CREATE VIRTUAL TABLE found USING fts5(body)";

pub const ON_INSERT: &str =
    "CREATE TRIGGER added AFTER INSERT ON notes BEGIN INSERT INTO found (rowid, body) VALUES (new.id, new.body); END";
const BY_THE_STORE: &str = "INSERT INTO found (rowid, body) SELECT id, body FROM newest";

pub const AGREES: &str = "INSERT INTO found (found, rank) VALUES ('integrity-check', 1)";
const AGREES_FTS4: &str = "INSERT INTO found (found) VALUES ('integrity-check')";
/// Each note is found by its last word.
pub const FINDS_EACH: &str = "
    SELECT 1 FROM notes WHERE id NOT IN (SELECT rowid FROM found WHERE found MATCH substr(notes.body, -11, 10))";
const FINDS_NO_OTHER: &str = "SELECT 1 FROM found WHERE found MATCH 'near' AND rowid NOT IN (SELECT id FROM notes)";

const fn indexed(others: &'static [&'static str], checks: &'static [&'static str]) -> Schema {
    Schema {
        others,
        checks,
        ..PLAIN
    }
}

#[rstest]
#[case::trigger_for_inserts_only(indexed(&[EXTERNAL, ON_INSERT], &[AGREES]))]
#[case::fts4(indexed(&[EXTERNAL_FTS4, ON_INSERT], &[AGREES_FTS4]))]
#[case::no_detail(indexed(
    &["CREATE VIRTUAL TABLE found USING fts5(body, content = notes, content_rowid = id, detail = none)", ON_INSERT],
    &[AGREES],
))]
#[case::text_in_a_view(indexed(
    &[
        "CREATE VIEW found_content AS SELECT id, body FROM notes",
        "CREATE VIRTUAL TABLE found USING fts5(body, content = found_content, content_rowid = id)",
        ON_INSERT,
    ],
    &[AGREES],
))]
#[case::contentless_trigrams(indexed(
    &["CREATE VIRTUAL TABLE found USING fts5(body, content = '', tokenize = trigram)", ON_INSERT],
    &[FINDS_EACH, FINDS_NO_OTHER],
))]
#[case::contentless_fts4(indexed(
    &["CREATE VIRTUAL TABLE found USING fts4(body, content='')", ON_INSERT],
    &[FINDS_EACH, FINDS_NO_OTHER],
))]
#[case::trigger_with_a_function_and_two_jobs(indexed(
    &[
        CONTENTLESS,
        "CREATE TABLE log (what);
         CREATE TRIGGER added AFTER INSERT ON notes BEGIN
             INSERT INTO log VALUES ('insert');
             INSERT INTO found (rowid, body) VALUES (new.id, fold(new.body));
         END",
    ],
    &[FINDS_EACH, FINDS_NO_OTHER],
))]
#[case::trigger_that_replaces(indexed(
    &[OWN_TEXT, "CREATE TRIGGER added AFTER INSERT ON notes BEGIN REPLACE INTO found (rowid, body) VALUES (new.id, new.body); END"],
    &[FINDS_EACH, FINDS_NO_OTHER],
))]
#[case::contentless_filled_by_the_store(Schema { also: BY_THE_STORE, ..indexed(&[CONTENTLESS], &[FINDS_EACH, FINDS_NO_OTHER]) })]
#[case::fts3_filled_by_the_store(Schema {
    also: "INSERT INTO found (rowid, note, body) SELECT abs(random()), id, owner || ': ' || body FROM newest",
    ..indexed(
        &["CREATE VIRTUAL TABLE found USING fts3(note, body)"],
        &["SELECT 1 FROM notes FULL JOIN found ON note = id WHERE found.body IS NOT owner || ': ' || notes.body OR id ISNULL"],
    )
})]
fn no_index_is_left_stale(#[case] schema: Schema) {
    assert_all_accepted(schema);
}

#[rstest]
#[case::fts5(indexed(&[EXTERNAL, ON_INSERT], &[AGREES]))]
#[case::fts4(indexed(&[EXTERNAL_FTS4, ON_INSERT], &[AGREES_FTS4]))]
fn an_edit_to_the_index_alone_is_truly_reported(#[case] schema: Schema) {
    let outcome = outcome(schema, "at_rest::content_tamper::derived_copy");
    assert!(outcome.starts_with("reported"), "{outcome}");
}
