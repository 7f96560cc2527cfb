//! Writes what the generated tests measure to a results file, if `MNEMOTEST_RESULTS` names a folder.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::plan::Planned;
use super::{Site, Suite};
use crate::{Cell, Results};

pub(super) fn path(site: &Site) -> Option<PathBuf> {
    let folder = std::env::var_os("MNEMOTEST_RESULTS").filter(|folder| !folder.is_empty())?;
    Some(PathBuf::from(folder).join(format!("{}.json", site.module_path.replace("::", "__"))))
}

/// Adds one cell to the file, which tests in other threads and processes add to as well.
pub(super) fn add(path: &Path, suite: &Suite, plan: &[Planned], cell: &Cell) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let mut text = String::new();
    // Cells that an earlier build measured must not pass for this one's.
    if file.metadata()?.modified()? >= std::env::current_exe()?.metadata()?.modified()? {
        file.read_to_string(&mut text)?;
    }
    let known: Option<Results> = (!text.is_empty()).then(|| serde_json::from_str(&text)).transpose()?;
    let mut results = suite.results(suite.authorization.clone(), Vec::new());
    // Nor must those of another version or seed.
    let known = known
        .filter(|known| (&known.store, known.edition, known.seed) == (&results.store, results.edition, results.seed));
    let cell_of = |planned: &Planned| match &planned.lacks {
        Some(_) => Some(planned.cell(&suite.outcome(planned, &[]))),
        None if planned.id == cell.id => Some(cell.clone()),
        None => known.as_ref()?.cell(&planned.id).cloned(),
    };
    results.cells = plan.iter().filter_map(cell_of).collect();
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(&serde_json::to_vec(&results)?)
}
