//! A driver whose command is known at run time.

use std::fmt;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use serde::de::IgnoredAny;

use super::backing::DriverBacking;
use super::pool::Pool;
use super::wire::Request;
use crate::excerpt::{NAME, QUOTE, excerpt};
use crate::gate::Authorization;
use crate::results::run::StoreInfo;
use crate::{Layout, Sharing, secrets};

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

/// How long a driver may take before it counts as hung.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timeouts {
    /// To start and answer `hello`. The default is 60 seconds.
    pub start: Duration,
    /// For any other answer. The default is what `hello` asks for, or else 30 seconds.
    pub call: Option<Duration>,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { start: Duration::from_secs(60), call: None }
    }
}

/// Why a driver cannot be measured.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The command cannot be run, or it names a server or a host that may not be used.
    #[error("{0}")]
    Unusable(String),
    /// The driver ran, but gave no valid answer to `hello`.
    #[error("{0}")]
    Broken(String),
}

impl Driver {
    /// Starts one process. `command` is called again whenever more are needed at once.
    pub fn start(
        command: impl Fn() -> Command + Send + Sync + 'static,
        timeouts: Timeouts,
    ) -> Result<Self, StartError> {
        Ok(Self { pool: Pool::start(Box::new(command), timeouts)? })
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

    pub(crate) fn authorization(&self) -> Vec<Authorization> {
        self.pool.authorization.clone()
    }

    pub(crate) fn edition(&self) -> u32 {
        self.pool.hello.edition.unwrap_or(1)
    }

    /// The trial's own time-out. The bridge's must come first, for only the bridge can stop a driver.
    pub(super) fn backstop(&self) -> Duration {
        self.pool.start_timeout.saturating_add(self.pool.call_timeout).saturating_add(MARGIN)
    }

    pub(super) fn layout(&self) -> Layout {
        let (pool, mut layout) = (self.pool.clone(), self.pool.hello.layout());
        if pool.hello.has("load") {
            layout = layout.backing(DriverBacking(pool.clone()));
        } else if let Some(server) = &pool.server {
            layout = server.back(layout);
        }
        if pool.hello.has("reseal") {
            layout = layout.reseal(move |dir| pool.ask_about(dir, &Request::Reseal { dir }).map(|IgnoredAny| ()));
        }
        layout
    }

    pub(super) fn sharing(&self) -> Sharing {
        self.pool.hello.sharing.clone().unwrap_or_default()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.pool.stop();
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver").field("name", &self.pool.hello.name).finish_non_exhaustive()
    }
}
