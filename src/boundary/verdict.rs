//! The verdict on one action that both versions have.

use std::collections::BTreeSet;

use super::pair::{Difference, Pair, Tracing};
use super::partition::same_parameters;
use super::privacy::breaches;
use super::proof::{Agreement, Pairing, Proofs};
use super::starts::search;
use super::{BoundaryOptions, unchanged};
use crate::evidence::{self, Bounded};
use crate::findings::{BoundaryVerdict, Spread, Traces, Undecided, Warning};
use crate::interpreter::Start;
use crate::model::{Action, Relation};
use crate::source::Diagnostics;

pub struct Judged {
    pub verdict: BoundaryVerdict,
    pub traces: Option<Traces>,
    pub warning: Option<Warning>,
}

impl From<BoundaryVerdict> for Judged {
    fn from(verdict: BoundaryVerdict) -> Self {
        Self {
            verdict,
            traces: None,
            warning: None,
        }
    }
}

impl From<Undecided> for Judged {
    fn from(why: Undecided) -> Self {
        BoundaryVerdict::Unknown(why).into()
    }
}

impl From<Difference<'_>> for Judged {
    fn from(difference: Difference) -> Self {
        let shown = Spread::Difference(Box::new(difference.divergence));
        let verdict = evidence::spreads(difference.runs.each_ref(), difference.reaches, shown);
        Self {
            traces: difference.traces,
            ..verdict.into()
        }
    }
}

/// What all the verdicts for one boundary share.
pub struct Judge<'a> {
    options: &'a BoundaryOptions,
    proofs: Proofs<'a>,
    can_differ: [BTreeSet<Relation>; 2],
}

impl<'a> Judge<'a> {
    pub fn new(
        pairing: &'a Pairing<'a>,
        options: &'a BoundaryOptions,
    ) -> Result<Self, Diagnostics> {
        Ok(Self {
            options,
            proofs: Proofs::new(pairing, &options.options)?,
            can_differ: unchanged::can_differ(pairing.versions, options),
        })
    }

    pub fn judge(&self, pair: Pair) -> Result<Judged, Diagnostics> {
        if !take_the_same_arguments(pair) {
            let advice = "change the parameters in a step of their own, in both versions";
            return Ok(Undecided::new("the two versions take different parameters", advice).into());
        }
        let is_coupled = self.options.coupling.is_some();
        if !(is_coupled && self.proofs.can_break_coupling(pair))
            && let Some(bounded) = Bounded::unchanged(pair.sides(), &self.can_differ)
        {
            return Ok(bounded.verdict().into());
        }
        if pair.actions.iter().any(|action| !action.atomic) {
            return Ok(Judged::from(Undecided::new(
                "it is not atomic, and what a run leaves when it stops short is not compared",
                "compare the two versions without `atomic: false`, for the runs that reach their end",
            )));
        }
        let traces = match judge_closed(pair) {
            // Runs from the empty store don't show that a coupling is kept.
            Some(closed)
                if is_coupled && matches!(closed.verdict, BoundaryVerdict::Bounded { .. }) =>
            {
                closed.traces
            }
            Some(closed) => return Ok(closed),
            None => None,
        };
        let agreement = if pair.actions.iter().any(|each| each.recurses) {
            Agreement::Open(Undecided::new(
                "it calls a recursive method, so there is no proof for stores of every size",
                "write the recursion as a loop or a closure, or compare an action that creates all the rows that it uses",
            ))
        } else {
            (self.proofs).decide(pair, &|starts| pair.compare_stores(starts).found())?
        };
        let judged = match agreement {
            Agreement::Proved(bounded, warning) => Judged {
                warning,
                ..bounded.verdict().into()
            },
            Agreement::Differs(difference) => return Ok(difference.into()),
            Agreement::CouplingBroken(runs, shown) => {
                let shown = Spread::BrokenCoupling(shown);
                evidence::spreads((*runs).each_ref(), Vec::new(), shown).into()
            }
            // Random starts need not satisfy a coupling.
            Agreement::Open(why) if is_coupled => why.into(),
            Agreement::Open(why) => match search(pair, &self.options.options) {
                Some(difference) => return Ok(difference.into()),
                None => why.into(),
            },
        };
        Ok(Judged { traces, ..judged })
    }
}

fn take_the_same_arguments(pair: Pair) -> bool {
    let [old, new] = pair
        .actions
        .map(|action: &Action| (action.params.iter()).map(|&param| &action.variables[param].name));
    old.eq(new) && same_parameters(pair.versions.map(|each| each.model), pair.actions, 0)
}

/// Decides an action that reads nothing of its start, by all of its runs from the empty store.
fn judge_closed(pair: Pair) -> Option<Judged> {
    if !pair
        .sides()
        .iter()
        .all(|(model, action)| model.is_closed(action))
    {
        return None;
    }
    let starts = [Start::default(), Start::default()];
    let is_private = (0..2).all(|i| breaches(pair.versions[i], [pair.actions[i]]).is_empty());
    let (are_equivalent, traces) = match is_private.then(|| pair.compare_traces(&starts)) {
        Some(Tracing::Observed(difference)) => return Some((*difference).into()),
        Some(Tracing::Equivalent(traces)) => (traces.is_some(), traces),
        Some(Tracing::Inconclusive(traces)) => (false, traces),
        None => (false, None),
    };
    // Equivalent traces leave this to be checked, since the action's own code may have changed.
    let bounded = match pair.bounded_by_runs() {
        Some(bounded) if are_equivalent => bounded.with_traces(),
        Some(bounded) => bounded,
        None => return pair.compare_stores(&starts).found().map(Judged::from),
    };
    Some(Judged {
        traces,
        ..bounded.verdict().into()
    })
}
