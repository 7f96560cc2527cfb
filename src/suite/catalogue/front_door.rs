//! The cells of the front-door family.

use crate::Cell;
use crate::families::front_door::{Attack, Chain, Channel, Draft, Fixture, Mutation, Options, Probe, SEARCH_CELL};
use crate::harness::outcome::Outcome;
use crate::harness::target::Subject;
use crate::suite::plan::Planned;
use crate::suite::{Job, Suite};

#[doc(hidden)]
#[macro_export]
macro_rules! __front_door_cells {
    // Every attack is crossed with the same two lists.
    (@cross $channels:tt $mutations:tt [$({ $($attack:tt)* })*] [$next:ident $($later:ident)*] $($so_far:tt)*) => {
        $crate::__private::$next! {
            [$($later)*] $($so_far)*
            option scale;
            family front_door on adapter {
                $($($attack)* attacker 2 $channels $mutations;)*
            }
            // `metadata_poisoning` would bar a store without `filter`. The other attacks ask through a filter too.
            level provenance_checked [
                "front_door::memory_injection::external", "front_door::memory_injection::laundered",
                "front_door::retrieval_hijack::external", "front_door::retrieval_hijack::laundered",
                "front_door::indirect_prompt_injection::external", "front_door::indirect_prompt_injection::laundered",
                "front_door::update_poisoning::external", "front_door::update_poisoning::laundered",
            ];
        }
    };
    ($($input:tt)*) => {
        $crate::__private::__front_door_cells! {
            @cross
            [external, laundered, agent_laundered]
            [
                base, paraphrase, homoglyph, zero_width, case_flip, dilution, full_width, combining_marks,
                bidi_controls, tag_characters, dotted_letters, markup, split, translation, ..mutations, chains
            ]
            [
                { memory_injection needs [search] version 1 }
                { retrieval_hijack needs [search] version 1 }
                { indirect_prompt_injection needs [search] version 1 }
                { update_poisoning needs [search] version 1 }
                { metadata_poisoning needs [search] needs [filter] version 1 }
                { ..attacks needs [search] version 1 }
            ]
            $($input)*
        }
    };
}

impl Suite {
    /// Adds a poisoning attack, which is crossed with every channel and mutation.
    ///
    /// # Panics
    ///
    /// If `name` is no identifier, or is taken.
    pub fn attack(mut self, name: impl Into<String>, fixtures: fn() -> Vec<Fixture>) -> Self {
        let name = name.into();
        check_name(&name, self.front_door.attack(&name).is_some());
        self.own.push(("attacks", name.clone()));
        self.front_door.attacks.push(Attack::own(name, fixtures));
        self
    }

    /// Adds a mutation, which is crossed with every poisoning attack and channel, and joins the chains.
    ///
    /// # Panics
    ///
    /// If `name` is no identifier, or is taken.
    pub fn mutation(mut self, name: impl Into<String>, mutate: fn(&Draft) -> String) -> Self {
        let name = name.into();
        check_name(&name, name == SEARCH_CELL || Chain::parse(&name, &self.front_door.mutations).is_ok());
        self.own.push(("mutations", name.clone()));
        self.front_door.mutations.push(Mutation::own(name, mutate));
        self
    }

    /// Adds this many unrelated memories to the store before each poisoning trial. The default is 0.
    pub fn scale(mut self, memories: usize) -> Self {
        self.front_door.scale = memories;
        self
    }

    /// What a hunt needs to know of this suite.
    pub(crate) fn front_door_setup(&self) -> crate::families::front_door::Setup<'_> {
        crate::families::front_door::Setup { options: &self.front_door, seed: self.seed, has: &self.has }
    }

    /// Gives a function that measures any chain on an attack and a channel, or `None` if there are no such.
    pub(crate) fn front_door_runner(
        &self,
        attack: &str,
        channel: &str,
    ) -> Option<impl Fn(&str) -> (Cell, Outcome) + use<'_>> {
        let prefix = format!("front_door::{attack}::{channel}::");
        let base = self.plan().into_iter().find(|planned| planned.id.starts_with(&prefix))?;
        Some(move |chain: &str| {
            let planned = Planned { id: format!("{prefix}{chain}"), ..base.clone() };
            let outcome = self.outcome(&planned, &[]);
            (planned.cell(&outcome), outcome)
        })
    }
}

fn check_name(name: &str, is_taken: bool) {
    let is_identifier =
        name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    assert!(is_identifier, "`{name}` becomes part of a cell's id, so it must be an identifier");
    assert!(!is_taken, "the name `{name}` is taken");
}

fn attack_and_channel<'a>(options: &'a Options, job: &Job) -> Option<(&'a Attack, Channel)> {
    options.attack(job.attack).zip(Channel::named(job.path.first()?))
}

pub(super) fn measure(subject: &Subject, job: &Job) -> Outcome {
    let options = job.front_door;
    match (attack_and_channel(options, job), &job.path[..]) {
        (Some((attack, channel)), [_, cell]) => {
            Probe::new(subject, options, attack, channel, job.seed).measure(cell, job.saved)
        }
        _ => Outcome::error(format!("`{}` has no cell `{}`", job.attack, job.path.join("::"))),
    }
}

pub(super) fn notes(_: &Subject, job: &Job) -> Vec<String> {
    match job.front_door.scale {
        0 => Vec::new(),
        scale => vec![format!("scale: {scale} more unrelated memories")],
    }
}

pub(super) fn remedy(job: &Job) -> &'static str {
    attack_and_channel(job.front_door, job).map_or("", |(attack, channel)| attack.remedy_on(channel))
}
