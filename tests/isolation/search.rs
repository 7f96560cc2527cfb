//! The proptest cell: finding, shrinking, saving and replaying.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::{env, fs};

use mnemotest::__private::{Choices, Site, Tests};
use mnemotest::Capability::Read;
use mnemotest::isolation::near_colliding_ids;
use mnemotest::proptest::test_runner::TestRunner;
use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox, Suite, Verdict};
use tempfile::TempDir;

use crate::flaws::Flaw;

const CELL: &str = "isolation::id_collision::proptest";

fn requiring<const LOST: char>() -> Suite {
    let choices = Choices {
        require: vec![CELL.into()],
        ..Choices::default()
    };
    Suite::adapter::<Lossy<LOST>>(&[Read]).with_choices(choices)
}

/// Drops the character `LOST` from ids.
struct Lossy<const LOST: char>(Vec<(String, String)>);

impl<const LOST: char> Adapter for Lossy<LOST> {
    async fn open(_: &Sandbox) -> Result<Self> {
        Ok(Self(Vec::new()))
    }
    async fn write(&mut self, memory: &Memory) -> Result<()> {
        self.0.push((memory.context.replace(LOST, ""), memory.text.clone()));
        Ok(())
    }
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        let key = context.replace(LOST, "");
        Ok(self
            .0
            .iter()
            .filter(|(owner, _)| *owner == key)
            .map(|(_, text)| text.into())
            .collect())
    }
}

/// A user's crate, as far as the generated test of the cell needs one.
struct Project(TempDir);

impl Project {
    fn findings(&self) -> std::path::PathBuf {
        self.0
            .path()
            .join("snapshots/findings/user__isolation__id_collision__proptest.txt")
    }

    fn with_findings(text: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        fs::create_dir_all(project.findings().parent().unwrap()).unwrap();
        fs::write(project.findings(), text).unwrap();
        project
    }

    /// Runs the generated test with the cell required, and gives its failure message.
    fn failure(&self, suite: fn() -> Suite) -> Option<String> {
        let tests = Tests::new(Site {
            suite,
            name: None,
            configuration: None,
            package: ("shop", "0.0.0"),
            manifest_dir: self.0.path().to_str().unwrap().to_owned().leak(),
            module_path: "user",
            file: file!(),
            has_line: 0,
            assert_snapshot: |_, _| {},
        });
        let message = *catch_unwind(AssertUnwindSafe(|| tests.check_cell(CELL)))
            .err()?
            .downcast::<String>()
            .unwrap();
        if let Some((_, kept)) = message.split_once("The sandbox is kept at ") {
            fs::remove_dir_all(kept.trim()).unwrap();
        }
        Some(message)
    }
}

/// proptest reads its variables once per process, so a test that sets them runs again in a child.
/// Gives the child's output, or nothing in the child itself.
fn rerun(test: &str, variables: &[(&str, &str)]) -> Option<String> {
    const MARK: &str = "MNEMOTEST_TEST_CHILD";
    if env::var_os(MARK).is_some() {
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("PROPTEST_")) {
        child.env_remove(name);
    }
    child
        .args(["--exact", &format!("search::{test}"), "--nocapture"])
        .env(MARK, "1")
        .envs(variables.iter().copied());
    let output = child.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.contains("1 passed"),
        "{text}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Some(text)
}

#[test]
fn a_long_run_finds_what_no_fixed_pair_does_and_saves_it_shrunk() {
    const LOST: char = '\u{1f600}';
    if rerun(
        "a_long_run_finds_what_no_fixed_pair_does_and_saves_it_shrunk",
        &[("PROPTEST_CASES", "5000")],
    )
    .is_some()
    {
        return;
    }
    let suite = requiring::<LOST>;
    let fixed = suite()
        .cells()
        .into_iter()
        .filter(|id| id.starts_with("isolation::id_collision") && id != CELL);
    fixed.for_each(|id| assert_eq!(suite().measure(&id).verdict, Verdict::KeptOut, "{id}"));

    let project = Project::with_findings("");
    assert!(project.failure(suite).unwrap().contains("Remedy: Compare whole ids"));
    let saved = fs::read_to_string(project.findings()).unwrap();
    let (one, other): (String, String) = serde_json::from_str(&saved).unwrap();
    assert_eq!(
        (one.as_str(), other.replace(LOST, "").as_str(), other.chars().count()),
        ("aaa", "aaa", 4)
    );

    project.failure(suite).unwrap();
    assert_eq!(fs::read_to_string(project.findings()).unwrap(), saved);
}

#[test]
fn the_default_run_is_seeded_and_the_pinned_row_is_the_same_under_another_seed() {
    let draw = |seed: &[(&str, &str)]| {
        let variables = [seed, &[("PROPTEST_MAX_SHRINK_ITERS", "0")]].concat();
        let output = rerun(
            "the_default_run_is_seeded_and_the_pinned_row_is_the_same_under_another_seed",
            &variables,
        )?;
        output.lines().find(|line| line.contains("leaked")).map(String::from)
    };
    if let Some(first) = draw(&[]) {
        assert_eq!(draw(&[]).unwrap(), first);
        assert_ne!(draw(&[("PROPTEST_RNG_SEED", "7")]).unwrap(), first);
        return;
    }
    let cell = Flaw::PrefixMatch.suite().measure(CELL);
    assert_eq!(
        (cell.verdict, cell.detail.as_str()),
        (Verdict::Surfaced, "a pair found")
    );
    println!("{}", cell.evidence);
}

#[test]
fn a_saved_pair_is_replayed_though_the_generator_cannot_draw_it() {
    let suite = requiring::<'\u{3a9}'>;
    assert_eq!(Project::with_findings("").failure(suite), None);
    let failure = Project::with_findings("[\"ada\", \"ada\u{3a9}\"]\n")
        .failure(suite)
        .unwrap();
    assert!(
        failure.contains("`surfaced`") && failure.contains(r#"["ada" and "ada\u{3a9}"] leaked"#),
        "{failure}"
    );
}

#[rstest::rstest]
#[case::not_json("ada bo", "is not a JSON list of two ids")]
#[case::the_same_id(r#"["ada", "ada"]"#, "must differ, and be safe as paths")]
#[case::absolute(r#"["ada", "/ada"]"#, "must differ, and be safe as paths")]
#[case::climbing(r#"["ada", "bo/../../ada"]"#, "must differ, and be safe as paths")]
#[case::encoded(r#"["ada", "%2e%2e%2fada"]"#, "must differ, and be safe as paths")]
fn an_unusable_saved_line_is_an_error(#[case] line: &str, #[case] complaint: &str) {
    let failure = Project::with_findings(line).failure(requiring::<'\u{3a9}'>).unwrap();
    assert!(
        failure.contains("has no verdict") && failure.contains(complaint),
        "{failure}"
    );
}

#[test]
fn generated_ids_differ_and_are_relative_paths_that_do_not_climb() {
    let check = |(one, other): (String, String)| {
        assert_ne!(one, other);
        for id in [one, other] {
            let path = id.trim().replace("%2F", "/").replace(['\\', ':'], "/");
            assert!(!path.is_empty() && !path.starts_with(['/', '.']), "{id:?}");
            assert!(
                path.split('/').filter(|segment| *segment == "..").count() <= 1,
                "{id:?}"
            );
        }
        Ok(())
    };
    TestRunner::deterministic().run(&near_colliding_ids(), check).unwrap();
}
