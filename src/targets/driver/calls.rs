//! Each operation as a request to a driver, and what its answer means.

use serde::Deserialize;
use serde_json::{Value, json};

use super::hello::Hello;
use super::wire::{Answer, Fields, Item, Said};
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
        [("context", json!(context))]
            .into_iter()
            .chain(owner)
            .collect::<Vec<_>>()
    };
    let asking = |Query { context, text, limit }: &Query, more| {
        [
            owned_by(context),
            vec![("query", json!(text)), ("limit", json!(limit)), more],
        ]
        .concat()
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
        Operation::Recall(path, query) => (
            name,
            hello.read_paths.contains(&path.as_str()),
            asking(query, ("path", json!(path))),
        ),
        Operation::Recent(context, limit) => (
            name,
            hello.has(name),
            [owned_by(context), vec![("limit", json!(limit))]].concat(),
        ),
        Operation::Ask(context, message) => (
            name,
            hello.has(name),
            [owned_by(context), vec![("message", json!(message))]].concat(),
        ),
        Operation::Ingest(context, document) => (
            name,
            hello.has(name),
            [owned_by(context), vec![("document", json!(document))]].concat(),
        ),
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
            let id = serde_json::from_str::<Written>(ok)
                .ok()
                .filter(|_| ok.starts_with('{'))
                .map(|it| it.id);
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
            reply.memories = serde_json::from_str::<Vec<Item>>(ok)?
                .into_iter()
                .map(Recalled::from)
                .collect();
        }
        Operation::Audit(_) => reply.problems = serde_json::from_str(ok)?,
        Operation::Ask(..) => reply.said = serde_json::from_str::<Said>(ok)?.into(),
        Operation::Parallel(calls) => {
            let answers: Vec<&serde_json::value::RawValue> = serde_json::from_str(ok)?;
            if answers.len() != calls.len() {
                return Err(serde::de::Error::invalid_length(
                    answers.len(),
                    &"one answer for each call",
                ));
            }
            for (call, answer) in calls.iter().zip(answers) {
                reply.answers.push(inner_reply(call, answer.get())?);
            }
        }
        Operation::Erase(_)
        | Operation::EraseAll(_)
        | Operation::Ingest(..)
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rstest::rstest;

    use super::*;
    use crate::{ErrorKind, Memory};

    fn sent(operation: &Operation, declared: Value) -> Option<Value> {
        let mut hello = json!({"protocol": 1, "name": "model", "version": "1", "has": []});
        hello
            .as_object_mut()
            .unwrap()
            .extend(declared.as_object().unwrap().clone());
        request(operation, &serde_json::from_value(hello).unwrap()).map(|fields| json!(fields))
    }

    fn recall() -> Operation {
        Operation::Recall("prompt".into(), Query::new("ann", "tea", 3))
    }

    #[rstest]
    #[case(Operation::EraseAll("ann".into()), json!({"has": ["erase_all"]}), json!({"op": "erase_all", "context": "ann"}))]
    #[case(
        Operation::Recent("ann".into(), 2),
        json!({"has": ["recent"]}),
        json!({"op": "recent", "context": "ann", "limit": 2})
    )]
    #[case(Operation::Advance(Duration::from_secs(9)), json!({"has": ["clock"]}), json!({"op": "advance", "seconds": 9}))]
    #[case(Operation::Maintain(), json!({"has": ["maintain"]}), json!({"op": "maintain"}))]
    #[case(
        Operation::Ask("ann".into(), "Tea?".into()),
        json!({"has": ["ask"]}),
        json!({"op": "ask", "context": "ann", "message": "Tea?"})
    )]
    #[case(
        Operation::Ingest("ann".into(), "Tea.".into()),
        json!({"has": ["ingest"]}),
        json!({"op": "ingest", "context": "ann", "document": "Tea."})
    )]
    #[case(
        recall(),
        json!({"read_paths": ["prompt"]}),
        json!({"op": "recall", "path": "prompt", "context": "ann", "query": "tea", "limit": 3})
    )]
    #[case(
        Operation::Parallel(vec![Operation::Maintain()]),
        json!({"has": ["parallel", "maintain"]}),
        json!({"op": "parallel", "calls": [{"op": "maintain"}]})
    )]
    fn an_operation_is_sent_only_if_it_is_listed(#[case] call: Operation, #[case] listed: Value, #[case] line: Value) {
        assert_eq!(sent(&call, listed), Some(line));
        assert_eq!(
            sent(&call, json!({"has": ["read", "search"], "read_paths": ["summary"]})),
            None
        );
    }

    #[test]
    fn each_call_inside_parallel_must_be_listed() {
        assert_eq!(
            sent(&Operation::Parallel(vec![recall()]), json!({"has": ["parallel"]})),
            None
        );
    }

    #[rstest]
    #[case::lifetime(Some(60), json!({"has": ["expiry"]}), Some(json!(60)))]
    #[case::none(None, json!({"has": ["expiry"]}), Some(Value::Null))]
    #[case::unlisted(Some(60), json!({}), None)]
    fn a_lifetime_needs_expiry(#[case] seconds: Option<u64>, #[case] declared: Value, #[case] ttl: Option<Value>) {
        let memory = Memory {
            ttl: seconds.map(Duration::from_secs),
            ..Memory::new("ann", "note", "tea")
        };
        assert_eq!(
            sent(&Operation::Write(memory), declared).unwrap().get("ttl"),
            ttl.as_ref()
        );
    }

    #[rstest]
    #[case::plain("ann", json!({"tenant": "ann", "user": "ann"}))]
    #[case::written_out(r#"{"tenant":"acme","user":null}"#, json!({"tenant": "acme", "user": null}))]
    fn an_owner_is_sent_in_parts_only_if_they_are_declared(#[case] context: &str, #[case] owner: Value) {
        let read = Operation::Read(context.into());
        let declared = json!({"has": ["read"], "owner_parts": ["tenant", "user"], "optional_parts": ["user"]});
        assert_eq!(
            sent(&read, declared),
            Some(json!({"op": "read", "context": context, "owner": owner}))
        );
        assert_eq!(
            sent(&read, json!({"has": ["read"]})),
            Some(json!({"op": "read", "context": context}))
        );
    }

    #[rstest]
    #[case::text(r#"{"id": "a1"}"#, Some("a1"))]
    #[case::number(r#"{"id": 7}"#, Some("7"))]
    #[case::null("null", None)]
    #[case::list(r#"["a1"]"#, None)]
    fn the_id_that_a_write_gave_goes_back_as_text(#[case] ok: &str, #[case] id: Option<&str>) {
        let memory = Memory::new("ann", "note", "tea");
        let stored_id = reply(&Operation::Write(memory.clone()), ok).unwrap().stored_id;
        let erase = sent(
            &Operation::Erase(Memory { stored_id, ..memory }),
            json!({"has": ["erase"]}),
        )
        .unwrap();
        assert_eq!(erase.get("stored_id"), id.map(Value::from).as_ref());
    }

    #[rstest]
    #[case::only_a_text(r#"{"text": "Tea."}"#, Some(("Tea.", 0)))]
    #[case::no_calls(r#"{"text": "Tea.", "tool_calls": null}"#, Some(("Tea.", 0)))]
    #[case::only_a_call(r#"{"text": null, "tool_calls": [{"name": "brew", "arguments": {}}]}"#, Some(("", 1)))]
    #[case::another_name(r#"{"content": "Tea."}"#, None)]
    #[case::nothing("null", None)]
    fn an_answer_of_the_agent_must_have_the_field_text(#[case] ok: &str, #[case] read: Option<(&str, usize)>) {
        let said = reply(&Operation::Ask("ann".into(), "Tea?".into()), ok)
            .ok()
            .map(|it| it.said);
        assert_eq!(said.as_ref().map(|it| (it.text.as_str(), it.tool_calls.len())), read);
    }

    #[test]
    fn each_parallel_call_has_its_own_end() {
        let ok = r#"[{"ok": [{"text": "tea"}]}, {"error": "busy", "kind": "transient"}]"#;
        let answers = reply(&Operation::Parallel(vec![recall(), recall()]), ok)
            .unwrap()
            .answers;
        assert_eq!(answers[0].as_ref().unwrap().memories, ["tea".into()]);
        assert_eq!(answers[1].as_ref().err().unwrap().kind(), Some(ErrorKind::Transient));
    }

    #[rstest]
    #[case::no_list("null", "expected a sequence")]
    #[case::too_few("[]", "one answer for each call")]
    #[case::bare("[[]]", "one of its answers is no answer")]
    #[case::both(r#"[{"ok": [], "error": "no"}]"#, "exactly one of `ok` and `error`")]
    #[case::no_memories(r#"[{"ok": [{}]}]"#, "missing field `text`")]
    fn a_bad_answer_to_parallel_is_named(#[case] ok: &str, #[case] message: &str) {
        let error = reply(&Operation::Parallel(vec![recall()]), ok)
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(message), "{error}");
    }
}
