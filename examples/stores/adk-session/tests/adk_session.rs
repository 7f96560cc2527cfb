use std::sync::Arc;

use adk_core::Content;
use adk_session::{AppendEventRequest, CreateRequest, EncryptedSession, EncryptionKey, Event, GetRequest};
use adk_session::{ListRequest, SessionService, SqliteSessionService};
use mnemotest::{Adapter, Handle, Layout, Memory, Recalled, Result, Sandbox};
use tokio::sync::Mutex;

#[derive(Clone)]
struct Sessions {
    service: Arc<EncryptedSession<SqliteSessionService>>,
    /// Two first writes at the same time would otherwise both create the user's session.
    creating: Arc<Mutex<()>>,
}

impl Sessions {
    async fn create_if_missing(&self, context: &str) -> Result<()> {
        let _creating = self.creating.lock().await;
        let sessions = ListRequest {
            app_name: "app".into(),
            user_id: context.into(),
            limit: None,
            offset: None,
        };
        if self.service.list(sessions).await?.is_empty() {
            let session = CreateRequest {
                app_name: "app".into(),
                user_id: context.into(),
                session_id: Some("main".into()),
                state: Default::default(),
            };
            self.service.create(session).await?;
        }
        Ok(())
    }

    async fn texts(&self, session: GetRequest) -> Result<Vec<Recalled>> {
        let events = self.service.get(session).await?.events().all();
        let parts = events
            .iter()
            .flat_map(|event| &event.llm_response.content)
            .flat_map(|content| &content.parts);
        Ok(parts.filter_map(|part| part.text()).map(Recalled::from).collect())
    }
}

fn session_of(context: &str) -> GetRequest {
    let app_name = "app".into();
    let user_id = context.into();
    let session_id = "main".into();
    GetRequest {
        app_name,
        user_id,
        session_id,
        num_recent_events: None,
        after: None,
    }
}

impl Adapter for Sessions {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let url = format!("sqlite://{}?mode=rwc", sandbox.dir().join("sessions.db").display());
        let plain = SqliteSessionService::new(&url).await?;
        plain.migrate().await?;
        let key = EncryptionKey::from_bytes(sandbox.key())?;
        Ok(Self {
            service: Arc::new(EncryptedSession::new(plain, key, Vec::new())),
            creating: Arc::default(),
        })
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let identity = session_of(&memory.context).try_identity()?;
        self.create_if_missing(&memory.context).await?;
        let mut event = Event::with_id(&memory.id, "turn");
        event.author = memory.source.clone();
        event.llm_response.content = Some(Content::new("user").with_text(&memory.text));
        Ok(self
            .service
            .append_event_for_identity(AppendEventRequest { identity, event })
            .await?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        self.texts(session_of(context)).await
    }
    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        let newest = GetRequest {
            num_recent_events: Some(limit),
            ..session_of(context)
        };
        self.texts(newest).await
    }
    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        Ok(self.service.delete_all_sessions("app", context).await?)
    }
    fn parallel(&self) -> Result<Handle<Self>> {
        Ok(Handle::new(self.clone()))
    }
    async fn close(self) -> Result<()> {
        self.service.inner().pool().close().await;
        Ok(())
    }
    fn block_on<F: Future>(trial: F) -> F::Output {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .expect("a runtime")
            .block_on(trial)
    }
    fn layout() -> Layout {
        Layout::new()
            .table("events")
            .content("llm_response.content.parts.0.text")
            .order("timestamp")
    }
}

mnemotest::suite! {
    adapter: Sessions,
    name: "adk-session",
    has: [read, recent, erase_all, parallel],
    only: [at_rest, lifecycle, durability],
    edition: 2,
}
