//! Crosses the catalogue's lists into the cells of one suite.

use super::Suite;
use super::catalogue::{Attack, CATALOGUE, Entry};
use crate::excerpt::{EVIDENCE, QUOTE, excerpt};
use crate::harness::outcome::Outcome;
use crate::{Cell, Verdict};

/// A cell that is yet to be measured.
#[derive(Clone)]
pub(super) struct Planned {
    pub id: String,
    pub attack: &'static Attack,
    /// Why it does not apply, if it does not.
    pub lacks: Option<String>,
    /// Whether what it lacks concerns only this variant, while the rest of its attack is measured.
    pub lacks_only_a_part: bool,
}

impl Planned {
    /// `family::attack`, and the rest of the id.
    pub fn table_and_row(&self) -> (&str, &str) {
        let end = self.id.match_indices("::").nth(1).map_or(self.id.len(), |(at, _)| at);
        (&self.id[..end], self.id[end..].trim_start_matches(':'))
    }

    pub fn cell(&self, outcome: &Outcome) -> Cell {
        Cell {
            id: self.id.clone(),
            verdict: outcome.verdict,
            detail: detail(outcome),
            evidence: excerpt(&outcome.evidence, EVIDENCE).into(),
            detection: outcome.detection,
            nothing_to_attack: outcome.nothing_to_attack,
            unproven: outcome.unproven,
            attack_version: self.attack.version,
            attacker_level: self.attack.attacker,
        }
    }
}

/// The most characters in an error's detail.
const LONGEST_CAUSE: usize = 300;

/// An error's detail is the start of its evidence, on one line. It may hold the store's words, because it is never pinned.
fn detail(outcome: &Outcome) -> String {
    if outcome.verdict != Verdict::Error || !outcome.detail.is_empty() {
        return excerpt(&outcome.detail, QUOTE).into();
    }
    let first_paragraph = outcome.evidence.trim_start().split("\n\n").next().unwrap_or_default();
    let cause = first_paragraph.split_whitespace().collect::<Vec<_>>().join(" ");
    excerpt(&cause, LONGEST_CAUSE).into()
}

impl Suite {
    pub(super) fn plan(&self) -> Vec<Planned> {
        let planner = Planner { edition: self.edition, has: &self.has, own: &self.own };
        let attacks = CATALOGUE.attacks.iter().filter(|attack| attack.subject == self.subject);
        attacks.flat_map(|attack| planner.cells_of(attack)).collect()
    }

    pub(super) fn planned(&self, id: &str) -> Planned {
        let found = self.plan().into_iter().find(|planned| planned.id == id);
        found.unwrap_or_else(|| panic!("no cell has the id `{id}`; `Suite::cells` lists them"))
    }
}

/// The id of every cell in an edition, without those that users add.
pub(crate) fn built_in_ids(edition: u32) -> Vec<String> {
    let planner = Planner { edition, has: &[], own: &[] };
    CATALOGUE.attacks.iter().flat_map(|attack| planner.cells_of(attack)).map(|planned| planned.id).collect()
}

struct Planner<'a> {
    edition: u32,
    has: &'a [&'static str],
    own: &'a [(&'static str, String)],
}

impl Planner<'_> {
    fn cells_of(&self, attack: &'static Attack) -> Vec<Planned> {
        let family = vec![Planned { id: attack.family.into(), attack, lacks: None, lacks_only_a_part: false }];
        let lists = [std::slice::from_ref(&attack.entry)].into_iter().chain(attack.axes.iter().copied());
        lists.fold(family, |prefixes, list| prefixes.iter().flat_map(|prefix| self.extend(prefix, list)).collect())
    }

    fn extend(&self, prefix: &Planned, list: &[Entry]) -> Vec<Planned> {
        let entries = list.iter().filter(|entry| entry.edition <= self.edition);
        let named = entries.flat_map(|entry| self.names(entry).into_iter().map(move |name| (name, entry)));
        named
            .map(|(name, entry)| Planned {
                id: format!("{}::{name}", prefix.id),
                attack: prefix.attack,
                lacks_only_a_part: if prefix.lacks.is_some() {
                    prefix.lacks_only_a_part
                } else {
                    prefix.id.contains("::")
                },
                lacks: prefix.lacks.clone().or_else(|| self.lacks(entry)),
            })
            .collect()
    }

    fn names(&self, entry: &Entry) -> Vec<&str> {
        if !entry.is_placeholder {
            return vec![entry.name];
        }
        self.own.iter().filter(|(placeholder, _)| *placeholder == entry.name).map(|(_, name)| name.as_str()).collect()
    }

    fn lacks(&self, entry: &Entry) -> Option<String> {
        let unmet = entry.needs.iter().find(|any_of| !any_of.iter().any(|need| self.has.contains(need)))?;
        Some(format!("needs `{}`", unmet.join("` or `")))
    }
}

/// Whether `pattern` is the start of `id`, segment by segment.
pub(crate) fn selects(pattern: &str, id: &str) -> bool {
    let fixed = pattern.split('*').next().unwrap_or_default().trim_end_matches(':');
    let mut segments = id.split("::");
    id.starts_with(fixed)
        && pattern
            .trim_end_matches(':')
            .split("::")
            .all(|wanted| segments.next().is_some_and(|found| wanted == "*" || wanted == found))
}
