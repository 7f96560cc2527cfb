//! The files that a suite keeps in the user's project: a table per attack, and saved findings.

use std::fs::{self, OpenOptions};
use std::io::ErrorKind::NotFound;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{env, process};

use super::home::Home;
use super::lock::Lock;
use super::site::Site;

/// One snapshot of one suite.
pub(super) struct Snapshot<'a> {
    home: &'a Home,
    name: String,
}

impl<'a> Snapshot<'a> {
    pub fn new(home: &'a Home, id: &str) -> Self {
        Self {
            home,
            name: home.file_stem(id),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.home.snapshots().join(format!("{}.snap", self.name))
    }

    pub fn lock(&self) -> io::Result<Lock> {
        self.home.lock(&self.path())
    }

    /// Where insta puts a snapshot that waits for review.
    fn pending_path(&self, site: &Site) -> PathBuf {
        let beside = self.path().with_extension("snap.new");
        let Some(elsewhere) = env::var_os("INSTA_PENDING_DIR").filter(|folder| !folder.is_empty()) else {
            return beside;
        };
        let workspace = env::var_os("INSTA_WORKSPACE_ROOT").unwrap_or_else(|| site.manifest_dir.into());
        Path::new(&elsewhere).join(beside.strip_prefix(workspace).unwrap_or(&beside))
    }

    /// The pinned lines. There are none if the file is missing or damaged.
    pub fn pinned(&self) -> Vec<String> {
        lines(&self.path())
    }

    /// The lines that wait for review, if there is such a file.
    pub fn pending(&self) -> Option<Vec<String>> {
        let Home::Crate(site) = self.home else { return None };
        Some(self.pending_path(site))
            .filter(|path| path.exists())
            .map(|path| lines(&path))
    }

    /// Compares `text` with the file, and fails or writes as the user has asked.
    pub fn passes(&self, text: &str) -> io::Result<bool> {
        match self.home {
            Home::Crate(site) => Ok(self.passes_insta(site, text)),
            Home::Folder(_) if self.pinned().iter().eq(text.trim_end().lines().map(str::trim_end)) => Ok(true),
            Home::Folder(folder) if folder.update => self.write(text).map(|()| true),
            Home::Folder(_) => Ok(false),
        }
    }

    /// The lines that only the file has, and those that only `text` has. It is empty where insta prints them.
    pub fn difference(&self, text: &str) -> String {
        if matches!(self.home, Home::Crate(_)) {
            return String::new();
        }
        let pinned = self.pinned();
        let found: Vec<String> = text.lines().map(|line| line.trim_end().into()).collect();
        let gone = pinned.iter().filter(|line| !found.contains(line));
        let added = found.iter().filter(|line| !pinned.contains(line));
        let lines = gone
            .map(|line| format!("-{line}\n"))
            .chain(added.map(|line| format!("+{line}\n")));
        format!("{}\n{}\n", self.path().display(), lines.collect::<String>())
    }

    /// A rename is atomic, so a run that is killed leaves the old table or the new one.
    fn write(&self, text: &str) -> io::Result<()> {
        fs::create_dir_all(self.home.snapshots())?;
        let draft = self.path().with_extension(format!("{}.part", process::id()));
        fs::write(&draft, format!("---\nsource: mnemotest\n---\n{}\n", text.trim_end()))?;
        fs::rename(draft, self.path())
    }

    fn passes_insta(&self, site: &Site, text: &str) -> bool {
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(self.home.snapshots());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        let assertion = || settings.bind(|| (site.assert_snapshot)(&self.name, text));
        let passes = catch_unwind(AssertUnwindSafe(assertion)).is_ok();
        // insta leaves an earlier run's pending file when it writes in place.
        if self.pinned().iter().eq(text.lines()) {
            let _ = fs::remove_file(self.pending_path(site));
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

    pub fn new(home: &Home, id: &str) -> Self {
        let name = format!("{}.txt", home.file_stem(id));
        Self(home.snapshots().join("findings").join(name))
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
