//! Why a run breaks a rule, and so which line to change.

use super::rows::entity_of;
use super::{Scan, in_code};
use crate::findings::{ChangeKind, Check, Counterexample, Location, Step};
use crate::import::inventory::{Association, CALLS_NIL, Dependent, Key, RAISES, Rule, RuleKind};

/// A violated check, with its cause.
pub struct Offence<'a> {
    pub check: &'a Check,
    pub run: &'a Counterexample,
    /// A rule that the team wrote has none.
    pub rule: Option<&'a Rule>,
    pub cause: Cause<'a>,
    pub place: Location,
}

pub enum Cause<'a> {
    /// A callback of this model raises, while a row of it is destroyed as a dependent.
    Crash {
        model: &'a str,
        is_on_nil: bool,
    },
    Deletion(Deletion<'a>),
    Write,
}

/// A parent goes, while a child's key refers to it.
pub struct Deletion<'a> {
    pub parent: &'a str,
    pub child: &'a str,
    pub key: &'a Key,
    pub lapse: Lapse<'a>,
    pub step: &'a Step,
}

#[derive(Clone, Copy)]
pub enum Lapse<'a> {
    /// No association has a `dependent:`.
    Undeclared(Option<&'a Association>),
    /// This one has, and it didn't run.
    Skipped(&'a Association),
    /// This one has, and its scope leaves the child out.
    Narrowed(&'a Association),
    /// This one leaves it to a job.
    Deferred(&'a Association),
}

impl Scan {
    pub(super) fn offence<'a>(&'a self, check: &'a Check, run: &'a Counterexample) -> Offence<'a> {
        let rule = self.inventory.rules.get(&check.property);
        let crash =
            [(RAISES, false), (CALLS_NIL, true)]
                .into_iter()
                .find_map(|(ending, is_on_nil)| {
                    let model = check.property.strip_suffix(ending)?;
                    Some(Cause::Crash { model, is_on_nil })
                });
        let deletion = || Some(Cause::Deletion(self.deletion(rule?, run)?));
        let cause = crash.or_else(deletion).unwrap_or(Cause::Write);
        let place = match &cause {
            Cause::Deletion(deletion) => match deletion.lapse {
                Lapse::Undeclared(None) => self.locate(&deletion.key.place),
                Lapse::Undeclared(Some(it)) | Lapse::Narrowed(it) | Lapse::Deferred(it) => {
                    self.locate(&it.place)
                }
                Lapse::Skipped(_) => in_code(&deletion.step.location),
            },
            _ => {
                let step = self
                    .breaking_write(rule, run)
                    .or_else(|| run.deciding_step(check));
                in_code(step.map_or(&check.location, |step| &step.location))
            }
        };
        Offence {
            check,
            run,
            rule,
            cause,
            place,
        }
    }

    /// The last step that makes a culprit, or writes one of the rule's columns in one.
    fn breaking_write<'a>(&self, rule: Option<&Rule>, run: &'a Counterexample) -> Option<&'a Step> {
        let fields = self.inventory.fields(rule?);
        run.steps.iter().rfind(|step| {
            let mut changes = step
                .changes
                .iter()
                .filter(|it| run.culprits.contains(&it.row));
            changes.any(|change| match &change.kind {
                ChangeKind::Written(field) => fields.contains(&field.as_str()),
                kind => *kind == ChangeKind::Created,
            })
        })
    }

    fn deletion<'a>(&'a self, rule: &Rule, run: &'a Counterexample) -> Option<Deletion<'a>> {
        let column = self
            .inventory
            .first_column(rule)
            .filter(|_| rule.kind.is_about_a_key())?;
        let (key, own) = (column.key()?, column.field.as_ref()?);
        let changes = run
            .steps
            .iter()
            .flat_map(|step| step.changes.iter().map(move |it| (step, it)));
        let (step, child, parent) =
            changes
                .rev()
                .find_map(|(step, change)| match &change.kind {
                    ChangeKind::Stranded { field, target }
                        if field == own
                            && run.culprits.contains(&change.row)
                            && !is_restored(run, step, target) =>
                    {
                        Some((step, change.row.as_str(), target.as_str()))
                    }
                    _ => None,
                })?;
        let is_a = |row, entity| self.inventory.is_a(entity_of(row), entity);
        let all = key.associations.iter();
        let mut fitting =
            Vec::from_iter(all.filter(|it| is_a(parent, &it.owner) && is_a(child, &it.target)));
        fitting.sort_by_key(|it| (it.dependent.is_none(), it.is_narrowed));
        let lapse = match fitting.first() {
            Some(it) if it.dependent == Some(Dependent::DestroyAsync) => Lapse::Deferred(it),
            Some(it) if it.dependent.is_some() => {
                let is_skipped = !it.is_narrowed || self.skips_callbacks(step);
                if is_skipped {
                    Lapse::Skipped(it)
                } else {
                    Lapse::Narrowed(it)
                }
            }
            first => Lapse::Undeclared(first.copied().filter(|it| !it.is_narrowed)),
        };
        Some(Deletion {
            parent,
            child,
            key,
            lapse,
            step,
        })
    }

    /// The association by which a run's line clears a key that must be set, for want of a `dependent:`.
    pub(super) fn clearing<'a>(&'a self, offence: &Offence<'a>) -> Option<&'a Association> {
        let is_needed = |it: &&Rule| matches!(it.kind, RuleKind::NotNull | RuleKind::Present);
        let rule =
            (offence.rule.filter(is_needed)).filter(|_| matches!(offence.cause, Cause::Write))?;
        let line = self.listings.line(&offence.place);
        let is_emptied = |it: &&Association| {
            let mut removals = [".delete", ".clear", " ="].iter();
            it.dependent.is_none()
                && removals.any(|how| line.contains(&format!("{}{how}", it.name)))
        };
        let key = self.inventory.first_column(rule)?.key()?;
        key.associations.iter().find(is_emptied)
    }

    /// Whether a step's line deletes rows without loading them, or the database does.
    pub(super) fn skips_callbacks(&self, step: &Step) -> bool {
        let line = self.listings.line(&step.location).to_lowercase();
        let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| ["delete", "delete_all", "delete_by", "clear"].contains(&word))
            || (step.changes.iter()).any(|it| it.kind == ChangeKind::Deleted { is_cascade: true })
    }
}

/// Whether a rollback has undone the step that deleted a row.
fn is_restored(run: &Counterexample, step: &Step, row: &str) -> bool {
    let is_last = run
        .steps
        .last()
        .is_some_and(|last| std::ptr::eq(last, step));
    run.commits && !is_last && run.row_after(row).is_some()
}
