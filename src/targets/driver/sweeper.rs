//! Stops a driver and its descendants if the harness ends without doing so, as tests do, or is killed.
//!
//! They are known by a variable that they inherit. The sweeper is a process of its own.

use std::hash::{BuildHasher, RandomState};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

const VARIABLE: &str = "MNEMOTEST_DRIVER_ID";

/// Its input ends when the harness is gone. The driver first gets time to exit by itself. A process
/// may fork while it is swept, so there are several rounds.
const SCRIPT: &str = r#"
read -r line
sleep 2
for round in 1 2 3 4 5; do
    found=$(grep -lsF "$1" /proc/[0-9]*/environ)
    [ -n "$found" ] || break
    for file in $found; do
        folder=${file%/environ}
        kill -KILL "${folder#/proc/}"
    done
done
"#;

/// Dropping it calls the sweep off.
pub(super) struct Sweeper {
    mark: String,
    /// There is none on a system without a shell.
    shell: Option<Child>,
}

impl Sweeper {
    /// Sets the variable on the driver's command.
    pub fn watch(driver: &mut Command) -> Self {
        let id = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        driver.env(VARIABLE, &id);
        let mark = format!("{VARIABLE}={id}");

        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT, "mnemotest-sweeper", &mark]);
        // In a group of its own, it outlasts a Ctrl-C that ends the harness.
        command
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Self {
            mark,
            shell: command.spawn().ok(),
        }
    }

    /// The variable and its value, as they stand in a process's environment.
    pub fn mark(&self) -> &str {
        &self.mark
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.shell {
            let _ = shell.kill();
            let _ = shell.wait();
        }
    }
}
