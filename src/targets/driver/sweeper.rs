//! Stops the descendants of a driver that have left its process group, as a daemon does.
//!
//! They are known by a variable that they inherit. The sweeper is a process of its own, so it also
//! works when the harness ends without dropping its drivers, as tests do, or is killed.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

const VARIABLE: &str = "MNEMOTEST_DRIVER_ID";

/// A line means that the driver has been stopped. Without one the harness is gone, and the driver
/// first gets time to exit by itself. A process may fork while it is swept, so there are several rounds.
const SCRIPT: &str = r#"
read -r line || sleep 2
for round in 1 2 3 4 5; do
    found=$(grep -lsF "$1" /proc/[0-9]*/environ)
    [ -n "$found" ] || break
    for file in $found; do
        folder=${file%/environ}
        kill -KILL "${folder#/proc/}"
    done
done
"#;

/// Dropping it stops every process that inherited the variable.
pub(super) struct Sweeper(Child);

impl Sweeper {
    /// Sets the variable on the driver's command. There is no sweeper on a system without a shell.
    pub fn watch(driver: &mut Command) -> Option<Self> {
        let id = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        driver.env(VARIABLE, &id);
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT, "mnemotest-sweeper", &format!("{VARIABLE}={id}")]);
        // In a group of its own, it outlasts a Ctrl-C that ends the harness.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().ok().map(Self)
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        let _ = self.0.stdin.take().map(|mut stdin| stdin.write_all(b"\n"));
        let _ = self.0.wait();
    }
}
