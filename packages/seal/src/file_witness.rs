//! A witness in a folder. Values are overwritten in place, because a rename would cost two more syncs.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};

use crate::error::Error;
use crate::hash::hash;
use crate::witness::{Entry, Witness};

const SUFFIX: &str = ".witness";
/// The length of one copy of a value. A file has two, so that a write that is cut short leaves a sound one.
const COPY: usize = 256;
/// The part of a copy before its checksum.
const BODY: usize = 224;

/// A [`Witness`] with a small file for each owner that was ever asked for. Several processes may share it.
///
/// It protects only if whoever can write the store's data cannot write this folder. The file system must support locks.
#[derive(Clone, Debug)]
pub struct FileWitness {
    folder: PathBuf,
}

impl FileWitness {
    /// Uses this folder, which serves one store only. A missing one is created, for this user alone.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = path::absolute(folder)?;
        if !folder.is_dir() {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(&folder).map_err(naming(&folder))?;
            folder.parent().map_or(Ok(()), sync_folder)?;
        }
        Ok(Self { folder })
    }
}

impl Witness for FileWitness {
    fn lock(&self, name: &str) -> io::Result<Box<dyn Entry + '_>> {
        let path = self.folder.join(format!("{name}{SUFFIX}"));
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);

        let file = options.open(&path).map_err(naming(&path))?;
        while let Err(error) = file.lock() {
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(naming(&path)(error));
            }
        }

        let mut bytes = Vec::with_capacity(2 * COPY);
        (&file)
            .take(2 * COPY as u64)
            .read_to_end(&mut bytes)
            .map_err(naming(&path))?;
        bytes.resize(2 * COPY, 0);
        Ok(Box::new(LockedFile { path, file, bytes }))
    }

    fn names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for file in fs::read_dir(&self.folder).map_err(naming(&self.folder))? {
            let name = file?.file_name();
            names.extend(name.to_string_lossy().strip_suffix(SUFFIX).map(String::from));
        }
        Ok(names)
    }
}

struct LockedFile {
    path: PathBuf,
    file: File,
    /// Both copies, as the file has them.
    bytes: Vec<u8>,
}

impl LockedFile {
    fn sound_value(&self, copy: usize) -> Option<&[u8]> {
        let (body, checksum) = self.bytes[copy * COPY..][..COPY].split_at(BODY);
        let value = body[1..].get(..usize::from(body[0]))?;
        (hash(&[body]) == *checksum).then_some(value)
    }

    /// A first write starts with the second copy, so it has not taken effect while the first is blank.
    fn is_first_copy_blank(&self) -> bool {
        self.bytes[..COPY].iter().all(|byte| *byte == 0)
    }

    fn overwrite(&mut self, copy: &[u8]) -> io::Result<()> {
        let is_new = self.is_first_copy_blank();
        let is_second_needed = self.sound_value(0).is_none() && self.sound_value(1).is_some();
        for offset in if is_second_needed { [0, COPY] } else { [COPY, 0] } {
            self.file.seek(SeekFrom::Start(offset as u64))?;
            self.file.write_all(copy)?;
            self.bytes[offset..][..COPY].copy_from_slice(copy);
        }

        self.file.sync_data()?;
        self.path.parent().filter(|_| is_new).map_or(Ok(()), sync_folder)
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        // Closing the file is not enough if the process has forked, because the child shares the lock.
        let _ = self.file.unlock();
    }
}

impl Entry for LockedFile {
    fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        match self.sound_value(0).or_else(|| self.sound_value(1)) {
            Some(value) => Ok(Some(value.into())),
            None if self.is_first_copy_blank() => Ok(None),
            None => Err(naming(&self.path)(io::Error::new(
                io::ErrorKind::InvalidData,
                "both copies are damaged",
            ))),
        }
    }

    fn write(&mut self, value: &[u8]) -> io::Result<()> {
        if value.len() >= BODY {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the value is too long"));
        }
        let mut copy = [&[value.len() as u8], value].concat();
        copy.resize(BODY, 0);
        copy.extend(hash(&[&copy]));
        self.overwrite(&copy).map_err(naming(&self.path))
    }
}

/// Makes the names in a folder durable. Only Unix can.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder)?.sync_all()
    } else {
        Ok(())
    }
}

fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
