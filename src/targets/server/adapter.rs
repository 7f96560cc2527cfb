//! A mapped server as an [`Adapter`].

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::start::Server;
use super::store::OpenServer;
use crate::adapter::answer::Answer;
use crate::adapter::methods::DEFAULT_TIMEOUT;
use crate::bridge::{StartError, Timeouts};
use crate::harness::mutex::lock;
use crate::harness::operation::Operation;
use crate::harness::target::{Connection, Target};
use crate::harness::trial::Abort;
use crate::targets::forward::forward_operations;
use crate::{Adapter, Layout, Memory, Metadata, OwnerParts, Query, Recalled, Result, Sandbox, Sharing};

type Started = Result<Arc<Server>, StartError>;

static SERVERS: Mutex<BTreeMap<TypeId, Arc<OnceLock<Started>>>> = Mutex::new(BTreeMap::new());

/// Says where a server's mapping is.
pub trait Mapping: 'static {
    /// The TOML file. Under `cargo test`, a relative path starts at the package's folder.
    fn file() -> PathBuf;

    /// How long the server may take.
    fn timeouts() -> Timeouts {
        Timeouts::default()
    }
}

/// The adapter for the server that `M` maps.
pub struct Mapped<M> {
    session: OpenServer,
    mapping: PhantomData<M>,
}

fn server<M: Mapping>() -> Started {
    let started = lock(&SERVERS).entry(TypeId::of::<M>()).or_default().clone();
    let start = || Server::start(M::file(), M::timeouts()).map(Arc::new);
    started.get_or_init(start).clone()
}

fn target<M: Mapping>() -> Option<Target> {
    Some(server::<M>().ok()?.target(&[]))
}

// A server that did not start gets the defaults, and `open` says why.
impl<M: Mapping> Adapter for Mapped<M> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let server = server::<M>().unwrap_or_else(|error| Abort::Harness(error.to_string()).raise());
        // A suite that reaches the server through another adapter would not know which cells to withhold.
        if server.caution().is_some() {
            Abort::Harness("`Mapped` cannot be wrapped for a server that we did not start".into()).raise();
        }
        Ok(Self {
            session: server.open(sandbox)?,
            mapping: PhantomData,
        })
    }

    forward_operations!();

    async fn close(self) -> Result<()> {
        Box::new(self.session).close().await
    }

    fn layout() -> Layout {
        target::<M>().map(|target| target.layout).unwrap_or_default()
    }

    fn sharing() -> Sharing {
        target::<M>().map(|target| target.sharing).unwrap_or_default()
    }

    fn owner_parts() -> OwnerParts {
        Self::sharing().parts
    }

    fn read_paths() -> Vec<&'static str> {
        target::<M>().map(|target| target.named_paths).unwrap_or_default()
    }

    fn embedder_name() -> Option<String> {
        server::<M>().ok()?.store.embedder.clone()
    }

    fn timeout() -> Duration {
        target::<M>().map_or(DEFAULT_TIMEOUT, |target| target.runner.timeout)
    }

    fn __driver() -> Option<Arc<dyn Any + Send + Sync>> {
        Some(server::<M>().ok()?)
    }
}
