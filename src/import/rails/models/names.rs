//! The names of fields and inverses. Baselines and users' rules hold them, so they must not change.

use std::collections::BTreeSet;

use super::description::Macro;
use super::{Builder, Role};
use crate::import::inflect::underscore;
use crate::import::ruby::sym;
use crate::model::{EntityId, FieldId};

/// Takes the first of `wanted` that is free, or else the last with a number.
pub fn fresh_name(
    taken: &mut BTreeSet<String>,
    wanted: impl IntoIterator<Item = String>,
) -> String {
    let wanted: Vec<String> = wanted.into_iter().collect();
    let last = wanted.last().cloned().unwrap_or_default();
    let mut all = wanted
        .into_iter()
        .chain((2..).map(|number| format!("{last}_{number}")));
    all.find(|name| taken.insert(name.clone()))
        .unwrap_or_default()
}

/// Text as a name of the spec language.
pub fn word(text: &str) -> String {
    let word = text.replace(|c: char| !c.is_alphanumeric(), "_");
    match word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        true => word,
        false => format!("_{word}"),
    }
}

impl Builder<'_> {
    /// The columns, fields and inverses that an entity's hierarchy has so far.
    pub(super) fn member_names(&self, entity: EntityId) -> BTreeSet<String> {
        let (models, root) = (&self.models, self.models.root(entity));
        let columns = models
            .table(root)
            .columns
            .iter()
            .filter(|it| !matches!(it.1.role, Role::Key(..) | Role::KeyType(_) | Role::Id));
        let own = models
            .fields
            .iter()
            .filter(|it| it.1.owner == root)
            .map(|it| it.1.name.clone());
        let incoming = models.fields.iter().filter(|it| {
            self.models
                .targets(it.0)
                .iter()
                .any(|&target| models.root(target) == root)
        });
        columns
            .map(|it| it.0.to_string())
            .chain(own)
            .chain(incoming.filter_map(|it| it.1.inverse.clone()))
            .collect()
    }

    pub(super) fn name_inverses(&mut self) {
        let links = self
            .models
            .fields
            .ids()
            .filter(|&it| !self.models.targets(it).is_empty());
        let mut links: Vec<_> = links
            .collect::<Vec<_>>()
            .into_iter()
            .map(|it| (self.declared_inverse(it), it))
            .collect();
        // The names that the application chose are handed out first.
        links.sort_by_key(|it| it.0.is_none());
        for (declared, id) in links {
            let field = &self.models.fields[id];
            let owners = self
                .machine
                .inflections
                .pluralize(&underscore(&self.models.entities[field.owner].name));
            let mut taken = self
                .models
                .targets(id)
                .iter()
                .flat_map(|&each| self.member_names(each))
                .collect();
            let longer = format!("{owners}_as_{}", field.name);
            // The plain name would mislead where an association has it and means other rows.
            let mut associations = self
                .described
                .iter()
                .filter(|it| self.models.targets(id).contains(&it.0))
                .flat_map(|it| &it.1.associations);
            let is_free = associations.all(|it| it.name != owners);
            let wanted = declared
                .into_iter()
                .chain(is_free.then_some(owners))
                .chain([longer]);
            self.models.fields[id].inverse = Some(fresh_name(&mut taken, wanted));
        }
    }

    /// The name of an association that holds exactly the rows that refer to a target.
    fn declared_inverse(&mut self, id: FieldId) -> Option<String> {
        let (owner, targets) = (
            self.models.fields[id].owner,
            self.models.targets(id).to_vec(),
        );
        let models = targets
            .iter()
            .flat_map(|target| self.described.iter().filter(move |it| it.0 == *target));
        let all: Vec<_> = models
            .flat_map(|it| it.1.associations.iter().map(|each| (it.1.class, each)))
            .collect();
        let found = all.into_iter().find(|&(class, each)| {
            let is_back = match each.kind {
                Macro::BelongsTo => false,
                Macro::HasAndBelongsToMany => {
                    class.and_then(|it| self.models.joins.get(&(it, sym(&each.name))))
                        == Some(&(id, false))
                }
                Macro::HasOne | Macro::HasMany => {
                    let column = each
                        .foreign_key
                        .as_ref()
                        .and_then(|it| self.models.table(owner).columns.get(&sym(it)));
                    column.is_some_and(|it| it.role.field() == Some(id))
                }
            };
            is_back
                && !each.is_through
                && !each.is_narrowed
                && each.targets.first().and_then(|it| self.entity_of(it)) == Some(owner)
        });
        found.map(|it| word(&it.1.name))
    }
}
