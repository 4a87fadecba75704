//! How each loop of an action is modelled, and what a search bounds.

use std::collections::BTreeMap;

use super::Origin;
use crate::model::{Action, EntityId, Formula, Kind, StmtId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoopModel {
    /// Exact, but only once the loop's cover check has passed.
    Coexecute,
    /// Exact for any loop, and much harder for a solver.
    Sequence,
    /// Some of the runs: those of at most this many iterations.
    Unroll(u32),
    /// All the runs and more: whatever the body can write is arbitrary, but for these invariants.
    Abstract(Vec<Formula>),
}

/// What the encoder does with each loop. One that is left out is abstracted with no invariants.
///
/// Anyone can make these, so no proof is given one: it starts from an `evidence::ProofPlan`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoopModels(BTreeMap<StmtId, LoopModel>);

impl LoopModels {
    pub fn set(&mut self, id: StmtId, model: LoopModel) {
        self.0.insert(id, model);
    }

    pub fn get(&self, id: StmtId) -> &LoopModel {
        static UNCONSTRAINED: LoopModel = LoopModel::Abstract(Vec::new());
        self.0.get(&id).unwrap_or(&UNCONSTRAINED)
    }

    pub fn coexecutes(&self, id: StmtId) -> bool {
        *self.get(id) == LoopModel::Coexecute
    }

    /// Whether the loop's model has just the runs that the loop has.
    pub fn is_exact(&self, id: StmtId) -> bool {
        matches!(self.get(id), LoopModel::Coexecute | LoopModel::Sequence)
    }

    /// These models, with the invariants for each loop that has no exact one.
    pub fn assuming(&self, invariants: &LoopInvariants) -> Self {
        let mut models = self.clone();
        for (id, formulas) in invariants.by_loop().filter(|&(id, _)| !self.is_exact(id)) {
            models.set(id, LoopModel::Abstract(formulas.to_vec()));
        }
        models
    }
}

/// Formulas that may hold between the iterations of each loop.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoopInvariants(BTreeMap<StmtId, Vec<Formula>>);

impl LoopInvariants {
    pub fn set(&mut self, id: StmtId, formulas: Vec<Formula>) {
        self.0.insert(id, formulas);
    }

    pub fn by_loop(&self) -> impl Iterator<Item = (StmtId, &[Formula])> {
        self.0.iter().map(|(&id, formulas)| (id, &formulas[..]))
    }

    /// Each with its loop, and its position among that loop's.
    pub fn iter(&self) -> impl Iterator<Item = ((StmtId, usize), &Formula)> {
        self.by_loop().flat_map(|(id, formulas)| {
            let numbered = formulas.iter().enumerate();
            numbered.map(move |(index, formula)| ((id, index), formula))
        })
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        let has = |id, formula| other.0.get(&id).is_some_and(|all| all.contains(formula));
        self.iter().all(|((id, _), formula)| has(id, formula))
    }

    /// Only those that `keep` accepts, by loop and position.
    pub fn keeping(&self, keep: impl Fn((StmtId, usize)) -> bool) -> Self {
        let mut kept = self.clone();
        for (&id, formulas) in &mut kept.0 {
            let mut positions = 0..;
            formulas.retain(|_| positions.next().is_some_and(|index| keep((id, index))));
        }
        kept
    }
}

/// The sizes of the sorts in a search.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// Every sort has at least this many members.
    least: u32,
    rows: BTreeMap<EntityId, u32>,
    values: u32,
}

impl Bounds {
    /// Makes room for this many members of a kind.
    pub fn raise(&mut self, kind: &Kind, members: u32) {
        match kind {
            Kind::Objects(types) => {
                for &entity in types {
                    let rows = self.rows.entry(entity).or_default();
                    *rows = members.max(*rows);
                }
            }
            Kind::Value => self.values = members.max(self.values),
            Kind::Enum(_) | Kind::Bool | Kind::Nothing => {}
        }
    }

    pub fn at_least(&self, least: u32) -> Self {
        let mut rows = self.rows.clone();
        rows.retain(|_, rows| *rows > least);
        let values = self.values.max(least);
        Self {
            least,
            rows,
            values,
        }
    }

    pub(super) fn of(&self, origin: Option<&Origin>) -> u32 {
        match origin {
            Some(Origin::Old(entity)) => self.rows.get(entity).copied().unwrap_or(self.least),
            Some(Origin::Value) => self.values,
            _ => self.least,
        }
    }

    fn of_kind(&self, kind: &Kind) -> u32 {
        let raised = match kind {
            Kind::Objects(types) => types.iter().filter_map(|id| self.rows.get(id)).max(),
            Kind::Value => Some(&self.values),
            Kind::Enum(_) | Kind::Bool | Kind::Nothing => None,
        };
        raised.copied().unwrap_or(self.least)
    }
}

/// How to encode an action over finite sorts. No proof can be made with it.
pub struct SearchPlan {
    pub(super) loops: LoopModels,
    pub(super) bounds: Bounds,
    pub(super) can_disable_invariants: bool,
    is_flat: bool,
}

impl SearchPlan {
    pub fn new(loops: LoopModels, bounds: Bounds) -> Self {
        Self {
            loops,
            bounds,
            can_disable_invariants: false,
            is_flat: false,
        }
    }

    /// Treats a sort's only member as a constant, which makes a long action far cheaper to encode.
    pub fn flat(self, is_flat: bool) -> Self {
        Self { is_flat, ..self }
    }

    pub(super) fn is_lone(&self, origin: &Origin) -> bool {
        self.is_flat && self.bounds.of(Some(origin)) == 1
    }

    /// Unrolls each loop that has no exact model, so that every solution is a real run.
    pub fn unrolling(action: &Action, mut loops: LoopModels, bounds: Bounds) -> Self {
        unroll_inexact(action, &mut loops, |members| bounds.of_kind(members));
        Self::new(loops, bounds)
    }

    /// Only the runs in which each loop that has no exact model has no iteration.
    pub fn skipping(action: &Action, mut loops: LoopModels, bounds: Bounds) -> Self {
        unroll_inexact(action, &mut loops, |_| 0);
        Self::new(loops, bounds)
    }

    /// Lets the solver disable any invariant, so that one formula can try many subsets of them.
    pub fn with_switches(loops: LoopModels, bounds: Bounds) -> Self {
        Self {
            can_disable_invariants: true,
            ..Self::new(loops, bounds)
        }
    }
}

fn unroll_inexact(action: &Action, loops: &mut LoopModels, times: impl Fn(&Kind) -> u32) {
    for (stmt, each) in action.loops() {
        if !loops.is_exact(stmt.id) {
            let members = &action.variables[each.var].ty.kind;
            loops.set(stmt.id, LoopModel::Unroll(times(members)));
        }
    }
}
