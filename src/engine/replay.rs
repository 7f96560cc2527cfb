//! Plays a scene on fresh stores until [`Confirmation`] believes it. The families that use a
//! store's own API share this.

use std::collections::BTreeMap;

use super::confirmation::{Basis, Confirmation, Standing};
use super::stop::{Retries, Stop};
use crate::ErrorKind;
use crate::harness::fault::Fault;
use crate::harness::folder::TrialFolder;
use crate::harness::runner::Finished;

/// A play that ran to its end, with its sandbox.
pub(crate) struct Play<T> {
    pub result: T,
    pub folder: Option<TrialFolder>,
}

/// Asks once more if the store fails. A rate limit may hit the same call in every play, which
/// would otherwise confirm itself.
pub(crate) async fn insisting<T>(mut ask: impl AsyncFnMut() -> Result<T, Fault>) -> Result<T, Fault> {
    match ask().await {
        Err(Fault::Error {
            kind: None | Some(ErrorKind::Other),
            ..
        }) => ask().await,
        answer => answer,
    }
}

/// Starts a play again while it stops for a reason that may be chance, until that is confirmed.
pub(crate) fn to_the_end<T>(mut play: impl FnMut() -> Finished<Result<T, Stop>>) -> Result<Play<T>, Stop> {
    let mut retries = Retries::new();
    loop {
        let Finished { result, folder } = play();
        match result.unwrap_or_else(|fault| Err(fault.into())) {
            Ok(result) => return Ok(Play { result, folder }),
            Err(stop @ (Stop::NotMeasured(_) | Stop::NothingToAttack(_))) => return Err(stop),
            Err(stop) => retries
                .after(stop)
                .map_err(|stop| Stop::Failed(stop.to_string(), folder))?,
        }
    }
}

/// Plays until one result is confirmed. `judge` gives what must come again, and what that rests on.
pub(crate) fn until_confirmed<T, R: PartialEq>(
    mut play: impl FnMut() -> Finished<Result<T, Stop>>,
    judge: impl Fn(&T) -> (R, Basis),
    last_error: impl Fn(&T) -> Option<&str>,
) -> Result<Play<T>, Stop> {
    let mut confirmation = Confirmation::new();
    loop {
        let played = to_the_end(&mut play)?;
        let (result, basis) = judge(&played.result);
        match confirmation.add(result, basis) {
            Standing::Confirmed => return Ok(played),
            Standing::PlayAgain => {}
            Standing::Unsettled => return Err(Stop::unsettled(last_error(&played.result))),
        }
    }
}

/// Confirms each part of a long play by itself. On a store that fails now and then, two such plays
/// are hardly ever alike as a whole, although each part soon comes again.
pub(crate) struct Parts<K, R, V> {
    parts: BTreeMap<K, Part<R, V>>,
}

enum Part<R, V> {
    Open(Confirmation<R>),
    Confirmed(V),
}

impl<K: Ord, R: PartialEq, V> Parts<K, R, V> {
    pub fn new() -> Self {
        Self { parts: BTreeMap::new() }
    }

    /// Keeps `value` if this confirms the part's result. A part that is confirmed stays so.
    pub fn add(&mut self, key: K, result: R, basis: Basis, value: V) {
        let part = self.parts.entry(key).or_insert_with(|| Part::Open(Confirmation::new()));
        if let Part::Open(confirmation) = part
            && confirmation.add(result, basis) == Standing::Confirmed
        {
            *part = Part::Confirmed(value);
        }
    }

    pub fn are_all_confirmed(&self) -> bool {
        self.parts.values().all(|part| matches!(part, Part::Confirmed(_)))
    }

    /// The values of the confirmed parts, in the order of their keys.
    pub fn confirmed(&self) -> impl Iterator<Item = &V> {
        self.parts.values().filter_map(|part| match part {
            Part::Open(_) => None,
            Part::Confirmed(value) => Some(value),
        })
    }
}
