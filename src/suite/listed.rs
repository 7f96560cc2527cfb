//! The tests of `suite!` as a list, for a suite that is known only at run time.

use std::collections::BTreeSet;
use std::sync::Mutex;

use mnemotest_catalogue::{CellId, Family};
use serde::Serialize;

use super::checks::{Checked, Checks};
use super::home::{Folder, Home};
use super::runner::Suite;
use crate::Results;
use crate::gate::Authorization;
use crate::harness::mutex::lock;
use crate::harness::runner::reached_during;

/// The tests of one suite, whose snapshots are in a folder of their own.
pub struct ListedTests {
    checks: Checks,
    reached: Mutex<BTreeSet<Authorization>>,
    /// Each of them, in the order in which they are best run.
    pub all: Vec<Test>,
}

/// One test.
#[derive(Serialize)]
pub struct Test {
    /// Its path, as under `suite!`.
    pub name: String,
    /// What it checks.
    pub kind: TestKind,
    /// Why it does not apply, if it does not.
    pub skipped: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "each is a method of `Checks`")]
pub enum TestKind {
    Capabilities,
    Pin,
    Cell,
    Table,
    Requirements,
    Summary,
}

/// How a test ended.
pub struct Ending {
    /// Why it failed, if it did.
    pub failure: Option<String>,
    /// The evidence of a finding, or the summary.
    pub output: String,
}

impl ListedTests {
    /// Nothing is measured yet.
    pub fn new(suite: &Suite, folder: Folder) -> Self {
        let mut all = vec![Test::new("capabilities", TestKind::Capabilities, None)];
        for family in suite.catalogued_families() {
            all.extend(tests_of(suite, family));
        }
        if !(suite.require.is_empty() && suite.known.is_empty()) {
            all.push(Test::new("requirements", TestKind::Requirements, None));
        }
        // Edition 1 has it too. Nobody writes `has` down here, so nothing else would notice that a method is gone.
        all.push(Test::new("summary", TestKind::Summary, None));
        Self {
            checks: Checks::new(suite.clone(), Home::Folder(folder)),
            reached: Mutex::default(),
            all,
        }
    }

    /// Whether the test has something to check. A cell that no longer applies may still have a verdict pinned.
    pub fn can_run(&self, test: &Test) -> bool {
        test.skipped.is_none() || test.kind == TestKind::Cell && self.checks.has_table_of(&test.name)
    }

    /// A test that cannot run fails, as under `--include-ignored`.
    pub fn run(&self, test: &Test) -> Ending {
        let mut output = String::new();
        let mut failure = None;
        let mut reached = reached_during(|| failure = self.check(test, &mut output).err());
        lock(&self.reached).append(&mut reached);
        Ending { failure, output }
    }

    fn check(&self, test: &Test, output: &mut String) -> Checked {
        match test.kind {
            _ if !self.can_run(test) => Err(test.skipped.clone().unwrap_or_default()),
            TestKind::Capabilities => self.checks.check_capabilities("the answer to `hello`"),
            TestKind::Pin => self.checks.check_pin(&test.name),
            TestKind::Cell => self.checks.check_cell(&test.name, output),
            TestKind::Table => self.checks.check_table(CellId::new(&test.name).table),
            TestKind::Requirements => self.checks.check_requirements(),
            TestKind::Summary => self.checks.check_summary(output),
        }
    }

    /// Adds these cells as the tests of this run have measured them, and the hosts that they reached.
    pub fn add_to(&self, results: &mut Results, ids: &[String]) {
        let named = self.checks.plan.iter().filter(|planned| ids.contains(&planned.id));
        results.cells.extend(named.map(|planned| self.checks.cell(planned)));
        let mut reached = lock(&self.reached);
        reached.extend(results.authorization.drain(..));
        results.authorization.extend(reached.iter().cloned());
    }
}

impl Test {
    fn new(name: &str, kind: TestKind, lacks: Option<&String>) -> Self {
        Self {
            name: name.into(),
            kind,
            skipped: lacks.map(|reason| format!("n/a: {reason}")),
        }
    }
}

fn tests_of(suite: &Suite, family: &Family) -> Vec<Test> {
    let pins = suite.selection.pins(family);
    let mut tests = Vec::from_iter(
        pins.iter()
            .map(|pin| Test::new(&pin.id, TestKind::Pin, pin.lacks.as_ref())),
    );
    let cells = suite.selection.cells(family);
    for (_, attack) in suite.selection.attacks(family) {
        let rows = cells.iter().filter(|cell| CellId::new(&cell.id).table == attack.id);
        tests.extend(rows.map(|cell| Test::new(&cell.id, TestKind::Cell, cell.lacks.as_ref())));
        if attack.lacks.is_none() {
            tests.push(Test::new(
                &format!("{}::no_stale_rows", attack.id),
                TestKind::Table,
                None,
            ));
        }
    }
    tests
}
