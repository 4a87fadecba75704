//! The moments at which a run arrives at one statement, inside loops too.

use super::Encoder;
use super::expr::View;
use super::iteration::LoopSite;
use super::plan::LoopModel;
use super::reference::Ref;
use super::sets::Set;
use super::stmt::Outcome;
use super::store::Store;
use super::symbols::Subject;
use crate::logic::Prop;
use crate::model::{Stmt, StmtId, StmtKind};

/// A run that has got somewhere. Its iterations are free variables, so the solver picks them.
#[derive(Clone)]
pub struct Arrival {
    pub path: Prop,
    pub within: Vec<Ref>,
    pub store: Store,
}

impl Encoder<'_> {
    /// One arrival just before `target` for each combination of its enclosing iterations' origins.
    pub(super) fn arrivals(&self, target: StmtId) -> Vec<Arrival> {
        let store = self.start();
        let start = Arrival {
            path: self.arguments_given(&store),
            within: Vec::new(),
            store,
        };
        self.descend(&self.action.body, target, start)
    }

    fn descend(&self, block: &[Stmt], target: StmtId, mut run: Arrival) -> Vec<Arrival> {
        let logic = self.logic;
        let Some(index) = block.iter().position(|stmt| stmt.contains(target)) else {
            return Vec::new();
        };
        let earlier = self.statements(&block[..index], &run.within, &mut run.store);
        run.path = logic.and([run.path, earlier]);
        let stmt = &block[index];
        if stmt.id == target {
            return vec![run];
        }
        let view = View::of(&run.store);
        let branch = |condition: Prop, then: &[Stmt], otherwise: &[Stmt]| {
            let sides = [(condition, then), (logic.not(condition), otherwise)];
            let arrivals = sides.map(|(condition, block)| {
                let path = logic.and([run.path, condition]);
                self.descend(
                    block,
                    target,
                    Arrival {
                        path,
                        ..run.clone()
                    },
                )
            });
            arrivals.concat()
        };
        match &stmt.kind {
            StmtKind::If(condition, then, otherwise) => {
                branch(self.formula(&view, condition), then, otherwise)
            }
            StmtKind::Maybe(then, otherwise) => branch(
                self.flag(Subject::Choice(stmt.id), &run.within),
                then,
                otherwise,
            ),
            StmtKind::Call { arguments, body } => {
                let mut inside = run.clone();
                let bindings = arguments
                    .iter()
                    .map(|(var, value)| (*var, self.set(&view, value)));
                inside.store.variables.extend(bindings);
                self.descend(body, target, inside)
            }
            StmtKind::For(spec) => {
                let site = self.enter(stmt.id, spec, &run.within, &run.store);
                let (done, between) = self.midway(&site);
                let next = self
                    .members(&self.difference(&site.keys, &done))
                    .into_iter();
                let arrivals = next.flat_map(|key| {
                    let mut store = between.store.clone();
                    store
                        .variables
                        .insert(spec.var, Set::of(self.element(&key.member)));
                    let inside = Arrival {
                        path: logic.and([run.path, between.completes, key.guard]),
                        within: site.inside(&key.member),
                        store,
                    };
                    self.descend(&spec.body, target, inside)
                });
                arrivals.collect()
            }
            _ => Vec::new(),
        }
    }

    /// Some of a loop's iterations, and the store after them.
    pub(super) fn midway(&self, site: &LoopSite) -> (Set, Outcome) {
        match self.plan.get(site.id) {
            LoopModel::Unroll(steps) => self.unroll_prefix(site, steps.saturating_sub(1)),
            LoopModel::Coexecute => {
                let done = self.some_iterations(site);
                let between = self.coexecute(site, &done);
                (done, between)
            }
            LoopModel::Abstract(invariants) => {
                let done = self.some_iterations(site);
                let between = self.abstracted(site, invariants, &done);
                (done, between)
            }
        }
    }
}
