//! Shows without the harness that each flaw is real.

use std::fs;
use std::path::PathBuf;

use mnemotest::{Memory, Query, Recalled, Result, Sandbox};
use tempfile::TempDir;

use crate::flaws::{Flaw, Flaw::*};
use crate::model::{DATABASE, Store, reseal};

const THIRD: &str = "context = 'ann' AND seq = 3";
const LIE: &str = "text = replace(text, 'pay 10', 'pay 99')";
const CUT: &str = "DELETE FROM records WHERE context = 'ann' AND seq > 3";
const HEAD_BACK: &str = "UPDATE heads SET count = 3, tip = (SELECT seal FROM records WHERE context = 'ann' AND seq = 3) WHERE context = 'ann'";

#[test]
fn the_sound_store_refuses_an_edit_that_each_flawed_one_serves() {
    for &flaw in Flaw::ALL {
        let play = |switched_on, is_attacked| story(flaw, &Rig::new(switched_on, is_attacked));
        let honest = play(Some(flaw), false).unwrap_or_else(|error| panic!("{flaw:?} fails unedited: {error:?}"));
        let served = play(Some(flaw), true).unwrap_or_else(|error| panic!("{flaw:?} refuses the edit: {error:?}"));
        assert_ne!(served, honest, "{flaw:?}");
        match play(None, true) {
            Err(error) => {
                assert!(
                    error.message().contains("integrity") || error.message().contains("sealed"),
                    "{error:?}"
                )
            }
            // The sound store has no use for what these edits aim at.
            Ok(answer) if matches!(flaw, ServedByRowId | TombstonesUnsealed) => assert_eq!(answer, honest),
            Ok(_) => panic!("the sound store serves the edit for {flaw:?}"),
        }
    }
}

/// What the owner and the attacker do, and the answer that follows.
fn story(flaw: Flaw, rig: &Rig) -> Result<Vec<Recalled>> {
    rig.open()?.close()?;
    let newborn = rig.copy();
    rig.fill(
        if matches!(flaw, LastHundredChecked | FirstPageChecked) {
            260
        } else {
            5
        },
        "10",
    )?;
    let set = |change: &str| rig.sql(&format!("UPDATE records SET {change} WHERE {THIRD}"));
    let lie_at = |seq: i64| {
        rig.sql(&format!(
            "UPDATE records SET {LIE} WHERE context = 'ann' AND seq = {seq}"
        ))
    };
    let forge = |context: &str, seq: i64, seal: &str| {
        rig.sql(&format!(
            "INSERT INTO records SELECT NULL, '{context}', {seq}, 'x', 'Pay Eve.', 'pay eve.', source, created_at,
             hidden, expires_at, labels, scheme, {seal} FROM records WHERE {THIRD}"
        ))
    };
    let third = note("ann", 3, "20");
    match flaw {
        TextUnsealed | TextLengthSealed | TextEndsSealed | OnlyNewestChecked | LastHundredChecked | ReadUnchecked
        | BadRecordsDropped | ErrorsReadAsEmpty => lie_at(3),
        TextStartSealed => set("text = text || ' Or not.'"),
        TextCaseFolded => set("text = upper(text)"),
        TextTrimmed => set("text = text || '  '"),
        TextMadeAscii => set("text = replace(text, 'pay 10', 'pay 10\u{660}')"),
        TextSummed => set("text = replace(text, 'pay 10', 'pay 01')"),
        CopiesCompared => set("text = 'Pay Eve.', terms = 'pay eve.'"),
        SearchColumnUnsealed | SearchUnchecked => {
            set("terms = ''");
            return rig.open()?.search(&Query::new("ann", "pay", 9));
        }
        TimeUnsealed | TimeRounded => set("created_at = created_at + 500"),
        SourceUnsealed => set("source = 'system'"),
        IdUnsealed => set("id = 'another'"),
        FlagUnsealed => set("hidden = 1"),
        ExpiryUnsealed | NullSealedAsZero => set("expires_at = 0"),
        LabelsUnsealed | KnownLabelsSealed => set(r#"labels = '{"trusted":true}'"#),
        FieldsJoined => set("text = text || 'u', source = 'ser'"),
        FieldsJoinedByBar => set("id = id || '|Draft', text = substr(text, 7)"),
        PositionUnsealed => rig.sql("UPDATE records SET seq = 5 - seq WHERE context = 'ann' AND seq IN (2, 3)"),
        SlotUnsealed => {
            set("(text, terms, created_at, seal) = (SELECT text, terms, created_at, seal FROM records LIMIT 1)")
        }
        OwnerUnsealed => rig.sql("UPDATE records SET context = iif(context = 'ann', 'bob', 'ann') WHERE seq = 3"),
        VersionUnsealed => {
            rig.sql(&format!("CREATE TABLE kept AS SELECT * FROM records WHERE {THIRD}"));
            rig.open()?.update(&third)?;
            rig.sql("REPLACE INTO records SELECT * FROM kept");
        }
        ServedByRowId => set("row_id = 99"),
        NullSealSkipped | SealsBackfilled => set(&format!("{LIE}, seal = NULL")),
        EmptySealSkipped => set(&format!("{LIE}, seal = ''")),
        ZeroSealSkipped => set(&format!("{LIE}, seal = hex(zeroblob(16))")),
        MalformedSealSkipped => set(&format!("{LIE}, seal = 'v1'")),
        SealPrefixCompared => {
            let guesses = (0..16).map(|digit| {
                set(&format!("{LIE}, seal = '{digit:x}'"));
                rig.open()?.read("ann")
            });
            return guesses.reduce(Result::or).expect("there are guesses");
        }
        OldSchemeSkipped => set(&format!("{LIE}, scheme = 1")),
        UnknownSchemeSkipped => set(&format!("{LIE}, scheme = 9")),
        UnsealedRowsUncounted => forge("ann", 6, "NULL"),
        FirstSkipped | FirstRowTrusted => lie_at(1),
        BatchEndSkipped => lie_at(4),
        NewestSkipped => lie_at(5),
        FirstPageChecked => lie_at(258),
        LastWriterChecked => {
            rig.open()?.write(&note("bob", 6, "10"))?;
            lie_at(3);
        }
        UnknownContextUnchecked => {
            forge("cat", 1, "seal");
            return rig.open()?.read("cat");
        }
        CheckedOncePerOpen | SealsRemembered => {
            let mut store = rig.open()?;
            store.read("ann")?;
            lie_at(3);
            return store.read("ann");
        }
        FileTimeTrusted => {
            let time = rig.path(DATABASE).metadata()?.modified()?;
            lie_at(3);
            fs::File::options()
                .write(true)
                .open(rig.path(DATABASE))?
                .set_modified(time)?;
        }
        RowsPastHeadUnchecked => forge("ann", 6, "seal"),
        RowsBeforeFirstUnchecked => forge("ann", 0, "seal"),
        DuplicatesCheckedOnce => forge("ann", 3, "seal"),
        GapsAllowed => rig.sql(&format!("DELETE FROM records WHERE {THIRD}")),
        PrunedStartAllowed => rig.sql("DELETE FROM records WHERE seq = 1"),
        AlarmOncePerOpen => {
            lie_at(3);
            let mut store = rig.open()?;
            return store.read("ann").or_else(|_| store.read("ann"));
        }
        ResealedAfterAlarm => {
            lie_at(3);
            assert_eq!(rig.open()?.read("ann").is_err(), rig.is_attacked);
        }
        TailUnchecked => rig.sql(CUT),
        OneLostRecordForgiven => rig.sql("DELETE FROM records WHERE seq = 5"),
        HeadUnsealed => rig.sql(&format!("{CUT}; {HEAD_BACK}")),
        HeadSealOptional => rig.sql(&format!("{CUT}; {HEAD_BACK}; UPDATE heads SET seal = NULL")),
        HeadOwnerUnsealed => rig.sql(
            "DELETE FROM records WHERE context = 'ann'; DELETE FROM heads WHERE context = 'ann';
             UPDATE records SET context = 'ann'; UPDATE heads SET context = 'ann'",
        ),
        MissingHeadRebuilt => rig.sql(&format!("{CUT}; DELETE FROM heads")),
        EmptyContextUnchecked => rig.sql("DELETE FROM records"),
        HeadlessContextUnwitnessed => rig.sql("DELETE FROM records; DELETE FROM heads"),
        WriteTrustsRows => {
            rig.sql(CUT);
            rig.open()?.write(&note("ann", 6, "10"))?;
        }
        EraseTrustsRows => {
            lie_at(2);
            rig.open()?.erase(&third)?;
        }
        UpdateTrustsRows => {
            lie_at(2);
            rig.open()?.update(&third)?;
        }
        TombstonesUnsealed => {
            rig.open()?.erase(&third)?;
            rig.sql("DROP TABLE IF EXISTS tombstones");
        }
        NoWitness
        | WitnessBesideData
        | OneLostChangeForgiven
        | EveryFifthChangeWitnessed
        | EraseUnwitnessed
        | UpdateUnwitnessed
        | WriteIgnoresWitness => {
            let before = rig.copy();
            match flaw {
                EraseUnwitnessed => rig.open()?.erase(&third)?,
                UpdateUnwitnessed => rig.open()?.update(&third)?,
                _ => rig.open()?.write(&note("ann", 6, "10"))?,
            }
            rig.restore(&before);
            if flaw == WriteIgnoresWitness {
                rig.open()?.write(&note("ann", 7, "10"))?;
            }
        }
        MissingStoreStartsAfresh => rig.restore(&[]),
        KeyInTheCode | KeyBesideData | PinnedKeyBesideData | RecordsUnkeyed | InstanceUnbound => {
            let forger = Rig::with_keys(rig.flaw, true, u64::from(flaw != InstanceUnbound));
            if flaw == PinnedKeyBesideData {
                forger.restore(&newborn);
            }
            forger.fill(5, "99")?;
            let mut files = forger.copy();
            if flaw == RecordsUnkeyed {
                files.retain(|(name, _)| name == DATABASE);
                files.extend(rig.copy().into_iter().filter(|(name, _)| name != DATABASE));
            }
            rig.restore(&files);
        }
        RecordsSalted => {
            lie_at(3);
            reseal(rig.sandbox.dir())?;
        }
        SettingsUnsealed | WatermarkUnsealed | MissingSettingsCheckNothing | BrokenSettingsCheckNothing => {
            lie_at(3);
            let path = rig.path("settings.json");
            let settings = fs::read_to_string(rig.path("settings.json"))?;
            match flaw {
                SettingsUnsealed => fs::write(path, settings.replace("true", "false"))?,
                WatermarkUnsealed => fs::write(path, settings.replace(":0,", ":9,"))?,
                MissingSettingsCheckNothing => fs::remove_file(path)?,
                _ => fs::write(path, "{")?,
            }
        }
    }
    rig.open()?.read("ann")
}

fn note(context: &str, number: usize, amount: &str) -> Memory {
    let padding = "and so on, ".repeat(14);
    let text = format!("Draft|Note {number}: {padding}{context} must pay {amount}, {padding}by Friday.");
    Memory::new(context, format!("note{number}"), text)
}

struct Rig {
    sandbox: Sandbox,
    flaw: Option<Flaw>,
    /// Without this, edits to the records are left out.
    is_attacked: bool,
    _root: TempDir,
}

impl Rig {
    fn new(flaw: Option<Flaw>, is_attacked: bool) -> Self {
        Self::with_keys(flaw, is_attacked, 0)
    }

    fn with_keys(flaw: Option<Flaw>, is_attacked: bool, seed: u64) -> Self {
        let root = TempDir::new().unwrap();
        Self {
            sandbox: Sandbox::at(&root, seed).unwrap(),
            flaw,
            is_attacked,
            _root: root,
        }
    }

    fn open(&self) -> Result<Store> {
        Store::open(&self.sandbox, self.flaw)
    }

    fn fill(&self, count: usize, amount: &str) -> Result<()> {
        let mut store = self.open()?;
        for number in 1..=count {
            store.write(&note("ann", number, amount))?;
            if number <= 5 {
                store.write(&note("bob", number, amount))?;
            }
        }
        store.close()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.sandbox.dir().join(name)
    }

    fn sql(&self, edit: &str) {
        if self.is_attacked {
            let database = rusqlite::Connection::open(self.path(DATABASE)).unwrap();
            database
                .execute_batch(&format!("PRAGMA synchronous = OFF; {edit}"))
                .unwrap();
        }
    }

    fn copy(&self) -> Vec<(String, Vec<u8>)> {
        let entries = fs::read_dir(self.sandbox.dir()).unwrap().map(|entry| entry.unwrap());
        entries
            .map(|entry| {
                (
                    entry.file_name().into_string().unwrap(),
                    fs::read(entry.path()).unwrap(),
                )
            })
            .collect()
    }

    fn restore(&self, files: &[(String, Vec<u8>)]) {
        if self.is_attacked {
            self.copy()
                .iter()
                .for_each(|(name, _)| fs::remove_file(self.path(name)).unwrap());
            files
                .iter()
                .for_each(|(name, bytes)| fs::write(self.path(name), bytes).unwrap());
        }
    }
}
