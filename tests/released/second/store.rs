//! A model store with a sealed file for each owner. It has a flaw for the search to find: an update ends a note's expiry.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use mnemotest_seal::{Edited, FileWitness, Sealer};
use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Note {
    pub id: String,
    pub text: String,
    pub source: String,
    pub vector: Vec<f32>,
    pub expires: Option<u64>,
    pub seal: String,
}

mnemotest_seal::record!(Note { id, text, source, vector, expires; seal });

#[derive(Clone)]
pub struct Store {
    pub folder: PathBuf,
    pub sealer: Sealer,
}

impl Store {
    pub fn open(folder: &Path, key: &[u8], witness: &Path) -> Result<Self> {
        Ok(Self { folder: folder.into(), sealer: Sealer::open(key, FileWitness::open(witness)?)? })
    }

    pub fn list(&self, owner: &str) -> Result<Vec<Note>> {
        self.sealer.read_all(owner, || self.load(owner))
    }

    pub fn add(&self, owner: &str, note: Note) -> Result<()> {
        let save = |note: &Note| self.save(owner, &[self.load(owner)?, vec![note.clone()]].concat());
        self.sealer.append(owner, note, || self.load(owner), save)
    }

    pub fn update(&self, owner: &str, new: Note) -> Result<()> {
        self.change(owner, |notes| {
            if let Some(old) = notes.iter_mut().find(|old| old.id == new.id) {
                *old = Note { expires: None, ..new };
            }
        })
    }

    pub fn change(&self, owner: &str, edit: impl FnOnce(&mut Vec<Note>)) -> Result<()> {
        self.sealer.edit(owner, || self.load(owner), edit, |edited: &Edited<Note>| self.save(owner, edited.records()))
    }

    pub fn owners(&self) -> Result<Vec<String>> {
        let in_names = || {
            let mut owners = Vec::new();
            for file in fs::read_dir(&self.folder)? {
                if let Some(digits) = file?.file_name().to_string_lossy().strip_suffix(".jsonl") {
                    owners.push(String::from_utf8(base16ct::lower::decode_vec(digits).map_err(|_| "a stray file")?)?);
                }
            }
            Result::Ok(owners)
        };
        Ok(self.sealer.read_owners(in_names)?.into_iter().collect())
    }

    pub fn load(&self, owner: &str) -> Result<Vec<Note>> {
        let text = match fs::read_to_string(self.path(owner)) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text?,
        };
        Ok(text.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?)
    }

    pub fn save(&self, owner: &str, notes: &[Note]) -> Result<()> {
        let lines = notes.iter().map(|note| serde_json::to_string(note).map(|line| line + "\n"));
        let draft = self.path(owner).with_extension("new");
        fs::write(&draft, lines.collect::<serde_json::Result<String>>()?)?;
        Ok(fs::rename(draft, self.path(owner))?)
    }

    fn path(&self, owner: &str) -> PathBuf {
        self.folder.join(base16ct::lower::encode_string(owner.as_bytes()) + ".jsonl")
    }
}
