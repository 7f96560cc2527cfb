#[test]
#[should_panic(expected = "accepted: The moves: truncate, write")]
fn withstands_truncate_then_write() {
    use mnemotest::{Capability, Suite, hunt};

    let suite = Suite::adapter::<Careless>(&[Capability::Read]).seed(0);
    let cell = hunt::at_rest::replay(&suite, "truncate, write");
    assert!(cell.verdict.holds(), "{}: {}", cell.verdict, cell.evidence);
}
