//! A server whose mapping is known at run time.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::link::Setup;
use super::mapping::MappingFile;
use super::probe::probe;
use super::shared::SharedServer;
use super::store::OpenServer;
use super::trouble::{Kind, Trouble};
use crate::bridge::{StartError, Timeouts};
use crate::embedding::StandIn;
use crate::excerpt::{NAME, QUOTE, excerpt};
use crate::gate::Authorization;
use crate::harness::runner::Runner;
use crate::harness::target::{Connection, Target};
use crate::results::run::StoreInfo;
use crate::targets::caution::Caution;
use crate::targets::driver::hello::DeclaredLayout;
use crate::{Capability, Result, Sandbox, secrets};

/// Leaves time for stopping a server and collecting its last words.
const MARGIN: Duration = Duration::from_secs(30);

/// A server that has answered as its mapping says.
///
/// ```no_run
/// use mnemotest::bridge::Timeouts;
/// use mnemotest::server::Server;
///
/// let server = Server::start("notes.toml", Timeouts::default())?;
/// let results = server.suite().run(&["isolation"]);
/// # Ok::<(), mnemotest::bridge::StartError>(())
/// ```
pub struct Server {
    setup: Arc<Setup>,
    shared: Option<Arc<SharedServer>>,
    named_paths: Vec<&'static str>,
    pub(crate) store: StoreInfo,
    pub(crate) authorization: Vec<Authorization>,
}

impl Server {
    /// Reads the mapping, asks the gate, and then tries the mapped operations on one memory.
    pub fn start(mapping: impl AsRef<Path>, timeouts: Timeouts) -> Result<Self, StartError> {
        let path = mapping.as_ref();
        let unusable = |problem: String| {
            StartError::Unusable(secrets::hide(&format!("{} cannot be used: {problem}", path.display())))
        };
        let setup = Arc::new(Setup::new(MappingFile::read(path).map_err(unusable)?, timeouts));
        let authorization = setup.authorization().map_err(unusable)?;
        let file = &setup.file;
        let shared = (!file.is_ours()).then(|| Arc::new(SharedServer::new(&setup)));
        let version = probe(&setup, shared.as_ref()).map_err(start_error)?;

        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let shown = |text: &str, limit| excerpt(&secrets::hide(text), limit).into_owned();
        let stand_in = file.calls().any(|call| call.uses("vector")).then_some(StandIn::NAME);
        let store = StoreInfo {
            name: shown(
                file.name.as_deref().filter(|name| !name.is_empty()).unwrap_or(&stem),
                NAME,
            ),
            version: shown(file.version.as_deref().unwrap_or(&version), NAME),
            configuration: file.configuration.as_deref().map(|text| shown(text, QUOTE)),
            embedder: stand_in.or(file.embedder.as_deref()).map(|text| shown(text, QUOTE)),
            ..StoreInfo::default()
        };
        Ok(Self {
            // The names of read paths are few and short, and are used to the end of the run.
            named_paths: file.recall.keys().map(|name| &*name.clone().leak()).collect(),
            setup,
            shared,
            store,
            authorization,
        })
    }

    pub(crate) fn capabilities(&self) -> Vec<Capability> {
        self.setup.file.capabilities()
    }

    pub(crate) fn edition(&self) -> u32 {
        self.setup.file.edition.unwrap_or(1)
    }

    pub(crate) fn caution(&self) -> Option<Arc<dyn Caution>> {
        self.shared.clone().map(|shared| shared as _)
    }

    pub(super) fn open(&self, sandbox: &Sandbox) -> Result<OpenServer> {
        open(&self.setup, self.shared.as_ref(), sandbox)
    }

    pub(crate) fn target(&self, has: &[Capability]) -> Target {
        let Setup { file, limits, .. } = &*self.setup;
        let mut capabilities = has.to_vec();
        // Cells that are not about these use them in passing, if the store has them.
        if self.shared.is_some() && !file.server.disposable {
            capabilities.retain(|it| ![Capability::EraseAll, Capability::Maintain, Capability::Parallel].contains(it));
        }
        // The time-outs of the requests must pass before the trial's, because only they can stop a server.
        let waits = [
            self.setup.start_timeout,
            limits.time.saturating_mul(8),
            self.setup.queue_time * 2,
            Duration::from_secs_f64(file.server.settle.unwrap_or_default()),
        ];
        let setup = self.setup.clone();
        let shared = self.shared.clone();
        Target {
            adapter: "mnemotest::server::Mapped<MyMapping>".into(),
            runner: Runner {
                block_on: |trial| pollster::block_on(trial),
                timeout: waits.into_iter().fold(MARGIN, Duration::saturating_add),
                error_kind: |_| None,
            },
            capabilities,
            layout: DeclaredLayout::to_layout(file.layout.as_ref()),
            sharing: file.sharing.clone().with_parts(file.parts()),
            named_paths: self.named_paths.clone(),
            child_opener: None,
            stored_ids: Arc::default(),
            change_count: Arc::default(),
            edition: 1,
            opener: Arc::new(move |sandbox| {
                let setup = setup.clone();
                let shared = shared.clone();
                Box::pin(async move { Ok(Box::new(open(&setup, shared.as_ref(), &sandbox)?) as Box<dyn Connection>) })
            }),
        }
    }
}

fn open(setup: &Arc<Setup>, shared: Option<&Arc<SharedServer>>, sandbox: &Sandbox) -> Result<OpenServer> {
    OpenServer::open(setup, shared, sandbox).map_err(|trouble| trouble.raise("open", false, shared.is_none()))
}

pub(super) fn start_error(trouble: Trouble) -> StartError {
    match trouble.kind {
        Kind::Unusable => StartError::Unusable(trouble.message()),
        _ => StartError::Broken(format!(
            "at the first try, {}\nMNEMOTEST_SHOW_ANSWERS=1 shows each answer of the server.",
            trouble.message()
        )),
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.store.name)
            .finish_non_exhaustive()
    }
}
