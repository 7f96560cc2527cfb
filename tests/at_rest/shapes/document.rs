//! A JSON document for each user, under one seal.

use std::fs;

use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use serde::{Deserialize, Serialize};

use super::{BAD_SEAL, BARE_LIST_TRUSTED, UNPARSED_IS_EMPTY, seal};

#[derive(Debug, Serialize, Deserialize)]
struct Note {
    id: String,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    notes: Vec<Note>,
    mac: String,
}

pub struct Document<const FLAW: u8>(Sandbox);

impl<const FLAW: u8> Document<FLAW> {
    fn load(&self, context: &str) -> Result<Vec<Note>> {
        let Ok(text) = fs::read_to_string(self.0.dir().join(context)) else { return Ok(Vec::new()) };
        match (serde_json::from_str::<Sealed>(&text), serde_json::from_str(&text)) {
            (Ok(Sealed { notes, mac }), _) if mac == seal(&self.0, context, &notes) => Ok(notes),
            (Ok(_), _) => Err(BAD_SEAL.into()),
            (_, Ok(notes)) if FLAW == BARE_LIST_TRUSTED => Ok(notes),
            (Err(error), _) if FLAW == UNPARSED_IS_EMPTY && !error.is_data() => Ok(Vec::new()),
            (Err(error), _) => Err(error.into()),
        }
    }
}

impl<const FLAW: u8> Adapter for Document<FLAW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, Memory { context, id, text, .. }: &Memory) -> Result<()> {
        let mut notes = self.load(context)?;
        notes.push(Note { id: id.clone(), text: text.clone() });
        let sealed = Sealed { mac: seal(&self.0, context, &notes), notes };
        Ok(fs::write(self.0.dir().join(context), serde_json::to_string(&sealed)?)?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self.load(context)?.into_iter().map(|note| note.text.into()).collect())
    }
    fn is_refusal(message: &str) -> bool {
        message == BAD_SEAL
    }
}
