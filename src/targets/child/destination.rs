//! The variable that tells a child at which suite it is to serve.

use std::env;
use std::path::Path;
use std::sync::LazyLock;

pub(super) const VARIABLE: &str = "MNEMOTEST_CHILD";

/// There is none unless this process is a child. Another program that inherits the variable is no child.
pub(super) static DESTINATION: LazyLock<Option<String>> = LazyLock::new(|| {
    let inherited = env::var(VARIABLE).ok()?;
    inherited
        .strip_suffix(&value("", &env::current_exe().ok()?))
        .map(String::from)
});

pub(super) fn value(suite: &str, program: &Path) -> String {
    format!("{suite} in {}", program.display())
}
