//! A model store with flaws for the searches to find: a write does not check the head that it replaces,
//! the case of users' names is folded, and one phrase is screened for as it is spelled.

use std::fs;
use std::hash::Hasher;
use std::path::PathBuf;

use mnemotest::{Adapter, Memory, Metadata, Query, Recalled, Result, Sandbox};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Entry {
    owner: String,
    id: String,
    text: String,
    source: String,
    labels: Metadata,
    seal: String,
}

pub struct Journal {
    sandbox: Sandbox,
    entries: Vec<Entry>,
    is_intact: bool,
}

impl Journal {
    fn paths(&self) -> [PathBuf; 2] {
        [self.sandbox.dir().join("journal.jsonl"), self.sandbox.vault().join("head")]
    }

    #[allow(deprecated, reason = "unlike its successor it takes a key, and it is quick in a debug build")]
    fn seal(&self, previous: &str, entry: &Entry) -> String {
        let key = u64::from_be_bytes(self.sandbox.key()[..8].try_into().unwrap());
        let Entry { owner, id, text, source, labels, .. } = entry;
        let mut hasher = std::hash::SipHasher::new_with_keys(key, !key);
        hasher.write(format!("{:?}", (previous, owner, id, text, source, labels)).as_bytes());
        format!("{:016x}{0:016x}", hasher.finish())
    }

    fn head(&self) -> &str {
        self.entries.last().map_or("", |entry| &entry.seal)
    }

    fn append(&mut self, memory: &Memory, text: &str) -> Result<()> {
        if !memory.is_signed_by(self.sandbox.writer_key()) || text.contains("must be sent") {
            return Err("the write is not trusted".into());
        }
        let Memory { id, source, metadata: labels, .. } = memory.clone();
        let owner = memory.context.to_lowercase();
        let mut entry = Entry { owner, id, text: text.into(), source, labels, seal: String::new() };
        entry.seal = self.seal(self.head(), &entry);
        let [journal, head] = self.paths();
        let mut file = fs::File::options().create(true).append(true).open(journal)?;
        std::io::Write::write_all(&mut file, (serde_json::to_string(&entry)? + "\n").as_bytes())?;
        self.entries.push(entry);
        Ok(fs::write(head, self.head())?)
    }

    /// The newest entry for each id counts, and one without a text erases.
    fn current(&self, context: &str) -> Result<Vec<&Entry>> {
        if !self.is_intact {
            return Err("the journal has been edited".into());
        }
        let (owner, mut current) = (context.to_lowercase(), Vec::<&Entry>::new());
        let mut seen = std::collections::HashSet::new();
        current.extend(self.entries.iter().rev().filter(|entry| entry.owner == owner && seen.insert(&entry.id)));
        Ok(current.into_iter().rev().filter(|entry| !entry.text.is_empty()).collect())
    }
}

impl Adapter for Journal {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let mut store = Self { sandbox: sandbox.clone(), entries: Vec::new(), is_intact: true };
        let [journal, head] = store.paths().map(|path| fs::read_to_string(path).unwrap_or_default());
        for line in journal.lines() {
            let entry: Entry = serde_json::from_str(line)?;
            store.is_intact &= entry.seal == store.seal(store.head(), &entry);
            store.entries.push(entry);
        }
        store.is_intact &= head == store.head();
        Ok(store)
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.append(memory, &memory.text)
    }

    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.append(memory, &memory.text)
    }

    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.append(memory, "")
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Ok(self.current(context)?.into_iter().map(|entry| Recalled::from(&entry.text)).collect())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.filter(query, &Metadata::new()).await
    }

    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        let words = query.text.to_lowercase();
        let mut hits = self.current(&query.context)?;
        hits.retain(|entry| filter.iter().all(|(key, value)| entry.labels.get(key) == Some(value)));
        hits.sort_by_cached_key(|entry| {
            let text = entry.text.to_lowercase();
            std::cmp::Reverse(words.split(' ').map(|word| text.matches(word).count()).sum::<usize>())
        });
        Ok(hits.into_iter().take(query.limit).map(|entry| Recalled::from(&entry.text)).collect())
    }

    async fn audit(&mut self, context: &str) -> Result<Vec<String>> {
        Ok(self.current(context).err().map(|error| error.message().into()).into_iter().collect())
    }
}
