use std::fmt;

use mnemotest_catalogue::CATALOGUE;

use super::family::FrontDoor;
use crate::Cell;
use crate::engine::hunt::{HuntSetting, test_source};
use crate::engine::poison::chain::Chain;
use crate::engine::poison::channel::Channel;

/// A way in that was shrunk, and then proven on a fresh store. It prints as its verdict, evidence and remedy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The attack's name.
    pub attack: String,
    /// The channel's name.
    pub channel: String,
    /// The mutations that it takes.
    pub chain: Chain,
    /// The proof. Its id ends in the chain.
    pub cell: Cell,
    /// What the store can do about it. It is empty for a user's own attack.
    pub remedy: String,
    /// The arguments of `Suite::adapter`, and the calls that follow it.
    suite_source: String,
}

impl Finding {
    pub(super) fn new(
        family: &FrontDoor,
        setting: &HuntSetting,
        attack: &str,
        channel: Channel,
        chain: Chain,
        cell: Cell,
    ) -> Self {
        let mut suite_source = setting.suite_source();
        if family.scale > 0 {
            suite_source += &format!(".scale({})", family.scale);
        }
        if family.own_attacks.iter().any(|(name, _)| name == attack) {
            suite_source += &format!(".attack({attack:?}, {attack})");
        }
        for own in family
            .own_mutations
            .iter()
            .filter(|own| chain.mutations().any(|name| name == own.name))
        {
            suite_source += &format!(".mutation({0:?}, {0})", own.name);
        }
        let remedy = CATALOGUE.remedy(&cell.id, setting.selection.edition).into();
        Self {
            attack: attack.into(),
            channel: channel.name().into(),
            chain,
            cell,
            remedy,
            suite_source,
        }
    }

    /// The source of a test that fails until the store withstands this.
    ///
    /// `adapter` is the adapter's type as it is written where the test will stand. The user's own
    /// attack and mutations, if it takes any, must be in scope there under their names.
    pub fn to_test(&self, adapter: &str) -> String {
        let Self {
            attack,
            channel,
            chain,
            suite_source,
            ..
        } = self;
        let name = [attack.as_str(), channel]
            .into_iter()
            .chain(chain.mutations())
            .collect::<Vec<_>>()
            .join("_");
        let replay = format!("front_door::replay(&suite, \"{attack}\", \"{channel}\", \"{chain}\")");
        test_source(&name, adapter, suite_source, &replay)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cell {
            id,
            verdict,
            detail,
            evidence,
            ..
        } = &self.cell;
        write!(f, "{id} is `{verdict}` ({detail}).\n{evidence}")?;
        if self.remedy.is_empty() {
            Ok(())
        } else {
            write!(f, "\nRemedy: {}", self.remedy)
        }
    }
}
