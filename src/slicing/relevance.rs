//! Guesses which statements a proof needs: those nearest to the goal, along what they read and write.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Criterion;
use super::outline::{Outline, Part, within};
use crate::model::{Relation, StmtId, StmtKind};

/// How much to keep, beyond the statements that can break the goal.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub distance: u32,
    pub statements: usize,
    /// Whether to look no further than the call that the goal lies in.
    pub is_local: bool,
}

/// Places in an outline. Any selection gives a sound slice.
pub struct Selection {
    pub nodes: Vec<usize>,
    /// The call to start from.
    pub call: Option<usize>,
}

/// Nearly every statement asks which rows there are, and few depend on the answer.
const TO_ROWS: u32 = 3;

impl Outline<'_> {
    /// `None` for a local reach, unless the goal is about one statement inside a call.
    pub fn select(&self, criterion: Criterion, reach: Reach) -> Option<Selection> {
        let (claim, targets) = (self.claim(criterion), self.targets(criterion));
        let point =
            (targets.first().copied()).filter(|_| !matches!(criterion, Criterion::Property(_)));
        let call = match reach.is_local {
            true => Some(
                *self
                    .calls_around(self.nodes[point?].statement()?.id)
                    .first()?,
            ),
            false => None,
        };
        let mut window = self.body_of(call);
        let last = point.or(targets.last().copied().filter(|_| claim.is_none()));
        window.end = last.map_or(window.end, |node| window.end.min(self.horizon(node)));
        let mut search = Search {
            outline: self,
            window,
            queue: BinaryHeap::new(),
            kept: FxHashSet::default(),
            traced: FxHashSet::default(),
            followed: FxHashSet::default(),
            came_from: FxHashMap::default(),
        };
        let mut threats = BTreeSet::new();
        if let Some(claim) = claim {
            threats = self.threats_to(claim);
            threats.retain(|&node| point.is_none_or(|unit| self.is_inside(node, unit)));
            for relation in self.model.reads(Some(self.action), claim) {
                search.read(relation, u32::from(point.is_some()));
            }
        }
        for &node in targets.iter().chain(&threats) {
            search.keep(node, 0);
        }
        let most = search.kept.len() + reach.statements;
        while search.kept.len() < most
            && let Some(Reverse((distance, step))) = search.queue.pop()
            && distance <= reach.distance
        {
            search.take(step, distance);
        }
        let nodes = search.kept.into_iter().collect();
        Some(Selection { nodes, call })
    }

    /// From the inside out.
    pub fn calls_around(&self, id: StmtId) -> Vec<usize> {
        let is_call = |&it: &usize| matches!(self.nodes[it].kind(), Some(StmtKind::Call { .. }));
        let around = self.subtree(id).take(1).flat_map(|it| self.outwards(it));
        around.filter(is_call).collect()
    }

    /// No later node runs before this one has.
    fn horizon(&self, node: usize) -> usize {
        let is_loop = |&it: &usize| matches!(self.nodes[it].kind(), Some(StmtKind::For(_)));
        self.nodes[self.outwards(node).filter(is_loop).last().unwrap_or(node)].end
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    /// Later statements are nearer to the goal.
    Keep(Reverse<usize>),
    /// To the statements that write it.
    Back(Relation),
    /// To those that read it, in search of guards. It holds the statement that led here.
    Forward(Relation, Option<usize>),
}

struct Search<'o, 'a> {
    outline: &'o Outline<'a>,
    queue: BinaryHeap<Reverse<(u32, Step)>>,
    kept: FxHashSet<usize>,
    traced: FxHashSet<Relation>,
    followed: FxHashSet<Relation>,
    /// The assignments that lead from something relevant to a guard on it.
    came_from: FxHashMap<usize, Option<usize>>,
    /// The nodes that can matter.
    window: Range<usize>,
}

impl<'o> Search<'o, '_> {
    fn writers(&self, relation: Relation) -> &'o [usize] {
        within(self.outline.writers(relation), &self.window)
    }

    fn readers(&self, relation: Relation) -> &'o [usize] {
        within(self.outline.readers(relation), &self.window)
    }

    fn take(&mut self, step: Step, distance: u32) {
        match step {
            Step::Keep(Reverse(node)) => {
                let mut next = Some(node);
                while let Some(node) = next {
                    self.keep(node, distance);
                    next = self.came_from.remove(&node).flatten();
                }
            }
            Step::Back(relation) => {
                for &node in self.writers(relation) {
                    self.push(Step::Keep(Reverse(node)), distance);
                }
            }
            Step::Forward(relation, from) => {
                if self.followed.insert(relation) {
                    for &node in self.readers(relation) {
                        self.pass(node, from, distance);
                    }
                }
            }
        }
    }

    fn keep(&mut self, node: usize, distance: u32) {
        let outline = self.outline;
        let mut next = Some(node);
        while let Some(node) = next.filter(|&it| self.window.contains(&it) && self.kept.insert(it))
        {
            let node = &outline.nodes[node];
            // An argument is mostly another name for a variable.
            let distance = distance + u32::from(node.kind().is_some());
            for &relation in &node.reads {
                // A write reads what it changes, but that matters only to other readers.
                let is_incidental = match node.kind() {
                    Some(StmtKind::Delete(_)) => !matches!(relation, Relation::Var(_)),
                    Some(StmtKind::SetField { .. }) => node.writes.contains(&relation),
                    _ => false,
                };
                if !is_incidental {
                    self.read(relation, distance);
                }
            }
            next = node.parent;
        }
    }

    fn read(&mut self, relation: Relation, distance: u32) {
        if !self.traced.insert(relation) {
            return;
        }
        let spread = crowding(self.writers(relation));
        match relation {
            Relation::Live(_) => self.push(Step::Back(relation), distance + spread + TO_ROWS),
            _ => {
                self.push(Step::Back(relation), distance + spread);
                self.follow(relation, None, distance);
            }
        }
    }

    fn follow(&mut self, relation: Relation, from: Option<usize>, distance: u32) {
        let spread = crowding(self.readers(relation));
        self.push(Step::Forward(relation, from), distance + spread);
    }

    /// Keeps a guard, and looks on from an assignment.
    fn pass(&mut self, node: usize, from: Option<usize>, distance: u32) {
        let outline = self.outline;
        if self.kept.contains(&node) {
            return;
        }
        self.came_from.entry(node).or_insert(from);
        let part = outline.nodes[node].part;
        match part {
            Part::Argument(param) => self.follow(Relation::Var(param), Some(node), distance),
            Part::Statement(stmt) => match &stmt.kind {
                StmtKind::Let(var, _) | StmtKind::SetVar(var, ..) => {
                    self.follow(Relation::Var(*var), Some(node), distance + 1);
                }
                StmtKind::Require(_)
                | StmtKind::PickOne(..)
                | StmtKind::Assert(_)
                | StmtKind::Commit(_)
                | StmtKind::Raise(_) => self.push(Step::Keep(Reverse(node)), distance + 1),
                StmtKind::If(..) => {
                    for inner in outline.children(node) {
                        if !matches!(outline.nodes[inner].kind(), Some(StmtKind::If(..))) {
                            self.pass(inner, Some(node), distance);
                        }
                    }
                }
                _ => {}
            },
        }
    }

    fn push(&mut self, step: Step, distance: u32) {
        let is_idle = match step {
            Step::Keep(Reverse(node)) => self.kept.contains(&node),
            Step::Back(relation) => self.writers(relation).is_empty(),
            Step::Forward(relation, _) => self.followed.contains(&relation),
        };
        if !is_idle {
            self.queue.push(Reverse((distance, step)));
        }
    }
}

/// The more statements share a relation, the less it ties any two of them.
fn crowding(nodes: &[usize]) -> u32 {
    nodes.len().max(2).ilog2() - 1
}
