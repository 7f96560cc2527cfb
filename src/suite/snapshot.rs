//! The files that a suite keeps in the user's crate: a table per attack, and saved findings.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use super::Site;
use crate::Cell;

/// Widths are fixed, so that a new row never moves another.
pub(super) fn row(name: &str, cell: &Cell) -> String {
    line(name, cell.verdict.name(), &cell.detail)
}

pub(super) fn heading() -> String {
    line("cell", "verdict", "detail")
}

fn line(name: &str, verdict: &str, detail: &str) -> String {
    let detail = detail.replace(char::is_control, " ");
    format!("{name:<35} {verdict:<12} {detail}").trim_end().into()
}

pub(super) fn name_of(row: &str) -> &str {
    row.split(' ').next().unwrap_or_default()
}

/// One snapshot of one suite.
pub(super) struct Snapshot<'a> {
    site: &'a Site,
    name: String,
}

impl<'a> Snapshot<'a> {
    pub fn new(site: &'a Site, id: &str) -> Self {
        Self { site, name: file_stem(site, id) }
    }

    fn path(&self) -> PathBuf {
        folder(self.site).join(format!("{}.snap", self.name))
    }

    /// The pinned lines. There are none if the file is missing or damaged.
    pub fn lines(&self) -> Vec<String> {
        // Another test may have just emptied it to write it anew, which insta would take for an old format.
        let path = Some(self.path()).filter(|path| path.metadata().is_ok_and(|file| file.len() > 0));
        let snapshot = path.and_then(|path| insta::Snapshot::from_file(&path).ok());
        let text = snapshot.and_then(|snapshot| snapshot.as_text().map(ToString::to_string));
        text.unwrap_or_default().lines().map(|line| line.trim_end().into()).collect()
    }

    /// Has insta compare `text` with the file, and panic or write as the user has set it up to.
    pub fn assert(&self, text: &str) {
        // Under nextest, the cells of one table arrive here from several processes at once.
        let manifest_dir = File::open(self.site.manifest_dir).ok();
        let _lock = manifest_dir.as_ref().map(File::lock);
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(folder(self.site));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| (self.site.assert_snapshot)(&self.name, text));
        // insta leaves an earlier run's pending file when it writes in place.
        if self.lines().iter().eq(text.lines()) {
            let _ = fs::remove_file(self.path().with_extension("snap.new"));
        }
    }

    /// Tells `cargo insta test --unreferenced` that the file is in use. A passing assertion would
    /// do so too, but it would also delete the pending snapshot that a failing cell has just written.
    pub fn mark_referenced(&self) -> io::Result<()> {
        let Some(list) = std::env::var_os("INSTA_SNAPSHOT_REFERENCES_FILE") else { return Ok(()) };
        append(list.into(), &format!("{}\n", self.path().display()))
    }
}

/// What the searches of one cell have found, a line each.
pub(super) struct Findings(pub PathBuf);

impl Findings {
    const PREAMBLE: &str =
        "# mnemotest findings, format 1. Each line is replayed before any search. Commit this file.\n";

    pub fn new(site: &Site, id: &str) -> Self {
        Self(folder(site).join("findings").join(format!("{}.txt", file_stem(site, id))))
    }

    pub fn load(&self) -> io::Result<Vec<String>> {
        let text = match fs::read_to_string(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            text => text?,
        };
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        Ok(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(String::from).collect())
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

fn append(path: PathBuf, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    OpenOptions::new().create(true).append(true).open(path)?.write_all(text.as_bytes())
}

fn folder(site: &Site) -> PathBuf {
    PathBuf::from(site.manifest_dir).join("snapshots")
}

fn file_stem(site: &Site, id: &str) -> String {
    format!("{}::{id}", site.module_path).replace("::", "__")
}
