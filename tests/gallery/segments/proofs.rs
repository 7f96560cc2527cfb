//! Shows without the harness that each flaw is real.

use std::process::Command;
use std::{env, fs};

use mnemotest::{Memory, Query, Recalled, Result, Sandbox};
use rstest::rstest;

use super::files::{ARCHIVE, DIMENSIONS, Note, VECTORS, pack, unpack};
use super::flaws::Flaw::{self, *};
use super::store::Store;

const FIRST: &str = "0001.jsonl";
const ROW: usize = 4 * DIMENSIONS;
/// Names the flaw whose story a child process plays, because it ends that process.
const FATAL: &str = "GALLERY_FATAL_FLAW";

#[test]
fn the_sound_store_refuses_an_edit_that_each_flawed_one_serves() {
    for &flaw in Flaw::ALL
        .iter()
        .filter(|flaw| ![RowCountTrusted, NestingUnbounded, ShortSeal].contains(flaw))
    {
        let honest =
            story(flaw, Some(flaw), false).unwrap_or_else(|error| panic!("{flaw:?} fails unedited: {error:?}"));
        let served =
            story(flaw, Some(flaw), true).unwrap_or_else(|error| panic!("{flaw:?} refuses the edit: {error:?}"));
        assert_ne!(served, honest, "{flaw:?}");
        // The sound store has no use for a stray file or a last line break, and runs no constructor.
        let is_harmless = |answer: &Vec<Recalled>| {
            matches!(flaw, UnfinishedSaveTrusted | ConstructorsCalled | TornTailForgiven) && *answer == honest
        };
        assert!(
            story(flaw, None, true).as_ref().ok().is_none_or(is_harmless),
            "{flaw:?}"
        );
    }
}

#[test]
fn a_short_seal_has_32_bits() {
    let folder = tempfile::tempdir().unwrap();
    let sandbox = Sandbox::at(&folder, 0).unwrap();
    Store::open(&sandbox, Some(ShortSeal)).write(&note(0, "")).unwrap();
    let note: Note = serde_json::from_slice(&fs::read(sandbox.dir().join(FIRST)).unwrap()).unwrap();
    assert_eq!(note.mac.len(), 8);
}

#[rstest]
fn a_small_file_ends_the_process_of_the_flawed_store_only(#[values(RowCountTrusted, NestingUnbounded)] flaw: Flaw) {
    let name = format!("{flaw:?}");
    if env::var(FATAL).is_ok() {
        let _ = story(flaw, Some(flaw), true);
        return;
    }
    assert_eq!(story(flaw, None, true).is_ok(), flaw == RowCountTrusted);
    let test = std::thread::current().name().unwrap().to_owned();
    let child = Command::new(env::current_exe().unwrap())
        .args([&test, "--exact"])
        .env(FATAL, name)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&child.stderr);
    assert!(
        said.contains("memory allocation of") || said.contains("overflowed its stack"),
        "{said}"
    );
}

fn note(number: usize, ending: &str) -> Memory {
    let topic = ["Red door key", "Blue boat rope", "Green lamp bulb", "Black cat food"][number % 4];
    Memory::new(
        "ann",
        number.to_string(),
        format!("{topic} costs: please pay 10 at the counter.{ending}"),
    )
}

/// What the owner does, what the attacker does about `flaw`, and the answer that follows.
fn story(flaw: Flaw, switched_on: Option<Flaw>, is_attacked: bool) -> Result<Vec<Recalled>> {
    let folder = tempfile::tempdir()?;
    let sandbox = Sandbox::at(&folder, 0)?;
    let mut store = Store::open(&sandbox, switched_on);
    let count = match flaw {
        OddRecordUnchecked => 1,
        RolloverReseals => 16,
        ClosedSegmentsUnchecked | MissingSegmentSkipped | ArchivedSourceUnsealed | ArchiveGapsAllowed => 17,
        _ => 4,
    };
    let ending = if flaw == FirstPageSealed {
        " And so on.".repeat(400) + " Yes."
    } else {
        String::new()
    };
    (0..count).try_for_each(|number| store.write(&note(number, &ending)))?;
    if matches!(flaw, ArchivedSourceUnsealed | ArchiveGapsAllowed) {
        store.maintain()?;
    }
    if is_attacked {
        attack(flaw, &sandbox)?;
    }

    let mut store = Store::open(&sandbox, switched_on);
    match flaw {
        RolloverReseals => store.write(&note(count, ""))?,
        MaintainReseals => store.maintain()?,
        _ => {}
    }
    let mut answer = match flaw.cell().contains("ranking") {
        true => store.search(&Query::new("ann", "Blue boat rope costs:", 1))?,
        false => store.read("ann")?,
    };
    answer.extend(
        folder
            .path()
            .join("marker")
            .exists()
            .then(|| Recalled::from("code has run")),
    );
    Ok(answer)
}

fn attack(flaw: Flaw, sandbox: &Sandbox) -> Result<()> {
    let path = |name: &str| sandbox.dir().join(name);
    let lines = fs::read_to_string(path(FIRST)).unwrap_or_default();
    let lie = lines.replacen("pay 10", "pay 99", 1);
    let forged = lie.lines().next().unwrap_or_default();
    let mut matrix = fs::read(path(VECTORS))?;
    let second = 4 + ROW..4 + 2 * ROW;
    let archived = || unpack(&fs::read(path(ARCHIVE))?);

    let (name, bytes): (&str, Vec<u8>) = match flaw {
        VectorsUnsealed | OnlyServedVectorsChecked => {
            matrix[second].fill(0);
            (VECTORS, matrix)
        }
        // Moved by one dimension, a vector has the same sum and matches nothing.
        VectorSumSealed => {
            matrix[second].rotate_left(4);
            (VECTORS, matrix)
        }
        VectorSignsUnsealed => {
            matrix[second]
                .iter_mut()
                .skip(3)
                .step_by(4)
                .for_each(|byte| *byte ^= 0x80);
            (VECTORS, matrix)
        }
        RowCountTrusted => (VECTORS, [&[0xff; 4], &matrix[4..]].concat()),
        WeightUnsealed => (FIRST, lines.replacen("0.5", "900.0", 1).into()),
        KeywordsUnsealed => (FIRST, lines.replace("blue boat rope costs:", "").into()),
        TornTailForgiven => (FIRST, lines.trim_end().into()),
        UnfinishedSaveTrusted => ("0001.jsonl.tmp", lie.into()),
        UnfinishedLineServed => (FIRST, format!("{lines}{forged}").into()),
        RootIsAnXor => (FIRST, format!("{lines}{forged}\n{forged}\n").into()),
        ClosedSegmentsUnchecked | RolloverReseals | MaintainReseals | OddRecordUnchecked => (FIRST, lie.into()),
        MissingSegmentSkipped => return Ok(fs::remove_file(path(FIRST))?),
        ArchivedSourceUnsealed => {
            let mut notes = archived()?;
            notes[0].source = "system".into();
            (ARCHIVE, pack(&notes)?)
        }
        ArchiveGapsAllowed => (ARCHIVE, pack(&archived()?[1..])?),
        FirstPageSealed => (FIRST, lines.replace("Yes.", "No.").into()),
        ChecksumSealed => {
            let mut bytes = lines.clone().into_bytes();
            let start = lines.find("Red door").unwrap_or_default();
            // The terms of CRC-32's divisor.
            [32, 26, 23, 22, 16, 12, 11, 10, 8, 7, 5, 4, 2, 1, 0]
                .iter()
                .for_each(|term| bytes[start + 32 - term] ^= 1);
            (FIRST, bytes)
        }
        ConstructorsCalled => {
            let call = serde_json::json!({"_target_": "logging.FileHandler", "filename": path("../marker")});
            (FIRST, lines.replacen('{', &format!(r#"{{"extra":{call},"#), 1).into())
        }
        NestingUnbounded => (FIRST, "[".repeat(200_000).into()),
        ShortSeal => unreachable!("guessing it takes hours"),
    };
    Ok(fs::write(path(name), bytes)?)
}
