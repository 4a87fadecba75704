//! Which invariants and constraints a query assumes. Too few can lose a proof, but make no false one.

use std::collections::{BTreeMap, BTreeSet};

use super::ActionContext;
use crate::evidence::{Assumptions, EmptyTypes, Redundant, Rules};
use crate::model::{Model, Relation, RuleId, Table};

/// Up to this many rules, a query that needs more assumptions may as well have them all.
const FEW_RULES: usize = 48;

/// What each rule is about.
pub struct RuleTopics {
    /// Without shortcuts, every rule is about everything.
    shortcuts: bool,
    reads: Table<RuleId, BTreeSet<Relation>>,
    /// A rule that reads fields is listed under those alone: nearly every rule reads whether a
    /// user exists, and few say anything about it.
    topics: BTreeMap<Relation, Vec<RuleId>>,
}

impl RuleTopics {
    pub fn new(model: &Model, shortcuts: bool) -> Self {
        let mut index = Self {
            shortcuts,
            reads: Table::default(),
            topics: BTreeMap::new(),
        };
        for (id, rule) in model.rules.iter() {
            let reads = model.reads(None, &rule.claim.formula);
            let is_field = |relation: &Relation| matches!(relation, Relation::Field(_));
            let reads_fields = reads.iter().any(is_field);
            for relation in reads.iter().filter(|each| is_field(each) || !reads_fields) {
                index.topics.entry(*relation).or_default().push(id);
            }
            index.reads.push(reads);
        }
        index
    }

    /// The rules most likely to help a query that mentions these relations.
    fn near(&self, mentioned: &BTreeSet<Relation>) -> Rules {
        if !self.shortcuts {
            return self.reads.ids().collect();
        }
        let lists = mentioned.iter().filter_map(|each| self.topics.get(each));
        lists.flatten().copied().collect()
    }
}

/// What the queries about one goal assume. It only grows.
pub struct Premises<'a> {
    topics: &'a RuleTopics,
    redundant: &'a Redundant<'a>,
    pub assumed: Rules,
    /// What the queries have mentioned.
    mentioned: BTreeSet<Relation>,
    pub empty: EmptyTypes,
}

impl<'a> Premises<'a> {
    pub fn new(of: &'a ActionContext<'a>) -> Self {
        Self {
            topics: &of.spec.topics,
            redundant: &of.redundant,
            assumed: Rules::new(),
            mentioned: BTreeSet::new(),
            empty: EmptyTypes::default(),
        }
    }

    /// Takes in the assumed rules' neighbours.
    pub fn widen(&mut self) {
        let reads = &self.topics.reads;
        if reads.len() <= FEW_RULES {
            return self.assumed.extend(reads.ids());
        }
        let read = self.assumed.iter().flat_map(|&id| &reads[id]).copied();
        let neighbours = self.topics.near(&read.collect());
        self.assumed.extend(neighbours);
    }

    /// The assumed rules that a chain of shared relations ties to the goal. A search needs the
    /// others too, but they would only slow a proof.
    pub fn related(&self) -> Rules {
        if !self.topics.shortcuts || self.mentioned.is_empty() {
            return self.assumed.clone();
        }
        let (reads, mut reached) = (&self.topics.reads, self.mentioned.clone());
        let mut others = self.assumed.clone();
        loop {
            let before = others.len();
            others.retain(|&id| {
                let is_apart = reads[id].is_disjoint(&reached);
                reached.extend(reads[id].iter().filter(|_| !is_apart));
                is_apart
            });
            if others.len() == before {
                return &self.assumed - &others;
            }
        }
    }
}

impl Assumptions for Premises<'_> {
    fn rules(&mut self, mentioned: &BTreeSet<Relation>) -> Rules {
        self.assumed.extend(self.topics.near(mentioned));
        self.mentioned.extend(mentioned);
        self.related()
    }

    fn empty_types(&self) -> &EmptyTypes {
        &self.empty
    }

    fn redundant(&self) -> &Redundant<'_> {
        self.redundant
    }
}
