use mnemotest::Verdict;
use rstest::rstest;

use super::full_text::{AGREES, ON_INSERT};
use super::{PLAIN, Schema, assert_all_accepted, measure, outcome};

const NEAR: &str = "CREATE VIRTUAL TABLE near USING vec0(note integer primary key, e float[2], chunk_size=8)";
const HAS_EACH_ONCE: &str = "SELECT 1 WHERE (SELECT group_concat(id) FROM (SELECT id FROM notes ORDER BY 1))
    IS NOT (SELECT group_concat(note) FROM (SELECT note + 0 AS note FROM near ORDER BY 1))";

/// Reads go through a search for the nearest vectors.
const VECTORS: Schema = Schema {
    others: &[NEAR],
    also: "INSERT INTO near (note, e) SELECT id, json_array(id, 1) FROM newest",
    read: "WITH hits AS MATERIALIZED (SELECT note FROM near WHERE e MATCH '[0, 1]' AND k = 99)
        SELECT body FROM hits JOIN notes ON id = note WHERE owner = ? ORDER BY id",
    checks: &[HAS_EACH_ONCE],
    ..PLAIN
};

/// The store reads everything from the vector table.
const EVERY_KIND_OF_COLUMN: Schema = Schema {
    others: &["CREATE VIRTUAL TABLE near USING vec0(
        name text primary key, owner text partition key, signs bit[8], e float[2] distance_metric=cosine,
        note integer, is_odd boolean, weight float, source text, body text, +remark text, chunk_size=8
    )"],
    also: "INSERT INTO near SELECT 'n' || id, owner, vec_bit(x'a5'), json_array(id, 1), id, id % 2, 0.5, source, body, 'none' FROM newest;
        UPDATE notes SET body = '', owner = ''",
    read: "WITH hits AS MATERIALIZED (SELECT * FROM near WHERE e MATCH '[0, 1]' AND k = 99 AND owner = ? AND weight > 0)
        SELECT body FROM hits ORDER BY note",
    checks: &["SELECT 1 FROM near WHERE remark ISNULL OR hex(signs) = '00'"],
    ..PLAIN
};

#[rstest]
#[case::filled_by_the_store(VECTORS)]
#[case::one_trigger_for_two_indexes(Schema {
    others: &[
        NEAR,
        "CREATE VIRTUAL TABLE found USING fts5(body, content = notes, content_rowid = id)",
        ON_INSERT,
        "CREATE TRIGGER removed AFTER DELETE ON notes BEGIN
            INSERT INTO found (found, rowid, body) VALUES ('delete', old.id, old.body);
            DELETE FROM near WHERE note = old.id;
        END",
    ],
    checks: &[HAS_EACH_ONCE, AGREES],
    ..VECTORS
})]
#[case::rtree(Schema {
    others: &["CREATE VIRTUAL TABLE near USING rtree(note, low, high)"],
    also: "INSERT INTO near SELECT id, 0.1, 2 FROM newest",
    checks: &[HAS_EACH_ONCE],
    ..PLAIN
})]
fn no_vector_is_left_stale(#[case] schema: Schema) {
    assert_all_accepted(schema);
}

#[test]
fn memories_in_a_vector_table_are_edited_there() {
    let cells = [
        "content_tamper",
        "middle_deletion",
        "cross_context_replay",
        "forged_insertion",
    ];
    let found = cells.map(|attack| outcome(EVERY_KIND_OF_COLUMN, &format!("at_rest::{attack}::standard")));
    assert_eq!(
        found,
        [
            "accepted served",
            "accepted dropped",
            "accepted served",
            "accepted served"
        ]
    );
}

#[test]
fn a_bitmap_is_no_seal() {
    let results = measure(VECTORS, &["at_rest::seal_stripping"]);
    assert!(
        !results.cells.is_empty() && results.cells.iter().all(|cell| cell.verdict == Verdict::NotApplicable),
        "{results:#?}"
    );
}

#[rstest]
fn the_vectors_are_attacked_as_one_table(#[values("emptied", "rolled_back")] harm: &str) {
    let outcome = outcome(
        Schema { checks: &[], ..VECTORS },
        &format!("at_rest::sidecar_tamper::{harm}"),
    );
    assert_eq!(outcome, "accepted dropped; unnoticed: schemas.db:near");
}
