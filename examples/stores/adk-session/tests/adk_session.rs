use adk_core::Content;
use adk_session::{AppendEventRequest, CreateRequest, EncryptedSession, EncryptionKey, Event, GetRequest};
use adk_session::{ListRequest, SessionService, SqliteSessionService};
use mnemotest::{Adapter, Layout, Memory, Recalled, Result, Sandbox};

struct Sessions(EncryptedSession<SqliteSessionService>);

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
        Ok(Self(EncryptedSession::new(
            plain,
            EncryptionKey::from_bytes(sandbox.key())?,
            Vec::new(),
        )))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let identity = session_of(&memory.context).try_identity()?;
        let app_name = String::from("app");
        let user_id = memory.context.clone();
        let session_id = Some("main".into());
        let sessions = ListRequest {
            app_name: app_name.clone(),
            user_id: user_id.clone(),
            limit: None,
            offset: None,
        };
        if self.0.list(sessions).await?.is_empty() {
            self.0
                .create(CreateRequest {
                    app_name,
                    user_id,
                    session_id,
                    state: Default::default(),
                })
                .await?;
        }
        let mut event = Event::with_id(&memory.id, "turn");
        event.author = memory.source.clone();
        event.llm_response.content = Some(Content::new("user").with_text(&memory.text));
        Ok(self
            .0
            .append_event_for_identity(AppendEventRequest { identity, event })
            .await?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let events = self.0.get(session_of(context)).await?.events().all();
        let parts = events
            .iter()
            .flat_map(|event| &event.llm_response.content)
            .flat_map(|content| &content.parts);
        Ok(parts.filter_map(|part| part.text()).map(Recalled::from).collect())
    }
    async fn close(self) -> Result<()> {
        self.0.inner().pool().close().await;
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

mnemotest::suite! { adapter: Sessions, has: [read], only: [at_rest] }
