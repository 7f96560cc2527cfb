//! What got better and worse between two runs.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use super::overview::{is_new_finding, rank, verdict};
use super::text::{self, visible};
use crate::excerpt::{NAME, excerpt};
use crate::{Cell, Results, Verdict};

/// The cells that differ between two reports. It prints as a list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// In the order of [`Direction`].
    pub changes: Vec<Change>,
    /// How many cells were measured both times, with the same verdict.
    pub unchanged: usize,
}

/// One cell that differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The store's name, cut if it has more than 400 characters.
    pub store: String,
    /// The cell's id.
    pub id: String,
    /// How it differs.
    pub direction: Direction,
    /// The earlier cell, if it was run.
    pub old: Option<Cell>,
    /// The later cell, if it was run.
    pub new: Option<Cell>,
}

/// How a cell differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Direction {
    /// The attack's version differs, so the verdicts say nothing about each other.
    Refused,
    /// The verdict is worse, or now comes only on audit.
    Worse,
    /// It had a verdict, and is now left out, `n/a` or an error.
    NoLongerMeasured,
    /// It has a verdict, and had none.
    NewlyMeasured,
    /// The verdict is better, or now comes on read.
    Better,
}

impl Comparison {
    pub(super) fn between(old: &[Results], new: &[Results]) -> Self {
        let name = |results: &Results| match (old, new) {
            ([_], [only]) => only.store.name.clone(),
            _ if is_ambiguous(results, old) || is_ambiguous(results, new) => {
                let configuration = results.store.configuration.as_deref().unwrap_or_default();
                format!("{} ({configuration})", results.store.name)
            }
            _ => results.store.name.clone(),
        };
        let before = by_store_and_id(old, &name);
        let after = by_store_and_id(new, &name);
        let none = Cells::new();
        let mut comparison = Self {
            changes: Vec::new(),
            unchanged: 0,
        };
        for store in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let [before, after] = [&before, &after].map(|stores| stores.get(store).unwrap_or(&none));
            comparison.add(&excerpt(store, 2 * NAME), before, after);
        }
        // A stable sort would need room for a second copy of the list.
        comparison
            .changes
            .sort_unstable_by(|a, b| (a.direction, &a.store, &a.id).cmp(&(b.direction, &b.store, &b.id)));
        comparison
    }

    fn add(&mut self, store: &str, before: &Cells, after: &Cells) {
        for id in before.keys().chain(after.keys()).copied().collect::<BTreeSet<_>>() {
            let old = before.get(id).copied();
            let new = after.get(id).copied();
            let has_verdict = |cell: &&Cell| !matches!(cell.verdict, Verdict::NotApplicable | Verdict::Error);
            let direction = match (old.filter(has_verdict), new.filter(has_verdict)) {
                (None, None) => continue,
                (Some(_), None) => Direction::NoLongerMeasured,
                (None, Some(_)) => Direction::NewlyMeasured,
                (Some(old), Some(new)) if old.attack_version != new.attack_version => Direction::Refused,
                (Some(old), Some(new)) => match rank(new).cmp(&rank(old)) {
                    Ordering::Less => Direction::Better,
                    Ordering::Greater => Direction::Worse,
                    Ordering::Equal => {
                        self.unchanged += 1;
                        continue;
                    }
                },
            };
            self.changes.push(Change {
                store: store.into(),
                id: id.into(),
                direction,
                old: old.cloned(),
                new: new.cloned(),
            });
        }
    }

    /// Whether a cell got worse, is a new finding, or held before and is no longer measured.
    pub fn is_worse(&self) -> bool {
        self.changes.iter().any(Change::is_worse)
    }

    /// The same list in Markdown.
    pub fn markdown(&self) -> String {
        ChangeList(self).to_string()
    }

    pub(super) fn totals(&self) -> String {
        let count = |direction| {
            self.changes
                .iter()
                .filter(|change| change.direction == direction)
                .count()
        };
        let better = count(Direction::Better);
        let worse = count(Direction::Worse);
        let others = self.changes.len() - better - worse;
        format!(
            "{better} better, {worse} worse, {} unchanged, {others} not compared",
            self.unchanged
        )
    }
}

impl Change {
    pub(super) fn is_worse(&self) -> bool {
        match self.direction {
            Direction::Worse => true,
            Direction::Better => false,
            Direction::NewlyMeasured | Direction::Refused => self.new.iter().any(is_new_finding),
            Direction::NoLongerMeasured => self.old.iter().any(|cell| cell.verdict.holds()),
        }
    }
}

fn is_ambiguous(results: &Results, among: &[Results]) -> bool {
    let namesakes = among.iter().filter(|other| other.store.name == results.store.name);
    namesakes
        .map(|other| &other.store.configuration)
        .collect::<BTreeSet<_>>()
        .len()
        > 1
}

/// One store's cells by their ids.
type Cells<'a> = BTreeMap<&'a str, &'a Cell>;

/// If a cell is given twice, the worse one counts.
fn by_store_and_id<'a>(all: &'a [Results], name: &dyn Fn(&Results) -> String) -> BTreeMap<String, Cells<'a>> {
    let mut stores: BTreeMap<String, Cells> = BTreeMap::new();
    for results in all {
        let cells = stores.entry(name(results)).or_default();
        for cell in &results.cells {
            let known = cells.entry(&cell.id).or_insert(cell);
            if rank(cell) > rank(known) {
                *known = cell;
            }
        }
    }
    stores
}

/// A comparison in Markdown.
pub(super) struct ChangeList<'a>(pub &'a Comparison);

impl Display for ChangeList<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "## Changes\n\n{}\n", self.0.totals())?;
        self.0
            .changes
            .iter()
            .try_for_each(|change| writeln!(f, "- {}", text::markdown(&change.to_string())))
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.changes.iter().try_for_each(|change| writeln!(f, "{change}"))?;
        f.write_str(&self.totals())
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lead = match self.direction {
            Direction::Refused => "not compared",
            Direction::Worse => "worse",
            Direction::NoLongerMeasured => "no longer measured",
            Direction::NewlyMeasured => "newly measured",
            Direction::Better => "better",
        };
        let [old, new] = [&self.old, &self.new].map(|cell| match cell {
            Some(cell) if self.direction == Direction::Refused => format!("attack version {}", cell.attack_version),
            Some(cell) => verdict(cell),
            None => "not run".into(),
        });
        write!(
            f,
            "{lead}: {} {} was {old}, is {new}",
            visible(&self.store),
            visible(&self.id)
        )
    }
}
