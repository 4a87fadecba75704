//! Where in an action each variable is read for the last time.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::{Action, Expression, Model, Relation, Stmt, StmtId, StmtKind, VarId};

/// Statements are placed in source order, which a run follows except where a loop goes round.
#[derive(Default)]
pub struct Liveness {
    places: FxHashMap<StmtId, usize>,
    bound_at: FxHashMap<VarId, usize>,
    last_read: FxHashMap<VarId, usize>,
}

impl Liveness {
    pub fn of(model: &Model, action: &Action) -> Self {
        let mut liveness = Self::default();
        liveness.block(model, action, &action.body);
        liveness
    }

    pub fn needs(&self, at: StmtId, var: VarId) -> bool {
        (self.last_read.get(&var)).is_some_and(|&last| last >= self.places[&at])
    }

    fn block(&mut self, model: &Model, action: &Action, block: &[Stmt]) {
        for stmt in block {
            let place = self.places.len();
            self.places.insert(stmt.id, place);
            let (reads, bound) = (own_reads(model, action, stmt), binds(stmt));
            self.last_read.extend(reads.iter().map(|&var| (var, place)));
            self.bound_at.extend(bound.iter().map(|&var| (var, place)));
            for inner in stmt.blocks() {
                self.block(model, action, inner);
            }
            if matches!(stmt.kind, StmtKind::For(_)) {
                self.extend_over_loop(place);
            }
        }
    }

    /// What a loop reads from outside itself, its next iteration reads again.
    fn extend_over_loop(&mut self, place: usize) {
        let end = self.places.len() - 1;
        for (var, last) in &mut self.last_read {
            if *last > place && self.bound_at.get(var).is_none_or(|&bound| bound < place) {
                *last = end;
            }
        }
    }
}

fn binds(stmt: &Stmt) -> Vec<VarId> {
    match &stmt.kind {
        StmtKind::Create { binds, .. } => Vec::from_iter(*binds),
        StmtKind::Let(var, _) | StmtKind::PickOne(var, _) | StmtKind::PickSubset(var, _) => {
            vec![*var]
        }
        StmtKind::For(each) => vec![each.var],
        StmtKind::Call { arguments, .. } => arguments.iter().map(|(param, _)| *param).collect(),
        _ => Vec::new(),
    }
}

/// The variables that a statement reads itself, apart from its blocks.
pub fn own_reads(model: &Model, action: &Action, stmt: &Stmt) -> BTreeSet<VarId> {
    match &stmt.kind {
        StmtKind::If(condition, ..) => condition.variables(),
        StmtKind::For(each) => each.domain.variables(),
        StmtKind::Call { arguments, .. } => {
            let values = arguments.iter();
            values.flat_map(|(_, value)| value.variables()).collect()
        }
        _ if !stmt.blocks().is_empty() => BTreeSet::new(),
        _ => {
            let reads = model.footprint(action, std::slice::from_ref(stmt)).reads;
            let variable = |relation| match relation {
                Relation::Var(var) => Some(var),
                _ => None,
            };
            reads.into_iter().filter_map(variable).collect()
        }
    }
}
