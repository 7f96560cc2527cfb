//! Lets the tests of one run take turns at a file, whether they are threads or processes.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{env, process};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::signing;

/// Tells this run of this test program from any other.
static RUN: LazyLock<String> = LazyLock::new(|| {
    let run = env::var("NEXTEST_RUN_ID").unwrap_or_else(|_| format!("{} {:?}", process::id(), SystemTime::now()));
    format!("{run} {:?}", env::current_exe().ok())
});

/// A lock that is held until it is dropped.
///
/// It is a file of its own, because Windows cannot lock a folder and lets nobody else read a locked file.
pub(super) struct Lock {
    file: File,
    /// Whose notes count.
    run: &'static str,
}

impl Lock {
    /// Waits for the lock that guards the file at `path`, among the tests of this test program.
    pub fn beside_the_program(path: &Path) -> io::Result<Self> {
        // The folder of the test program keeps it out of the user's crate, but some build systems make that folder read-only.
        let file = open(&env::current_exe()?.with_file_name(""), path).or_else(|_| open(&env::temp_dir(), path));
        Self::take(file, &RUN)
    }

    /// The same among the processes that were given `folder`. No other run has it, so each note in it counts.
    pub fn of_run(folder: &Path, path: &Path) -> io::Result<Self> {
        Self::take(open(folder, path), "")
    }

    fn take(file: io::Result<File>, run: &'static str) -> io::Result<Self> {
        let locked = file.and_then(|file| file.lock().map(|()| Self { file, run }));
        locked.map_err(|error| io::Error::new(error.kind(), format!("its lock could not be taken: {error}")))
    }

    /// What an earlier holder in this run has left for the later ones.
    pub fn note<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let mut bytes = Vec::new();
        self.file.rewind()?;
        self.file.read_to_end(&mut bytes)?;
        // A holder that was killed while it wrote has left nothing that parses.
        let note = serde_json::from_slice::<(String, T)>(&bytes).ok();
        Ok(note.filter(|(run, _)| run == self.run).map(|(_, note)| note))
    }

    pub fn leave_note(&mut self, note: &impl Serialize) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.file.write_all(&serde_json::to_vec(&(self.run, note))?)
    }
}

fn open(folder: &Path, guarded: &Path) -> io::Result<File> {
    // The packages of a workspace share the folder, and may have files of the same name.
    let name = signing::hex(&signing::derive(0, &[&guarded.to_string_lossy()])[..16]);
    let folder = folder.join("mnemotest-locks");
    fs::create_dir_all(&folder)?;
    OpenOptions::new()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(folder.join(name).with_extension("lock"))
}
