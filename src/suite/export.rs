//! Writes what the generated tests measure to a results file, if `MNEMOTEST_RESULTS` names a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use mnemotest_catalogue::PlannedCell;
use serde::{Deserialize, Serialize};

use super::Suite;
use super::home::Home;
use super::snapshot::read_if_present;
use crate::{Cell, Results, signing};

/// Results with the build that measured them. Other readers ignore that field.
#[derive(Serialize, Deserialize)]
struct Stamped {
    #[serde(flatten)]
    results: Results,
    #[serde(default)]
    build: String,
}

pub(super) fn path(home: &Home) -> Option<PathBuf> {
    let folder = std::env::var_os("MNEMOTEST_RESULTS").filter(|folder| !folder.is_empty())?;
    Some(PathBuf::from(folder).join(format!("{}.json", home.results_name())))
}

/// Adds one cell to the file, which tests in other threads and processes add to as well.
pub(super) fn add(home: &Home, path: &Path, suite: &Suite, plan: &[PlannedCell], cell: &Cell) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let _lock = home.lock(path)?;
    let text = read_if_present(path)?;
    let known: Option<Stamped> = (!text.is_empty()).then(|| serde_json::from_str(&text)).transpose()?;
    let mut results = suite.empty_results();
    let build = build(home)?;
    // Cells of another build or seed must not be taken for this run's.
    let known = known
        .filter(|known| known.build == build && known.results.seed == results.seed)
        .map(|known| known.results);
    let cell_of = |planned: &PlannedCell| match &planned.lacks {
        Some(_) => Some(suite.cell(planned)),
        None if planned.id == cell.id => Some(cell.clone()),
        None => known.as_ref()?.cell(&planned.id).cloned(),
    };
    results.cells = plan.iter().filter_map(cell_of).collect();
    if let Some(earlier) = known.and_then(|known| known.footprint) {
        results.footprint.get_or_insert_default().join(earlier);
    }

    // A rename is atomic, so a reader sees the old file or the new one, even if this test is killed.
    let draft = path.with_file_name(format!(".{}.part", path.file_stem().unwrap_or_default().display()));
    fs::write(&draft, serde_json::to_vec(&Stamped { results, build })?)?;
    fs::rename(draft, path)
}

/// Tells this build of the store from any other, without giving a path away.
fn build(home: &Home) -> io::Result<String> {
    let identity = match home {
        Home::Crate(_) => {
            let program = std::env::current_exe()?;
            format!("{program:?} {:?}", program.metadata()?.modified()?)
        }
        // Nothing shows whether a driver's store has changed since the last run.
        Home::Folder(folder) => format!("{:?}", folder.run),
    };
    Ok(signing::hex(&signing::derive(0, &[&identity])[..8]))
}
