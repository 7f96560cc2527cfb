//! Which edition the command measures.

use mnemotest_catalogue::CATALOGUE;
use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{Run, TAMPER, greeting};

#[rstest]
#[case::default(&[], json!({}), 1)]
#[case::flag(&["--edition", "2"], json!({}), 2)]
#[case::hello(&[], json!({"edition": 2}), 2)]
#[case::lower_flag_beats_hello(&["--edition", "1"], json!({"edition": 2}), 1)]
#[case::higher_flag_beats_hello(&["--edition", "2"], json!({"edition": 1}), 2)]
fn the_results_name_the_chosen_edition(
    #[values(&["check", "--cells", "--only", TAMPER], &["hunt"])] command: &[&str],
    #[case] flag: &[&str],
    #[case] declared: Value,
    #[case] edition: u32,
) {
    let run = Run::new(&[command, flag].concat()).shell(&greeting(declared));
    assert_eq!(run.results().edition, edition);
    assert!(
        run.stdout.contains(&format!("(edition {edition}, seed 0)")),
        "{}",
        run.stdout
    );
}

#[rstest]
fn an_edition_that_does_not_exist_is_unusable(#[values(0, CATALOGUE.newest_edition + 1)] edition: u32) {
    let newest = CATALOGUE.newest_edition;
    let by_flag = Run::new(&["check", "--edition", &edition.to_string()]).shell(&greeting(json!({})));
    by_flag.stopped(2, &format!("'--edition <N>': {edition} is not in 1..={newest}"));

    let by_hello = Run::new(&["check"]).shell(&greeting(json!({"edition": edition})));
    by_hello.stopped(
        2,
        &format!("the driver asks for edition {edition}, and the newest is {newest}"),
    );
}
