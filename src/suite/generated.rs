//! What the generated tests run.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use mnemotest_catalogue::{CATALOGUE, CellId, PlannedCell};

use super::agreement::{is_exact, layouts_agree};
use super::site::Site;
use super::snapshot::{Findings, Snapshot};
use super::table::{PinnedTable, RowCheck};
use super::{Suite, export, messages};
use crate::harness::folder::TrialFolder;
use crate::harness::mutex::lock;
use crate::harness::outcome::Outcome;
use crate::results::requirement::Requirement;
use crate::{Cell, Verdict};

/// The state that the tests of one suite share within a process.
pub struct Tests {
    site: Site,
    state: OnceLock<Shared>,
}

struct Shared {
    suite: Suite,
    plan: Vec<PlannedCell>,
    measured: Mutex<HashMap<String, Cell>>,
}

impl Tests {
    /// Nothing is set up before the first test runs.
    pub const fn new(site: Site) -> Self {
        Self {
            site,
            state: OnceLock::new(),
        }
    }

    /// Measures one cell, and compares it with its row and with `require`.
    #[track_caller]
    pub fn check_cell(&self, id: &str) {
        let Shared { suite, plan, .. } = self.state();
        let planned = plan
            .iter()
            .find(|planned| planned.id == id)
            .expect("the macro and the library share a catalogue");
        let (cell, folder) = self.measure(planned);
        if let Some(path) = export::path(&self.site) {
            export::add(&path, suite, plan, &cell)
                .unwrap_or_else(|error| fail(messages::unusable_file(&path, &error), None));
        }
        if cell.verdict == Verdict::Error {
            fail(messages::no_verdict(id, &cell.evidence), folder);
        }
        let CellId { table, row: name, .. } = CellId::new(id);
        let table = self.table(table);
        let comparison = table
            .check_row(name, &cell)
            .unwrap_or_else(|error| fail(messages::unusable_file(&table.snapshot.path(), &error), None));
        let remedy = CATALOGUE.remedy(id, suite.selection.edition);
        if let Some(unmet) = self
            .requirements()
            .find(|required| required.covers(id) && !required.is_met_by(&cell))
        {
            fail(messages::required(&cell, unmet.name, remedy), folder);
        }
        match comparison {
            RowCheck::Passes => {}
            RowCheck::Differs { pinned } => fail(messages::changed(&cell, &pinned, remedy), folder),
            // A first run would otherwise leave a hundred folders that show nothing.
            RowCheck::NotPinned if cell.verdict.holds() || cell.verdict == Verdict::NotApplicable => {
                drop(folder);
                fail(messages::not_pinned(&cell, remedy), None)
            }
            RowCheck::NotPinned => fail(messages::not_pinned(&cell, remedy), folder),
        }
    }

    /// Checks that a table has the right head, and no row too many.
    #[track_caller]
    pub fn check_table(&self, id: &str) {
        let table = self.table(id);
        match table.check_outline() {
            Ok(true) => {}
            Ok(false) => fail(messages::stale(id), None),
            Err(error) => fail(messages::unusable_file(&table.snapshot.path(), &error), None),
        }
    }

    /// Checks the one snapshot that is no table: the layout.
    #[track_caller]
    pub fn check_pin(&self, id: &str) {
        let suite = &self.state().suite;
        let found = match suite.family_of(id).pin(&suite.job(id, &[])) {
            Ok(found) => found,
            Err(outcome) => fail(messages::no_verdict(id, &outcome.evidence), outcome.folder),
        };
        let snapshot = Snapshot::new(&self.site, id);
        let pinned = snapshot.pinned().join("\n");
        let can_stay = !is_exact() && layouts_agree(&pinned, &found);
        if !snapshot.passes(if can_stay { &pinned } else { &found }) {
            fail(messages::stale(id), None);
        }
    }

    /// Checks that `has` lists the methods that are implemented, and no other.
    #[track_caller]
    pub fn check_capabilities(&self) {
        let suite = &self.state().suite;
        let has: Vec<&str> = suite.selection.has.iter().map(String::as_str).collect();
        // A call may fail by chance.
        match (suite.implemented)().or_else(|_| (suite.implemented)()) {
            Ok(found) if found.len() == has.len() && found.iter().all(|name| has.contains(name)) => {}
            Ok(found) => fail(
                messages::capabilities(self.site.file, self.site.has_line, &has, &found),
                None,
            ),
            Err(fault) => fail(
                messages::no_verdict("capabilities", &format!("On a new store, {fault}")),
                None,
            ),
        }
    }

    /// Checks that each requirement has cells that run, and one that holds.
    #[track_caller]
    pub fn check_requirements(&self) {
        let mut unmet = Vec::new();
        for requirement in self.requirements() {
            let covered = self
                .state()
                .plan
                .iter()
                .filter(|planned| requirement.covers(&planned.id));
            let mut cells: Vec<Cell> = Vec::new();
            for planned in covered {
                // A cell that runs and does not hold fails its own test, so one verdict is enough here.
                if planned.lacks.is_some() || cells.iter().all(|cell| cell.verdict == Verdict::NotApplicable) {
                    cells.push(self.cell(planned));
                }
            }
            unmet.extend(
                requirement
                    .shortfall(&cells)
                    .map(|shortfall| (requirement.name, shortfall)),
            );
        }
        if !unmet.is_empty() {
            fail(messages::requirements_unmet(&unmet), None);
        }
    }

    fn state(&self) -> &Shared {
        self.state.get_or_init(|| {
            let mut suite = (self.site.suite)();
            if suite.store.version.is_empty() {
                suite = suite.named(self.site.package.0, self.site.package.1);
                // Tells the results of one package's suites apart.
                suite.store.configuration = Some(format!("the suite in {}", self.site.module_path));
            }
            if let Some(seed) = std::env::var_os("MNEMOTEST_SEED") {
                let number = seed.to_str().and_then(|seed| seed.trim().parse().ok());
                suite =
                    suite.seed(number.unwrap_or_else(|| panic!("MNEMOTEST_SEED must be a whole number, not {seed:?}")));
            }
            let mut plan = suite.plan();
            let is_left_out = |id: &str| self.site.left_out.contains(&CellId::new(id).family);
            for planned in plan.iter_mut().filter(|planned| is_left_out(&planned.id)) {
                (planned.lacks, planned.lacks_only_a_part) = (Some("left out by `only`".into()), false);
            }
            Shared {
                plan,
                suite,
                measured: Mutex::default(),
            }
        })
    }

    fn requirements(&self) -> impl Iterator<Item = Requirement<'static>> {
        let edition = self.state().suite.selection.edition;
        self.site
            .require
            .iter()
            .map(move |name| Requirement::new(name, edition))
    }

    fn measure(&self, planned: &PlannedCell) -> (Cell, Option<TrialFolder>) {
        let state = self.state();
        let findings = Findings::new(&self.site, &planned.id);
        let measured = findings.load().and_then(|saved| {
            let outcome = state.suite.outcome(planned, &saved);
            findings.add(&outcome.findings).map(|()| outcome)
        });
        let outcome = measured.unwrap_or_else(|error| Outcome::error(messages::unusable_file(&findings.0, &error)));
        let cell = outcome.to_cell(planned);
        lock(&state.measured).insert(planned.id.clone(), cell.clone());
        (cell, outcome.folder)
    }

    fn cell(&self, planned: &PlannedCell) -> Cell {
        let known = lock(&self.state().measured).get(&planned.id).cloned();
        known.unwrap_or_else(|| self.measure(planned).0)
    }

    fn table(&self, id: &str) -> PinnedTable<'_> {
        let Shared { suite, plan, .. } = self.state();
        let cells: Vec<&PlannedCell> = plan
            .iter()
            .filter(|planned| CellId::new(&planned.id).table == id)
            .collect();
        let version = cells.first().map_or(0, |planned| planned.version);
        let mut notes = vec![format!("{id}, version {version}")];
        notes.extend(suite.family_of(id).notes());
        if suite.selection.edition >= 2 && !suite.further_paths.is_empty() {
            notes.push(format!("further read paths: {}", suite.further_paths.join(", ")));
        }
        let snapshot = Snapshot::new(&self.site, id);
        PinnedTable {
            snapshot,
            notes,
            cells,
            measure: Box::new(|planned| self.cell(planned)),
        }
    }
}

#[track_caller]
fn fail(message: String, folder: Option<TrialFolder>) -> ! {
    let kept = folder.map(|folder| messages::kept(&folder.keep())).unwrap_or_default();
    panic!("{message}{kept}\n")
}
