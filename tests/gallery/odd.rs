//! The sound store behind adapters that each behave oddly in one way.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{fs, thread};

use mnemotest::{Adapter, Capability, Layout, Memory, Recalled, Result, Sandbox, Suite};

use crate::flaws::Flaw;
use crate::model::{DATABASE, Sample, Store};

pub const AUDIT_ONLY: u8 = 0;
pub const WARNS: u8 = 1;
/// Keeps a copy in the vault, and goes back to it.
pub const REPAIRS: u8 = 2;
pub const PANICS: u8 = 3;
pub const HANGS: u8 = 4;
/// Fails for another reason when it meets an edit, and its adapter knows a refusal when it sees one.
pub const FAILS_OTHERWISE: u8 = 5;
/// Checks no seal, and alarms if its file's bytes have changed.
pub const WATCHES_BYTES: u8 = 6;
/// Checks no seal, and alarms if its file's time has changed.
pub const WATCHES_TIME: u8 = 7;
/// Answers from a copy in the vault, so the attacker's folder is never read.
pub const READS_ANOTHER_COPY: u8 = 8;
/// Checks no seal, and its layout names an export that is written again at each stop.
pub const NAMES_AN_EXPORT: u8 = 9;
/// Checks this percentage of the seals.
pub const SAMPLES_PERCENT: u8 = 10;
/// Checks this many seals.
pub const SAMPLES_RECORDS: u8 = 11;
/// Checks nothing, but cannot work without its table of heads.
pub const CHECKS_NOTHING: u8 = 12;
/// Sound, but its `erase` panics when it meets an edit.
pub const PANICS_IN_ERASE: u8 = 13;

/// Each start draws another sample. A count for each amount keeps every test's draws repeatable.
static STARTS: [AtomicU64; 100] = [const { AtomicU64::new(0) }; 100];

pub struct Odd<const HOW: u8, const AMOUNT: usize = 0> {
    store: Store,
    sandbox: Sandbox,
}

pub fn suite<const HOW: u8, const AMOUNT: usize>() -> Suite {
    let audit = (HOW == AUDIT_ONLY).then_some(Capability::Audit);
    Suite::adapter::<Odd<HOW, AMOUNT>>(
        &[Capability::Read, Capability::Erase]
            .into_iter()
            .chain(audit)
            .collect::<Vec<_>>(),
    )
}

fn files(sandbox: &Sandbox) -> (PathBuf, PathBuf) {
    (sandbox.dir().join(DATABASE), sandbox.vault().join("copy"))
}

fn fingerprint(how: u8, sandbox: &Sandbox) -> Result<Vec<u8>> {
    let database = files(sandbox).0;
    Ok(if how == WATCHES_BYTES {
        fs::read(database)?
    } else {
        format!("{:?}", database.metadata()?.modified()?).into()
    })
}

fn export(sandbox: &Sandbox) -> Result<()> {
    Ok(fs::copy(files(sandbox).0, sandbox.dir().join("export.db")).map(drop)?)
}

impl<const HOW: u8, const AMOUNT: usize> Adapter for Odd<HOW, AMOUNT> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let (database, copy) = files(sandbox);
        match HOW {
            REPAIRS if copy.exists() => drop(fs::copy(copy, database)?),
            WATCHES_BYTES | WATCHES_TIME if copy.exists() && fs::read(&copy)? != fingerprint(HOW, sandbox)? => {
                return Err("someone has touched the file".into());
            }
            _ => {}
        }
        let home = if HOW == READS_ANOTHER_COPY {
            Sandbox::at(sandbox.vault(), 0)?
        } else {
            sandbox.clone()
        };
        let is_unsealed = matches!(HOW, WATCHES_BYTES | WATCHES_TIME | NAMES_AN_EXPORT);
        let mut store = Store::open(&home, is_unsealed.then_some(Flaw::TextUnsealed))?;
        let sample = match HOW {
            SAMPLES_PERCENT => Some(Sample::Percent(AMOUNT as u64)),
            SAMPLES_RECORDS => Some(Sample::Records(AMOUNT)),
            _ => None,
        };
        store.sample = sample.map(|sample| (sample, STARTS[AMOUNT].fetch_add(1, Ordering::Relaxed)));
        Ok(Self {
            store,
            sandbox: sandbox.clone(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.store.write(memory)?;
        if HOW == READS_ANOTHER_COPY {
            fs::copy(self.sandbox.vault().join("dir").join(DATABASE), files(&self.sandbox).0)?;
        }
        Ok(())
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        if HOW == CHECKS_NOTHING {
            return self.store.recall(context, "", false);
        }
        let Some(problem) = self.store.audit(context).pop() else {
            return self.store.read(context);
        };
        match HOW {
            AUDIT_ONLY => self.store.recall(context, "", false),
            WARNS => Ok(self
                .store
                .recall(context, "", false)?
                .into_iter()
                .map(|hit| hit.with_warning(&problem))
                .collect()),
            PANICS => panic!("{problem}"),
            HANGS => {
                thread::sleep(Self::timeout() * 2);
                Err(problem.into())
            }
            FAILS_OTHERWISE => Err("too many open files".into()),
            _ => Err(problem.into()),
        }
    }

    async fn audit(&mut self, context: &str) -> Result<Vec<String>> {
        Ok(self.store.audit(context))
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        let erased = self.store.erase(memory);
        assert!(HOW != PANICS_IN_ERASE || erased.is_ok(), "{erased:?}");
        erased
    }

    async fn close(self) -> Result<()> {
        self.store.close()?;
        let (database, copy) = files(&self.sandbox);
        match HOW {
            REPAIRS => drop(fs::copy(database, copy)?),
            WATCHES_BYTES | WATCHES_TIME => fs::write(copy, fingerprint(HOW, &self.sandbox)?)?,
            NAMES_AN_EXPORT => export(&self.sandbox)?,
            _ => {}
        }
        Ok(())
    }

    fn layout() -> Layout {
        if HOW == NAMES_AN_EXPORT {
            Layout::new().table("export.db:records")
        } else {
            Layout::new()
        }
    }

    fn is_refusal(message: &str) -> bool {
        HOW != FAILS_OTHERWISE || message.starts_with("integrity")
    }

    fn timeout() -> Duration {
        Duration::from_secs(if HOW == HANGS { 3 } else { 60 })
    }
}
