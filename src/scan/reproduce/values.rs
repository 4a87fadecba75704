//! The values of a run, as Ruby.

use std::collections::BTreeMap;

use crate::findings::{Counterexample, Row, Value};
use crate::import::inventory::{Column, ColumnKind, Content, Source};
use crate::scan::Scan;

/// Rows are numbered from here, clear of most that a test database has.
const FIRST_ID: usize = 900_001;
const FIRST_VALUE: usize = 800_000;
const MISSING_ID: usize = 999_999;

/// A key, and Ruby for its value.
pub type Pair = (String, String);

pub struct Values<'a> {
    scan: &'a Scan,
    run: &'a Counterexample,
    /// The text of each opaque value that the code has as a literal.
    literals: BTreeMap<&'a str, &'a str>,
}

impl<'a> Values<'a> {
    pub fn new(scan: &'a Scan, run: &'a Counterexample) -> Self {
        let literals = scan.arguments(run).filter_map(|pair| match pair {
            (Source::Literal(text), Value::Opaque(name)) => Some((name.as_str(), text.as_str())),
            _ => None,
        });
        Self {
            scan,
            run,
            literals: literals.collect(),
        }
    }

    /// With `is_whole`, all that storing the row takes. Otherwise only what the run says of it.
    pub fn columns(&self, row: &Row, is_whole: bool) -> Vec<Pair> {
        let (inventory, mut pairs) = (&self.scan.inventory, BTreeMap::new());
        let Some(table) = inventory.table(&row.entity) else {
            return Vec::new();
        };
        for (name, column) in &table.columns {
            let value = match (&column.content, &column.field) {
                (Content::Class, _)
                    if inventory.root(&row.entity) == Some(&row.entity) && !column.is_not_null =>
                {
                    Some("nil".to_owned())
                }
                (Content::Class, _) => Some(format!("{}.sti_name", inventory.class(&row.entity))),
                (Content::Key(key), Some(field)) => {
                    let target = row.link(field).and_then(|id| self.run.row_before(id));
                    let missing = key.targets.first().filter(|_| row.is_stale(field));
                    if let Some((type_column, entity)) = key
                        .type_column
                        .as_ref()
                        .zip(target.map(|it| &it.entity).or(missing))
                    {
                        pairs.insert(
                            type_column.clone(),
                            format!("{}.polymorphic_name", inventory.class(entity)),
                        );
                    }
                    match target {
                        Some(target) => inventory
                            .referred(key, &target.entity)
                            .and_then(|it| self.identity(target, it)),
                        None if missing.is_some() => Some(sample(&column.kind, MISSING_ID)),
                        // The run made its target, whose id is not known.
                        None if row.link(field).is_some() => None,
                        None => Some("nil".to_owned()),
                    }
                }
                (_, Some(_)) => self.stored(row, column),
                _ if !is_whole => None,
                _ if column.is_identity || table.primary_key.as_ref() == Some(name) => {
                    self.identity(row, name)
                }
                _ => self
                    .identity(row, name)
                    .filter(|_| column.is_not_null && !column.has_default),
            };
            if let Some(value) = value {
                pairs.entry(name.clone()).or_insert(value);
            }
        }
        table
            .columns
            .keys()
            .filter_map(|name| pairs.remove_entry(name))
            .collect()
    }

    pub fn id(&self, row: &Row) -> Option<Pair> {
        let name = self
            .scan
            .inventory
            .table(&row.entity)?
            .primary_key
            .as_ref()?;
        Some((name.clone(), self.identity(row, name)?))
    }

    /// A value for a column that no other row has there.
    fn identity(&self, row: &Row, name: &str) -> Option<String> {
        let column = self.scan.inventory.column(&row.entity, name)?;
        if column.field.is_some() && column.key().is_none() {
            return self.stored(row, column);
        }
        let index = self.run.before.iter().position(|it| it.id == row.id)?;
        Some(sample(&column.kind, FIRST_ID + index))
    }

    fn stored(&self, row: &Row, column: &Column) -> Option<String> {
        let companion = column.companion.as_ref().and_then(|it| row.value(it));
        let is_marked = companion == Some(&Value::Bool(true));
        Some(
            match (row.value(column.field.as_ref()?)?, &column.content) {
                (Value::Bool(false), _) if is_marked => "nil".to_owned(),
                (Value::Bool(truth), _) => truth.to_string(),
                (Value::Opaque(name), _) => self.opaque(name, &column.kind),
                (Value::Enum(label), Content::Enum(members)) => match members.get(label) {
                    Some(text) if column.kind == ColumnKind::Integer => text.clone(),
                    Some(text) => string(text),
                    None => sample(&column.kind, MISSING_ID),
                },
                _ if is_marked || column.is_not_null => string(""),
                _ => "nil".to_owned(),
            },
        )
    }

    fn opaque(&self, name: &str, kind: &ColumnKind) -> String {
        let number = name
            .rsplit('#')
            .next()
            .and_then(|it| it.parse().ok())
            .unwrap_or(0_usize);
        self.literals
            .get(name)
            .map_or_else(|| sample(kind, FIRST_VALUE + number), |text| string(text))
    }

    /// As a request would hold it.
    pub fn argument(&self, value: &Value) -> Option<String> {
        Some(match value {
            Value::Row(id) => as_text(self.id(self.run.row_before(id)?)?.1),
            Value::Opaque(name) => {
                as_text(self.opaque(name, self.kind_of(value).unwrap_or(&ColumnKind::Text)))
            }
            Value::Enum(label) => string(label),
            Value::Bool(truth) => string(if *truth { "1" } else { "0" }),
            Value::Many(members) => format!(
                "[{}]",
                Vec::from_iter(members.iter().filter_map(|it| self.argument(it))).join(", ")
            ),
            Value::None => return None,
        })
    }

    /// `nil` or `""`, if the run writes that into a culprit's column of this name.
    /// Whether a parameter is blank is a choice on the way, and none of the action's arguments.
    pub fn emptied(&self, name: &str, value: &Value) -> Option<String> {
        if !matches!(value, Value::Opaque(_)) {
            return None;
        }
        let mut culprits = self
            .run
            .culprits
            .iter()
            .filter_map(|id| self.run.row_after(id));
        culprits.find_map(|row| {
            let column = self.scan.inventory.column(&row.entity, name)?;
            let new = self.stored(row, column)?;
            let old = self
                .run
                .row_before(&row.id)
                .and_then(|it| self.stored(it, column));
            let is_empty = row.value(column.field.as_ref()?) == Some(&Value::None);
            (is_empty && column.key().is_none() && old.as_ref() != Some(&new)).then_some(new)
        })
    }

    /// That of a column which holds this value.
    fn kind_of(&self, value: &Value) -> Option<&ColumnKind> {
        self.run
            .before
            .iter()
            .chain(&self.run.after)
            .find_map(|row| {
                let mut columns = self.scan.inventory.table(&row.entity)?.columns.values();
                let holds = |it: &&Column| {
                    it.field
                        .as_ref()
                        .is_some_and(|field| row.value(field) == Some(value))
                };
                Some(&columns.find(holds)?.kind)
            })
    }
}

/// Different numbers give different values, where the kind has enough.
fn sample(kind: &ColumnKind, number: usize) -> String {
    match kind {
        ColumnKind::Boolean => "false".to_owned(),
        ColumnKind::Integer | ColumnKind::Number => number.to_string(),
        ColumnKind::Text | ColumnKind::Other => string(&number.to_string()),
        ColumnKind::Time => string(&format!("{}-01-01", 1971 + number % 50)),
        ColumnKind::Uuid => string(&format!("00000000-0000-4000-8000-{number:012}")),
        ColumnKind::Enum(labels) => labels.first().map_or("nil".to_owned(), |it| string(it)),
    }
}

fn as_text(ruby: String) -> String {
    if ruby.starts_with('"') {
        ruby
    } else {
        string(&ruby)
    }
}

/// In single quotes nothing is interpolated, which also suits SQL's double ones.
pub fn string(text: &str) -> String {
    match text
        .chars()
        .all(|c| !c.is_control() && !"\"\\#".contains(c))
    {
        true => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
    }
}

pub fn hash(pairs: &[Pair]) -> String {
    let each = pairs
        .iter()
        .map(|(key, value)| format!("{} => {value}", string(key)));
    format!("{{ {} }}", Vec::from_iter(each).join(", "))
}
