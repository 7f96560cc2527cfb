//! Reads results files, and refuses those that would give a wrong report.

use std::path::Path;
use std::{fs, io};

use mnemotest_catalogue::CATALOGUE;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Detection, Results, Verdict};

/// Why results cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what the fields mean")]
pub enum Error {
    /// The file cannot be read.
    #[error("{file} cannot be read: {cause}")]
    #[non_exhaustive]
    Unreadable { file: String, cause: io::Error },
    /// It contains something other than results.
    #[error("{file} is damaged, or is no results file: {reason}")]
    #[non_exhaustive]
    Damaged { file: String, reason: String },
    /// Its format or edition comes from a later version of this crate.
    #[error("{file} has {what} {found}, which is newer than this version reads ({newest}). Update mnemotest")]
    #[non_exhaustive]
    Newer {
        file: String,
        what: &'static str,
        found: u32,
        newest: u32,
    },
}

/// This is read first, because a newer format or edition may not parse as the results that we know.
#[derive(Deserialize)]
#[serde(expecting = "a result")]
struct Head {
    format: u32,
    edition: Option<u32>,
}

pub(super) fn read(path: &Path) -> Result<Vec<Results>, Error> {
    let file = path.display().to_string();
    let json = fs::read_to_string(path).map_err(|cause| Error::Unreadable {
        file: file.clone(),
        cause,
    })?;
    parse(&json, &file)
}

pub(super) fn parse(json: &str, file: &str) -> Result<Vec<Results>, Error> {
    let damaged = |reason: String| Error::Damaged {
        file: file.into(),
        reason,
    };
    let check = |what, found, newest| match found {
        0 => Err(damaged(format!("there is no {what} 0"))),
        _ if found > newest => Err(Error::Newer {
            file: file.into(),
            what,
            found,
            newest,
        }),
        _ => Ok(()),
    };
    for Head { format, edition } in one_or_many(json).map_err(damaged)? {
        check("format", format, Results::FORMAT)?;
        check("edition", edition.unwrap_or(1), CATALOGUE.newest_edition)?;
    }
    let mut all: Vec<Results> = one_or_many(json).map_err(damaged)?;
    if all.is_empty() {
        return Err(damaged("the list is empty".into()));
    }
    for results in &mut all {
        if results.not_measured.is_some() && !(results.cells.is_empty() && results.hunts.is_empty()) {
            return Err(damaged(format!(
                "{:?} is marked `not_measured`, but has measurements",
                results.store.name
            )));
        }
        for cell in results.cells.iter_mut().filter(|cell| cell.detection.is_none()) {
            // A `reported` that does not say when it was detected counts as an audit, so it earns no level on read.
            cell.detection = match cell.verdict {
                Verdict::Rejected | Verdict::Repaired => Some(Detection::Read),
                Verdict::Reported => Some(Detection::Audit),
                _ => None,
            };
        }
    }
    Ok(all)
}

fn one_or_many<T: DeserializeOwned>(json: &str) -> Result<Vec<T>, String> {
    let json = json.trim_start_matches('\u{feff}');
    let is_list = json.trim_start().starts_with('[');
    let parsed = if is_list {
        serde_json::from_str(json)
    } else {
        serde_json::from_str(json).map(|one| vec![one])
    };
    parsed.map_err(|error| error.to_string())
}
