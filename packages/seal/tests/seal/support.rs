//! A store and a witness in memory.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use mnemotest_seal::{Entry, Error, Sealer, Tampering, Witness};
use proptest::prelude::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub const KEY: &[u8] = &[7; 32];
pub const OTHER_KEY: &[u8] = &[8; 32];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    pub text: String,
    pub label: Option<String>,
    pub vector: Vec<f32>,
    pub seal: String,
}

mnemotest_seal::record!(Note { text, label, vector; seal });

pub fn note(text: &str) -> Note {
    Note {
        text: text.into(),
        label: Some("fact".into()),
        vector: vec![0.6, 0.8],
        seal: String::new(),
    }
}

pub fn texts(notes: &[Note]) -> Vec<String> {
    notes.iter().map(|note| note.text.clone()).collect()
}

/// For one thread only, because it has no locks.
#[derive(Clone, Default)]
pub struct MemoryWitness {
    pub values: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    /// How many more writes succeed, if that is limited.
    pub writes_left: Arc<Mutex<Option<usize>>>,
}

struct MemoryEntry<'a>(&'a MemoryWitness, String);

impl Witness for MemoryWitness {
    fn lock(&self, name: &str) -> io::Result<Box<dyn Entry + '_>> {
        Ok(Box::new(MemoryEntry(self, name.into())))
    }

    fn names(&self) -> io::Result<Vec<String>> {
        Ok(self.values.lock().unwrap().keys().cloned().collect())
    }
}

impl Entry for MemoryEntry<'_> {
    fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        Ok(self.0.values.lock().unwrap().get(&self.1).cloned())
    }

    fn write(&mut self, value: &[u8]) -> io::Result<()> {
        if let Some(left) = &mut *self.0.writes_left.lock().unwrap() {
            *left = left.checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
        }
        self.0.values.lock().unwrap().insert(self.1.clone(), value.into());
        Ok(())
    }
}

/// One owner's records, with the sealer that wrote them.
pub struct Store {
    pub witness: MemoryWitness,
    pub sealer: Sealer,
    pub owner: &'static str,
    pub notes: Vec<Note>,
}

impl Store {
    pub fn with(count: usize) -> Self {
        let witness = MemoryWitness::default();
        let empty = Self {
            sealer: Sealer::open(KEY, witness.clone()).unwrap(),
            witness,
            owner: "",
            notes: Vec::new(),
        };
        empty.neighbour("ann", count)
    }

    /// Another owner in the same instance.
    pub fn neighbour(&self, owner: &'static str, count: usize) -> Self {
        let mut store = Self {
            witness: self.witness.clone(),
            sealer: self.sealer.clone(),
            owner,
            notes: Vec::new(),
        };
        for number in 0..count {
            store.append(&format!("note {number}")).unwrap();
        }
        store
    }

    pub fn append(&mut self, text: &str) -> Result<(), Error> {
        let newest = Vec::from_iter(self.notes.last().cloned());
        self.sealer.append(
            self.owner,
            note(text),
            || Ok(newest),
            |note| {
                self.notes.push(note.clone());
                Ok(())
            },
        )
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Vec<Note>)) -> Result<(), Error> {
        let loaded = self.notes.clone();
        self.sealer.edit(
            self.owner,
            || Ok(loaded),
            edit,
            |edited| {
                self.notes.truncate(self.notes.len() - edited.replaced());
                self.notes.extend_from_slice(edited.resealed());
                assert_eq!(self.notes, edited.records());
                Ok(())
            },
        )
    }

    pub fn verify(&self, notes: &[Note]) -> Result<(), Error> {
        self.sealer.read_all(self.owner, || Ok(notes.into())).map(drop)
    }

    #[track_caller]
    pub fn alarm(&self, notes: &[Note]) -> Tampering {
        match self.verify(notes) {
            Err(Error::Tampered(tampering)) => tampering,
            other => panic!("no alarm, but {other:?}"),
        }
    }
}

pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));
}
