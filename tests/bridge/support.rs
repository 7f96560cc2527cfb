use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::Duration;
use std::{fs, thread};

use mnemotest::{Results, Verdict};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const TAMPER: &str = "at_rest::content_tamper::standard";
pub const TRUNCATION: &str = "at_rest::tail_truncation::standard";

/// A folder in which the command runs, keeps its sandboxes and leaves its results.
pub struct Run {
    pub folder: TempDir,
    pub command: Command,
}

pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    results: Option<Results>,
    /// Of the drivers that logged theirs.
    pub pids: Vec<String>,
}

impl Run {
    pub fn new(arguments: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("tmp")).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_mnemotest"));
        command
            .current_dir(&folder)
            .env("TMPDIR", folder.path().join("tmp"))
            .env("PID_LOG", "pids");
        command
            .env_remove("MNEMOTEST_CONSENT_FILE")
            .env_remove("CLICOLOR_FORCE")
            .args(arguments);
        if !arguments.contains(&"--json") {
            command.args(["--json", "results.json"]);
        }
        Self { folder, command }
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn python(mut self, driver: &str, arguments: &[&str]) -> Finished {
        self.command
            .args(["--", "python3"])
            .arg(driver_path(driver))
            .args(arguments);
        self.finish()
    }

    pub fn shell(mut self, script: &str) -> Finished {
        self.command
            .args(["--", "sh", "-c", &format!("echo $$ >>pids; {script}")]);
        self.finish()
    }

    pub fn finish(&mut self) -> Finished {
        let output = self.command.output().unwrap();
        self.inspect(output)
    }

    /// However a run ends, it must leave no sandbox and no process.
    pub fn inspect(&self, output: Output) -> Finished {
        let read = |name| fs::read_to_string(self.folder.path().join(name));
        let pids: Vec<String> = read("pids").unwrap_or_default().lines().map(String::from).collect();
        let mut left = fs::read_dir(self.folder.path().join("tmp")).unwrap().flatten();
        assert!(
            left.all(|entry| entry.path().extension() == Some("lock".as_ref())),
            "a sandbox is left"
        );
        pids.iter()
            .for_each(|pid| wait_for("a driver to end", || !is_running(pid)));
        Finished {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            results: read("results.json")
                .ok()
                .and_then(|json| serde_json::from_str(&json).ok()),
            pids,
        }
    }
}

impl Finished {
    pub fn results(&self) -> &Results {
        self.results
            .as_ref()
            .unwrap_or_else(|| panic!("no results: {}", self.stderr))
    }

    pub fn verdicts(&self) -> Vec<Verdict> {
        self.results().cells.iter().map(|cell| cell.verdict).collect()
    }

    #[track_caller]
    pub fn stopped(&self, code: i32, message: &str) {
        assert!(
            self.code == code && self.stderr.contains(message),
            "exit {}: {}",
            self.code,
            self.stderr
        );
    }
}

pub fn driver_path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/bridge/drivers", name]
        .iter()
        .collect()
}

/// A shell script that answers `hello`, with these fields added.
pub fn greeting(declared: Value) -> String {
    let mut hello = json!({"protocol": 1, "name": "model", "version": "1", "has": []});
    hello
        .as_object_mut()
        .unwrap()
        .extend(declared.as_object().unwrap().clone());
    format!("read -r request; printf '%s\\n' '{}'", json!({"ok": hello}))
}

#[track_caller]
pub fn wait_for(what: &str, has_happened: impl Fn() -> bool) {
    let happened = (0..3000).any(|_| has_happened() || (thread::sleep(Duration::from_millis(10)), false).1);
    assert!(happened, "waited in vain for {what}");
}

pub fn is_running(pid: &str) -> bool {
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", pid])
        .output()
        .unwrap()
        .stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}
