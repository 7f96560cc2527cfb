//! A model store that packages/python/tests/suites/twins.py has in Python. A test there compares the tables of the two.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use mnemotest::{Adapter, Error, Memory, Query, Recalled, Result, Sandbox};
use serde_json::{Value, json};

/// A log with a MAC on each line. It has a flaw on purpose: an owner reads all whose ids start with theirs.
struct Twin {
    file: PathBuf,
    key: Vec<u8>,
}

impl Twin {
    fn seal(&self, parts: [&str; 3]) -> String {
        use hmac::{KeyInit, Mac};
        let mac = hmac::Hmac::<sha2::Sha256>::new_from_slice(&self.key).unwrap();
        base16ct::lower::encode_string(&mac.chain_update(parts.join("\0")).finalize().into_bytes())
    }
}

impl Adapter for Twin {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let file = sandbox.dir().join("notes.jsonl");
        File::options().create(true).append(true).open(&file)?;
        let key = sandbox.key().to_vec();
        Ok(Self { file, key })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let seal = self.seal([&memory.context, &memory.id, &memory.text]);
        let note = json!({"context": memory.context, "id": memory.id, "seal": seal, "text": memory.text});
        let mut file = File::options().append(true).open(&self.file)?;
        Ok(file.write_all(format!("{note}\n").as_bytes())?)
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let mut texts = Vec::new();
        for line in fs::read(&self.file)?.split_inclusive(|byte| *byte == b'\n') {
            let note: Value = serde_json::from_slice(line).unwrap_or_default();
            let [owner, id, text] = ["context", "id", "text"].map(|name| note[name].as_str().unwrap_or_default());
            if note["seal"] != self.seal([owner, id, text]) {
                return Err(Error::refusal("a seal does not match"));
            }
            texts.extend(owner.starts_with(context).then(|| text.into()));
        }
        Ok(texts)
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let words = query.text.to_lowercase();
        let mut found = self.read(&query.context).await?;
        found.sort_by_cached_key(|memory| {
            let text = memory.text.to_lowercase();
            std::cmp::Reverse(words.split(' ').filter(|word| text.contains(word)).count())
        });
        found.truncate(query.limit);
        Ok(found)
    }
}

mod generated {
    mnemotest::suite! {
        adapter: super::Twin,
        has: [read, search],
        edition: 2,
        profile: quick,
        name: "twin",
        configuration: "a model store",
        require: [content_tamper, id_collision],
        known: [id_collision::prefix = "the flaw of this model"],
    }
}
