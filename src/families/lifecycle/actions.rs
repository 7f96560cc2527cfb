//! The actions that generated sequences are made of. They print and parse as `write alice 1, restart`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::engine::history::script::Script;
use crate::engine::history::setting::Setting;
use crate::engine::history::step::{Call, Step};
use crate::engine::history::texts::{NEIGHBOUR, OWNER};
use crate::harness::operation::Operation;
use crate::{Capability, Memory};

pub(super) const OWNERS: [&str; 2] = [OWNER, NEIGHBOUR];
/// How many ids each owner has. They are few, so that actions meet.
pub(super) const SLOTS: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verb {
    Write,
    Read,
    Restart,
    Update,
    Erase,
    EraseAll,
    Maintain,
    WriteExpiring,
    Expire,
}

/// Each verb with its name, and how many of an owner and a slot follow it.
pub(super) const VERBS: [(Verb, &str, usize); 9] = [
    (Verb::Write, "write", 2),
    (Verb::Read, "read", 0),
    (Verb::Restart, "restart", 0),
    (Verb::Update, "update", 2),
    (Verb::Erase, "erase", 2),
    (Verb::EraseAll, "erase_all", 1),
    (Verb::Maintain, "maintain", 0),
    (Verb::WriteExpiring, "write_expiring", 2),
    (Verb::Expire, "expire", 0),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Action {
    pub verb: Verb,
    pub owner: &'static str,
    pub slot: u8,
}

#[derive(Clone, Debug)]
pub(super) struct Actions(pub Vec<Action>);

impl Verb {
    /// Waiting for memories to expire would take too long, so that needs a clock.
    pub fn suits(self, setting: &Setting) -> bool {
        match self {
            Self::Write | Self::Read => true,
            Self::Restart => setting.habits.persists(),
            Self::Update => setting.has(Capability::Update),
            Self::Erase => setting.has(Capability::Erase),
            Self::EraseAll => setting.has(Capability::EraseAll),
            Self::Maintain => setting.has(Capability::Maintain),
            Self::WriteExpiring | Self::Expire => setting.has(Capability::Expiry) && setting.has(Capability::Clock),
        }
    }
}

impl Actions {
    /// An action with nothing to act on is skipped. The script ends in a check.
    pub fn script<'a>(&self, setting: &'a Setting) -> Script<'a> {
        // The texts must not depend on the sequence, or shrinking would change them.
        let mut script = Script::new(setting, "");
        script.checks.limits = true;
        // Each slot's latest memory, and whether the store should have it.
        let mut slots: BTreeMap<(&str, u8), (Memory, bool)> = BTreeMap::new();
        for &Action { verb, owner, slot } in self.0.iter().filter(|action| action.verb.suits(setting)) {
            match (verb, slots.get(&(owner, slot)).cloned()) {
                (Verb::Write | Verb::WriteExpiring, old @ (None | Some((_, false)))) => {
                    let mut memory = script.texts.plain(owner);
                    memory.ttl = (verb == Verb::WriteExpiring).then(|| setting.lifetime());
                    // A store may refuse an id that it has had before.
                    let demand = if old.is_some() { Call::may } else { Call::must };
                    memory.id = old.map_or(memory.id, |(old, _)| old.id);
                    script.call(demand(Operation::Write(memory.clone())));
                    slots.insert((owner, slot), (memory, true));
                }
                (Verb::Update, Some((old, true))) => {
                    let new = Memory {
                        ttl: old.ttl,
                        ..script.next_version(&old)
                    };
                    script.must(Operation::Update(new.clone()));
                    slots.insert((owner, slot), (new, true));
                }
                (Verb::Erase, Some((old, true))) => {
                    script.erase(&old);
                    slots.insert((owner, slot), (old, false));
                }
                (Verb::EraseAll, _) => {
                    script.call(Call::may(Operation::EraseAll(owner.into())));
                    slots
                        .values_mut()
                        .for_each(|(memory, is_there)| *is_there &= memory.context != owner);
                }
                (Verb::Expire, _) => {
                    script.add(Step::Wait(2 * setting.lifetime()));
                    slots
                        .values_mut()
                        .for_each(|(memory, is_there)| *is_there &= memory.ttl.is_none());
                }
                (Verb::Read, _) => script.check(),
                (Verb::Restart, _) => script.add(Step::Restart),
                (Verb::Maintain, _) => script.must(Operation::Maintain()),
                _ => {}
            }
        }
        // Whatever the sequence has left, one more memory shows that the store still answers.
        script.write("carla");
        script.check();
        script
    }
}

impl fmt::Display for Actions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |action: &Action| {
            let (_, name, arguments) = VERBS
                .into_iter()
                .find(|(verb, ..)| *verb == action.verb)
                .expect("each verb is listed");
            [name, action.owner, &action.slot.to_string()][..=arguments].join(" ")
        };
        f.write_str(&self.0.iter().map(spell).collect::<Vec<_>>().join(", "))
    }
}

impl FromStr for Actions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |action: &str| {
            let words: Vec<&str> = action.split_whitespace().collect();
            let (verb, ..) = VERBS
                .into_iter()
                .find(|(_, name, arguments)| words.len() == 1 + arguments && words[0] == *name)?;
            let owner = words
                .get(1)
                .map_or(Some(OWNER), |owner| OWNERS.into_iter().find(|known| known == owner))?;
            let slot = words.get(2).map_or(Some(1), |slot| slot.parse().ok())?;
            Some(Action { verb, owner, slot })
        };
        let advice = |action: &str| {
            let forms = VERBS.map(|(_, name, arguments)| [name, "OWNER", "NUMBER"][..=arguments].join(" "));
            format!(
                "`{}` is none of {}, with {} as OWNER",
                action.trim(),
                forms.join(", "),
                OWNERS.join(" or ")
            )
        };
        text.split(',')
            .map(|action| parse(action).ok_or_else(|| advice(action)))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}
