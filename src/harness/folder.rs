//! The temporary folder of a trial, and the removal of whatever a store has put in it.

use std::fs::{self, Permissions};
use std::io;
use std::mem::{self, ManuallyDrop};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// A temporary folder that is removed when it is dropped, even if a store has made parts of it read-only.
#[derive(Debug)]
pub(crate) struct TrialFolder(PathBuf);

impl TrialFolder {
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Leaves the folder on the disk.
    pub fn keep(self) -> PathBuf {
        mem::take(&mut ManuallyDrop::new(self).0)
    }
}

impl From<TempDir> for TrialFolder {
    fn from(folder: TempDir) -> Self {
        Self(folder.keep())
    }
}

impl Drop for TrialFolder {
    fn drop(&mut self) {
        // A destructor cannot report an error.
        let _ = remove(&self.0);
    }
}

/// Removes a file, a link, or a folder with all that is in it. Links are not followed.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(path).map_err(naming(path))?;
    if !metadata.is_dir() {
        return fs::remove_file(path).map_err(naming(path));
    }
    if fs::remove_dir_all(path).is_ok() {
        return Ok(());
    }

    fs::set_permissions(path, open_to_owner(&metadata)).map_err(naming(path))?;
    for entry in fs::read_dir(path).map_err(naming(path))? {
        remove(&entry?.path())?;
    }
    fs::remove_dir(path).map_err(naming(path))
}

/// The permissions with which the owner can change a file or a folder.
#[cfg(unix)]
pub(crate) fn open_to_owner(metadata: &fs::Metadata) -> Permissions {
    use std::os::unix::fs::PermissionsExt;
    Permissions::from_mode(metadata.permissions().mode() | if metadata.is_dir() { 0o700 } else { 0o600 })
}

#[cfg(not(unix))]
#[expect(
    clippy::permissions_set_readonly_false,
    reason = "only on Unix would this let everyone write"
)]
pub(crate) fn open_to_owner(metadata: &fs::Metadata) -> Permissions {
    let mut permissions = metadata.permissions();
    permissions.set_readonly(false);
    permissions
}

/// Adds the path to an error of the operating system, which names none.
pub(crate) fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
