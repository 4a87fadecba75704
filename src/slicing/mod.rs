//! A small action that has every run of a large one, as far as one goal can tell.
//!
//! A goal seldom depends on more than a few of an action's statements. A *slice* keeps those, and
//! replaces each stretch of the others with a `havoc`: whatever the stretch writes is arbitrary, and
//! it may leave in any way that it could. So a proof about a slice stands, and a failure says nothing.
//!
//! `relevance` only guesses what to keep. The other files have to be right.

mod cut;
mod outline;
mod relevance;
mod threats;

use std::collections::BTreeSet;

pub use outline::Outline;
pub use relevance::{Reach, Selection};

use crate::model::{Block, Formula, Property, Relation, RuleId, StmtId};
use cut::Cut;

/// What a slice is for.
#[derive(Clone, Copy)]
pub enum Criterion<'a> {
    Property(&'a Property),
    /// The cover check of this loop, which stays whole.
    Cover(StmtId),
    /// Whether this statement keeps a rule.
    Keeps(StmtId, RuleId),
    /// Whether this statement fails.
    Passes(StmtId),
}

pub struct Slice {
    pub body: Block,
    /// The constraints that can still roll it back.
    pub enforced: Vec<RuleId>,
    /// What it says anything about.
    pub tracked: BTreeSet<Relation>,
    /// Whether it starts in the middle of the action, from a store that need keep no rule.
    pub is_local: bool,
}

impl<'a> Outline<'a> {
    /// It keeps the selected statements, and those that the criterion is about.
    pub fn slice(&self, criterion: Criterion, enforced: &[RuleId], selection: &Selection) -> Slice {
        let reads = |formula| self.model.reads(Some(self.action), formula);
        let mut tracked = self.claim(criterion).map(reads).unwrap_or_default();
        let judges_ends = matches!(criterion, Criterion::Property(_)) && !tracked.is_empty();

        let is_content = |relation: &&Relation| !matches!(relation, Relation::Live(_));
        let topic: BTreeSet<_> = tracked.iter().filter(is_content).copied().collect();
        let mut enforced = Vec::from_iter(enforced.iter().copied().filter(|_| judges_ends));
        enforced.retain(|&id| {
            let read = reads(&self.model.rules[id].claim.formula);
            let stays = !read.is_disjoint(&topic) || !read.iter().any(|each| is_content(&each));
            tracked.extend(read.into_iter().filter(|_| stays));
            stays
        });

        let targets = self.targets(criterion);
        let holds_targets = |&call: &usize| targets.iter().all(|&it| self.is_inside(it, call));
        let is_about_a_point = !matches!(criterion, Criterion::Property(_));
        let call = (selection.call).filter(|call| is_about_a_point && holds_targets(call));
        let kept = [targets, selection.nodes.clone()].concat();
        let keeps_refusals = matches!(criterion, Criterion::Property(_)) && !self.action.atomic;
        let Cut { body, tracked } = cut::cut(self, call, kept, tracked, keeps_refusals);
        Slice {
            body,
            enforced,
            tracked,
            is_local: call.is_some(),
        }
    }

    /// The formula that a run must not break.
    fn claim(&self, criterion: Criterion) -> Option<&'a Formula> {
        let rule = |id: RuleId| &self.model.rules[id].claim.formula;
        match criterion {
            Criterion::Property(Property::Ensures(index)) => {
                Some(&self.action.ensures[*index].formula)
            }
            Criterion::Property(property) => property.rule().map(rule),
            Criterion::Keeps(_, id) => Some(rule(id)),
            Criterion::Cover(_) | Criterion::Passes(_) => None,
        }
    }

    /// The statements at which a run is judged.
    fn targets(&self, criterion: Criterion) -> Vec<usize> {
        match criterion {
            Criterion::Property(property) => self.unrescued_raisers(property).collect(),
            Criterion::Cover(id) => self.subtree(id).collect(),
            Criterion::Keeps(id, _) | Criterion::Passes(id) => self.subtree(id).take(1).collect(),
        }
    }
}
