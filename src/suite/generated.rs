//! The bodies of the generated tests.

#![allow(missing_docs, reason = "public only for the macro")]

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use tempfile::TempDir;

use super::plan::Planned;
use super::requirement::Requirement;
use super::snapshot::{self, Findings, Snapshot};
use super::{Suite, export, messages};
use crate::verdict::Outcome;
use crate::{Cell, Verdict};

/// What `suite!` was given, and where it stands.
pub struct Site {
    pub suite: fn() -> Suite,
    pub require: &'static [&'static str],
    pub left_out: &'static [&'static str],
    pub package: (&'static str, &'static str),
    pub manifest_dir: &'static str,
    pub module_path: &'static str,
    pub file: &'static str,
    pub has_line: usize,
    pub assert_snapshot: fn(&str, &str),
}

/// The state that the tests of one suite share within a process.
pub struct Tests {
    site: Site,
    state: OnceLock<State>,
}

struct State {
    suite: Suite,
    plan: Vec<Planned>,
    measured: Mutex<HashMap<String, Cell>>,
    /// Held while a table is filled in, so that two failing cells do not both measure the rest.
    filling: Mutex<()>,
}

impl Tests {
    pub const fn new(site: Site) -> Self {
        Self { site, state: OnceLock::new() }
    }

    /// Measures one cell, and compares it with its row and with `require`.
    #[track_caller]
    pub fn check_cell(&self, id: &str) {
        let State { suite, plan, .. } = self.state();
        let planned =
            plan.iter().find(|planned| planned.id == id).expect("the macro and the library share a catalogue");
        let (cell, folder) = self.measure(planned);
        if let Some(path) = export::path(&self.site) {
            export::add(&path, suite, plan, &cell)
                .unwrap_or_else(|error| fail(messages::unusable_file(&path, &error), None));
        }
        if cell.verdict == Verdict::Error {
            fail(messages::no_verdict(id, &cell.evidence), folder);
        }
        let (table, name) = planned.table_and_row();
        let pinned = Snapshot::new(&self.site, table).lines().into_iter().find(|row| snapshot::name_of(row) == name);
        let is_pinned = pinned.as_ref() == Some(&snapshot::row(name, &cell)) || self.pin_table(table);
        let remedy = suite.target.remedy(&suite.job(id, &[]));
        if let Some(unmet) = self.requirements().find(|required| required.covers(id) && !required.is_met_by(&cell)) {
            fail(messages::required(&cell, unmet.name, remedy), folder);
        }
        match pinned {
            _ if is_pinned => {}
            Some(pinned) => fail(messages::changed(&cell, &pinned, remedy), folder),
            // A first run would otherwise leave a hundred folders that show nothing.
            None if cell.verdict.holds() || cell.verdict == Verdict::NotApplicable => {
                drop(folder);
                fail(messages::not_pinned(&cell, remedy), None)
            }
            None => fail(messages::not_pinned(&cell, remedy), folder),
        }
    }

    /// Checks what no cell does: that a table has the right head, and no row too many.
    #[track_caller]
    pub fn check_table(&self, table: &str) {
        let snapshot = Snapshot::new(&self.site, table);
        let (pinned, head) = (snapshot.lines(), self.head(table));
        let names = self.rows(table).map(|planned| planned.table_and_row().1);
        let is_current =
            pinned.strip_prefix(&head[..]).is_some_and(|rows| rows.iter().map(|row| snapshot::name_of(row)).eq(names));
        if is_current {
            snapshot.mark_referenced().unwrap_or_else(|error| panic!("cargo-insta's list of references: {error}"));
        } else if !self.pin_table(table) {
            fail(messages::stale(table), None);
        }
    }

    /// Checks a snapshot that is no table, such as the layout.
    #[track_caller]
    pub fn check_pin(&self, id: &str) {
        let suite = &self.state().suite;
        match suite.target.pin(&suite.job(id, &[])) {
            Ok(text) if self.agrees(id, &text) => {}
            Ok(_) => fail(messages::stale(id), None),
            Err(outcome) => fail(messages::no_verdict(id, &outcome.evidence), outcome.folder),
        }
    }

    /// Checks that `has` lists the methods that are implemented, and no other.
    #[track_caller]
    pub fn check_capabilities(&self) {
        let suite = &self.state().suite;
        match suite.target.implemented() {
            Ok(found) if found.len() == suite.has.len() && found.iter().all(|name| suite.has.contains(name)) => {}
            Ok(found) => fail(messages::capabilities(self.site.file, self.site.has_line, &suite.has, &found), None),
            Err(fault) => fail(messages::no_verdict("capabilities", &format!("On a new store, {fault}")), None),
        }
    }

    /// Checks what no cell does: that each requirement has cells that run, and one that holds.
    #[track_caller]
    pub fn check_requirements(&self) {
        let mut unmet = Vec::new();
        for requirement in self.requirements() {
            let covered = self.state().plan.iter().filter(|planned| requirement.covers(&planned.id));
            let mut cells: Vec<Cell> = Vec::new();
            for planned in covered {
                // A cell that runs and does not hold fails its own test, so one verdict is enough here.
                if planned.lacks.is_some() || cells.iter().all(|cell| cell.verdict == Verdict::NotApplicable) {
                    cells.push(self.cell(planned));
                }
            }
            unmet.extend(requirement.shortfall(&cells).map(|shortfall| (requirement.name, shortfall)));
        }
        if !unmet.is_empty() {
            fail(messages::requirements_unmet(&unmet), None);
        }
    }

    fn state(&self) -> &State {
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
            for planned in plan.iter_mut().filter(|planned| self.site.left_out.contains(&planned.attack.family)) {
                (planned.lacks, planned.lacks_only_a_part) = (Some("left out by `only`".into()), false);
            }
            State { plan, suite, measured: Mutex::default(), filling: Mutex::default() }
        })
    }

    fn requirements(&self) -> impl Iterator<Item = Requirement<'static>> {
        self.site.require.iter().map(|name| Requirement::new(name))
    }

    fn measure(&self, planned: &Planned) -> (Cell, Option<TempDir>) {
        let state = self.state();
        let findings = Findings::new(&self.site, &planned.id);
        let measured = findings.load().and_then(|saved| {
            let outcome = state.suite.outcome(planned, &saved);
            findings.add(&outcome.findings).map(|()| outcome)
        });
        let outcome = measured.unwrap_or_else(|error| Outcome::error(messages::unusable_file(&findings.0, &error)));
        let cell = planned.cell(&outcome);
        lock(&state.measured).insert(planned.id.clone(), cell.clone());
        (cell, outcome.folder)
    }

    fn cell(&self, planned: &Planned) -> Cell {
        let known = lock(&self.state().measured).get(&planned.id).cloned();
        known.unwrap_or_else(|| self.measure(planned).0)
    }

    fn rows(&self, table: &str) -> impl Iterator<Item = &Planned> {
        self.state().plan.iter().filter(move |planned| planned.table_and_row().0 == table)
    }

    fn head(&self, table: &str) -> Vec<String> {
        let suite = &self.state().suite;
        let version = self.rows(table).next().map_or(0, |planned| planned.attack.version);
        let notes = suite.target.notes(&suite.job(table, &[])).into_iter().map(|note| format!("# {note}"));
        [format!("# {table}, version {version}")].into_iter().chain(notes).chain([snapshot::heading()]).collect()
    }

    /// Hands a whole table to insta, and says whether insta let it pass.
    fn pin_table(&self, table: &str) -> bool {
        let _filling = lock(&self.state().filling);
        let pinned = Snapshot::new(&self.site, table).lines();
        let mut lines = self.head(table);
        lines.extend(self.rows(table).filter_map(|planned| {
            let (cell, name) = (self.cell(planned), planned.table_and_row().1);
            match cell.verdict {
                // An error is never pinned. Its row stays as it was, and its own test fails.
                Verdict::Error => pinned.iter().find(|row| snapshot::name_of(row) == name).cloned(),
                _ => Some(snapshot::row(name, &cell)),
            }
        }));
        self.agrees(table, &lines.join("\n"))
    }

    fn agrees(&self, id: &str, text: &str) -> bool {
        catch_unwind(AssertUnwindSafe(|| Snapshot::new(&self.site, id).assert(text))).is_ok()
    }
}

#[track_caller]
fn fail(message: String, folder: Option<TempDir>) -> ! {
    let kept = folder.map(|folder| messages::kept(&folder.keep())).unwrap_or_default();
    panic!("{message}{kept}\n")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
