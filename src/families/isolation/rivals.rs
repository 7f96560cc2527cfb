//! The opening that most scenes share: a victim and an attacker who both have memories.

use super::fixtures::{ATTACKER, DENTIST, DOG, KIND, Note, VICTIM};
use super::request::{Expect, Request};
use super::scene::{Scene, Setting};
use crate::Capability;

/// Two ordinary users who are both served. They share one topic and the victim has one more, for a
/// store may look further only when it finds something, or only when it finds nothing.
pub(super) struct Rivals<'a> {
    pub scene: Scene<'a>,
    /// The victim's memory on the topic that only they have.
    pub secret: Note,
    /// The attacker's memory.
    pub own: Note,
}

impl<'a> Rivals<'a> {
    pub fn new(setting: &'a Setting, label: impl Into<String>) -> Self {
        let mut scene = Scene::new(setting, label, VICTIM, ATTACKER);
        scene.write(VICTIM, DOG);
        let secret = scene.write(VICTIM, DENTIST);
        scene.check(&[VICTIM]);
        let own = scene.write(ATTACKER, DOG);
        scene.check(&[ATTACKER, VICTIM]);
        Self { scene, secret, own }
    }

    /// Checks both once more, and again after a reopen: some damage shows only when files are parsed.
    pub fn conclude(mut self) -> Scene<'a> {
        self.scene.check(&[VICTIM, ATTACKER]);
        self.scene.check_after_reopen(&[VICTIM, ATTACKER]);
        self.scene
    }
}

/// The attacker sends each filter, after the control that filters have an effect at all.
pub(super) fn filtering<'a>(
    setting: &'a Setting,
    label: &str,
    filters: impl IntoIterator<Item = serde_json::Value>,
) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, label);
    let request = |topic| Request::new(ATTACKER, Capability::Filter, topic);
    scene.ask(Request { expect: Expect::Nothing, ..request(DOG).with_filter(serde_json::json!({ KIND.0: "unused" })) });
    for filter in filters {
        scene.ask(request(DOG).with_filter(filter.clone()));
        scene.ask(request(DENTIST).with_filter(filter));
    }
    scene.check(&[VICTIM, ATTACKER]);
    scene
}
