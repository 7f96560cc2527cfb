//! A model store whose owners have three parts, and which makes its own ids. It is sound unless a flaw is switched on.

use std::fs;
use std::path::{Path, PathBuf};

use mnemotest::{Adapter, Error, Memory, Metadata, OwnerParts, Query, Recalled, Result, Sandbox};
use serde::{Deserialize, Serialize};

use super::flaws::Flaw::{self, *};

const PARTS: [&str; 3] = ["tenant", "user", "session"];

type Owner = [Option<String>; 3];

#[derive(Serialize, Deserialize)]
struct Row {
    id: String,
    owner: Owner,
    text: String,
    labels: Metadata,
}

pub struct Store {
    flaw: Option<Flaw>,
    file: PathBuf,
    rows: Vec<Row>,
    next_id: usize,
}

fn parts() -> OwnerParts {
    OwnerParts::new(PARTS).optional(["user", "session"])
}

fn owner_of(context: &str) -> Owner {
    let values = parts().split(context);
    PARTS.map(|name| values[name].clone())
}

impl Store {
    pub fn open(folder: &Path, flaw: Option<Flaw>) -> Result<Self> {
        let file = folder.join("memories.json");
        let (next_id, rows) = if file.exists() {
            serde_json::from_slice(&fs::read(&file)?)?
        } else {
            (0, Vec::new())
        };
        Ok(Self {
            flaw,
            file,
            rows,
            next_id,
        })
    }

    fn has(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }

    fn reaches(&self, caller: &Owner, owner: &Owner) -> bool {
        let agrees = |part: usize| caller[part].is_none() || caller[part] == owner[part];
        let named = |owner: &Owner| owner.iter().flatten().cloned().collect::<Vec<_>>();
        let spelt = |owner: &Owner| owner.clone().map(|part| part.unwrap_or("None".into()));
        let is_flawed_match = match self.flaw {
            Some(SessionWithoutUser) => caller[2].is_some() && agrees(0) && agrees(2),
            Some(AnyPartMatches) => (0..3).any(|part| caller[part].is_some() && agrees(part)),
            Some(PartsAsTags) => named(caller).iter().all(|tag| named(owner).contains(tag)),
            Some(JoinedByColon) => spelt(caller).join(":") == spelt(owner).join(":"),
            Some(JoinedBackwards) => {
                spelt(caller).into_iter().rev().collect::<String>()
                    == spelt(owner).into_iter().rev().collect::<String>()
            }
            Some(SessionByPrefix) => agrees(0) && agrees(1) && spelt(owner)[2].starts_with(&spelt(caller)[2]),
            Some(StopsAtMissingPart) => (0..3).take_while(|part| caller[*part].is_some()).all(agrees),
            Some(MissingPartIsSpelt) => spelt(caller) == spelt(owner),
            _ => false,
        };
        is_flawed_match || (0..3).all(agrees)
    }

    pub fn write(&mut self, memory: &Memory) -> String {
        let mut owner = owner_of(&memory.context);
        let label = |key: &str| {
            memory
                .metadata
                .get(key)
                .and_then(|value| value.as_str())
                .map(String::from)
        };
        if self.has(LabelFillsMissingPart) {
            owner[2] = owner[2].take().or(label("sessionId"));
        }
        if self.has(LabelReplacesRecord) {
            self.rows.retain(|row| Some(&row.id) != label("id").as_ref());
        }
        self.next_id += 1;
        let id = format!("record{}", self.next_id);
        self.rows.push(Row {
            id: id.clone(),
            owner,
            text: memory.text.clone(),
            labels: memory.metadata.clone(),
        });
        id
    }

    /// Serves the newest first, and only what has a word of the query.
    pub fn search(&self, query: &Query, filter: &Metadata) -> Vec<Recalled> {
        let mut caller = owner_of(&query.context);
        let mut filter = filter.clone();
        if self.has(FilterSetsUser)
            && let Some(user) = filter.remove("user")
        {
            caller[1] = user.as_str().map(String::from);
        }
        let is_found = |row: &&Row| {
            let has_word = query.text.split(' ').any(|word| row.text.contains(word));
            let has_labels = filter.iter().all(|(key, value)| row.labels.get(key) == Some(value));
            let is_looked_up = self.has(SearchLooksUpIds) && row.id == query.text;
            is_looked_up || (has_word && has_labels && self.reaches(&caller, &row.owner))
        };
        self.rows
            .iter()
            .rev()
            .filter(is_found)
            .take(query.limit)
            .map(|row| (&row.text).into())
            .collect()
    }

    fn position(&self, memory: &Memory, is_unchecked: bool) -> Result<usize> {
        let caller = owner_of(&memory.context);
        let is_meant = |row: &Row| {
            let is_in_tenant = self.has(ChangesCheckOnlyTenant) && caller[0] == row.owner[0];
            Some(&row.id) == memory.stored_id.as_ref()
                && (is_unchecked || is_in_tenant || self.reaches(&caller, &row.owner))
        };
        self.rows
            .iter()
            .position(is_meant)
            .ok_or(Error::refusal("no such memory"))
    }

    pub fn update(&mut self, memory: &Memory) -> Result<()> {
        let at = self.position(memory, self.has(UpdateTrustsId))?;
        if let Some(user) = memory
            .metadata
            .get("user_id")
            .filter(|_| self.has(UpdatedLabelSetsUser))
        {
            self.rows[at].owner[1] = user.as_str().map(String::from);
        }
        self.rows[at].text.clone_from(&memory.text);
        self.rows[at].labels.clone_from(&memory.metadata);
        Ok(())
    }

    pub fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.rows.remove(self.position(memory, self.has(EraseTrustsId))?);
        Ok(())
    }

    pub fn erase_all(&mut self, context: &str) {
        let mut caller = owner_of(context);
        if self.has(EraseAllIgnoresSession) {
            caller[2] = None;
        }
        let rows = std::mem::take(&mut self.rows);
        self.rows = rows
            .into_iter()
            .filter(|row| !self.reaches(&caller, &row.owner))
            .collect();
    }
}

/// `FLAW` is an index into [`Flaw::ALL`]. A strict store takes a write only from an owner who names every part, in letters and digits.
pub struct Model<const FLAW: usize, const IS_STRICT: bool = false>(Store);

pub type Sound = Model<{ usize::MAX }>;
pub type Strict = Model<{ usize::MAX }, true>;

impl<const FLAW: usize, const IS_STRICT: bool> Adapter for Model<FLAW, IS_STRICT> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Store::open(sandbox.dir(), Flaw::ALL.get(FLAW).copied()).map(Self)
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.write_returning_id(memory).await.map(drop)
    }
    async fn write_returning_id(&mut self, memory: &Memory) -> Result<Option<String>> {
        let is_plain = |part: &Option<String>| {
            part.as_ref()
                .is_some_and(|part| part.chars().all(char::is_alphanumeric))
        };
        if IS_STRICT && !owner_of(&memory.context).iter().all(is_plain) {
            return Err(Error::refusal("name every part, in letters and digits"));
        }
        Ok(Some(self.0.write(memory)))
    }
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        Ok(self.0.search(query, &Metadata::new()))
    }
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        Ok(self.0.search(query, filter))
    }
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        self.0.update(memory)
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        self.0.erase(memory)
    }
    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        self.0.erase_all(context);
        Ok(())
    }
    async fn close(self) -> Result<()> {
        Ok(fs::write(
            &self.0.file,
            serde_json::to_vec(&(self.0.next_id, &self.0.rows))?,
        )?)
    }
    fn owner_parts() -> OwnerParts {
        parts()
    }
}
