//! What the names in an imported spec stand for in the application.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde::Deserialize;

pub use super::document::Source;
pub use super::place::Place;
use super::rails::Lessons;
pub use super::schema::ColumnKind;

#[derive(Clone, Debug)]
pub struct Inventory {
    /// By entity.
    pub models: IndexMap<String, Model>,
    /// By the entity of all its rows.
    pub tables: IndexMap<String, Table>,
    /// By property, guesses included.
    pub rules: IndexMap<String, Rule>,
    /// The invariants that only say what a name means, each with its entity and that name.
    pub shorthands: BTreeMap<String, (String, String)>,
    pub actions: IndexMap<String, Action>,
    pub is_on_mysql: bool,
    pub lessons: Lessons,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub class: String,
    pub place: Place,
    /// Its own entity, and then those above it.
    pub lineage: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    pub primary_key: Option<String>,
    pub columns: IndexMap<String, Column>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub kind: ColumnKind,
    pub is_not_null: bool,
    pub has_default: bool,
    /// Whether keys refer to it.
    pub is_identity: bool,
    /// The field that stands for it.
    pub field: Option<String>,
    /// The field that tells NULL from blank or from false.
    pub companion: Option<String>,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Plain,
    /// The class, in single-table inheritance.
    Class,
    Key(Key),
    /// What the database holds for each of the spec's values.
    Enum(BTreeMap<String, String>),
}

#[derive(Clone, Debug)]
pub struct Key {
    pub place: Place,
    pub type_column: Option<String>,
    /// The column of its targets that it holds, unless that is their primary key.
    pub referred: Option<String>,
    pub targets: Vec<String>,
    /// A name that is free for an association which leads back along it.
    pub inverse: Option<String>,
    pub associations: Vec<Association>,
}

/// A `has_many` or a `has_one`.
#[derive(Clone, Debug)]
pub struct Association {
    pub owner: String,
    pub target: String,
    pub name: String,
    pub place: Place,
    pub dependent: Option<Dependent>,
    pub is_narrowed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dependent {
    DestroyAsync,
    Nullify,
    /// It deletes its rows or refuses, at once.
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub entity: String,
    pub columns: Vec<String>,
    pub kind: RuleKind,
    /// Whether it holds only of the rows that meet a condition.
    pub is_conditional: bool,
    pub place: Place,
    /// Why it is thought to be a rule, if nothing states it.
    pub guessed_from: Option<Ground>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Resolves,
    ForeignKey,
    NotNull,
    Present,
    /// It leaves out the rows with NULL in any of so many of its first columns.
    Unique {
        nulls_skipped: usize,
        skips_blank: bool,
    },
    UniqueIndex,
    HasOne {
        owner: String,
    },
    /// The second column, here and in the row that the first leads to.
    SameOwner,
    /// A row is made only while the parent that its column leads to has this flag, or lacks it.
    Guard {
        parent: String,
        flag: String,
        is_set: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// The model has nothing but keys.
    OnlyKeys,
    /// A column has the name of one that identifies a row.
    Identifier,
    /// An association goes through it.
    Through,
    /// `find_or_create_by` or its like.
    Lookup,
    /// Both ends of a link belong to one of the same model.
    CommonOwner,
    /// Most of the actions that make such a row test the flag.
    CommonGuard,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub routes: Vec<String>,
    /// The entity, if it is a bare `destroy` and so no way in.
    pub destroys: Option<String>,
    pub is_reached: bool,
    /// Whether it was abridged or cut. Where that happens shifts with changes to other code.
    pub is_long: bool,
    /// In the spec's order.
    pub params: Vec<Source>,
    /// The properties that say that no dependent's callback raises.
    pub crashes: BTreeSet<String>,
}

/// How those properties end.
pub const RAISES: &str = ".destroy.raises";
pub const CALLS_NIL: &str = ".destroy.calls_nil";

/// Whether a gap is only where the steps ran out.
pub fn is_for_length(gap: &str) -> bool {
    gap.contains("too long to follow")
}

impl Inventory {
    pub fn is_a(&self, entity: &str, ancestor: &str) -> bool {
        (self.models.get(entity)).is_some_and(|it| it.lineage.iter().any(|up| up == ancestor))
    }

    /// As Ruby spells it.
    pub fn class<'a>(&'a self, entity: &'a str) -> &'a str {
        self.models.get(entity).map_or(entity, |it| &it.class)
    }

    pub fn root(&self, entity: &str) -> Option<&str> {
        Some(self.models.get(entity)?.lineage.last()?)
    }

    pub fn table(&self, entity: &str) -> Option<&Table> {
        self.tables.get(self.root(entity)?)
    }

    pub fn column(&self, entity: &str, name: &str) -> Option<&Column> {
        self.table(entity)?.columns.get(name)
    }

    pub fn first_column(&self, rule: &Rule) -> Option<&Column> {
        self.column(&rule.entity, rule.columns.first()?)
    }

    /// Those that stand for a rule's columns.
    pub fn fields(&self, rule: &Rule) -> Vec<&str> {
        let columns = (rule.columns.iter()).filter_map(|name| self.column(&rule.entity, name));
        let fields = columns.flat_map(|it| it.field.iter().chain(&it.companion));
        fields.map(String::as_str).collect()
    }

    /// The column of `target` whose values a key holds.
    pub fn referred<'a>(&'a self, key: &'a Key, target: &str) -> Option<&'a str> {
        (key.referred.as_deref()).or(self.table(target)?.primary_key.as_deref())
    }
}

impl RuleKind {
    /// Whether deleting the row that its column refers to can break it.
    pub fn is_about_a_key(&self) -> bool {
        matches!(self, Self::Resolves | Self::ForeignKey | Self::Present)
    }
}

impl Column {
    pub fn key(&self) -> Option<&Key> {
        match &self.content {
            Content::Key(key) => Some(key),
            _ => None,
        }
    }
}
