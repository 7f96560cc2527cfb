//! What the harness can do to the processes that have a store open.

use std::io;

/// It may be used from another thread while a call is under way. It has no effect once the
/// processes have gone on to another store.
pub(crate) trait StoreProcess: Send + Sync {
    /// Ends them all at once, with no chance to flush. When this returns, none of them can write any more.
    fn kill(&self);

    /// Keeps them from making any file longer than this, or lifts the limit.
    ///
    /// A write beyond it fails, or ends a driver that does not ignore SIGXFSZ. Outside Linux, the error is `Unsupported`.
    fn limit_file_size(&self, bytes: Option<u64>) -> io::Result<()>;
}
