//! How the processes of a pool are started.

use std::process::Command;

use crate::gate::Authorization;

pub(crate) struct Launcher {
    pub command: Box<dyn Fn() -> Command + Send + Sync>,
    /// What messages call such a process.
    pub name: &'static str,
    /// What each answer starts with. Other lines are skipped.
    pub answer_prefix: &'static str,
    /// What is sent before `hello`.
    pub preamble: String,
    pub authorization: Authorization,
}

impl Launcher {
    pub fn of_driver(command: impl Fn() -> Command + Send + Sync + 'static) -> Self {
        Self {
            command: Box::new(command),
            name: "the driver",
            answer_prefix: "",
            preamble: String::new(),
            authorization: Authorization::child_process(),
        }
    }
}
