//! What all the work on one spec shares.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::emit::Emitter;
use super::rules::RuleTopics;
use super::vacuity::{self, Consistency};
use super::{Approach, Options};
use crate::cache::{Folder, RulePrints};
use crate::encode::Bounds;
use crate::evidence::{AlikeTypes, RuleReaders, Rules};
use crate::findings::Warning;
use crate::model::Model;
use crate::solver::Memo;
use crate::source::Diagnostics;

pub struct SpecContext<'a> {
    pub model: &'a Model,
    pub options: &'a Options,
    pub(super) readers: RuleReaders<'a>,
    pub(super) alike: AlikeTypes<'a>,
    pub(super) topics: RuleTopics,
    /// The rules that the options select as properties.
    pub(super) selected_rules: Rules,
    pub(super) emitter: Emitter,
    /// `None` where every query is to reach the solver.
    pub(super) memo: Option<Memo>,
    /// When the run's budget ends.
    end: Option<Instant>,
    consistency: OnceLock<Consistency>,
    rule_prints: OnceLock<RulePrints>,
}

impl<'a> SpecContext<'a> {
    pub fn new(model: &'a Model, options: &'a Options) -> Self {
        Self {
            model,
            options,
            readers: RuleReaders::new(model, options.shortcuts),
            alike: AlikeTypes::new(model, options.shortcuts),
            topics: RuleTopics::new(model, options.shortcuts),
            selected_rules: (model.rules.iter())
                .filter(|(_, rule)| options.selects_property(&rule.claim.name))
                .map(|(id, _)| id)
                .collect(),
            emitter: Emitter::new(options.emit_smt.clone()),
            memo: options.shortcuts.then(Memo::default),
            end: None,
            consistency: OnceLock::new(),
            rule_prints: OnceLock::new(),
        }
    }

    pub fn ending_at(self, end: Option<Instant>) -> Self {
        Self { end, ..self }
    }

    /// For measuring, where no check may gain from another.
    pub fn without_memo(self) -> Self {
        Self { memo: None, ..self }
    }

    /// `None` also where the options ask to see the queries, or for another way to the verdicts.
    pub(super) fn cache(&self) -> Option<(Folder<'a>, &RulePrints)> {
        let options = self.options;
        let is_plain =
            options.shortcuts && options.approach == Approach::Auto && options.emit_smt.is_none();
        let folder = Folder(options.cache.as_deref().filter(|_| is_plain)?);
        Some((
            folder,
            self.rule_prints.get_or_init(|| RulePrints::new(self.model)),
        ))
    }

    /// When a goal must end that has `spent` so much of its time.
    pub(super) fn deadline(&self, spent: Duration) -> Instant {
        self.within_budget(self.options.timeout.saturating_sub(spent))
    }

    /// When an attempt must end that is meant to be cheap, so that it holds up no other.
    pub(super) fn early_deadline(&self) -> Instant {
        self.within_budget(self.options.timeout / 5)
    }

    /// When work must end that has the time of so many goals.
    pub(super) fn deadline_of(&self, goals: u32) -> Instant {
        self.within_budget(self.options.timeout.saturating_mul(goals))
    }

    fn within_budget(&self, time: Duration) -> Instant {
        let own = Instant::now() + time;
        self.end.map_or(own, |end| own.min(end))
    }

    pub(super) fn is_over_budget(&self) -> bool {
        self.end.is_some_and(|end| Instant::now() >= end)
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
