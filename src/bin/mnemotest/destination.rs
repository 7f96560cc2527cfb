//! Where `--json` sends the results.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

pub fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Finds out before a long run whether its results can be kept, and leaves older ones as they are.
pub fn probe(path: &Path) -> io::Result<()> {
    if is_standard_output(path) {
        return Ok(());
    }
    match fs::metadata(path) {
        Ok(found) if found.is_file() || found.is_dir() => File::options().append(true).open(path).map(drop),
        // Opening a pipe would end its reader's input.
        Ok(_) => Ok(()),
        // The file itself is not made yet, because a reader would find it empty.
        Err(error) if error.kind() == ErrorKind::NotFound && !path.to_string_lossy().ends_with('/') => {
            tempfile::tempfile_in(folder_of(path)).map(drop)
        }
        Err(error) => Err(error),
    }
}

pub fn write(path: &Path, text: &str) -> io::Result<()> {
    if is_standard_output(path) {
        // A reader that left early, such as `head`, does not change the exit code.
        let written = io::stdout().write_all(text.as_bytes());
        return written.or_else(|error| {
            if error.kind() == ErrorKind::BrokenPipe {
                Ok(())
            } else {
                Err(error)
            }
        });
    }
    // A link may lead to a file that someone holds open, as /dev/stdout does.
    if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, text);
    }
    replace(path, text).or_else(|error| match error.kind() {
        // A file may be writable in a folder that is not, or be mounted into a container by itself.
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy => fs::write(path, text),
        _ => Err(error),
    })
}

pub fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("{} cannot be written: {error}", path.display())
}

/// A reader sees the old file or the new one, and never a part of either.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut new = tempfile::Builder::new()
        .prefix(".mnemotest")
        .make_in(folder_of(path), |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(text.as_bytes())?;
    new.persist(path)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
