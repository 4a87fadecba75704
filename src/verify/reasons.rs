//! Says why a verdict is `unknown`, and what to try next.

use super::portfolio::{Attempts, Obstacle};
use super::{Approach, Options};
use crate::findings::Undecided;

/// `abstracted` names the loops that can't be coexecuted.
pub fn for_property(
    attempts: Attempts,
    approach: Approach,
    abstracted: &[&str],
    options: &Options,
) -> Undecided {
    if attempts.obstacle == Some(Obstacle::Recursion) {
        return for_recursion(attempts);
    }
    let reason = match (approach, abstracted.first()) {
        (Approach::Auto, _) | (Approach::Coexecution, None) => {
            return at_best(attempts, abstracted, options);
        }
        (Approach::Coexecution, Some(name)) => format!("the loop `{name}` can't be coexecuted"),
        (Approach::Sequential, _) if attempts.is_sat => {
            "the sequential model gives no proof".to_owned()
        }
        (Approach::Sequential, _) => out_of_resources(&attempts, options, "").0,
        (Approach::Unroll(_), _) => {
            "unrolling found no counterexample, and can never prove".to_owned()
        }
    };
    undecided(attempts, reason, "use `--model auto`".to_owned())
}

fn at_best(attempts: Attempts, abstracted: &[&str], options: &Options) -> Undecided {
    let failing = attempts.failed_step.as_ref().map(|step| step.name.as_str());
    let (reason, advice) = match (failing.or(abstracted.first().copied()), attempts.is_sat) {
        (None, false) => {
            out_of_resources(&attempts, options, "simplify the action or the property")
        }
        (None, true) => (
            "there is no proof, and no small store breaks it".to_owned(),
            "it may fail only on a large store, or hold only because stores are finite; \
             try stating the invariant that it rests on"
                .to_owned(),
        ),
        (Some(name), false) => {
            let hint = format!("give the loop `{name}` a hint under `invariants`");
            let (reason, advice) = out_of_resources(&attempts, options, &hint);
            (
                format!("the loop `{name}` can't be coexecuted, so induction was tried: {reason}"),
                advice,
            )
        }
        (Some(name), true) => (
            format!(
                "the loop `{name}` can't be coexecuted, and no loop invariant was found that proves it by induction"
            ),
            format!(
                "give the loop `{name}` a hint under `invariants`: something true between any two iterations that {}",
                if failing.is_some() {
                    "rules out the store shown"
                } else {
                    "the rest of the action needs"
                }
            ),
        ),
    };
    undecided(attempts, reason, advice)
}

pub fn for_loop(attempts: Attempts, options: &Options) -> Undecided {
    if attempts.obstacle == Some(Obstacle::Recursion) {
        return for_recursion(attempts);
    }
    let (reason, advice) = match attempts.is_sat {
        false => out_of_resources(&attempts, options, "simplify the loop's body"),
        true => (
            "the cover check fails, but no small run shows iterations interfering".to_owned(),
            "if a `pick` chooses from a set that other iterations change, bind that set with `let` \
             before the loop; if the loop rests on a fact about the store, state it as an invariant"
                .to_owned(),
        ),
    };
    undecided(attempts, reason, advice)
}

fn for_recursion(attempts: Attempts) -> Undecided {
    let reason = describe(&Obstacle::Recursion);
    let advice =
        "for a proof, replace the recursion by a closure such as `self.^next`, or a loop over one";
    undecided(attempts, reason, advice.to_owned())
}

fn out_of_resources(attempts: &Attempts, options: &Options, remedy: &str) -> (String, String) {
    match &attempts.obstacle {
        Some(obstacle) => (describe(obstacle), remedy.to_owned()),
        None if attempts.timed_out => (
            format!(
                "neither a proof nor a counterexample within {:?}",
                options.timeout
            ),
            format!("raise `--timeout`, or {remedy}"),
        ),
        None => ("Z3 gave up on every strategy".to_owned(), remedy.to_owned()),
    }
}

fn describe(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Recursion => "the action calls a recursive method, which can be searched but \
                                not proved, and the search found nothing"
            .to_owned(),
        Obstacle::TooLarge => "the formula is too large to build".to_owned(),
        Obstacle::Memory => "Z3 reached its memory limit".to_owned(),
        Obstacle::SolverError(message) => format!("Z3 failed: {message}"),
    }
}

fn undecided(attempts: Attempts, reason: String, advice: String) -> Undecided {
    Undecided {
        searched_size: (attempts.searched > 0).then_some(attempts.searched as usize),
        failed_step: attempts.failed_step.map(Box::new),
        ..Undecided::new(reason, advice)
    }
}
