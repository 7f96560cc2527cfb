//! The arguments of one `suite!`, and where it stands in the user's crate.

use super::Suite;
use crate::results::run::SUITE_IN;

#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "public only for the macro")]
pub struct Site {
    pub suite: fn() -> Suite,
    pub name: Option<&'static str>,
    pub configuration: Option<&'static str>,
    pub package: (&'static str, &'static str),
    pub manifest_dir: &'static str,
    pub module_path: &'static str,
    pub file: &'static str,
    pub has_line: usize,
    pub assert_snapshot: fn(&str, &str),
}

impl Site {
    /// The suite with its name and its seed.
    pub(super) fn suite(&self) -> Suite {
        let mut suite = (self.suite)();
        if suite.store.version.is_empty() {
            // The module tells the results of one package's suites apart.
            let module = format!("{SUITE_IN}{}", self.module_path);
            suite = suite.named(self.package.0, self.package.1).configuration(module);
        }
        if let Some(name) = self.name {
            let version = suite.store.version.clone();
            suite = suite.named(name, version);
        }
        suite = self.configuration.into_iter().fold(suite, Suite::configuration);
        if let Some(seed) = std::env::var_os("MNEMOTEST_SEED") {
            let number = seed.to_str().and_then(|seed| seed.trim().parse().ok());
            suite = suite.seed(number.unwrap_or_else(|| panic!("MNEMOTEST_SEED must be a whole number, not {seed:?}")));
        }
        suite
    }
}
