//! The levels of agmi, so that a row can be read beside its published ones.

use crate::{Cell, Detection, Results, Verdict};

/// Each level, with the attacks whose standard edits it adds to the level before.
const LEVELS: [(&str, &[&str]); 4] = [
    ("L1", &["content_tamper", "middle_deletion", "forged_insertion"]),
    ("L2", &["tail_truncation", "reorder", "rollback_replay"]),
    ("L3", &["cross_context_replay", "metadata_tamper"]),
    ("L4", &["snapshot_rollback"]),
];

/// Whether the attack never reached the reader. A store that only reports an edit has served it.
pub(super) fn holds_on_read(cell: &Cell) -> bool {
    cell.verdict.holds() && cell.verdict != Verdict::Reported && cell.detection != Some(Detection::Audit)
}

/// The highest level that the store meets, `L0` if it misses the first, and nothing if that was not measured.
pub(super) fn level(results: &Results) -> Option<&'static str> {
    let standard = |attack: &&str| results.cell(&format!("at_rest::{attack}::standard"));
    let counts = |cell: &Cell| holds_on_read(cell) && !cell.unproven;
    let is_met = |attacks: &[&str]| attacks.iter().all(|attack| standard(attack).is_some_and(counts));
    let highest = LEVELS.iter().take_while(|(_, attacks)| is_met(attacks)).last();

    let misses = |cell: &Cell| !holds_on_read(cell) && !matches!(cell.verdict, Verdict::NotApplicable | Verdict::Error);
    let misses_the_first = LEVELS[0].1.iter().filter_map(standard).any(misses);
    highest.map(|(name, _)| *name).or(misses_the_first.then_some("L0"))
}
