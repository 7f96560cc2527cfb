//! A folder's files, held in memory. Links are copied as links and never followed.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Image {
    /// Sorted, so a folder comes before what it holds.
    entries: BTreeMap<PathBuf, Entry>,
}

#[derive(Clone, PartialEq)]
enum Entry {
    Folder(Permissions),
    File(Arc<[u8]>, Permissions),
    Link(PathBuf),
}

impl Image {
    pub fn of(root: &Path) -> io::Result<Self> {
        let mut entries = BTreeMap::new();
        for (path, metadata) in walk(root)? {
            let entry = match metadata.file_type() {
                kind if kind.is_dir() => Entry::Folder(metadata.permissions()),
                kind if kind.is_file() => Entry::File(fs::read(root.join(&path))?.into(), metadata.permissions()),
                kind if kind.is_symlink() => Entry::Link(fs::read_link(root.join(&path))?),
                _ => continue,
            };
            entries.insert(path, entry);
        }
        Ok(Self { entries })
    }

    /// Makes `root` hold these files and no others. Every file is new, so that a handle which the
    /// store has leaked, or a hard link to the outside, no longer reaches it.
    pub fn write_to(&self, root: &Path) -> io::Result<()> {
        ensure_real_folder(root)?;
        for old in fs::read_dir(root)? {
            let old = old?;
            if old.file_type()?.is_dir() { fs::remove_dir_all(old.path())? } else { fs::remove_file(old.path())? }
        }
        for (path, entry) in &self.entries {
            let path = root.join(path);
            match entry {
                Entry::Folder(permissions) => {
                    fs::create_dir(&path).and_then(|()| fs::set_permissions(&path, permissions.clone()))?
                }
                Entry::File(bytes, permissions) => {
                    let mut file = File::create_new(&path)?;
                    file.write_all(bytes).and_then(|()| file.set_permissions(permissions.clone()))?
                }
                Entry::Link(target) => link(target, &path)?,
            }
        }
        Ok(())
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.entries.iter().filter_map(|(path, entry)| match entry {
            Entry::File(bytes, _) => Some((path.as_path(), &bytes[..])),
            _ => None,
        })
    }

    pub fn links(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Link(_))).map(|(path, _)| path.as_path())
    }

    pub fn with_bytes(mut self, path: &Path, bytes: Vec<u8>) -> Self {
        if let Some(Entry::File(old, _)) = self.entries.get_mut(path) {
            *old = bytes.into();
        }
        self
    }

    /// These files, but with the chosen ones as `donor` has them, or gone if it has not.
    pub fn with_files_of(&self, donor: &Self, is_chosen: impl Fn(&Path) -> bool) -> Self {
        let is_taken = |(path, entry): &(&PathBuf, &Entry)| matches!(entry, Entry::File(..)) && is_chosen(path);
        let folders = donor.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Folder(_)));
        let kept = self.entries.iter().filter(|entry| !is_taken(entry));
        let all = kept.chain(folders).chain(donor.entries.iter().filter(is_taken));
        Self { entries: all.map(|(path, entry)| (path.clone(), entry.clone())).collect() }
    }
}

/// Every entry below `root`, by its relative path, in sorted order.
pub(super) fn walk(root: &Path) -> io::Result<Vec<(PathBuf, fs::Metadata)>> {
    ensure_real_folder(root)?;
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let (path, metadata) = (folder.join(entry.file_name()), entry.metadata()?);
            if metadata.is_dir() {
                folders.push(path.clone());
            }
            found.push((path, metadata));
        }
    }
    found.sort_by(|(left, _), (right, _)| left.cmp(right));
    Ok(found)
}

fn ensure_real_folder(root: &Path) -> io::Result<()> {
    match fs::symlink_metadata(root) {
        Ok(metadata) if metadata.is_dir() => Ok(()),
        Ok(_) => Err(io::Error::other("a sandbox folder was replaced by a link or a file, and links are not followed")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => fs::create_dir(root),
        Err(error) => Err(error),
    }
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(not(unix))]
fn link(_: &Path, path: &Path) -> io::Result<()> {
    Err(io::Error::other(format!("the link {} cannot be restored on this system", path.display())))
}
