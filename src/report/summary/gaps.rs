//! What a run did not measure, and what would measure it.

use std::cmp::Reverse;
use std::collections::HashSet;

use mnemotest_catalogue::{CATALOGUE, CellId, LEFT_OUT, NEEDS, SKIPPED};

use super::entry::{Entry, counted, grouped, with_others};
use crate::{Cell, Results, Verdict};

pub(super) fn entries(results: &Results) -> Vec<Entry> {
    let with_verdict = |verdict| results.cells.iter().filter(move |cell| cell.verdict == verdict);
    let unmeasured = || with_verdict(Verdict::NotApplicable);
    let mut lines: Vec<String> = results.not_measured.iter().cloned().collect();

    let errors: Vec<&Cell> = with_verdict(Verdict::Error).collect();
    lines.extend(errors.first().map(|first| {
        let cause = if first.detail.is_empty() {
            &first.evidence
        } else {
            &first.detail
        };
        format!("An error in {}: {cause}", with_others(&first.id, errors.len()))
    }));

    let skipped = unmeasured().filter(|cell| cell.detail.starts_with(SKIPPED));
    for (detail, cells) in grouped(skipped, |cell| &cell.detail) {
        lines.push(format!("{}, {detail}", with_others(&cells[0].id, cells.len())));
    }
    lines.extend(missing_methods(unmeasured()));
    lines.extend(not_run(results));

    let is_explained = |cell: &Cell| {
        [SKIPPED, NEEDS, LEFT_OUT]
            .iter()
            .any(|start| cell.detail.starts_with(start))
    };
    let others = unmeasured().filter(|cell| !cell.nothing_to_attack && !is_explained(cell));
    let mut others = grouped(others, |cell| &cell.detail);
    others.sort_by_key(|(_, cells)| Reverse(cells.len()));
    let unproven: Vec<&Cell> = results.cells.iter().filter(|cell| cell.unproven).collect();
    lines.extend(
        unproven
            .first()
            .map(|first| format!("Held, but without proof: {}.", with_others(&first.id, unproven.len()))),
    );
    for (reason, cells) in others {
        lines.push(format!("{}: {reason}.", with_others(&cells[0].id, cells.len())));
    }
    lines.into_iter().map(Entry::new).collect()
}

fn missing_methods<'a>(unmeasured: impl Iterator<Item = &'a Cell>) -> Option<String> {
    let mut needs = grouped(unmeasured, |cell| cell.detail.strip_prefix(NEEDS));
    needs.sort_by_key(|(_, cells)| Reverse(cells.len()));
    let methods = needs
        .iter()
        .filter_map(|(methods, cells)| Some(format!("{} ({})", (*methods)?, cells.len())));
    let methods: Vec<String> = methods.collect();
    (!methods.is_empty()).then(|| format!("More cells would run with: {}.", methods.join(", ")))
}

/// `only` marks the cells that it leaves out. A profile, a filter of tests and `--only` leave no trace of them.
fn not_run(results: &Results) -> Option<String> {
    let target = CATALOGUE.family(results.cells.first()?.id_parts().family)?.target;
    let present = results.cells.iter().filter(|cell| cell.detail != LEFT_OUT);
    let present: HashSet<&str> = present.map(|cell| cell.id.as_str()).collect();
    let has_an_agent = results.store.model.is_some();
    let is_for_target = |id: &String| {
        CATALOGUE
            .family(CellId::new(id).family)
            .is_some_and(|it| it.target == target && (it.only_with.is_none() || has_an_agent))
    };
    let expected = CATALOGUE.cell_ids(results.edition).filter(is_for_target);
    let missing: Vec<String> = expected.filter(|id| !present.contains(id.as_str())).collect();

    let mut families: Vec<&str> = missing.iter().map(|id| CellId::new(id).family).collect();
    families.dedup();
    let next = if results.profile.is_some() {
        " The full profile has more."
    } else {
        ""
    };
    (!missing.is_empty()).then(|| {
        format!(
            "Not run: {} of {}.{next}",
            counted(missing.len(), "cell"),
            families.join(", ")
        )
    })
}
