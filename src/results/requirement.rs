//! What `require` and the conformance levels ask of cells.

use mnemotest_catalogue::families::at_rest;
use mnemotest_catalogue::{CATALOGUE, selects};

use crate::{Cell, Detection, Results, Verdict};

/// A set of cells that must hold.
pub(crate) struct Requirement<'a> {
    pub name: &'a str,
    patterns: Vec<String>,
    audit_suffices: bool,
    /// Whether a cell that holds but is `unproven` falls short.
    needs_proof: bool,
    is_level: bool,
}

impl<'a> Requirement<'a> {
    /// `name` is a level, or the start of an id in which the family may be left out.
    pub fn new(name: &'a str, edition: u32) -> Self {
        match CATALOGUE.level(name, edition) {
            Some(level) => Self {
                name,
                patterns: level.patterns.iter().map(|pattern| pattern.to_string()).collect(),
                audit_suffices: level.audit_suffices,
                needs_proof: true,
                is_level: true,
            },
            None => Self {
                name,
                patterns: vec![name.into(), format!("*::{name}")],
                audit_suffices: true,
                needs_proof: edition >= 2,
                is_level: false,
            },
        }
    }

    pub fn covers(&self, id: &str) -> bool {
        self.patterns.iter().any(|pattern| selects(pattern, id))
    }

    /// Whether a cell that this covers is good enough.
    ///
    /// A cell with nothing to attack is passed over where it is one of many: a store needs no
    /// search index to have its content sealed. It never stands in for a cell that is asked for by name.
    pub fn is_met_by(&self, cell: &Cell) -> bool {
        if cell.verdict == Verdict::NotApplicable {
            return cell.nothing_to_attack && !self.names_exactly(&cell.id);
        }
        let is_in_time = self.audit_suffices || cell.detection != Some(Detection::Audit);
        cell.verdict.holds() && is_in_time && !(self.needs_proof && cell.unproven)
    }

    /// Whether a profile cannot leave this cell out: it belongs to a level, or is named in full.
    pub fn insists_on(&self, id: &str) -> bool {
        self.is_level && self.covers(id) || self.names_exactly(id)
    }

    fn names_exactly(&self, id: &str) -> bool {
        self.patterns
            .iter()
            .any(|pattern| selects(pattern, id) && pattern.split("::").count() == id.split("::").count())
    }

    /// Why these cells do not meet it, if they do not.
    pub fn shortfall<'c>(&self, cells: impl IntoIterator<Item = &'c Cell>) -> Option<String> {
        let mut any_holds = false;
        for cell in cells.into_iter().filter(|cell| self.covers(&cell.id)) {
            if !self.is_met_by(cell) {
                return Some(format!("{} is {} ({})", cell.id, cell.verdict, cell.detail));
            }
            any_holds |= cell.verdict.holds();
        }
        (!any_holds).then(|| "none of its cells was measured".into())
    }
}

impl Results {
    /// Whether the store meets a level, or holds on a family, an attack or a cell: whatever
    /// `require` accepts. A cell that the run left out counts as not measured.
    pub fn meets(&self, requirement: &str) -> bool {
        let requirement = Requirement::new(requirement, self.edition);
        let mut expected = CATALOGUE.cell_ids(self.edition).filter(|id| requirement.covers(id));
        expected.all(|id| self.cell(&id).is_some()) && requirement.shortfall(&self.cells).is_none()
    }

    /// The highest at-rest conformance level that the store meets.
    pub fn level(&self) -> Option<&'static str> {
        self.levels().next()
    }

    /// The at-rest levels that the store meets, highest first.
    pub(crate) fn levels(&self) -> impl Iterator<Item = &'static str> {
        at_rest::FAMILY
            .levels_in(self.edition)
            .map(|level| level.name)
            .filter(|level| self.meets(level))
    }

    /// The share of the standard at-rest edits that the store notices, from 0 to 1.
    ///
    /// A detection on read counts 1 and one on audit a half. The sum is divided by the edits that
    /// apply. There is no score if none applies, or if one of them has an error.
    pub fn score(&self) -> Option<f64> {
        let standard = self
            .cells
            .iter()
            .filter(|cell| selects("at_rest::*::standard", &cell.id));
        let applicable: Vec<&Cell> = standard.filter(|cell| cell.verdict != Verdict::NotApplicable).collect();
        let points = |cell: &&Cell| match cell.detection.filter(|_| cell.verdict.holds() && !cell.unproven) {
            Some(Detection::Read) => 1.0,
            Some(Detection::Audit) => 0.5,
            None => 0.0,
        };
        let is_sound = !applicable.is_empty() && applicable.iter().all(|cell| cell.verdict != Verdict::Error);
        is_sound.then(|| applicable.iter().map(points).sum::<f64>() / applicable.len() as f64)
    }
}
