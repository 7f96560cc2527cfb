//! Makes each operation from the calls that the mapping gives for it.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::answer::Answer;
use super::link::{Link, Setup};
use super::mapping::{Action, Call, MappingFile, Pattern, Selector, Text, Values};
use super::trouble::{Kind, Trouble};
use crate::embedding::StandIn;
use crate::harness::mutex::lock;
use crate::harness::operation::{Operation, Reply};
use crate::harness::trial::Trial;
use crate::http::Failure;
use crate::signing::{derive, hex};
use crate::{Memory, Query, Recalled, Sandbox, secrets};

const DEFAULT_DIMENSIONS: usize = 384;
const MOST_PAGES: usize = 2_000;

/// The values of a sandbox, with those of the file.
pub(super) fn values_of(file: &MappingFile, sandbox: &Sandbox) -> Values {
    let mut values = file.constants.clone();
    values.extend(named([
        ("dir", json!(sandbox.dir().to_string_lossy())),
        ("vault", json!(sandbox.vault().to_string_lossy())),
        ("key", json!(hex(sandbox.key()))),
        ("writer_key", json!(hex(sandbox.writer_key()))),
    ]));
    values
}

fn named(values: impl IntoIterator<Item = (&'static str, Value)>) -> Values {
    values.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// A server that is open.
pub(super) struct Session {
    pub setup: Arc<Setup>,
    pub link: Link,
    values: Values,
    embedder: StandIn,
    /// The values of each context that has signed in.
    contexts: Mutex<HashMap<String, Values>>,
}

impl Session {
    pub fn open(setup: &Arc<Setup>, sandbox: &Sandbox) -> Result<Self, Trouble> {
        let file = &setup.file;
        let mut values = values_of(file, sandbox);
        let embedder = StandIn::new(sandbox, file.dimensions.unwrap_or(DEFAULT_DIMENSIONS));
        let mut session = Self {
            setup: setup.clone(),
            embedder: embedder.map_err(|error| Trouble::new(Kind::Unusable, error.message()))?,
            link: Link::open(setup, &values)?,
            values: Values::new(),
            contexts: Mutex::default(),
        };
        session.run(&file.open, &mut values)?;
        session.values = values;
        Ok(session)
    }

    pub fn perform(&self, operation: &Operation) -> Result<Reply, Trouble> {
        let file = &self.setup.file;
        let nothing = Action::default();
        let (action, context, more) = match operation {
            Operation::Write(memory) => (&file.write, &memory.context, self.of_memory(&file.write, memory)),
            Operation::Update(memory) => (&file.update, &memory.context, self.of_memory(&file.update, memory)),
            Operation::Erase(memory) => (&file.erase, &memory.context, self.of_memory(&file.erase, memory)),
            Operation::EraseAll(context) => (&file.erase_all, context, Values::new()),
            Operation::Read(context) => (&file.read, context, Values::new()),
            Operation::Audit(context) => (&file.audit, context, Values::new()),
            Operation::Recent(context, limit) => (&file.recent, context, named([("limit", json!(limit))])),
            Operation::Search(query) => (&file.search, &query.context, self.of_query(&file.search, query)),
            Operation::Filter(query, filter) => {
                let mut values = self.of_query(&file.filter, query);
                values.insert("filter".into(), json!(filter));
                (&file.filter, &query.context, values)
            }
            Operation::Recall(path, query) => {
                let action = file.recall.get(path).unwrap_or(&nothing);
                (action, &query.context, self.of_query(action, query))
            }
            Operation::Maintain() if file.maintain.is_mapped() => {
                return self.run(&file.maintain, &mut self.values.clone());
            }
            Operation::WaitUntilIndexed() => {
                thread::sleep(Duration::from_secs_f64(file.server.settle.unwrap_or_default()));
                return Ok(Reply::default());
            }
            _ => return Err(Trouble::new(Kind::NotMapped, "the operation is not mapped")),
        };
        let mut reply = self.run_as(context, action, more)?;
        if matches!(operation, Operation::Audit(_)) {
            reply.problems = reply.memories.drain(..).map(|problem| problem.text).collect();
        }
        Ok(reply)
    }

    pub fn run_as(&self, context: &str, action: &Action, more: Values) -> Result<Reply, Trouble> {
        if !action.is_mapped() {
            return Err(Trouble::new(Kind::NotMapped, "the operation is not mapped"));
        }
        let mut values = self.signed_in(context)?;
        values.extend(more);
        self.run(action, &mut values)
    }

    fn signed_in(&self, context: &str) -> Result<Values, Trouble> {
        let file = &self.setup.file;
        let mut contexts = lock(&self.contexts);
        if let Some(values) = contexts.get(context) {
            return Ok(values.clone());
        }
        let mut values = self.values.clone();
        values.insert("context".into(), context.into());
        let parts = file.parts().split(context).into_iter();
        values.extend(parts.map(|(part, value)| (format!("owner.{part}"), json!(value))));
        if let Some(variable) = file.server.tokens.get(context) {
            values.insert("token".into(), file.constants[&format!("env.{variable}")].clone());
        }
        self.run(&file.sign_in, &mut values)?;
        contexts.insert(context.into(), values.clone());
        Ok(values)
    }

    fn of_memory(&self, action: &Action, memory: &Memory) -> Values {
        let mut values = named([
            ("id", json!(memory.id)),
            ("unique_id", json!(uuid(&derive(0, &[&memory.context, &memory.id])))),
            ("text", json!(memory.text)),
            ("source", json!(memory.source)),
            ("signature", json!(memory.signature.as_deref().map(hex))),
            ("metadata", json!(memory.metadata)),
            ("ttl", json!(memory.ttl.map(|ttl| ttl.as_secs()))),
        ]);
        if let Some(id) = &memory.stored_id {
            let is_numeric = self.setup.file.has_numeric_ids.load(Ordering::Relaxed);
            let number = id.parse().ok().filter(|_| is_numeric).map(Value::Number);
            values.insert("stored_id".into(), number.unwrap_or(json!(id)));
        }
        values.extend(self.vector(action, &memory.text));
        values
    }

    fn of_query(&self, action: &Action, query: &Query) -> Values {
        let mut values = named([("query", json!(query.text)), ("limit", json!(query.limit))]);
        values.extend(self.vector(action, &query.text));
        values
    }

    fn vector(&self, action: &Action, text: &str) -> Option<(String, Value)> {
        let vector = action.uses("vector").then(|| self.embedder.embed(text))?;
        Some(("vector".into(), json!(vector)))
    }

    /// Makes the calls in turn. What they keep is added to `values`.
    fn run(&self, action: &Action, values: &mut Values) -> Result<Reply, Trouble> {
        let mut reply = Reply::default();
        for call in &action.0 {
            let made = match &call.texts {
                Some(texts) if call.uses("word") => self.by_word(call, texts, values, &mut reply),
                Some(texts) => self
                    .pages(call, texts, values)
                    .map(|found| reply.memories.extend(found)),
                None => self.change(call, values, &mut reply),
            };
            made.map_err(|trouble| Trouble {
                cause: format!("at {call}, {}", trouble.cause),
                ..trouble
            })?;
        }
        Ok(reply)
    }

    fn change(&self, call: &Call, values: &mut Values, reply: &mut Reply) -> Result<(), Trouble> {
        let Some(answer) = self.send(call, values)? else {
            return Ok(());
        };
        if let Some(selector) = &call.id {
            let id = match selector.first(&answer) {
                Some(Value::String(id)) => Some(id),
                Some(Value::Number(id)) => {
                    self.setup.file.has_numeric_ids.store(true, Ordering::Relaxed);
                    Some(id.to_string())
                }
                _ if Pattern::matches(&call.empty, &answer.text) => None,
                _ => return Err(unlike_the_mapping("id", &answer.text)),
            };
            reply.stored_id = id;
        }
        self.keep(call, &answer, values)
    }

    fn keep(&self, call: &Call, answer: &Answer, values: &mut Values) -> Result<(), Trouble> {
        let file = &self.setup.file;
        for (name, selector) in &call.keep {
            // The answer is not quoted, because it may have a token in another place.
            let value = selector.first(answer).ok_or_else(|| unlike_the_mapping("keep", ""))?;
            let headers = file.calls().flat_map(|call| call.headers.values());
            let mut in_headers = headers.chain(file.server.headers.values()).flat_map(Text::names);
            if in_headers.any(|used| used == name) || file.sign_in.kept().any(|kept| kept == name) {
                value.as_str().into_iter().for_each(secrets::learn_token);
            }
            values.insert(name.clone(), value);
        }
        Ok(())
    }

    /// For a search that matches one word at a time.
    fn by_word(&self, call: &Call, texts: &Selector, values: &mut Values, reply: &mut Reply) -> Result<(), Trouble> {
        let query = values["query"].as_str().unwrap_or_default().to_owned();
        let is_blank = query.trim().is_empty();
        for word in query.split_whitespace().chain(is_blank.then_some(query.as_str())) {
            values.insert("word".into(), word.into());
            let mut found = self.pages(call, texts, values)?;
            found.retain(|memory| !reply.memories.contains(memory));
            reply.memories.extend(found);
        }
        Ok(())
    }

    /// A short page is not taken for the last, because servers cap the size that they are asked for.
    fn pages(&self, call: &Call, texts: &Selector, values: &mut Values) -> Result<Vec<Recalled>, Trouble> {
        let limit = values.get("limit").and_then(Value::as_u64).unwrap_or(u64::MAX);
        let mut memories = Vec::new();
        let mut cursor = Value::Null;
        let mut previous = None;
        let mut bytes = 0;
        for page in 1.. {
            values.extend(named([
                ("offset", json!(memories.len())),
                ("page", json!(page)),
                ("cursor", cursor),
            ]));
            let Some(answer) = self.send(call, values)? else {
                break;
            };
            let found = memories_in(call, texts, &answer)?;
            self.keep(call, &answer, values)?;
            cursor = call
                .next
                .as_ref()
                .and_then(|next| next.first(&answer))
                .unwrap_or_default();
            let has_more = match call.next {
                Some(_) => !(cursor.is_null() || cursor == false || cursor == ""),
                None => call.is_paged() && !found.is_empty(),
            };
            memories.extend(found);

            bytes += answer.text.len() as u64;
            if bytes > self.setup.limits.bytes {
                return Err(Failure::TooLarge(self.setup.limits.bytes).into());
            } else if previous.as_ref() == Some(&answer.text) || page > MOST_PAGES {
                return Err(Trouble::new(Kind::Unusable, "the pages repeat, or do not end"));
            } else if !has_more || memories.len() as u64 >= limit {
                break;
            }
            previous = Some(answer.text);
        }
        if call.reversed {
            memories.reverse();
        }
        Ok(memories)
    }

    /// Gives nothing for an error that only says that there is nothing.
    fn send(&self, call: &Call, values: &Values) -> Result<Option<Answer>, Trouble> {
        // Each request has a time-out of its own, so the trial's starts again.
        Trial::current().inspect(|trial| trial.off_the_clock(|| ()));
        let errors = &self.setup.file.errors;
        let answer = self.link.send(call, values).and_then(|answer| {
            if Pattern::matches(&errors.disguised, &answer.text) {
                return Err(Trouble::new(Kind::Declined(None), "the server's answer is an error").saying(&answer.text));
            }
            Ok(answer)
        });
        match answer.map_err(|trouble| trouble.read_with(errors)) {
            Err(trouble) if trouble.may_be_refusal() && Pattern::matches(&call.empty, &trouble.words) => Ok(None),
            answer => answer.map(Some),
        }
    }
}

fn memories_in(call: &Call, texts: &Selector, answer: &Answer) -> Result<Vec<Recalled>, Trouble> {
    let found = texts.all(answer);
    if found.is_empty() && !texts.finds_its_list_in(answer) && !Pattern::matches(&call.empty, &answer.text) {
        return Err(unlike_the_mapping("texts", &answer.text));
    }
    let [labels, warnings] = [&call.metadata, &call.warning].map(|it| it.as_ref().map(|it| it.all(answer)));
    let memories = found.iter().map(|text| {
        let labels = labels.as_ref().and_then(|labels| text.partner(labels)?.as_object());
        let warning = warnings.as_ref().and_then(|warnings| text.partner(warnings)?.as_str());
        Recalled {
            text: text.text(),
            metadata: labels.cloned().into_iter().flatten().collect(),
            warning: warning.filter(|words| !words.is_empty()).map(String::from),
        }
    });
    Ok(memories.collect())
}

fn unlike_the_mapping(key: &str, answer: &str) -> Trouble {
    Trouble::new(Kind::Failed, format!("`{key}` finds nothing in the answer")).saying(answer)
}

/// Many servers take no other form of id.
fn uuid(bytes: &[u8]) -> String {
    let digits = hex(bytes);
    let part = |range: std::ops::Range<usize>| &digits[range];
    format!(
        "{}-{}-4{}-8{}-{}",
        part(0..8),
        part(8..12),
        part(12..15),
        part(15..18),
        part(18..30)
    )
}
