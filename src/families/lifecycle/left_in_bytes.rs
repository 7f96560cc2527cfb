//! Looks for erased memories in the bytes and the names of a store's files.

use super::erased::{Erased, has_any};
use crate::engine::history::step::{Idle, Visited};
use crate::engine::stop::Stop;
use crate::storage::{DATA, Image, Storage, portable_name, stable_name};
use crate::{Record, Table};

/// A file's name and its bytes.
type File = (String, Vec<u8>);

const UNSEEN: &str = "the text cannot be seen in the files, which may be encrypted or compressed";

/// The control, before the erasure. It adds the files that have the first memory to `earlier`.
pub(super) fn before(storage: &Storage, earlier: &mut Vec<Vec<Table>>, erased: &Erased) -> Result<Visited, Stop> {
    let files = files(storage)?;
    let with_first = files.iter().filter(|(_, bytes)| has_any(bytes, &erased.stored[0]));
    let table = |(name, bytes): &File| Table::new(name, vec![Record::new().with(DATA, bytes.clone())]);
    earlier.push(with_first.map(table).collect());

    let is_seen = |markers: &Vec<String>| files.iter().any(|(_, bytes)| has_any(bytes, markers));
    Ok(if erased.stored.iter().all(is_seen) {
        Visited::Nothing
    } else {
        Visited::Idle(Idle::NotMeasured(UNSEEN))
    })
}

/// After the first memory's erasure. A store may leave a file as it is until `maintain`. One that cleans the file at
/// once and makes a backup of it has put nothing off, and only the next rewrite happens to replace that backup.
pub(super) fn backup(storage: &Storage, earlier: &[Vec<Table>], erased: &Erased) -> Result<Visited, Stop> {
    let files = files(storage)?;
    let originals = earlier.concat();
    let is_cleaned = |original: &&Table| {
        files
            .iter()
            .any(|(name, bytes)| *name == original.name && !has_any(bytes, &erased.stored[0]))
    };
    let found = originals.iter().filter(is_cleaned).find_map(|original| {
        let old = original.records[0].get(DATA)?.as_bytes()?;
        let was_there = |name: &str| {
            originals
                .iter()
                .any(|it| it.name == name && it.records == original.records)
        };
        let (copy, _) = files.iter().find(|(name, bytes)| bytes == old && !was_there(name))?;
        let [original, copy] = [&original.name, copy].map(|name| stable_name(name));
        Some(format!(
            "The erasure copied {original} to {copy}, with the erased memory in it."
        ))
    });
    Ok(found.map_or(Visited::Nothing, Visited::Remains))
}

pub(super) fn after(storage: &Storage, erased: &Erased) -> Result<Visited, Stop> {
    let files = files(storage)?;
    let found = files
        .iter()
        .find_map(|(name, bytes)| Some((name, erased.part_in(bytes).or_else(|| erased.part_in(name.as_bytes()))?)));
    Ok(match found {
        Some((name, part)) => Visited::Remains(format!("The file {} still has {part}.", stable_name(name))),
        None if files.iter().any(|(_, bytes)| has_any(bytes, &erased.kept)) => Visited::Nothing,
        // The store may have compressed its files since the control, with the erased memories in them.
        None => Visited::Idle(Idle::NotMeasured(UNSEEN)),
    })
}

fn files(storage: &Storage) -> Result<Vec<File>, Stop> {
    let mut files = Vec::new();
    for (folder, root) in [("dir", storage.sandbox.dir()), ("vault", storage.sandbox.vault())] {
        for (path, file) in Image::of(root)?.files() {
            let name = format!("{folder}/{}", portable_name(path));
            match file.read()? {
                Some(bytes) => files.push((name, bytes.into())),
                None if file.has_marker() => return Err(Stop::NotMeasured("the store's file is too large to load")),
                None => {}
            }
        }
    }
    Ok(files)
}
