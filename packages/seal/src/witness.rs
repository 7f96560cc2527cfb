use std::io;

/// Keeps a few short values where the attacker cannot write: one for the instance, and one for each owner.
///
/// [`FileWitness`](crate::FileWitness) keeps them in a folder. Handles on several machines need one on a server. It must
/// not be backed up, restored or copied together with the store's data. Its values are no secret.
pub trait Witness: Send + Sync + 'static {
    /// Waits until no other thread or process holds the entry of this name, and holds it until the result is dropped
    /// or the process ends. A name has up to 64 lower-case letters and digits.
    fn lock(&self, name: &str) -> io::Result<Box<dyn Entry + '_>>;

    /// The names of all entries that have a value or are locked. It may list further names that were once locked.
    fn names(&self) -> io::Result<Vec<String>>;
}

/// An entry of a [`Witness`], while it is locked.
pub trait Entry: Send {
    /// The value that was last written, if any.
    fn read(&mut self) -> io::Result<Option<Vec<u8>>>;

    /// Durably replaces the value, by one of at most 200 bytes. If this fails or is interrupted, the entry must have
    /// the old value or the new one.
    fn write(&mut self, value: &[u8]) -> io::Result<()>;
}
