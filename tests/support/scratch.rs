//! A user's crate outside the checkout, and cargo run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Scratch(tempfile::TempDir);

pub struct Run {
    pub passed: bool,
    pub output: String,
}

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        fs::create_dir(scratch.path("tmp")).unwrap();
        scratch
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    /// Sandboxes go to its folder `tmp`, and snapshots are not written unless `variables` say so.
    pub fn cargo(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Run {
        let mut cargo = Command::new(env!("CARGO"));
        for (name, _) in std::env::vars_os() {
            if ["INSTA_", "PROPTEST_", "MNEMOTEST_", "NEXTEST"]
                .iter()
                .any(|start| name.to_string_lossy().starts_with(start))
            {
                cargo.env_remove(name);
            }
        }
        let output = (cargo.args(arguments).current_dir(self.0.path()))
            // Shared between scratch crates and runs, so that dependencies are built once.
            .env(
                "CARGO_TARGET_DIR",
                Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch"),
            )
            .env("TMPDIR", self.path("tmp"))
            .envs([
                ("CARGO_PROFILE_DEV_DEBUG", "false"),
                ("CARGO_TERM_COLOR", "never"),
                ("INSTA_UPDATE", "no"),
                ("RUST_BACKTRACE", "0"),
            ])
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        Run {
            passed: output.status.success(),
            output: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
        }
    }
}
