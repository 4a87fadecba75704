//! The one place where an unbounded query is asked.

use std::collections::BTreeSet;
use std::ptr;
use std::rc::Rc;

use super::{ProofPlan, Redundant, Rules};
use crate::encode::{Encoder, Goal, LoopInvariants, LoopModel, LoopModels, Phase};
use crate::logic::{Logic, Prop, TooLarge};
use crate::model::{Action, EntityId, Formula, Model, Relation, RuleId, RuleKind, Stmt, StmtId};
use crate::slicing::{Criterion, Outline, Selection, Slice};
use crate::solver::{Answer, Limits, Purpose, Request, Solver, Stop, Strategy};

const FRUGAL_BYTES: usize = 120_000;
/// On a longer script Z3 takes gigabytes, and seconds to notice its limits.
const MOST_BYTES: usize = 2_500_000;

/// That no run of an action reaches a goal. There is none for an action that recurses, since its
/// body lacks the deeper runs.
#[derive(Clone)]
pub struct Conjecture<'a>(Rc<Statement<'a>>);

pub(super) struct Statement<'a> {
    pub model: &'a Model,
    pub action: &'a Action,
    pub goal: Goal,
    /// The loops that a cover check coexecutes though they have no cover yet.
    pub nest: BTreeSet<StmtId>,
    /// The constraints that may roll the action back.
    enforced: Vec<RuleId>,
    slice: Option<Slice>,
}

/// One part of a conjecture's proof.
#[derive(Clone, PartialEq)]
pub enum Case {
    Goal,
    /// That an invariant of this loop holds on entry, or that an iteration keeps it.
    Invariant(StmtId, Phase, Formula),
}

/// The case has no counterexample of any size, if the loops keep these invariants.
pub struct Unsat<'a> {
    conjecture: Conjecture<'a>,
    case: Case,
    loops: LoopModels,
    invariants: LoopInvariants,
    /// Of the start, by the query itself or by what it builds on.
    pub(super) assumed: Rules,
}

/// Why there is no [`Unsat`].
#[derive(Debug)]
pub enum Unproved {
    /// The formula has a model, so no strategy will do better from these assumptions.
    Sat,
    Halted(Halt),
}

/// Why a query has no answer.
#[derive(Debug)]
pub enum Halt {
    Solver(Stop),
    TooLarge,
}

impl From<TooLarge> for Halt {
    fn from(_: TooLarge) -> Self {
        Self::TooLarge
    }
}

impl From<TooLarge> for Unproved {
    fn from(_: TooLarge) -> Self {
        Self::Halted(Halt::TooLarge)
    }
}

/// What a query may assume of the start. Any of the rules will do, since it keeps them all.
pub trait Assumptions {
    /// For a goal that mentions these relations.
    fn rules(&mut self, mentioned: &BTreeSet<Relation>) -> Rules;
    fn empty_types(&self) -> &EmptyTypes;
    fn redundant(&self) -> &Redundant<'_>;
}

/// Types of which no valid store has a row.
#[derive(Clone, Default)]
pub struct EmptyTypes(BTreeSet<EntityId>, Rules);

impl EmptyTypes {
    pub fn types(&self) -> &BTreeSet<EntityId> {
        &self.0
    }
}

impl<'a> Conjecture<'a> {
    pub fn new(
        model: &'a Model,
        action: &'a Action,
        goal: Goal,
        enforced: &[RuleId],
    ) -> Option<Self> {
        Self::stated(model, action, goal, enforced, BTreeSet::new())
    }

    /// That one loop of a nest has a cover. The nest's checks assume one another, in a single
    /// induction over the run, so only a [`Cover`](super::Cover) can use the proof.
    pub fn of_cover(
        model: &'a Model,
        action: &'a Action,
        id: StmtId,
        nest: BTreeSet<StmtId>,
    ) -> Option<Self> {
        Self::stated(model, action, Goal::Interferes(id), &[], nest)
    }

    fn stated(
        model: &'a Model,
        action: &'a Action,
        goal: Goal,
        enforced: &[RuleId],
        nest: BTreeSet<StmtId>,
    ) -> Option<Self> {
        let mut enforced = enforced.to_vec();
        enforced.retain(|&id| model.rules[id].kind == RuleKind::Constraint);
        let statement = Statement {
            model,
            action,
            goal,
            nest,
            enforced,
            slice: None,
        };
        (!action.recurses).then(|| Self(Rc::new(statement)))
    }

    /// What its slices are for, if it can have any.
    pub fn criterion(&self) -> Option<Criterion<'_>> {
        match &self.0.goal {
            Goal::Violates(property) => Some(Criterion::Property(property)),
            Goal::Interferes(id) => Some(Criterion::Cover(*id)),
            Goal::Spoils(id, rule) => Some(Criterion::Keeps(*id, *rule)),
            Goal::FailsAt(id, _) => Some(Criterion::Passes(*id)),
            _ => None,
        }
    }

    pub fn goal(&self) -> &Goal {
        &self.0.goal
    }

    /// The same conjecture, to be proved of a slice.
    pub fn sliced(&self, outline: &Outline, selection: &Selection) -> Option<Self> {
        let own = &*self.0;
        let criterion = (self.criterion()).filter(|_| ptr::eq(outline.action, own.action))?;
        let slice = outline.slice(criterion, &own.enforced, selection);
        let statement = Statement {
            goal: own.goal.clone(),
            nest: own.nest.clone(),
            enforced: own.enforced.clone(),
            slice: Some(slice),
            ..*own
        };
        Some(Self(Rc::new(statement)))
    }

    /// The statements that its queries are about.
    pub fn body(&self) -> &[Stmt] {
        (self.0.slice.as_ref()).map_or(&self.0.action.body, |slice| &slice.body)
    }

    /// Whether its queries can speak of a formula. A slice knows only of what it tracks.
    fn can_read(&self, formula: &Formula) -> bool {
        let Statement { model, action, .. } = *self.0;
        (self.0.slice.as_ref())
            .is_none_or(|slice| model.reads(Some(action), formula).is_subset(&slice.tracked))
    }

    /// The models that its queries give the loops, but for invariants.
    pub fn loop_models(&self, plan: &ProofPlan) -> LoopModels {
        let mut models = plan.loop_models(self.0.action);
        for &id in &self.0.nest {
            models.set(id, LoopModel::Coexecute);
        }
        models
    }

    pub(super) fn statement(&self) -> &Statement<'a> {
        &self.0
    }
}

impl PartialEq for Conjecture<'_> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<'a> Unsat<'a> {
    pub(super) fn about(&self) -> (&Conjecture<'a>, &LoopModels) {
        (&self.conjecture, &self.loops)
    }

    /// Whether it settles this case for a proof that has these invariants.
    pub fn settles(&self, case: &Case, invariants: &LoopInvariants) -> bool {
        self.case == *case && self.invariants.is_subset(invariants)
    }
}

/// A solver, and how hard it is to try.
pub struct Prover<'s> {
    pub solver: &'s dyn Solver,
    /// They are tried in turn.
    pub strategies: &'s [Strategy],
    pub limits: Limits,
    /// Whether to give up on all but a small formula.
    pub is_frugal: bool,
}

impl Prover<'_> {
    pub fn prove<'a>(
        &self,
        conjecture: &Conjecture<'a>,
        case: Case,
        plan: &ProofPlan,
        invariants: &LoopInvariants,
        assumptions: &mut dyn Assumptions,
    ) -> Result<Unsat<'a>, Unproved> {
        let own = conjecture.statement();
        let enforced = (own.slice.as_ref()).map_or(&own.enforced, |slice| &slice.enforced);
        if !(invariants.iter()).all(|(_, formula)| conjecture.can_read(formula)) {
            return Err(Unproved::Sat);
        }
        let (logic, loops) = (Logic::default(), conjecture.loop_models(plan));
        let models = loops.assuming(invariants);
        let is_local = own.slice.as_ref().is_some_and(|slice| slice.is_local);
        let empty = assumptions.empty_types().0.iter().filter(|_| !is_local);
        let encoder =
            Encoder::unbounded(&logic, own.model, own.action, &models, self.limits.deadline)
                .of_slice(conjecture.body(), is_local)
                .frugal(self.is_frugal)
                .without(empty.copied().collect())
                .merging(assumptions.redundant().types_in(own.action, &own.goal));
        let goal = match case.clone() {
            Case::Goal => encoder.goal(&own.goal, enforced)?,
            Case::Invariant(id, phase, claim) => {
                encoder.goal(&Goal::InductionFails(id, phase, claim), enforced)?
            }
        };
        let rules = match is_local {
            true => Rules::new(),
            false => assumptions.rules(&encoder.mentioned()),
        };
        let mut assertions = assume(&encoder, &rules)?;
        assertions.push(goal);
        self.unsatisfiable(&encoder, &assertions)?;
        Ok(Unsat {
            conjecture: conjecture.clone(),
            case,
            loops,
            invariants: invariants.clone(),
            assumed: &(&rules | &assumptions.empty_types().1) | plan.assumed(),
        })
    }

    /// Whether no store keeps all these rules.
    pub fn contradict(&self, model: &Model, rules: &Rules) -> bool {
        self.about_stores(model, rules, |encoder, rules| {
            self.unsatisfiable(encoder, rules).is_ok()
        })
    }

    /// Those of `candidates` that the rules leave empty. It is given the types that they mention.
    pub fn empty_types(
        &self,
        model: &Model,
        rules: &Rules,
        candidates: impl FnOnce(Vec<EntityId>) -> Vec<EntityId>,
    ) -> EmptyTypes {
        let types = self.about_stores(model, rules, |encoder, rules| {
            let mentioned = encoder.mentioned().into_iter();
            let types = mentioned.filter_map(|relation| match relation {
                Relation::Live(entity) => Some(entity),
                _ => None,
            });
            let is_empty = |&entity: &EntityId| {
                let assertions = [rules, &[encoder.is_inhabited(entity)]].concat();
                self.unsatisfiable(encoder, &assertions).is_ok()
            };
            BTreeSet::from_iter(candidates(types.collect()).into_iter().filter(is_empty))
        });
        let assumed = rules
            .iter()
            .copied()
            .filter(|_| !types.is_empty())
            .collect();
        EmptyTypes(types, assumed)
    }

    fn about_stores<T: Default>(
        &self,
        model: &Model,
        rules: &Rules,
        ask: impl FnOnce(&Encoder, &[Prop]) -> T,
    ) -> T {
        let (logic, loops) = (Logic::default(), LoopModels::default());
        let idle = Action::idle(Default::default());
        let encoder = Encoder::unbounded(&logic, model, &idle, &loops, self.limits.deadline);
        assume(&encoder, rules).map_or_else(|_| T::default(), |rules| ask(&encoder, &rules))
    }

    fn unsatisfiable(&self, encoder: &Encoder, assertions: &[Prop]) -> Result<(), Unproved> {
        // Only the last level's model counts, since more axioms may rule out the others'.
        let mut failure = Unproved::Sat;
        for &detail in encoder.details() {
            let all = [assertions, &encoder.closure_axioms(assertions, detail)?].concat();
            failure = match self.try_strategies(encoder.logic, &all) {
                Err(open @ (Unproved::Sat | Unproved::Halted(Halt::Solver(Stop::Effort)))) => open,
                settled => return settled,
            };
        }
        Err(failure)
    }

    fn try_strategies(&self, logic: &Logic, assertions: &[Prop]) -> Result<(), Unproved> {
        if assertions.contains(&Prop::FALSE) {
            return Ok(());
        }
        for &strategy in self.strategies {
            let script = strategy.script(logic, assertions);
            let most = if self.is_frugal {
                FRUGAL_BYTES
            } else {
                MOST_BYTES
            };
            if script.text.len() > most {
                return Err(TooLarge.into());
            }
            if !strategy.suits(&script) {
                continue;
            }
            let request = Request::new(script, Purpose::Proof, strategy.tactic(), self.limits);
            match self.solver.solve(&request).answer {
                Answer::Unsat => return Ok(()),
                Answer::Sat(_) => return Err(Unproved::Sat),
                Answer::Unknown(Stop::Effort | Stop::GaveUp(_)) => {}
                Answer::Unknown(stop) => return Err(Unproved::Halted(Halt::Solver(stop))),
            }
        }
        Err(Unproved::Halted(Halt::Solver(Stop::Effort)))
    }
}

fn assume(encoder: &Encoder, rules: &Rules) -> Result<Vec<Prop>, TooLarge> {
    rules.iter().map(|&rule| encoder.assumption(rule)).collect()
}
