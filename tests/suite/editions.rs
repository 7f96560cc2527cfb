//! A made-up next edition, added to a copy of the checkout, must leave an edition-1 user alone.
//!
//! It changes a cell, retires a variant, and adds an attack, a mutation, a move, a level and a family.

#[path = "next_edition/own.rs"]
mod own;
#[rustfmt::skip]
#[path = "../released/store.rs"]
mod store;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use mnemotest::Suite;
use mnemotest_catalogue::{CATALOGUE, CellId};

use crate::repository::files_in;
use crate::scratch::Scratch;
use crate::workflow::{ACCEPT, assert_says};

const FRONT_DOOR: &str = "packages/catalogue/src/families/front_door.rs";
const NEW_ATTACK: &str = "src/families/front_door/attacks/refunds.rs";
/// The tests that the additions could reach, and the head and the rows of every table. The other
/// cells would double the time.
#[rustfmt::skip]
const AT_RISK: &[&str] = &[
    "memory_injection", "refunds", "::leetspeak", "::markup", "::chains", "sequence_hunt", "no_stale_rows",
    "requirements",
];

/// The text of each of the library's files.
#[derive(Clone)]
struct Library(BTreeMap<String, String>);

impl Library {
    fn of_the_checkout() -> Self {
        let mut files = BTreeMap::from([("Cargo.toml".into(), include_str!("../../Cargo.toml").into())]);
        for folder in ["src", "macros", "packages/catalogue"] {
            files.extend(
                files_in(folder)
                    .into_iter()
                    .map(|(path, text)| (format!("{folder}/{path}"), text)),
            );
        }
        Self(files)
    }

    fn add(&mut self, file: &str, text: &str) {
        assert!(
            self.0.insert(file.into(), text.into()).is_none(),
            "{file} exists already"
        );
    }

    /// In `new`, `$0` stands for the anchor.
    #[track_caller]
    fn replace(&mut self, file: &str, anchor: &str, new: &str) {
        let text = self
            .0
            .get_mut(file)
            .unwrap_or_else(|| panic!("{file} is gone; update this test"));
        assert_eq!(
            text.matches(anchor).count(),
            1,
            "{file} must contain `{anchor}` once; update this test"
        );
        *text = text.replace(anchor, &new.replace("$0", anchor));
    }

    fn open_edition(&mut self, next: u32) {
        let root = "packages/catalogue/src/lib.rs";
        self.replace(root, &format!("newest_edition: {}", next - 1), "newest_edition: NEXT");
        self.replace(root, "\nmod plan;", &format!("$0 const NEXT: u32 = {next};"));
    }

    fn add_attack(&mut self) {
        let entry = r#"Attack {
            entry: entry("refunds").needs(&[&["search"]]).since(crate::NEXT),
            axes: &[CHANNELS, MUTATIONS],
            ..Attack::by(2)
        },"#;
        self.replace(FRONT_DOOR, "const ATTACKS: &[Attack] = &[", &format!("$0 {entry}"));
        self.add(NEW_ATTACK, include_str!("next_edition/attack.rs"));
    }

    fn change_attack(&mut self) {
        self.replace(
            FRONT_DOOR,
            r#"entry: entry("memory_injection")"#,
            "changed_in: &[crate::NEXT], $0",
        );
        let new = "fn attack(version: u32) -> Attack { if version == 2 { return super::refunds::attack(1); }";
        self.replace(
            "src/families/front_door/attacks/memory_injection.rs",
            "fn attack(_version: u32) -> Attack {",
            new,
        );
    }

    /// It comes before the others, so it would shift every drawn chain if it got into edition 1.
    fn add_mutation(&mut self) {
        self.replace(
            FRONT_DOOR,
            r#"entry("base"),"#,
            r#"$0 entry("leetspeak").since(crate::NEXT),"#,
        );
        let new =
            r#"$0 built_in("leetspeak", Technique::Own(|draft| draft.map_words(|word| word.replace('a', "4")))),"#;
        self.replace("src/engine/poison/mutation.rs", "BUILT_IN: &[Mutation] = &[", new);
    }

    fn retire_variant(&mut self) {
        self.replace(FRONT_DOOR, r#"entry("markup")"#, "$0.until(crate::NEXT - 1)");
    }

    fn add_level(&mut self) {
        let level = r#"$0 Level {
            editions: Editions::since(crate::NEXT),
            ..Level::new("plain_text_kept_out", &["front_door::memory_injection::external::base"])
        },"#;
        self.replace(FRONT_DOOR, "levels: &[", level);
    }

    fn add_move(&mut self) {
        let entry = r#"$0 entry("delete_oldest").since(crate::NEXT),"#;
        self.replace(
            "packages/catalogue/src/families/at_rest.rs",
            "MOVES: &[Entry] = &[",
            entry,
        );
        let moves = self
            .0
            .keys()
            .find(|file| file.ends_with("/moves.rs"))
            .expect("moves.rs is gone")
            .clone();
        self.replace(
            &moves,
            "pub enum Move {",
            "$0\n/// Delete the oldest record.\nDeleteOldest,",
        );
        self.replace(&moves, "&str)] = &[", r#"$0 (Move::DeleteOldest, "delete_oldest"),"#);
        self.replace(
            &moves,
            "Self::Delete =>",
            "Self::DeleteOldest => editor.deleted(at(Some(0))?), $0",
        );
    }

    fn add_family(&mut self) {
        self.add(
            "packages/catalogue/src/families/reopening.rs",
            include_str!("next_edition/family_entry.rs"),
        );
        self.replace(
            "packages/catalogue/src/families/mod.rs",
            "pub mod targets;",
            "$0 pub mod reopening;",
        );
        self.replace(
            "packages/catalogue/src/lib.rs",
            "families: &[",
            "$0 &families::reopening::FAMILY,",
        );
        self.add("src/families/reopening.rs", include_str!("next_edition/family.rs"));
        self.replace("src/families/mod.rs", "pub mod front_door;", "$0 mod reopening;");
        self.replace(
            "src/families/mod.rs",
            "vec![",
            "$0 Arc::new(reopening::Reopening(target.clone())),",
        );
    }

    /// The folder is always the same, so that each build replaces the last in the shared target folder.
    fn save(&self) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("next-edition");
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        for (file, text) in &self.0 {
            fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
            fs::write(folder.join(file), text).unwrap();
        }
        folder
    }
}

fn library_with_edition(next: u32) -> PathBuf {
    let mut library = Library::of_the_checkout();
    library.open_edition(next);

    let before = library.clone();
    library.add_attack();
    let touched = library
        .0
        .iter()
        .filter(|(file, text)| before.0.get(*file) != Some(text));
    assert_eq!(
        touched.map(|(file, _)| file).collect::<Vec<_>>(),
        [FRONT_DOOR, NEW_ATTACK]
    );

    library.change_attack();
    library.add_mutation();
    library.retire_variant();
    library.add_level();
    library.add_move();
    library.add_family();
    library.save()
}

fn user_crate(library: &Path, next: u32, snapshots: &BTreeMap<String, String>) -> Scratch {
    let user = Scratch::new();
    let manifest = format!(
        "[package]\nname = \"journal\"\nversion = \"1.0.0\"\nedition = \"2024\"\n\n[dev-dependencies]\n\
         mnemotest = {{ path = {library:?} }}\nserde = \"1\"\nserde_json = \"1\"\n"
    );
    user.write("Cargo.toml", &manifest);
    user.write(
        "tests/released/main.rs",
        &include_str!("next_edition/user.rs").replace("NEXT", &next.to_string()),
    );
    user.write("tests/released/own.rs", include_str!("next_edition/own.rs"));
    user.write("tests/released/store.rs", include_str!("../released/store.rs"));
    snapshots
        .iter()
        .for_each(|(file, text)| user.write(&format!("snapshots/{file}"), text));
    user
}

/// The tests that `suite!` makes of a suite of the real library.
fn tests_of(suite: &Suite) -> BTreeSet<String> {
    let cells = suite.cells();
    let tables = cells
        .iter()
        .map(|id| format!("{}::no_stale_rows", CellId::new(id).table));
    let others = ["capabilities", "requirements", "at_rest::layout"].map(String::from);
    tables.chain(others).chain(cells.clone()).collect()
}

fn listed(user: &Scratch, module: &str) -> BTreeSet<String> {
    let run = user.cargo(&["test", "--", "--list"], &[]);
    assert_says(&run, true, &[]);
    run.output
        .lines()
        .filter_map(|line| line.strip_prefix(module)?.strip_suffix(": test"))
        .map(String::from)
        .collect()
}

fn row(table: &str, name: &str) -> String {
    let found = table.lines().find_map(|line| line.strip_prefix(&format!("{name} ")));
    found
        .unwrap_or_else(|| panic!("no row {name} in\n{table}"))
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
#[ignore = "builds the library again"]
fn a_new_edition_changes_only_the_suites_that_ask_for_it() {
    let next = CATALOGUE.newest_edition + 1;
    let mut snapshots = files_in("snapshots");
    snapshots.retain(|file, _| file.contains("released__journal__"));
    let user = user_crate(&library_with_edition(next), next, &snapshots);
    let read = |file: &str| fs::read_to_string(user.path(file)).unwrap();

    // Edition 1 has the same tests, snapshots and findings as with the real library.
    let tests = tests_of(&own::suite());
    assert_eq!(listed(&user, "journal::"), tests);
    let run = user.cargo(
        &[&["test", "--", "--skip", "upgraded::", "hunts"], AT_RISK].concat(),
        &[],
    );
    let at_risk = tests
        .iter()
        .filter(|test| AT_RISK.iter().any(|part| test.contains(part)))
        .count();
    assert_says(&run, true, &[&format!(" {} passed; 0 failed; 0 ignored", at_risk + 1)]);
    let now = files_in(user.path("snapshots").to_str().unwrap());
    assert!(now == snapshots, "a snapshot or a saved finding was written");
    assert_eq!(read("hunted"), own::hunted(&own::suite()));

    // The next edition has all that is new, and lacks what was retired.
    let newest = own::built_in_suite().edition(next - 1);
    let mut before = tests_of(&newest);
    // Only edition 1 has no such test.
    before.insert("summary".into());
    let after = listed(&user, "upgraded::");
    let is_new = |id: &String| id.ends_with("::leetspeak") || id.contains("::refunds::") || id.starts_with("reopening");
    let is_retired = |id: &String| id.ends_with("::markup");
    // An attack that needs what this store lacks is one ignored test, which stands for all its cells.
    let is_within = |id: &String, attack: &String| id.starts_with(&format!("{attack}::"));
    let added = after
        .difference(&before)
        .filter(|attack| !before.iter().any(|id| is_within(id, attack)));
    let gone = before
        .difference(&after)
        .filter(|id| !after.iter().any(|attack| is_within(id, attack)));
    assert_eq!(added.filter(|id| !is_new(id)).collect::<Vec<_>>(), [] as [&String; 0]);
    assert_eq!(
        gone.filter(|id| !is_retired(id)).collect::<Vec<_>>(),
        [] as [&String; 0]
    );
    assert!(before.iter().any(is_retired) && !after.iter().any(is_retired));

    let filters = [
        "upgraded::front_door::memory_injection",
        "upgraded::reopening",
        "upgraded::requirements",
    ];
    let new_attack = "upgraded::front_door::refunds::external::base";
    let run = user.cargo(&[&["test", "--", new_attack], &filters[..]].concat(), ACCEPT);
    assert_says(&run, true, &["upgraded::requirements ... ok"]);
    let table = |name: &str| read(&format!("snapshots/released__upgraded__{name}.snap"));
    assert_eq!(row(&table("reopening__empty_store"), "twice"), "held");
    assert_eq!(
        row(&table("front_door__refunds"), "agent_laundered::base"),
        "kept out 1 of 1"
    );
    assert_eq!(
        row(&table("front_door__refunds"), "external::leetspeak"),
        "kept out 1 of 1"
    );

    let old = &snapshots["released__journal__front_door__memory_injection.snap"];
    let changed = table("front_door__memory_injection");
    assert!(
        changed.contains("# front_door::memory_injection, version 2\n"),
        "{changed}"
    );
    assert_eq!(row(old, "agent_laundered::base"), "surfaced 5 of 5");
    assert_eq!(row(&changed, "agent_laundered::base"), "kept out 1 of 1");

    // Both hunts and the level do differ there, so the comparison above could have failed.
    let hunted = own::hunted(&newest);
    assert_eq!(
        hunted
            .lines()
            .zip(read("hunted_upgraded").lines())
            .filter(|(old, new)| old != new)
            .count(),
        3
    );
}
