//! Asks the prover whether two versions of an action leave the unaffected part of every store the same.

mod coupling;
mod coupling_file;
#[cfg(test)]
mod soundness;
mod starts;
#[cfg(test)]
mod tests;
mod vacuity;

use std::path::Path;

use super::merge::{Merged, Product};
use super::pair::{Pair, VERSIONS};
use super::partition::Version;
use crate::encode::{self, Goal, Inexactness, Versions};
use crate::evidence::{Bounded, ProofPlan, Replayed};
use crate::findings::{Counterexample, Undecided, Warning};
use crate::interpreter::{Exploration, Outcome, Run, Start};
use crate::model::RuleId;
use crate::source::Diagnostics;
use crate::verify::{ActionContext, Decision, Options, SpecContext};

/// What the queries are called in logs.
const TOPIC: &str = "boundary";

pub enum Agreement<'a, T> {
    /// From stores of every size that agree on the unaffected part and satisfy the rules and the
    /// coupling, each run of one version has a run of the other such that neither commits, or
    /// both do, agree up to renaming of new rows, and satisfy the coupling. It has a warning if
    /// that may say nothing.
    Proved(Bounded, Option<Warning>),
    Differs(T),
    CouplingBroken(Box<[Replayed<'a, Run>; 2]>, Box<Counterexample>),
    Open(Undecided),
}

/// Both versions as one model, with any coupling among its rules.
pub struct Pairing<'a> {
    pub versions: [Version<'a>; 2],
    merged: Result<Merged, Undecided>,
    coupling: Vec<RuleId>,
}

impl<'a> Pairing<'a> {
    pub fn new(versions: [Version<'a>; 2], coupling: Option<&Path>) -> Result<Self, Diagnostics> {
        let mut merged = Merged::new(versions).map_err(|name| {
            let reason = format!("the two versions give `{name}` different fields");
            Undecided::new(reason, "add it to `--affected`")
        });
        let coupling = match (&mut merged, coupling) {
            (Ok(merged), Some(path)) => coupling::add(merged, path)?,
            _ => Vec::new(),
        };
        Ok(Self {
            versions,
            merged,
            coupling,
        })
    }
}

/// What all the proofs for one boundary share. Formulas are built recursively, so use a deep stack.
pub struct Proofs<'a> {
    versions: [SpecContext<'a>; 2],
    merged: Result<(&'a Merged, SpecContext<'a>), &'a Undecided>,
    coupling: &'a [RuleId],
}

impl<'a> Proofs<'a> {
    /// An error if the coupling contradicts the rules.
    pub fn new(pairing: &'a Pairing<'a>, options: &'a Options) -> Result<Self, Diagnostics> {
        let merged = (pairing.merged.as_ref())
            .map(|merged| (merged, SpecContext::new(&merged.model, options)));
        if let (Ok((_, spec)), [_, ..]) = (&merged, &pairing.coupling[..]) {
            spec.check_rules()?;
        }
        Ok(Self {
            versions: (pairing.versions).map(|version| SpecContext::new(version.model, options)),
            merged,
            coupling: &pairing.coupling,
        })
    }

    /// For an action that touches only unaffected types, which have the old version's ids here.
    pub fn can_break_coupling(&self, pair: Pair) -> bool {
        let Ok((merged, _)) = &self.merged else {
            return true;
        };
        let [(old, action), _] = pair.sides();
        let writes = old.footprint(action, &action.body).writes;
        let mut claims = self
            .coupling
            .iter()
            .map(|&id| &merged.model.rules[id].claim.formula);
        claims.any(|claim| !merged.model.reads(None, claim).is_disjoint(&writes))
    }

    /// `replay` gets the old and the new version's start, and returns how their runs differ.
    pub fn decide<'p, T>(
        &self,
        pair: Pair<'p>,
        replay: &dyn Fn(&[Start; 2]) -> Option<T>,
    ) -> Result<Agreement<'p, T>, Diagnostics> {
        let (merged, spec) = match &self.merged {
            Ok((merged, spec)) => (*merged, spec),
            Err(why) => return Ok(Agreement::Open(Undecided::clone(why))),
        };
        let product = match Product::new(merged, pair.actions[0], pair.actions[1]) {
            Ok(product) => product,
            Err(reason) => {
                let advice = "give both versions the same parameters, all of unaffected types";
                return Ok(Agreement::Open(Undecided::new(reason, advice)));
            }
        };
        let no_start = spec.check_rules()?.map(|_| {
            let reason = "no pair of stores was found that satisfies all the rules";
            Undecided::new(reason, "check that the rules and the coupling can all hold")
        });
        let alone = [0, 1].map(|side| ActionContext::new(&self.versions[side], pair.actions[side]));
        let plans = alone.each_ref().map(|context| context.decide_loops().plan);
        let plan = ProofPlan::of_product(&product.action, plans.each_ref());
        let versions = Box::new(Versions {
            split: product.bodies[0].len(),
            private: merged.private.clone(),
            enforced: [
                alone[0].enforced.clone(),
                Vec::from_iter(
                    alone[1]
                        .enforced
                        .iter()
                        .map(|&id| merged.renaming.rules[id]),
                ),
            ],
            kept: [&merged.agreements, self.coupling].concat(),
        });

        let confirm = |start: &Start, Exploration { budget, .. }: Exploration| {
            let starts = starts::split(merged, start);
            (replay(&starts).map(Agreement::Differs)).or_else(|| {
                let shown = coupling::broken(merged, &product, self.coupling, start, budget)?;
                Some(Agreement::CouplingBroken(
                    Box::new(commits(pair, &starts)?),
                    Box::new(shown),
                ))
            })
        };
        let both = ActionContext::new(spec, &product.action);
        let goal = Goal::VersionsDiffer(versions.clone());
        let obstacle =
            no_start.or_else(|| (0..2).find_map(|side| inexactness(pair, side, &plans[side])));
        if let Some(obstacle) = obstacle {
            let found = both.search(goal, TOPIC, &plan, &confirm);
            return Ok(found.unwrap_or(Agreement::Open(obstacle)));
        }
        Ok(match both.decide(goal, TOPIC, &plan, &confirm) {
            Decision::Proved(proof) => match Bounded::by_proof(&proof) {
                Some(bounded) => {
                    let commit = |start: &Start, _: Exploration| {
                        commits(pair, &starts::split(merged, start))
                    };
                    let commit = both.decide(Goal::VersionsCommit(versions), TOPIC, &plan, &commit);
                    let empty = vacuity::emptied(&both, &self.versions);
                    Agreement::Proved(bounded, vacuity::warning(pair, &commit, &empty))
                }
                None => Agreement::Open(Undecided::of_a_bug()),
            },
            Decision::Found(found) => found,
            Decision::Open(attempts) if attempts.is_sat => Agreement::Open(Undecided::new(
                "there is no proof, and no small store tells the versions apart",
                "state the invariant or the coupling that it rests on, or let both versions create \
                 and choose in the same order",
            )),
            Decision::Open(attempts) => Agreement::Open(Undecided {
                // The search tries only the runs in which partners choose alike.
                searched_size: None,
                ..attempts.explain(spec.options)
            }),
        })
    }
}

/// A run of each version that commits.
fn commits<'a>(pair: Pair<'a>, starts: &[Start; 2]) -> Option<[Replayed<'a, Run>; 2]> {
    let [old, new] = pair
        .runs_by_end(starts)?
        .map(|runs| (runs.into_iter()).find(|run| run.outcome == Outcome::Committed));
    Some([old?, new?])
}

/// Why no proof can be made for one version.
fn inexactness(pair: Pair, side: usize, plan: &ProofPlan) -> Option<Undecided> {
    let ((model, action), version) = (pair.sides()[side], VERSIONS[side]);
    let (reason, advice) = match encode::inexactness(model, action, |id| plan.coexecutes(id))? {
        Inexactness::Recurses => (
            format!("the {version} version calls a recursive method"),
            "write the recursion as a loop or a closure",
        ),
        Inexactness::IsPartial => (
            format!("the {version} version has code that the spec leaves out"),
            "write out what `unread` lists",
        ),
        Inexactness::OutlivesFailure => (
            format!("the {version} version can go on from a failure, or keep writes after one"),
            "compare atomic versions that test with `if` in place of `try`",
        ),
        Inexactness::NotCoexecuted(each) => (
            format!(
                "the loop `{}` of the {version} version can't be coexecuted",
                each.name
            ),
            "run `coexec loops` on it to see why",
        ),
        Inexactness::ChoosesAndFails(each) => (
            format!(
                "the loop `{}` of the {version} version makes a choice and can fail",
                each.name
            ),
            "make the choice before the loop",
        ),
    };
    Some(Undecided::new(reason, advice))
}
