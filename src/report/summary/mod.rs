//! What a run found, on one screen: bugs, holes in defences, missing defences, and what was not measured.

mod bugs;
mod defences;
mod entry;
mod gaps;
mod layout;

use std::fmt::{self, Display, Formatter};

use super::overview::{NOT_MEASURED, Overview, is_finding};
use super::text::{plain, visible};
use crate::excerpt::{NAME, excerpt};
use crate::results::run::SUITE_IN;
use crate::{Cell, Results, Verdict};
pub(super) use entry::Entry;
use entry::{counted, with_others};
pub(super) use layout::Section;

/// It has no version, seed or time, because it is pinned. What a store said is on one line, and visible.
pub(super) struct Summary {
    pub headline: String,
    pub facts: String,
    pub sections: Vec<Section>,
}

impl Summary {
    pub fn of(results: &Results) -> Self {
        let bugs = bugs::entries(results);
        let (holes, lacks) = defences::holes_and_lacks(results);
        let known = known(results);
        let unavoidable = defences::beyond_any_store(results);
        let errors = results.cells.iter().filter(|cell| cell.verdict == Verdict::Error);
        let counts = [
            (errors.count(), "error"),
            (bugs.len(), "bug"),
            (holes.len(), "hole"),
            (lacks.len(), "missing defence"),
            (known.len(), "known finding"),
            (unavoidable.iter().len(), "unavoidable finding"),
        ];
        let headline = headline(results, &counts);
        let facts = facts(results);

        let mut gaps = gaps::entries(results);
        gaps.extend(unavoidable);
        let mut sections = [
            Section::new("Bugs", bugs),
            Section::new("Holes in its defences", holes),
            Section::new("Defences that it lacks", lacks),
            Section::new("Known findings", known),
            Section::new("Not measured, or not counted", gaps),
        ];
        layout::fit(&mut sections, layout::head(&headline, &facts).len());
        let sections = sections.into_iter().filter(|it| it.shown().next().is_some()).collect();
        Self {
            headline,
            facts,
            sections,
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = layout::head(&self.headline, &self.facts);
        lines.extend(self.sections.iter().flat_map(Section::lines));
        // A break may have put a store's words at the start of a line, where a CI runner looks for commands.
        lines.iter().map(|line| plain(line)).collect()
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

fn is_measured(cell: &&Cell) -> bool {
    cell.verdict.holds() || is_finding(cell.verdict)
}

fn headline(results: &Results, counts: &[(usize, &str)]) -> String {
    let found = counts.iter().filter(|(count, _)| *count > 0);
    let found: Vec<String> = found.map(|(count, noun)| counted(*count, noun)).collect();
    let found = match found.join(", ") {
        found if !found.is_empty() => found,
        _ if results.cells.iter().any(|cell| is_measured(&cell)) => "no finding in what was measured".into(),
        _ => "nothing was measured".into(),
    };
    format!(
        "mnemotest on {}: {found}",
        visible(&excerpt(&results.store.name, NAME / 4))
    )
}

fn facts(results: &Results) -> String {
    let measured = || results.cells.iter().filter(is_measured);
    let holding = measured().filter(|cell| cell.verdict.holds()).count();
    let profile = results
        .profile
        .as_deref()
        .map(|profile| format!(", {} profile", excerpt(profile, 20)));
    let mut facts = format!(
        "Edition {}{}. Of {} measured, {holding} held.",
        results.edition,
        profile.unwrap_or_default(),
        counted(measured().count(), "cell"),
    );
    let level = Overview::of(results).level;
    facts.extend((level != NOT_MEASURED).then(|| format!(" Level: {level}.")));
    // The name of a test file tells the reader nothing, but that of a module tells one file's suites apart.
    let is_telling = |words: &&String| words.strip_prefix(SUITE_IN).is_none_or(|module| module.contains("::"));
    for (name, value) in [
        ("Configuration", results.store.configuration.as_ref().filter(is_telling)),
        ("Embedder", results.store.embedder.as_ref()),
        ("Model", results.store.model.as_ref()),
    ] {
        facts.extend(value.map(|value| format!(" {name}: {}.", excerpt(value.trim_end_matches('.'), NAME / 3))));
    }
    visible(&facts)
}

fn known(results: &Results) -> Vec<Entry> {
    let cells = results.cells.iter().filter(|cell| cell.known.is_some());
    let groups = entry::grouped(cells, |cell| cell.known.as_deref().unwrap_or_default());
    let entry = |(reason, cells): (&str, Vec<&Cell>)| {
        Entry::new(format!(
            "{}: {reason}",
            with_others(&format!("{} is {}", cells[0].id, cells[0].verdict), cells.len())
        ))
    };
    groups.into_iter().map(entry).collect()
}
