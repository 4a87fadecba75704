//! What a finding says is wrong, and what to do about it.

use super::Scan;
use super::causes::{Cause, Deletion, Lapse, Offence};
use super::rows::entity_of;
use crate::import::inventory::{Ground, Rule, RuleKind};

impl Scan {
    pub(super) fn message(&self, offence: &Offence<'_>) -> String {
        match (&offence.cause, offence.rule) {
            (&Cause::Crash { model, is_on_nil }, _) => {
                let fault = if is_on_nil {
                    "calls a method on nil"
                } else {
                    "raises"
                };
                format!("`{model}` {fault} here when it is destroyed along with another row")
            }
            (Cause::Deletion(deletion), Some(rule)) => self.of_deletion(deletion, rule),
            (_, Some(rule)) => self.of_write(offence, rule),
            (_, None) => format!("This can break `{}`", offence.check.property),
        }
    }

    fn of_deletion(&self, deletion: &Deletion<'_>, rule: &Rule) -> String {
        let class = |entity| self.inventory.class(entity);
        let parent = match deletion.lapse {
            Lapse::Undeclared(None) => self.declared_target(deletion),
            Lapse::Undeclared(Some(it))
            | Lapse::Skipped(it)
            | Lapse::Narrowed(it)
            | Lapse::Deferred(it) => &it.owner,
        };
        let (parent, child, column) = (class(parent), class(&rule.entity), columns(rule));
        let harm = match rule.kind {
            RuleKind::ForeignKey => format!("fails on the foreign key of `{child}`'s {column}"),
            _ => format!("leaves `{child}` rows whose {column} points at nothing"),
        };
        match deletion.lapse {
            Lapse::Undeclared(_) => format!("Destroying {} {harm}", one(parent)),
            Lapse::Skipped(it) => format!(
                "Deleting {} here skips its `{}`, and {harm}",
                one(parent),
                it.name
            ),
            Lapse::Narrowed(it) => format!(
                "Destroying {} misses the rows outside `{}`, and {harm}",
                one(parent),
                it.name
            ),
            Lapse::Deferred(_) => {
                format!("Until its job has run, destroying {} {harm}", one(parent))
            }
        }
    }

    /// The type that the key is declared to lead to, of which the parent may be a subtype.
    pub(super) fn declared_target<'a>(&self, deletion: &Deletion<'a>) -> &'a str {
        let own = entity_of(deletion.parent);
        let declared = deletion
            .key
            .targets
            .iter()
            .find(|it| self.inventory.is_a(own, it));
        declared.map_or(own, String::as_str)
    }

    fn of_write(&self, offence: &Offence<'_>, rule: &Rule) -> String {
        let (class, columns) = (self.inventory.class(&rule.entity), columns(rule));
        let row = one(class);
        match &rule.kind {
            RuleKind::Present if !self.is_stale(offence, rule) => {
                format!("This can leave {row} with no {columns}")
            }
            RuleKind::Present | RuleKind::Resolves => {
                format!("This can leave {row} whose {columns} points at nothing")
            }
            RuleKind::ForeignKey => {
                format!("This can fail on the foreign key of `{class}`'s {columns}")
            }
            RuleKind::NotNull => {
                format!("This can fail, as it writes NULL to `{class}`'s {columns}")
            }
            RuleKind::Unique { .. } => {
                format!("This can leave two `{class}` rows with the same {columns}")
            }
            RuleKind::UniqueIndex => {
                format!("This can fail on the unique index of `{class}`'s {columns}")
            }
            RuleKind::HasOne { owner } => {
                format!(
                    "This can give {} two `{class}` rows, where it `has_one`",
                    one(self.inventory.class(owner))
                )
            }
            RuleKind::Guard {
                parent,
                flag,
                is_set,
            } => {
                let (parent, state) = (one(self.inventory.class(parent)), state(*is_set));
                format!("This can make {row} for {parent} whose `{flag}` is {state}")
            }
            RuleKind::SameOwner => {
                let [link, owner] =
                    [0, 1].map(|index| rule.columns.get(index).map_or("", String::as_str));
                format!("This can leave {row} whose `{link}` leads to a row with another `{owner}`")
            }
        }
    }

    /// Whether the first of a rule's columns ends with a key that points at nothing.
    pub(super) fn is_stale(&self, offence: &Offence<'_>, rule: &Rule) -> bool {
        let field = self
            .inventory
            .first_column(rule)
            .and_then(|it| it.field.as_ref());
        let mut culprits = offence
            .run
            .culprits
            .iter()
            .filter_map(|id| offence.run.row_after(id));
        field.is_some_and(|field| culprits.any(|row| row.is_stale(field)))
    }

    pub(super) fn advice(&self, offence: &Offence<'_>) -> String {
        let (name, file) = (&offence.check.property, Self::RULES);
        let ground = offence
            .rule
            .and_then(|it| it.guessed_from)
            .filter(|_| self.guesses.contains(name));
        if let Some(ground) = ground {
            let why = match ground {
                Ground::OnlyKeys => "the model has nothing but these keys",
                Ground::Identifier => "a column of that name usually tells rows apart",
                Ground::Through => "an association goes through these keys",
                Ground::Lookup => "the code looks a row up by these before it makes one",
                Ground::CommonOwner => "both rows belong to one of the same model",
                Ground::CommonGuard => "most actions that make such a row refuse this",
            };
            return format!(
                "it is a guess, as {why}; in {file}, add `adopt: [{name}]` or `dismiss: [{name}]`"
            );
        }
        let mend = match (&offence.cause, offence.rule.map(|it| &it.kind)) {
            (Cause::Crash { .. }, _) => {
                "skip this where `destroyed_by_association` is set, or reorder the associations"
            }
            (Cause::Deletion(deletion), _) => match deletion.lapse {
                Lapse::Undeclared(Some(_)) => "give this association a `dependent:`",
                Lapse::Undeclared(None) => "give the parent an association with a `dependent:`",
                Lapse::Skipped(_) => "use `destroy`, or remove the dependent rows first",
                Lapse::Narrowed(_) => "put the `dependent:` on an association that has every row",
                Lapse::Deferred(_) => "see that the code copes with such rows meanwhile",
            },
            _ if self.clearing(offence).is_some() => {
                "give the association a `dependent:`, or use `destroy_all`"
            }
            (
                Cause::Write,
                Some(RuleKind::NotNull | RuleKind::UniqueIndex | RuleKind::ForeignKey),
            ) => "validate this before the write, or rescue the error",
            (Cause::Write, _) => "check the rule before this write",
        };
        format!("{mend}; if it is intended, accept it with `--write-baseline`")
    }
}

/// That of a flag where its guard is broken.
pub fn state(must_be_set: bool) -> &'static str {
    if must_be_set { "not set" } else { "set" }
}

/// For example "an `Account`".
fn one(class: &str) -> String {
    let article = if class.starts_with(['A', 'E', 'I', 'O']) {
        "an"
    } else {
        "a"
    };
    format!("{article} `{class}`")
}

pub fn columns(rule: &Rule) -> String {
    joined(Vec::from_iter(
        rule.columns.iter().map(|it| format!("`{it}`")),
    ))
}

/// With commas, and an "and" before the last.
pub fn joined(mut items: Vec<String>) -> String {
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}
