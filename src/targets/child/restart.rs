//! Starts this program again so that it comes to the same suite.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, thread};

use super::destination::{self, DESTINATION, VARIABLE};
use super::journal::Journal;
use super::messages::ANSWER_PREFIX;
use crate::gate::Authorization;
use crate::targets::driver::StartError;
use crate::targets::driver::launcher::Launcher;

const SHELL: &str = "/bin/sh";

thread_local! {
    /// How many suites this thread has made for each adapter.
    static SUITES: RefCell<HashMap<TypeId, usize>> = RefCell::default();
}

/// The place at which a suite was made.
pub(super) struct Restart {
    adapter: &'static str,
    /// It counts the suites of its type, because a test may change the store's settings between two of them.
    suite: String,
    /// Rust's test harness names a test's thread after the test.
    thread: Option<String>,
    journal: Journal,
    earlier_results: usize,
}

impl Restart {
    pub fn here(adapter: &'static str, id: TypeId) -> Self {
        let number = SUITES.with_borrow_mut(|suites| *suites.entry(id).and_modify(|count| *count += 1).or_insert(1));
        let journal = Journal::of_this_thread();
        Self {
            adapter,
            // Two types may have one name.
            suite: format!("suite {number} of {adapter} ({id:?})"),
            thread: thread::current().name().map(String::from),
            earlier_results: journal.length(),
            journal,
        }
    }

    pub fn is_destination(&self) -> bool {
        DESTINATION.as_ref() == Some(&self.suite)
    }

    pub fn launcher(&self) -> Result<Launcher, String> {
        if DESTINATION.is_some() {
            return Err("a child process starts no children of its own".into());
        }
        let program = env::current_exe().map_err(|error| format!("this program cannot be started again: {error}"))?;
        let arguments = arguments(&program, self.thread.as_deref(), env::args_os().skip(1).collect())?;
        let destination = destination::value(&self.suite, &program);
        let command = move || {
            let mut command = surviving_a_size_limit(&program);
            // What the test does on its way must not replace the parent's snapshots.
            command
                .args(&arguments)
                .env(VARIABLE, &destination)
                .env("INSTA_UPDATE", "no");
            command
        };
        Ok(Launcher {
            command: Box::new(command),
            name: "the child process",
            answer_prefix: ANSWER_PREFIX,
            preamble: self.journal.line(self.earlier_results),
            authorization: Authorization {
                target: "adapter".into(),
                ..Authorization::child_process()
            },
        })
    }

    pub fn never_arrived(&self, error: &StartError) -> String {
        format!(
            "this program was started again to run the store in a child process, but did not come to \
             `Suite::adapter::<{}>`. Make the suite early and on every run, on the thread of the test or of `main`. \
             The cause: {error}",
            self.adapter
        )
    }
}

/// A test is run alone, and any other program as it was run before.
fn arguments(program: &Path, thread: Option<&str>, own: Vec<OsString>) -> Result<Vec<OsString>, String> {
    // Cargo ends the name of a test program with a hash.
    let hash = program
        .file_stem()
        .and_then(|stem| Some(stem.to_str()?.rsplit_once('-')?.1));
    let is_test_program = hash.is_some_and(|hash| hash.len() == 16 && hash.chars().all(|c| c.is_ascii_hexdigit()));
    match thread {
        Some(test) if test != "main" && (is_test_program || test.contains("::")) => {
            Ok([test, "--exact", "--include-ignored", "--nocapture"]
                .map(OsString::from)
                .into())
        }
        None if is_test_program => Err("the store must run in a child process, which repeats the test up to \
            `Suite::adapter`. Make the suite on the test's own thread, so that the test's name is known"
            .into()),
        _ => Ok(own),
    }
}

/// With SIGXFSZ ignored, a write beyond the limit fails as on a full disk, and the store gets to handle that.
fn surviving_a_size_limit(program: &Path) -> Command {
    if !cfg!(target_os = "linux") || !Path::new(SHELL).exists() {
        return Command::new(program);
    }
    let mut command = Command::new(SHELL);
    command.args(["-c", r#"trap '' XFSZ; exec "$0" "$@""#]).arg(program);
    command
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    const TESTS: &str = "deps/memory-0123456789abcdef";

    #[rstest]
    #[case::named_test(TESTS, Some("survives"), Some("survives"))]
    #[case::renamed_test_program("memory", Some("durability::kill"), Some("durability::kill"))]
    #[case::own_harness(TESTS, Some("main"), Some("own"))]
    #[case::program("check-store", Some("main"), Some("own"))]
    #[case::worker_of_a_program("check-store", Some("tokio-runtime-worker"), Some("own"))]
    #[case::thread_of_a_program("check-store", None, Some("own"))]
    #[case::thread_of_an_unknown_test(TESTS, None, None)]
    fn only_a_test_gets_other_arguments(
        #[case] program: &str,
        #[case] thread: Option<&str>,
        #[case] first: Option<&str>,
    ) {
        let arguments = super::arguments(program.as_ref(), thread, vec!["own".into()]).ok();
        assert_eq!(arguments.map(|arguments| arguments[0].clone()), first.map(Into::into));
    }
}
