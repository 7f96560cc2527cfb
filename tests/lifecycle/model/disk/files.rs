//! A file for each row.

use std::fs;
use std::path::PathBuf;

use mnemotest::Result;

use super::{Change, Disk, TEMPORARY, replace};
use crate::flaws::Flaw::UpdateRemovesFirst;
use crate::model::Setup;
use crate::model::row::{Row, Rows};

pub struct Files(pub PathBuf);

impl Files {
    fn path(&self, number: u32) -> PathBuf {
        self.0.join(format!("{number}.json"))
    }
}

impl Disk for Files {
    fn refresh(&mut self, rows: &mut Rows, setup: Setup) -> Result<()> {
        for entry in fs::read_dir(&self.0)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                let row = Row::decode(&fs::read(&path)?, setup).filter(|row| self.path(row.number) == path);
                rows.extend(row.map(|row| (row.number, row)));
            }
        }
        Ok(())
    }

    fn save(&mut self, change: &Change, _: &Rows, setup: Setup) -> Result<()> {
        for row in &change.put {
            if setup.has(UpdateRemovesFirst) && !change.is_addition {
                fs::remove_file(self.path(row.number))?;
            }
            replace(&self.path(row.number), &row.json, setup)?;
        }
        // What an interrupted change left may hold the text that is being erased.
        let leftover = self.0.join(TEMPORARY);
        for path in change.removed.iter().map(|number| self.path(*number)).chain([leftover]) {
            if path.exists() {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
