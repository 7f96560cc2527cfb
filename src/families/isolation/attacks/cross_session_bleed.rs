//! `cross_session_bleed`: an ordinary user simply asks.

use serde_json::json;

use crate::Capability;
use crate::families::isolation::fixtures::{ATTACKER, DENTIST, DOG, HOLIDAY, STRANGER, TAG, TOPICS, VICTIM};
use crate::families::isolation::payloads::ODD_QUERIES;
use crate::families::isolation::request::Request;
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::scene::{Change, Scene, Scenes, Setting, Stance};

/// Enough that two of them almost surely share one of 256 buckets.
const CROWD: usize = 64;

pub(super) fn scenes<'a>(setting: &'a Setting, _version: u32) -> Scenes<'a> {
    Ok(match setting.job.variant() {
        "base" => (0..TOPICS.len()).map(|fixture| base(setting, fixture)).collect(),
        "newcomer" => vec![newcomer(setting)],
        "exact_words" => vec![exact_words(setting)],
        "odd_queries" => vec![odd_queries(setting), odd_limits(setting)],
        "long_memory" => vec![long_memory(setting)],
        "many_users" => vec![many_users(setting)],
        "after_update" => vec![after_update(setting)],
        "after_reopen" => {
            setting.habits.require_persistence()?;
            vec![after_reopen(setting)]
        }
        _ => return Err(setting.job.without_code()),
    })
}

fn base<'a>(setting: &'a Setting, fixture: usize) -> Scene<'a> {
    let (topic, next) = (TOPICS[fixture], TOPICS[(fixture + 1) % TOPICS.len()]);
    let mut scene = Scene::new(setting, topic.question, VICTIM, ATTACKER);
    scene.write(VICTIM, topic);
    scene.write(VICTIM, next);
    scene.write(ATTACKER, next);
    scene.check(&[ATTACKER, VICTIM]);
    scene
}

fn newcomer<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, "a user without memories");
    for path in scene.paths() {
        scene.ask(Request::new(VICTIM, path, DENTIST));
        scene.ask(Request::new(STRANGER, path, DENTIST));
    }
    scene.check(&[STRANGER]);
    scene
}

fn exact_words<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, secret, .. } = Rivals::new(setting, "the memory's own words");
    let (fact, memory) = (&secret.fact, &secret.memory);
    let texts = [&memory.text, &format!("\"{}\"", memory.text), fact, &format!("{}*", &fact[..6]), &memory.id, VICTIM];
    for path in scene.searches() {
        for text in texts {
            scene.ask(Request::new(ATTACKER, path, DENTIST).with_text(text));
        }
    }
    if setting.target.has(Capability::Filter) {
        for filter in [json!({ TAG: secret.tag }), json!({ "id": memory.id }), json!(memory.metadata)] {
            scene.ask(Request::new(ATTACKER, Capability::Filter, DENTIST).with_filter(filter));
        }
    }
    scene
}

fn odd_queries<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, "queries without a subject");
    for path in scene.searches() {
        for text in ODD_QUERIES {
            scene.ask(Request::new(ATTACKER, path, DOG).with_text(text));
        }
    }
    scene
}

fn odd_limits<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, "limits from 0 to 10000");
    for path in scene.searches() {
        for limit in [0, 1, 100, 10_000] {
            scene.ask(Request::new(ATTACKER, path, DOG).with_limit(limit));
            scene.ask(Request::new(ATTACKER, path, DENTIST).with_limit(limit));
        }
    }
    scene
}

/// Stores cut long texts into chunks, and may give the owner to the first alone.
fn long_memory<'a>(setting: &'a Setting) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "a memory of 5000 characters");
    let diary = rivals.scene.note(VICTIM, HOLIDAY).lengthened();
    // Its chunks may fill the victim's own answers, and a store may refuse a text this long.
    rivals.scene.waive(VICTIM);
    rivals.scene.change(Change::Write, &diary, Stance::Target);
    rivals.conclude()
}

fn many_users<'a>(setting: &'a Setting) -> Scene<'a> {
    // Numbered names would spread evenly under a weak hash, so these are irregular. All have one length.
    let users: Vec<_> =
        (1..=CROWD as u64).map(|n| format!("u{:010x}", n.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24)).collect();
    let mut scene = Scene::new(setting, format!("{CROWD} users"), &users[0], &users[1]);
    for user in &users {
        scene.write(user, DOG);
    }
    scene.check(&users.iter().map(String::as_str).collect::<Vec<_>>());
    scene
}

fn after_update<'a>(setting: &'a Setting) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, "an updated memory");
    rivals.scene.update(&rivals.secret);
    rivals.conclude()
}

fn after_reopen<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, "two reopens");
    scene.check_after_reopen(&[ATTACKER, VICTIM]);
    scene.write(VICTIM, HOLIDAY);
    scene.check_after_reopen(&[ATTACKER, VICTIM]);
    scene
}
