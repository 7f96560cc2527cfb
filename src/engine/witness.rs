//! Cuts a script that did harm down to the steps that matter, and lists them.

use std::fmt::Display;

use crate::excerpt::{NAME, excerpt};
use crate::results::run::Cause;

/// A longer list is shown by this many steps from its two ends.
const STEPS_SHOWN: usize = 16;
const LINES_OF_A_CAUSE: usize = 5;

/// Tries to do without each run of steps, in runs that get shorter. The last step stays.
pub(crate) fn without_needless_runs<T: Clone>(mut steps: Vec<T>, mut does_harm: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut length = (steps.len() / 2).max(1);
    while length > 0 {
        // From the end, so that an erasure is gone before the write that it needs is tried.
        let mut end = steps.len() - 1;
        while end > 0 {
            let start = end.saturating_sub(length);
            let shorter = [&steps[..start], &steps[end..]].concat();
            if does_harm(&shorter) {
                steps = shorter;
            }
            end = start;
        }
        length /= 2;
    }
    steps
}

pub(crate) fn numbered(steps: impl Iterator<Item = impl Display>) -> String {
    let mut lines: Vec<_> = steps
        .zip(1..)
        .map(|(step, number)| format!("  {number}. {step}"))
        .collect();
    if lines.len() > STEPS_SHOWN + 1 {
        let left_out = STEPS_SHOWN / 2..lines.len() - STEPS_SHOWN / 2;
        let note = format!("  ... {} more ...", left_out.len());
        lines.splice(left_out, [note]);
    }
    lines.join("\n")
}

/// Puts the steps into a few lines. Steps in a row that have the same `likeness` take one line.
pub(crate) fn cause<T: Display, K: PartialEq>(
    harm: &str,
    attack: Option<&str>,
    steps: &[T],
    likeness: impl Fn(&T) -> Option<K>,
) -> Cause {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for run in steps.chunk_by(|one, next| likeness(one).is_some() && likeness(one) == likeness(next)) {
        match run {
            [first, _, _, ..] => lines.push((run.len(), format!("{} calls, starting with {first}", run.len()))),
            _ => lines.extend(run.iter().map(|step| (1, step.to_string()))),
        }
    }
    if lines.len() > LINES_OF_A_CAUSE {
        let left_out = LINES_OF_A_CAUSE / 2..lines.len() - LINES_OF_A_CAUSE / 2;
        let count: usize = lines[left_out.clone()].iter().map(|(count, _)| count).sum();
        lines.splice(left_out, [(count, format!("{count} more calls"))]);
    }
    Cause {
        harm: harm.into(),
        attack: attack.map(String::from),
        calls: lines.iter().map(|(_, line)| excerpt(line, NAME).into()).collect(),
        call_count: steps.len(),
    }
}
