//! A model store with a JSON Lines file for each owner.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const ALL: usize = usize::MAX;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Note {
    pub owner: String,
    pub id: String,
    pub text: String,
    /// A JSON object.
    pub labels: String,
    pub expires: Option<i64>,
}

impl Note {
    fn is_live(&self, now: i64) -> bool {
        self.expires.is_none_or(|end| now < end)
    }
}

pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = folder.into();
        Ok(Self { folder })
    }

    pub fn write(&self, note: Note) -> Result<()> {
        let _lock = self.lock()?;
        self.append(&note)
    }

    pub fn list(&self, owner: &str, now: i64) -> Result<Vec<Note>> {
        let mut notes = self.load(owner, ALL)?;
        notes.retain(|note| note.is_live(now));
        Ok(notes)
    }

    pub fn recent(&self, owner: &str, limit: usize, now: i64) -> Result<Vec<Note>> {
        let mut notes = self.load(owner, limit)?;
        if !notes.iter().all(|note| note.is_live(now)) {
            notes = self.list(owner, now)?;
            notes.drain(..notes.len().saturating_sub(limit));
        }
        Ok(notes)
    }

    /// All of the owner's notes, those with the most words of the query first.
    pub fn search(&self, owner: &str, query: &str, now: i64) -> Result<Vec<Note>> {
        let query = query.to_lowercase();
        let mut notes = self.list(owner, now)?;
        notes.sort_by_cached_key(|note| {
            let text = note.text.to_lowercase();
            Reverse(query.split_whitespace().filter(|word| text.contains(word)).count())
        });
        Ok(notes)
    }

    pub fn update(&self, new: Note) -> Result<()> {
        self.change(&new.owner, |notes| {
            if let Some(old) = notes.iter_mut().find(|old| old.id == new.id) {
                old.clone_from(&new);
            }
        })
    }

    pub fn erase(&self, owner: &str, id: &str) -> Result<()> {
        self.change(owner, |notes| notes.retain(|note| note.id != id))
    }

    pub fn erase_all(&self, owner: &str) -> Result<()> {
        self.change(owner, Vec::clear)
    }

    /// Removes what has expired.
    pub fn compact(&self, now: i64) -> Result<()> {
        for file in fs::read_dir(&self.folder)? {
            if let Some(digits) = file?.file_name().to_string_lossy().strip_suffix(".jsonl") {
                let owner = String::from_utf8(base16ct::lower::decode_vec(digits).map_err(|_| "a stray file")?)?;
                self.change(&owner, |notes| notes.retain(|note| note.is_live(now)))?;
            }
        }
        Ok(())
    }

    fn change(&self, owner: &str, edit: impl FnOnce(&mut Vec<Note>)) -> Result<()> {
        let _lock = self.lock()?;
        let mut notes = self.load(owner, ALL)?;
        edit(&mut notes);
        self.replace(owner, &notes)
    }

    /// The owner's newest notes, oldest first.
    fn load(&self, owner: &str, limit: usize) -> Result<Vec<Note>> {
        let text = self.whole_lines(owner)?;
        let newest: Vec<&str> = text.lines().rev().take(limit).collect();
        let notes = newest.into_iter().rev().map(serde_json::from_str);
        Ok(notes.collect::<serde_json::Result<_>>()?)
    }

    /// Leaves out the start of a line whose write was cut short.
    fn whole_lines(&self, owner: &str) -> Result<String> {
        let mut bytes = match fs::read(self.path(owner)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        Ok(String::from_utf8(bytes)?)
    }

    fn append(&self, note: &Note) -> Result<()> {
        let length = self.whole_lines(&note.owner)?.len();
        let mut file = File::options().create(true).append(true).open(self.path(&note.owner))?;
        file.set_len(length as u64)?;
        file.write_all(line(note)?.as_bytes())?;
        file.sync_data()?;
        if length == 0 { self.sync_folder() } else { Ok(()) }
    }

    fn replace(&self, owner: &str, notes: &[Note]) -> Result<()> {
        let draft = self.path(owner).with_extension("new");
        let mut file = File::create(&draft)?;
        file.write_all(notes.iter().map(line).collect::<Result<String>>()?.as_bytes())?;
        file.sync_data()?;
        fs::rename(draft, self.path(owner))?;
        self.sync_folder()
    }

    fn lock(&self) -> Result<File> {
        let file = File::create(self.folder.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    fn sync_folder(&self) -> Result<()> {
        Ok(File::open(&self.folder)?.sync_all()?)
    }

    fn path(&self, owner: &str) -> PathBuf {
        let digits = base16ct::lower::encode_string(owner.as_bytes());
        self.folder.join(format!("{digits}.jsonl"))
    }
}

fn line(note: &Note) -> Result<String> {
    Ok(serde_json::to_string(note)? + "\n")
}
