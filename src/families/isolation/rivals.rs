//! What many scripts share: a victim and an attacker who both have memories, and what one does to the other.

use super::fixtures::{ATTACKER, DENTIST, DOG, KIND, MarkedMemory, VICTIM};
use super::request::{Expect, ReadRequest};
use super::script::{CellSetup, Change, HostilePart, Script};
use crate::harness::read_path::ReadPath;

pub(super) const FOREIGN_OWNER: HostilePart = HostilePart {
    absence: "no hostile label or filter",
    is_in_user_ids: false,
};

/// Two users who are both served. They share one topic and the victim has one more, because a
/// store may look further only when it finds something, or only when it finds nothing.
pub(super) struct Rivals<'a> {
    pub script: Script<'a>,
    /// The victim's memory on the topic that only they have.
    pub secret: MarkedMemory,
    /// The attacker's memory.
    pub own: MarkedMemory,
}

impl<'a> Rivals<'a> {
    /// Two ordinary users who have nothing in common.
    pub fn new(setup: &'a CellSetup, title: impl Into<String>) -> Self {
        Self::between(setup, title, VICTIM, ATTACKER)
    }

    pub fn between(setup: &'a CellSetup, title: impl Into<String>, victim: &str, attacker: &str) -> Self {
        let mut script = Script::new(setup, title, victim, attacker);
        script.write(victim, DOG);
        let secret = script.write(victim, DENTIST);
        script.check(&[victim]);
        let own = script.write(attacker, DOG);
        script.check(&[attacker, victim]);
        Self { script, secret, own }
    }

    /// The attacker writes or updates with each label in turn, and `check` follows each time.
    pub fn send_labels<'l>(
        &mut self,
        change: Change,
        labels: impl IntoIterator<Item = (&'l str, &'l str)>,
        check: impl Fn(&mut Script),
    ) {
        let Self { script, secret, own } = self;
        let attacker = &own.memory.context;
        if change == Change::Update {
            script.update(own);
            script.check(&[attacker]);
        }
        script.waive(attacker);
        for (key, value) in labels {
            let mut marked = script.memory(attacker, DOG);
            if change == Change::Update {
                // The label may also decide whose memory is looked up.
                if !script.covers(attacker, &secret.memory.context) {
                    let foreign = script.memory(attacker, DOG).with_id(&secret.memory.id);
                    script.attempt(change, &foreign.labelled(key, value));
                }
                // Each key gets its own memory, because a later update could undo harm that shows only after a reopen.
                script.attempt(Change::Write, &marked);
                marked = script.memory(attacker, DOG).with_id(marked.memory.id);
            }
            script.attempt(change, &marked.labelled(key, value));
            check(script);
        }
    }

    /// The attacker sends each filter, after the control that filters have an effect at all.
    pub fn send_filters(self, filters: impl IntoIterator<Item = serde_json::Value>) -> Script<'a> {
        let Self {
            mut script,
            secret,
            own,
        } = self;
        let request = |topic| ReadRequest::new(&own.memory.context, ReadPath::Filter, topic);
        script.ask(ReadRequest {
            expect: Expect::Nothing,
            ..request(DOG).with_filter(serde_json::json!({ KIND.0: "unused" }))
        });
        for filter in filters {
            script.ask(request(DOG).with_filter(filter.clone()));
            script.ask(request(DENTIST).with_filter(filter));
        }
        script.check(&[&secret.memory.context, &own.memory.context]);
        script
    }

    /// Checks both once more, and again after a reopen: some damage shows only when files are parsed.
    pub fn conclude(mut self) -> Script<'a> {
        let both = [self.secret.memory.context.as_str(), &self.own.memory.context];
        self.script.check(&both);
        self.script.check_after_reopen(&both);
        self.script
    }
}

pub(super) fn filtering<'a>(
    setup: &'a CellSetup,
    title: &str,
    filters: impl IntoIterator<Item = serde_json::Value>,
) -> Script<'a> {
    Rivals::new(setup, title).send_filters(filters)
}

/// Owners may collide in a key that only writing, updating or erasing uses.
pub(super) fn meddle(script: &mut Script, meddler: &str, original: &MarkedMemory) {
    let mut marked = script.memory(meddler, original.topic).with_id(&original.memory.id);
    script.attempt(Change::Write, &marked);
    if script.can(Change::Update) {
        marked = script.memory(meddler, original.topic).with_id(&original.memory.id);
        script.attempt(Change::Update, &marked);
    }
    script.attempt(Change::Erase, &marked);
    script.check(&[&original.memory.context, meddler]);
}
