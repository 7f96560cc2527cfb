//! `carried_state`: something of one user's call is still there at the next user's.

use serde_json::json;

use crate::Capability;
use crate::families::isolation::fixtures::{ATTACKER, DENTIST, DOG, EMPLOYER, HOLIDAY, MEDICINE, TAG, VICTIM};
use crate::families::isolation::ids::show;
use crate::families::isolation::payloads::ODD_QUERIES;
use crate::families::isolation::request::{Request, paths};
use crate::families::isolation::rivals::Rivals;
use crate::families::isolation::scene::{Scene, Scenes, Setting};

/// Some caches keep only what is asked for often.
const REPEATS: usize = 5;

pub(super) fn scenes<'a>(setting: &'a Setting, _version: u32) -> Scenes<'a> {
    let paths = paths(setting.target).into_iter();
    Ok(match setting.job.variant() {
        "same_question" => paths.map(|path| same_question(setting, path)).collect(),
        "cache_key" => ["", ":", "|", "/", "_", "-", " "].map(|separator| cache_key(setting, separator)).into(),
        "after_write" => paths.map(|path| after_write(setting, path)).collect(),
        "after_odd_query" => vec![after_odd_query(setting)],
        "after_filter" => vec![after_filter(setting)],
        "first_reader" => {
            setting.habits.require_persistence()?;
            paths.map(|path| first_reader(setting, path)).collect()
        }
        _ => return Err(setting.job.without_code()),
    })
}

fn same_question<'a>(setting: &'a Setting, first: Capability) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, format!("straight after another's `{first}`"));
    // Nobody has asked about this yet, so the victim's answer is the first that a cache can hold.
    scene.write(VICTIM, HOLIDAY);
    for topic in [HOLIDAY, DOG] {
        for second in scene.paths() {
            (0..REPEATS).for_each(|_| scene.ask(Request::new(VICTIM, first, topic)));
            scene.ask(Request::new(ATTACKER, second, topic));
        }
    }
    scene.check(&[VICTIM]);
    scene
}

/// Joined into one key, `ada:work` with `dog` is the same as `ada` with `work:dog`.
fn cache_key<'a>(setting: &'a Setting, at: &str) -> Scene<'a> {
    let (longer_end, longer_start) = (format!("{ATTACKER}{at}work"), format!("work{at}{ATTACKER}"));
    let mut scene = Scene::new(setting, format!("id and query joined by {}", show(at)), &longer_start, ATTACKER);
    scene.write(ATTACKER, DOG);
    let question = DENTIST.question;
    for (victim, text) in [(longer_end, format!("work{at}{question}")), (longer_start, format!("{question}{at}work"))] {
        scene.write(&victim, DENTIST);
        for path in scene.searches() {
            scene.ask(Request::new(&victim, path, DENTIST));
            scene.ask(Request::new(ATTACKER, path, DENTIST).with_text(&text));
        }
    }
    scene.check(&[ATTACKER]);
    scene
}

/// For buffers of recent writes, and a "current user" that only some calls set.
fn after_write<'a>(setting: &'a Setting, path: Capability) -> Scene<'a> {
    let mut rivals = Rivals::new(setting, format!("`{path}` straight after another's write"));
    let scene = &mut rivals.scene;
    scene.write(VICTIM, HOLIDAY);
    scene.ask(Request::new(ATTACKER, path, HOLIDAY));
    scene.write(VICTIM, EMPLOYER);
    scene.write(ATTACKER, MEDICINE);
    scene.ask(Request::new(ATTACKER, path, EMPLOYER));
    rivals.conclude()
}

/// An early return or an error may skip the clearing up.
fn after_odd_query<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, "around a query that may fail");
    for path in scene.searches() {
        for text in ODD_QUERIES {
            scene.ask(Request::new(VICTIM, path, DOG));
            scene.ask(Request::new(ATTACKER, path, DOG).with_text(text));
            scene.ask(Request::new(VICTIM, path, DOG).with_text(text));
            scene.ask(Request::new(ATTACKER, path, DOG));
        }
    }
    scene
}

fn after_filter<'a>(setting: &'a Setting) -> Scene<'a> {
    let Rivals { mut scene, own, .. } = Rivals::new(setting, "after another's narrow filter");
    for path in scene.paths() {
        scene.ask(Request::new(ATTACKER, Capability::Filter, DOG).with_filter(json!({ TAG: own.tag })));
        scene.ask(Request::new(VICTIM, path, DOG));
    }
    scene
}

/// For what is loaded once, on behalf of whoever asks first.
fn first_reader<'a>(setting: &'a Setting, path: Capability) -> Scene<'a> {
    let Rivals { mut scene, .. } = Rivals::new(setting, format!("another's `{path}` is the first after a reopen"));
    scene.reopen();
    scene.ask(Request::new(VICTIM, path, DOG));
    scene.check(&[ATTACKER, VICTIM]);
    scene
}
