//! What all the work on one action shares, and the questions that can be asked of it.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::SpecContext;
use super::goal::GoalContext;
use super::induction::CandidateCache;
use super::portfolio::{Decision, Portfolio, Replay};
use super::unread_code::UnreadCode;
use crate::encode::Goal;
use crate::evidence::{Affected, ProofPlan, Redundant};
use crate::model::{
    Action, Failure, FieldId, Kind, Loop, Property, RuleId, RuleKind, Stmt, StmtKind, statements,
};
use crate::slicing::Outline;

/// A shorter action is better served by a loop invariant, which the report can show, than by pieces.
const SHORT: usize = 64;
const LONG: usize = 300;
/// A variable of this many types costs about as much as a second statement.
const WIDE: usize = 8;

pub struct ActionContext<'a> {
    pub spec: &'a SpecContext<'a>,
    pub action: &'a Action,
    /// The constraints that it may break, and so be rolled back by.
    pub enforced: Vec<RuleId>,
    pub(super) affected: Affected<'a>,
    pub redundant: Redundant<'a>,
    pub(super) loops: Vec<(&'a Stmt, &'a Loop)>,
    /// How many statements it has.
    pub(super) length: usize,
    /// The same, but more where each statement is about many types.
    pub(super) weight: usize,
    restricts: BTreeSet<FieldId>,
    pub(super) unread: UnreadCode,
    pub(super) candidates: CandidateCache,
}

/// The selected properties of one action.
#[derive(Default)]
pub struct Properties {
    /// Those that get a line in the report.
    pub listed: Vec<Property>,
    /// How many it can't affect, listed or not.
    pub unaffected: usize,
}

impl Properties {
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.unaffected == 0
    }
}

impl<'a> ActionContext<'a> {
    pub fn new(spec: &'a SpecContext<'a>, action: &'a Action) -> Self {
        let model = spec.model;
        let (affected, footprint) = spec.readers.affected_by(action);
        let mut enforced = Vec::from_iter(spec.readers.of(&footprint.writes));
        enforced.retain(|&id| model.rules[id].kind == RuleKind::Constraint);
        let unread = UnreadCode::new(model, action, &footprint, &enforced);
        let mut restricts = footprint.restricts;
        // A `raise` can name what no delete of the action reaches.
        for raised in model.escapes(action, &action.body).raises {
            if let Some(&Failure::Restrict(field)) = raised.failure() {
                restricts.insert(field);
            }
        }
        let (redundant, length) = (spec.alike.redundant(action), statements(&action.body).len());
        let merged = redundant.types_in(action, &Goal::Commits);
        let widths = action
            .variables
            .iter()
            .map(|(_, variable)| match &variable.ty.kind {
                Kind::Objects(types) => types.difference(&merged).count(),
                _ => 0,
            });
        let weight = length * (1 + widths.max().unwrap_or(0) / WIDE);
        Self {
            spec,
            action,
            enforced,
            affected,
            redundant,
            loops: action.loops(),
            length,
            weight,
            restricts,
            unread,
            candidates: CandidateCache::default(),
        }
    }

    pub fn affects(&self, property: &Property) -> bool {
        self.affected.spares(property).is_none()
    }

    /// Whether each check may as well have queries of its own, about all of it.
    pub(super) fn is_short(&self) -> bool {
        self.weight < SHORT
    }

    /// Whether a query about all of it is too costly to ask before every action has had its turn.
    pub(super) fn is_long(&self) -> bool {
        self.weight > LONG
    }

    /// It is about as large as the action, so it is not kept.
    pub fn outline(&self) -> Outline<'a> {
        Outline::new(self.spec.model, self.action)
    }

    pub fn properties(&self) -> Properties {
        let (SpecContext { model, options, .. }, action) = (self.spec, self.action);
        let selected = &self.spec.selected_rules;
        let is_excused = |property: &Property| matches!(property, Property::Avoids(failure) if action.may_fail.contains(failure));
        // The unaffected rules are nearly all, so they are counted without being visited.
        let affected = self.affected.rules() & selected;
        let is_excused_anyway = |failure: &&Failure| matches!(failure, Failure::Constraint(id) if selected.contains(id) && !affected.contains(id));
        let excused = action.may_fail.iter().filter(is_excused_anyway).count();
        let unaffected = selected.len() - affected.len() - excused;
        // Where only some checks are partial, none of those may hide among the ones that are counted.
        let partial = (self.unread.listed_writes()).map(|writes| self.spec.readers.of(writes));
        let notable = &affected | &(&partial.unwrap_or_default() & selected);
        let rules = if options.all { selected } else { &notable };
        let rules = rules.iter().map(|&id| match model.rules[id].kind {
            RuleKind::Invariant => Property::Invariant(id),
            RuleKind::Constraint => Property::Avoids(Failure::Constraint(id)),
        });
        let asserts = statements(&action.body)
            .into_iter()
            .filter_map(|stmt| match &stmt.kind {
                StmtKind::Assert(claim) => Some(Failure::Assert(claim.name.clone())),
                _ => None,
            });
        let restricts = self.restricts.iter().map(|&field| Failure::Restrict(field));
        let failures: IndexSet<Failure> = asserts.chain(restricts).collect();
        let ensures = (0..action.ensures.len()).map(Property::Ensures);
        let own = (failures.into_iter().map(Property::Avoids).chain(ensures))
            .filter(|property| options.selects_property(&model.property_name(action, property)));
        let listed = rules.chain(own).filter(|property| !is_excused(property));
        Properties {
            listed: listed.collect(),
            unaffected,
        }
    }

    /// Proves that no run reaches the goal, or finds a start from which `replay` gets there.
    /// `topic` names the queries in logs.
    pub fn decide<T>(
        &self,
        goal: Goal,
        topic: &str,
        plan: &ProofPlan,
        replay: &Replay<T>,
    ) -> Decision<'_, T> {
        Portfolio::new(&mut GoalContext::new(self, goal, topic), replay).decide(plan)
    }

    /// Only looks for such a start, among small stores.
    pub fn search<T>(
        &self,
        goal: Goal,
        topic: &str,
        plan: &ProofPlan,
        replay: &Replay<T>,
    ) -> Option<T> {
        Portfolio::new(&mut GoalContext::new(self, goal, topic), replay).search_briefly(plan)
    }
}
