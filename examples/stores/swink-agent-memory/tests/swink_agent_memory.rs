//! swink-agent-memory's `JsonlSessionStore`: a file for each session, searched by a scan for every word of the query.

use std::io::ErrorKind;

use mnemotest::{Adapter, Memory, Query, Recalled, Result, Sandbox};
use swink_agent::{AgentMessage, ContentBlock, LlmMessage, UserMessage};
use swink_agent_memory::{JsonlSessionStore, SessionEntry, SessionMeta, SessionSearchOptions, SessionStore, now_utc};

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
        let texts = self
            .0
            .search(&query.text, &options)?
            .into_iter()
            .filter_map(|hit| match hit.entry {
                SessionEntry::Message(message) => recalled(&message),
                _ => None,
            });
        Ok(texts.collect())
    }
}

fn recalled(message: &LlmMessage) -> Option<Recalled> {
    match message {
        LlmMessage::User(message) => Some(ContentBlock::extract_text(&message.content).into()),
        _ => None,
    }
}

mnemotest::suite! { adapter: Swink, has: [read, search] }
