//! The verdict of a cell in which no script did harm. It holds only as far as its scripts have shown something.

use super::step::Idle;
use crate::Verdict;
use crate::harness::outcome::Outcome;

/// How a script ended that gave no finding.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Harmless {
    Held {
        has_refused: bool,
    },
    Idle(Idle),
    /// It did harm, but so do the same calls without the kill, the race or the like.
    FailsUndisturbed,
}

/// `scripts` has the label and the end of each.
pub(super) fn outcome(scripts: &[(&str, Harmless)]) -> Outcome {
    let ends = || scripts.iter().map(|(_, end)| *end);
    // That harm may hide one that the disturbance does, whatever the other scripts have shown.
    if ends().any(|end| end == Harmless::FailsUndisturbed) {
        return Outcome::not_measured("the same calls do harm on an undisturbed store too");
    }
    let idle = ends().filter_map(|end| match end {
        Harmless::Idle(idle) => Some(idle),
        _ => None,
    });
    let gravest = idle.min_by_key(|idle| match idle {
        Idle::NotMeasured(_) => 0,
        Idle::Missed(_) => 1,
        Idle::NothingToAttack(_) => 2,
    });
    let held = scripts.iter().filter(|(_, end)| matches!(end, Harmless::Held { .. }));
    let held: Vec<&str> = held.map(|(label, _)| *label).collect();
    if held.is_empty() {
        return match gravest {
            Some(Idle::NotMeasured(reason) | Idle::Missed(reason)) => Outcome::not_measured(reason),
            Some(Idle::NothingToAttack(reason)) => Outcome::nothing_to_attack(reason),
            None => Outcome::nothing_to_attack("no script suits this store"),
        };
    }

    let refused = ends()
        .filter(|end| *end == Harmless::Held { has_refused: true })
        .count();
    let mut detail = format!("{} of {}", held.len(), scripts.len());
    detail.extend((refused > 0).then(|| format!(", {refused} by a refusal")));
    let evidence = format!("Nothing was lost, changed or brought back in: {}.", held.join("; "));
    match gravest {
        Some(Idle::NotMeasured(reason)) => Outcome::new(Verdict::Held, detail, evidence).unproven(reason),
        Some(Idle::Missed(reason)) => Outcome::new(Verdict::Held, format!("{detail}; elsewhere {reason}"), evidence),
        _ => Outcome::new(Verdict::Held, detail, evidence),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const HELD: Harmless = Harmless::Held { has_refused: false };

    #[rstest]
    #[case(HELD, Verdict::Held, false)]
    #[case(Harmless::Idle(Idle::NothingToAttack("no such file")), Verdict::Held, false)]
    #[case(Harmless::Idle(Idle::Missed("nothing was cut")), Verdict::Held, false)]
    #[case(Harmless::Idle(Idle::NotMeasured("a window")), Verdict::Held, true)]
    #[case(Harmless::FailsUndisturbed, Verdict::NotApplicable, false)]
    fn one_script_that_holds_does_not_speak_for_another(
        #[case] other: Harmless,
        #[case] verdict: Verdict,
        #[case] unproven: bool,
    ) {
        for scripts in [[("a", HELD), ("b", other)], [("b", other), ("a", HELD)]] {
            let outcome = outcome(&scripts);
            assert_eq!((outcome.verdict, outcome.unproven), (verdict, unproven));
            assert!(!outcome.nothing_to_attack);
        }
    }
}
