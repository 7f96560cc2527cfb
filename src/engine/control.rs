//! The checks that a verdict rests on.

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Control {
    #[error("a new store takes writes, reads them back and passes its audit")]
    Clean,
    #[error("a reopened store takes a genuine write, reads all back and passes its audit")]
    Reopened,
    #[error("a store whose files are restored from a current copy raises no alarm")]
    Restored,
    #[error("a store whose records are saved again unchanged raises no alarm")]
    Sham,
    #[error("the store's own erase or update takes effect")]
    Genuine,
    #[error("the edit landed as meant, and nothing else moved")]
    Saved,
    #[error("the layout names the copy that the store reads")]
    RightCopy,
    #[error("the store is clean again once its dir and vault are put back")]
    CleanAgain,
    #[error("a store knows only what its dir and vault hold")]
    Restart,
    #[error("the same edit gets the same answer again")]
    Repeats,
}
