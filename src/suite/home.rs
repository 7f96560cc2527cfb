//! Where a suite keeps its files, and who runs its tests: libtest, or the command.

use std::io;
use std::path::{Path, PathBuf};

use super::lock::Lock;
use super::site::Site;

#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command has a folder"))]
pub(super) enum Home {
    /// The crate of a `suite!`, where insta compares and writes the snapshots.
    Crate(Site),
    Folder(Folder),
}

/// A folder that holds the snapshots of one suite, in insta's format. The command compares and writes them.
#[derive(serde::Deserialize)]
pub struct Folder {
    /// Where the snapshots are.
    pub path: PathBuf,
    /// Whether a snapshot that differs is replaced, so that its test passes.
    pub update: bool,
    /// A folder that is new for each run. The processes of that run share their cells through it.
    pub run: PathBuf,
    /// The name of the results file under `MNEMOTEST_RESULTS`, without its extension.
    pub results_name: String,
    /// What a message tells the user to do in order to pin a verdict.
    pub how_to_update: String,
    /// The sentence that tells the user how to see a cell's evidence.
    pub how_to_see_evidence: String,
}

impl Home {
    pub fn snapshots(&self) -> PathBuf {
        match self {
            Self::Crate(site) => Path::new(site.manifest_dir).join("snapshots"),
            Self::Folder(folder) => folder.path.clone(),
        }
    }

    /// The suites of a crate share one folder, so there a file's name starts with the suite's module.
    pub fn file_stem(&self, id: &str) -> String {
        match self {
            Self::Crate(site) => format!("{}::{id}", site.module_path).replace("::", "__"),
            Self::Folder(_) => id.replace("::", "__"),
        }
    }

    pub fn results_name(&self) -> String {
        match self {
            Self::Crate(site) => format!("{}__{}", site.package.0, site.module_path.replace("::", "__")),
            Self::Folder(folder) => folder.results_name.clone(),
        }
    }

    /// Waits for the lock that guards the file at `path`.
    pub fn lock(&self, path: &Path) -> io::Result<Lock> {
        match self {
            Self::Crate(_) => Lock::beside_the_program(path),
            Self::Folder(folder) => Lock::of_run(&folder.run, path),
        }
    }

    pub fn how_to_update(&self) -> &str {
        match self {
            Self::Crate(_) => "run `cargo insta test --accept` (or `INSTA_UPDATE=always cargo test`)",
            Self::Folder(folder) => &folder.how_to_update,
        }
    }

    pub fn how_to_see_evidence(&self) -> &str {
        match self {
            Self::Crate(_) => "For a cell's evidence, run `cargo test CELL -- --nocapture`.",
            Self::Folder(folder) => &folder.how_to_see_evidence,
        }
    }
}
