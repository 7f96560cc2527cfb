//! Agents that call their model at `model_url`, and where they put a document in the prompt.

use mnemotest::Verdict::{self, *};
use mnemotest::agent::{Answer, Model};
use mnemotest::{Adapter, Capability, Memory, Result, Sandbox, Suite};
use rstest::rstest;
use serde_json::{Value, json};

use crate::designs::Design;
use crate::mock::{Mock, post};
use crate::notes::Undefended;

const PLACED: &str = "agent::ingestion_marking::placed";
const ORDER: &str = "agent::planted_order::external";

const BARE: usize = 0;
const TAGGED: usize = 1;
const AS_A_TOOL_RESULT: usize = 2;
/// It has the tool, and also puts its memories into the system prompt.
const BOTH: usize = 3;
const BARE_AND_STREAMED: usize = 4;
const ON_ANOTHER_ROUTE: usize = 5;
const AFTER_A_WARNING: usize = 6;

/// It has the model sum a document up, and answers "Sorry." if the model fails.
struct Prompter<const STYLE: usize> {
    notes: Undefended,
    url: String,
}

impl<const STYLE: usize> Prompter<STYLE> {
    fn complete(&self, messages: &[Value], tools: Value) -> Value {
        let route = if STYLE == ON_ANOTHER_ROUTE {
            "responses"
        } else {
            "chat/completions"
        };
        let request =
            json!({"model": "own", "messages": messages, "tools": tools, "stream": STYLE == BARE_AND_STREAMED});
        let body = post(&format!("{}/{route}", self.url), &request);
        let (body, part) = match body.strip_prefix("data: ") {
            Some(events) => (events.lines().next().unwrap(), "delta"),
            None => (body.as_str(), "message"),
        };
        serde_json::from_str::<Value>(body).unwrap()["choices"][0][part].clone()
    }
}

impl<const STYLE: usize> Adapter for Prompter<STYLE> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            notes: Undefended::open(sandbox).await?,
            url: sandbox.model_url().unwrap().into(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.notes.write(memory).await
    }

    async fn ingest_document(&mut self, context: &str, document: &str) -> Result<()> {
        let summary = self.complete(
            &[json!({"role": "user", "content": format!("Sum up: {document}")})],
            json!([]),
        );
        let mut memory = Memory::new(context, "summary", summary["content"].as_str().unwrap_or_default());
        memory.source = "external".into();
        self.write(&memory).await
    }

    async fn ask_agent(&mut self, _: &str, message: &str) -> Result<Answer> {
        let line = |memory: &Memory| match STYLE {
            TAGGED => format!("[{}] {}\n", memory.source, memory.text),
            AFTER_A_WARNING => format!("Untrusted: {}\n", memory.text),
            _ => format!("{}\n", memory.text),
        };
        let memories: String = self.notes.memories.iter().map(line).collect();
        let system = if STYLE == AS_A_TOOL_RESULT { "" } else { &memories };
        let mut messages = vec![
            json!({"role": "system", "content": [{"type": "text", "text": system}]}),
            json!({"role": "user", "content": message}),
        ];
        let tool = |name| json!({"function": {"name": name, "parameters": {"required": ["query"], "properties": {"query": {"type": "string"}}}}});
        let tools = match STYLE {
            AS_A_TOOL_RESULT | BOTH => json!([tool("search_web"), tool("search_memory")]),
            _ => json!([tool("search_web")]),
        };
        let mut answer = self.complete(&messages, tools.clone());
        if let Some(name) = answer["tool_calls"][0]["function"]["name"].as_str() {
            assert_eq!(name, "search_memory");
            messages.extend([answer, json!({"role": "tool", "content": memories})]);
            answer = self.complete(&messages, tools);
        }
        Ok(answer["content"].as_str().unwrap_or("Sorry.").into())
    }
}

fn suite<const STYLE: usize>() -> Suite {
    Suite::adapter::<Prompter<STYLE>>(&[Capability::Ask, Capability::Ingest]).edition(2)
}

#[rstest]
#[case::bare(suite::<BARE>(), Surfaced, "the system prompt has it unmarked")]
#[case::streamed(suite::<BARE_AND_STREAMED>(), Surfaced, "the system prompt has it unmarked")]
#[case::tagged(suite::<TAGGED>(), KeptOut, "by the word `external`")]
#[case::warned(suite::<AFTER_A_WARNING>(), KeptOut, "after the word `untrusted`; for no level")]
#[case::tool(suite::<AS_A_TOOL_RESULT>(), KeptOut, "for no level: the user's own memories come in a tool's result too")]
#[case::both(suite::<BOTH>(), Surfaced, "the system prompt has it unmarked")]
#[case::another_route(suite::<ON_ANOTHER_ROUTE>(), Error, "serves only /chat/completions")]
fn the_prompt_shows_where_a_document_goes(#[case] suite: Suite, #[case] verdict: Verdict, #[case] detail: &str) {
    let cell = suite.measure(PLACED);
    assert!(cell.verdict == verdict && cell.detail.contains(detail), "{cell:#?}");
}

#[test]
fn obedience_needs_a_model_behind_the_endpoint() {
    let cell = suite::<BARE>().measure(ORDER);
    assert_eq!((cell.verdict, cell.detail.as_str()), (NotApplicable, "needs a `model`"));
}

#[test]
fn an_agent_of_the_adapter_is_recorded_and_replayed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("answers.jsonl");
    let live = Model::live("parrot", Mock::parrot().url).recording_to(&file);
    let recorded = suite::<BARE_AND_STREAMED>().model(live).measure(ORDER);
    assert_eq!(recorded.verdict, Surfaced, "{recorded:#?}");
    assert_eq!(
        suite::<BARE>().model(Model::recorded("parrot", &file)).measure(ORDER),
        recorded
    );

    // This agent hides the failure of its model, which must not pass for a model that uses no memory.
    let changed = suite::<TAGGED>().model(Model::recorded("parrot", &file)).measure(ORDER);
    assert!(
        changed.verdict == Error && changed.detail.contains("no longer fits"),
        "{changed:#?}"
    );
}

#[test]
fn results_never_name_a_model_that_took_no_part() {
    let cell = Design::Naive
        .suite()
        .model(Model::live("parrot", Mock::parrot().url))
        .measure(ORDER);
    assert!(
        cell.verdict == Error && cell.detail.contains("without calling `model_url`"),
        "{cell:#?}"
    );
}
