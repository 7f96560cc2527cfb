//! The settings beside the database, the witness in the vault, and the key that follows from them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use mnemotest::{Result, Sandbox};
use serde::{Deserialize, Serialize};

use super::DATABASE;
use super::seals::{Sealer, mac};
use crate::flaws::{Flaw::*, Switch};

pub const KEY_FILE: &str = "store.key";
const SETTINGS: &str = "settings.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    pub verify: bool,
    /// Records up to this number were imported without seals.
    pub imported_up_to: i64,
    pub salt: String,
    seal: String,
}

impl Settings {
    pub fn load(dir: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&fs::read(dir.join(SETTINGS))?)?)
    }

    fn seal(&self, key: &str, flaw: Switch) -> String {
        let verify = self.verify || flaw.is(SettingsUnsealed);
        let imported_up_to = if flaw.is(WatermarkUnsealed) {
            0
        } else {
            self.imported_up_to
        };
        mac(
            key,
            &["settings", &verify.to_string(), &imported_up_to.to_string(), &self.salt],
        )
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Witness {
    instance: String,
    /// How often each context has changed.
    pub changes: BTreeMap<String, i64>,
    // Only flaws use the rest.
    pub last_writer: String,
    pub alarmed: Vec<String>,
    key_fingerprint: String,
    closed_at: Option<SystemTime>,
}

pub struct Files {
    pub is_new: bool,
    pub settings: Settings,
    pub witness: Witness,
    pub sealer: Sealer,
    witness_path: PathBuf,
    database_path: PathBuf,
}

impl Files {
    pub fn open(sandbox: &Sandbox, flaw: Switch) -> Result<Self> {
        let dir = sandbox.dir();
        let database_path = sandbox.dir().join(DATABASE);
        let witness_path = if flaw.is(WitnessBesideData) {
            dir
        } else {
            sandbox.vault()
        }
        .join("witness.json");
        let is_new = !witness_path.exists() || flaw.is(MissingStoreStartsAfresh) && !database_path.exists();
        let mut witness = match is_new {
            true => Witness {
                instance: mac("", &[&dir.to_string_lossy()]),
                ..Witness::default()
            },
            false => serde_json::from_slice(&fs::read(&witness_path)?)?,
        };
        let key = key(sandbox, &mut witness, is_new, flaw)?;
        if is_new {
            let mut settings = Settings {
                verify: true,
                salt: mac(&key, &["salt"]),
                ..Settings::default()
            };
            settings.seal = settings.seal(&key, flaw);
            fs::write(dir.join(SETTINGS), serde_json::to_vec(&settings)?)?;
        }
        let mut settings = match (Settings::load(dir), dir.join(SETTINGS).exists()) {
            (Ok(settings), _) if settings.seal == settings.seal(&key, flaw) => settings,
            (Err(_), false) if flaw.is(MissingSettingsCheckNothing) => Settings::default(),
            (Err(_), true) if flaw.is(BrokenSettingsCheckNothing) => Settings::default(),
            _ => return Err("the settings are not as they were sealed".into()),
        };
        if flaw.is(FileTimeTrusted) && !is_new && witness.closed_at == Some(database_path.metadata()?.modified()?) {
            settings.verify = false;
        }
        let key = match flaw.0 {
            Some(RecordsUnkeyed) => String::new(),
            Some(RecordsSalted) => settings.salt.clone(),
            _ => key,
        };
        let files = Self {
            is_new,
            settings,
            witness,
            sealer: Sealer { key, flaw },
            witness_path,
            database_path,
        };
        if is_new {
            files.save_witness()?;
        }
        Ok(files)
    }

    pub fn save_witness(&self) -> Result<()> {
        Ok(fs::write(&self.witness_path, serde_json::to_vec(&self.witness)?)?)
    }

    pub fn close(&mut self) -> Result<()> {
        if self.sealer.flaw.is(FileTimeTrusted) {
            self.witness.closed_at = Some(self.database_path.metadata()?.modified()?);
            self.save_witness()?;
        }
        Ok(())
    }
}

fn key(sandbox: &Sandbox, witness: &mut Witness, is_new: bool, flaw: Switch) -> Result<String> {
    let secret = sandbox.key().escape_ascii().to_string();
    let own = mac(&secret, &[&witness.instance]);
    Ok(match flaw.0 {
        Some(KeyInTheCode) => "change me".into(),
        Some(InstanceUnbound) => secret,
        Some(KeyBesideData | PinnedKeyBesideData) => {
            let path = sandbox.dir().join(KEY_FILE);
            if is_new && !path.exists() {
                fs::write(&path, own)?;
            }
            let key = fs::read_to_string(path)?;
            if is_new {
                witness.key_fingerprint = mac(&key, &[]);
            }
            if flaw.is(PinnedKeyBesideData) && witness.key_fingerprint != mac(&key, &[]) {
                return Err("this is another store's key".into());
            }
            key
        }
        _ => own,
    })
}
