//! What one shard has to do for one spec, and what has come of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::action_work::ActionWork;
use super::shard::Sharder;
use crate::findings::{Scope, SpecReport, Undecided, Warning};
use crate::model::{Stmt, statements};
use crate::source::{Diagnostics, Span};
use crate::verify::action::Properties;
use crate::verify::lints::Lint;
use crate::verify::{ActionContext, SpecContext, ids};

pub struct SpecWork<'a> {
    spec: &'a SpecContext<'a>,
    /// Whether this shard reports what belongs to no single action.
    is_home: bool,
    rules: OnceLock<Result<Option<Warning>, Diagnostics>>,
    pub actions: Vec<ActionWork<'a>>,
}

impl<'a> SpecWork<'a> {
    pub fn new(spec: &'a SpecContext<'a>, scope: Scope, sharder: &mut Sharder) -> Self {
        let is_home = sharder.spec();
        let selected = selected(spec, scope);
        let suspects: Vec<_> = selected.iter().map(|(each, _)| suspects(each)).collect();
        let mut sharers: BTreeMap<Span, usize> = BTreeMap::new();
        for &span in suspects.iter().flatten() {
            *sharers.entry(span).or_default() += 1;
        }
        let mut actions = Vec::new();
        for ((context, mut properties), suspects) in selected.into_iter().zip(&suspects) {
            let share = sharder.action(
                properties
                    .listed
                    .iter()
                    .filter(|each| context.affects(each))
                    .count(),
            );
            let mut assigned = share.checks.into_iter();
            properties
                .listed
                .retain(|each| match context.affects(each) {
                    true => assigned.next() == Some(true),
                    false => share.has_rest,
                });
            // A procedure's statement gets one warning, so one shard sees all its callers.
            let has_suspects = match suspects.iter().any(|span| sharers[span] > 1) {
                true => is_home,
                false => share.has_rest,
            };
            // An importer lets a run stop once it has no more to write, so none need get to the last statement.
            let has_an_end = context.action.atomic || !spec.model.is_generated(context.action);
            let mut work = ActionWork::new(context, properties.listed, scope);
            if share.has_rest {
                work.adopt(properties.unaffected);
            }
            for (lint, is_ours) in [
                (Lint::Hints, share.has_rest),
                (Lint::UseAfterDelete, has_suspects),
                (Lint::Vacuity, share.has_rest && has_an_end),
            ] {
                if is_ours && scope == Scope::Check {
                    work.add_lint(lint);
                }
            }
            if !work.is_empty() {
                actions.push(work);
            }
        }
        Self {
            spec,
            is_home,
            rules: OnceLock::new(),
            actions,
        }
    }

    /// Every shard does this, since none may pass on rules that contradict each other.
    pub fn check_rules(&self) {
        tracing::info!(path = ?self.spec.model.path(), "deciding");
        (self.rules).get_or_init(|| self.spec.check_rules());
    }

    /// Whether its rules contradict each other, or the budget has ended.
    pub fn is_over(&self) -> bool {
        matches!(self.rules.get(), Some(Err(_))) || self.spec.is_over_budget()
    }

    pub fn report(&self) -> Result<SpecReport, Diagnostics> {
        let model = self.spec.model;
        let warning = self.rules.get().cloned().transpose()?.flatten();
        let mut report = SpecReport {
            path: model.path().display().to_string(),
            actions: model.actions.len(),
            warnings: Vec::from_iter(warning.filter(|_| self.is_home)),
            on_demand: (model.actions.iter())
                .filter(|(_, action)| action.on_demand)
                .map(|(_, action)| action.name.clone())
                .collect(),
            ..SpecReport::default()
        };
        let why = match self.spec.is_over_budget() {
            true => Undecided::over_budget(),
            false => Undecided::interrupted(),
        };
        for action in &self.actions {
            action.report(&mut report, &why);
        }
        ids::assign(&mut report);
        self.spec.check_emitted()?;
        Ok(report)
    }
}

/// The actions that the options select, each with its checks.
pub fn selected<'a>(
    spec: &'a SpecContext<'a>,
    scope: Scope,
) -> Vec<(ActionContext<'a>, Properties)> {
    let SpecContext { model, options, .. } = spec;
    let actions = model.actions.iter().map(|(_, action)| action);
    let subjects = actions
        .filter(|action| options.selects_action(action))
        .map(|action| ActionContext::new(spec, action));
    let with_properties = |context: ActionContext<'a>| match scope {
        Scope::Loops => Some((context, Properties::default())),
        Scope::Check => {
            let properties = context.properties();
            (!properties.is_empty() || options.properties.is_empty())
                .then_some((context, properties))
        }
    };
    subjects.filter_map(with_properties).collect()
}

/// The statements that may be a use after delete.
fn suspects(context: &ActionContext) -> BTreeSet<Span> {
    let (model, action) = (context.spec.model, context.action);
    let shrinkable = model.shrinkable(action);
    let is_suspect = |stmt: &&Stmt| shrinkable.contains_key(&stmt.id);
    let all = statements(&action.body).into_iter();
    all.filter(is_suspect).map(|stmt| stmt.span).collect()
}
