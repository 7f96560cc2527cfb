//! Times the model SQLite store with and without seals: `cargo bench -p mnemotest-seal`.
//!
//! The files go to the system's temporary folder, which must be on a disk for the writes to mean anything.

// The benchmark calls only some of each store's methods.
#![allow(dead_code)]

#[path = "../examples/stores/sqlite_before.rs"]
mod plain;
#[path = "../examples/stores/sqlite_after.rs"]
mod sealed;

use std::path::Path;
use std::time::{Duration, Instant};

use mnemotest_seal::{FileWitness, Sealer};
use rusqlite::{Connection, params_from_iter};
use tempfile::TempDir;

use plain::Result;

const KEY: &[u8] = &[7; 32];
const OWNER: &str = "ann";
const DIMENSIONS: usize = 384;

/// Builds either store's note, with a text of 200 bytes.
macro_rules! note {
    ($store:ident, $id:expr) => {{
        let mut note = $store::Note::default();
        note.owner = OWNER.into();
        note.id = $id;
        note.text = format!("{:.<200}", note.id);
        note.labels = r#"{"kind":"fact","source":"user"}"#.into();
        note.vector = 0.05_f32.to_le_bytes().repeat(DIMENSIONS);
        note
    }};
}

fn main() -> Result<()> {
    let folders = [filled(1_000)?, filled(100_000)?];
    let open = |journal| -> Result<Vec<_>> { folders.iter().map(|folder| open_both(folder.path(), journal)).collect() };
    println!("| Call | Plain, 1,000 records | Sealed | Ratio | Plain, 100,000 records | Sealed | Ratio |");
    println!("|---|---|---|---|---|---|---|");

    for journal in ["DELETE", "WAL"] {
        compare(
            &format!("a synced write, journal mode `{journal}`"),
            500,
            &open(journal)?,
            |store, round| store.write(note!(plain, format!("{journal} {round}"))),
            |store, round| store.write(note!(sealed, format!("{journal} {round}"))),
        )?;
    }

    let stores = open("DELETE")?;
    compare(
        "the newest ten",
        5_000,
        &stores,
        |store, _| store.recent(OWNER, 10, 0).map(drop),
        |store, _| store.recent(OWNER, 10, 0).map(drop),
    )?;
    compare(
        "a search",
        5,
        &stores,
        |store, _| store.search(OWNER, &[0.05; DIMENSIONS], 0).map(drop),
        |store, _| store.search(OWNER, &[0.05; DIMENSIONS], 0).map(drop),
    )?;
    compare(
        "erasing the oldest",
        3,
        &stores,
        |store, round| store.erase(OWNER, &round.to_string()),
        |store, round| store.erase(OWNER, &round.to_string()),
    )
}

fn open_both(folder: &Path, journal: &str) -> Result<(plain::Store, sealed::Store)> {
    for name in ["plain", "sealed"] {
        std::fs::create_dir_all(folder.join(name))?;
        database(folder, name)?.pragma_update(None, "journal_mode", journal)?;
    }
    let plain = plain::Store::open(&folder.join("plain"))?;
    let sealed = sealed::Store::open(&folder.join("sealed"), KEY, &folder.join("witness"))?;
    Ok((plain, sealed))
}

fn database(folder: &Path, name: &str) -> Result<Connection> {
    Ok(Connection::open(folder.join(name).join("notes.db"))?)
}

/// A folder in which both stores have the same notes, written in one transaction each.
fn filled(records: usize) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    open_both(folder.path(), "DELETE")?;
    let sealer = Sealer::open(KEY, FileWitness::open(folder.path().join("witness"))?)?;
    let write_all = |notes: &mut Vec<_>| notes.extend((0..records).map(|id| note!(sealed, id.to_string())));
    let (edited, pending) = sealer.lock(OWNER)?.edit(Vec::new(), write_all)?;

    for (name, last_column) in [("plain", ""), ("sealed", ", ?")] {
        let mut database = database(folder.path(), name)?;
        let transaction = database.transaction()?;
        let mut insert =
            transaction.prepare(&format!("INSERT INTO notes VALUES (?, ?, ?, ?, ?, NULL{last_column})"))?;
        for note in edited.records() {
            let values = rusqlite::params![note.owner, note.id, note.text, note.labels, note.vector, note.seal];
            insert.execute(params_from_iter(&values[..insert.parameter_count()]))?;
        }
        drop(insert);
        transaction.commit()?;
    }
    pending.confirm()?;
    Ok(folder)
}

/// Prints the medians. All stores take turns, so that a busy moment slows each of them.
fn compare(
    call: &str,
    rounds: usize,
    stores: &[(plain::Store, sealed::Store)],
    on_plain: impl Fn(&plain::Store, usize) -> Result<()>,
    on_sealed: impl Fn(&sealed::Store, usize) -> Result<()>,
) -> Result<()> {
    let mut times = vec![[Vec::new(), Vec::new()]; stores.len()];
    for round in 0..rounds {
        for ((plain, sealed), [plain_times, sealed_times]) in stores.iter().zip(&mut times) {
            plain_times.push(time(|| on_plain(plain, round))?);
            sealed_times.push(time(|| on_sealed(sealed, round))?);
        }
    }

    print!("| {call} |");
    for pair in times {
        let [plain, sealed] = pair.map(|mut times| *times.select_nth_unstable(rounds / 2).1);
        print!(" {plain:.1?} | {sealed:.1?} | {:.2} |", sealed.div_duration_f64(plain));
    }
    println!();
    Ok(())
}

fn time(call: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    call()?;
    Ok(start.elapsed())
}
