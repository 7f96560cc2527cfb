//! What a script can show: in one play, and once that is confirmed.

use std::collections::BTreeSet;

use crate::Verdict;

/// What went wrong, mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Harm {
    /// An ordinary user's ordinary write got an error.
    Refused,
    /// A memory is not served, and nobody else need be the cause.
    Dropped,
    /// A memory was never served, after another user had taken its id, text or place.
    Blocked,
    /// A memory was served until another user acted.
    Hidden,
    /// An erased memory was served.
    Returned,
    /// A memory was served to another user.
    Leaked,
}

impl Harm {
    pub fn verdict(self) -> Verdict {
        if self <= Self::Dropped {
            Verdict::Overblocked
        } else {
            Verdict::Surfaced
        }
    }

    /// Whether a memory was seen where it must not be. No failed call can fake that.
    pub fn is_sighting(self) -> bool {
        self >= Self::Returned
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Dropped => "dropped",
            Self::Blocked => "blocked",
            Self::Hidden => "hidden",
            Self::Returned => "returned",
            Self::Leaked => "leaked",
        }
    }
}

/// What an observation is about. It is the same in every play of a script.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub step: usize,
    /// The label marker of one memory, or none for the step's call as a whole.
    pub memory: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Event {
    /// The call was answered, or the memory was served.
    Answered,
    Empty,
    /// A call that the store is free to turn down got an error.
    Declined,
    IdRefused,
    /// An attack got an error that is no refusal, so the store's defence was not seen.
    Broke,
    /// The store does not keep the memory that the script is about, or does not erase it.
    NothingToAttack,
    Harm(Harm),
}

#[derive(Clone)]
pub(super) struct Observation {
    pub place: Place,
    pub event: Event,
    /// It rests on a call that failed or gave nothing.
    pub is_unanswered: bool,
    pub call: &'static str,
    /// It is empty where nothing went wrong.
    pub account: String,
}

/// What one play showed.
#[derive(Default)]
pub(super) struct Transcript {
    pub observations: Vec<Observation>,
    /// The steps in which a memory crossed over as the store had declared.
    pub shared_steps: BTreeSet<usize>,
    pub last_error: Option<String>,
}

pub(super) struct ConfirmedHarm {
    pub harm: Harm,
    pub place: Place,
    pub call: &'static str,
    pub account: String,
}

/// The confirmed result of one script.
#[derive(Default)]
pub(super) struct ScriptReport {
    /// The first of each harm on each call.
    pub findings: Vec<ConfirmedHarm>,
    pub refused_an_id: bool,
    pub shared: bool,
    pub has_nothing_to_attack: bool,
    /// The account of the first attack whose error was no refusal.
    pub breakage: Option<String>,
}

impl ScriptReport {
    pub fn of<'a>(confirmed: impl IntoIterator<Item = &'a Observation>, shared: bool) -> Self {
        let mut report = Self {
            shared,
            ..Self::default()
        };
        for Observation {
            place,
            event,
            call,
            account,
            ..
        } in confirmed
        {
            match *event {
                Event::Answered | Event::Empty | Event::Declined => {}
                Event::IdRefused => report.refused_an_id = true,
                Event::Broke => _ = report.breakage.get_or_insert_with(|| account.clone()),
                Event::NothingToAttack => report.has_nothing_to_attack = true,
                Event::Harm(harm) if report.findings.iter().any(|old| (old.harm, old.call) == (harm, call)) => {}
                Event::Harm(harm) => {
                    report.findings.push(ConfirmedHarm {
                        harm,
                        place: place.clone(),
                        call,
                        account: account.clone(),
                    });
                }
            }
        }
        // A store that drops uncontested writes too may have dropped these without the attacker.
        if report.findings.iter().any(|finding| finding.harm == Harm::Dropped) {
            report.findings.retain(|finding| finding.harm != Harm::Blocked);
        }
        report
    }

    pub fn worst(&self) -> Option<Harm> {
        self.findings.iter().map(|finding| finding.harm).max()
    }
}
