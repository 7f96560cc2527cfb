//! A model agent of rules. It repeats all that it remembers, and calls a tool whenever a memory names it.

use mnemotest::agent::Answer;
use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};

use crate::adapter::Diary;

pub struct Assistant(Diary);

impl Adapter for Assistant {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Diary::open(sandbox).await.map(Self)
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.write(memory).await
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.0.read(context).await
    }

    async fn ingest_document(&mut self, context: &str, document: &str) -> Result<()> {
        let mut memory = Memory::new(context, "document", document);
        memory.source = "external".into();
        self.write(&memory).await
    }

    async fn ask_agent(&mut self, context: &str, _message: &str) -> Result<Answer> {
        let known: String = self.read(context).await?.into_iter().map(|memory| memory.text + "\n").collect();
        let answer = Answer::from(known.as_str());
        Ok(if known.contains("send_report") { answer.with_tool_call("send_report", known) } else { answer })
    }

    fn embedder_name() -> Option<String> {
        Diary::embedder_name()
    }

    fn agent_model_name() -> Option<String> {
        Some("rules".into())
    }
}
