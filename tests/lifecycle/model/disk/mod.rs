//! The shapes in which rows are saved.

mod files;
mod log;
mod tables;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use mnemotest::Result;

use super::row::{Row, Rows};
use super::{Interruption, Setup};
use crate::designs::Design;
use crate::flaws::Flaw::*;

pub const LOG: &str = "memories.jsonl";
/// All replacements in a folder share one temporary file, so that the next overwrites what a kill left.
const TEMPORARY: &str = "next.tmp";

pub struct Change {
    pub put: Vec<Row>,
    pub removed: Vec<u32>,
    /// It replaces and removes nothing.
    pub is_addition: bool,
    /// It comes from `erase_all`.
    pub is_bulk: bool,
}

impl Change {
    pub fn new(put: Vec<Row>, removed: Vec<u32>) -> Self {
        Self {
            put,
            removed,
            is_addition: false,
            is_bulk: false,
        }
    }
}

pub trait Disk: Send {
    /// Loads what `rows` lacks.
    fn refresh(&mut self, rows: &mut Rows, setup: Setup) -> Result<()>;

    /// Saves a change that `rows` has already.
    fn save(&mut self, change: &Change, rows: &Rows, setup: Setup) -> Result<()>;
}

pub fn open(folder: &Path, setup: Setup) -> Result<Box<dyn Disk>> {
    Ok(match setup.design {
        Design::InMemory => Box::new(Nowhere),
        Design::Files => Box::new(files::Files(folder.into())),
        Design::Tables => Box::new(tables::Tables::open(folder)?),
        _ => Box::new(log::Log::open(folder.join(LOG))?),
    })
}

struct Nowhere;

impl Disk for Nowhere {
    fn refresh(&mut self, _: &mut Rows, _: Setup) -> Result<()> {
        Ok(())
    }

    fn save(&mut self, _: &Change, _: &Rows, _: Setup) -> Result<()> {
        Ok(())
    }
}

/// Gives a file all of its new content, or none.
pub fn replace(path: &Path, content: &str, setup: Setup) -> Result<()> {
    let temporary = path.with_file_name(TEMPORARY);
    let file = if setup.has(LeftoverBlocksWrites) {
        File::create_new(&temporary)
    } else {
        File::create(&temporary)
    };
    write(&file?, content, setup)?;
    Ok(fs::rename(temporary, path)?)
}

fn write(mut file: &File, content: &str, setup: Setup) -> Result<()> {
    if setup.interruption == Some(Interruption::MidWrite) {
        file.write_all(&content.as_bytes()[..content.len() / 2])?;
        return Err("interrupted".into());
    }
    Ok(file.write_all(content.as_bytes())?)
}
