//! A schema as a spec: entities, and constraints that forbid nothing that the database allows.

mod conditions;
mod constraints;
mod entities;
mod files;
mod links;
mod logic;
mod names;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::import::document::{Document, Note};
use crate::import::place::Place;
use crate::import::schema::{Column, Gap, Schema, Table};
use crate::model::{EntityId, EnumId, FieldId};
use crate::source::{Diagnostics, on_deep_stack};

/// A spec that was generated from a database's schema.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SqlImport {
    /// The spec, as YAML.
    pub text: String,
    /// How many it has.
    pub entities: usize,
    /// How many it has.
    pub constraints: usize,
    /// In order of file and line.
    pub left_out: Vec<LeftOut>,
}

/// Something that the database does, and that the spec doesn't say.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// As it was given.
    pub file: PathBuf,
    pub line: u32,
    pub what: String,
    /// Whether it may change rows, as a trigger does. If not, the spec only allows more without it.
    pub may_write: bool,
}

/// Reads the SQL files, in order, and returns the spec of the tables that they declare.
///
/// Nothing is written. `spec_path` is where the spec will be kept, since it names the files from
/// there.
pub fn import_sql(
    files: &[impl AsRef<Path>],
    spec_path: impl AsRef<Path>,
) -> Result<SqlImport, Diagnostics> {
    let files: Vec<&Path> = files.iter().map(AsRef::as_ref).collect();
    let spec_path = spec_path.as_ref();
    on_deep_stack(spec_path, || import(&files, spec_path))
}

fn import(paths: &[&Path], spec_path: &Path) -> Result<SqlImport, Diagnostics> {
    let (schema, files) = files::read(paths, spec_path)?;
    let mut builder = Builder::new(&schema);
    builder.declare_entities();
    builder.declare_fields();
    builder.declare_constraints();
    let Builder {
        mut document,
        mut gaps,
        ..
    } = builder;

    gaps.sort_by_key(|gap| {
        (
            files.get_index_of(&gap.place.file),
            gap.place.line,
            gap.what.clone(),
            !gap.may_write,
        )
    });
    gaps.dedup_by(|later, first| (&later.place, &later.what) == (&first.place, &first.what));
    for (may_write, heading) in [
        (true, "Left out, and may change rows"),
        (false, "Left out, so the spec allows more"),
    ] {
        let items = gaps.iter().filter(|gap| gap.may_write == may_write);
        document.notes.push(Note {
            heading: heading.to_owned(),
            items: items
                .map(|gap| (gap.place.clone(), gap.what.clone()))
                .collect(),
        });
    }
    let left_out = gaps.into_iter().map(|gap| LeftOut {
        file: files.get(&gap.place.file).cloned().unwrap_or_default(),
        line: gap.place.line,
        what: gap.what,
        may_write: gap.may_write,
    });
    Ok(SqlImport {
        text: document.write("coexec import sql", ""),
        entities: document.entities.len(),
        constraints: document.constraints.len(),
        left_out: left_out.collect(),
    })
}

/// How the spec holds a column.
#[derive(Clone, Debug)]
enum Form {
    /// It tells the rows apart, as being a different row does.
    Identity,
    Value(FieldId),
    /// With the value for each label.
    Enum(FieldId, IndexMap<String, EnumId>),
    /// NULL reads as false.
    Bool(FieldId),
    Link(Link),
}

#[derive(Clone, Debug)]
struct Link {
    field: FieldId,
    to: EntityId,
    to_column: String,
    /// A key that matches no row reads as empty, though it is not NULL.
    may_be_stale: bool,
}

/// A table that is an entity.
struct Model<'s> {
    table: &'s Table,
    entity: EntityId,
    /// A column that is not here is left out.
    forms: IndexMap<&'s str, (&'s Column, Form)>,
}

struct Builder<'s> {
    schema: &'s Schema,
    document: Document,
    /// By the name of the table.
    models: IndexMap<&'s str, Model<'s>>,
    gaps: Vec<Gap>,
}

impl<'s> Builder<'s> {
    fn new(schema: &'s Schema) -> Self {
        Self {
            schema,
            document: Document::default(),
            models: IndexMap::new(),
            gaps: schema.gaps.clone(),
        }
    }
}

impl Form {
    fn field(&self) -> Option<FieldId> {
        match self {
            Self::Identity => None,
            Self::Value(field) | Self::Enum(field, _) | Self::Bool(field) => Some(*field),
            Self::Link(link) => Some(link.field),
        }
    }
}

fn left_out(place: &Place, what: String, may_write: bool) -> Gap {
    Gap {
        place: place.clone(),
        table: None,
        what,
        may_write,
    }
}

fn is_entity(table: &Table) -> bool {
    !table.is_view && !table.name.starts_with("sqlite_")
}
