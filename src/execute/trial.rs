//! Tries one action from one start.

use super::RunOptions;
use super::store_file::WrittenStart;
use crate::explain::{Describer, Labels};
use crate::findings::{Agreement, Execution, Trial, TrialVerdict};
use crate::interpreter::{
    self, Advice, Search, Start, find_any_violation, find_violation, is_intended,
};
use crate::model::{Action, Model, Property};
use crate::source::Problem;

/// A search keeps a copy of the store for each open option, so memory grows as the cube of this.
const MOST_SEARCHED: usize = 100;

const CUT_OFF: &str = "a recursion may have gone too deep: it is followed for 12 calls at most";

pub struct Bench<'a> {
    model: &'a Model,
    action: &'a Action,
    start: &'a Start,
    options: &'a RunOptions,
    describer: Describer<'a>,
}

impl<'a> Bench<'a> {
    pub fn new(
        model: &'a Model,
        action: &'a Action,
        start: &'a Start,
        labels: Labels,
        options: &'a RunOptions,
    ) -> Self {
        Self {
            model,
            action,
            start,
            options,
            describer: Describer::new(model, action, start, labels),
        }
    }

    /// The rules that the start breaks, each at the first row to blame, or else at the rule.
    pub fn broken_rules(&mut self, written: &WrittenStart) -> Vec<Problem> {
        let mut problems = Vec::new();
        for rule in interpreter::broken_rules(self.model, &self.start.store) {
            let broken = self.describer.broken_at_start(self.start, rule);
            let mut ids = written.rows.iter().map(|row| &row.id);
            let blamed = ids.find(|id| broken.culprits.first() == Some(&id.text));
            let span = blamed.map_or(self.model.rules[rule].claim.span, |id| id.span);
            let mut message = format!("the start store breaks `{}`", broken.property);
            message.extend(broken.causes.first().map(|cause| format!(": {cause}")));
            let help = format!("{} says `{}`", broken.location, broken.claim);
            problems.push(Problem::new(span, message).help(help));
        }
        problems
    }

    /// One run, by the options' choices.
    pub fn run(&mut self) -> Trial {
        let execution = self.once();
        let verdict = match &execution {
            None => TrialVerdict::GaveUp,
            Some(run) if run.broken.iter().all(|each| each.intended) => TrialVerdict::Ok,
            Some(_) => TrialVerdict::Breaks,
        };
        self.trial(verdict, execution)
    }

    /// Searches every run for one that violates the property, and failing that, any other.
    pub fn search(&mut self, property: Option<&Property>, advice: &dyn Advice) -> Trial {
        let (model, action, start) = (self.model, self.action, self.start);
        if !self.is_searchable() {
            return self.trial(TrialVerdict::GaveUp, None);
        }
        let own = match property.filter(|property| !is_intended(action, property)) {
            Some(property) => find_violation(
                model,
                action,
                start,
                property,
                self.options.budget().advised(advice),
            ),
            None => Search::Absent,
        };
        let (if_found, search) = match own {
            Search::Absent => (
                TrialVerdict::Breaks,
                find_any_violation(model, action, start, self.options.budget()),
            ),
            own => (TrialVerdict::StillBreaks, own),
        };
        let (verdict, execution) = match search {
            Search::Found(run) => (if_found, Some(self.describer.execution(&run))),
            Search::Absent => (TrialVerdict::NoLongerBreaks, self.once()),
            Search::GaveUp => (TrialVerdict::GaveUp, None),
        };
        self.trial(verdict, execution)
    }

    fn once(&mut self) -> Option<Execution> {
        let (seed, budget) = (self.options.seed, self.options.budget());
        let (run, choices) =
            interpreter::run_once(self.model, self.action, self.start, seed, budget)?;
        Some(Execution {
            choices: Some(choices),
            seed,
            ..self.describer.execution(&run)
        })
    }

    fn trial(&mut self, verdict: TrialVerdict, execution: Option<Execution>) -> Trial {
        let may_be_cut_off = verdict == TrialVerdict::GaveUp && self.action.recurses;
        let compare = self.options.coexecute && execution.is_some();
        Trial {
            action: self.action.name.clone(),
            property: None,
            verdict,
            notes: Vec::from_iter(may_be_cut_off.then(|| CUT_OFF.to_owned())),
            execution,
            coexecution: compare.then(|| self.agreement().unwrap_or(Agreement::GaveUp)),
        }
    }

    fn agreement(&mut self) -> Option<Agreement> {
        let (model, action, start) = (self.model, self.action, self.start);
        if !self.is_searchable() {
            return None;
        }
        let sequence = interpreter::outcomes(model, action, start, self.options.budget())?;
        let coexecuted = interpreter::coexecute(model, action, start, self.options.budget())?;
        Some(self.describer.agreement(&sequence, &coexecuted))
    }

    fn is_searchable(&self) -> bool {
        let Start { store, arguments } = self.start;
        store.objects().count() <= MOST_SEARCHED
            && arguments.iter().all(|each| each.len() <= MOST_SEARCHED)
    }
}
