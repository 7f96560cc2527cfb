//! What the tests of a suite check, whoever runs them.

use std::io;

use mnemotest_catalogue::{CATALOGUE, CellId, PlannedCell};

use super::agreement::{is_exact, layouts_agree};
use super::home::Home;
use super::snapshot::{Findings, Snapshot};
use super::table::{PinnedTable, RowCheck};
use super::{Suite, export, messages, pinned_summary, run_notes};
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;
use crate::harness::trial::is_interrupted;
use crate::report::{Report, is_finding};
use crate::{Cell, Results, Verdict};

const MOST_KEPT_SANDBOXES: usize = 5;
/// From edition 2 on, later failures of a run have only their first line.
const MOST_WHOLE_MESSAGES: usize = 10;

/// A test's error is the message with which it fails.
pub(super) type Checked = Result<(), String>;

/// The checks of one suite.
pub(super) struct Checks {
    suite: Suite,
    pub plan: Vec<PlannedCell>,
    home: Home,
}

/// Where a failing test gets the sandbox that it leaves for the user.
enum SandboxSource<'a> {
    AtHand(Option<TrialFolder>),
    /// Another test has measured the cell and removed its sandbox, so it takes another run with this verdict.
    Gone(&'a PlannedCell, Verdict),
}

impl Checks {
    pub fn new(suite: Suite, home: Home) -> Self {
        Self {
            plan: suite.plan(),
            suite,
            home,
        }
    }

    /// Measures one cell, and compares it with its row and with `require`. A finding that passes leaves its `evidence`.
    pub fn check_cell(&self, id: &str, evidence: &mut String) -> Checked {
        let Self { suite, plan, home } = self;
        let planned = plan
            .iter()
            .find(|planned| planned.id == id)
            .expect("the macro and the library share a catalogue");
        let (cell, sandbox) = self.measure(planned, true);
        if let Some(path) = export::path(home) {
            export::add(home, &path, suite, plan, &cell).map_err(|error| messages::unusable_file(&path, &error))?;
        }
        if cell.verdict == Verdict::Error {
            return self.fail_cell(id, messages::no_verdict(id, &cell.evidence), sandbox);
        }
        let table = self.table(CellId::new(id).table);
        let comparison = table.check_row(&cell).map_err(unusable(&table.snapshot))?;
        let remedy = CATALOGUE.remedy(id, suite.selection.edition);
        if let Some(unmet) = suite.requirement_unmet_by(&cell).filter(|_| cell.known.is_none()) {
            return self.fail_cell(id, messages::required(&cell, unmet.name, remedy), sandbox);
        }
        match &comparison {
            RowCheck::Differs { pinned } => {
                return self.fail_cell(id, messages::changed(home, &cell, pinned, remedy), sandbox);
            }
            RowCheck::NotPinned if !self.is_first_run(&table.snapshot) => {
                let sandbox = if is_finding(cell.verdict) {
                    sandbox
                } else {
                    SandboxSource::AtHand(None)
                };
                return self.fail_cell(id, messages::not_pinned(home, &cell, remedy), sandbox);
            }
            _ => drop(sandbox),
        }
        if self.is_quiet() && !cell.verdict.holds() {
            *evidence = format!(
                "{id} is {} ({}).\n\n{}",
                cell.verdict,
                cell.detail,
                messages::explanation(&cell, remedy)
            );
        }
        if matches!(comparison, RowCheck::NotPinned) {
            return self.fail_once(id);
        }
        Ok(())
    }

    /// Whether the table of this cell has been pinned.
    #[cfg(feature = "cli")]
    pub fn has_table_of(&self, id: &str) -> bool {
        Snapshot::new(&self.home, CellId::new(id).table).path().exists()
    }

    /// Checks that a table has the right head, and no row too many.
    pub fn check_table(&self, id: &str) -> Checked {
        let table = self.table(id);
        match table.check_outline().map_err(unusable(&table.snapshot))? {
            true => Ok(()),
            false => self.fail_stale(id, &table.snapshot, &table.text()),
        }
    }

    /// Checks the one snapshot that is no table: the layout.
    pub fn check_pin(&self, id: &str) -> Checked {
        let found = match self.suite.pin(id) {
            Ok(found) => found,
            Err(outcome) => {
                let sandbox = SandboxSource::AtHand(outcome.folder);
                return self.fail_cell(id, messages::no_verdict(id, &outcome.evidence), sandbox);
            }
        };
        let snapshot = Snapshot::new(&self.home, id);
        let pinned = snapshot.pinned().join("\n");
        let can_stay = !is_exact() && layouts_agree(&pinned, &found);
        let text = if can_stay { &pinned } else { &found };
        match snapshot.passes(text).map_err(unusable(&snapshot))? {
            true => Ok(()),
            false => self.fail_stale(id, &snapshot, text),
        }
    }

    /// Sums up all cells in `summary`. It measures those that no other test of this run has measured.
    pub fn check_summary(&self, summary: &mut String) -> Checked {
        let Self { suite, plan, home } = self;
        let results = Results {
            cells: plan.iter().map(|planned| self.cell(planned)).collect(),
            ..suite.empty_results()
        };
        *summary = Report::new([results.clone()]).summary();
        let snapshot = pinned_summary::snapshot(home);
        if results.cells.iter().any(|cell| cell.verdict == Verdict::Error) {
            let _ = snapshot.mark_referenced();
            return Err(messages::summary_has_errors(home, summary));
        }
        if results.cells.iter().all(|cell| cell.verdict == Verdict::NotApplicable) {
            let _ = snapshot.mark_referenced();
            return Err(format!("Every cell is n/a, so there is nothing to pin.\n\n{summary}"));
        }
        if !pinned_summary::passes(&snapshot, &results, summary).map_err(unusable(&snapshot))? {
            return Err(messages::summary_differs(home, summary, snapshot.pinned().is_empty()));
        }
        Ok(())
    }

    /// Checks that `has`, which stands at `place`, lists the methods that are implemented, and no other.
    pub fn check_capabilities(&self, place: &str) -> Checked {
        let suite = &self.suite;
        let has: Vec<&str> = suite.selection.has.iter().map(String::as_str).collect();
        // A call may fail by chance.
        match (suite.implemented)().or_else(|_| (suite.implemented)()) {
            Ok(found) if found.len() == has.len() && found.iter().all(|name| has.contains(name)) => Ok(()),
            Ok(found) => Err(messages::capabilities(place, &has, &found)),
            Err(fault) => Err(messages::no_verdict(
                "capabilities",
                &format!("On a new store, {fault}"),
            )),
        }
    }

    /// Checks that each requirement has cells that run and one that holds, and that each exception is needed.
    pub fn check_requirements(&self) -> Checked {
        let Self { suite, plan, .. } = self;
        let mut unmet = Vec::new();
        for requirement in suite.requirements() {
            let mut cells: Vec<Cell> = Vec::new();
            for planned in plan.iter().filter(|planned| requirement.covers(&planned.id)) {
                // A cell that runs and does not hold fails its own test, so one verdict is enough here.
                let has_verdict = |cell: &Cell| cell.verdict != Verdict::NotApplicable && cell.known.is_none();
                if planned.lacks.is_some() || !cells.iter().any(has_verdict) {
                    cells.push(self.cell(planned));
                }
            }
            unmet.extend(suite.shortfall(&requirement, &cells));
        }
        let mut problems = suite.needless_exceptions(|planned| Some(self.cell(planned)));
        problems.extend((!unmet.is_empty()).then(|| messages::requirements_unmet(&unmet)));
        if !problems.is_empty() {
            return Err(problems.join("\n"));
        }
        Ok(())
    }

    /// Edition 1 says what it said when it was released, because users' programs may parse that.
    fn is_quiet(&self) -> bool {
        self.suite.selection.edition >= 2
    }

    fn is_first_run(&self, snapshot: &Snapshot) -> bool {
        self.is_quiet() && !snapshot.path().exists()
    }

    /// Any run with something unpinned fails, but one failure says all that hundreds would.
    fn fail_once(&self, id: &str) -> Checked {
        if run_notes::is_among_first(&self.home, "unpinned", id, 1) {
            return Err(messages::first_run(&self.home, id));
        }
        Ok(())
    }

    fn fail_stale(&self, id: &str, snapshot: &Snapshot, text: &str) -> Checked {
        if self.is_first_run(snapshot) {
            return self.fail_once(id);
        }
        Err(messages::stale(&self.home, id, &snapshot.difference(text)))
    }

    fn fail_cell(&self, id: &str, message: String, sandbox: SandboxSource) -> Checked {
        if self.is_quiet() && !run_notes::is_among_first(&self.home, "messages", id, MOST_WHOLE_MESSAGES) {
            return Err(messages::shortened(&message));
        }
        let has_room = || run_notes::is_among_first(&self.home, "sandboxes", id, MOST_KEPT_SANDBOXES);
        let folder = match sandbox {
            SandboxSource::AtHand(folder) => folder.filter(|_| has_room()),
            SandboxSource::Gone(planned, verdict) => has_room()
                .then(|| self.outcome(planned))
                .filter(|again| again.verdict == verdict)
                .and_then(|again| again.folder),
        };
        Err(message + &folder.map(|folder| messages::kept(&folder.keep())).unwrap_or_default())
    }

    fn measure<'a>(&self, planned: &'a PlannedCell, is_own_test: bool) -> (Cell, SandboxSource<'a>) {
        let suite = &self.suite;
        if planned.lacks.is_some() {
            return (suite.cell(planned), SandboxSource::AtHand(None));
        }
        let mut at_hand = None;
        let cell = run_notes::cell(&self.home, &planned.id, is_own_test, || {
            let outcome = self.outcome(planned);
            let cell = suite.marked_if_known(outcome.to_cell(planned));
            at_hand = Some(SandboxSource::AtHand(outcome.folder));
            cell
        });
        let unshared = |error| Outcome::error(format!("The cell cannot be shared with the other tests: {error}"));
        let cell = cell.unwrap_or_else(|error| unshared(error).to_cell(planned));
        let sandbox = at_hand.unwrap_or(SandboxSource::Gone(planned, cell.verdict));
        (cell, sandbox)
    }

    /// Runs the cell with its saved findings, and saves new ones.
    fn outcome(&self, planned: &PlannedCell) -> Outcome {
        let findings = Findings::new(&self.home, &planned.id);
        let measured = findings.load().and_then(|saved| {
            let outcome = self.suite.outcome(planned, &saved);
            // Neither a table nor another process of the run may take this for a verdict.
            if is_interrupted() {
                return Ok(Outcome::error("The run was interrupted."));
            }
            findings.add(&outcome.findings).map(|()| outcome)
        });
        measured.unwrap_or_else(|error| Outcome::error(messages::unusable_file(&findings.0, &error)))
    }

    pub fn cell(&self, planned: &PlannedCell) -> Cell {
        self.measure(planned, false).0
    }

    fn table(&self, id: &str) -> PinnedTable<'_> {
        let Self { suite, plan, .. } = self;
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
        notes.extend(suite.selection.is_quick.then(|| "profile: quick".into()));
        if let Some(embedder) = suite.store.embedder.as_ref().filter(|_| suite.selection.edition >= 2) {
            notes.push(
                format!("embedder: {}", embedder.replace(char::is_control, " "))
                    .trim_end()
                    .into(),
            );
        }
        let snapshot = Snapshot::new(&self.home, id);
        PinnedTable {
            snapshot,
            notes,
            cells,
            // Whether a kill or a race shows anything can depend on the machine's load.
            pins_proof: suite.selection.edition >= 2 && CellId::new(id).family != "durability",
            measure: Box::new(|planned| self.cell(planned)),
        }
    }
}

fn unusable(snapshot: &Snapshot) -> impl Fn(io::Error) -> String {
    |error| messages::unusable_file(&snapshot.path(), &error)
}
