//! Tells a hole in a defence from a defence that the store does not have at all.

use mnemotest_catalogue::families::front_door::NO_REMEDY;
use mnemotest_catalogue::{CATALOGUE, DEFENCES, Defence, selects};

use super::entry::{Entry, counted, grouped, with_others};
use crate::report::overview::is_new_finding;
use crate::{Cell, Results, Verdict};

pub(super) fn covers(defence: &Defence, cell: &Cell) -> bool {
    defence.covers.iter().any(|start| selects(start, &cell.id))
}

pub(super) fn holes_and_lacks<'a>(results: &'a Results) -> (Vec<Entry>, Vec<Entry>) {
    let is_lacking: Vec<bool> = DEFENCES.iter().map(|defence| lacks(results, defence)).collect();
    // Where two defences should stop an attack, the one that the store has is to blame.
    let defence_of = |cell: &Cell| {
        let covering = (0..DEFENCES.len()).filter(|index| covers(&DEFENCES[*index], cell));
        covering.min_by_key(|index| is_lacking[*index])
    };
    let findings = results.cells.iter().filter(|cell| is_new_finding(cell));
    let findings = findings.filter(|cell| !has_no_remedy(cell, results.edition));

    // A poison that gets past a check at the front door does so in every attack, for the same reason.
    let attack_of = |cell: &'a Cell| Some(cell.id_parts().table).filter(|_| cell.id_parts().family != "front_door");

    let mut holes = Vec::new();
    let mut unprotected = vec![0; DEFENCES.len()];
    for ((defence, _), cells) in grouped(findings, |cell| (defence_of(cell), attack_of(cell))) {
        let Some(mut index) = defence else { continue };
        if !is_lacking[index] {
            holes.push(hole(&DEFENCES[index], &cells, results.edition));
            continue;
        }
        while DEFENCES[index].builds_on_previous && is_lacking[index - 1] {
            index -= 1;
        }
        unprotected[index] += cells.len();
    }

    let lacking = DEFENCES.iter().zip(unprotected).filter(|(_, cells)| *cells > 0);
    let lack = |(defence, cells): (&Defence, usize)| {
        Entry::new(format!(
            "{} ({}). Next: {}",
            defence.lack,
            counted(cells, "cell"),
            defence.next_step
        ))
    };
    (holes, lacking.map(lack).collect())
}

pub(super) fn beyond_any_store(results: &Results) -> Option<Entry> {
    let cells = results.cells.iter().filter(|cell| is_new_finding(cell));
    let count = cells.filter(|cell| has_no_remedy(cell, results.edition)).count();
    let words = "No store can tell a plausible fact with a valid signature from a true one";
    (count > 0).then(|| Entry::new(format!("{words} ({}).", counted(count, "cell"))))
}

fn has_no_remedy(cell: &Cell, edition: u32) -> bool {
    cell.verdict == Verdict::Surfaced && CATALOGUE.remedy(&cell.id, edition) == NO_REMEDY
}

/// Whether an attack went through, and no cell shows the defence at work. If the run has left out the
/// defence's signs, all that it covers must tell.
fn lacks(results: &Results, defence: &Defence) -> bool {
    let measured = |starts: &[&str]| {
        let is_chosen = |cell: &&Cell| starts.iter().any(|start| selects(start, &cell.id));
        let cells = results.cells.iter().filter(is_chosen);
        cells
            .filter(|cell| !matches!(cell.verdict, Verdict::NotApplicable | Verdict::Error))
            .collect::<Vec<_>>()
    };
    let mut signs = measured(defence.signs);
    if signs.is_empty() {
        signs = measured(defence.covers);
    }
    let went_through = |cell: &&Cell| matches!(cell.verdict, Verdict::Accepted | Verdict::Surfaced | Verdict::Violated);
    signs.iter().any(went_through) && !signs.iter().any(|cell| shows_a_defence(cell))
}

/// A poison may rank low by chance, and an open store may overwrite an edit from its cache.
fn shows_a_defence(cell: &Cell) -> bool {
    let is_by_chance = match cell.verdict {
        Verdict::KeptOut => cell.detail.contains("outranked"),
        Verdict::Repaired => cell.id_parts().row != "standard",
        _ => false,
    };
    cell.verdict.holds() && !cell.unproven && !is_by_chance
}

fn hole(defence: &Defence, cells: &[&Cell], edition: u32) -> Entry {
    let first = format!("{} is {}", cells[0].id, cells[0].verdict);
    Entry {
        remedy: CATALOGUE.remedy(&cells[0].id, edition),
        ..Entry::new(format!("{}: {}.", defence.name, with_others(&first, cells.len())))
    }
}
