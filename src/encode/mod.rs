//! Turns a question about an action into one formula over the store that it starts from.
//!
//! There are no intermediate stores and no frame axioms: each statement rewrites the
//! formulas of the relations that it changes. `docs/method.md` argues why that is sound.

mod abstraction;
mod choice_matching;
mod closure;
mod closure_axioms;
mod coexecution;
mod delete;
mod exits;
mod expr;
mod goal;
mod havoc;
mod induction;
mod initial;
mod iteration;
mod lockstep;
mod plan;
mod reach;
mod reference;
mod sequence;
mod sets;
mod stmt;
mod store;
mod symbols;
mod unroll;
mod versions;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Instant;

pub use goal::Goal;
pub use induction::Phase;
pub use plan::{Bounds, LoopInvariants, LoopModel, LoopModels, SearchPlan};
pub use reach::Arrival;
pub use reference::{Birth, Origin, Ref};
pub use sets::Set;
pub use store::Store;
pub use versions::{Inexactness, Versions, inexactness};

use crate::logic::{Logic, Prop, TooLarge};
use crate::model::{Action, EntityId, Loop, Model, Stmt, StmtId, loops};
use choice_matching::Forced;
use closure::Closure;
use symbols::Symbols;

/// Nested loops multiply origins, so some small specs have no encoding of a useful size.
const WORK_LIMIT: usize = 400_000;
/// For one encoding that serves all of an action's checks.
const SHARED_WORK_LIMIT: usize = 4_000_000;
/// How many formulas it may build, which bounds its memory.
const MOST_NODES: usize = 600_000;
const FRUGAL_NODES: usize = 15_000;

/// Builds the formulas of one query.
pub struct Encoder<'a> {
    pub logic: &'a Logic,
    model: &'a Model,
    action: &'a Action,
    /// The action's own, or a slice's.
    body: &'a [Stmt],
    /// If so, an argument may have been deleted already.
    starts_midway: bool,
    loops: &'a LoopModels,
    /// Where the formulas are for grounding, and not for a proof.
    search: Option<&'a SearchPlan>,
    /// The types of which the rules allow no row at the start.
    absent: BTreeSet<EntityId>,
    /// Those whose rows would be no different from another type's.
    redundant: BTreeSet<EntityId>,
    symbols: Symbols,
    closures: RefCell<Vec<Rc<Closure>>>,
    /// The choices that are not left to the solver in the iteration being encoded.
    forced: RefCell<BTreeMap<StmtId, Forced>>,
    /// Whether refusals and failures are being ignored, so that only an impossible choice stops a run.
    never_fails: Cell<bool>,
    deadline: Instant,
    work: Cell<usize>,
    most_work: usize,
    most_nodes: usize,
}

impl<'a> Encoder<'a> {
    /// For sorts of every size.
    pub fn unbounded(
        logic: &'a Logic,
        model: &'a Model,
        action: &'a Action,
        loops: &'a LoopModels,
        deadline: Instant,
    ) -> Self {
        Self {
            logic,
            model,
            action,
            body: &action.body,
            starts_midway: false,
            loops,
            search: None,
            absent: BTreeSet::new(),
            redundant: BTreeSet::new(),
            symbols: Symbols::default(),
            closures: RefCell::default(),
            forced: RefCell::default(),
            never_fails: Cell::new(false),
            deadline,
            work: Cell::new(0),
            most_work: WORK_LIMIT,
            most_nodes: MOST_NODES,
        }
    }

    /// For sorts of the sizes that [`Self::size_of`] gives.
    pub fn bounded(
        logic: &'a Logic,
        model: &'a Model,
        action: &'a Action,
        plan: &'a SearchPlan,
        deadline: Instant,
    ) -> Self {
        Self {
            search: Some(plan),
            ..Self::unbounded(logic, model, action, &plan.loops, deadline)
        }
    }

    /// Takes it as proved that no store has rows of these concrete types.
    pub fn without(self, absent: BTreeSet<EntityId>) -> Self {
        Self { absent, ..self }
    }

    /// Leaves out the starts that have rows of these concrete types.
    pub fn merging(self, redundant: BTreeSet<EntityId>) -> Self {
        Self { redundant, ..self }
    }

    /// Encodes this in place of the action's body.
    pub fn of_slice(self, body: &'a [Stmt], starts_midway: bool) -> Self {
        Self {
            body,
            starts_midway,
            ..self
        }
    }

    /// Gives up early on a large formula.
    pub fn frugal(self, is_frugal: bool) -> Self {
        let most_nodes = if is_frugal { FRUGAL_NODES } else { MOST_NODES };
        Self { most_nodes, ..self }
    }

    /// Gives up late, since many checks share the work.
    pub fn shared(self) -> Self {
        Self {
            most_work: SHARED_WORK_LIMIT,
            ..self
        }
    }

    fn loop_at(&self, id: StmtId) -> Option<&'a Loop> {
        let found = loops(self.body).into_iter().find(|(stmt, _)| stmt.id == id);
        found.map(|(_, each)| each)
    }

    /// Counts one unit of work. Once this is true the encoder only unwinds, and
    /// [`Self::finished`] withholds whatever it built.
    fn exhausted(&self) -> bool {
        let work = self.work.get() + 1;
        self.work.set(work);
        if work.is_multiple_of(16)
            && (Instant::now() >= self.deadline || self.logic.size() > self.most_nodes)
        {
            self.give_up();
        }
        self.work.get() > self.most_work
    }

    fn give_up(&self) {
        self.work.set(self.most_work + 1);
    }

    /// Every formula that goes to the solver passes through here.
    fn finished(&self, formula: Prop) -> Result<Prop, TooLarge> {
        if self.work.get() > self.most_work {
            return Err(TooLarge);
        }
        Ok(formula)
    }
}
