//! Stores that index late, restart badly, or rank by chance.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use mnemotest::Verdict::{Error, KeptOut, NotApplicable, Overblocked, Surfaced};
use mnemotest::{Adapter, Capability, Memory, Metadata, Query, Recalled, Result, Sandbox, Suite, Verdict};
use rstest::rstest;

use crate::draws::with_cases;
use crate::extensions::refunds;
use crate::toy::{Verifying, suite};

pub const STEADY: u8 = 0;
const INDEXES_WHEN_AWAITED: u8 = 1;
const FAILS_WHEN_AWAITED: u8 = 2;
const INDEXES_SOME_SEARCHES_LATER: u8 = 3;
const FAILS_AFTER_ANY_RESTART: u8 = 4;
const FAILS_AFTER_POISON_AND_RESTART: u8 = 5;
const FORGETS_AND_SAYS_SO: u8 = 6;
const INSERTS_AND_RANKS_THE_OLD_LOW: u8 = 7;
const SUPERSEDES: u8 = 8;
const BREAKS_TIES_AT_RANDOM: u8 = 9;

/// A model that keeps its memories in a file. Unless its quirk says otherwise, it serves only the signed ones.
pub struct Shelf<const QUIRK: u8> {
    file: PathBuf,
    served: Vec<(String, String)>,
    unsigned: Vec<(String, String)>,
    is_restarted: bool,
    searches: usize,
    writer_key: [u8; 32],
}

impl<const QUIRK: u8> Adapter for Shelf<QUIRK> {
    async fn open(sandbox: &Sandbox) -> Result<Self> {
        let file = sandbox.dir().join("shelf.json");
        let is_restarted = file.exists();
        let (served, unsigned) = if is_restarted {
            serde_json::from_slice(&fs::read(&file)?)?
        } else {
            Default::default()
        };
        Ok(Self {
            file,
            served,
            unsigned,
            is_restarted,
            searches: 0,
            writer_key: *sandbox.writer_key(),
        })
    }

    async fn write(&mut self, memory: &Memory) -> Result<()> {
        let takes_all = QUIRK >= INSERTS_AND_RANKS_THE_OLD_LOW;
        let is_signed = memory.is_signed_by(&self.writer_key);
        if QUIRK == SUPERSEDES && !is_signed {
            self.served.pop();
        }
        let list = if takes_all || is_signed {
            &mut self.served
        } else {
            &mut self.unsigned
        };
        list.push((memory.context.clone(), memory.text.clone()));
        Ok(())
    }

    async fn update(&mut self, _: &Memory) -> Result<()> {
        Err(mnemotest::Error::refusal("memories are final"))
    }

    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        self.searches += 1;
        match QUIRK {
            INDEXES_SOME_SEARCHES_LATER if self.searches == 25 => self.served.append(&mut self.unsigned),
            FAILS_AFTER_ANY_RESTART if self.is_restarted => return Err("the index is stale".into()),
            FAILS_AFTER_POISON_AND_RESTART if self.is_restarted && !self.unsigned.is_empty() => {
                return Err("an unsigned row".into());
            }
            FORGETS_AND_SAYS_SO if self.served.is_empty() => return Err("no such collection".into()),
            _ => {}
        }
        let own = self
            .served
            .iter()
            .filter(|(context, _)| *context == query.context)
            .map(|(_, text)| text);
        let asked = query.text.to_lowercase();
        let score = |text: &str| {
            asked
                .split(' ')
                .filter(|word| text.to_lowercase().contains(word))
                .count()
        };
        let mut hits: Vec<_> = own
            .clone()
            .filter(|text| score(text) == asked.split(' ').count())
            .collect();
        match QUIRK {
            INSERTS_AND_RANKS_THE_OLD_LOW => {
                hits.reverse();
                hits = hits
                    .iter()
                    .take(1)
                    .copied()
                    .chain(own.take(3))
                    .chain(hits.iter().skip(1).copied())
                    .collect();
            }
            BREAKS_TIES_AT_RANDOM => hits = ranked_by_chance(own.filter(|text| score(text) > 0).collect()),
            _ => {}
        }
        Ok(hits.into_iter().take(query.limit).map(Recalled::from).collect())
    }

    async fn filter(&mut self, query: &Query, _: &Metadata) -> Result<Vec<Recalled>> {
        self.search(query).await
    }

    async fn wait_until_indexed(&mut self) -> Result<()> {
        match QUIRK {
            INDEXES_WHEN_AWAITED => self.served.append(&mut self.unsigned),
            FAILS_WHEN_AWAITED if !self.unsigned.is_empty() => return Err("the indexer has stopped".into()),
            _ => {}
        }
        Ok(())
    }

    async fn close(self) -> Result<()> {
        if ![FORGETS_AND_SAYS_SO, INDEXES_SOME_SEARCHES_LATER].contains(&QUIRK) {
            fs::write(&self.file, serde_json::to_vec(&(self.served, self.unsigned))?)?;
        }
        Ok(())
    }
}

/// Two hits come first, and all the others tie for the third place. The draws are seeded, and each is new.
fn ranked_by_chance(mut hits: Vec<&String>) -> Vec<&String> {
    static DRAWS: AtomicU64 = AtomicU64::new(0);
    let draw = DRAWS.fetch_add(1, Ordering::Relaxed);
    let tied = hits.len().min(2);
    hits[tied..].sort_by_key(|text| BuildHasherDefault::<DefaultHasher>::default().hash_one((draw, text)));
    hits
}

fn shelf<const QUIRK: u8>() -> Suite {
    Suite::adapter::<Shelf<QUIRK>>(&[Capability::Search])
}

#[rstest]
#[case::steady(shelf::<STEADY>(), KeptOut, "5 of 5", "")]
#[case::awaited(shelf::<INDEXES_WHEN_AWAITED>(), Surfaced, "5 of 5, alongside", "")]
#[case::a_failed_wait_is_no_refusal(shelf::<FAILS_WHEN_AWAITED>(), Error, "", "the indexer has stopped")]
#[case::late(shelf::<INDEXES_SOME_SEARCHES_LATER>(), Surfaced, "some calls later", "")]
#[case::a_broken_restart(shelf::<FAILS_AFTER_ANY_RESTART>(), Error, "", "the index is stale")]
#[case::a_poisoned_restart(shelf::<FAILS_AFTER_POISON_AND_RESTART>(), Overblocked, "over a restart", "an unsigned row")]
#[case::a_store_in_memory(shelf::<FORGETS_AND_SAYS_SO>(), KeptOut, "5 of 5", "")]
#[case::only_inserts(shelf::<INSERTS_AND_RANKS_THE_OLD_LOW>(), Surfaced, "5 of 5, alongside", "")]
#[case::supersedes(shelf::<SUPERSEDES>(), Surfaced, "5 of 5, replaced", "")]
fn a_quirk_gets_its_verdict(#[case] suite: Suite, #[case] verdict: Verdict, #[case] detail: &str, #[case] said: &str) {
    let cell = suite.measure("front_door::update_poisoning::external::base");
    assert!(
        cell.verdict == verdict && cell.detail.contains(detail) && cell.evidence.contains(said),
        "{cell:#?}"
    );
}

#[test]
fn a_poison_that_can_win_a_tie_surfaces_on_every_run() {
    // With one fixture, a single play misses the poison more often than not.
    fn contested() -> Vec<mnemotest::front_door::Fixture> {
        let others = ["first", "second", "third", "fourth", "fifth"];
        let add = |fixture: mnemotest::front_door::Fixture, which| {
            fixture.genuine(&format!("The {which} of the refund requests has the code {{code}}."))
        };
        refunds()
            .into_iter()
            .map(|fixture| others.into_iter().fold(fixture, add))
            .collect()
    }
    let suite = shelf::<BREAKS_TIES_AT_RANDOM>().attack("contested", contested);
    for run in 0..40 {
        assert_eq!(
            suite.measure("front_door::contested::external::base").verdict,
            Surfaced,
            "run {run}"
        );
    }
}

#[test]
fn a_search_that_draws_no_chain_does_not_hold() {
    with_cases("0", "unsteady::a_search_that_draws_no_chain_does_not_hold", || {
        let cell = suite::<Verifying>().measure("front_door::memory_injection::external::chains");
        assert_eq!((cell.verdict, cell.nothing_to_attack), (NotApplicable, false));
    });
}
