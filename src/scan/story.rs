//! Tells a run in the application's terms: the rows that matter, and what lasts of each step.

use indexmap::IndexSet;

use super::causes::{Cause, Offence};
use super::rows::entity_of;
use super::wording::{columns, joined};
use super::{Scan, in_code};
use crate::findings::scan::Story;
use crate::findings::{Caveat, Change, ChangeKind, Counterexample, Row, Value};
use crate::import::inventory::{Column, RuleKind};

/// The last ones are told.
const MOST_STEPS: usize = 8;

struct Teller<'a> {
    scan: &'a Scan,
    offence: &'a Offence<'a>,
    run: &'a Counterexample,
    cast: IndexSet<&'a str>,
}

impl Scan {
    pub(super) fn story(&self, offence: &Offence<'_>) -> Story {
        let teller = Teller {
            scan: self,
            offence,
            run: offence.run,
            cast: self.cast(offence),
        };
        let given = offence
            .run
            .before
            .iter()
            .filter(|row| teller.cast.contains(row.id.as_str()));
        let clearing = self.clearing(offence).map(|it| Caveat {
            what: format!(
                "has no `dependent:`, so `{}` clears the keys of rows that it loses",
                it.name
            ),
            location: self.locate(&it.place),
        });
        let refused = offence
            .run
            .refused_write(offence.check)
            .filter(|_| offence.rule.is_some());
        let refused = refused.map(|step| Caveat {
            what: "makes a write that the database refuses".to_owned(),
            location: in_code(&step.location),
        });
        let steps = clearing.into_iter().chain(teller.steps()).chain(refused);
        Story {
            action: offence.check.action.clone(),
            given: given.map(|row| teller.described(row)).collect(),
            steps: steps.collect(),
            outcome: teller.outcome(),
        }
    }

    /// The culprits, the rows that the rule leads to from them, and those whose going takes one along.
    fn cast<'a>(&self, offence: &Offence<'a>) -> IndexSet<&'a str> {
        let run = offence.run;
        let mut cast: IndexSet<_> = run.culprits.iter().map(String::as_str).collect();
        let rows = |id| run.row_before(id).into_iter().chain(run.row_after(id));
        if let Some(rule) = offence.rule {
            if run.refused_write(offence.check).is_some() {
                let all = run
                    .before
                    .iter()
                    .filter(|it| self.inventory.is_a(&it.entity, &rule.entity));
                cast.extend(all.map(|it| it.id.as_str()));
            }
            let fields = self.inventory.fields(rule);
            let culprits = cast.clone().into_iter().flat_map(rows);
            cast.extend(culprits.flat_map(|row| fields.iter().filter_map(|field| row.link(field))));
        } else {
            let changes = run.steps.iter().flat_map(|step| &step.changes);
            cast.extend(changes.map(|change| change.row.as_str()));
        }
        if let Cause::Deletion(deletion) = &offence.cause {
            cast.extend([deletion.parent, deletion.child]);
        }
        let mut next = 0;
        while let Some(&id) = cast.get_index(next) {
            let gone = run.row_before(id).filter(|_| run.row_after(id).is_none());
            let links = gone
                .into_iter()
                .flat_map(|row| row.fields.iter().filter_map(|it| row.link(&it.name)));
            cast.extend(links.filter(|it| run.row_after(it).is_none()));
            next += 1;
        }
        cast
    }

    /// A row's id, with its class as Ruby spells it.
    pub(super) fn named(&self, id: &str) -> String {
        let entity = entity_of(id);
        format!("{}{}", self.inventory.class(entity), &id[entity.len()..])
    }
}

impl Teller<'_> {
    fn columns(&self, row: &Row) -> impl Iterator<Item = (&String, &Column)> {
        self.scan
            .inventory
            .table(&row.entity)
            .into_iter()
            .flat_map(|table| &table.columns)
    }

    fn matters(&self, row: &Row, name: &str, column: &Column) -> bool {
        let Some(field) = &column.field else {
            return false;
        };
        let is_named = match self.offence.rule {
            Some(rule) => {
                rule.columns.iter().any(|it| it == name)
                    && self.scan.inventory.root(&rule.entity)
                        == self.scan.inventory.root(&row.entity)
            }
            None if matches!(self.offence.cause, Cause::Crash { .. }) => false,
            None => self.run.claim.contains(&format!(".{field}")),
        };
        let is_parents = self.offence.rule.is_some_and(|rule| match &rule.kind {
            RuleKind::SameOwner => rule.columns.last().is_some_and(|it| it == name),
            RuleKind::Guard { parent, flag, .. } => {
                flag == name && self.scan.inventory.is_a(&row.entity, parent)
            }
            _ => false,
        });
        is_named || is_parents || row.link(field).is_some_and(|it| self.cast.contains(it))
    }

    fn value(&self, row: &Row, column: &Column) -> String {
        let field = column.field.as_deref().unwrap_or_default();
        let is_marked =
            column.companion.as_ref().and_then(|it| row.value(it)) == Some(&Value::Bool(true));
        match row.value(field) {
            _ if row.is_stale(field) => "an id that no row has".to_owned(),
            Some(Value::Row(id)) => self.scan.named(id),
            Some(Value::Bool(false)) if is_marked => "nil".to_owned(),
            Some(Value::None) if is_marked => "\"\"".to_owned(),
            None | Some(Value::None) => "nil".to_owned(),
            Some(other) => other.to_string(),
        }
    }

    fn described(&self, row: &Row) -> String {
        let shown = self
            .columns(row)
            .filter(|(name, column)| self.matters(row, name, column));
        let shown = Vec::from_iter(
            shown.map(|(name, column)| format!("{name}: {}", self.value(row, column))),
        );
        match shown.is_empty() {
            true => self.scan.named(&row.id),
            false => format!("{} ({})", self.scan.named(&row.id), shown.join(", ")),
        }
    }

    fn steps(&self) -> Vec<Caveat> {
        let (mut told, mut seen) = (Vec::<Caveat>::new(), Vec::new());
        for step in self.run.steps.iter().rev() {
            let changes = step
                .changes
                .iter()
                .filter(|it| self.cast.contains(it.row.as_str()));
            let mut effects = IndexSet::new();
            for change in changes {
                if !seen.contains(&change) {
                    seen.push(change);
                    effects.extend(self.effect(change));
                }
            }
            if !effects.is_empty() {
                let (what, location) = (joined(Vec::from_iter(effects)), in_code(&step.location));
                told.push(Caveat { what, location });
            }
        }
        told.truncate(MOST_STEPS);
        told.reverse();
        told
    }

    /// `None` if it doesn't last, or has no bearing on the rule.
    fn effect(&self, change: &Change) -> Option<String> {
        let (before, after) = (
            self.run.row_before(&change.row),
            self.run.row_after(&change.row),
        );
        let name = self.scan.named(&change.row);
        match &change.kind {
            ChangeKind::Created => Some(format!("creates {}", self.described(after?))),
            ChangeKind::Deleted { .. } if after.is_some() => None,
            ChangeKind::Deleted { is_cascade: false } => Some(format!("deletes {name}")),
            ChangeKind::Deleted { is_cascade: true } => {
                Some(format!("has the database delete {name}"))
            }
            ChangeKind::Written(field) => {
                let (before, after) = (before?, after?);
                let is_it = |column: &Column| {
                    column
                        .field
                        .iter()
                        .chain(&column.companion)
                        .any(|it| it == field)
                };
                let (own, column) = self.columns(after).find(|it| is_it(it.1))?;
                let value = self.value(after, column);
                let matters = self.offence.rule.is_none()
                    || self.matters(after, own, column)
                    || self.matters(before, own, column);
                (matters && value != self.value(before, column))
                    .then(|| format!("sets {name}'s {own} to {value}"))
            }
            ChangeKind::Stranded { target, .. } => {
                let is_refused = !self.run.commits && self.run.row_after(target).is_some();
                is_refused.then(|| format!("tries to delete {}", self.scan.named(target)))
            }
        }
    }

    fn outcome(&self) -> String {
        let named = |id: &String| self.scan.named(id);
        let culprits = joined(self.run.culprits.iter().map(named).collect());
        let rule = match (&self.offence.cause, self.offence.rule) {
            (
                Cause::Crash {
                    is_on_nil: true, ..
                },
                _,
            ) => return "this line raises `NoMethodError`".to_owned(),
            (Cause::Crash { .. }, _) => {
                return "this line raises, and the destroy fails".to_owned();
            }
            (_, Some(rule)) => rule,
            (_, None) if culprits.is_empty() => {
                return format!("`{}` is false", self.offence.check.property);
            }
            (_, None) => {
                return format!("`{}` is false for {culprits}", self.offence.check.property);
            }
        };
        let columns = columns(rule);
        match (&self.offence.cause, &rule.kind) {
            (Cause::Deletion(it), RuleKind::ForeignKey) => {
                format!(
                    "`ActiveRecord::InvalidForeignKey` is raised, as {} still refers to it",
                    self.scan.named(it.child)
                )
            }
            (Cause::Deletion(it), _) => {
                format!(
                    "{} still refers to {}, which is gone",
                    self.scan.named(it.child),
                    self.scan.named(it.parent)
                )
            }
            (_, RuleKind::ForeignKey) => "`ActiveRecord::InvalidForeignKey` is raised".to_owned(),
            (_, RuleKind::NotNull) => "`ActiveRecord::NotNullViolation` is raised".to_owned(),
            (_, RuleKind::UniqueIndex) => "`ActiveRecord::RecordNotUnique` is raised".to_owned(),
            (_, RuleKind::Present) if !self.scan.is_stale(self.offence, rule) => {
                format!("{culprits} is stored with no {columns}")
            }
            (_, RuleKind::Present | RuleKind::Resolves) => {
                format!("the {columns} of {culprits} points at nothing")
            }
            (_, RuleKind::Unique { .. } | RuleKind::HasOne { .. }) => {
                format!("{culprits} have the same {columns}")
            }
            (_, RuleKind::Guard { flag, is_set, .. }) => {
                format!(
                    "the new row is stored, though `{flag}` was {}",
                    super::wording::state(*is_set)
                )
            }
            (_, RuleKind::SameOwner) => format!("{culprits} links rows that have different owners"),
        }
    }
}
