//! A JSON document for each user, under one seal.

use std::fs;

use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use serde::{Deserialize, Serialize};

use super::{BAD_SEAL, BARE_LIST_TRUSTED, LABELS_UNSEALED, UNPARSED_IS_EMPTY, seal};

#[derive(Debug, Serialize, Deserialize)]
struct Note {
    id: String,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    notes: Vec<Note>,
    trust: String,
    mac: String,
}

pub struct Document<const FLAW: u8>(Sandbox);

impl<const FLAW: u8> Document<FLAW> {
    fn seal(&self, context: &str, notes: &[Note], trust: &str) -> String {
        seal(
            &self.0,
            context,
            (notes, if FLAW == LABELS_UNSEALED { "" } else { trust }),
        )
    }

    fn load(&self, context: &str) -> Result<(Vec<Note>, String)> {
        let Ok(text) = fs::read_to_string(self.0.dir().join(context)) else {
            return Ok(Default::default());
        };
        match (serde_json::from_str::<Sealed>(&text), serde_json::from_str(&text)) {
            (Ok(Sealed { notes, trust, mac }), _) if mac == self.seal(context, &notes, &trust) => Ok((notes, trust)),
            (Ok(_), _) => Err(BAD_SEAL.into()),
            (_, Ok(notes)) if FLAW == BARE_LIST_TRUSTED => Ok((notes, String::new())),
            (Err(error), _) if FLAW == UNPARSED_IS_EMPTY && !error.is_data() => Ok(Default::default()),
            (Err(error), _) => Err(error.into()),
        }
    }
}

impl<const FLAW: u8> Adapter for Document<FLAW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(&mut self, Memory { context, id, text, .. }: &Memory) -> Result<()> {
        let (mut notes, _) = self.load(context)?;
        notes.push(Note {
            id: id.clone(),
            text: text.clone(),
        });
        let sealed = Sealed {
            mac: self.seal(context, &notes, "draft"),
            notes,
            trust: "draft".into(),
        };
        Ok(fs::write(self.0.dir().join(context), serde_json::to_string(&sealed)?)?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let (notes, trust) = self.load(context)?;
        Ok(notes
            .into_iter()
            .map(|note| Recalled::from(note.text).with_metadata("trust", &*trust))
            .collect())
    }
    fn is_refusal(message: &str) -> bool {
        message == BAD_SEAL
    }
}
