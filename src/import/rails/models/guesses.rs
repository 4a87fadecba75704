//! Rules that the code seems to mean, and that nothing states.

use std::collections::BTreeSet;

use super::columns::TIMESTAMPS;
use super::description::{Described, Macro};
use super::{Builder, Role, RuleKind};
use crate::import::inflect::underscore;
use crate::import::inventory::Ground;
use crate::import::place::Place;
use crate::import::rails::clues::{Among, Lookup};
use crate::import::ruby::{Sym, sym};
use crate::model::{EntityId, FieldId};

/// Rows that belong to different users refer to each other all the time.
const NO_OWNER: &str = "User";

/// Columns that tell one row from the others that have its keys.
const IDENTIFIERS: [&str; 5] = ["email", "email_address", "slug", "username", "login"];
/// These do where a row has nothing else, as a tag.
const LABELS: [&str; 3] = ["name", "title", "label"];

pub struct Guess {
    pub name: String,
    pub entity: EntityId,
    pub place: Place,
    pub ground: Ground,
    pub columns: Vec<Sym>,
    pub kind: GuessKind,
}

pub enum GuessKind {
    Unique,
    /// A row has the same owner as the row that its link leads to.
    SameOwner {
        link: FieldId,
        own: FieldId,
        other: FieldId,
    },
}

impl Builder<'_> {
    pub(super) fn add_guesses(&mut self, lookups: &[Lookup]) {
        let all = self.described.clone().into_iter();
        let kept = Vec::from_iter(all.filter(|it| !it.1.is_history));
        for &(entity, model) in &kept {
            self.guess_from_keys(entity, model);
        }
        for lookup in lookups {
            if let Some((entity, columns)) = self.looked_up(lookup) {
                let place = self.machine.sources.place(lookup.line);
                self.guess_unique(entity, &columns, place, Ground::Lookup);
            }
        }
        for each in kept.iter().flat_map(|it| &it.1.associations) {
            if let Some((middle, keys)) = &each.joins
                && let Some(entity) = self.entity_of(middle)
            {
                let place = self.machine.sources.place(each.at.line());
                let columns = Vec::from_iter(keys.iter().map(|it| sym(it)));
                self.guess_unique(entity, &columns, place, Ground::Through);
            }
        }
        for entity in BTreeSet::from_iter(kept.iter().map(|it| self.models.root(it.0))) {
            self.guess_owners(entity);
        }
    }

    fn guess_from_keys(&mut self, entity: EntityId, model: &Described) {
        let columns = &self.models.table(entity).columns;
        let keys = columns
            .iter()
            .filter(|it| matches!(it.1.role, Role::Key(..)));
        let keys = Vec::from_iter(keys.map(|it| *it.0));
        let rest = columns.iter().filter(|(name, column)| {
            !matches!(column.role, Role::Id | Role::Key(..) | Role::KeyType(_))
                && !TIMESTAMPS.contains(&&*name.text())
        });
        let rest = Vec::from_iter(rest.map(|it| *it.0));
        let Some(class) = model.class else { return };
        let place = self.machine.sources.place(self.machine.classes[class].line);
        let root = self.models.root(entity);
        if keys.len() > 1 && rest.is_empty() {
            self.guess_unique(root, &keys, place.clone(), Ground::OnlyKeys);
        }
        for &name in &rest {
            let is_among = |names: &[&str]| names.contains(&&*name.text());
            if is_among(&IDENTIFIERS) || rest.len() == 1 && is_among(&LABELS) {
                let columns = [&keys[..], &[name]].concat();
                self.guess_unique(root, &columns, place.clone(), Ground::Identifier);
            }
        }
    }

    /// The model that a lookup is on, and the columns that it goes by.
    fn looked_up(&mut self, lookup: &Lookup) -> Option<(EntityId, Vec<Sym>)> {
        let classes = &self.machine.classes;
        let is_here = |model: &Described| {
            (model.class).is_some_and(|it| classes[it].line.file == lookup.line.file)
        };
        let all = self.described.iter();
        let (found, key): (Vec<_>, _) = match &lookup.among {
            Among::Own => (all.filter(|it| is_here(it.1)).copied().collect(), None),
            Among::Model(name) => {
                let is_it =
                    |class| classes[class].name.text().rsplit("::").next() == Some(name.as_str());
                (
                    all.filter(|it| it.1.class.is_some_and(is_it))
                        .copied()
                        .collect(),
                    None,
                )
            }
            Among::Association(name) => {
                let named =
                    all.flat_map(|it| it.1.associations.iter().map(|each| (is_here(it.1), each)));
                let named = Vec::from_iter(named.filter(|it| it.1.name == *name));
                let is_any_here = named.iter().any(|it| it.0);
                let mut meant = named
                    .into_iter()
                    .filter(|it| it.0 == is_any_here)
                    .map(|it| it.1);
                let first = meant
                    .next()
                    .filter(|it| it.kind == Macro::HasMany && !it.is_through)?;
                if meant.any(|it| {
                    (&it.targets, &it.foreign_key) != (&first.targets, &first.foreign_key)
                }) {
                    return None;
                }
                let is_it = |class| first.targets.iter().any(|it| classes[class].name.is(it));
                let targets = self
                    .described
                    .iter()
                    .filter(|it| it.1.class.is_some_and(is_it));
                (
                    targets.copied().collect(),
                    Some(first.foreign_key.as_ref()?),
                )
            }
        };
        let [(entity, model)] = found[..] else {
            return None;
        };
        let columns = lookup.names.iter().map(|name| {
            let association = model.associations.iter().rfind(|it| it.name == *name);
            association.map_or(Some(name), |it| it.foreign_key.as_ref())
        });
        let columns = columns.chain(key.map(Some)).map(|it| Some(sym(it?)));
        Some((entity, columns.collect::<Option<_>>()?))
    }

    fn guess_unique(&mut self, entity: EntityId, given: &[Sym], place: Place, ground: Ground) {
        let (models, table) = (&self.models, self.models.table(entity));
        let is_implied = |columns: &[Sym]| {
            columns
                .iter()
                .all(|name| match table.columns.get(name).map(|it| &it.role) {
                    Some(Role::KeyType(key)) => given.contains(key),
                    _ => given.contains(name),
                })
        };
        let is_ours = |other| models.root(other) == models.root(entity);
        let is_stated = table.indexes.iter().any(|it| is_implied(&it.columns))
            || models.rules.iter().any(|rule| match &rule.kind {
                RuleKind::Unique { columns, .. } => is_ours(rule.entity) && is_implied(columns),
                _ => false,
            })
            || (models.guesses.iter()).any(|it| is_ours(it.entity) && is_implied(&it.columns));
        let own = table.columns.iter().filter(|it| given.contains(it.0));
        // The spec can't tell apart the values that an enum doesn't list.
        let own = Vec::from_iter(
            own.filter(|it| !matches!(it.1.role, Role::Enum(..)))
                .map(|it| *it.0),
        );
        if !is_stated
            && given.iter().all(|it| own.contains(it))
            && let Some((columns, name)) = self.keep_all(entity, &own).filter(|it| !it.0.is_empty())
        {
            self.models.guesses.push(Guess {
                name: format!("{name}.unique"),
                entity,
                place,
                ground,
                columns,
                kind: GuessKind::Unique,
            });
        }
    }

    /// Each plain key of a table: its column, its field and the table that it leads to.
    fn plain_keys(&self, table: EntityId) -> Vec<(Sym, FieldId, EntityId)> {
        let columns = self.models.table(table).columns.iter();
        let keys = columns.filter_map(|(&name, column)| match column.role {
            Role::Key(Some(field), None) => Some((
                name,
                field,
                self.models.root(*self.models.targets(field).first()?),
            )),
            _ => None,
        });
        keys.collect()
    }

    fn guess_owners(&mut self, entity: EntityId) {
        let keys = self.plain_keys(entity);
        for &(column, own, owner) in &keys {
            let model = self.models.entities[owner].name.clone();
            if model == NO_OWNER || self.models.fields[own].name != underscore(&model) {
                continue;
            }
            for &(through, link, target) in keys.iter().filter(|it| it.2 != owner) {
                let mut theirs = self.plain_keys(target).into_iter();
                let Some((_, other, _)) = theirs.find(|it| (it.0, it.2) == (column, owner)) else {
                    continue;
                };
                let (models, fields) = (&self.models, &self.models.fields);
                let guess = Guess {
                    name: format!(
                        "{}.{}.same_{}",
                        models.entities[entity].name, fields[link].name, fields[own].name
                    ),
                    entity,
                    place: fields[link].place.clone().unwrap_or_default(),
                    ground: Ground::CommonOwner,
                    columns: vec![through, column],
                    kind: GuessKind::SameOwner { link, own, other },
                };
                self.models.guesses.push(guess);
            }
        }
    }
}
