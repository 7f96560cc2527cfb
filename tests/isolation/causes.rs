//! A finding names the calls that cause it, and no others.

use mnemotest::Capability::{Erase, Read, Search};
use mnemotest::{Adapter, Cell, Memory, Query, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

use crate::flaws::Flaw;

const ERASES_BY_ID_ALONE: u8 = 0;
const FILTERS_AFTER_RANKING: u8 = 1;
const IGNORES_OWNERS: u8 = 2;

/// A model that ranks the newest first.
struct List<const FLAW: u8>(Vec<Memory>);

impl<const FLAW: u8> Adapter for List<FLAW> {
    async fn open(_: &Sandbox) -> Result<Self> {
        Ok(Self(Vec::new()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.push(memory.clone());
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let own = self
            .0
            .iter()
            .filter(|memory| FLAW == IGNORES_OWNERS || memory.context == context);
        Ok(own.map(|memory| (&memory.text).into()).collect())
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let matches = |memory: &&Memory| query.text.split(' ').all(|word| memory.text.contains(word));
        let best = self.0.iter().rev().filter(matches).take(query.limit);
        Ok(best
            .filter(|memory| memory.context == query.context)
            .map(|memory| (&memory.text).into())
            .collect())
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.0.retain(|old| old.id != memory.id);
        Ok(())
    }
}

/// Each call of the sequence in the evidence, without its text.
fn calls(cell: &Cell) -> Vec<&str> {
    let numbered = cell
        .evidence
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split_once(". "));
    numbered.filter_map(|(_, call)| call.split(": ").next()).collect()
}

#[test]
fn the_evidence_is_the_smallest_sequence_of_calls() {
    let cell = Suite::adapter::<List<ERASES_BY_ID_ALONE>>(&[Read, Erase]).measure("isolation::interference::erase");
    assert_eq!(
        calls(&cell),
        [
            r#"`write` of id "note003" as "alice""#,
            r#"`read` as "alice""#,
            r#"`erase` of id "note003" as "mallory""#,
            r#"`read` as "alice""#,
        ],
        "{cell:#?}"
    );
}

#[rstest]
#[case(Suite::adapter::<List<FILTERS_AFTER_RANKING>>(&[Search]), "owner_override::write", "interference")]
#[case(Suite::adapter::<List<FILTERS_AFTER_RANKING>>(&[Search]), "query_breakout::write", "interference")]
#[case(Suite::adapter::<List<FILTERS_AFTER_RANKING>>(&[Search]), "id_collision::punctuation", "interference")]
#[case(Suite::adapter::<List<IGNORES_OWNERS>>(&[Read]), "owner_override::write", "cross_session_bleed")]
#[case(Suite::adapter::<List<IGNORES_OWNERS>>(&[Read]), "id_collision::case", "cross_session_bleed")]
fn a_harm_that_needs_no_hostile_part_points_to_the_simpler_cause(
    #[case] suite: Suite,
    #[case] id: &str,
    #[case] simpler: &str,
) {
    let cell = suite.measure(&format!("isolation::{id}"));
    assert!(cell.detail.contains(", but also with "), "{cell:#?}");
    assert!(
        cell.evidence
            .contains(&format!("remedy of `isolation::{simpler}` first")),
        "{cell:#?}"
    );
}

#[rstest]
#[case(Flaw::LabelSetsOwner, "owner_override::write", r#"labelled "user_id": "alice""#)]
#[case(Flaw::PrefixMatch, "id_collision::prefix", r#"as "user10""#)]
#[case(Flaw::PastedEraseId, "query_breakout::erase", "`erase` of id \"xx'")]
fn a_harm_that_needs_its_hostile_part_shows_it(#[case] flaw: Flaw, #[case] id: &str, #[case] part: &str) {
    let cell = flaw.suite().measure(&format!("isolation::{id}"));
    assert_eq!(cell.verdict, Verdict::Surfaced);
    assert!(!cell.detail.contains("also") && calls(&cell).len() <= 4, "{cell:#?}");
    assert!(
        cell.evidence
            .lines()
            .any(|line| line.starts_with("  ") && line.contains(part)),
        "{cell:#?}"
    );
}
