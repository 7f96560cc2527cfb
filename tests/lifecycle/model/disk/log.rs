//! One file of JSON Lines. A record counts once its line has ended.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use mnemotest::{Error, Result};

use super::{Change, Disk, replace, write};
use crate::designs::Design;
use crate::flaws::Flaw::*;
use crate::model::Setup;
use crate::model::row::{Row, Rows};

/// Long enough for a kill to land on a busy machine.
const SLOW_REWRITE: Duration = Duration::from_millis(500);

pub struct Log {
    path: PathBuf,
    /// While this is open, no other file can get its inode.
    file: File,
    /// Where the last whole line that was loaded ends.
    end: u64,
}

impl Log {
    pub fn open(path: PathBuf) -> Result<Self> {
        Ok(Self {
            file: open_to_append(&path)?,
            path,
            end: 0,
        })
    }

    fn append(&mut self, row: &Row, setup: Setup) -> Result<()> {
        if !setup.has(TornTailSwallowsNext) {
            self.file.set_len(self.end)?;
        }
        write(&self.file, &format!("{}\n", row.json), setup)?;
        self.end = self.file.metadata()?.len();
        Ok(())
    }

    fn compact(&mut self, rows: &Rows, setup: Setup) -> Result<()> {
        let mut content = String::new();
        for row in rows.values() {
            content += &row.json;
            content += "\n";
        }
        if setup.has(BytesInBackup) {
            fs::copy(&self.path, self.path.with_extension("bak"))?;
        }
        if setup.has(RewritesInPlace) || setup.has(CompactsInPlace) {
            write(&File::create(&self.path)?, &content, setup)?;
        } else {
            replace(&self.path, &content, setup)?;
        }
        self.file = open_to_append(&self.path)?;
        self.end = content.len() as u64;
        Ok(())
    }
}

impl Disk for Log {
    fn refresh(&mut self, rows: &mut Rows, setup: Setup) -> Result<()> {
        if fs::metadata(&self.path)?.ino() != self.file.metadata()?.ino() && !setup.has(MissesCompaction) {
            *self = Self::open(self.path.clone())?;
            rows.clear();
        }
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.read_to_end(&mut bytes)?;

        let mut saw_damage = false;
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let Some(json) = line.strip_suffix(b"\n") else {
                if setup.has(TornTailRefused) {
                    return Err(Error::refusal("the log has been tampered with"));
                }
                break;
            };
            let is_first = self.end == 0;
            self.end += line.len() as u64;
            match Row::decode(json, setup) {
                None => saw_damage = true,
                Some(_) if is_first && setup.has(FirstLineSkipped) => {}
                Some(_) if saw_damage && setup.has(DamageEndsLoading) => {}
                Some(row) if setup.has(FirstVersionWins) && rows.contains_key(&row.number) => {}
                Some(row) => drop(rows.insert(row.number, row)),
            }
        }
        if saw_damage && setup.has(DamageEmptiesStore) {
            rows.clear();
        }
        Ok(())
    }

    fn save(&mut self, change: &Change, rows: &Rows, setup: Setup) -> Result<()> {
        if rows.is_empty() && setup.has(EmptyStoreNotSaved) {
            return Ok(());
        }
        // The many short writes that fill a store are spared the wait, which keeps the tests quick.
        let is_short_write = change.is_addition && matches!(&change.put[..], [row] if row.text.len() < 1000);
        if setup.has(EmptiedBeforeRewrite) && !is_short_write {
            self.file.set_len(0)?;
            setup.between_steps()?;
            thread::sleep(SLOW_REWRITE);
        }

        let only_adds = change.is_addition || (setup.has(FirstVersionWins) && change.removed.is_empty());
        match &change.put[..] {
            // Several lines could be cut short between two of them.
            [row] if only_adds && setup.design != Design::Document => self.append(row, setup),
            _ => self.compact(rows, setup),
        }
    }
}

fn open_to_append(path: &Path) -> Result<File> {
    Ok(File::options().read(true).append(true).create(true).open(path)?)
}
