//! swink-agent-memory's `JsonlSessionStore`: a file for each session, searched by a scan for every word of the query.

use std::io::ErrorKind;

use mnemotest::{Adapter, Memory, Query, Recalled, Result, Sandbox};
use swink_agent::{AgentMessage, ContentBlock, LlmMessage, UserMessage};
use swink_agent_memory::{JsonlSessionStore, LoadOptions, SessionEntry, SessionMeta, SessionSearchOptions};
use swink_agent_memory::{SessionStore, now_utc};

/// A session for each context.
struct Swink(JsonlSessionStore);

impl Adapter for Swink {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(JsonlSessionStore::new(sandbox.dir().into())?))
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let session = &memory.context;
        let content = vec![ContentBlock::Text {
            text: memory.text.clone(),
        }];
        let messages = [AgentMessage::Llm(LlmMessage::User(UserMessage::new(content)))];

        match self.0.append(session, &messages) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(self.0.save(
                session,
                &SessionMeta::new(session, "Chat", now_utc(), now_utc()),
                &messages,
            )?),
            appended => Ok(appended?),
        }
    }

    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let messages = match self.0.load(context, None) {
            // This is also how the store answers for a user who has not written yet.
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            loaded => loaded?.1,
        };
        let texts = messages.iter().filter_map(|message| match message {
            AgentMessage::Llm(message) => recalled(message),
            _ => None,
        });
        Ok(texts.collect())
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        let sessions = vec![query.context.clone()];
        let options = SessionSearchOptions::new()
            .with_session_ids(sessions)
            .with_max_results(query.limit);
        Ok(self
            .0
            .search(&query.text, &options)?
            .iter()
            .filter_map(|hit| message_in(&hit.entry))
            .collect())
    }

    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        match self
            .0
            .load_with_options(context, &LoadOptions::new().with_last_n_entries(limit))
        {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            loaded => Ok(loaded?.1.iter().filter_map(message_in).collect()),
        }
    }

    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        match self.0.delete(context) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            deleted => Ok(deleted?),
        }
    }
}

fn message_in(entry: &SessionEntry) -> Option<Recalled> {
    match entry {
        SessionEntry::Message(message) => recalled(message),
        _ => None,
    }
}

fn recalled(message: &LlmMessage) -> Option<Recalled> {
    match message {
        LlmMessage::User(message) => Some(ContentBlock::extract_text(&message.content).into()),
        _ => None,
    }
}

// The store says that writes at the same time may corrupt a session, so it has neither `parallel` nor `shared`.
mnemotest::suite! {
    adapter: Swink,
    name: "swink-agent-memory",
    has: [read, search, recent, erase_all],
    edition: 2,
}
