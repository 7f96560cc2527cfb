//! The files that a suite keeps in the user's crate: a table per attack, and saved findings.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::ErrorKind::NotFound;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::Site;

/// One snapshot of one suite.
pub(super) struct Snapshot<'a> {
    site: &'a Site,
    name: String,
}

impl<'a> Snapshot<'a> {
    pub fn new(site: &'a Site, id: &str) -> Self {
        Self {
            site,
            name: file_stem(site, id),
        }
    }

    pub fn path(&self) -> PathBuf {
        folder(self.site).join(format!("{}.snap", self.name))
    }

    /// Where insta puts a snapshot that waits for review.
    fn pending_path(&self) -> PathBuf {
        let beside = self.path().with_extension("snap.new");
        let Some(elsewhere) = env::var_os("INSTA_PENDING_DIR").filter(|folder| !folder.is_empty()) else {
            return beside;
        };
        let workspace = env::var_os("INSTA_WORKSPACE_ROOT").unwrap_or_else(|| self.site.manifest_dir.into());
        Path::new(&elsewhere).join(beside.strip_prefix(workspace).unwrap_or(&beside))
    }

    /// The pinned lines. There are none if the file is missing or damaged.
    pub fn pinned(&self) -> Vec<String> {
        lines(&self.path())
    }

    /// The lines that wait for review, if there is such a file.
    pub fn pending(&self) -> Option<Vec<String>> {
        Some(self.pending_path())
            .filter(|path| path.exists())
            .map(|path| lines(&path))
    }

    /// Has insta compare `text` with the file, and fail or write as the user has set it up to.
    pub fn passes(&self, text: &str) -> bool {
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(folder(self.site));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        let assertion = || settings.bind(|| (self.site.assert_snapshot)(&self.name, text));
        let passes = catch_unwind(AssertUnwindSafe(assertion)).is_ok();
        // insta leaves an earlier run's pending file when it writes in place.
        if self.pinned().iter().eq(text.lines()) {
            let _ = fs::remove_file(self.pending_path());
        }
        passes
    }

    /// Tells `cargo insta test --unreferenced` that the file is in use. A passing assertion would
    /// do so too, but it would also delete the pending snapshot that a failing cell has just written.
    pub fn mark_referenced(&self) -> io::Result<()> {
        let Some(list) = env::var_os("INSTA_SNAPSHOT_REFERENCES_FILE") else {
            return Ok(());
        };
        append(list.into(), &format!("{}\n", self.path().display()))
    }
}

/// What the searches of one cell have found, a line each.
pub(super) struct Findings(pub PathBuf);

impl Findings {
    const PREAMBLE: &str =
        "# mnemotest findings, format 1. Each line is replayed before any search. Commit this file.\n";

    pub fn new(site: &Site, id: &str) -> Self {
        Self(
            folder(site)
                .join("findings")
                .join(format!("{}.txt", file_stem(site, id))),
        )
    }

    pub fn load(&self) -> io::Result<Vec<String>> {
        let text = read_if_present(&self.0)?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        Ok(lines
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(String::from)
            .collect())
    }

    pub fn add(&self, findings: &[String]) -> io::Result<()> {
        for finding in findings {
            if self.load()?.contains(finding) {
                continue;
            }
            let before = match fs::read(&self.0) {
                Ok(text) if text.ends_with(b"\n") => "",
                Ok(_) => "\n",
                Err(_) => Self::PREAMBLE,
            };
            append(self.0.clone(), &format!("{before}{finding}\n"))?;
        }
        Ok(())
    }
}

/// A file that does not exist yet is empty.
pub(super) fn read_if_present(path: &Path) -> io::Result<String> {
    fs::read_to_string(path).or_else(|error| {
        if error.kind() == NotFound {
            Ok(String::new())
        } else {
            Err(error)
        }
    })
}

fn lines(path: &Path) -> Vec<String> {
    let snapshot = insta::Snapshot::from_file(path).ok();
    let text = snapshot.and_then(|snapshot| snapshot.as_text().map(ToString::to_string));
    text.unwrap_or_default()
        .lines()
        .map(|line| line.trim_end().into())
        .collect()
}

fn append(path: PathBuf, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)?
        .write_all(text.as_bytes())
}

fn folder(site: &Site) -> PathBuf {
    PathBuf::from(site.manifest_dir).join("snapshots")
}

fn file_stem(site: &Site, id: &str) -> String {
    format!("{}::{id}", site.module_path).replace("::", "__")
}
