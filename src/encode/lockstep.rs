//! The cover check for a body that has an abstracted loop in it.
//!
//! Such a body has no formula for its result, so its two runs can't be compared at their ends.
//! They are compared piece by piece instead, in the same order and with the same choices: at
//! every point, the run in sequence must be the lone run plus the other iterations' delta.

use super::Encoder;
use super::expr::View;
use super::plan::LoopModel;
use super::reach::Arrival;
use super::store::Store;
use crate::logic::Prop;
use crate::model::{Stmt, StmtKind, statements};

/// Adds the other iterations' delta to a store of the lone run.
type Shift<'a> = dyn Fn(&Store) -> Store + 'a;

impl Encoder<'_> {
    /// Whether two runs of `block` that agree where `alone` has got to can come to disagree.
    pub(super) fn runs_diverge(&self, block: &[Stmt], mut alone: Arrival, shift: &Shift) -> Prop {
        let logic = self.logic;
        let outer: Vec<_> = alone.store.variables.keys().copied().collect();
        let mut divergences = Vec::new();
        for piece in block.split_inclusive(|stmt| self.is_abstracted(stmt)) {
            let (plain, abstracted) = match piece.split_last() {
                Some((last, plain)) if self.is_abstracted(last) => (plain, Some(last)),
                _ => (piece, None),
            };
            let mut mirror = shift(&alone.store);
            let mirror_completes = self.statements(plain, &alone.within, &mut mirror);
            let completes = self.statements(plain, &alone.within, &mut alone.store);
            if abstracted.is_none() {
                mirror.variables.retain(|var, _| outer.contains(var));
            }
            let diverged =
                self.outcomes_differ([mirror_completes, completes], &mirror, &shift(&alone.store));
            divergences.push(logic.and([alone.path, diverged]));
            alone.path = logic.and([alone.path, completes]);
            if let Some(stmt) = abstracted {
                divergences.push(self.runs_diverge_inside(stmt, &alone, shift));
                let completes = self.statement(stmt, &alone.within, &mut alone.store);
                alone.path = logic.and([alone.path, completes]);
            }
        }
        logic.or(divergences)
    }

    /// Whether a statement is, or holds, a loop that the plan abstracts.
    pub(super) fn is_abstracted(&self, stmt: &Stmt) -> bool {
        statements(std::slice::from_ref(stmt)).iter().any(|inner| {
            matches!(inner.kind, StmtKind::For(_))
                && matches!(self.loops.get(inner.id), LoopModel::Abstract(_))
        })
    }

    fn runs_diverge_inside(&self, stmt: &Stmt, alone: &Arrival, shift: &Shift) -> Prop {
        let logic = self.logic;
        let mirror = shift(&alone.store);
        let entered_differently = match &stmt.kind {
            StmtKind::If(condition, ..) => {
                let [a, b] =
                    [&alone.store, &mirror].map(|store| self.formula(&View::of(store), condition));
                logic.not(logic.iff(a, b))
            }
            StmtKind::Call { arguments, .. } => {
                let expected = shift(&self.with_arguments(&alone.store, arguments));
                self.differ(&self.with_arguments(&mirror, arguments), &expected)
            }
            StmtKind::For(spec) => {
                let [a, b] = [&alone.store, &mirror]
                    .map(|store| self.enter(stmt.id, spec, &alone.within, store).keys);
                logic.not(logic.and([self.subset(&a, &b), self.subset(&b, &a)]))
            }
            // The pieces say nothing of where two runs raise, so they may enter any handlers.
            StmtKind::Try(..) => return alone.path,
            _ => Prop::FALSE,
        };
        let inside = self.entrances(stmt, alone).into_iter();
        let later = inside.map(|(block, run)| self.runs_diverge(block, run, shift));
        logic.or(later.chain([logic.and([alone.path, entered_differently])]))
    }
}
