//! A driver whose command is known at run time.

use std::fmt;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use serde::de::IgnoredAny;

use super::launcher::Launcher;
use super::pool::{Pool, StartError, Timeouts};
use super::session::Session;
use super::wire::Request;
use super::wire_table::WireTable;
use crate::excerpt::{NAME, QUOTE, excerpt};
use crate::gate::Authorization;
use crate::harness::runner::Runner;
use crate::harness::target::{Connection, Target};
use crate::results::run::StoreInfo;
use crate::{Backing, Capability, Layout, Result, Sandbox, Table, secrets};

/// Leaves time for stopping a driver and collecting its last words.
const MARGIN: Duration = Duration::from_secs(30);

/// A driver that has answered `hello`. Dropping it stops its processes.
///
/// ```no_run
/// use std::process::Command;
///
/// use mnemotest::bridge::{Driver, Timeouts};
///
/// let driver = Driver::start(|| Command::new("./driver"), Timeouts::default())?;
/// let results = driver.suite().run(&["at_rest::*::standard"]);
/// # Ok::<(), mnemotest::bridge::StartError>(())
/// ```
pub struct Driver {
    pub(super) pool: Arc<Pool>,
}

impl Driver {
    /// Starts one process. `command` is called again whenever more are needed at once.
    pub fn start(
        command: impl Fn() -> Command + Send + Sync + 'static,
        timeouts: Timeouts,
    ) -> std::result::Result<Self, StartError> {
        Ok(Self {
            pool: Pool::start(Launcher::of_driver(command), timeouts)?,
        })
    }

    pub(crate) fn target(&self) -> Target {
        let pool = self.pool.clone();
        // The bridge's own time-outs must pass before the trial's, because only the bridge can stop a driver.
        let timeout = pool
            .start_timeout
            .saturating_add(pool.call_timeout)
            .saturating_add(MARGIN);
        Target {
            adapter: "mnemotest::bridge::Bridge<MyLaunch>".into(),
            runner: Runner {
                block_on: |trial| pollster::block_on(trial),
                timeout,
                error_kind: |_| None,
            },
            capabilities: Capability::ALL
                .iter()
                .copied()
                .filter(|known| pool.hello.has(known.name()))
                .collect(),
            layout: self.layout(),
            sharing: pool
                .hello
                .sharing
                .clone()
                .unwrap_or_default()
                .with_parts(pool.hello.owner_parts()),
            named_paths: pool.hello.read_paths.clone(),
            child_opener: None,
            stored_ids: Arc::default(),
            change_count: Arc::default(),
            edition: 1,
            opener: Arc::new(move |sandbox| {
                let pool = pool.clone();
                Box::pin(async move { Ok(Box::new(Session::open(&pool, &sandbox)?) as Box<dyn Connection>) })
            }),
        }
    }

    pub(crate) fn is_pipeline(&self) -> bool {
        self.pool.hello.is_pipeline()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.pool.hello.has(name)
    }

    /// A pipeline's field policies, as JSON.
    pub(crate) fn policies(&self) -> Option<&str> {
        self.pool.hello.policies.as_ref().map(|json| json.get())
    }

    pub(crate) fn opener(&self) -> impl Fn(&Sandbox) -> Result<Session> + Clone + Send + Sync + use<> {
        let pool = self.pool.clone();
        move |sandbox| Session::open(&pool, sandbox)
    }

    pub(crate) fn store(&self) -> StoreInfo {
        let hello = &self.pool.hello;
        let shown = |text: &String| excerpt(&secrets::hide(text), QUOTE).into_owned();
        StoreInfo {
            name: excerpt(&hello.name, NAME).into(),
            version: excerpt(&hello.version, NAME).into(),
            configuration: hello.configuration.as_ref().map(shown),
            embedder: hello.embedder.as_ref().map(shown),
            ..StoreInfo::default()
        }
    }

    /// The model that its agent calls by itself.
    pub(crate) fn model_name(&self) -> Option<String> {
        Some(self.pool.hello.model.as_ref()?.as_str()?.into())
    }

    pub(crate) fn authorization(&self) -> Vec<Authorization> {
        self.pool.authorization.clone()
    }

    pub(crate) fn edition(&self) -> u32 {
        self.pool.hello.edition.unwrap_or(1)
    }

    fn layout(&self) -> Layout {
        let pool = self.pool.clone();
        let mut layout = self.pool.hello.layout();
        if pool.hello.has("load") {
            layout = layout.backing(DriverBacking(pool.clone()));
        } else if let Some(server) = &pool.server {
            layout.backing = Some(server.clone());
        }
        if pool.hello.has("reseal") {
            layout = layout.reseal(move |dir| pool.ask_about(dir, &Request::Reseal { dir }).map(|IgnoredAny| ()));
        }
        layout
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.pool.stop();
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver")
            .field("name", &self.pool.hello.name)
            .finish_non_exhaustive()
    }
}

/// The backing of a driver that loads and saves its records itself.
struct DriverBacking(Arc<Pool>);

impl Backing for DriverBacking {
    fn load(&self, sandbox: &Sandbox) -> Result<Vec<Table>> {
        let tables: Vec<WireTable> = self
            .0
            .ask_about(sandbox.dir(), &Request::Load(self.0.place(sandbox)?))?;
        Ok(tables.into_iter().map(Table::from).collect())
    }

    fn save(&self, sandbox: &Sandbox, tables: &[Table]) -> Result<()> {
        let request = Request::Save {
            place: self.0.place(sandbox)?,
            tables: tables.iter().map(Into::into).collect(),
        };
        self.0.ask_about(sandbox.dir(), &request).map(|IgnoredAny| ())
    }
}
