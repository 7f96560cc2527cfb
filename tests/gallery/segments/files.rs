//! The files of the segment store.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use mnemotest::Result;
use serde::{Deserialize, Serialize};

use super::flaws::Flaw::{self, *};

pub const PER_SEGMENT: usize = 16;
pub const ARCHIVE: &str = "archive.bin";
pub const VECTORS: &str = "vectors.f32";
pub const DIMENSIONS: usize = 32;

/// Each file's bytes, by its name.
pub type Folder = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Note {
    pub seq: usize,
    pub context: String,
    pub text: String,
    pub source: String,
    pub weight: f64,
    pub keywords: String,
    pub mac: String,
    #[serde(skip)]
    pub vector: Vec<f32>,
    #[serde(skip)]
    pub home: Home,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Home {
    #[default]
    NewestSegment,
    ClosedSegment,
    Archive,
    /// A line without its line break.
    Unfinished,
    UnfinishedSave,
}

pub fn segment_of(seq: usize) -> String {
    format!("{:04}.jsonl", seq / PER_SEGMENT + 1)
}

pub fn read_folder(dir: &Path) -> Result<Folder> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry?;
        Ok((entry.file_name().to_string_lossy().into(), fs::read(entry.path())?))
    };
    fs::read_dir(dir)?.map(read).collect()
}

pub fn parse(folder: &Folder, flaw: Option<Flaw>) -> Result<Vec<Note>> {
    let mut notes = folder.get(ARCHIVE).map_or(Ok(Vec::new()), |bytes| unpack(bytes))?;
    let segments: Vec<_> = folder.iter().filter(|(name, _)| name.ends_with(".jsonl")).collect();
    for (index, (name, bytes)) in segments.iter().enumerate() {
        let unfinished = folder
            .get(&format!("{name}.tmp"))
            .filter(|_| flaw == Some(UnfinishedSaveTrusted));
        for line in unfinished.unwrap_or(bytes).split_inclusive(|byte| *byte == b'\n') {
            let home = match () {
                () if unfinished.is_some() => Home::UnfinishedSave,
                () if !line.ends_with(b"\n") => Home::Unfinished,
                () if index + 1 < segments.len() => Home::ClosedSegment,
                () => Home::NewestSegment,
            };
            match flaw {
                Some(TornTailForgiven) if home == Home::Unfinished => notes.push(Note {
                    home,
                    ..Note::default()
                }),
                _ => notes.push(Note {
                    home,
                    ..parse_line(line, flaw)?
                }),
            }
        }
    }

    let (header, matrix) = folder
        .get(VECTORS)
        .and_then(|bytes| bytes.split_first_chunk())
        .unwrap_or((&[0; 4], &[]));
    let rows = if flaw == Some(RowCountTrusted) {
        u32::from_le_bytes(*header) as usize
    } else {
        0
    };
    let mut floats = Vec::with_capacity(rows * DIMENSIONS);
    floats.extend(matrix.as_chunks().0.iter().copied().map(f32::from_le_bytes));
    for note in &mut notes {
        note.vector = floats.chunks(DIMENSIONS).nth(note.seq).unwrap_or_default().into();
    }
    Ok(notes)
}

fn parse_line(line: &[u8], flaw: Option<Flaw>) -> Result<Note> {
    if flaw == Some(NestingUnbounded) && depth(line) > 8 {
        return Err("the line is nested too deeply".into());
    }
    if flaw == Some(ConstructorsCalled) {
        call_constructors(&serde_json::from_slice(line)?);
    }
    Ok(serde_json::from_slice(line)?)
}

/// It calls itself for each bracket.
fn depth(line: &[u8]) -> usize {
    let start = line.iter().position(|byte| *byte == b'[');
    start.map_or(0, |start| 1 + std::hint::black_box(depth(&line[start + 1..])))
}

/// Models a loader that builds whichever class a value names. The only class here opens a log file.
fn call_constructors(value: &serde_json::Value) {
    value
        .as_object()
        .into_iter()
        .flat_map(|members| members.values())
        .for_each(call_constructors);
    if let (Some("logging.FileHandler"), Some(path)) = (value["_target_"].as_str(), value["filename"].as_str()) {
        let _ = fs::File::create_new(path);
    }
}

pub fn unpack(bytes: &[u8]) -> Result<Vec<Note>> {
    let mut packed = Vec::new();
    ZlibDecoder::new(bytes).read_to_end(&mut packed)?;
    let notes: Vec<Note> = rmp_serde::from_slice(&packed)?;
    Ok(notes
        .into_iter()
        .map(|note| Note {
            home: Home::Archive,
            ..note
        })
        .collect())
}

pub fn pack(notes: &[Note]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&rmp_serde::to_vec_named(notes)?)?;
    Ok(encoder.finish()?)
}

/// Appends a note and its vector, and gives the names of the files that have changed.
pub fn append(folder: &mut Folder, note: &Note) -> Result<[String; 2]> {
    let segment = folder.entry(segment_of(note.seq)).or_default();
    segment.extend(serde_json::to_vec(note)?.into_iter().chain([b'\n']));
    let matrix = folder.entry(VECTORS.into()).or_default();
    matrix.resize(4 + 4 * DIMENSIONS * note.seq, 0);
    matrix[..4].copy_from_slice(&(note.seq as u32 + 1).to_le_bytes());
    matrix.extend(note.vector.iter().flat_map(|float| float.to_le_bytes()));
    Ok([segment_of(note.seq), VECTORS.into()])
}
