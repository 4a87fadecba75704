//! The verdict on one action that both versions have.

use super::BoundaryOptions;
use super::locality::is_closed;
use super::pair::{Difference, Pair, Tracing};
use super::partition::same_parameters;
use super::privacy::breaches;
use super::starts::{are_comparable, search};
use crate::findings::{BoundaryVerdict, ShownBy, Spread, Traces, Undecided};
use crate::interpreter::{Search, Start};
use crate::source::Diagnostics;
use crate::verify::boundary::{Agreement, prove};

type Judged = (BoundaryVerdict, Option<Traces>);

pub fn judge(pair: Pair, options: &BoundaryOptions) -> Result<Judged, Diagnostics> {
    let [old, new] = pair.versions.map(|version| version.model);
    if !same_parameters([old, new], pair.actions, 0) {
        let why = undecided(
            "the two versions take different parameters",
            "change the parameters in a step of their own, in both versions",
        );
        return Ok((BoundaryVerdict::Unknown(why), None));
    }
    if pair.actions.iter().any(|action| !action.atomic) {
        let why = undecided(
            "it is not atomic, and what a run leaves when it stops short is not compared",
            "compare the two versions without `atomic: false`, for the runs that reach their end",
        );
        return Ok((BoundaryVerdict::Unknown(why), None));
    }
    let coupling = options.coupling.as_deref();
    let mut traces = None;
    if let Some((verdict, shown)) = judge_closed(pair) {
        // Runs from the empty store don't show that a coupling is kept.
        if coupling.is_none() || matches!(verdict, BoundaryVerdict::Spreads { .. }) {
            return Ok((verdict, shown));
        }
        traces = shown;
    }
    let agreement = if pair.actions.iter().all(|each| each.cutoffs.is_empty()) {
        let replay = |starts: &[Start; 2]| pair.compare_stores(starts).found();
        let (affected, name) = (pair.versions[0].affected, &pair.actions[0].name);
        prove(
            old,
            new,
            affected,
            coupling,
            name,
            &options.options,
            &replay,
        )?
    } else {
        Agreement::Open(undecided(
            "it calls a recursive method, so there is no proof for stores of every size",
            "write the recursion as a loop or a closure, or compare an action that creates all the rows that it uses",
        ))
    };
    let verdict = match agreement {
        Agreement::Proved => BoundaryVerdict::Bounded {
            shown_by: ShownBy::Proof,
        },
        Agreement::Differs(difference) => return Ok(spreads(difference)),
        Agreement::CouplingBroken(run) => BoundaryVerdict::Spreads {
            reaches: Vec::new(),
            evidence: Spread::BrokenCoupling(run),
        },
        Agreement::Open(why) => {
            // Random starts need not satisfy a coupling.
            let may_search = coupling.is_none() && !why.is_interrupted();
            match may_search.then(|| search(pair, &options.options)).flatten() {
                Some(difference) => return Ok(spreads(difference)),
                None => BoundaryVerdict::Unknown(why),
            }
        }
    };
    Ok((verdict, traces))
}

/// Decides an action that reads nothing of its start, by all of its runs from the empty store.
pub fn judge_closed(pair: Pair) -> Option<Judged> {
    let starts = [Start::default(), Start::default()];
    let both = |test: &dyn Fn(usize) -> bool| test(0) && test(1);
    if !both(&|i| is_closed(pair.versions[i].model, pair.actions[i]))
        || !are_comparable(pair, &starts)
    {
        return None;
    }
    let private = both(&|i| breaches(pair.versions[i], [pair.actions[i]]).is_empty());
    let (shown_by, traces) = match private.then(|| pair.compare_traces(&starts)) {
        Some(Tracing::Observed(difference)) => return Some(spreads(*difference)),
        Some(Tracing::Equivalent(Some(traces))) => (ShownBy::Traces, Some(traces)),
        Some(Tracing::Inconclusive(traces)) => (ShownBy::Stores, traces),
        Some(Tracing::Equivalent(None)) | None => (ShownBy::Stores, None),
    };
    // Equivalent traces leave this to be checked, since the action's own code may have changed.
    match pair.compare_stores(&starts) {
        Search::Found(difference) => Some(spreads(difference)),
        Search::Absent => Some((BoundaryVerdict::Bounded { shown_by }, traces)),
        Search::GaveUp => None,
    }
}

fn spreads(difference: Difference) -> Judged {
    let verdict = BoundaryVerdict::Spreads {
        reaches: difference.reaches,
        evidence: Spread::Difference(Box::new(difference.divergence)),
    };
    (verdict, difference.traces)
}

fn undecided(reason: &str, advice: &str) -> Undecided {
    Undecided {
        reason: reason.to_owned(),
        advice: Some(advice.to_owned()),
        searched_size: None,
        failed_step: None,
    }
}
