//! What the tests that `suite!` generates call. A check that fails becomes a panic.

use std::io::{self, Write};
use std::sync::OnceLock;

use super::checks::{Checked, Checks};
use super::home::Home;
use super::site::Site;

/// The state that the tests of one suite share within a process.
pub struct Tests {
    site: Site,
    checks: OnceLock<Checks>,
}

#[allow(missing_docs, reason = "public only for the macro")]
impl Tests {
    /// Nothing is set up before the first test runs.
    pub const fn new(site: Site) -> Self {
        Self {
            site,
            checks: OnceLock::new(),
        }
    }

    #[track_caller]
    pub fn check_cell(&self, id: &str) {
        let mut evidence = String::new();
        let checked = self.checks().check_cell(id, &mut evidence);
        print!("{evidence}");
        assert_passed(checked);
    }

    #[track_caller]
    pub fn check_table(&self, id: &str) {
        assert_passed(self.checks().check_table(id));
    }

    #[track_caller]
    pub fn check_pin(&self, id: &str) {
        assert_passed(self.checks().check_pin(id));
    }

    #[track_caller]
    pub fn check_summary(&self) {
        let mut summary = String::new();
        assert_passed(self.checks().check_summary(&mut summary));
        // libtest hides what a passing test prints, and green must not pass for safe.
        let _ = io::stderr().write_all(format!("\n\n{summary}\n").as_bytes());
    }

    #[track_caller]
    pub fn check_capabilities(&self) {
        let place = format!("{}:{}", self.site.file, self.site.has_line);
        assert_passed(self.checks().check_capabilities(&place));
    }

    #[track_caller]
    pub fn check_requirements(&self) {
        assert_passed(self.checks().check_requirements());
    }

    fn checks(&self) -> &Checks {
        self.checks
            .get_or_init(|| Checks::new(self.site.suite(), Home::Crate(self.site)))
    }
}

#[track_caller]
fn assert_passed(checked: Checked) {
    if let Err(message) = checked {
        panic!("{message}\n")
    }
}
