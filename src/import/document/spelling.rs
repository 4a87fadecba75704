//! How places, types and expressions are written.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::conform::{Conformer, union};
use super::names::{Vocabulary, fresh};
use super::types::{Scope, Sort, Ty, Types};
use super::{Written, yaml};
use crate::import::place::Place;
use crate::model::{
    BoundId, EntityId, EnumId, FieldId, Formula, Id, Kind, NamedField, Names, SetExpr, SetOp, VarId,
};

pub struct Spelling<'a> {
    pub vocabulary: Vocabulary<'a>,
    pub types: &'a Types<'a>,
    /// From the spec's folder to the application's. Empty if they are one.
    pub way_to_app: &'a str,
}

/// A variable that is in scope, with the type that the checker gives it.
#[derive(Clone)]
pub struct Local {
    pub name: String,
    pub ty: Ty,
}

/// The names that are in scope, in the order declared.
pub type Taken = indexmap::IndexSet<String, rustc_hash::FxBuildHasher>;

impl Spelling<'_> {
    /// The path from the spec's folder, with the line if there is one.
    pub fn location(&self, place: &Place) -> String {
        let is_bare = self.way_to_app.is_empty() || place.file.is_empty();
        let separator = if is_bare { "" } else { "/" };
        on_one_line(&format!("{}{separator}{place}", self.way_to_app))
    }

    /// An origin needs a line.
    pub fn origin(&self, place: &Place) -> Option<String> {
        is_known(place).then(|| self.location(place))
    }

    pub fn entity(&self, entity: EntityId) -> &str {
        &self.vocabulary.document.entities[entity].name
    }

    pub fn written(&self, written: Written) -> String {
        match written {
            Written::Entity(entity) => self.entity(entity).to_owned(),
            Written::Field(field) => {
                let field = self.vocabulary.field(field);
                format!("{}.{}", self.entity(field.owner), field.name)
            }
        }
    }

    /// `is_optional` matters only for an action's parameter.
    pub fn ty(&self, ty: Ty, is_optional: bool) -> yaml::Type {
        let prefix = match self.types.kind(ty.sort) {
            Kind::Enum(values) => return self.enumeration(values),
            Kind::Bool => "",
            _ if ty.is_set => "set ",
            _ if is_optional => "optional ",
            _ => "",
        };
        yaml::Type::Named(format!("{prefix}{}", self.base(ty.sort)))
    }

    pub fn enumeration(&self, values: impl IntoIterator<Item = EnumId>) -> yaml::Type {
        let names = &self.vocabulary.document.enum_values;
        let mut seen = FxHashSet::default();
        let values = values.into_iter().filter(|&value| seen.insert(value));
        yaml::Type::Enum(values.map(|value| names[value].clone()).collect())
    }

    fn base(&self, sort: Sort) -> String {
        match self.types.kind(sort) {
            Kind::Bool => "bool".to_owned(),
            Kind::Objects(_) => {
                let roots = self.types.roots(sort).into_iter();
                Vec::from_iter(roots.map(|root| self.entity(root))).join(" | ")
            }
            Kind::Value | Kind::Enum(_) | Kind::Nothing => "value".to_owned(),
        }
    }

    /// An expression that is empty or false, and has just this sort.
    pub fn empty(&self, sort: Sort) -> String {
        match self.types.kind(sort) {
            Kind::Bool => "false".to_owned(),
            // `none(…)` takes no enum, but an intersection has the type of its other side.
            Kind::Enum(values) => {
                let all = union(values.into_iter().map(SetExpr::Enum));
                let none = SetExpr::Binary(SetOp::Intersection, SetExpr::Empty.into(), all.into());
                self.sight(Vec::new(), &Taken::default()).show_set(&none)
            }
            _ => format!("none({})", self.base(sort)),
        }
    }

    /// Puts a new variable's name in scope.
    pub fn claim_name(&self, hint: &str, taken: &mut Taken) -> String {
        let name = fresh(hint, "it", |name| {
            self.vocabulary.is_constant(name) || taken.contains(name)
        });
        taken.insert(name.clone());
        name
    }

    /// For the expressions of one head, whose variables are `locals`.
    pub fn sight<'s>(&'s self, locals: Vec<Option<Local>>, taken: &'s Taken) -> Sight<'s> {
        Sight {
            spelling: self,
            locals,
            taken,
        }
    }
}

pub fn is_known(place: &Place) -> bool {
    place.line > 0 && !place.file.is_empty()
}

/// Replaces what could end a comment's line, or hide text from a reader.
pub fn on_one_line(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(is_unsafe, "\u{fffd}")
}

/// What the expressions of one head can see.
pub struct Sight<'a> {
    spelling: &'a Spelling<'a>,
    /// `None` for a variable that has no value yet, and so is empty.
    locals: Vec<Option<Local>>,
    taken: &'a Taken,
}

impl Sight<'_> {
    fn local(&self, var: VarId) -> Option<&Local> {
        self.locals.get(var.index())?.as_ref()
    }

    fn conform<T>(&self, work: impl FnOnce(Conformer) -> T) -> T {
        work(Conformer {
            types: self.spelling.types,
            vocabulary: &self.spelling.vocabulary,
            scope: Scope {
                variable: &|var| self.local(var).map_or(Ty::NOTHING, |local| local.ty),
                bound: &[],
            },
        })
    }

    pub fn sort(&self, set: &SetExpr) -> Sort {
        self.conform(|conformer| conformer.sort(set))
    }

    pub fn set(&self, set: &SetExpr) -> String {
        self.show_set(&self.conform(|conformer| conformer.set(set)))
    }

    /// A set that goes into a field or a variable of this sort.
    pub fn value(&self, set: &SetExpr, place: Sort) -> String {
        self.show_set(&self.conform(|conformer| conformer.value(set, place)))
    }

    pub fn formula(&self, formula: &Formula) -> String {
        self.show_condition(&self.conform(|conformer| conformer.formula(formula)))
    }

    /// `S.field`, unless no member of `S` can have the field.
    pub fn member(&self, owners: &SetExpr, field: FieldId) -> Option<String> {
        let steps = [crate::model::Step::Forward(field)];
        let member = self.conform(|conformer| conformer.follow(owners, &steps));
        (member != SetExpr::Empty).then(|| self.show_set(&member))
    }
}

impl Names for Sight<'_> {
    fn entity(&self, entity: EntityId) -> &str {
        self.spelling.entity(entity)
    }

    fn enum_value(&self, value: EnumId) -> &str {
        &self.spelling.vocabulary.document.enum_values[value]
    }

    fn field(&self, field: FieldId) -> NamedField<'_> {
        self.spelling.vocabulary.field(field)
    }

    fn field_count(&self) -> usize {
        self.spelling.vocabulary.document.fields.len()
    }

    fn variable(&self, var: VarId) -> Cow<'_, str> {
        self.local(var).map_or("none", |local| &local.name).into()
    }

    fn holds_bool(&self, var: VarId) -> bool {
        (self.local(var)).is_some_and(|local| local.ty.sort == Sort::BOOL)
    }

    fn bound(&self, var: BoundId) -> Cow<'_, str> {
        let vocabulary = &self.spelling.vocabulary;
        (vocabulary.bound(var, |name| self.taken.contains(name))).into()
    }
}
