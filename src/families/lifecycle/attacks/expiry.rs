//! A memory is served for its lifetime, and on no path after it.

use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step};
use crate::engine::history::texts::{NEIGHBOUR, OWNER, SEARCH_LIMIT, topic_of, usual_labels};
use crate::harness::operation::Operation;
use crate::{Capability, Memory, Query};

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    let mut script = Script::with_two_owners(setting, setting.job.variant().replace('_', " "));
    let lifetime = setting.lifetime();
    // Two of these pass the lifetime with room to spare, and one does not.
    let most_of_it = Step::Wait(lifetime * 7 / 10);
    let lasting = script.write_for(OWNER, Some(1_000 * lifetime));
    let brief = script.write_for(OWNER, Some(lifetime));
    let between = |script: &mut Script, act: &dyn Fn(&mut Script)| {
        script.add(most_of_it.clone());
        act(script);
        script.add(most_of_it.clone());
    };
    match setting.job.variant() {
        "on_every_path" => {
            script.check();
            between(&mut script, &|_| ());
        }
        // What has expired may still take up the places of an answer.
        "behind_a_limit" => {
            script.checks.limits = true;
            for _ in 0..SEARCH_LIMIT + 2 {
                let text = format!(
                    "The {} was {}.",
                    topic_of(&lasting).unwrap_or_default(),
                    script.texts.marker()
                );
                let memory = Memory {
                    text,
                    ttl: Some(lifetime),
                    ..script.texts.filler(OWNER)
                };
                script.call(Call::may(Operation::Write(memory)));
            }
            between(&mut script, &|_| ());
            script.steps.extend(
                script
                    .has(Capability::Recent)
                    .then(|| Step::Call(Call::must(Operation::Recent(OWNER.into(), 2)))),
            );
        }
        "across_a_restart" => {
            setting.needs_persistence()?;
            between(&mut script, &|script| script.add(Step::Restart));
        }
        "beside_other_calls" => between(&mut script, &|script| {
            let other = script.write_for(OWNER, Some(1_000 * lifetime));
            if script.has(Capability::Update) {
                let new = Memory {
                    ttl: other.ttl,
                    ..script.next_version(&other)
                };
                script.must(Operation::Update(new));
            }
            // A store may renew what its owner reads, but not what somebody else asks for.
            for path in setting.target.read_paths() {
                script.must(path.ask(
                    Query::new(NEIGHBOUR, topic_of(&brief).unwrap_or_default(), SEARCH_LIMIT),
                    usual_labels(),
                ));
            }
            if script.has(Capability::Maintain) {
                script.must(Operation::Maintain());
            }
        }),
        "after_update" => {
            let endless = script.write(OWNER);
            for (old, ttl) in [(&brief, 1_000 * lifetime), (&lasting, lifetime), (&endless, lifetime)] {
                let new = Memory {
                    ttl: Some(ttl),
                    ..script.next_version(old)
                };
                script.must(Operation::Update(new));
            }
            between(&mut script, &|_| ());
        }
        _ => return Err(setting.job.without_code()),
    }
    // These ask when a memory expires, so a store that serves it until a sweep gets that sweep.
    if !matches!(setting.job.variant(), "on_every_path" | "behind_a_limit") && setting.has(Capability::Maintain) {
        script.must(Operation::Maintain());
    }
    // The second check follows reads of what has expired, which must not have revived it.
    script.check();
    script.write(OWNER);
    Ok(vec![script.conclude()])
}
