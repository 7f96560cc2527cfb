//! The tests of `suite!` as a list, for a suite that is known only at run time.

use mnemotest_catalogue::{CellId, Family};
use serde::Serialize;

use super::checks::Checks;
use super::home::{Folder, Home};
use super::runner::Suite;
use crate::Cell;

/// The tests of one suite, whose snapshots are in a folder of their own.
pub struct ListedTests {
    checks: Checks,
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
            all,
        }
    }

    /// A test that does not apply fails, as under `--include-ignored`.
    pub fn run(&self, test: &Test) -> Ending {
        let mut output = String::new();
        let checked = match (&test.skipped, test.kind) {
            (Some(reason), _) => Err(reason.clone()),
            (None, TestKind::Capabilities) => self.checks.check_capabilities("the answer to `hello`"),
            (None, TestKind::Pin) => self.checks.check_pin(&test.name),
            (None, TestKind::Cell) => self.checks.check_cell(&test.name, &mut output),
            (None, TestKind::Table) => self.checks.check_table(CellId::new(&test.name).table),
            (None, TestKind::Requirements) => self.checks.check_requirements(),
            (None, TestKind::Summary) => self.checks.check_summary(&mut output),
        };
        Ending {
            failure: checked.err(),
            output,
        }
    }

    /// These cells, as the tests of this run have measured them.
    pub fn cells(&self, ids: &[String]) -> Vec<Cell> {
        let named = self.checks.plan.iter().filter(|planned| ids.contains(&planned.id));
        named.map(|planned| self.checks.cell(planned)).collect()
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
