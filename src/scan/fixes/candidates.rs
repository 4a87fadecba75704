//! The changes that might mend a finding, the mildest first.

use std::fs;

use crate::findings::Location;
use crate::findings::scan::Remedy;
use crate::import::inventory::{Association, Rule, RuleKind};
use crate::import::{self, Edit};
use crate::scan::Scan;
use crate::scan::causes::{Cause, Deletion, Lapse, Offence};
use crate::scan::rows::entity_of;

/// Each way to delete that skips callbacks, and the way that runs them.
const WITH_CALLBACKS: [(&str, &str); 5] = [
    (":delete_all", ":destroy"),
    (":delete", ":destroy"),
    ("delete_all", "destroy_all"),
    ("delete_by", "destroy_by"),
    ("delete", "destroy"),
];

pub struct Candidate {
    pub edit: Edit,
    pub remedy: Remedy,
    /// It bears on the actions that delete rows of this entity's table,
    pub deleted: Option<String>,
    /// and on those that write rows of this one's.
    pub written: Option<String>,
}

impl Candidate {
    pub fn is_index(&self) -> bool {
        matches!(self.edit, Edit::UniqueIndex { .. })
    }
}

impl Scan {
    pub(super) fn candidates(&self, offence: &Offence<'_>) -> Vec<Candidate> {
        let Some(rule) = offence.rule else {
            return Vec::new();
        };
        match (&offence.cause, &rule.kind) {
            (Cause::Deletion(deletion), _) => self.for_deletion(deletion, rule),
            (_, RuleKind::Unique { .. } | RuleKind::HasOne { .. }) => {
                Vec::from_iter(self.unique_index(rule))
            }
            (_, RuleKind::Present | RuleKind::Resolves) if self.is_stale(offence, rule) => {
                Vec::from_iter(self.foreign_key(rule))
            }
            _ => Vec::new(),
        }
    }

    fn for_deletion(&self, deletion: &Deletion<'_>, rule: &Rule) -> Vec<Candidate> {
        let is_required = self
            .inventory
            .first_column(rule)
            .is_some_and(|it| it.is_not_null)
            || self.inventory.rules.values().any(|it| {
                it.kind == RuleKind::Present
                    && it.columns == rule.columns
                    && self.inventory.is_a(entity_of(deletion.child), &it.entity)
            });
        let choices = ["nullify", "destroy"]
            .into_iter()
            .skip(usize::from(is_required));
        let lines: Vec<_> = match deletion.lapse {
            Lapse::Undeclared(Some(it)) => choices
                .filter_map(|how| self.with_dependent(it, how))
                .collect(),
            Lapse::Undeclared(None) | Lapse::Narrowed(_) => choices
                .filter_map(|how| self.with_association(deletion, rule, how))
                .collect(),
            Lapse::Skipped(_) => Vec::from_iter(self.with_callbacks(&deletion.step.location)),
            Lapse::Deferred(_) => Vec::new(),
        };
        let each = lines.into_iter().map(|(at, new)| Candidate {
            edit: Edit::Line {
                path: at.path.clone().into(),
                line: at.line,
                text: new.clone(),
            },
            remedy: Remedy::Edit {
                old: self.listings.line(&at),
                path: at.path,
                line: at.line,
                new,
            },
            deleted: Some(entity_of(deletion.parent).to_owned()),
            written: None,
        });
        each.collect()
    }

    fn with_dependent(&self, association: &Association, how: &str) -> Option<(Location, String)> {
        let at = self.locate(&association.place);
        let (line, rest) =
            import::end_of_arguments(&fs::read(&at.path).ok()?, at.line, &["has_many", "has_one"])?;
        let at = Location { line, ..at };
        let old = self.listings.line(&at);
        let (head, tail) = old.split_at_checked(old.len().checked_sub(rest)?)?;
        Some((at, format!("{head}, dependent: :{how}{tail}")))
    }

    fn with_association(
        &self,
        deletion: &Deletion<'_>,
        rule: &Rule,
        how: &str,
    ) -> Option<(Location, String)> {
        let (key, column) = (deletion.key, rule.columns.first()?);
        let parent = self.inventory.models.get(self.declared_target(deletion))?;
        let (at, child) = (
            self.locate(&parent.place),
            self.inventory.class(&rule.entity),
        );
        let mut options = vec![
            format!(":{}", key.inverse.as_ref()?),
            format!("class_name: \"{child}\""),
        ];
        options.push(match key.type_column {
            Some(_) => format!(
                "as: :{}",
                self.inventory.first_column(rule)?.field.as_ref()?
            ),
            None => format!("foreign_key: :{column}"),
        });
        options.extend(
            key.referred
                .as_ref()
                .map(|it| format!("primary_key: :{it}")),
        );
        let old = self.listings.line(&at);
        let indent = &old[..old.len() - old.trim_start().len()];
        Some((
            at,
            format!(
                "{old}\n{indent}  has_many {}, dependent: :{how}",
                options.join(", ")
            ),
        ))
    }

    fn with_callbacks(&self, at: &Location) -> Option<(Location, String)> {
        let old = self.listings.line(at);
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let new = WITH_CALLBACKS.into_iter().find_map(|(word, other)| {
            let mut places = old
                .rmatch_indices(word)
                .map(|(start, _)| (&old[..start], &old[start + word.len()..]));
            let (head, tail) = places
                .find(|(head, tail)| !head.ends_with(is_word) && !tail.starts_with(is_word))?;
            Some([head, other, tail].concat())
        })?;
        Some((at.clone(), new))
    }

    /// An index holds of all of a table's rows, so it would say too much for a rule about some.
    fn unique_index(&self, rule: &Rule) -> Option<Candidate> {
        let is_whole =
            !rule.is_conditional && self.inventory.root(&rule.entity) == Some(&rule.entity);
        let table = self.inventory.table(&rule.entity).filter(|_| is_whole)?;
        let types = rule
            .columns
            .iter()
            .filter_map(|it| table.columns.get(it)?.key()?.type_column.as_ref());
        let columns = Vec::from_iter(
            types
                .filter(|it| !rule.columns.contains(it))
                .chain(&rule.columns)
                .cloned(),
        );
        let listed = Vec::from_iter(columns.iter().map(|it| format!(":{it}"))).join(", ");
        Some(Candidate {
            remedy: Remedy::Migration {
                ruby: format!("add_index :{}, [{listed}], unique: true", table.name),
                raises: "ActiveRecord::RecordNotUnique".to_owned(),
            },
            edit: Edit::UniqueIndex {
                table: table.name.clone(),
                columns,
            },
            deleted: None,
            written: Some(rule.entity.clone()),
        })
    }

    fn foreign_key(&self, rule: &Rule) -> Option<Candidate> {
        let key = self
            .inventory
            .first_column(rule)?
            .key()
            .filter(|it| it.type_column.is_none())?;
        let (target, column) = (key.targets.first()?, rule.columns.first()?.clone());
        let [table, to_table] =
            [&rule.entity, target].map(|it| Some(self.inventory.table(it)?.name.clone()));
        let (table, to_table) = (table?, to_table?);
        let to_column = self.inventory.referred(key, target)?.to_owned();
        let referred = if to_column == "id" {
            String::new()
        } else {
            format!(", primary_key: :{to_column}")
        };
        Some(Candidate {
            remedy: Remedy::Migration {
                ruby: format!("add_foreign_key :{table}, :{to_table}, column: :{column}{referred}"),
                raises: "ActiveRecord::InvalidForeignKey".to_owned(),
            },
            edit: Edit::ForeignKey {
                table,
                column,
                to_table,
                to_column,
            },
            deleted: Some(target.clone()),
            written: Some(rule.entity.clone()),
        })
    }
}
