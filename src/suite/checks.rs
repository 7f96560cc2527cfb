//! What the generated tests run.

use std::io::{self, Write};
use std::sync::OnceLock;

use mnemotest_catalogue::{CATALOGUE, CellId, PlannedCell};

use super::agreement::{is_exact, layouts_agree};
use super::site::Site;
use super::snapshot::{Findings, Snapshot};
use super::table::{PinnedTable, RowCheck};
use super::{Suite, export, messages, pinned_summary, run_notes};
use crate::harness::folder::TrialFolder;
use crate::harness::outcome::Outcome;
use crate::report::{Report, is_finding};
use crate::{Cell, Results, Verdict};

const MOST_KEPT_SANDBOXES: usize = 5;
/// From edition 2 on, later failures of a run have only their first line.
const MOST_WHOLE_MESSAGES: usize = 10;

/// The state that the tests of one suite share within a process.
pub struct Tests {
    site: Site,
    state: OnceLock<Shared>,
}

struct Shared {
    suite: Suite,
    plan: Vec<PlannedCell>,
}

/// Where a failing test gets the sandbox that it leaves for the user.
enum SandboxSource<'a> {
    AtHand(Option<TrialFolder>),
    /// Another test has measured the cell and removed its sandbox, so it takes another run with this verdict.
    Gone(&'a PlannedCell, Verdict),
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
        let Shared { suite, plan } = self.state();
        let planned = plan
            .iter()
            .find(|planned| planned.id == id)
            .expect("the macro and the library share a catalogue");
        let (cell, sandbox) = self.measure(planned, true);
        if let Some(path) = export::path(&self.site) {
            export::add(&path, suite, plan, &cell).unwrap_or_else(|error| fail(messages::unusable_file(&path, &error)));
        }
        if cell.verdict == Verdict::Error {
            self.fail_cell(id, messages::no_verdict(id, &cell.evidence), sandbox);
        }
        let table = self.table(CellId::new(id).table);
        let comparison = table
            .check_row(&cell)
            .unwrap_or_else(|error| fail(messages::unusable_file(&table.snapshot.path(), &error)));
        let remedy = CATALOGUE.remedy(id, suite.selection.edition);
        if let Some(unmet) = suite.requirement_unmet_by(&cell).filter(|_| cell.known.is_none()) {
            self.fail_cell(id, messages::required(&cell, unmet.name, remedy), sandbox);
        }
        match &comparison {
            RowCheck::Differs { pinned } => self.fail_cell(id, messages::changed(&cell, pinned, remedy), sandbox),
            RowCheck::NotPinned if !self.is_first_run(&table.snapshot) => {
                let sandbox = if is_finding(cell.verdict) {
                    sandbox
                } else {
                    SandboxSource::AtHand(None)
                };
                self.fail_cell(id, messages::not_pinned(&cell, remedy), sandbox)
            }
            _ => drop(sandbox),
        }
        if self.is_quiet() && !cell.verdict.holds() {
            print!(
                "{id} is {} ({}).\n\n{}",
                cell.verdict,
                cell.detail,
                messages::explanation(&cell, remedy)
            );
        }
        if matches!(comparison, RowCheck::NotPinned) {
            self.fail_once(id);
        }
    }

    /// Checks that a table has the right head, and no row too many.
    #[track_caller]
    pub fn check_table(&self, id: &str) {
        let table = self.table(id);
        match table.check_outline() {
            Ok(true) => {}
            Ok(false) if self.is_first_run(&table.snapshot) => self.fail_once(id),
            Ok(false) => fail(messages::stale(id)),
            Err(error) => fail(messages::unusable_file(&table.snapshot.path(), &error)),
        }
    }

    /// Checks the one snapshot that is no table: the layout.
    #[track_caller]
    pub fn check_pin(&self, id: &str) {
        let suite = &self.state().suite;
        let found = match suite.family_of(id).pin(&suite.job(id, &[])) {
            Ok(found) => found,
            Err(outcome) => self.fail_cell(
                id,
                messages::no_verdict(id, &outcome.evidence),
                SandboxSource::AtHand(outcome.folder),
            ),
        };
        let snapshot = Snapshot::new(&self.site, id);
        let pinned = snapshot.pinned().join("\n");
        let can_stay = !is_exact() && layouts_agree(&pinned, &found);
        match snapshot.passes(if can_stay { &pinned } else { &found }) {
            true => {}
            false if self.is_first_run(&snapshot) => self.fail_once(id),
            false => fail(messages::stale(id)),
        }
    }

    /// Sums up all cells. It measures those that no other test of this run has measured.
    #[track_caller]
    pub fn check_summary(&self) {
        let Shared { suite, plan } = self.state();
        let results = Results {
            cells: plan.iter().map(|planned| self.cell(planned)).collect(),
            ..suite.empty_results()
        };
        let summary = Report::new([results.clone()]).summary();
        let snapshot = pinned_summary::snapshot(&self.site);
        if results.cells.iter().any(|cell| cell.verdict == Verdict::Error) {
            let _ = snapshot.mark_referenced();
            fail(messages::summary_has_errors(&summary));
        }
        if !pinned_summary::passes(&snapshot, &results, &summary) {
            fail(messages::summary_differs(&summary, snapshot.pinned().is_empty()));
        }
        // libtest hides what a passing test prints, and green must not pass for safe.
        let _ = io::stderr().write_all(format!("\n\n{summary}\n").as_bytes());
    }

    /// Checks that `has` lists the methods that are implemented, and no other.
    #[track_caller]
    pub fn check_capabilities(&self) {
        let suite = &self.state().suite;
        let has: Vec<&str> = suite.selection.has.iter().map(String::as_str).collect();
        // A call may fail by chance.
        match (suite.implemented)().or_else(|_| (suite.implemented)()) {
            Ok(found) if found.len() == has.len() && found.iter().all(|name| has.contains(name)) => {}
            Ok(found) => fail(messages::capabilities(self.site.file, self.site.has_line, &has, &found)),
            Err(fault) => fail(messages::no_verdict(
                "capabilities",
                &format!("On a new store, {fault}"),
            )),
        }
    }

    /// Checks that each requirement has cells that run and one that holds, and that each exception is needed.
    #[track_caller]
    pub fn check_requirements(&self) {
        let Shared { suite, plan } = self.state();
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
            fail(problems.join("\n"));
        }
    }

    fn state(&self) -> &Shared {
        self.state.get_or_init(|| {
            let suite = self.site.suite();
            Shared {
                plan: suite.plan(),
                suite,
            }
        })
    }

    /// Edition 1 says what it said when it was released, because users' programs may parse that.
    fn is_quiet(&self) -> bool {
        self.state().suite.selection.edition >= 2
    }

    fn is_first_run(&self, snapshot: &Snapshot) -> bool {
        self.is_quiet() && !snapshot.path().exists()
    }

    /// Any run with something unpinned fails, but one failure says all that hundreds would.
    #[track_caller]
    fn fail_once(&self, id: &str) {
        if run_notes::is_among_first(&self.site, "unpinned", id, 1) {
            fail(messages::first_run(id));
        }
    }

    #[track_caller]
    fn fail_cell(&self, id: &str, message: String, sandbox: SandboxSource) -> ! {
        if self.is_quiet() && !run_notes::is_among_first(&self.site, "messages", id, MOST_WHOLE_MESSAGES) {
            fail(messages::shortened(&message));
        }
        let has_room = || run_notes::is_among_first(&self.site, "sandboxes", id, MOST_KEPT_SANDBOXES);
        let folder = match sandbox {
            SandboxSource::AtHand(folder) => folder.filter(|_| has_room()),
            SandboxSource::Gone(planned, verdict) => has_room()
                .then(|| self.outcome(planned))
                .filter(|again| again.verdict == verdict)
                .and_then(|again| again.folder),
        };
        fail(message + &folder.map(|folder| messages::kept(&folder.keep())).unwrap_or_default())
    }

    fn measure<'a>(&self, planned: &'a PlannedCell, is_own_test: bool) -> (Cell, SandboxSource<'a>) {
        let suite = &self.state().suite;
        if planned.lacks.is_some() {
            return (suite.cell(planned), SandboxSource::AtHand(None));
        }
        let mut at_hand = None;
        let cell = run_notes::cell(&self.site, &planned.id, is_own_test, || {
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
        let findings = Findings::new(&self.site, &planned.id);
        let measured = findings.load().and_then(|saved| {
            let outcome = self.state().suite.outcome(planned, &saved);
            findings.add(&outcome.findings).map(|()| outcome)
        });
        measured.unwrap_or_else(|error| Outcome::error(messages::unusable_file(&findings.0, &error)))
    }

    fn cell(&self, planned: &PlannedCell) -> Cell {
        self.measure(planned, false).0
    }

    fn table(&self, id: &str) -> PinnedTable<'_> {
        let Shared { suite, plan } = self.state();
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
fn fail(message: String) -> ! {
    panic!("{message}\n")
}
