//! How likely it is that the application has a run which its spec has.

use super::causes::{Cause, Deletion, Lapse, Offence};
use super::rows::entity_of;
use super::{JARS, Scan};
use crate::findings::scan::Confidence;
use crate::findings::{CheckVerdict, SpecReport, Value};
use crate::import::inventory::{Rule, RuleKind, Source};
use crate::model::{Formula, Relation, StmtKind, statements};

impl Scan {
    pub(super) fn confidence(&self, offence: &Offence<'_>, report: &SpecReport) -> Confidence {
        let is_exact = offence.run.approximations.is_empty() && !offence.check.partial;
        let is_confirmed = match &offence.cause {
            _ if self.guesses.contains(&offence.check.property) => {
                return match is_mostly_kept(&offence.check.property, report) && is_exact {
                    true => Confidence::Medium,
                    false => Confidence::Low,
                };
            }
            _ if self.straddled_owner(offence).is_some() => return Confidence::Low,
            Cause::Deletion(Deletion {
                lapse: Lapse::Deferred(_),
                ..
            }) => return Confidence::Low,
            Cause::Deletion(deletion) => {
                let mut witnesses = self.witnesses(offence, deletion);
                self.is_plain_to_see(deletion)
                    && !witnesses.any(|action| self.looks_at_key(action, offence, deletion))
            }
            Cause::Crash { .. } => false,
            Cause::Write => offence
                .rule
                .is_none_or(|rule| self.takes_any_id(offence, rule)),
        };
        match (is_exact, is_confirmed) {
            (true, _) => Confidence::High,
            (false, true) => Confidence::Medium,
            (false, false) => Confidence::Low,
        }
    }

    /// Whether it can't have been there all along, unseen, when a baseline was written without it.
    pub(super) fn shows_change(&self, offence: &Offence<'_>) -> bool {
        let action = self.inventory.actions.get(&offence.check.action);
        let is_steady = action.is_none_or(|it| !it.is_long)
            || matches!(&offence.cause, Cause::Deletion(it) if self.is_plain_to_see(it));
        is_steady && !offence.check.tracking.was_unknown
    }

    /// Whether the source itself shows that no `dependent:` runs.
    fn is_plain_to_see(&self, deletion: &Deletion<'_>) -> bool {
        match deletion.lapse {
            Lapse::Undeclared(_) => true,
            Lapse::Skipped(_) => self.skips_callbacks(deletion.step),
            Lapse::Narrowed(_) | Lapse::Deferred(_) => false,
        }
    }

    /// The actions that show what is done about a key. A long one may lack the parent's callbacks,
    /// which its bare `destroy` has.
    fn witnesses<'a>(
        &'a self,
        offence: &'a Offence<'_>,
        deletion: &'a Deletion<'_>,
    ) -> impl Iterator<Item = &'a String> {
        let (own, actions) = (&offence.check.action, &self.inventory.actions);
        let may_lack_callbacks =
            actions.get(own).is_some_and(|it| it.is_long) && !self.skips_callbacks(deletion.step);
        let bare = actions.iter().filter(move |(_, action)| {
            may_lack_callbacks && action.destroys.as_deref() == Some(entity_of(deletion.parent))
        });
        bare.map(|it| it.0).chain([own])
    }

    /// An action that never reads a key can't be taking care of it, whichever way its branches go.
    fn looks_at_key(&self, action: &str, offence: &Offence<'_>, deletion: &Deletion<'_>) -> bool {
        let model = &self.spec.model;
        let column = offence
            .rule
            .and_then(|rule| self.inventory.first_column(rule));
        let name = column.and_then(|it| it.field.as_ref());
        let action = model.actions.iter().find(|it| it.1.name == action);
        let is_key = |read: &Relation| {
            let Relation::Field(id) = *read else {
                return false;
            };
            let field = &model.fields[id];
            let owner = &model.entities[field.owner].name;
            Some(&field.name) == name && self.inventory.is_a(entity_of(deletion.child), owner)
        };
        action.is_none_or(|(_, action)| {
            statements(&action.body)
                .into_iter()
                .any(|stmt| match &stmt.kind {
                    // Its footprint has every key that leads to its rows.
                    StmtKind::Delete(rows) => model
                        .reads(Some(action), &Formula::Some(rows.clone()))
                        .iter()
                        .any(is_key),
                    StmtKind::Assert(_) | StmtKind::Create { .. } => false,
                    other => model.own_footprint(action, other).reads.iter().any(is_key),
                })
        })
    }

    /// Whether the request gives the id that points at nothing, and no validation looks it up.
    fn takes_any_id(&self, offence: &Offence<'_>, rule: &Rule) -> bool {
        let is_looked_up = |other: &Rule| {
            other.kind == RuleKind::Present
                && other.columns == rule.columns
                && other.entity == rule.entity
        };
        let is_given = |argument: (&Source, &Value)| match argument {
            (Source::Request(path), Value::None) => {
                // The application has put there what a session holds.
                path.split_once('.').is_none_or(|it| !JARS.contains(&it.0))
                    && path.rsplit('.').next() == rule.columns.first().map(String::as_str)
            }
            _ => false,
        };
        rule.kind == RuleKind::Resolves
            && !offence.check.partial
            && !self.inventory.rules.values().any(is_looked_up)
            && self.arguments(offence.run).any(is_given)
    }
}

/// Whether at least as many actions provably keep a guess as break it.
fn is_mostly_kept(guess: &str, report: &SpecReport) -> bool {
    let checks = report.checks.iter().filter(|it| it.property == guess);
    let (kept, broken): (Vec<_>, Vec<_>) =
        checks.partition(|it| it.verdict == CheckVerdict::Proved);
    kept.iter().filter(|it| !it.partial).count() >= broken.len()
}
