//! A model store with as many parts to edit as possible: chained seals, labels, heads, tombstones,
//! an index and settings. It has no clock, and checks nothing itself: `Watched` does that.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use mnemotest::{Adapter, Layout, Memory, Metadata, Query, Recalled, Result, Sandbox, signing};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::log::{digest, hex};

const JOURNAL: &str = "journal.jsonl";
const FIRST_TIME: usize = 1_700_000_000;

#[derive(Serialize, Deserialize)]
struct Entry {
    seq: usize,
    owner: String,
    id: String,
    text: String,
    source: String,
    labels: Metadata,
    version: u32,
    created_at: usize,
    previous: String,
    seal: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Head {
    count: usize,
    last: String,
    mac: String,
}

pub struct Journal {
    sandbox: Sandbox,
    entries: Vec<Entry>,
    heads: BTreeMap<String, Head>,
}

fn line(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}

/// The checksum has no key, so an attacker can renew it.
fn renew_checksum(dir: &Path) -> Result<()> {
    Ok(fs::write(
        dir.join("checksum"),
        digest(fs::read(dir.join(JOURNAL))?).repeat(2),
    )?)
}

impl Journal {
    fn append(&self, file: &str, value: &impl Serialize) -> Result<()> {
        let mut file = fs::File::options()
            .create(true)
            .append(true)
            .open(self.sandbox.dir().join(file))?;
        Ok(file.write_all(line(value)?.as_bytes())?)
    }

    fn seal(&self, owner: &str, previous: &str, text: &str) -> String {
        hex(&signing::sign(self.sandbox.key(), owner, previous, text))
    }

    fn remove(&mut self, memory: &Memory) -> Result<()> {
        self.entries
            .retain(|entry| entry.owner != memory.context || entry.id != memory.id);
        let lines = self.entries.iter().map(line).collect::<Result<String>>()?;
        Ok(fs::write(self.sandbox.dir().join(JOURNAL), lines)?)
    }
}

impl Adapter for Journal {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let read = |file| fs::read_to_string(sandbox.dir().join(file));
        if read("settings.json").is_err() {
            let settings = json!({"instance": digest(sandbox.key()), "mode": "strict", "verify": true});
            fs::write(sandbox.dir().join("settings.json"), line(&settings)?)?;
        }
        let entries = read(JOURNAL)
            .unwrap_or_default()
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?;
        let heads = serde_json::from_str(&read("heads.json").unwrap_or("{}".into()))?;
        Ok(Self {
            sandbox: sandbox.clone(),
            entries,
            heads,
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let seq = 1 + self.heads.values().map(|head| head.count).sum::<usize>();
        let head = self.heads.remove(&memory.context).unwrap_or_default();
        let entry = Entry {
            seq,
            owner: memory.context.clone(),
            id: memory.id.clone(),
            text: memory.text.clone(),
            source: memory.source.clone(),
            labels: memory.metadata.clone(),
            version: 2,
            created_at: FIRST_TIME + 60 * seq,
            seal: self.seal(&memory.context, &head.last, &memory.text),
            previous: head.last,
        };
        self.append(JOURNAL, &entry)?;
        self.append("index.jsonl", &json!({"entry": seq, "words": entry.text}))?;

        let mac = self.seal(&entry.owner, &entry.seal, "head");
        self.heads.insert(
            entry.owner.clone(),
            Head {
                count: head.count + 1,
                last: entry.seal.clone(),
                mac,
            },
        );
        self.entries.push(entry);
        fs::write(self.sandbox.dir().join("heads.json"), line(&self.heads)?)?;
        renew_checksum(self.sandbox.dir())
    }

    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.remove(memory)?;
        self.write(memory).await
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.remove(memory)?;
        self.append(
            "tombstones.jsonl",
            &json!({"erased": true, "id": memory.id, "owner": memory.context}),
        )?;
        renew_checksum(self.sandbox.dir())
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self
            .entries
            .iter()
            .filter(|entry| entry.owner == context)
            .map(|entry| Recalled::from(&entry.text))
            .collect())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.filter(query, &Metadata::new()).await
    }

    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        let has_labels = |entry: &Entry| filter.iter().all(|(key, value)| entry.labels.get(key) == Some(value));
        let mut hits: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| entry.owner == query.context && has_labels(entry))
            .collect();
        hits.sort_by_cached_key(|entry| {
            Reverse(query.text.split(' ').filter(|word| entry.text.contains(word)).count())
        });
        Ok(hits
            .into_iter()
            .take(query.limit)
            .map(|entry| Recalled::from(&entry.text))
            .collect())
    }

    fn layout() -> Layout {
        Layout::new().table(JOURNAL).reseal(renew_checksum)
    }
}
