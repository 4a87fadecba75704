//! Trying out subsets of the candidate invariants on stores of one small size.
//!
//! Nothing here proves anything: it finds out cheaply what is worth proving.

use std::collections::{BTreeMap, BTreeSet};

use crate::encode::{Encoder, LoopInvariants, Phase, SearchPlan};
use crate::evidence::{Halt, ProofPlan};
use crate::logic::{Grounding, Interpretation, Prop};
use crate::model::StmtId;
use crate::solver::Purpose;
use crate::verify::goal::GoalContext;

const EFFORT: u64 = 5_000_000;

/// A loop, and a position among its candidates.
pub type Candidate = (StmtId, usize);
pub type Candidates = BTreeSet<Candidate>;

pub struct Trial<'t, 'a> {
    goal: &'t GoalContext<'a>,
    encoder: &'t Encoder<'t>,
    grounding: Grounding<'t>,
    /// For each candidate, whether it fails on entry or after a step.
    fails: BTreeMap<Candidate, Prop>,
}

pub fn all_candidates(pool: &LoopInvariants) -> Candidates {
    pool.iter().map(|(candidate, _)| candidate).collect()
}

/// What a trial's encoder must follow.
pub fn plan(goal: &GoalContext, plan: &ProofPlan, pool: &LoopInvariants, size: u32) -> SearchPlan {
    let bounds = goal.least_bounds.at_least(size);
    SearchPlan::with_switches(goal.loop_models(plan).assuming(pool), bounds)
}

impl<'t, 'a> Trial<'t, 'a> {
    pub fn new(
        goal: &'t GoalContext<'a>,
        encoder: &'t Encoder<'t>,
        pool: &LoopInvariants,
    ) -> Result<Self, Halt> {
        let mut fails = BTreeMap::new();
        for (id, claims) in pool.by_loop() {
            let phases = [Phase::Entry, Phase::Step].into_iter();
            let checkpoints: Vec<_> = phases
                .flat_map(|phase| encoder.checkpoints(id, phase, claims))
                .collect();
            let each = encoder.induction_fails(&checkpoints, claims.len())?;
            fails.extend((0..).map(|index| (id, index)).zip(each));
        }
        let grounding = goal.ground(encoder)?;
        Ok(Self {
            goal,
            encoder,
            grounding,
            fails,
        })
    }

    /// A model in which `assumed` hold between iterations, and yet `reached` holds or one of them
    /// fails. It disables as few of the other candidates as it can, if `frugal`.
    pub fn counterexample(
        &mut self,
        reached: Prop,
        assumed: &Candidates,
        frugal: bool,
    ) -> Result<Option<Interpretation<'t>>, Halt> {
        let logic = self.encoder.logic;
        let fails = logic.or(assumed.iter().map(|each| self.fails[each]).chain([reached]));
        let kept = (assumed.iter()).map(|&(id, index)| logic.not(self.encoder.disabled(id, index)));
        let question = logic.and(kept.chain([fails]));
        let fewest = Vec::from_iter(frugal.then(|| self.encoder.switches()));
        let goal = self.goal;
        self.grounding.supposing(question, |grounding| {
            let values = goal.satisfy(Purpose::Trial, grounding, &fewest, EFFORT)?;
            Ok(values.map(|values| grounding.interpretation(&values)))
        })?
    }

    pub fn fails_in(&self, model: &Interpretation, candidate: Candidate) -> bool {
        model.holds(self.fails[&candidate], &[])
    }

    pub fn is_disabled_in(&self, model: &Interpretation, (id, index): Candidate) -> bool {
        model.holds(self.encoder.disabled(id, index), &[])
    }
}
