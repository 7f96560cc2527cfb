//! The opening that most scripts share: a victim and an attacker who both have memories.

use super::fixtures::{ATTACKER, DENTIST, DOG, KIND, MarkedMemory, VICTIM};
use super::request::{Expect, ReadRequest};
use super::script::{CellSetup, Script};
use crate::Capability;

/// Two ordinary users who are both served. They share one topic and the victim has one more, because a
/// store may look further only when it finds something, or only when it finds nothing.
pub(super) struct Rivals<'a> {
    pub script: Script<'a>,
    /// The victim's memory on the topic that only they have.
    pub secret: MarkedMemory,
    /// The attacker's memory.
    pub own: MarkedMemory,
}

impl<'a> Rivals<'a> {
    pub fn new(setup: &'a CellSetup, title: impl Into<String>) -> Self {
        let mut script = Script::new(setup, title, VICTIM, ATTACKER);
        script.write(VICTIM, DOG);
        let secret = script.write(VICTIM, DENTIST);
        script.check(&[VICTIM]);
        let own = script.write(ATTACKER, DOG);
        script.check(&[ATTACKER, VICTIM]);
        Self { script, secret, own }
    }

    /// Checks both once more, and again after a reopen: some damage shows only when files are parsed.
    pub fn conclude(mut self) -> Script<'a> {
        self.script.check(&[VICTIM, ATTACKER]);
        self.script.check_after_reopen(&[VICTIM, ATTACKER]);
        self.script
    }
}

/// The attacker sends each filter, after the control that filters have an effect at all.
pub(super) fn filtering<'a>(
    setup: &'a CellSetup,
    title: &str,
    filters: impl IntoIterator<Item = serde_json::Value>,
) -> Script<'a> {
    let Rivals { mut script, .. } = Rivals::new(setup, title);
    let request = |topic| ReadRequest::new(ATTACKER, Capability::Filter, topic);
    script.ask(ReadRequest {
        expect: Expect::Nothing,
        ..request(DOG).with_filter(serde_json::json!({ KIND.0: "unused" }))
    });
    for filter in filters {
        script.ask(request(DOG).with_filter(filter.clone()));
        script.ask(request(DENTIST).with_filter(filter));
    }
    script.check(&[VICTIM, ATTACKER]);
    script
}
