//! What the harness can do to the processes that have a store open.

use std::io;

/// What the processes may use only so many bytes of.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    /// A write beyond it fails, or ends a driver that does not ignore SIGXFSZ.
    FileSize,
    /// Private memory, beyond what each process has already.
    FurtherMemory,
}

/// It may be used from another thread while a call is under way. It has no effect once the
/// processes have gone on to another store.
pub(crate) trait StoreProcess: Send + Sync {
    /// Ends them all at once, with no chance to flush. When this returns, none of them can write any more.
    fn kill(&self);

    /// Sets a limit, or lifts it. Outside Linux, the error is `Unsupported`.
    fn limit(&self, limit: Limit, bytes: Option<u64>) -> io::Result<()>;
}
