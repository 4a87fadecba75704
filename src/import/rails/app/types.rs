//! The models, with their columns, associations, validations and callbacks.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::import::ruby::{Node, Place, Program, Routine};
use crate::import::spec::Gap;

#[derive(Debug, Default)]
pub struct App {
    pub program: Program,
    /// A parent comes before its subclasses.
    pub models: Vec<Model>,
    pub links: Vec<Link>,
    /// What was not read, and belongs to no one action.
    pub unread: Vec<Gap>,
    pub unread_models: usize,
    pub associations_read: usize,
    pub associations_unread: usize,
}

/// An index into [`App::models`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModelId(pub usize);

/// An index into [`App::links`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinkId(pub usize);

/// A class with a table. Its lists include what it inherits, which comes first.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub class: String,
    /// Its name in the spec.
    pub entity: String,
    pub place: Place,
    /// Its superclass, in single-table inheritance.
    pub parent: Option<ModelId>,
    /// Every column but the key and those of links.
    pub columns: Vec<Column>,
    /// The links that its rows hold.
    pub links: Vec<LinkId>,
    pub associations: Vec<Association>,
    pub validations: Vec<Validation>,
    /// Rules that the database enforces on its table.
    pub constraints: Vec<Constraint>,
    pub callbacks: Vec<Callback>,
    pub scopes: BTreeMap<String, Rc<Routine>>,
    pub default_scopes: Vec<Rc<Routine>>,
    /// Macros that were not understood, and may write when a row is destroyed.
    pub unread_on_destroy: Vec<Gap>,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// Its name in the spec too.
    pub name: String,
    /// `None` if the spec leaves it out, as no rule reads it and it is no boolean or enum.
    pub kind: Option<ColumnKind>,
    pub initial: Initial,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    Value,
    Bool,
    Enum(Vec<EnumValue>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnumValue {
    /// As Ruby code writes it.
    pub label: String,
    /// The stem of its scope and of its `?` and `!` methods, with any prefix or suffix.
    pub method: String,
    /// Its name in the spec.
    pub name: String,
}

/// What a new row holds in a column.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Initial {
    /// Null, or false.
    #[default]
    Empty,
    /// Some value, or true.
    Filled,
    /// An enum value, by its name in the spec.
    Enum(String),
}

/// A foreign key column, or the join table of a `has_and_belongs_to_many`: one field in the spec.
#[derive(Clone, Debug)]
pub struct Link {
    pub field: String,
    /// No other field or inverse of any target has this name.
    pub inverse: String,
    /// For example `user_id`. Empty for a join table.
    pub column: String,
    /// The `_type` column, if it is polymorphic.
    pub type_column: Option<String>,
    pub owner: ModelId,
    /// Never empty. Each stands for its subclasses too.
    pub targets: Vec<ModelId>,
    pub is_many: bool,
    pub on_delete: OnDelete,
    pub place: Place,
}

/// What the database does to a link when its target is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnDelete {
    Nullify,
    Cascade,
    Restrict,
    Dangle,
}

#[derive(Clone, Debug)]
pub struct Association {
    pub name: String,
    pub place: Place,
    /// `dependent:` runs among the callbacks, in the order of this and [`Callback::rank`].
    pub rank: isize,
    pub declared_by: ModelId,
    pub route: Route,
    /// The classes of what it holds. A link's owner or targets may be wider.
    pub targets: Vec<ModelId>,
    /// False for `belongs_to` and `has_one`.
    pub is_collection: bool,
    pub scope: Option<Rc<Routine>>,
    pub dependent: Option<Dependent>,
    /// The methods defined in its block.
    pub extensions: BTreeMap<String, Rc<Routine>>,
}

#[derive(Clone, Debug)]
pub enum Route {
    /// `belongs_to`, or the side of a join table that has the field.
    Forward(LinkId),
    /// `has_many`, `has_one`, or the other side of a join table.
    Backward(LinkId),
    /// An association of this model, and then one of that one's target.
    Through(String, String),
    /// Its rows are of no model that was read.
    Unread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependent {
    /// `destroy_async` too.
    Destroy,
    /// `delete` and `delete_all`.
    Delete,
    Nullify,
    RestrictWithException,
    RestrictWithError,
}

/// A validation with no condition. Fields are named as in the spec.
#[derive(Clone, Debug)]
pub struct Validation {
    pub place: Place,
    pub declared_by: ModelId,
    pub rule: Rule,
}

#[derive(Clone, Debug)]
pub struct Constraint {
    /// The property's name in the spec.
    pub name: String,
    pub place: Place,
    pub rule: Rule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    Present(String),
    /// No two rows agree on all of `fields`, unless one of `exempt_if_empty` is empty.
    Unique {
        fields: Vec<String>,
        exempt_if_empty: Vec<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Callback {
    pub place: Place,
    /// Its position among the model's declarations; negative with `prepend: true`.
    pub rank: isize,
    pub declared_by: ModelId,
    pub moment: Moment,
    /// A method's name, a lambda, or a constant or other expression for an object that gets the row.
    pub body: Node,
    /// For an observer or a callback object, the method that gets the row.
    pub hook: String,
    /// Empty if there is no `on:`.
    pub on: Vec<Operation>,
    /// Names or lambdas, from `if:` with true and from `unless:` with false.
    pub conditions: Vec<(Node, bool)>,
    /// The class or module in which its constants are looked up.
    pub scope: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    Destroy,
}

/// `before_create` is `BeforeWrite` on `Create`, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    AfterInitialize,
    BeforeValidation,
    /// `validate`
    Validation,
    AfterValidation,
    BeforeSave,
    BeforeWrite,
    AfterWrite,
    AfterSave,
    AfterCommit,
}

impl App {
    pub fn model(&self, id: ModelId) -> &Model {
        &self.models[id.0]
    }

    pub fn link(&self, id: LinkId) -> &Link {
        &self.links[id.0]
    }

    pub fn ids(&self) -> impl Iterator<Item = ModelId> + use<> {
        (0..self.models.len()).map(ModelId)
    }

    pub fn model_of(&self, class: &str) -> Option<ModelId> {
        self.ids().find(|&id| self.model(id).class == class)
    }

    /// A model and its parents.
    pub fn lineage(&self, id: ModelId) -> impl Iterator<Item = ModelId> {
        std::iter::successors(Some(id), |&id| self.model(id).parent)
    }

    /// The model at the top of its table's hierarchy.
    pub fn root(&self, id: ModelId) -> ModelId {
        self.lineage(id).last().unwrap_or(id)
    }

    pub fn is_a(&self, id: ModelId, ancestor: ModelId) -> bool {
        self.lineage(id).any(|each| each == ancestor)
    }
}

impl Model {
    pub fn association(&self, name: &str) -> Option<&Association> {
        self.associations.iter().rfind(|each| each.name == name)
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|each| each.name == name)
    }
}

impl Column {
    pub fn enum_values(&self) -> &[EnumValue] {
        match &self.kind {
            Some(ColumnKind::Enum(values)) => values,
            _ => &[],
        }
    }
}
