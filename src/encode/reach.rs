//! The moments at which a run arrives at one statement, inside loops too.

use super::Encoder;
use super::exits::Exits;
use super::expr::View;
use super::iteration::LoopSite;
use super::plan::LoopModel;
use super::reference::Ref;
use super::sets::Set;
use super::stmt::PostState;
use super::store::Store;
use crate::logic::Prop;
use crate::model::{Stmt, StmtId, StmtKind};

/// A run that has got somewhere. Its iterations are free variables, so the solver picks them.
#[derive(Clone)]
pub struct Arrival {
    pub path: Prop,
    pub within: Vec<Ref>,
    pub store: Store,
    /// The iteration under way in the innermost loop that is not coexecuted.
    pub turn: Option<Turn>,
}

/// The beginning of one iteration.
#[derive(Clone)]
pub struct Turn {
    pub id: StmtId,
    pub done: Set,
    pub key: Ref,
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
            turn: None,
        };
        self.descend(self.body, target, start)
    }

    fn descend(&self, block: &[Stmt], target: StmtId, mut run: Arrival) -> Vec<Arrival> {
        let Some(index) = block.iter().position(|stmt| stmt.contains(target)) else {
            return Vec::new();
        };
        let earlier = self.statements(&block[..index], &run.within, &mut run.store);
        run.path = self.logic.and([run.path, earlier]);
        if block[index].id == target {
            return vec![run];
        }
        // Finding the ways into its handlers would take a pass over all of a `try`.
        if let StmtKind::Try(body, _) = &block[index].kind
            && body.iter().any(|stmt| stmt.contains(target))
        {
            return self.descend(body, target, run);
        }
        let inside = self.entrances(&block[index], &run).into_iter();
        inside
            .flat_map(|(block, run)| self.descend(block, target, run))
            .collect()
    }

    /// The ways in which a run that has arrived at a statement can begin one of its blocks.
    pub(super) fn entrances<'s>(
        &self,
        stmt: &'s Stmt,
        run: &Arrival,
    ) -> Vec<(&'s [Stmt], Arrival)> {
        let logic = self.logic;
        let branch = |condition: Prop, then: &'s [Stmt], otherwise: &'s [Stmt]| {
            let sides = [(condition, then), (logic.not(condition), otherwise)];
            Vec::from(sides.map(|(condition, block)| {
                let path = logic.and([run.path, condition]);
                (
                    block,
                    Arrival {
                        path,
                        ..run.clone()
                    },
                )
            }))
        };
        match &stmt.kind {
            StmtKind::If(condition, then, otherwise) => branch(
                self.formula(&View::of(&run.store), condition),
                then,
                otherwise,
            ),
            StmtKind::Maybe(then, otherwise) => {
                branch(self.takes_first(stmt.id, &run.within), then, otherwise)
            }
            StmtKind::Call { arguments, body } => {
                let store = self.with_arguments(&run.store, arguments);
                vec![(
                    body,
                    Arrival {
                        store,
                        ..run.clone()
                    },
                )]
            }
            StmtKind::For(spec) => {
                let site = self.enter(stmt.id, spec, &run.within, &run.store);
                let turns = self.turns(&site, run).into_iter();
                turns
                    .map(|(_, inside)| (spec.body.as_slice(), inside))
                    .collect()
            }
            StmtKind::Transaction(body) => vec![(body, run.clone())],
            StmtKind::Try(body, handlers) => {
                let (at, exits) = ((stmt.id, &run.within[..]), &mut Exits::default());
                let (_, rescued) = self.caught(at, (body, handlers), &run.store, exits);
                let handled = handlers.iter().zip(rescued).map(|(handler, entry)| {
                    let (path, store) = (logic.and([run.path, entry.completes]), entry.store);
                    (
                        &handler.body[..],
                        Arrival {
                            path,
                            store,
                            ..run.clone()
                        },
                    )
                });
                [(&body[..], run.clone())]
                    .into_iter()
                    .chain(handled)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The beginning of any iteration of a loop, after any of the others.
    pub(super) fn turns(&self, site: &LoopSite, run: &Arrival) -> Vec<(Turn, Arrival)> {
        let (done, between) = self.midway(site);
        let next = self
            .members(&self.difference(&site.keys, &done))
            .into_iter();
        let turns = next.map(|key| {
            let mut store = between.store.clone();
            store
                .variables
                .insert(site.spec.var, Set::of(self.element(&key.member)));
            let turn = Turn {
                id: site.id,
                done: done.clone(),
                key: key.member,
                store: between.store.clone(),
            };
            let inside = Arrival {
                path: self.logic.and([run.path, between.completes, key.guard]),
                within: site.inside(&turn.key),
                store,
                turn: if self.loops.coexecutes(site.id) {
                    run.turn.clone()
                } else {
                    Some(turn.clone())
                },
            };
            (turn, inside)
        });
        turns.collect()
    }

    /// Some of a loop's iterations, and the store after them.
    pub(super) fn midway(&self, site: &LoopSite) -> (Set, PostState) {
        self.after(site, self.some_iterations(site))
    }

    /// The same for these iterations, though an unrolled loop chooses its own.
    pub(super) fn after(&self, site: &LoopSite, done: Set) -> (Set, PostState) {
        let between = match self.loops.get(site.id) {
            LoopModel::Unroll(steps) => return self.unroll_prefix(site, steps.saturating_sub(1)),
            LoopModel::Coexecute => self.coexecute(site, &done),
            LoopModel::Sequence => self.sequence(site, &done),
            LoopModel::Abstract(invariants) => self.abstracted(site, invariants, &done),
        };
        (done, between)
    }
}
