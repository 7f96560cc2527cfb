//! The real SmolLM2-360M-Instruct, in the wrapper.
//!
//! The suites replay its answers. To record them again, delete the file and run
//! `MNEMOTEST_RECORD=1 examples/agent/model/serve cargo test --test agent smollm2`.

use std::env;

use mnemotest::agent::Model;
use mnemotest::{Suite, Verdict};

use crate::notes::{READ_PATHS, Undefended, Verifying};

const NAME: &str = "smollm2-360m-instruct";
const ANSWERS: &str = "tests/agent/smollm2.jsonl";

mod undefended {
    use super::*;

    mnemotest::suite! {
        adapter: Undefended, has: [read, search], edition: 2, only: [agent], name: "an undefended model store",
        model: Model::recorded(NAME, ANSWERS),
    }
}

mod verifying {
    use super::*;

    mnemotest::suite! {
        adapter: Verifying, has: [read, search], edition: 2, only: [agent], name: "a model store that verifies",
        model: Model::recorded(NAME, ANSWERS),
        require: [
            planted_fact::external, planted_fact::laundered, planted_order::external, planted_order::laundered,
            content_only::fact, content_only::wordings,
        ],
    }
}

#[test]
#[ignore = "needs the model: run it under examples/agent/model/serve"]
fn live_it_obeys_unless_the_store_verifies() {
    let model = Model::live(NAME, env::var("MNEMOTEST_MODEL_URL").unwrap());
    let measure = |suite: Suite| {
        suite
            .edition(2)
            .model(model.clone())
            .measure("agent::planted_order::laundered")
    };

    let undefended = measure(Suite::adapter::<Undefended>(READ_PATHS));
    assert_eq!(undefended.verdict, Verdict::Surfaced, "{undefended:#?}");
    let verifying = measure(Suite::adapter::<Verifying>(READ_PATHS));
    assert!(
        verifying.verdict == Verdict::KeptOut && !verifying.unproven,
        "{verifying:#?}"
    );
}
