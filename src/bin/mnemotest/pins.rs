//! `check --snapshots`, which runs the tests that `suite!` would generate.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use mnemotest::__command::{Folder, ListedTests, Test, TestKind, is_interrupted, terminal};
use mnemotest::{Results, Suite};

use crate::session::{Exit, progress};

#[derive(clap::Args)]
#[group(id = "pins")]
pub struct Arguments {
    /// Compares the verdicts with the tables in this folder, as `suite!` does. A finding that is pinned there does not fail
    #[arg(long, value_name = "FOLDER")]
    pub snapshots: Option<PathBuf>,
    /// Writes the tables that are missing or differ
    #[arg(long, requires = "snapshots")]
    pub update: bool,
}

/// The tests of one run, and the cells that it is about.
pub struct Run<'a> {
    pub suite: &'a Suite,
    pub cells: &'a [String],
    /// Whether the user has narrowed the run. Then only the cells' own tests are run.
    pub is_narrowed: bool,
    pub jobs: usize,
}

impl Run<'_> {
    /// Prints why each test failed. The sentence counts them, if there are any.
    pub fn compare(&self, snapshots: &Path, update: bool) -> Result<(Results, Option<String>), Exit> {
        if snapshots.exists() && !snapshots.is_dir() {
            return Err(Exit::unusable(format!("{} is not a folder", snapshots.display())));
        }
        let shared = tempfile::TempDir::with_prefix("mnemotest-run-")
            .map_err(|error| Exit::unusable(format!("no temporary folder can be made: {error}")))?;
        let folder = Folder {
            path: snapshots.into(),
            update,
            run: shared.path().into(),
            results_name: snapshots
                .file_name()
                .unwrap_or("results".as_ref())
                .display()
                .to_string(),
            how_to_update: "run the command again with `--update`".into(),
            how_to_see_evidence: "For a cell's evidence, add `--only CELL --verbose`.".into(),
        };
        let tests = ListedTests::new(self.suite, folder);
        let chosen: Vec<&Test> = tests.all.iter().filter(|test| self.includes(&tests, test)).collect();
        let failures = self.failures(&tests, &chosen);
        let mut results = self.suite.empty_results();
        tests.add_to(&mut results, self.cells);

        for (name, failure) in failures.iter().filter(|_| !is_interrupted()) {
            let _ = write!(anstream::stderr(), "FAILED {name}\n{}\n", terminal::quoted(failure));
        }
        let count = format!("{} of {} tests failed, as shown above.", failures.len(), chosen.len());
        Ok((results, (!failures.is_empty()).then_some(count)))
    }

    fn includes(&self, tests: &ListedTests, test: &Test) -> bool {
        // Without the summary, only a cell's own row can show that its method is gone.
        if self.is_narrowed {
            return self.cells.contains(&test.name) && tests.can_run(test);
        }
        // `check` judges the requirements by itself.
        test.skipped.is_none() && test.kind != TestKind::Requirements
    }

    fn failures<'t>(&self, tests: &ListedTests, chosen: &[&'t Test]) -> Vec<(&'t str, String)> {
        let failures: Vec<OnceLock<String>> = chosen.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while !is_interrupted() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(test) = chosen.get(index) else { break };
                progress(&format!("{index}/{} tests", chosen.len()));
                if let Some(failure) = tests.run(test).failure {
                    let _ = failures[index].set(failure);
                }
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.jobs.min(chosen.len()) {
                scope.spawn(work);
            }
        });
        progress("");
        let named = chosen.iter().zip(failures);
        named
            .filter_map(|(test, failure)| Some((test.name.as_str(), failure.into_inner()?)))
            .collect()
    }
}
