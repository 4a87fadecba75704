//! The tables of the database, from `db/schema.rb` or else from the migrations.

mod replay;

use std::collections::BTreeMap;
use std::path::Path;

use super::OnDelete;
use crate::import::ruby::{Node, Place, parse_under};
use crate::import::spec::Gap;

#[derive(Default)]
pub struct Schema {
    pub tables: BTreeMap<String, Table>,
    /// Whether a table or a column that is not here doesn't exist.
    pub is_complete: bool,
}

#[derive(Clone, Default)]
pub struct Table {
    /// The name of the primary key, if it is one column.
    pub key: Option<String>,
    pub columns: Vec<TableColumn>,
    pub unique_indexes: Vec<Index>,
    pub foreign_keys: Vec<ForeignKey>,
}

#[derive(Clone)]
pub struct TableColumn {
    pub name: String,
    pub place: Place,
    pub is_boolean: bool,
    pub is_not_null: bool,
    pub default: Option<Node>,
}

#[derive(Clone)]
pub struct Index {
    pub name: String,
    pub place: Place,
    pub columns: Vec<String>,
    pub is_partial: bool,
    /// Whether two NULLs count as the same.
    pub counts_nulls: bool,
}

#[derive(Clone)]
pub struct ForeignKey {
    pub place: Place,
    pub column: String,
    pub to_table: String,
    pub on_delete: OnDelete,
}

impl Schema {
    pub fn read(root: &Path, gaps: &mut Vec<Gap>) -> Self {
        let mut files = parse_under(root, "db/schema.rb", gaps);
        let is_complete = !files.is_empty();
        if !is_complete {
            files = parse_under(root, "db/migrate", gaps);
            // `10_a.rb` runs after `9_b.rb`.
            files.sort_by_key(|file| {
                let name = file.place.file.rsplit('/').next().unwrap_or_default();
                name.split('_')
                    .next()
                    .and_then(|version| version.parse::<u64>().ok())
            });
            if root.join("db/structure.sql").exists() {
                gaps.push(Gap::new(
                    &Place::top_of("db/structure.sql"),
                    "a schema in SQL",
                ));
            }
        }
        let tables = replay::tables(&files, gaps);
        Self {
            is_complete: is_complete && !tables.is_empty(),
            tables,
        }
    }
}

impl Table {
    pub fn column(&self, name: &str) -> Option<&TableColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    fn column_mut(&mut self, name: &str) -> Option<&mut TableColumn> {
        self.columns.iter_mut().find(|column| column.name == name)
    }

    fn remove_column(&mut self, name: &str) {
        self.columns.retain(|column| column.name != name);
        self.unique_indexes
            .retain(|index| index.columns.iter().all(|each| each != name));
        self.foreign_keys.retain(|key| key.column != name);
    }

    fn rename_column(&mut self, old: &str, new: &str) {
        let names = (self.columns.iter_mut().map(|column| &mut column.name))
            .chain(
                self.unique_indexes
                    .iter_mut()
                    .flat_map(|index| &mut index.columns),
            )
            .chain(self.foreign_keys.iter_mut().map(|key| &mut key.column));
        names
            .filter(|name| *name == old)
            .for_each(|name| new.clone_into(name));
    }
}
