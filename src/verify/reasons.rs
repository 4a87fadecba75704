//! Says why a verdict is `unknown`, and what to try next.

use super::Options;
use super::ladder::Attempts;
use crate::findings::Undecided;

pub fn for_property(attempts: &Attempts, options: &Options) -> Undecided {
    if !attempts.refuted {
        return out_of_resources(attempts, options);
    }
    undecided(
        attempts,
        "there is no proof, and no small store breaks it".to_owned(),
        "it may fail only on a large store, or hold only because stores are finite; \
         try stating the invariant that it rests on",
    )
}

pub fn for_loop(attempts: &Attempts, options: &Options) -> Undecided {
    if !attempts.refuted {
        return out_of_resources(attempts, options);
    }
    undecided(
        attempts,
        "the cover check fails, but no small run shows iterations interfering".to_owned(),
        "if a `pick` chooses from a set that other iterations change, bind that set with `let` \
         before the loop; if the loop rests on a fact about the store, state it as an invariant",
    )
}

pub fn for_sequence(attempts: &Attempts, name: &str, interferes: bool) -> Undecided {
    let why = if interferes {
        "interferes"
    } else {
        "is not known to be coexecutable"
    };
    undecided(
        attempts,
        format!("the loop `{name}` {why}, so only small stores were searched"),
        "`coexec loops` shows how the iterations depend on each other; \
         decide what to change before the loop, and only make the changes inside it",
    )
}

pub fn blame_inner_loop(undecided: &mut Undecided, inner: &str) {
    undecided.reason = format!("its cover check needs the inner loop `{inner}` to be coexecutable");
    undecided.advice = Some(format!("make the iterations of `{inner}` independent"));
}

fn out_of_resources(attempts: &Attempts, options: &Options) -> Undecided {
    let simplify = "split the action or the property into simpler ones";
    match &attempts.obstacle {
        Some(obstacle) => undecided(attempts, obstacle.clone(), simplify),
        None if attempts.timed_out => undecided(
            attempts,
            format!(
                "neither a proof nor a counterexample within {:?}",
                options.timeout
            ),
            &format!("raise `--timeout`, or {simplify}"),
        ),
        None => undecided(
            attempts,
            "Z3 gave up on every strategy".to_owned(),
            simplify,
        ),
    }
}

fn undecided(attempts: &Attempts, reason: String, advice: &str) -> Undecided {
    Undecided {
        reason,
        advice: Some(advice.to_owned()),
        searched_size: (attempts.searched > 0).then_some(attempts.searched as usize),
    }
}
