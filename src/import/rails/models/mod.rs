//! The entities and fields of an application, and which column each stands for.

mod columns;
mod description;
mod guesses;
mod links;
mod names;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use description::{Described, Macro, describe};
pub use guesses::{Guess, GuessKind};

use super::clues::Clues;
use crate::import::document::{Document, Entity, Field, Members};
use crate::import::eval::{ClassId, Machine, Value};
use crate::import::inflect::camelize;
use crate::import::place::Place;
use crate::import::ruby::{Sym, sym};
use crate::import::schema::{self, ColumnKind, Schema};
use crate::model::{EntityId, EnumId, FieldId, Table as Ids};
use names::fresh_name;

#[derive(Default)]
pub struct Models {
    pub entities: Ids<EntityId, Entity>,
    pub fields: Ids<FieldId, Field>,
    pub enum_values: Ids<EnumId, String>,
    /// The class that each entity is named after.
    pub classes: Ids<EntityId, ClassId>,
    /// By the entity of all its rows.
    pub tables: IndexMap<EntityId, Table>,
    /// By the class that declares a `has_and_belongs_to_many`, and its name. `true` is forwards.
    pub joins: FxHashMap<(ClassId, Sym), (FieldId, bool)>,
    pub join_tables: Vec<String>,
    pub rules: Vec<Rule>,
    pub guesses: Vec<Guess>,
    pub gaps: Vec<(Place, String)>,
    /// The rules that the spec leaves out.
    pub left_out: Vec<(Place, String)>,
    /// How many were read, and how many were not.
    pub counts: [usize; 2],
    pub association_counts: [usize; 2],
}

pub struct Table {
    pub name: Sym,
    /// The column that `id` reads, unless the key has several.
    pub primary_key: Option<Sym>,
    pub columns: IndexMap<Sym, Column>,
    pub indexes: Vec<Index>,
    /// Those that some rule which is not modelled is about, so that a write to one may be rejected.
    pub guarded: BTreeSet<Sym>,
    /// Whether something that is not modelled may reject a delete.
    pub may_restrict: bool,
    /// What may write when its rows change.
    pub gaps: Vec<(Place, String)>,
}

#[derive(Clone)]
pub struct Column {
    pub kind: ColumnKind,
    pub default: Option<schema::Default>,
    pub is_not_null: bool,
    /// The name of its constraint, if a breach is a finding.
    pub not_null_name: Option<Sym>,
    /// Whether keys refer to it.
    pub is_identity: bool,
    pub role: Role,
    /// For a key, a plain column that gets its bare value at each write.
    pub mirror: Option<Box<Column>>,
    /// Whether the code reads the mirror, as it does where a polymorphic key has no field.
    pub is_bare: bool,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// The spec leaves it out.
    Plain,
    Id,
    /// The class, in single-table inheritance.
    Type,
    /// With the column for its target's class, if it is polymorphic.
    Key(Option<FieldId>, Option<Sym>),
    /// With the column for the id.
    KeyType(Sym),
    /// With the field that says that it is blank but not NULL.
    Value(FieldId, Option<FieldId>),
    /// With the field that says that it is NULL.
    Bool(FieldId, Option<FieldId>),
    Enum(FieldId, Vec<Member>),
}

/// What an enum makes of a value that is none of its own, and the label of the member that stands for those.
pub const INVALID: &str = "%invalid";

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub label: Sym,
    /// What the database holds, as text.
    pub stored: Sym,
    pub id: EnumId,
}

#[derive(Clone)]
pub struct Index {
    /// Of its constraint.
    pub name: String,
    pub source: schema::UniqueIndex,
    pub columns: Vec<Sym>,
    /// Whether the spec has all its columns.
    pub is_modelled: bool,
    /// Whether a breach is a finding. One that depends on strings or numbers is not.
    pub is_reported: bool,
}

pub struct Rule {
    pub name: String,
    pub entity: EntityId,
    pub place: Place,
    pub kind: RuleKind,
    /// The number of the validation whose condition it has.
    pub condition: Option<i64>,
}

#[derive(Clone, PartialEq)]
pub enum RuleKind {
    Present(FieldId),
    Unique {
        columns: Vec<Sym>,
        allows_nil: bool,
        allows_blank: bool,
    },
    /// At most one row of the entity refers by this field to any of that one.
    HasOne(FieldId, EntityId),
}

/// The columns of a key: its id, and its type if it is polymorphic.
#[derive(Clone, Copy)]
pub struct KeyColumns(pub Sym, pub Option<Sym>);

impl KeyColumns {
    fn include(self, columns: &[Sym]) -> bool {
        (columns.iter()).all(|&it| it == self.0 || Some(it) == self.1)
    }

    /// Whether an index keeps two rows from having the same key.
    pub fn are_unique_in(self, table: &Table) -> bool {
        (table.indexes.iter()).any(|index| index.source.keeps_apart(|it| self.include(&[sym(it)])))
    }

    /// Whether a validation says that no two rows have.
    pub fn are_unique_by(self, rule: &Rule) -> bool {
        matches!(&rule.kind, RuleKind::Unique { columns, .. } if rule.condition.is_none() && self.include(columns))
    }
}

impl Column {
    pub fn as_read(&self) -> &Self {
        (self.mirror.as_deref().filter(|_| self.is_bare)).unwrap_or(self)
    }

    pub fn and_its_mirror(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.mirror.as_deref())
    }
}

impl Member {
    pub fn is_listed(&self) -> bool {
        !self.label.is(INVALID)
    }

    pub fn value(&self) -> Value {
        match self.is_listed() {
            true => Value::Str(self.label),
            false => Value::Sym(self.label),
        }
    }
}

impl Role {
    pub fn has_unlisted_value(&self) -> bool {
        matches!(self, Self::Enum(_, members) if !members.iter().all(Member::is_listed))
    }

    pub fn companion(&self) -> Option<FieldId> {
        match *self {
            Self::Value(_, companion) | Self::Bool(_, companion) => companion,
            _ => None,
        }
    }

    pub fn field(&self) -> Option<FieldId> {
        match *self {
            Self::Key(field, _) => field,
            Self::Value(field, _) | Self::Bool(field, _) | Self::Enum(field, _) => Some(field),
            Self::Plain | Self::Id | Self::Type | Self::KeyType(_) => None,
        }
    }
}

/// What building needs besides what it has built.
struct Builder<'a> {
    machine: &'a mut Machine,
    schema: &'a Schema,
    /// Each with its entity.
    described: Vec<(EntityId, &'a Described)>,
    models: Models,
}

/// `found` are the targets of polymorphic keys that the code has shown, by table and column.
/// An enum is among them if the code may give it none of its values.
pub fn build(
    machine: &mut Machine,
    schema: &Schema,
    described: &[Described],
    found: &BTreeSet<(EntityId, Sym, EntityId)>,
    clues: Option<&Clues>,
) -> Models {
    let mut builder = Builder {
        machine,
        schema,
        described: Vec::new(),
        models: Models::default(),
    };
    let mut names = BTreeSet::new();
    for model in described {
        builder.add_entity(model, &mut names);
    }
    let (keys, bare) = builder.read_links(found);
    let natural = builder.free_natural_keys();
    builder.add_mirrors(&[bare.undeclared, natural].concat());
    builder.read_columns();
    // These come after the rules, which are then named after their keys.
    builder.add_mirrors(&bare.of_macros);
    (found.iter()).for_each(|&(table, column, _)| builder.add_unlisted_value(table, column));
    builder.name_inverses();
    builder.add_has_one_rules(&keys);
    if let Some(clues) = clues {
        builder.keep_named(&clues.columns);
        builder.add_guesses(&clues.lookups);
    }
    builder.models
}

impl Models {
    /// With no rules or actions.
    pub fn document(&self) -> Document {
        Document {
            entities: self.entities.clone(),
            fields: self.fields.clone(),
            enum_values: self.enum_values.clone(),
            ..Document::default()
        }
    }

    pub fn is_part_of_unique(&self, table: EntityId, column: Sym) -> bool {
        let has_it = |rule: &Rule| matches!(&rule.kind, RuleKind::Unique { columns, .. } if columns.contains(&column));
        (self.table(table).indexes.iter()).any(|it| it.is_modelled && it.columns.contains(&column))
            || (self.rules.iter()).any(|it| self.root(it.entity) == table && has_it(it))
    }

    pub fn lineage(&self, entity: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(Some(entity), |&it| self.entities[it].extends)
    }

    pub fn root(&self, entity: EntityId) -> EntityId {
        self.lineage(entity).last().unwrap_or(entity)
    }

    pub fn table(&self, entity: EntityId) -> &Table {
        &self.tables[&self.root(entity)]
    }

    pub fn tables_with_ids(&self) -> usize {
        let has_id = |table: &&Table| table.columns.values().any(|it| it.role == Role::Id);
        self.tables.values().filter(has_id).count()
    }

    pub fn table_named(&self, name: &str) -> Option<EntityId> {
        self.tables
            .iter()
            .find(|it| it.1.name.is(name))
            .map(|it| *it.0)
    }

    pub fn targets(&self, field: FieldId) -> &[EntityId] {
        match &self.fields[field].ty.members {
            Members::Rows(targets) => targets,
            _ => &[],
        }
    }

    /// An entity and its subtypes.
    pub fn family(&self, entity: EntityId) -> Vec<EntityId> {
        self.entities
            .ids()
            .filter(|&it| self.lineage(it).any(|up| up == entity))
            .collect()
    }

    pub fn not_null_name(&self, entity: EntityId, field: FieldId) -> String {
        format!(
            "{}.{}.not_null",
            self.entities[entity].name, self.fields[field].name
        )
    }

    /// The constraints on these tables that depend on strings and numbers, which a spec chooses freely.
    pub fn excused(&self, written: &BTreeSet<Sym>) -> Vec<String> {
        let mut names = Vec::new();
        for (&entity, table) in self.tables.iter().filter(|it| written.contains(&it.1.name)) {
            let required = (table.columns.values())
                .flat_map(Column::and_its_mirror)
                .filter(|it| it.is_not_null && matches!(it.role, Role::Value(..) | Role::Enum(..)));
            names.extend(
                required
                    .filter_map(|it| it.role.field())
                    .map(|field| self.not_null_name(entity, field)),
            );
            names.extend(
                table
                    .indexes
                    .iter()
                    .filter(|it| it.is_modelled && !it.is_reported)
                    .map(|it| it.name.clone()),
            );
        }
        names
    }
}

impl<'a> Builder<'a> {
    /// Classes that share a table share an entity, unless a column tells their rows apart.
    fn add_entity(&mut self, model: &'a Described, names: &mut BTreeSet<String>) {
        let Some(class) = model.class else { return };
        let source = self.schema.tables.get(&model.table);
        let above = self
            .machine
            .classes
            .lineage(class)
            .skip(1)
            .find_map(|up| self.described.iter().find(|it| it.1.class == Some(up)));
        let parent = above.filter(|it| it.1.table == model.table).map(|it| it.0);
        let type_column = model
            .inheritance_column
            .as_ref()
            .filter(|&name| source.is_some_and(|it| it.column(name).is_some()));
        let shared = self
            .models
            .table_named(&model.table)
            .filter(|_| parent.is_none() || type_column.is_none());
        let entity = shared.unwrap_or_else(|| {
            let mut name = self.machine.classes[class].name.text().to_string();
            if name.is_empty() {
                // `Class.new` has made it, and no constant names it.
                name = format!(
                    "Anonymous{}",
                    camelize(&model.table.replace(|c: char| !c.is_alphanumeric(), "_"))
                );
            }
            self.models.classes.push(class);
            self.models.entities.push(Entity {
                name: fresh_name(names, ["", "_"].map(|joint| name.replace("::", joint))),
                extends: parent,
            })
        });
        self.machine.classes[class].entity = Some(entity);
        self.described.push((entity, model));
        self.models.counts[0] += 1;
        if parent.is_none() && shared.is_none() {
            let table = self.table(model, source, type_column);
            self.models.tables.insert(entity, table);
        }
    }

    fn table(
        &self,
        model: &Described,
        source: Option<&schema::Table>,
        type_column: Option<&String>,
    ) -> Table {
        let columns = source.iter().flat_map(|it| &it.columns).map(|column| {
            let role = match Some(&column.name) {
                name if name == model.primary_key.as_ref() => Role::Id,
                name if name == type_column => Role::Type,
                _ => Role::Plain,
            };
            let own = Column {
                kind: column.kind.clone(),
                default: column
                    .default
                    .clone()
                    .or(column.is_generated.then_some(schema::Default::Computed)),
                is_not_null: column.is_not_null,
                not_null_name: None,
                is_identity: role == Role::Id,
                role,
                mirror: None,
                is_bare: false,
                place: column.place.clone(),
            };
            (sym(&column.name), own)
        });
        let gaps = self
            .schema
            .gaps
            .iter()
            .filter(|gap| gap.table.as_ref().is_none_or(|it| *it == model.table));
        let (writing, rejecting): (Vec<_>, Vec<_>) = gaps.partition(|gap| gap.may_write);
        let checked = source
            .iter()
            .flat_map(|it| &it.checks)
            .flat_map(|it| it.condition.columns());
        let columns: IndexMap<_, _> = columns.collect();
        Table {
            name: sym(&model.table),
            primary_key: columns
                .iter()
                .find(|it| it.1.role == Role::Id)
                .map(|it| *it.0),
            guarded: if rejecting.is_empty() {
                checked.map(|it| sym(&it)).collect()
            } else {
                columns.keys().copied().collect()
            },
            columns,
            indexes: Vec::new(),
            may_restrict: false,
            gaps: writing
                .into_iter()
                .map(|gap| (gap.place.clone(), gap.what.clone()))
                .collect(),
        }
    }

    fn entity_of(&mut self, class: &str) -> Option<EntityId> {
        self.machine
            .class_named(class)
            .and_then(|class| self.machine.classes[class].entity)
    }

    /// A model's declarations of one kind, without those that the model above it has too.
    fn own<T: PartialEq>(
        &self,
        model: &'a Described,
        all: fn(&Described) -> &Vec<T>,
    ) -> Vec<&'a T> {
        let above = model
            .class
            .iter()
            .flat_map(|&class| self.machine.classes.lineage(class).skip(1));
        let parent = above.into_iter().find_map(|up| {
            self.described
                .iter()
                .find(|it| it.1.class == Some(up) && it.1.table == model.table)
        });
        all(model)
            .iter()
            .filter(|each| parent.is_none_or(|it| !all(it.1).contains(each)))
            .collect()
    }

    fn column_mut(&mut self, entity: EntityId, name: Sym) -> Option<&mut Column> {
        let root = self.models.root(entity);
        self.models.tables.get_mut(&root)?.columns.get_mut(&name)
    }
}
