//! First tries at a proof, on ever larger slices of an action.

use super::goal::GoalContext;
use super::rules::Premises;
use crate::encode::{Goal, LoopInvariants};
use crate::evidence::{Case, Conjecture, Evidence, Halt, Piecewise, Proof, ProofPlan, Unproved};
use crate::model::{Property, StmtId, loops};
use crate::slicing::{Outline, Reach};
use crate::solver::Strategy;

/// A shorter action costs less than the query that a failed try wastes.
const SHORTEST_SLICED: usize = 16;
/// With no more threats than this, one slice for all is about as small as one for each.
const FEW_THREATS: usize = 2;
const EFFORT: u64 = 400_000;
const LEAST_EFFORT: u64 = 100_000;
/// A slice is mostly choices between named parts, which the first takes one by one.
const SLICE_STRATEGIES: [Strategy; 2] = [Strategy::Named, Strategy::Inlined];

const NEAR: [Reach; 3] = [reach(1, 12), reach(4, 60), reach(8, 250)];
const FAR: Reach = reach(16, 1000);
/// Within one procedure, whose every call then asks the same query.
const LOCAL: Reach = Reach {
    is_local: true,
    ..reach(6, 40)
};

const fn reach(distance: u32, statements: usize) -> Reach {
    Reach {
        distance,
        statements,
        is_local: false,
    }
}

/// How large a slice may be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Small,
    Middling,
    /// And with every strategy.
    Far,
}

/// A failure says nothing, since a slice has more runs. The tries count towards the goal's limits.
pub struct Slices<'s, 'a> {
    pub goal: &'s GoalContext<'a>,
    pub outline: &'s Outline<'a>,
    pub plan: &'s ProofPlan<'s>,
    pub extent: Extent,
}

impl<'a> Slices<'_, 'a> {
    /// On one slice.
    pub fn prove(&self) -> Option<Proof<'a>> {
        let reaches = self
            .near()
            .chain((self.extent == Extent::Far).then_some(FAR));
        self.prove_any(
            std::slice::from_ref(self.goal.conjecture.as_ref()?),
            reaches,
        )
    }

    /// On one slice, or on one for each statement that can break it.
    pub fn prove_property(&self, property: &Property) -> Option<Evidence<'a>> {
        let outline = self.outline;
        if !self.goal.of.spec.options.shortcuts {
            return None;
        }
        if let Some(with_no_query) = Piecewise::new(outline, property, &[]) {
            return Some(Evidence::Piecewise(with_no_query));
        }
        let whole = || self.prove().map(Evidence::Proof);
        let pieces = || self.piecewise(property).map(Evidence::Piecewise);
        match outline.threats(property).count() + outline.raisers(property).count() {
            _ if self.goal.of.is_short() => whole(),
            threats if threats > FEW_THREATS && self.extent == Extent::Small => pieces(),
            _ => pieces().or_else(whole),
        }
    }

    fn near(&self) -> impl Iterator<Item = Reach> {
        let count = if self.extent == Extent::Small {
            1
        } else {
            NEAR.len()
        };
        [LOCAL].into_iter().chain(NEAR.into_iter().take(count))
    }

    fn piecewise(&self, property: &Property) -> Option<Piecewise<'a>> {
        let (of, outline) = (self.goal.of, self.outline);
        let conjecture = |goal| Conjecture::new(of.spec.model, of.action, goal, &[]);
        let prove = |goals: Vec<Goal>| {
            let conjectures: Option<Vec<_>> = goals.into_iter().map(conjecture).collect();
            self.prove_any(&conjectures?, self.near())
        };
        let (mut proofs, mut kept) = (Vec::new(), Vec::<StmtId>::new());
        for units in outline.threats(property) {
            if !units.iter().any(|unit| kept.contains(unit)) {
                let rule = property.rule()?;
                let goals = units.iter().take(2).map(|&id| Goal::Spoils(id, rule));
                let proof = prove(goals.collect())?;
                kept.extend(proof.goal().target());
                proofs.push(proof);
            }
        }
        for raiser in outline.raisers(property) {
            let is_at_risk = |units: Vec<_>| units.iter().any(|unit| kept.contains(unit));
            if raiser.commits.is_none_or(is_at_risk) {
                let failure = property.failure()?.clone();
                proofs.push(prove(vec![Goal::FailsAt(raiser.id, failure)])?);
            }
        }
        Piecewise::new(outline, property, &proofs)
    }

    /// Tries each of the conjectures at one reach, before it goes on to the next.
    fn prove_any(
        &self,
        conjectures: &[Conjecture<'a>],
        reaches: impl Iterator<Item = Reach>,
    ) -> Option<Proof<'a>> {
        let (goal, outline) = (self.goal, self.outline);
        if !goal.of.spec.options.shortcuts || outline.size() < SHORTEST_SLICED {
            return None;
        }
        let mut tried = Vec::new();
        for reach in reaches {
            for (rank, conjecture) in conjectures.iter().enumerate() {
                // A transaction that so few statements show to keep a rule has no threat that doesn't.
                if rank > 0 && reach.distance == NEAR[0].distance {
                    continue;
                }
                let selection = outline.select(conjecture.criterion()?, reach);
                let Some(selection) = selection.filter(|_| !goal.solver.is_spent()) else {
                    continue;
                };
                let size = selection.nodes.len();
                if !tried.contains(&(rank, size, selection.call)) {
                    tried.push((rank, size, selection.call));
                    tracing::debug!(size, of = outline.size(), reach.distance, "slicing");
                    let sliced = conjecture.sliced(outline, &selection)?;
                    match self.attempt(&sliced) {
                        Ok(proof) => return Some(proof),
                        Err(Unproved::Halted(Halt::TooLarge)) if rank == 0 => return None,
                        Err(_) => {}
                    }
                }
            }
        }
        None
    }

    fn attempt(&self, sliced: &Conjecture<'a>) -> Result<Proof<'a>, Unproved> {
        let strategies = &SLICE_STRATEGIES[..1 + usize::from(self.extent == Extent::Far)];
        let effort = match self.extent {
            Extent::Small => LEAST_EFFORT,
            Extent::Middling | Extent::Far => EFFORT,
        };
        let prove = |invariants: &LoopInvariants| {
            let mut prover = self.goal.solver.prover(strategies, effort);
            prover.is_frugal = self.extent < Extent::Far;
            let mut premises = Premises::new(self.goal.of);
            let settle =
                |case: Case| prover.prove(sliced, case, self.plan, invariants, &mut premises);
            let parts: Result<Vec<_>, _> =
                Proof::cases(invariants).into_iter().map(settle).collect();
            Proof::new(invariants, &parts?).ok_or(Unproved::Sat)
        };
        prove(&LoopInvariants::default())
            .or_else(|failure| prove(&self.rule_as_invariant(sliced).ok_or(failure)?))
    }

    /// That each loop with no exact model keeps the rule in question, if one of them could break it.
    fn rule_as_invariant(&self, sliced: &Conjecture) -> Option<LoopInvariants> {
        let (model, action) = (self.outline.model, self.outline.action);
        let Goal::Violates(property) = sliced.goal() else {
            return None;
        };
        let rule = &model.rules[property.rule()?].claim.formula;
        if self.goal.has_covers_alone {
            return None;
        }
        let (models, threats) = (sliced.loop_models(self.plan), model.threats(rule));
        let mut invariants = LoopInvariants::default();
        for (stmt, each) in loops(sliced.body()) {
            let changes = || model.footprint(action, &each.body).changes();
            if !models.is_exact(stmt.id) && changes().meets(&threats) {
                invariants.set(stmt.id, vec![rule.clone()]);
            }
        }
        (invariants != LoopInvariants::default()).then_some(invariants)
    }
}
