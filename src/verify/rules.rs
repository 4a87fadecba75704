//! Slicing: which invariants and constraints matter to an action or to a query.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Model, Relation, RuleId, Table};

pub type Rules = BTreeSet<RuleId>;

/// Up to this many rules, a query that needs more assumptions may as well have them all.
const FEW_RULES: usize = 48;

pub struct RuleIndex {
    /// Without slicing, every rule matters to everything.
    slices: bool,
    reads: Table<RuleId, BTreeSet<Relation>>,
    readers: BTreeMap<Relation, Vec<RuleId>>,
    /// Like `readers`, but a rule that reads fields is listed under those alone: nearly every
    /// rule reads whether a user exists, and few say anything about it.
    topics: BTreeMap<Relation, Vec<RuleId>>,
}

impl RuleIndex {
    pub fn new(model: &Model, slices: bool) -> Self {
        let mut index = Self {
            slices,
            reads: Table::default(),
            readers: BTreeMap::new(),
            topics: BTreeMap::new(),
        };
        for (id, rule) in model.rules.iter() {
            let reads = model.reads(None, &rule.claim.formula);
            let is_field = |relation: &Relation| matches!(relation, Relation::Field(_));
            let reads_fields = reads.iter().any(is_field);
            for relation in &reads {
                index.readers.entry(*relation).or_default().push(id);
                if is_field(relation) || !reads_fields {
                    index.topics.entry(*relation).or_default().push(id);
                }
            }
            index.reads.push(reads);
        }
        index
    }

    /// The rules whose truth a change to these relations can alter.
    pub fn affected_by(&self, written: &BTreeSet<Relation>) -> Rules {
        self.listed(&self.readers, written)
    }

    /// The rules most likely to help a query that mentions these relations.
    pub fn near(&self, mentioned: &BTreeSet<Relation>) -> Rules {
        self.listed(&self.topics, mentioned)
    }

    /// `rules` and their neighbours.
    pub fn widen(&self, rules: &Rules) -> Rules {
        if self.reads.len() <= FEW_RULES {
            return self.reads.ids().collect();
        }
        let read = rules.iter().flat_map(|&id| &self.reads[id]).copied();
        rules | &self.near(&read.collect())
    }

    fn listed(
        &self,
        index: &BTreeMap<Relation, Vec<RuleId>>,
        relations: &BTreeSet<Relation>,
    ) -> Rules {
        if !self.slices {
            return self.reads.ids().collect();
        }
        let lists = relations.iter().filter_map(|relation| index.get(relation));
        lists.flatten().copied().collect()
    }
}
