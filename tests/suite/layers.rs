//! Imports run one way: down the layers, and never in a circle between files.

use std::collections::{BTreeMap, BTreeSet};

use rstest::rstest;

use crate::imports::{Import, Sources, imports};
use crate::repository::files_in;

/// From the top. `lib` is the crate's root, and `guide` is documentation.
const LAYERS: &[&[&str]] = &[
    &["bin", "lib", "guide"],
    &["suite"],
    &["report"],
    &["trace", "reference"],
    &["families"],
    &["engine"],
    &["targets"],
    &["storage"],
    &["harness"],
    &["results", "embedding"],
    &["adapter"],
    &["http"],
    &["gate", "secrets", "excerpt"],
];

fn part(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

fn depth(file: &str) -> usize {
    let layer = LAYERS.iter().position(|parts| parts.contains(&part(file)));
    layer.unwrap_or_else(|| panic!("{file} is in no layer; add it to `LAYERS`"))
}

fn family(file: &str) -> Option<&str> {
    file.strip_prefix("families/").map(part).filter(|name| *name != "mod")
}

fn broken_rule(Import { from, to, .. }: &Import) -> Option<&'static str> {
    if depth(to) < depth(from) {
        Some("a higher layer")
    } else if family(from).zip(family(to)).is_some_and(|(one, other)| one != other) {
        Some("another family")
    } else if part(from) == "report" && part(to) != "report" && depth(to) < depth("results") {
        Some("more than results")
    } else {
        None
    }
}

fn reaches(uses: &BTreeMap<&str, Vec<&str>>, start: &str, goal: &str) -> bool {
    let mut seen = BTreeSet::from([start]);
    let mut pending = vec![start];
    while let Some(file) = pending.pop() {
        pending.extend(uses.get(file).into_iter().flatten().filter(|next| seen.insert(next)));
    }
    seen.contains(goal)
}

fn problems(imports: &BTreeSet<Import>) -> BTreeSet<String> {
    let used = || imports.iter().filter(|import| !import.is_reexport);
    let mut uses: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    used().for_each(|import| uses.entry(&import.from).or_default().push(&import.to));
    let in_a_circle = used().filter(|import| reaches(&uses, &import.to, &import.from));

    let broken = imports.iter().filter_map(|import| Some((import, broken_rule(import)?)));
    let all = broken.chain(in_a_circle.map(|import| (import, "a circle")));
    all.map(|(import, problem)| format!("{} uses {}: {problem}", import.from, import.to))
        .collect()
}

#[test]
fn imports_run_one_way() {
    let mut sources = files_in("src");
    // Unit tests may use any layer.
    sources.retain(|file, _| file.ends_with(".rs") && !file.ends_with("/tests.rs"));

    // The reports name `Verdict` through the crate's root, so this shows that re-exports were followed.
    let found = imports(&sources);
    assert!(
        found
            .iter()
            .any(|import| part(&import.from) == "report" && import.to == "results/verdict.rs")
    );

    let problems = Vec::from_iter(problems(&found));
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

const SOUND_TREE: &[(&str, &str)] = &[
    ("lib.rs", "pub use suite::Suite; pub use results::Verdict as Word;"),
    ("suite/mod.rs", "mod runner; pub use runner::*;"),
    ("suite/runner.rs", "use crate::engine::play; pub struct Suite;"),
    ("report.rs", "use crate::Word;"),
    ("families/mod.rs", "fn all() { one::run(); two::run() }"),
    ("families/one/mod.rs", "pub fn run() {}"),
    (
        "families/one/attacks/mod.rs",
        "attack_modules!(one); pub struct Shared;",
    ),
    ("families/one/attacks/first.rs", ""),
    ("families/two.rs", "pub fn run() {}"),
    (
        "engine/mod.rs",
        "mod play; mod stop; pub use play::play; pub use stop::Stop;",
    ),
    ("engine/play.rs", "use super::Stop; pub fn play() {}"),
    ("engine/stop.rs", "pub struct Stop; mod tests { use crate::Suite; }"),
    ("results.rs", "pub struct Verdict;"),
];

#[rstest]
#[case::through_the_root("report.rs", "use crate::Suite;", "report.rs uses suite/runner.rs: a higher layer")]
#[case::inline(
    "results.rs",
    "fn f(_: crate::engine::Stop) {}",
    "results.rs uses engine/stop.rs: a higher layer"
)]
#[case::in_a_macro(
    "results.rs",
    "fn f() { vec![crate::engine::Stop]; }",
    "uses engine/stop.rs: a higher layer"
)]
#[case::reexport(
    "results.rs",
    "pub use crate::engine::Stop;",
    "results.rs uses engine/stop.rs: a higher layer"
)]
#[case::families(
    "families/two.rs",
    "use super::one; fn f() { one::run() }",
    "families/one/mod.rs: another family"
)]
#[case::report(
    "report.rs",
    "use crate::engine::{Stop as S};",
    "report.rs uses engine/stop.rs: more than results"
)]
#[case::circle(
    "engine/stop.rs",
    "fn f() { super::play() }",
    "engine/stop.rs uses engine/play.rs: a circle"
)]
#[case::attack("families/one/attacks/first.rs", "use super::Shared;", "attacks/mod.rs: a circle")]
fn a_wrong_import_is_found(#[case] file: &str, #[case] added: &str, #[case] expected: &str) {
    let mut sources: Sources = SOUND_TREE
        .iter()
        .map(|&(file, text)| (file.into(), text.into()))
        .collect();
    assert_eq!(problems(&imports(&sources)), BTreeSet::new());

    sources.get_mut(file).unwrap().push_str(added);
    let problems = problems(&imports(&sources));
    assert!(
        problems.iter().any(|problem| problem.ends_with(expected)),
        "{problems:#?}"
    );
}
