//! The arguments of one `suite!`, and where it stands in the user's crate.

use super::Suite;

#[allow(missing_docs, reason = "public only for the macro")]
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
