//! Runs the statements that schemas and migrations are written in.

use std::collections::BTreeMap;

use super::{ForeignKey, Index, Table, TableColumn};
use crate::import::rails::app::OnDelete;
use crate::import::rails::inflect::{pluralize, singularize};
use crate::import::ruby::{Call, Kind, Node, Place, Routine};
use crate::import::spec::Gap;

/// What `add_index :posts, …` and the like are called in a table's block, as in `t.index …`.
#[rustfmt::skip]
const IN_BLOCK: [(&str, &str); 19] = [
    ("add_column", "column"), ("add_index", "index"), ("add_reference", "references"),
    ("add_belongs_to", "references"), ("add_foreign_key", "foreign_key"),
    ("add_timestamps", "timestamps"), ("add_unique_constraint", "unique_constraint"),
    ("change_column", "change"), ("change_column_null", "change_null"),
    ("change_column_default", "change_default"), ("rename_column", "rename"),
    ("remove_column", "remove_column"), ("remove_columns", "remove"),
    ("remove_reference", "remove_references"), ("remove_belongs_to", "remove_references"),
    ("remove_index", "remove_index"), ("rename_index", "rename_index"),
    ("remove_foreign_key", "remove_foreign_key"), ("remove_timestamps", "remove_timestamps"),
];

pub fn tables(files: &[Node], gaps: &mut Vec<Gap>) -> BTreeMap<String, Table> {
    let mut replay = Replay {
        tables: BTreeMap::new(),
        gaps,
    };
    files.iter().for_each(|file| replay.run(file));
    replay.tables
}

struct Replay<'a> {
    tables: BTreeMap<String, Table>,
    gaps: &'a mut Vec<Gap>,
}

impl Replay<'_> {
    fn run(&mut self, node: &Node) {
        match &node.kind {
            Kind::Def(name, ..) if name != "up" && name != "change" => {}
            Kind::Call(call) if call.name == "down" => {}
            Kind::Call(call) => {
                if self.statement(call, &node.place).is_none() {
                    let what = format!("`{}` in the schema", call.name);
                    self.gaps.push(Gap::new(&node.place, what));
                }
            }
            _ => node.parts().into_iter().for_each(|part| self.run(part)),
        }
    }

    /// `None` if it may change the schema and was not understood.
    fn statement(&mut self, call: &Call, place: &Place) -> Option<()> {
        let name = call.text_at(0);
        match call.name.as_str() {
            "execute" | "revert" | "create_trigger" => return None,
            "create_table" => {
                let key = match (call.option("primary_key"), call.flag("id")) {
                    (Some(key), _) => key.text(),
                    (None, Some(false)) => None,
                    (None, _) => Some("id"),
                };
                let table = Table {
                    key: key.map(str::to_owned),
                    ..Table::default()
                };
                self.tables.insert(name?.to_owned(), table);
                self.block(name?, call.literal_block().map(|block| &**block));
            }
            "change_table" => self.block(name?, call.literal_block().map(|block| &**block)),
            "drop_table" => drop(self.tables.remove(name?)),
            "rename_table" => {
                let (old, new) = (name?, call.text_at(1)?);
                let table = self.tables.remove(old)?;
                self.tables.insert(new.to_owned(), table);
                let keys = self
                    .tables
                    .values_mut()
                    .flat_map(|table| &mut table.foreign_keys);
                (keys.filter(|key| key.to_table == old)).for_each(|key| key.to_table = new.into());
            }
            other => match IN_BLOCK.iter().find(|(long, _)| *long == other) {
                Some((_, short)) => {
                    let call = Call {
                        name: (*short).to_owned(),
                        arguments: call.arguments.get(1..)?.to_vec(),
                        ..call.clone()
                    };
                    // A table that is not known may be a join table, whose columns don't matter.
                    if let Some(table) = self.tables.get_mut(name?) {
                        table.change(name?, &call, place)?;
                    }
                }
                None => call.block.iter().for_each(|block| self.run(block)),
            },
        }
        Some(())
    }

    fn block(&mut self, name: &str, block: Option<&Routine>) {
        let (Some(block), Some(table)) = (block, self.tables.get_mut(name)) else {
            return;
        };
        let is_table = |receiver: &Node| match &receiver.kind {
            Kind::Local(local) => block.params.iter().any(|param| param.name == *local),
            _ => false,
        };
        for node in block.body.descendants() {
            if let Some(call) = node
                .as_call()
                .filter(|call| call.receiver.iter().any(is_table))
                && table.change(name, call, &node.place).is_none()
            {
                let what = format!("`{}` in the table `{name}`", call.name);
                self.gaps.push(Gap::new(&node.place, what));
            }
        }
    }
}

fn some_names(call: &Call) -> Option<Vec<&str>> {
    Some(call.names()).filter(|names| !names.is_empty())
}

impl Table {
    fn change(&mut self, table: &str, call: &Call, place: &Place) -> Option<()> {
        let first = call.text_at(0);
        let options = call
            .arguments
            .last()
            .cloned()
            .unwrap_or_else(|| place.node(Kind::Nil));
        match call.name.as_str() {
            "column" => self.add(
                table,
                first?,
                call.text_at(1).unwrap_or(""),
                &options,
                place,
            ),
            "timestamps" => {
                for name in ["created_at", "updated_at"] {
                    self.add(table, name, "datetime", &options, place);
                }
            }
            "references" | "belongs_to" => {
                for name in some_names(call)? {
                    self.add_reference(table, name, &options, place);
                }
            }
            "index" | "unique_constraint" => {
                if call.name != "index" || call.flag("unique") == Some(true) {
                    self.add_index(table, &some_names(call)?, &options, place);
                }
            }
            "foreign_key" => self.add_foreign_key(first?, None, &options, place),
            "change" => {
                let column = self.column_mut(first?)?;
                column.is_boolean = call.text_at(1) == Some("boolean");
                column.is_not_null = call.flag("null").map_or(column.is_not_null, |null| !null);
                if let Some(default) = call.option("default") {
                    column.default = unless_nil(default);
                }
            }
            "change_null" => {
                self.column_mut(first?)?.is_not_null = !call.arguments.get(1)?.literal_truth()?;
            }
            "change_default" => {
                self.column_mut(first?)?.default =
                    unless_nil(options.get("to").unwrap_or(&options));
            }
            "rename" => self.rename_column(first?, call.text_at(1)?),
            "remove_column" => self.remove_column(first?),
            "remove" => some_names(call)?
                .into_iter()
                .for_each(|name| self.remove_column(name)),
            "remove_references" | "remove_belongs_to" => {
                for name in some_names(call)? {
                    self.remove_column(&format!("{name}_id"));
                    self.remove_column(&format!("{name}_type"));
                }
            }
            "remove_index" => {
                let columns = call
                    .option("column")
                    .map_or_else(|| call.names(), Node::texts);
                self.unique_indexes
                    .retain(|index| match call.text_option("name") {
                        Some(name) => index.name != name,
                        None => index.columns != columns,
                    });
            }
            "rename_index" => {
                for index in self
                    .unique_indexes
                    .iter_mut()
                    .filter(|it| Some(&*it.name) == first)
                {
                    call.text_at(1)?.clone_into(&mut index.name);
                }
            }
            "remove_foreign_key" => {
                let (column, to) = (call.text_option("column"), call.text_option("to_table"));
                let to = first.or(to);
                column.or(to)?;
                self.foreign_keys.retain(|key| match column {
                    Some(column) => key.column != column,
                    None => Some(&*key.to_table) != to,
                });
            }
            "check_constraint" | "exclusion_constraint" => return None,
            "remove_timestamps" | "column_exists?" | "index_exists?" => {}
            "primary_key" => self.key = Some(first?.to_owned()),
            ty => (some_names(call)?.iter())
                .for_each(|name| self.add(table, name, ty, &options, place)),
        }
        Some(())
    }

    fn add(&mut self, table: &str, name: &str, ty: &str, options: &Node, place: &Place) {
        let truth = |key| options.get(key).and_then(Node::literal_truth);
        self.columns.retain(|column| column.name != name);
        self.columns.push(TableColumn {
            name: name.to_owned(),
            place: place.clone(),
            is_boolean: ty == "boolean" && truth("array") != Some(true),
            is_not_null: truth("null") == Some(false),
            // The database computes a column that has `as:`.
            default: options
                .get("default")
                .or(options.get("as"))
                .and_then(unless_nil),
        });
        if let Some(index) = unique_index(options) {
            self.add_index(table, &[name], index, place);
        }
    }

    fn add_reference(&mut self, table: &str, name: &str, options: &Node, place: &Place) {
        let is_on = |option: &&Node| option.literal_truth() == Some(true);
        let (key, ty) = (format!("{name}_id"), format!("{name}_type"));
        self.add(table, &key, "integer", options, place);
        if options.get("polymorphic").filter(is_on).is_some() {
            self.add(table, &ty, "string", &place.node(Kind::Nil), place);
            if let Some(index) = unique_index(options) {
                self.unique_indexes.pop();
                self.add_index(table, &[&ty, &key], index, place);
            }
        }
        if let Some(foreign) = options.get("foreign_key").filter(is_on) {
            let to = foreign.get("to_table").and_then(Node::text);
            let to = to.map_or_else(|| pluralize(name), str::to_owned);
            self.add_foreign_key(&to, Some(&key), foreign, place);
        }
    }

    fn add_index(&mut self, table: &str, columns: &[&str], options: &Node, place: &Place) {
        let usual = || format!("index_{table}_on_{}", columns.join("_and_"));
        let nulls = options.get("nulls_not_distinct");
        self.unique_indexes.push(Index {
            name: options
                .get("name")
                .and_then(Node::text)
                .map_or_else(usual, str::to_owned),
            place: place.clone(),
            columns: columns.iter().map(|&name| name.to_owned()).collect(),
            is_partial: options.get("where").is_some(),
            counts_nulls: nulls.and_then(Node::literal_truth) == Some(true),
        });
    }

    fn add_foreign_key(&mut self, to: &str, column: Option<&str>, options: &Node, place: &Place) {
        let column = options.get("column").and_then(Node::text).or(column);
        self.foreign_keys.push(ForeignKey {
            place: place.clone(),
            column: column.map_or_else(|| format!("{}_id", singularize(to)), str::to_owned),
            to_table: to.to_owned(),
            on_delete: match options.get("on_delete").and_then(Node::text) {
                Some("cascade") => OnDelete::Cascade,
                Some("nullify") => OnDelete::Nullify,
                _ => OnDelete::Restrict,
            },
        });
    }
}

/// The options in a column's `index: {unique: true}`.
fn unique_index(options: &Node) -> Option<&Node> {
    let index = options.get("index")?;
    index.get("unique")?.literal_truth()?.then_some(index)
}

fn unless_nil(value: &Node) -> Option<Node> {
    (!matches!(value.kind, Kind::Nil)).then(|| value.clone())
}
