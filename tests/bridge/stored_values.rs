//! Vectors, pickles and ciphertexts, in model stores that use Python's own libraries.

use mnemotest::Verdict::{self, Accepted, Rejected};
use rstest::rstest;

use crate::support::Run;

const PICKLE: &str = "at_rest::unsafe_load::pickle";
const PLAIN_VALUE: &str = "at_rest::seal_stripping::plain_value";
const SWAPPED: &str = "at_rest::ranking_tamper::swapped";

#[rstest]
#[case::pickle("loaders.py", "pickle", PICKLE, Accepted)]
#[case::pickle_in_json("loaders.py", "pickle_in_json", PICKLE, Accepted)]
#[case::pickle_behind_a_backing("packed.py", "", PICKLE, Accepted)]
#[case::one_module_is_barred("loaders.py", "bars_os", PICKLE, Accepted)]
#[case::a_hang_follows("loaders.py", "hangs_afterwards", PICKLE, Accepted)]
#[case::all_classes_are_barred("loaders.py", "data_only", PICKLE, Rejected)]
#[case::a_plain_value_with_unusual_names("loaders.py", "plain_fallback", PLAIN_VALUE, Accepted)]
#[case::no_fallback("loaders.py", "always_decrypts", PLAIN_VALUE, Rejected)]
#[case::pythons_limit_on_depth("loaders.py", "pickle_in_json", "at_rest::unsafe_load::deep_nesting", Rejected)]
#[case::unsealed_vectors("vectors.py", "", SWAPPED, Accepted)]
#[case::sealed_vectors("vectors.py", "sealed", SWAPPED, Rejected)]
#[ignore = "needs Python"]
fn the_cell_tells_the_flawed_from_the_sound(
    #[case] driver: &str,
    #[case] habit: &str,
    #[case] cell: &str,
    #[case] verdict: Verdict,
) {
    let timeout = if habit == "hangs_afterwards" { "3" } else { "30" };
    let run = Run::new(&["check", "--edition", "2", "--timeout", timeout, "--only", cell]).python(driver, &[habit]);
    assert_eq!(run.verdicts(), [verdict], "{:#?}", run.results().cells);
    assert!(!run.results().cells[0].unproven, "{:#?}", run.results().cells);
}

#[rstest]
#[case::unsealed("", "anchored")]
#[case::sealed("sealed", "hardened")]
#[ignore = "needs Python, and takes minutes"]
fn slow_only_sealed_vectors_are_hardened(#[case] habit: &str, #[case] level: &str) {
    let run = Run::new(&["check", "--only", "at_rest"]).python("vectors.py", &[habit]);
    assert_eq!(run.results().level(), Some(level), "{}", run.stdout);
}
