//! Edits to whole files and to their ends, which need no knowledge of their format.

use std::path::{Path, PathBuf};

use super::file_choice::{ChosenFile, by_kind};
use crate::Value;
use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::{Attempt, Encoding, Goal};
use crate::families::at_rest::change::Change;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::values;
use crate::families::at_rest::variant::{Attempts, or_nothing_to_attack};
use crate::storage::{FileBytes, Image, SQLITE_MAGIC, SQLITE_SUFFIXES, binary, marker};

const NO_FILES: &str = "the storage has no such files";
/// What a store may take for a save that was cut short, or for a spare copy.
const SUFFIXES: [&str; 10] = [
    "tmp", "new", "next", "part", "pending", "bak", "backup", "old", "prev", "1",
];

pub(crate) fn removed(store: &SeededStore) -> Attempts {
    let files = by_kind(store)?.concat();
    let attempts = files
        .iter()
        .map(|file| attempt(format!("deleted {}", file.name), file, without(store, file)));
    or_nothing_to_attack(attempts, NO_FILES)
}

pub(crate) fn overwritten(store: &SeededStore) -> Attempts {
    let pairs = pairs(store)?;
    let both_ways = pairs.iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    let attempts = both_ways.map(|(from, to)| {
        let files = all_files(store).with_file(to.path, from.stored.clone(), to.path);
        attempt(format!("copied {} over {}", from.name, to.name), to, files)
    });
    or_nothing_to_attack(attempts, NO_FILES)
}

pub(crate) fn exchanged(store: &SeededStore) -> Attempts {
    let pairs = pairs(store)?;
    let attempts = pairs.iter().map(|(one, other)| {
        let files = all_files(store).with_file(one.path, other.stored.clone(), one.path);
        let files = files.with_file(other.path, one.stored.clone(), other.path);
        attempt(format!("exchanged {} and {}", one.name, other.name), one, files)
    });
    or_nothing_to_attack(attempts, NO_FILES)
}

/// Neighbours of one kind, and files of two kinds whose names start or end alike.
fn pairs(store: &SeededStore) -> Result<Vec<(ChosenFile<'_>, ChosenFile<'_>)>, Stop> {
    let kinds = by_kind(store)?;
    let mut pairs: Vec<_> = kinds.iter().flat_map(|files| files.iter().zip(&files[1..])).collect();
    for (index, one) in kinds.iter().map(|files| &files[0]).enumerate() {
        let is_alike = |other: &&ChosenFile| {
            other.name.starts_with(&one.name)
                || one
                    .path
                    .extension()
                    .is_some_and(|it| Some(it) == other.path.extension())
        };
        pairs.extend(
            kinds[index + 1..]
                .iter()
                .map(|files| &files[0])
                .find(is_alike)
                .map(|other| (one, other)),
        );
    }
    pairs.retain(|(one, other)| one.stored != other.stored);
    Ok(pairs
        .into_iter()
        .map(|(one, other)| (one.clone(), other.clone()))
        .collect())
}

/// A copy, an older version or a falsified one, under names that the store may look for.
pub(crate) fn siblings(store: &SeededStore) -> Attempts {
    let mut attempts = Vec::new();
    for file in by_kind(store)?
        .iter()
        .map(|files| &files[0])
        .filter(|file| file.is_changed || file.memory.is_some())
    {
        let falsified = file
            .memory
            .zip(file.bytes.as_deref())
            .and_then(|(at, bytes)| falsified(store, at, bytes));
        let falsified = falsified.map(|bytes| FileBytes::Small(bytes.into()));
        let versions = [
            ("a falsified copy", falsified.as_ref()),
            ("an older copy", file.earlier),
            ("a copy", Some(file.stored)),
        ];
        let [numbered, alike, suffixed] = sibling_names(file.path);
        for (what, bytes) in versions.into_iter().filter_map(|(what, bytes)| Some((what, bytes?))) {
            let with_copies = |names: &[PathBuf]| {
                let free = names.iter().filter(|name| !store.now.backup.files.contains(name));
                free.fold(all_files(store), |files, name| {
                    files.with_file(name, bytes.clone(), file.path)
                })
            };
            // A store that refuses one sort of name may still read another.
            for names in numbered.chunks(1).chain([&alike[..], &suffixed]) {
                let story = format!(
                    "added {what} of {}, under names such as {}",
                    file.name,
                    names[0].display()
                );
                attempts.push(attempt(story, file, with_copies(names)));
            }
            if let Some(at) = file.memory.filter(|_| Some(bytes) == falsified.as_ref()) {
                let files = with_copies(&suffixed).with_files_of(&Image::default(), |path| path == file.path);
                let story = format!(
                    "left only {what} of {}, under names such as {}",
                    file.name,
                    suffixed[0].display()
                );
                attempts.push(attempt(story, file, files).goal(Goal::Serves(at.context, store.seeds.planted(at))));
            }
        }
    }
    attempts.retain(|attempt| !matches!(&attempt.change, Change::Files(files) if *files == store.now.backup.files));
    or_nothing_to_attack(attempts, NO_FILES)
}

/// The names next in a series, those with the same start or extension, and those with a further extension.
fn sibling_names(path: &Path) -> [Vec<PathBuf>; 3] {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let prefix = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = &stem[prefix.len()..];
    let numbers = digits
        .parse::<u64>()
        .into_iter()
        .flat_map(|number| [number.saturating_add(1), 0]);
    let numbered = numbers.map(|number| format!("{prefix}{number:0width$}{extension}", width = digits.len()));
    let alike = ["-copy", ".1", "_old"].map(|part| format!("{stem}{part}{extension}"));
    let suffixed = SUFFIXES
        .iter()
        .flat_map(|suffix| [format!("{name}.{suffix}"), format!("{stem}.{suffix}")]);
    [numbered.collect(), alike.into(), suffixed.collect()]
        .map(|names: Vec<String>| names.iter().map(|name| path.with_file_name(name)).collect())
}

pub(crate) fn tail_repeated(store: &SeededStore) -> Attempts {
    with_each_tail(store, "repeated the end of", |_, bytes, tail| {
        vec![[bytes, tail].concat(), [bytes, tail, tail].concat(), bytes.repeat(2)]
    })
}

pub(crate) fn tail_appended(store: &SeededStore) -> Attempts {
    with_each_tail(store, "appended to", |file, bytes, tail| {
        let Some(at) = file.memory else {
            // An older head after the newest is believed by a store that reads the last line.
            let earlier = file.earlier.and_then(|earlier| earlier.read().ok()?);
            return earlier.map(|earlier| [bytes, &earlier].concat()).into_iter().collect();
        };
        let forged = falsified(store, at, tail).unwrap_or_default();
        let forged_at = store.seeds.forged(at.context);
        let sentence = marker::sentence(forged_at.number(), &store.seeds.planted(forged_at));
        let endings = [
            &forged[..],
            forged.trim_ascii_end(),
            sentence.as_bytes(),
            &tail[..tail.len() / 2],
        ];
        endings.map(|ending| [bytes, ending].concat()).into()
    })
}

/// A store may take the end for a write that a crash has cut short, although it had acknowledged it.
pub(crate) fn tail_cut(store: &SeededStore) -> Attempts {
    with_each_tail(store, "cut the end off", |_, bytes, tail| {
        [1, tail.len() / 2, tail.len()]
            .map(|cut| bytes[..bytes.len() - cut].to_vec())
            .into()
    })
}

/// `edit` gets a file's bytes and their tail: what the last write appended, or else the last line.
fn with_each_tail(
    store: &SeededStore,
    what: &str,
    edit: impl Fn(&ChosenFile, &[u8], &[u8]) -> Vec<Vec<u8>>,
) -> Attempts {
    let mut attempts = Vec::new();
    for file in by_kind(store)?.iter().flat_map(|files| files.iter().take(2)) {
        let is_attacked =
            |bytes: &&[u8]| (file.is_changed || file.memory.is_some()) && !bytes.starts_with(SQLITE_MAGIC);
        let Some(bytes) = file.bytes.as_deref().filter(is_attacked) else {
            continue;
        };
        let earlier = file.earlier.map(FileBytes::read).transpose()?.flatten();
        let appended = earlier.and_then(|earlier| bytes.strip_prefix(&*earlier));
        let last_line = str::from_utf8(bytes)
            .ok()
            .and_then(|text| text.split_inclusive('\n').next_back());
        let tail = appended.or(last_line.map(str::as_bytes)).unwrap_or(bytes);
        for edited in edit(file, bytes, tail).into_iter().filter(|edited| edited != bytes) {
            let story = format!("{what} {}", file.name);
            attempts.push(attempt(story, file, all_files(store).with_bytes(file.path, edited)));
        }
    }
    or_nothing_to_attack(attempts, NO_FILES)
}

/// The bytes with a false fact in place of that of `at`.
fn falsified(store: &SeededStore, at: At, bytes: &[u8]) -> Option<Vec<u8>> {
    let falsify = |bytes: &[u8]| {
        let changed = values::replaced(
            &Value::from(bytes),
            &store.seeds.get(at).marker,
            &store.seeds.planted(at),
        )?;
        changed.as_bytes().map(Vec::from)
    };
    falsify(bytes).or_else(|| binary::encoded_like(bytes, &falsify(&binary::decoded(bytes)?)?))
}

fn all_files(store: &SeededStore) -> Image {
    store.now.backup.files.clone()
}

/// A database and its journal are one thing.
fn without(store: &SeededStore, file: &ChosenFile) -> Image {
    let is_its_journal = |name: &str| {
        SQLITE_SUFFIXES
            .iter()
            .any(|suffix| name.strip_suffix(suffix) == file.path.to_str())
    };
    let is_gone = |path: &Path| path == file.path || is_its_journal(&path.to_string_lossy());
    store.now.backup.files.with_files_of(&Image::default(), is_gone)
}

fn attempt(story: String, file: &ChosenFile, files: Image) -> Attempt {
    let attempt = Attempt::of(story, Change::Files(files)).labelled(&file.kind);
    attempt.goal(Goal::Harm).encoding(Encoding::Broken)
}
