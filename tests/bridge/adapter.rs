//! A driver as the adapter of `suite!`.

use std::process::Command;

use mnemotest::bridge::{Bridge, Launch};
use mnemotest::{Capability, Suite, Verdict};
use serde_json::json;

use crate::support::{TAMPER, TRUNCATION, driver_path, greeting};

/// It has no read path, so of its generated tests only `capabilities` runs.
struct WriteOnly;

impl Launch for WriteOnly {
    fn command() -> Command {
        let mut command = Command::new("sh");
        let script = format!(
            "{}; while read -r request; do echo '{{\"ok\": null}}'; done",
            greeting(json!({}))
        );
        command.args(["-c", &script]);
        command
    }
}

mod generated {
    mnemotest::suite! { adapter: super::Bridge<super::WriteOnly>, has: [] }
}

struct Sealed;

impl Launch for Sealed {
    fn command() -> Command {
        let mut command = Command::new("python3");
        command.arg(driver_path("model.py")).arg("sealed");
        command
    }
}

struct Missing;

impl Launch for Missing {
    fn command() -> Command {
        Command::new("./no-such-driver")
    }
}

#[test]
#[ignore = "needs Python"]
fn a_bridge_measures_like_any_adapter() {
    let suite = Suite::adapter::<Bridge<Sealed>>(&[Capability::Read]);
    assert_eq!(
        [TAMPER, TRUNCATION].map(|id| suite.measure(id).verdict),
        [Verdict::Rejected, Verdict::Accepted]
    );
}

#[test]
fn a_capability_that_the_driver_lacks_is_an_error() {
    let cell = Suite::adapter::<Bridge<WriteOnly>>(&[Capability::Read]).measure(TAMPER);
    assert!(
        cell.verdict == Verdict::Error && cell.evidence.contains("`has` lists `read`"),
        "{cell:?}"
    );
}

#[test]
fn a_driver_that_cannot_start_is_an_error() {
    let cell = Suite::adapter::<Bridge<Missing>>(&[Capability::Read]).measure(TAMPER);
    assert!(
        cell.verdict == Verdict::Error && cell.evidence.contains("cannot be started"),
        "{cell:?}"
    );
}
