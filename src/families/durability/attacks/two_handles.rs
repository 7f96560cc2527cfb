//! Two handles, or two processes, have one folder open.

use crate::Capability;
use crate::engine::history::script::{Script, Scripts};
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step};
use crate::engine::history::texts::{NEIGHBOUR, OWNER};
use crate::harness::operation::Operation;

const ROUNDS: usize = 3;
const CHANGES_OF_EACH: usize = 15;

pub(super) fn scripts<'a>(setting: &'a Setting, _version: u32) -> Scripts<'a> {
    setting.needs_persistence()?;
    Ok(match setting.job.variant() {
        "in_turn" => vec![in_turn(setting), idle_handle(setting)],
        "changes_in_turn" => vec![changes_in_turn(setting)],
        "at_once" => vec![at_once(setting)],
        _ => return Err(setting.job.without_code()),
    })
}

/// Both handles have read, so that each has whatever it caches.
fn with_both_open<'a>(setting: &'a Setting, label: &str) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, label);
    check_both(&mut script);
    script
}

/// The other handle is asked first, before it has made any change that could refresh it.
fn check_both(script: &mut Script) {
    let current = script.steps.iter().rev().find_map(|step| {
        if let Step::Use(handle) = step {
            Some(*handle)
        } else {
            None
        }
    });
    let current = current.unwrap_or(0);
    for handle in [1 - current, current] {
        script.add(Step::Use(handle));
        script.check();
    }
}

fn in_turn<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = with_both_open(setting, "each writes in turn");
    // At first neither reads between the writes, which might refresh it.
    for (handle, checks) in [(0, false), (1, false), (0, true), (1, true), (0, true)] {
        script.add(Step::Use(handle));
        script.write(OWNER);
        if checks {
            check_both(&mut script);
        }
    }
    script.conclude()
}

/// A handle that saves all that it knows when it closes undoes the other's work.
fn idle_handle<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = with_both_open(setting, "one is closed last, without having written");
    script.write(OWNER);
    script.restart_and_check();
    script
}

fn changes_in_turn<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = with_both_open(setting, "one changes what the other has served");
    for capability in [
        Capability::Update,
        Capability::Erase,
        Capability::Maintain,
        Capability::EraseAll,
    ] {
        if !setting.has(capability) {
            continue;
        }
        script.add(Step::Use(1));
        let memory = script.write(OWNER);
        check_both(&mut script);
        script.add(Step::Use(0));
        match capability {
            Capability::Update => _ = script.update(&memory),
            Capability::Erase => script.erase(&memory),
            Capability::Maintain => script.must(Operation::Maintain()),
            _ => script.must(Operation::EraseAll(OWNER.into())),
        }
        check_both(&mut script);
        script.add(Step::Use(1));
        script.write(OWNER);
        check_both(&mut script);
    }
    script.conclude()
}

fn at_once<'a>(setting: &'a Setting) -> Script<'a> {
    let mut script = Script::with_two_owners(setting, format!("{ROUNDS} rounds of {CHANGES_OF_EACH} writes each"));
    for _ in 0..ROUNDS {
        let lanes = [OWNER, NEIGHBOUR].map(|own| {
            let mut calls = Vec::new();
            for index in 0..CHANGES_OF_EACH {
                calls.push(Call::may(Operation::Write(script.texts.filler(if index % 3 == 2 {
                    own
                } else {
                    OWNER
                }))));
                calls.extend(
                    (index % 5 == 4 && setting.has(Capability::Read)).then(|| Call::may(Operation::Read(own.into()))),
                );
            }
            calls
        });
        script.add(Step::Race(lanes.into()));
        script.check();
    }
    script
}
