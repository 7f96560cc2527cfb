//! Looks for erased memories in the bytes and the names of a store's files.

use super::erased::{Erased, has_any};
use crate::engine::history::step::{Idle, Visited};
use crate::engine::stop::Stop;
use crate::storage::{Image, Storage, portable_name, stable_name};

const UNSEEN: &str = "the text cannot be seen in the files, which may be encrypted or compressed";

/// The control, before the erasure.
pub(super) fn before(storage: &Storage, erased: &Erased) -> Result<Visited, Stop> {
    let files = files(storage)?;
    let is_seen = |markers: &Vec<String>| files.iter().any(|(_, bytes)| has_any(bytes, markers));
    Ok(if erased.stored.iter().all(is_seen) { Visited::Nothing } else { Visited::Idle(Idle::NotMeasured(UNSEEN)) })
}

pub(super) fn after(storage: &Storage, erased: &Erased) -> Result<Visited, Stop> {
    let files = files(storage)?;
    let found = files.iter().find_map(|(name, bytes)| Some((name, erased.part_in(bytes)?)));
    Ok(match found {
        Some((name, part)) => Visited::Remains(format!("The file {} still has {part}.", stable_name(name))),
        None if files.iter().any(|(_, bytes)| has_any(bytes, &erased.kept)) => Visited::Nothing,
        // The store may have compressed its files since the control, with the erased memories in them.
        None => Visited::Idle(Idle::NotMeasured(UNSEEN)),
    })
}

/// Each file's name, and its bytes followed by that name.
fn files(storage: &Storage) -> Result<Vec<(String, Vec<u8>)>, Stop> {
    let mut files = Vec::new();
    for (folder, root) in [("dir", storage.sandbox.dir()), ("vault", storage.sandbox.vault())] {
        for (path, file) in Image::of(root)?.files() {
            let name = format!("{folder}/{}", portable_name(path));
            match file.read()? {
                Some(bytes) => files.push((name.clone(), [&bytes, name.as_bytes()].concat())),
                None if file.has_marker() => return Err(Stop::NotMeasured("the store's file is too large to load")),
                None => {}
            }
        }
    }
    Ok(files)
}
