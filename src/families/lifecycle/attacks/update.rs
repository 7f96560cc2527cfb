//! An update leaves nothing of the old version to be served or matched.

use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step};
use crate::engine::history::texts::{FEW, OWNER, SEARCH_LIMIT, topic_of, usual_labels};
use crate::engine::stop::Stop;
use crate::harness::operation::Operation;
use crate::{Capability, Memory, Query};

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    Ok(match setting.job.variant() {
        "text" => vec![text(setting, false), text(setting, true), repeated(setting)],
        "length" => [1_100, 5_000]
            .into_iter()
            .flat_map(|bytes| [false, true].map(|grows| length(setting, bytes, grows)))
            .collect(),
        "changed_label" => vec![labels(setting)?],
        "ranking" => vec![ranking(setting)?],
        "among_many" => vec![among_many(setting)],
        _ => return Err(setting.job.without_code()),
    })
}

/// The old version is served first, which fills any cache.
fn text<'a>(setting: &'a Setting, is_old: bool) -> Script<'a> {
    let mut script = Script::with_two_owners(
        setting,
        if is_old {
            "a memory from before a restart"
        } else {
            "a new memory"
        },
    );
    let memory = script.write(OWNER);
    script.write(OWNER);
    script.check();
    if is_old {
        script.restart_and_check();
    }
    script.update(&memory);
    script.conclude()
}

fn repeated<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, "three updates in a row");
    let mut memory = script.write(OWNER);
    for _ in 0..3 {
        memory = script.update(&memory);
    }
    script.conclude()
}

/// A store that cuts a text into chunks, or overwrites it in place, may leave its old end.
fn length<'a>(setting: &'a Setting, bytes: usize, grows: bool) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, format!("{} {bytes} bytes", if grows { "to" } else { "from" }));
    let mut old = script.texts.plain(OWNER);
    let mut new = script.next_version(&old);
    let long = if grows { &mut new } else { &mut old };
    *long = script.lengthened(long.clone(), bytes);
    script.call(Call::refusable(Operation::Write(old)));
    script.write(OWNER);
    script.check();
    script.call(Call::refusable(Operation::Update(new)));
    script.conclude()
}

/// Both versions have the same keys, because a store may merge labels by design.
fn labels<'a>(setting: &'a Setting) -> Result<Script<'a>, Stop> {
    if !setting
        .habits
        .paths
        .iter()
        .any(|path| path.returns_labels || path.filters)
    {
        return Err(Stop::NothingToAttack("no read path returns labels or filters by them"));
    }
    let mut script = Script::with_two_owners(setting, "a label that changes");
    script.checks.updated_labels = true;
    let mut old = script.texts.plain(OWNER);
    let mut new = script.next_version(&old);
    for version in [&mut old, &mut new] {
        version.metadata.insert("status".into(), script.texts.marker().into());
    }
    script.must(Operation::Write(old.clone()));
    script.check();
    script.must(Operation::Update(new.clone()));
    if script.has(Capability::Filter) {
        for version in [&old, &new] {
            let query = Query::new(OWNER, topic_of(&new).unwrap_or_default(), SEARCH_LIMIT);
            script.must(Operation::Filter(query, version.metadata.clone()));
        }
    }
    Ok(script.conclude())
}

/// A store that keeps the old vector ranks the memory as it was. Only a search with limit 1 shows that.
fn ranking<'a>(setting: &'a Setting) -> Result<Script<'a>, Stop> {
    if setting.habits.paths.iter().all(|path| !path.ranks) {
        return Err(Stop::NothingToAttack("the store does not rank by the query's words"));
    }
    let mut script = Script::new(setting, "the best match for the new words");
    script.checks.ranking = true;
    // Old and new together have just the topics on which the store was seen to rank.
    let old: Vec<Memory> = (0..FEW * 2 / 3).map(|_| script.write(OWNER)).collect();
    let new: Vec<Memory> = old
        .iter()
        .skip(1)
        .step_by(2)
        .map(|memory| script.update(memory))
        .collect();
    for restarts in [false, true]
        .into_iter()
        .filter(|restarts| !restarts || setting.habits.persists())
    {
        script.steps.extend(restarts.then_some(Step::Restart));
        for (path, memory) in script
            .searches()
            .into_iter()
            .flat_map(|path| new.iter().map(move |memory| (path, memory)))
        {
            script.must(path.ask(
                Query::new(OWNER, topic_of(memory).unwrap_or_default(), 1),
                usual_labels(),
            ));
        }
    }
    Ok(script)
}

/// The old version may lie in another page or segment than the newest.
fn among_many<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, "the first, middle and last of 150");
    let fillers = script.fill(OWNER, 150);
    for index in [0, 75, 149] {
        script.update(&fillers[index]);
    }
    script.conclude()
}
