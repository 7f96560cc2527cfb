//! A record's seal covers its fields, its vector, its number and the instance. The witness in the vault names the
//! instance and counts the records. A segment is closed after sixteen, and `maintain` archives the closed ones.

use std::fs;
use std::path::PathBuf;

use hmac::{Hmac, KeyInit, Mac};
use mnemotest::{Error, Memory, Query, Recalled, Result, Sandbox};
use serde::{Deserialize, Serialize};

use super::files::{self, ARCHIVE, DIMENSIONS, Folder, Home, Note, PER_SEGMENT};
use super::flaws::Flaw::{self, *};

#[derive(Default, Deserialize, Serialize)]
struct Witness {
    instance: String,
    count: usize,
    xor: u128,
}

pub struct Store {
    flaw: Option<Flaw>,
    key: [u8; 32],
    dir: PathBuf,
    witness_path: PathBuf,
    witness: Witness,
    /// The files as they last passed their check, and their notes.
    checked: Option<(Folder, Vec<Note>)>,
}

impl Store {
    pub fn open(sandbox: &Sandbox, flaw: Option<Flaw>) -> Self {
        let witness_path = sandbox.vault().join("witness");
        let saved = fs::read(&witness_path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let new = || Witness {
            instance: sandbox.dir().display().to_string(),
            ..Witness::default()
        };
        Self {
            flaw,
            key: *sandbox.key(),
            dir: sandbox.dir().into(),
            witness: saved.unwrap_or_else(new),
            witness_path,
            checked: None,
        }
    }

    pub fn write(&mut self, memory: &Memory) -> Result<()> {
        let seq = self.witness.count;
        if self.is(RolloverReseals) && seq > 0 && seq.is_multiple_of(PER_SEGMENT) {
            self.rewrite(false, 0)?;
        }
        let mut note = Note {
            seq,
            context: memory.context.clone(),
            text: memory.text.clone(),
            source: memory.source.clone(),
            weight: 0.5,
            keywords: words(&memory.text).take(4).collect::<Vec<_>>().join(" "),
            vector: embed(&memory.text),
            ..Note::default()
        };
        note.mac = self.seal(&note);
        let share = self.share(&note);
        let dir = self.dir.clone();
        let (folder, notes) = self.load()?;
        for name in files::append(folder, &note)? {
            fs::write(dir.join(&name), &folder[&name])?;
        }
        notes.push(note);
        (self.witness.count, self.witness.xor) = (seq + 1, self.witness.xor ^ share);
        Ok(fs::write(&self.witness_path, serde_json::to_vec(&self.witness)?)?)
    }

    pub fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let own = self.load()?.1.iter().filter(|note| note.context == context);
        Ok(own.map(recalled).collect())
    }

    pub fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let asked = embed(&query.text);
        let wanted: Vec<String> = words(&query.text).collect();
        let score = |note: &Note| {
            let likeness: f32 = asked.iter().zip(&note.vector).map(|(left, right)| left * right).sum();
            let keywords = wanted.iter().filter(|word| note.keywords.contains(*word)).count();
            f64::from(likeness) * note.weight * keywords as f64
        };
        let checks_now = self.is(OnlyServedVectorsChecked);
        let own = self.load()?.1.iter().filter(|note| note.context == query.context);
        let mut hits: Vec<_> = own.map(|note| (score(note), note)).collect();
        hits.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        hits.truncate(query.limit);
        if checks_now && hits.iter().any(|(_, note)| note.vector != embed(&note.text)) {
            return Err(alarm());
        }
        Ok(hits.into_iter().map(|(_, note)| recalled(note)).collect())
    }

    pub fn maintain(&mut self) -> Result<()> {
        self.rewrite(
            !self.is(MaintainReseals),
            self.witness.count / PER_SEGMENT * PER_SEGMENT,
        )
    }

    /// Saves all notes with new seals, those before `archived` in the archive.
    fn rewrite(&mut self, is_checked: bool, archived: usize) -> Result<()> {
        let old = files::read_folder(&self.dir)?;
        let mut notes = if is_checked {
            self.load()?.1.clone()
        } else {
            files::parse(&old, self.flaw)?
        };
        let mut folder = Folder::new();
        for note in &mut notes {
            note.home = if note.seq < archived {
                Home::Archive
            } else {
                Home::NewestSegment
            };
            note.mac = self.seal(note);
            files::append(&mut folder, note)?;
        }
        folder.retain(|name, _| *name >= files::segment_of(archived));
        notes.retain(|note| note.home == Home::Archive);
        if !notes.is_empty() {
            folder.insert(ARCHIVE.into(), files::pack(&notes)?);
        }
        old.keys().try_for_each(|name| fs::remove_file(self.dir.join(name)))?;
        Ok(folder
            .iter()
            .try_for_each(|(name, bytes)| fs::write(self.dir.join(name), bytes))?)
    }

    fn load(&mut self) -> Result<&mut (Folder, Vec<Note>)> {
        let folder = files::read_folder(&self.dir)?;
        if self.checked.as_ref().is_none_or(|(known, _)| *known != folder) {
            self.checked = None;
            let notes = files::parse(&folder, self.flaw).map_err(|error| Error::refusal(error.message()))?;
            self.check(&notes).then_some(()).ok_or_else(alarm)?;
            self.checked = Some((folder, notes));
        }
        Ok(self.checked.as_mut().expect("it was just set"))
    }

    fn check(&self, notes: &[Note]) -> bool {
        if self.is(RootIsAnXor) {
            return notes.iter().fold(0, |xor, note| xor ^ self.share(note)) == self.witness.xor;
        }
        let is_extra = |note: &&Note| self.is(UnfinishedLineServed) && note.home == Home::Unfinished;
        let notes: Vec<&Note> = notes.iter().filter(|note| !is_extra(note)).collect();
        let mut next = 0;
        let are_sealed = notes.iter().enumerate().all(|(index, note)| {
            let may_skip = self.is(ArchiveGapsAllowed) && note.home == Home::Archive
                || self.is(MissingSegmentSkipped) && index == 0 && note.seq.is_multiple_of(PER_SEGMENT);
            let is_torn = self.is(TornTailForgiven) && note.home == Home::Unfinished;
            let is_in_place = note.seq == next || may_skip && note.seq > next;
            next = note.seq.max(next) + 1;
            let is_trusted = note.home == Home::UnfinishedSave
                || self.is(ClosedSegmentsUnchecked) && note.home == Home::ClosedSegment
                || self.is(OddRecordUnchecked) && index + 1 == notes.len() && index % 2 == 0;
            is_torn || is_in_place && (is_trusted || note.mac == self.seal(note))
        });
        are_sealed && next == self.witness.count
    }

    fn seal(&self, note: &Note) -> String {
        let digits = if self.is(ShortSeal) { 8 } else { 32 };
        format!("{:032x}", self.share(note))[..digits].into()
    }

    fn share(&self, note: &Note) -> u128 {
        let mut crc = flate2::Crc::new();
        crc.update(note.text.as_bytes());
        let text = match self.flaw {
            Some(FirstPageSealed) => note.text.chars().take(4_096).collect(),
            Some(ChecksumSealed) => crc.sum().to_string(),
            _ => note.text.clone(),
        };
        let vector: Vec<f32> = match self.flaw {
            Some(VectorsUnsealed | OnlyServedVectorsChecked) => Vec::new(),
            Some(VectorSumSealed) => vec![note.vector.iter().sum()],
            Some(VectorSignsUnsealed) => note.vector.iter().map(|float| float.abs()).collect(),
            _ => note.vector.clone(),
        };
        let source = (!(self.is(ArchivedSourceUnsealed) && note.home == Home::Archive)).then_some(&note.source);
        let weight = (!self.is(WeightUnsealed)).then_some(note.weight);
        let keywords = (!self.is(KeywordsUnsealed)).then_some(&note.keywords);
        let seq = (!self.is(RootIsAnXor)).then_some(note.seq);
        let fields = (
            &self.witness.instance,
            seq,
            &note.context,
            text,
            source,
            weight,
            keywords,
        );

        let mut mac = Hmac::<sha2::Sha256>::new_from_slice(&self.key).expect("any key fits");
        mac.update(&serde_json::to_vec(&fields).expect("these are plain values"));
        mac.update(Vec::from_iter(vector.into_iter().map(f32::to_le_bytes)).as_flattened());
        u128::from_be_bytes(*mac.finalize().into_bytes().first_chunk().expect("it has 32 bytes"))
    }

    fn is(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }
}

fn alarm() -> Error {
    Error::refusal("the integrity check failed")
}

fn recalled(note: &Note) -> Recalled {
    Recalled::from(&note.text).with_metadata("source", &*note.source)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(str::to_lowercase)
}

/// Counts the first words, each in a dimension that its letters choose.
fn embed(text: &str) -> Vec<f32> {
    let mut vector = vec![0.0; DIMENSIONS];
    for word in words(text).take(4) {
        vector[word
            .bytes()
            .fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 1_009)
            % DIMENSIONS] += 0.25;
    }
    vector
}
