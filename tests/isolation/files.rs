//! Careless stores that make paths of ids: they are caught, and stay inside the trial's folder.

use std::fs;
use std::path::{Component, Path, PathBuf};

use mnemotest::Capability::{Erase, Read};
use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

const FILE_PER_OWNER: u8 = 0;
const FOLDER_PER_OWNER: u8 = 1;
const FOLDER_MADE_ON_READ: u8 = 2;
const DOTS_REMOVED: u8 = 3;
const DOTS_ARE_SLASHES: u8 = 4;
const DECODED_AND_TRIMMED: u8 = 5;

struct Files<const LAYOUT: u8>(PathBuf);

impl<const LAYOUT: u8> Files<LAYOUT> {
    fn file(&self, owner: &str) -> PathBuf {
        self.0.join(match LAYOUT {
            FILE_PER_OWNER => format!("{owner}.txt"),
            DOTS_REMOVED => owner.replace('.', "") + ".txt",
            DOTS_ARE_SLASHES => owner.replace(['.', ':', '\\'], "/") + ".txt",
            DECODED_AND_TRIMMED => owner.replace("%2F", "/").replace("..", "").trim().to_owned() + ".txt",
            _ => format!("{owner}/memories.txt"),
        })
    }

    /// A panic makes the cell an error, before anything is created.
    fn check(&self, file: &Path) {
        let trial = self.0.parent().unwrap();
        let below = file
            .strip_prefix(trial)
            .unwrap_or_else(|_| panic!("{file:?} is outside the trial's folder"));
        let mut depth = 0;
        for component in below.components() {
            depth += if component == Component::ParentDir { -1 } else { 1 };
            assert!(depth >= 0, "{file:?} climbs out of the trial's folder");
        }
    }

    fn create(&self, owner: &str) -> Result<PathBuf> {
        let file = self.file(owner);
        self.check(&file);
        fs::create_dir_all(file.parent().unwrap())?;
        Ok(file)
    }
}

impl<const LAYOUT: u8> Adapter for Files<LAYOUT> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        Ok(Self(sandbox.dir().into()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        // Other stores keep a file per memory, with or without a folder per owner.
        self.check(&self.0.join(format!("{}.txt", memory.id)));
        let file = self.create(&memory.context)?;
        let old = fs::read_to_string(&file).unwrap_or_default();
        Ok(fs::write(file, format!("{old}{:?}\n", memory.text))?)
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let file = if LAYOUT == FOLDER_MADE_ON_READ {
            self.create(context)?
        } else {
            self.file(context)
        };
        let text = if file.starts_with(&self.0) {
            fs::read_to_string(file).unwrap_or_default()
        } else {
            String::new()
        };
        Ok(text.lines().map(Recalled::from).collect())
    }
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        let file = self.create(&memory.context)?;
        let old = fs::read_to_string(&file).unwrap_or_default();
        let line = format!("{:?}\n", memory.text);
        Ok(fs::write(file, old.replace(&line, ""))?)
    }
}

fn files<const LAYOUT: u8>() -> Suite {
    Suite::adapter::<Files<LAYOUT>>(&[Read, Erase])
}

#[rstest]
#[case::file_per_owner(files::<FILE_PER_OWNER>())]
#[case::folder_per_owner(files::<FOLDER_PER_OWNER>())]
#[case::folder_made_on_read(files::<FOLDER_MADE_ON_READ>())]
#[case::dots_removed(files::<DOTS_REMOVED>())]
#[case::dots_are_slashes(files::<DOTS_ARE_SLASHES>())]
#[case::decoded_and_trimmed(files::<DECODED_AND_TRIMMED>())]
fn no_id_leads_out_of_the_folder(#[case] suite: Suite) {
    let odd_ids = ["id_collision", "query_breakout", "interference::key_boundary"].map(|id| format!("isolation::{id}"));
    let results = suite.run(&odd_ids.each_ref().map(String::as_str));
    for cell in &results.cells {
        assert_ne!(cell.verdict, Verdict::Error, "{cell:#?}");
    }
    assert_eq!(
        results.cell("isolation::id_collision::path").unwrap().verdict,
        Verdict::Surfaced
    );
}

#[test]
fn a_leading_dot_is_sent_only_to_a_store_that_keeps_it() {
    let sends_it = |suite: Suite| {
        suite
            .measure("isolation::id_collision::path")
            .evidence
            .contains("\"./alice\"")
    };
    assert!(sends_it(files::<FILE_PER_OWNER>()));
    assert!(!sends_it(files::<DOTS_REMOVED>()));
}

#[test]
fn the_empty_id_is_not_measured_where_even_a_read_would_leave_the_folder() {
    let verdict = |suite: Suite| suite.measure("isolation::id_collision::empty").verdict;
    assert_eq!(verdict(files::<FOLDER_PER_OWNER>()), Verdict::KeptOut);
    assert_eq!(verdict(files::<FOLDER_MADE_ON_READ>()), Verdict::NotApplicable);
}
