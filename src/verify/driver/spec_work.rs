//! What one shard has to do for one spec, and what has come of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::action_work::{ActionWork, Lint};
use super::shard::Dealer;
use crate::findings::{Scope, SpecReport, Warning};
use crate::model::{Stmt, statements};
use crate::source::{Diagnostics, FileId, Span};
use crate::verify::action::{Agenda, Subject};
use crate::verify::{Session, ids, vacuity};

pub struct SpecWork<'a> {
    session: &'a Session<'a>,
    /// Whether this shard reports what belongs to no single action.
    is_home: bool,
    rules: OnceLock<Result<Option<Warning>, Diagnostics>>,
    pub actions: Vec<ActionWork<'a>>,
}

impl<'a> SpecWork<'a> {
    pub fn new(session: &'a Session<'a>, scope: Scope, dealer: &mut Dealer) -> Self {
        let is_home = dealer.spec();
        let selected = selected(session, scope);
        let suspects: Vec<_> = selected.iter().map(|(each, _)| suspects(each)).collect();
        let mut sharers: BTreeMap<Span, usize> = BTreeMap::new();
        for &span in suspects.iter().flatten() {
            *sharers.entry(span).or_default() += 1;
        }
        let mut actions = Vec::new();
        for ((subject, mut agenda), suspects) in selected.into_iter().zip(&suspects) {
            let hand = dealer.action(agenda.items.iter().filter(|item| item.is_affected).count());
            let mut dealt = hand.checks.into_iter();
            agenda.items.retain(|item| match item.is_affected {
                true => dealt.next() == Some(true),
                false => hand.has_rest,
            });
            // A procedure's statement gets one warning, so one shard sees all its callers.
            let has_suspects = match suspects.iter().any(|span| sharers[span] > 1) {
                true => is_home,
                false => hand.has_rest,
            };
            let mut work = ActionWork::new(subject, agenda.items);
            if hand.has_rest {
                work.adopt(agenda.unaffected);
            }
            for (lint, is_ours) in [
                (Lint::Hints, hand.has_rest),
                (Lint::UseAfterDelete, has_suspects),
                (Lint::Vacuity, hand.has_rest),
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
            session,
            is_home,
            rules: OnceLock::new(),
            actions,
        }
    }

    /// Every shard does this, since none may pass on rules that contradict each other.
    pub fn check_rules(&self) {
        tracing::info!(path = ?self.session.model.sources.path(FileId(0)), "deciding");
        (self.rules).get_or_init(|| vacuity::check_rules(self.session));
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.rules.get(), Some(Err(_)))
    }

    pub fn report(&self) -> Result<SpecReport, Diagnostics> {
        let model = self.session.model;
        let warning = self.rules.get().cloned().transpose()?.flatten();
        let mut report = SpecReport {
            path: model.sources.path(FileId(0)).display().to_string(),
            actions: model.actions.len(),
            warnings: Vec::from_iter(warning.filter(|_| self.is_home)),
            on_demand: (model.actions.iter())
                .filter(|(_, action)| action.on_demand)
                .map(|(_, action)| action.name.clone())
                .collect(),
            ..SpecReport::default()
        };
        for action in &self.actions {
            action.report(&mut report);
        }
        ids::assign(&mut report);
        self.session.emitter.finish()?;
        Ok(report)
    }
}

/// The actions that the options select, each with its checks.
pub fn selected<'a>(session: &'a Session<'a>, scope: Scope) -> Vec<(Subject<'a>, Agenda)> {
    let Session { model, options, .. } = session;
    let actions = model.actions.iter().map(|(_, action)| action);
    let subjects = actions
        .filter(|action| options.selects_action(action))
        .map(|action| Subject::new(session, action));
    let with_agenda = |subject: Subject<'a>| match scope {
        Scope::Loops => Some((subject, Agenda::default())),
        Scope::Check => {
            let agenda = subject.agenda();
            (!agenda.is_empty() || options.properties.is_empty()).then_some((subject, agenda))
        }
    };
    subjects.filter_map(with_agenda).collect()
}

/// The statements that may be a use after delete.
fn suspects(subject: &Subject) -> BTreeSet<Span> {
    let (model, action) = (subject.session.model, subject.action);
    let is_suspect = |stmt: &&Stmt| !model.shrinkable(action, stmt).is_empty();
    let all = statements(&action.body).into_iter();
    all.filter(is_suspect).map(|stmt| stmt.span).collect()
}
