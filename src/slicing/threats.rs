//! The statements that can break a property.

use std::collections::BTreeSet;

use super::{Criterion, Outline};
use crate::model::{Exception, Formula, Property, Relation, RuleId, StmtId, StmtKind};

/// A statement that may raise a property's failure, where nothing rescues it.
pub struct Raiser {
    pub id: StmtId,
    /// For a commit, the transactions around it.
    pub commits: Option<Vec<StmtId>>,
}

impl Outline<'_> {
    /// Each statement that can make the property's rule false, and then the transactions around it
    /// from the inside out. Any one of these *units* takes effect in whole or not at all.
    pub fn threats(&self, property: &Property) -> impl Iterator<Item = Vec<StmtId>> {
        let rule = property
            .rule()
            .map(|id| &self.model.rules[id].claim.formula);
        let nodes = rule.map(|rule| self.threats_to(rule)).unwrap_or_default();
        nodes.into_iter().map(|node| self.units(node))
    }

    /// Each statement that can make the rule false, and all that are around those.
    pub fn around_threats(&self, rule: RuleId) -> BTreeSet<StmtId> {
        let threats = self.threats_to(&self.model.rules[rule].claim.formula);
        let around = threats.into_iter().flat_map(|node| self.outwards(node));
        BTreeSet::from_iter(around.filter_map(|it| Some(self.nodes[it].statement()?.id)))
    }

    pub fn raisers(&self, property: &Property) -> impl Iterator<Item = Raiser> {
        self.unrescued_raisers(property).filter_map(|node| {
            let stmt = self.nodes[node].statement()?;
            let commits = matches!(stmt.kind, StmtKind::Commit(_)).then(|| self.units(node));
            let id = stmt.id;
            Some(Raiser { id, commits })
        })
    }

    /// Whether a loop holds a statement that can make the property's rule false.
    pub fn is_threatened_in_a_loop(&self, property: &Property) -> bool {
        let mut threats = self
            .threats(property)
            .flat_map(|units| self.subtree(units[0]).next());
        threats.any(|node| self.is_in_a_loop(node))
    }

    /// What is read by the property, by a statement that can break it, or by a condition around one.
    pub fn inputs(&self, property: &Property) -> BTreeSet<Relation> {
        let claim = self.claim(Criterion::Property(property));
        let threats = claim.map(|it| self.threats_to(it)).unwrap_or_default();
        let breakers = threats.into_iter().chain(self.unrescued_raisers(property));
        let around = breakers.flat_map(|node| self.outwards(node));
        let mut read = BTreeSet::from_iter(around.flat_map(|it| &self.nodes[it].reads).copied());
        read.extend((claim.iter()).flat_map(|it| self.model.reads(Some(self.action), it)));
        read
    }

    /// Whether a loop writes one of those.
    pub fn is_fed_by_a_loop(&self, property: &Property) -> bool {
        let mut writers = (self.inputs(property).into_iter()).flat_map(|each| self.writers(each));
        writers.any(|&node| self.is_in_a_loop(node))
    }

    fn is_in_a_loop(&self, node: usize) -> bool {
        let is_loop = |it: usize| matches!(self.nodes[it].kind(), Some(StmtKind::For(_)));
        self.outwards(node).any(is_loop)
    }

    pub(super) fn threats_to(&self, claim: &Formula) -> BTreeSet<usize> {
        let threats = self.model.threats(claim);
        let relations = threats.grows.union(&threats.shrinks);
        let writers = relations.flat_map(|&relation| self.writers(relation));
        (writers.copied())
            .filter(|&node| self.nodes[node].changes.meets(&threats))
            .collect()
    }

    pub(super) fn unrescued_raisers(&self, property: &Property) -> impl Iterator<Item = usize> {
        let exception = property.failure().cloned().map(Exception::Failure);
        let all = exception.and_then(|exception| self.raisers.get_key_value(&exception));
        all.into_iter().flat_map(move |(exception, nodes)| {
            (nodes.iter().copied()).filter(move |&node| !self.is_rescued(node, exception))
        })
    }

    fn is_rescued(&self, node: usize, exception: &Exception) -> bool {
        let mut steps = self.outwards(node).zip(self.outwards(node).skip(1));
        steps.any(|(inner, outer)| {
            matches!(self.nodes[outer].kind(), Some(StmtKind::Try(body, handlers))
                if handlers.iter().any(|handler| handler.rescues == *exception)
                    && self.children(outer).take(body.len()).any(|it| it == inner))
        })
    }

    fn units(&self, node: usize) -> Vec<StmtId> {
        let is_unit = |&it: &usize| {
            it == node || matches!(self.nodes[it].kind(), Some(StmtKind::Transaction(_)))
        };
        let units = self.outwards(node).filter(is_unit);
        Vec::from_iter(units.filter_map(|it| Some(self.nodes[it].statement()?.id)))
    }
}
