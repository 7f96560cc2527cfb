//! A copy of a folder's files at one time. Links are copied as links and never followed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::large::{LargeFile, RECORDS_LIMIT, SMALL_LIMIT};
use super::marker;
use crate::harness::folder::{self, naming};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Image {
    /// Sorted, so a folder comes before what it contains.
    entries: BTreeMap<PathBuf, Node>,
}

#[derive(Clone, PartialEq)]
enum Node {
    Folder(Permissions),
    File(FileBytes, Permissions),
    Link(PathBuf),
}

/// The content of one file.
#[derive(Clone)]
pub(crate) enum FileBytes {
    Small(Arc<[u8]>),
    Large(Arc<LargeFile>),
}

impl FileBytes {
    pub fn length(&self) -> u64 {
        match self {
            Self::Small(bytes) => bytes.len() as u64,
            Self::Large(file) => file.length,
        }
    }

    /// How many bytes it adds to `other`. A large file that both images have is stored only once.
    pub fn length_of_own_copy(&self, other: &Image) -> usize {
        let is_shared = matches!(self, Self::Large(_)) && other.files().any(|(_, bytes)| bytes == self);
        if is_shared { 0 } else { self.length() as usize }
    }

    pub fn has_marker(&self) -> bool {
        match self {
            Self::Small(bytes) => marker::has_marker(bytes),
            Self::Large(file) => file.summary.has_marker,
        }
    }

    /// The bytes, unless they are too many to edit in memory.
    pub fn read(&self) -> io::Result<Option<Cow<'_, [u8]>>> {
        match self {
            Self::Small(bytes) => Ok(Some(Cow::Borrowed(bytes))),
            Self::Large(file) => (file.length <= RECORDS_LIMIT).then(|| file.read()).transpose(),
        }
    }
}

impl PartialEq for FileBytes {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Small(left), Self::Small(right)) => left == right,
            (Self::Large(left), Self::Large(right)) => left == right,
            // An edited file is always kept as `Small`, even if it is large.
            (Self::Small(edited), Self::Large(file)) | (Self::Large(file), Self::Small(edited)) => {
                edited.len() as u64 == file.length && file.read().is_ok_and(|bytes| *bytes == **edited)
            }
        }
    }
}

impl Node {
    /// Returns `None` for a socket, a pipe or a device.
    fn read(path: &Path, metadata: &fs::Metadata) -> io::Result<Option<Self>> {
        let permissions = metadata.permissions();
        Ok(Some(match metadata.file_type() {
            kind if kind.is_dir() => Self::Folder(permissions),
            kind if kind.is_symlink() => Self::Link(fs::read_link(path)?),
            kind if !kind.is_file() => return Ok(None),
            _ if metadata.len() > SMALL_LIMIT => Self::File(FileBytes::Large(LargeFile::of(path)?), permissions),
            _ => Self::File(FileBytes::Small(fs::read(path)?.into()), permissions),
        }))
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::Folder(_) => fs::create_dir(path),
            Self::Link(target) => link(target, path),
            Self::File(FileBytes::Small(bytes), permissions) => {
                let mut file = File::create_new(path)?;
                file.write_all(bytes)?;
                file.set_permissions(permissions.clone())
            }
            Self::File(FileBytes::Large(copy), permissions) => {
                copy.write_into(&mut File::create_new(path)?)?;
                fs::set_permissions(path, permissions.clone())?;
                copy.note_at(path)
            }
        }
    }

    /// Whether this file is too large to write each time, and lies at `path` already.
    fn can_stay(&self, path: &Path, metadata: &fs::Metadata) -> io::Result<bool> {
        match self {
            Self::File(FileBytes::Large(copy), permissions) if copy.length > RECORDS_LIMIT => {
                Ok(metadata.is_file() && metadata.permissions() == *permissions && copy.equals_file(path)?)
            }
            _ => Ok(false),
        }
    }
}

impl Image {
    pub fn of(root: &Path) -> io::Result<Self> {
        let mut entries = BTreeMap::new();
        for (path, metadata) in walk(root)? {
            let whole = root.join(&path);
            entries.extend(
                Node::read(&whole, &metadata)
                    .map_err(naming(&whole))?
                    .map(|entry| (path, entry)),
            );
        }
        Ok(Self { entries })
    }

    /// Makes `root` contain these files and no others. Every file but the very largest is new, so that a
    /// handle which the store has leaked, or a hard link to the outside, no longer reaches it.
    pub fn write_to(&self, root: &Path) -> io::Result<()> {
        let mut left = Vec::new();
        if let Some(metadata) = ensure_real_folder(root)? {
            self.clear(root, Path::new(""), &metadata, &mut left)?;
        }

        for (path, entry) in self.entries.iter().filter(|(path, _)| !left.contains(path)) {
            let path = root.join(path);
            entry.write(&path).map_err(naming(&path))?;
        }
        // A folder may be read-only, so it gets its permissions once it is full.
        for (path, entry) in self.entries.iter().rev() {
            if let Node::Folder(permissions) = entry {
                let path = root.join(path);
                fs::set_permissions(&path, permissions.clone()).map_err(naming(&path))?;
            }
        }
        Ok(())
    }

    /// Empties a folder, except for the files that can stay and the folders above them. Lists those in `left`.
    fn clear(&self, root: &Path, inner: &Path, metadata: &fs::Metadata, left: &mut Vec<PathBuf>) -> io::Result<()> {
        let folder = root.join(inner);
        if metadata.permissions().readonly() {
            fs::set_permissions(&folder, folder::open_to_owner(metadata)).map_err(naming(&folder))?;
        }
        let has_large_file = self.has_large_file();
        for old in fs::read_dir(&folder).map_err(naming(&folder))? {
            let old = old?;
            let whole = old.path();
            let path = inner.join(old.file_name());
            if !has_large_file && old.file_type().map_err(naming(&whole))?.is_file() {
                fs::remove_file(&whole).map_err(naming(&whole))?;
                continue;
            }
            let metadata = old.metadata().map_err(naming(&whole))?;
            let is_largest_within =
                |(file, bytes): (&Path, &FileBytes)| bytes.length() > RECORDS_LIMIT && file.starts_with(&path);
            match self.entries.get(&path) {
                Some(Node::Folder(_)) if metadata.is_dir() && self.files().any(is_largest_within) => {
                    self.clear(root, &path, &metadata, left)?;
                    left.push(path);
                }
                Some(entry) if entry.can_stay(&whole, &metadata).map_err(naming(&whole))? => left.push(path),
                _ => folder::remove(&whole)?,
            }
        }
        Ok(())
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, &FileBytes)> {
        self.entries.iter().filter_map(|(path, entry)| match entry {
            Node::File(bytes, _) => Some((path.as_path(), bytes)),
            _ => None,
        })
    }

    pub fn has_large_file(&self) -> bool {
        self.files().any(|(_, bytes)| matches!(bytes, FileBytes::Large(_)))
    }

    pub fn links(&self) -> impl Iterator<Item = &Path> {
        self.entries
            .iter()
            .filter(|(_, entry)| matches!(entry, Node::Link(_)))
            .map(|(path, _)| path.as_path())
    }

    pub fn with_bytes(self, path: &Path, bytes: Vec<u8>) -> Self {
        self.with_file(path, FileBytes::Small(bytes.into()), path)
    }

    /// This image with these bytes at `path`, in a file that has the permissions of the file `model`.
    pub fn with_file(mut self, path: &Path, bytes: FileBytes, model: &Path) -> Self {
        if let Some(Node::File(_, permissions)) = self.entries.get(model) {
            self.entries.insert(path.into(), Node::File(bytes, permissions.clone()));
        }
        self
    }

    pub fn file(&self, path: &Path) -> Option<&FileBytes> {
        match self.entries.get(path)? {
            Node::File(bytes, _) => Some(bytes),
            _ => None,
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.entries.contains_key(path)
    }

    /// This image, with the chosen files taken from `donor`. A chosen file that `donor` lacks is removed.
    pub fn with_files_of(&self, donor: &Self, is_chosen: impl Fn(&Path) -> bool) -> Self {
        let is_taken = |(path, entry): &(&PathBuf, &Node)| matches!(entry, Node::File(..)) && is_chosen(path);
        let folders = donor
            .entries
            .iter()
            .filter(|(_, entry)| matches!(entry, Node::Folder(_)));
        let kept = self.entries.iter().filter(|entry| !is_taken(entry));
        let all = kept.chain(folders).chain(donor.entries.iter().filter(is_taken));
        Self {
            entries: all.map(|(path, entry)| (path.clone(), entry.clone())).collect(),
        }
    }
}

/// Every entry below `root`, by its relative path, in sorted order.
pub(super) fn walk(root: &Path) -> io::Result<Vec<(PathBuf, fs::Metadata)>> {
    ensure_real_folder(root)?;
    let mut found = Vec::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        let whole = root.join(&folder);
        for entry in fs::read_dir(&whole).map_err(naming(&whole))? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            let metadata = entry.metadata().map_err(|error| naming(&entry.path())(error))?;
            if metadata.is_dir() {
                folders.push(path.clone());
            }
            found.push((path, metadata));
        }
    }
    found.sort_by(|(left, _), (right, _)| left.cmp(right));
    Ok(found)
}

/// Gives the folder's metadata, unless it had to be created.
fn ensure_real_folder(root: &Path) -> io::Result<Option<fs::Metadata>> {
    match fs::symlink_metadata(root) {
        Ok(metadata) if metadata.is_dir() => Ok(Some(metadata)),
        Ok(_) => Err(io::Error::other(
            "a sandbox folder was replaced by a link or a file, and links are not followed",
        )),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir(root).map(|()| None).map_err(naming(root))
        }
        Err(error) => Err(naming(root)(error)),
    }
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::Error::other("a link cannot be restored on this system"))
}
