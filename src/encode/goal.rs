//! The questions that the encoder can put to the solver.

use super::Encoder;
use super::expr::View;
use super::reach::Arrival;
use super::stmt::Outcome;
use super::store::Store;
use crate::logic::{Prop, TooLarge};
use crate::model::{Failure, Formula, Property, RuleId, Stmt, StmtId, StmtKind, statements};

/// A kind of run to look for. Where its formula is unsatisfiable, there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    Commits,
    Violates(Property),
    /// This loop's deltas are not covers.
    Interferes(StmtId),
}

impl Encoder<'_> {
    /// `enforced` are the constraints that may be false at the action's end, and so roll it back.
    pub fn goal(&self, goal: &Goal, enforced: &[RuleId]) -> Result<Prop, TooLarge> {
        let rule = |id: &RuleId| &self.model.rules[*id].claim.formula;
        let formula = match goal {
            Goal::Commits => self.ends_breaking(&Formula::Const(false), enforced),
            Goal::Violates(Property::Invariant(id)) => self.ends_breaking(rule(id), enforced),
            Goal::Violates(Property::Ensures(index)) => {
                self.ends_breaking(&self.action.ensures[*index].formula, enforced)
            }
            Goal::Violates(Property::Avoids(Failure::Constraint(id))) => {
                self.ends_breaking(rule(id), &[])
            }
            Goal::Violates(Property::Avoids(failure)) => {
                let all = statements(&self.action.body).into_iter();
                self.logic.or(all.map(|stmt| self.fails_at(stmt, failure)))
            }
            Goal::Interferes(id) => match self.action.statement(*id).map(|stmt| &stmt.kind) {
                Some(StmtKind::For(spec)) => self.arrives(*id, |run| {
                    self.cover_fails(&self.enter(*id, spec, &run.within, &run.store))
                }),
                _ => Prop::FALSE,
            },
        };
        self.finished(formula)
    }

    /// That a rule holds in the initial store.
    pub fn assumption(&self, rule: RuleId) -> Result<Prop, TooLarge> {
        let formula = &self.model.rules[rule].claim.formula;
        self.finished(self.formula(&View::of(&Store::default()), formula))
    }

    fn ends_breaking(&self, claim: &Formula, enforced: &[RuleId]) -> Prop {
        let start = self.start();
        let Outcome { store, completes } = self.block(&self.action.body, &[], &start);
        let view = View::of(&store);
        let accepted = enforced
            .iter()
            .map(|&id| self.formula(&view, &self.model.rules[id].claim.formula));
        let broken = self.logic.not(self.formula(&view, claim));
        self.logic
            .and(accepted.chain([self.arguments_given(&start), completes, broken]))
    }

    fn fails_at(&self, stmt: &Stmt, failure: &Failure) -> Prop {
        match (&stmt.kind, failure) {
            (StmtKind::Assert(claim), Failure::Assert(name)) if claim.name == *name => self
                .arrives(stmt.id, |run| {
                    self.logic
                        .not(self.formula(&View::of(&run.store), &claim.formula))
                }),
            (StmtKind::Delete(targets), Failure::Restrict(field)) => self.arrives(stmt.id, |run| {
                let named = self.set(&View::of(&run.store), targets);
                self.restricted(&run.store, &self.doomed(&run.store, &named), *field)
            }),
            _ => Prop::FALSE,
        }
    }

    fn arrives(&self, target: StmtId, condition: impl Fn(&Arrival) -> Prop) -> Prop {
        let arrivals = self.arrivals(target).into_iter();
        self.logic
            .or(arrivals.map(|run| self.logic.and([run.path, condition(&run)])))
    }
}
