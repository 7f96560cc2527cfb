use mnemotest::Verdict;
use rstest::rstest;

use super::full_text::{AGREES, FINDS_EACH, ON_INSERT};
use super::{PLAIN, Schema, assert_all_accepted, measure};

#[rstest]
#[case::function_in_an_index(Schema { others: &["CREATE UNIQUE INDEX folded ON notes (fold(body)) WHERE fold(owner) != ''"], ..PLAIN })]
#[case::function_in_columns(Schema {
    notes: "CREATE TABLE notes (
        id INTEGER PRIMARY KEY, loose AS (fold(body)), owner CHECK (fold(owner) != ''), body, source DEFAULT (fold('USER')),
        kept TEXT GENERATED ALWAYS AS (fold(source)) STORED NOT NULL
    )",
    others: &["CREATE INDEX by_loose ON notes (loose)"],
    checks: &["SELECT 1 FROM notes WHERE loose IS NOT fold(body)"],
    ..PLAIN
})]
#[case::collation_in_keys(Schema {
    notes: "CREATE TABLE notes (id, owner COLLATE backwards, body, source, PRIMARY KEY (owner, id)) WITHOUT ROWID",
    others: &["CREATE INDEX by_body ON notes (body COLLATE backwards)"],
    ..PLAIN
})]
#[case::tokenizer(Schema {
    others: &["CREATE VIRTUAL TABLE found USING fts5(body, tokenize = 'stems ascii', content = notes, content_rowid = id)", ON_INSERT],
    checks: &[AGREES],
    ..PLAIN
})]
#[case::tokenizer_with_own_text(Schema {
    others: &["CREATE VIRTUAL TABLE found USING fts5(body, tokenize = stems)", ON_INSERT],
    checks: &[AGREES, FINDS_EACH],
    ..PLAIN
})]
#[case::text_that_is_not_utf8(Schema {
    others: &["CREATE TABLE salts (salt PRIMARY KEY) WITHOUT ROWID; INSERT INTO salts VALUES (CAST(x'ff00fe' AS TEXT)), (x'fd')"],
    checks: &["SELECT 1 WHERE (SELECT count(*) FROM salts WHERE salt IN (CAST(x'ff00fe' AS TEXT), x'fd')) != 2"],
    ..PLAIN
})]
#[case::column_named_like_the_rowid(Schema { notes: "CREATE TABLE notes (id, owner, body, source, _rowid_ DEFAULT 'same')", ..PLAIN })]
fn the_harness_does_without(#[case] schema: Schema) {
    assert_all_accepted(schema);
}

#[test]
fn a_store_that_misses_its_index_is_told_what_to_add() {
    let schema = Schema {
        others: &["CREATE INDEX folded ON notes (fold(body))"],
        checks: &["SELECT 1 FROM sqlite_master WHERE name = 'folded' AND sql NOT LIKE '%fold(body)%'"],
        ..PLAIN
    };
    let cell = &measure(schema, &["at_rest::content_tamper::standard"]).cells[0];
    assert_eq!(cell.verdict, Verdict::Error);
    let words = ["schemas.db:folded", "sqlite3_auto_extension"];
    assert!(
        words.iter().all(|word| cell.evidence.contains(word)),
        "{}",
        cell.evidence
    );
}
