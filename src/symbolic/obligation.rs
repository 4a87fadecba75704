//! The runs that violate a property.
//!
//! A rule is claimed wherever a write that could break it becomes lasting, and before and after each
//! iteration of a loop on the way there. A run that breaks it has a first claim that is false, so
//! each claim may assume those before it.

use std::collections::{BTreeMap, BTreeSet};

use super::Evaluator;
use super::expr::View;
use super::sets::Set;
use super::store::{State, Store};
use crate::logic::Prop;
use crate::model::{Failure, Property, Relation, RuleId, StmtId};
use crate::slicing::Outline;

#[derive(Default)]
pub struct Record<'a> {
    /// In the order in which a run passes them.
    pub points: Vec<Point<'a>>,
    pub failures: Vec<Raised<'a>>,
    /// That it gets to the end, and how.
    pub end: (Prop, State<'a>),
    /// For each loop that is in question, the ways in which it may lack a cover.
    pub disturbances: BTreeMap<StmtId, Vec<Prop>>,
}

/// A place where the run may end in a failure, other than a commit's.
pub struct Raised<'a> {
    pub failure: Failure,
    /// With the first probes as its witnesses.
    pub reach: Prop,
    /// The rows of the latest write.
    pub written: Set<'a>,
    /// How many points come before it.
    pub after: usize,
}

pub struct Point<'a> {
    /// It concerns only the rules that this statement can break, or else all.
    pub unit: Option<StmtId>,
    pub role: Role<'a>,
    pub reach: Prop,
    pub store: Store<'a>,
}

pub enum Role<'a> {
    /// The rules hold here, if the earlier claims did.
    Known,
    Claimed,
    /// By a commit, with nothing to rescue these constraints.
    Tested(Vec<RuleId>),
    /// These constraints hold, since a commit has let the run go on.
    Passed(&'a [RuleId]),
}

/// Of one rule.
#[derive(Default)]
struct Claims {
    /// For each claim, that it is the first to be false.
    first_false: Vec<Prop>,
    /// For each number of points, that the rule held at the first so many.
    held: Vec<Prop>,
}

impl<'a> Evaluator<'a> {
    /// One is true in some model, if a run violates the property.
    pub(super) fn violations(
        &self,
        record: &Record<'a>,
        outline: &Outline,
        property: &Property,
    ) -> Vec<Prop> {
        let is_tested = |rule| {
            let mut roles = record.points.iter().map(|point| &point.role);
            roles.any(|role| matches!(role, Role::Tested(rules) if rules.contains(rule)))
        };
        let broken = match property {
            Property::Ensures(index) => return vec![self.ends_without(record, *index)],
            Property::Avoids(Failure::Constraint(rule))
                if !self.action.deferred && !is_tested(rule) =>
            {
                None
            }
            _ => property.rule(),
        };
        let claims = broken.map(|rule| self.claims(record, rule, &outline.around_threats(rule)));
        let Claims { first_false, held } = claims.unwrap_or_default();
        let raised = (record.failures.iter())
            .filter(|raised| Some(&raised.failure) == property.failure())
            .map(|raised| {
                // Code that tests a constraint itself mostly holds a written row against the others.
                let is_paired = broken.map(|_| self.is_second_witness(&raised.written));
                let known = held.get(raised.after).copied().into_iter().chain(is_paired);
                self.logic.and(known.chain([raised.reach]))
            });
        Vec::from_iter(raised.chain(first_false))
    }

    fn ends_without(&self, record: &Record<'a>, postcondition: usize) -> Prop {
        let ((reach, state), action) = (&record.end, self.action);
        if !action.atomic && action.lasting_ensures.contains(&postcondition) {
            return Prop::TRUE;
        }
        let holds = self.weakened(&View::of(state), &action.ensures[postcondition].formula);
        self.logic.and([*reach, self.logic.not(holds)])
    }

    fn claims(&self, record: &Record<'a>, rule: RuleId, units: &BTreeSet<StmtId>) -> Claims {
        let (logic, topic) = (&self.logic, self.fields_read(rule));
        let (mut so_far, mut claims, mut is_at_stake) = (Prop::TRUE, Claims::default(), false);
        for point in &record.points {
            claims.held.push(so_far);
            let is_own = point.unit.is_none_or(|unit| units.contains(&unit));
            let is_claim = match &point.role {
                _ if point.reach == Prop::FALSE => continue,
                Role::Known | Role::Claimed if !is_own => continue,
                Role::Known => false,
                Role::Claimed => true,
                Role::Tested(rules) if rules.contains(&rule) => true,
                Role::Tested(_) => continue,
                Role::Passed(rules) => {
                    let helps =
                        |&&it: &&RuleId| it == rule || !self.fields_read(it).is_disjoint(&topic);
                    for &other in rules.iter().filter(|it| is_at_stake && helps(it)) {
                        self.lemma(logic.implies(point.reach, self.instance(&point.store, other)));
                    }
                    continue;
                }
            };
            is_at_stake = true;
            let holds = logic.implies(point.reach, self.instance(&point.store, rule));
            (claims.first_false).extend(is_claim.then(|| logic.and([so_far, logic.not(holds)])));
            so_far = logic.and([so_far, holds]);
        }
        claims.held.push(so_far);
        claims
    }

    fn fields_read(&self, rule: RuleId) -> BTreeSet<Relation> {
        let mut read = self
            .model
            .reads(None, &self.model.rules[rule].claim.formula);
        read.retain(|relation| matches!(relation, Relation::Field(_)));
        read
    }
}
