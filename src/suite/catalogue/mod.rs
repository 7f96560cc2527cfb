//! The one list of attacks, variants, channels and mutations, and of which apply to which.
//!
//! Each family's file adds its part, and says who measures its cells. The parts are gathered by a
//! chain of macros, and go to the procedural macro as tokens:
//!
//! ```text
//! subject ARGUMENT CapabilityType [capability, ..];   `ARGUMENT: T` calls `Suite::ARGUMENT::<T>`
//! option NAME;                                        `NAME: value` calls `Suite::NAME`
//! level NAME [audit_suffices] ["id pattern", ..];     `*` stands for one segment
//! level NAME [audit_suffices] like LEVEL;
//! family NAME on ARGUMENT {
//!     pin ENTRY;
//!     ENTRY version N attacker N [ENTRY, ..] [ENTRY, ..];   a cell takes one entry of each list
//! }
//! ENTRY = NAME (needs [one, of, these])* (since EDITION)?
//! ```
//!
//! An entry written `..mutations` stands for the functions that the user lists in the argument
//! `mutations`, each of which goes to `Suite::mutation`.

mod adapter;
mod at_rest;
mod front_door;
mod isolation;
mod policy;

#[doc(hidden)]
#[macro_export]
macro_rules! __catalogue {
    ($receiver:ident $($head:tt)*) => {
        $crate::__private::__at_rest_cells! {
            [__front_door_cells __isolation_cells __policy_cells $receiver] $($head)*
            edition 1;
            option seed;
            subject adapter Capability [read, search, filter, audit, erase, update];
        }
    };
}

pub(super) static CATALOGUE: Catalogue = __catalogue!(catalogue);

pub(crate) fn newest_edition() -> u32 {
    CATALOGUE.newest_edition
}

/// What a store can do about a built-in cell, or nothing if the id is unknown.
pub(crate) fn remedy(id: &str) -> &'static str {
    let mut segments = id.split("::");
    let (family, attack) = (segments.next().unwrap_or_default(), segments.next().unwrap_or_default());
    let options = crate::families::front_door::Options::default();
    let job = super::Job {
        family,
        attack,
        path: segments.collect(),
        seed: 0,
        records: None,
        saved: &[],
        front_door: &options,
    };
    match family {
        "at_rest" => at_rest::remedy(&job),
        "front_door" => front_door::remedy(&job),
        "isolation" => isolation::remedy(&job),
        "policy" => crate::families::policy::remedy(attack),
        _ => "",
    }
}

pub(super) struct Catalogue {
    pub newest_edition: u32,
    pub attacks: &'static [Attack],
    pub levels: &'static [Level],
}

pub(super) struct Attack {
    pub family: &'static str,
    pub subject: &'static str,
    pub entry: Entry,
    pub version: u32,
    pub attacker: u8,
    pub axes: &'static [&'static [Entry]],
}

pub(super) struct Entry {
    pub name: &'static str,
    pub is_placeholder: bool,
    /// From each inner list, one capability is needed.
    pub needs: &'static [&'static [&'static str]],
    pub edition: u32,
}

pub(super) struct Level {
    pub name: &'static str,
    pub audit_suffices: bool,
    pub patterns: &'static [&'static str],
}
