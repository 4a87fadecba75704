//! One link for each foreign key column and join table, whoever mentions it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::reader::{Reader, fresh_name, word};
use super::{Link, LinkId, ModelId, OnDelete, Route};
use crate::import::rails::inflect::underscore;
use crate::import::ruby::{Macro, Place, Routine};

/// A column that refers to a row.
pub struct Key {
    pub holder: ModelId,
    /// That of its `belongs_to`.
    pub name: Option<String>,
    pub column: String,
    pub type_column: Option<String>,
}

/// A table that a `has_and_belongs_to_many` keeps its pairs in.
pub struct Join {
    table: String,
    /// The column that refers to the link's owner.
    owner_key: String,
    link: LinkId,
}

impl Reader {
    pub fn link(&mut self, key: &Key, to: &[ModelId], at: &Place) -> Result<LinkId, &'static str> {
        let owner = self.app.root(key.holder);
        let table = self.table(owner);
        let is_missing = table.is_some_and(|table| table.column(&key.column).is_none());
        if key.column == "id" || is_missing && self.schema.is_complete {
            return Err("whose key is not a column of its own");
        }
        let mut links = self.app.model(owner).links.iter().copied();
        let known = links.find(|&link| self.app.link(link).column == key.column);
        let id = known.unwrap_or_else(|| {
            let stem = key.column.strip_suffix("_id").unwrap_or(&key.column);
            self.add_link(Link {
                field: key.name.as_deref().unwrap_or(stem).to_owned(),
                inverse: String::new(),
                column: key.column.clone(),
                type_column: key.type_column.clone(),
                owner,
                targets: Vec::new(),
                is_many: false,
                on_delete: match self.sources[owner.0].is_history {
                    true => OnDelete::Nullify,
                    false => OnDelete::Dangle,
                },
                place: at.clone(),
            })
        });
        self.widen(id, to);
        Ok(id)
    }

    fn add_link(&mut self, mut link: Link) -> LinkId {
        let mut taken = self.member_names(link.owner);
        let columns = self
            .table(link.owner)
            .into_iter()
            .flat_map(|table| &table.columns);
        taken.extend(
            columns
                .map(|it| it.name.clone())
                .filter(|name| *name != link.column),
        );
        let name = word(&link.field);
        link.field = fresh_name(&mut taken, [name.clone(), format!("{name}_row")]);
        let id = LinkId(self.app.links.len());
        self.update(link.owner, |model| model.links.push(id));
        self.app.links.push(link);
        id
    }

    /// Adds targets, and keeps none that another stands for.
    fn widen(&mut self, link: LinkId, more: &[ModelId]) {
        let all: BTreeSet<_> = self
            .app
            .link(link)
            .targets
            .iter()
            .chain(more)
            .copied()
            .collect();
        let is_top = |&id: &ModelId| !self.app.lineage(id).skip(1).any(|up| all.contains(&up));
        self.app.links[link.0].targets = all.iter().copied().filter(is_top).collect();
    }

    pub fn join(&mut self, from: ModelId, to: ModelId, by: &Macro) -> Result<Route, &'static str> {
        let option = |key| by.call.text_option(key).map(str::to_owned);
        let tables = [from, to].map(|id| self.sources[id.0].table.as_str());
        let table = option("join_table").unwrap_or_else(|| join_table(tables));
        let owner_key = option("foreign_key").unwrap_or_else(|| self.usual_key(from));
        if self.sources.iter().any(|source| source.table == table) {
            return Err("whose join table is a model's too");
        }
        if let Some(join) = self.joins.iter().find(|join| join.table == table) {
            let (link, is_forward) = (join.link, join.owner_key == owner_key);
            let (owner, target) = if is_forward { (from, to) } else { (to, from) };
            if self.app.root(owner) != self.app.link(link).owner {
                return Err("whose join table joins other models too");
            }
            self.widen(link, &[target]);
            return Ok(if is_forward {
                Route::Forward(link)
            } else {
                Route::Backward(link)
            });
        }
        let link = self.add_link(Link {
            field: by.call.text_at(0).unwrap_or(&table).to_owned(),
            inverse: String::new(),
            column: String::new(),
            type_column: None,
            owner: self.app.root(from),
            targets: vec![to],
            is_many: true,
            on_delete: OnDelete::Nullify,
            place: by.place.clone(),
        });
        self.joins.push(Join {
            table,
            owner_key,
            link,
        });
        Ok(Route::Forward(link))
    }

    pub fn read_foreign_keys(&mut self) {
        for (name, table) in self.schema.tables.clone() {
            let is_joined = self.joins.iter().any(|join| join.table == name);
            for foreign in table.foreign_keys.iter().filter(|_| !is_joined) {
                let model =
                    |table: &str| self.app.ids().find(|id| self.sources[id.0].table == table);
                let (holder, Some(target)) = (model(&name), model(&foreign.to_table)) else {
                    continue;
                };
                let link = holder.and_then(|holder| {
                    let column = foreign.column.clone();
                    let key = Key {
                        holder,
                        name: None,
                        column,
                        type_column: None,
                    };
                    self.link(&key, &[target], &foreign.place).ok()
                });
                match link {
                    Some(link) => self.app.links[link.0].on_delete = foreign.on_delete,
                    None => {
                        let what = format!("the foreign key `{name}.{}`", foreign.column);
                        match foreign.on_delete {
                            OnDelete::Restrict => {
                                self.skip_on_destroy(target, &foreign.place, what)
                            }
                            _ => self.skip(&foreign.place, what),
                        }
                    }
                }
            }
        }
    }

    /// The columns, fields and inverses that a model's hierarchy has so far.
    fn member_names(&self, id: ModelId) -> BTreeSet<String> {
        let root = self.app.root(id);
        let model = self.app.model(root);
        let is_target = |link: &&Link| link.targets.iter().any(|&each| self.app.is_a(each, root));
        (model.columns.iter().map(|column| &column.name))
            .chain(model.links.iter().map(|&link| &self.app.link(link).field))
            .chain(
                self.app
                    .links
                    .iter()
                    .filter(is_target)
                    .map(|link| &link.inverse),
            )
            .cloned()
            .collect()
    }

    pub fn name_inverses(&mut self) {
        let mut order: Vec<_> = (0..self.app.links.len()).map(LinkId).collect();
        // The names that the application chose are handed out first.
        order.sort_by_cached_key(|&id| self.declared_inverse(id).is_none());
        for id in order {
            let link = self.app.link(id);
            let owners = self
                .config
                .pluralize(&underscore(&self.app.model(link.owner).entity));
            let mut taken = link
                .targets
                .iter()
                .flat_map(|&each| self.member_names(each))
                .collect();
            let longer = format!("{owners}_as_{}", link.field);
            // The plain name would mislead where an association has it and means other rows.
            let is_free = link
                .targets
                .iter()
                .all(|&it| self.app.model(it).association(&owners).is_none());
            let wanted = (self.declared_inverse(id).into_iter())
                .chain(is_free.then_some(owners))
                .chain([longer]);
            self.app.links[id.0].inverse = fresh_name(&mut taken, wanted);
        }
    }

    /// The name of an association that holds exactly the rows that refer to a target.
    fn declared_inverse(&self, id: LinkId) -> Option<String> {
        let link = self.app.link(id);
        let all = link
            .targets
            .iter()
            .flat_map(|&each| &self.app.model(each).associations);
        let all = all.filter(|each| matches!(each.route, Route::Backward(link) if link == id));
        let is_narrowed = |scope: &Rc<Routine>| {
            let mut calls = scope.body.descendants().filter_map(|node| node.as_call());
            calls.any(|call| !matches!(&*call.name, "order" | "includes" | "distinct" | "sql"))
        };
        let mut whole =
            all.filter(|it| it.targets == [link.owner] && !it.scope.iter().any(is_narrowed));
        whole.next().map(|each| word(&each.name))
    }
}

/// Both names in order, with a prefix that they share written once.
fn join_table(mut tables: [&str; 2]) -> String {
    tables.sort_unstable();
    let [first, second] = tables;
    let mut prefixes = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let rest = prefixes.find_map(|prefix| second.strip_prefix(prefix));
    format!("{first}_{}", rest.unwrap_or(second))
}
