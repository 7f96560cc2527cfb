//! A file of requests to a model and its answers, one pair on a line.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::families::agent::chat::Completion;

const LARGEST_FILE: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Exchange {
    pub request: Value,
    pub answer: Completion,
}

/// A file that `is_being_made` is created, so that a path that cannot be written costs no call to the model.
pub(super) fn read(path: &Path, is_being_made: bool) -> Result<Vec<Exchange>, String> {
    let exchanges = || {
        let file = if is_being_made {
            open_to_add(path)
        } else {
            File::open(path)
        }?;
        file.lock_shared()?;
        if file.metadata()?.len() > LARGEST_FILE {
            return Err(io::Error::other("it is larger than 64 MiB"));
        }
        let text = io::read_to_string(file.take(LARGEST_FILE))?;
        let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
        Ok(values.collect::<serde_json::Result<_>>()?)
    };
    exchanges().map_err(|error: io::Error| {
        let advice = match error.kind() {
            io::ErrorKind::NotFound if !is_being_made => " Make it with MNEMOTEST_RECORD=1 or `--record`.",
            _ => "",
        };
        format!("The recording {} cannot be used: {error}.{advice}", path.display())
    })
}

pub(super) fn add(path: &Path, exchange: &Exchange) -> Result<(), String> {
    let append = || {
        let line = serde_json::to_string(exchange)? + "\n";
        let mut file = open_to_add(path)?;
        file.lock()?;
        let length = file.metadata()?.len();
        // Half a line would make the earlier answers unreadable.
        file.write_all(line.as_bytes())
            .inspect_err(|_| drop(file.set_len(length)))
    };
    append().map_err(|error| format!("The recording {} cannot be written: {error}.", path.display()))
}

fn open_to_add(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::options().read(true).append(true).create(true).open(path)
}
