//! What the user requires, knows of already and leaves out. `suite!` and the command's file say the same.

use mnemotest_catalogue::{CATALOGUE, PlannedCell, selects};

use super::runner::Suite;
use crate::report::is_finding;
use crate::results::requirement::Requirement;
use crate::{Cell, Verdict};

/// How many cells a suite has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Profile {
    /// Every cell of the edition.
    #[default]
    Full,
    /// A small, fixed subset, which finds much for its cost.
    Quick,
}

/// Each name is the start of an id, in which the family may be left out. A name in a pair has its reason beside it.
#[derive(Clone, Default)]
#[allow(missing_docs, reason = "public only for the macro and the command")]
pub struct Choices {
    pub require: Vec<String>,
    pub only: Option<Vec<String>>,
    pub known: Vec<(String, String)>,
    pub skip: Vec<(String, String)>,
}

impl Suite {
    /// Chooses between all cells and a quick subset. The default is [`Profile::Full`].
    pub fn profile(mut self, profile: Profile) -> Self {
        self.selection.is_quick = profile == Profile::Quick;
        self
    }

    /// The names must have been checked. It is for the macro and the command.
    #[doc(hidden)]
    pub fn with_choices(mut self, choices: Choices) -> Self {
        let families = self.catalogued_families();
        self.known = self.selection.with_full_names(&families, &choices.known);
        self.selection = self
            .selection
            .leaving_out(&families, choices.only.as_deref(), &choices.skip);
        self.require = choices.require;
        self
    }

    pub(super) fn requirements(&self) -> impl Iterator<Item = Requirement<'_>> {
        self.require
            .iter()
            .map(|name| Requirement::new(name, self.selection.edition))
    }

    pub(super) fn requirement_unmet_by(&self, cell: &Cell) -> Option<Requirement<'_>> {
        self.requirements()
            .find(|required| required.covers(&cell.id) && !required.is_met_by(cell))
    }

    /// Enters the reason, if the cell needs an exception and has one. No exception stands in for a verdict.
    pub(super) fn marked_if_known(&self, cell: Cell) -> Cell {
        let needs_one = is_finding(cell.verdict) || cell.verdict.holds() && self.requirement_unmet_by(&cell).is_some();
        let exception = self
            .known
            .iter()
            .find(|(start, _)| needs_one && selects(start, &cell.id));
        Cell {
            known: exception.map(|(_, reason)| reason.clone()),
            ..cell
        }
    }

    /// Why `cells` do not meet the requirement, if they do not. They are some of those that it covers.
    ///
    /// A family or an attack is asked only for the cells of the profile. A level, or a cell by its name, is not.
    pub(super) fn shortfall(&self, requirement: &Requirement, cells: &[Cell]) -> Option<String> {
        let planned = self.cells();
        let left_out = CATALOGUE
            .cell_ids(self.selection.edition)
            .filter(|id| !planned.contains(id));
        let (known, others): (Vec<&Cell>, Vec<&Cell>) = cells.iter().partition(|cell| cell.known.is_some());
        let reason = match left_out
            .into_iter()
            .find(|id| self.selection.is_quick && requirement.insists_on(id))
        {
            Some(id) => format!("the quick profile leaves out {id}"),
            None if !known.is_empty() && others.iter().all(|cell| requirement.is_met_by(cell)) => return None,
            None => requirement.shortfall(others)?,
        };
        Some(format!("`require: [{}]` is not met: {reason}.", requirement.name))
    }

    /// A sentence for each exception that has cells in the suite, of which none needs it.
    ///
    /// A cell may need it if it has an error, or if `cell_of` does not have it, because only a part of the suite was run.
    pub(super) fn needless_exceptions(&self, cell_of: impl Fn(&PlannedCell) -> Option<Cell>) -> Vec<String> {
        let plan = self.plan();
        let may_need_one = |planned: &PlannedCell| {
            cell_of(planned).is_none_or(|cell| cell.known.is_some() || cell.verdict == Verdict::Error)
        };
        let is_needless = |start: &&String| {
            let named = plan
                .iter()
                .filter(|planned| !planned.is_left_out && selects(start, &planned.id));
            let mut named = named.peekable();
            named.peek().is_some() && !named.any(may_need_one)
        };
        let needless = self.known.iter().map(|(start, _)| start).filter(is_needless);
        needless
            .map(|start| format!("`known` lists `{start}`, which has no finding now. Remove it from that list."))
            .collect()
    }
}
