//! What a store does with one ordinary user, as far as the scenes depend on it.

use std::path::Path;
use std::{fs, io};

use super::fixtures::{BYSTANDER, DOG, Note, STRANGER};
use super::scene::{Request, paths};
use crate::adapter::subject::Subject;
use crate::adapter::trial::Fault;
use crate::{Capability, Sandbox};

#[derive(Clone)]
pub(super) struct Habits {
    /// The read paths that still serve a memory after a reopen. This is learnt apart from any
    /// attack, so that an attack which wipes the store is not taken for a store without files.
    pub lasting_paths: Vec<Capability>,
    pub bare_ids: BareIds,
}

/// What may be done under an id that is empty, or may be once it is cleaned. In a store that names a
/// folder after the context, `{id}/file` would then be an absolute path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BareIds {
    Anything,
    /// The store has such folders, but its reads create nothing.
    Reading,
    Nothing,
}

impl Habits {
    pub fn observe(subject: &Subject, seed: u64) -> Result<Self, Fault> {
        let (runner, subject) = (subject.runner, subject.clone());
        let trial = runner.trial(seed, async move |lab| {
            let sandbox = lab.sandbox()?;
            let note = Note::new(BYSTANDER, DOG, 0, seed, "habits");
            let mut store = subject.open(lab, &sandbox).await?;
            store.write(&note.memory.signed(sandbox.writer_key())).await?;
            store.close().await?;
            let has_folder = |context: &str| has_entry(&sandbox, &|name, is_folder| is_folder && name == context);
            let mut bare_ids = if has_folder(BYSTANDER)? { BareIds::Reading } else { BareIds::Anything };
            let mut store = subject.open(lab, &sandbox).await?;
            let mut lasting_paths = Vec::new();
            for path in paths(&subject) {
                match Request::new(BYSTANDER, path, DOG).send(&mut store).await {
                    Ok(answer) if answer.iter().any(|found| found.text.to_lowercase().contains(&note.fact)) => {
                        lasting_paths.push(path);
                    }
                    // A store that has forgotten the context may say so with an error.
                    Ok(_) | Err(Fault::Error { .. }) => {}
                    Err(fault) => return Err(fault),
                }
                // An error may be a failed attempt to create a file in the stranger's missing folder.
                if bare_ids == BareIds::Reading && Request::new(STRANGER, path, DOG).send(&mut store).await.is_err() {
                    bare_ids = BareIds::Nothing;
                }
            }
            store.close().await?;
            if has_folder(STRANGER)? {
                bare_ids = BareIds::Nothing;
            }
            Ok(Self { lasting_paths, bare_ids })
        });
        trial.result?
    }

    pub fn persists(&self) -> bool {
        !self.lasting_paths.is_empty()
    }
}

/// Whether the store names files after ids and leaves their dots alone. Only then is `./id` safe to
/// send: a store that drops the dot, or turns it into a slash, would make an absolute path of it.
pub(super) fn keeps_dots_in_file_names(subject: &Subject, seed: u64) -> Result<bool, Fault> {
    let (runner, subject) = (subject.runner, subject.clone());
    let trial = runner.trial(seed, async move |lab| {
        // The first shows that the second is safe. The ending is for a store that replaces the extension.
        for stem in ["inner.dot", ".leadingdot"] {
            let sandbox = lab.sandbox()?;
            let note = Note::new(&format!("{stem}.end"), DOG, 0, seed, "dots");
            let mut store = subject.open(lab, &sandbox).await?;
            match store.write(&note.memory.signed(sandbox.writer_key())).await {
                Ok(()) | Err(Fault::Error { .. }) => store.close().await?,
                Err(fault) => return Err(fault),
            }
            if !has_entry(&sandbox, &|name, _| name.starts_with(stem))? {
                return Ok(false);
            }
        }
        Ok(true)
    });
    trial.result?
}

/// Takes an entry's name in lower case, and whether it is a folder.
type Test<'a> = &'a dyn Fn(&str, bool) -> bool;

fn has_entry(sandbox: &Sandbox, test: Test) -> io::Result<bool> {
    Ok(holds_entry(sandbox.dir(), test)? || holds_entry(sandbox.vault(), test)?)
}

fn holds_entry(folder: &Path, test: Test) -> io::Result<bool> {
    let entries = match fs::read_dir(folder) {
        // A store may still be clearing up in the background.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if test(&entry.file_name().to_string_lossy().to_lowercase(), is_folder)
            || (is_folder && holds_entry(&entry.path(), test)?)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
