//! Each operation as a request to a driver, and what its answer means.

use serde::Deserialize;
use serde_json::{Value, json};

use super::hello::Hello;
use super::wire::{Answer, Fields, Item};
use crate::harness::operation::{Operation, Reply};
use crate::harness::trial::Abort;
use crate::signing::hex;
use crate::{Error, Query, Recalled, Result};

/// The request, unless the driver has not said that it knows the operation.
pub(super) fn request(operation: &Operation, hello: &Hello) -> Option<Fields> {
    let name = operation.name();
    let owned_by = |context: &str| {
        let parts = hello.owner_parts();
        let owner = (!parts.names.is_empty()).then(|| ("owner", json!(parts.split(context))));
        [("context", json!(context))].into_iter().chain(owner).collect::<Vec<_>>()
    };
    let asking = |Query { context, text, limit }: &Query, more| {
        [owned_by(context), vec![("query", json!(text)), ("limit", json!(limit)), more]].concat()
    };
    let (op, is_known, fields) = match operation {
        Operation::Write(memory) | Operation::Update(memory) | Operation::Erase(memory) => {
            let mut fields = owned_by(&memory.context);
            fields.extend([
                ("id", json!(memory.id)),
                ("text", json!(memory.text)),
                ("source", json!(memory.source)),
                ("signature", json!(memory.signature.as_deref().map(hex))),
                ("metadata", json!(memory.metadata)),
            ]);
            let takes_ttl = hello.has("expiry") && name != "erase";
            fields.extend(takes_ttl.then(|| ("ttl", json!(memory.ttl.map(|ttl| ttl.as_secs())))));
            fields.extend(memory.stored_id.as_ref().map(|id| ("stored_id", json!(id))));
            (name, name == "write" || hello.has(name), fields)
        }
        Operation::Read(context) | Operation::Audit(context) | Operation::EraseAll(context) => {
            (name, hello.has(name), owned_by(context))
        }
        Operation::Search(query) => (name, hello.has(name), asking(query, ("filter", Value::Null))),
        Operation::Filter(query, filter) => ("search", hello.has(name), asking(query, ("filter", json!(filter)))),
        Operation::Recall(path, query) => {
            (name, hello.read_paths.contains(&path.as_str()), asking(query, ("path", json!(path))))
        }
        Operation::Recent(context, limit) => {
            (name, hello.has(name), [owned_by(context), vec![("limit", json!(limit))]].concat())
        }
        Operation::Advance(by) => (name, hello.has("clock"), vec![("seconds", json!(by.as_secs()))]),
        Operation::WaitUntilIndexed() | Operation::Maintain() => (name, hello.has(name), Vec::new()),
        Operation::Parallel(calls) => {
            let calls: Vec<Fields> = calls.iter().map(|call| request(call, hello)).collect::<Option<_>>()?;
            (name, hello.has(name), vec![("calls", json!(calls))])
        }
    };
    is_known.then(|| Fields([vec![("op", json!(op))], fields].concat()))
}

/// Reads what `ok` held.
pub(super) fn reply(operation: &Operation, ok: &str) -> serde_json::Result<Reply> {
    let mut reply = Reply::default();
    match operation {
        Operation::Write(_) | Operation::Update(_) => {
            // Drivers have always been free to answer a write with anything.
            #[derive(Deserialize)]
            struct Written {
                id: Value,
            }
            let id = serde_json::from_str::<Written>(ok).ok().filter(|_| ok.starts_with('{')).map(|it| it.id);
            reply.stored_id = match id {
                Some(Value::String(id)) => Some(id),
                Some(Value::Number(id)) => Some(id.to_string()),
                _ => None,
            };
        }
        Operation::Read(_)
        | Operation::Search(_)
        | Operation::Filter(..)
        | Operation::Recent(..)
        | Operation::Recall(..) => {
            reply.memories = serde_json::from_str::<Vec<Item>>(ok)?.into_iter().map(Recalled::from).collect();
        }
        Operation::Audit(_) => reply.problems = serde_json::from_str(ok)?,
        Operation::Parallel(calls) => {
            let answers: Vec<&serde_json::value::RawValue> = serde_json::from_str(ok)?;
            if answers.len() != calls.len() {
                return Err(serde::de::Error::invalid_length(answers.len(), &"one answer for each call"));
            }
            for (call, answer) in calls.iter().zip(answers) {
                reply.answers.push(inner_reply(call, answer.get())?);
            }
        }
        Operation::Erase(_)
        | Operation::EraseAll(_)
        | Operation::WaitUntilIndexed()
        | Operation::Advance(_)
        | Operation::Maintain() => {}
    }
    Ok(reply)
}

fn inner_reply(call: &Operation, answer: &str) -> serde_json::Result<Result<Reply>> {
    match Answer::parse(answer.as_bytes(), false, None) {
        Ok(Answer::Ok(ok)) => reply(call, ok.get()).map(Ok),
        Ok(Answer::Error(error)) => Ok(Err::<Reply, Error>(error)),
        Ok(Answer::Crash(message)) => Abort::Crash(format!("the driver reports a crash: {message}")).raise(),
        Err(problem) => Err(serde::de::Error::custom(format!("one of its answers {problem}"))),
    }
}
