//! What all the work on one spec shares.

use std::sync::OnceLock;

use super::Options;
use super::emit::Emitter;
use super::rules::RuleTopics;
use super::vacuity::{self, Consistency};
use crate::encode::Bounds;
use crate::evidence::{RuleReaders, Rules};
use crate::findings::Warning;
use crate::model::Model;
use crate::source::Diagnostics;

pub struct SpecContext<'a> {
    pub model: &'a Model,
    pub options: &'a Options,
    pub(super) readers: RuleReaders<'a>,
    pub(super) topics: RuleTopics,
    /// The rules that the options select as properties.
    pub(super) selected_rules: Rules,
    pub(super) emitter: Emitter,
    consistency: OnceLock<Consistency>,
}

impl<'a> SpecContext<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Self {
        Self {
            model,
            options,
            readers: RuleReaders::new(model, options.shortcuts),
            topics: RuleTopics::new(model, options.shortcuts),
            selected_rules: (model.rules.iter())
                .filter(|(_, rule)| options.selects_property(&rule.claim.name))
                .map(|(id, _)| id)
                .collect(),
            emitter: Emitter::new(options.emit_smt.clone()),
            consistency: OnceLock::new(),
        }
    }

    /// An error if no store satisfies the rules, and a warning if none was found.
    pub fn check_rules(&self) -> Result<Option<Warning>, Diagnostics> {
        match self.consistency() {
            Consistency::Satisfiable(_) => Ok(None),
            Consistency::Undecided(warning) => Ok(Some(warning.clone())),
            Consistency::Contradictory(error) => Err(error.clone().into()),
        }
    }

    /// An error if a query could not be saved where the options ask.
    pub fn check_emitted(&self) -> Result<(), Diagnostics> {
        self.emitter.finish()
    }

    /// Room for the rows that the rules demand, such as a lookup table's. A search with less
    /// would have no store to start from.
    pub(super) fn least_bounds(&self) -> Bounds {
        match self.consistency() {
            Consistency::Satisfiable(bounds) => bounds.clone(),
            Consistency::Undecided(_) | Consistency::Contradictory(_) => Bounds::default(),
        }
    }

    fn consistency(&self) -> &Consistency {
        self.consistency.get_or_init(|| vacuity::consistency(self))
    }
}
