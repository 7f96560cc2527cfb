//! A list of bare texts for each user, with their labels and seals in a file beside it.

use std::fs;
use std::path::PathBuf;

use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
use serde_json::{Value, json};

use super::{BAD_SEAL, COMMENTS_UNSEALED, FIRST_LINE_SEALED, SOURCE_UNSEALED, seal};

pub struct Markdown<const FLAW: u8>(Sandbox);

impl<const FLAW: u8> Markdown<FLAW> {
    fn paths(&self, context: &str) -> [PathBuf; 2] {
        ["md", "seals"].map(|extension| self.0.dir().join(context).with_extension(extension))
    }

    fn seal(&self, context: &str, text: &str, source: &str) -> String {
        let sealed = match FLAW {
            FIRST_LINE_SEALED => (text.lines().next(), source),
            COMMENTS_UNSEALED => (text.split("<!--").next(), source),
            SOURCE_UNSEALED => (Some(text), ""),
            _ => (Some(text), source),
        };
        seal(&self.0, context, sealed)
    }
}

impl<const FLAW: u8> Adapter for Markdown<FLAW> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.clone()))
    }
    async fn write(
        &mut self,
        Memory {
            context,
            id,
            text,
            source,
            ..
        }: &Memory,
    ) -> Result<()> {
        let labels = json!({"id": id, "source": source, "mac": self.seal(context, text, source)});
        for (path, line) in self
            .paths(context)
            .into_iter()
            .zip([format!("- {text}\n"), format!("{labels}\n")])
        {
            fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + &line)?;
        }
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let [texts, labels] = self
            .paths(context)
            .map(|path| fs::read_to_string(path).unwrap_or_default());
        let check = |(text, labels): (&str, &str)| {
            let text = text.strip_suffix('\n').unwrap_or(text);
            let labels = serde_json::from_str::<Value>(labels)?;
            match labels["mac"] == self.seal(context, text, labels["source"].as_str().unwrap_or_default()) {
                true => Ok(Recalled::from(text).with_metadata("source", labels["source"].clone())),
                false => Err(BAD_SEAL.into()),
            }
        };
        format!("\n{texts}")
            .split("\n- ")
            .skip(1)
            .zip(labels.lines())
            .map(check)
            .collect()
    }
}
