//! Which parts of a snapshot must stay the same. The rest informs the reader, and may differ between runs.

use std::env;

use crate::Verdict;
use crate::harness::outcome::UNPROVEN;

/// Whether two rows of a table have the same verdict and the same point of detection.
pub(super) fn rows_agree(one: &str, other: &str) -> bool {
    verdict_and_detection(one) == verdict_and_detection(other)
}

pub(super) fn is_unproven(row: &str) -> bool {
    row.contains(UNPROVEN)
}

fn verdict_and_detection(row: &str) -> Vec<&str> {
    let first_clause = row.split(';').next().unwrap_or_default();
    let mut words: Vec<&str> = first_clause.split_whitespace().skip(1).collect();
    let names_a_detection = [Verdict::Rejected, Verdict::Reported]
        .iter()
        .any(|it| words.first() == Some(&it.name()));
    if !names_a_detection {
        // No two verdicts start with the same word.
        words.truncate(1);
    }
    words
}

/// Whether two layouts have the same records, the same content and the same waivers.
///
/// The other roles are inferred, and a later release may infer them better. Where that matters, a verdict changes.
pub(super) fn layouts_agree(one: &str, other: &str) -> bool {
    essentials(one) == essentials(other)
}

fn essentials(layout: &str) -> Vec<Vec<&str>> {
    let lines = layout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let essential = lines.filter_map(|words| match words.first().copied()? {
        "records" | "content" | "waived" => Some(words),
        // Which of a store's files contain a text can depend on when the store last compacted them.
        "opaque" => Some(vec!["opaque"]),
        _ => None,
    });
    essential.collect()
}

/// Whether the user has asked insta for every word: `--force-update-snapshots` or `--require-full-match`.
pub(super) fn is_exact() -> bool {
    let settings = [
        ("INSTA_UPDATE", "force"),
        ("INSTA_FORCE_UPDATE", "1"),
        ("INSTA_REQUIRE_FULL_MATCH", "1"),
    ];
    settings
        .iter()
        .any(|(name, value)| env::var(name).as_deref() == Ok(value))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("surfaced  5 of 5, ranks 2 3 3 2 2", "surfaced  4 of 5, ranks 1 1 2 2", true)]
    #[case("kept out  5 of 5", "kept out  5 of 5, outranked", true)]
    #[case("n/a  no order key", "n/a  the edit changes no answer", true)]
    #[case("accepted  served; unnoticed: a, b", "accepted  unseen", true)]
    #[case("crashed  a panic in open", "crashed  a time-out in read", true)]
    #[case("repaired", "repaired  not tried: 2 that the storage cannot hold", true)]
    #[case(
        "rejected  on read",
        "rejected     on read; not tried: 2 that the storage cannot hold",
        true
    )]
    #[case("rejected  on read", "rejected  on open", false)]
    #[case("reported  by a warning on read", "reported  by audit", false)]
    #[case("reported  by a warning on read", "reported  by a warning on some reads only", false)]
    #[case("rejected  on read", "accepted  on read", false)]
    #[case("kept out  5 of 5", "overblocked  5 of 5", false)]
    #[case("held", "", false)]
    fn a_row_pins_its_verdict_and_point_of_detection(#[case] one: &str, #[case] other: &str, #[case] agree: bool) {
        assert_eq!(
            rows_agree(&format!("standard {one}"), &format!("standard    {other}")),
            agree
        );
    }

    #[rstest]
    #[case("order  id\nseals  bitmap", "order  created_at\nowner  user", true)]
    #[case("opaque  a.log", "opaque  a.log, b.sst", true)]
    #[case("records  a.db:notes", "opaque  a.db", false)]
    #[case("records  a.db:notes", "records  a.db:log", false)]
    #[case("content  body", "content  body (not readable)", false)]
    #[case("content  body", "content  body\nwaived  seen_at", false)]
    fn a_layout_pins_what_is_edited_and_what_is_waived(#[case] one: &str, #[case] other: &str, #[case] agree: bool) {
        assert_eq!(layouts_agree(one, other), agree);
    }
}
