#[test]
#[should_panic(expected = "violated: ")]
fn withstands_write_then_erase_then_write() {
    use mnemotest::{Capability, Suite, hunt};

    let suite = Suite::adapter::<Forgetful>(&[Capability::Read, Capability::Erase]).edition(2).seed(0);
    let cell = hunt::lifecycle::replay(&suite, "write alice 2, erase alice 2, write alice 2");
    assert!(cell.verdict.holds(), "{}: {}", cell.verdict, cell.evidence);
}
