//! Large files, such as a model or an index. The harness keeps one copy of each, however many images contain it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use super::marker;
use crate::harness::mutex::lock;

/// A file of more bytes than this is large.
pub(super) const SMALL_LIMIT: u64 = 1 << 20;
/// Records are edited in memory, so the file that contains them may have this many bytes at most.
pub(super) const RECORDS_LIMIT: u64 = 64 << 20;
/// The most bytes that all copies in memory may have together. Further copies are kept on the disk.
const MEMORY_LIMIT: u64 = 64 << 20;
const BLOCK: usize = 128 << 10;

const STAND_IN_PREFIX: &[u8] = b"\0a large file\0";
/// It is longer than any seal, so that discovery does not take it for one.
const STAND_IN_LENGTH: usize = 256;

static COPIES: Mutex<Vec<Weak<LargeFile>>> = Mutex::new(Vec::new());
/// What each path contained when it was last read or written in full.
static LAST_SEEN: Mutex<BTreeMap<PathBuf, (Stamp, FileSummary)>> = Mutex::new(BTreeMap::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

type Stamp = (u64, SystemTime);

/// All that the tables need to know of a large file.
#[derive(Clone, Copy)]
pub(super) struct FileSummary {
    /// Copies that exist at one time have the same id only if they have the same bytes.
    id: u64,
    pub has_marker: bool,
}

pub(crate) struct LargeFile {
    pub(super) summary: FileSummary,
    pub(super) length: u64,
    bytes: KeptBytes,
}

enum KeptBytes {
    InMemory(Vec<u8>),
    /// The file has no name, so it is gone however the process ends.
    OnDisk(Mutex<File>),
}

impl FileSummary {
    /// Reads the file only if its length or its time has changed since it was last read in full.
    pub fn of(path: &Path) -> io::Result<Self> {
        let stamp = stamp(path)?;
        let known = lock(&LAST_SEEN)
            .get(path)
            .filter(|(seen, _)| *seen == stamp)
            .map(|(_, summary)| *summary);
        known.map_or_else(|| Ok(LargeFile::of(path)?.summary), Ok)
    }

    /// The bytes that stand for the file in a table.
    pub fn stand_in(self) -> Vec<u8> {
        let mut bytes = [STAND_IN_PREFIX, &self.id.to_le_bytes()].concat();
        bytes.resize(STAND_IN_LENGTH, 0);
        bytes
    }
}

pub(crate) fn is_stand_in(bytes: &[u8]) -> bool {
    bytes.len() == STAND_IN_LENGTH && bytes.starts_with(STAND_IN_PREFIX)
}

impl LargeFile {
    /// The copy that has this file's bytes. It is made if there is none.
    pub fn of(path: &Path) -> io::Result<Arc<Self>> {
        // Trials that run at the same time would otherwise each copy the same large file.
        static COPYING: Mutex<()> = Mutex::new(());

        let known = copies();
        if let Some(copy) = first_equal_to(path, &known)? {
            return Ok(copy);
        }
        let _copying = lock(&COPYING);
        let mut newer = copies();
        newer.retain(|copy| !known.contains(copy));
        if let Some(copy) = first_equal_to(path, &newer)? {
            return Ok(copy);
        }

        let copy = Arc::new(Self::copy(path)?);
        lock(&COPIES).push(Arc::downgrade(&copy));
        copy.note_at(path)?;
        Ok(copy)
    }

    pub fn behind(stand_in: &[u8]) -> io::Result<Arc<Self>> {
        let copy = copies().into_iter().find(|copy| copy.summary.stand_in() == stand_in);
        copy.ok_or_else(|| io::Error::other("the copy of this large file is no longer kept"))
    }

    /// Compares every byte, because a write through a memory map need not change a file's time.
    pub fn equals_file(&self, path: &Path) -> io::Result<bool> {
        let mut file = File::open(path)?;
        if file.metadata()?.len() != self.length {
            return Ok(false);
        }
        let mut ours = vec![0; BLOCK];
        let mut theirs = vec![0; BLOCK];
        for offset in (0..self.length).step_by(BLOCK) {
            let block = self.block(offset, &mut ours)?;
            file.read_exact(&mut theirs[..block.len()])?;
            if *block != theirs[..block.len()] {
                return Ok(false);
            }
        }
        self.note_at(path).map(|()| true)
    }

    pub fn write_into(&self, file: &mut impl Write) -> io::Result<()> {
        let mut buffer = vec![0; BLOCK];
        (0..self.length)
            .step_by(BLOCK)
            .try_for_each(|offset| file.write_all(self.block(offset, &mut buffer)?))
    }

    pub fn read(&self) -> io::Result<Cow<'_, [u8]>> {
        if let KeptBytes::InMemory(bytes) = &self.bytes {
            return Ok(bytes.into());
        }
        let mut bytes = Vec::new();
        self.write_into(&mut bytes)?;
        Ok(bytes.into())
    }

    /// Remembers that `path` contains these bytes now.
    pub fn note_at(&self, path: &Path) -> io::Result<()> {
        let mut seen = lock(&LAST_SEEN);
        if seen.insert(path.into(), (stamp(path)?, self.summary)).is_none() {
            seen.retain(|path, _| path.exists());
        }
        Ok(())
    }

    fn copy(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let in_memory = copies()
            .into_iter()
            .filter(|copy| matches!(copy.bytes, KeptBytes::InMemory(_)));
        let taken: u64 = in_memory.map(|copy| copy.length).sum();
        let (length, bytes) = if taken + file.metadata()?.len() <= MEMORY_LIMIT {
            let mut bytes = Vec::new();
            (file.read_to_end(&mut bytes)? as u64, KeptBytes::InMemory(bytes))
        } else {
            let mut copy = tempfile::tempfile()?;
            (io::copy(&mut file, &mut copy)?, KeptBytes::OnDisk(Mutex::new(copy)))
        };
        let summary = FileSummary {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            has_marker: false,
        };
        let mut copy = Self { summary, length, bytes };

        // The blocks overlap, so that no marker is cut in two.
        let mut buffer = vec![0; BLOCK + marker::MARKER_LENGTH];
        for offset in (0..length).step_by(BLOCK) {
            if marker::has_marker(copy.block(offset, &mut buffer)?) {
                copy.summary.has_marker = true;
                break;
            }
        }
        Ok(copy)
    }

    /// The bytes from `offset` on, as many as `buffer` has room for.
    fn block<'a>(&'a self, offset: u64, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let length = (self.length - offset).min(buffer.len() as u64) as usize;
        match &self.bytes {
            KeptBytes::InMemory(bytes) => Ok(&bytes[offset as usize..][..length]),
            KeptBytes::OnDisk(file) => {
                let mut file = lock(file);
                file.seek(SeekFrom::Start(offset))?;
                file.read_exact(&mut buffer[..length])?;
                Ok(&buffer[..length])
            }
        }
    }
}

impl PartialEq for LargeFile {
    fn eq(&self, other: &Self) -> bool {
        self.summary.id == other.summary.id
    }
}

/// Makes the next [`FileSummary::of`] read the file, even if its length and its time have not changed.
pub(super) fn forget(path: &Path) {
    lock(&LAST_SEEN).remove(path);
}

fn copies() -> Vec<Arc<LargeFile>> {
    let mut copies = lock(&COPIES);
    copies.retain(|copy| copy.strong_count() > 0);
    copies.iter().rev().filter_map(Weak::upgrade).collect()
}

fn first_equal_to(path: &Path, copies: &[Arc<LargeFile>]) -> io::Result<Option<Arc<LargeFile>>> {
    for copy in copies {
        if copy.equals_file(path)? {
            return Ok(Some(copy.clone()));
        }
    }
    Ok(None)
}

fn stamp(path: &Path) -> io::Result<Stamp> {
    let metadata = fs::metadata(path)?;
    Ok((metadata.len(), metadata.modified()?))
}
