//! Stores, and the facts that they are made of.

use std::sync::Arc;

use crate::model::{EntityId, EnumId, FieldId, StmtId, VarId};

/// A row. Its `entity` is its concrete type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object {
    pub entity: EntityId,
    pub id: ObjectId,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectId {
    /// A row of the store that the action starts from, numbered within its type.
    Initial(u32),
    Created(Arc<Birth>),
}

/// Where an object was created. It is the same in every order of the iterations.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Birth {
    pub stmt: StmtId,
    /// The enclosing iterations, outermost first.
    pub iterations: Vec<Iteration>,
}

/// One turn of a loop.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Iteration {
    /// The index into the list, in a loop over a `list` parameter.
    pub position: Option<usize>,
    pub member: Atom,
}

/// A member of a set.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Object(Object),
    Value(u32),
    Enum(EnumId),
    /// What a true `bool` holds. A false one holds nothing.
    True,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    Live(Object),
    Field(FieldId, Object, Atom),
    /// The object's field holds the key of a deleted row.
    Stale(FieldId, Object),
    Member(VarId, Atom),
}

/// A finite set of facts, in order.
///
/// It is a sorted list because searches copy and hash small stores far more than they edit them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Store(Vec<Fact>);

/// What an action starts from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Start {
    /// It has no [`Fact::Member`].
    pub store: Store,
    /// In the order of `Action::params`. A list keeps its repeats; a `bool` is `[True]` or `[]`.
    pub arguments: Vec<Vec<Atom>>,
}

impl Object {
    pub fn initial(entity: EntityId, number: u32) -> Self {
        let id = ObjectId::Initial(number);
        Self { entity, id }
    }
}

impl Atom {
    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }
}

impl Fact {
    /// The objects that it mentions.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        let (owner, held) = match self {
            Self::Live(object) | Self::Stale(_, object) => (Some(object), None),
            Self::Field(_, owner, held) => (Some(owner), held.as_object()),
            Self::Member(_, member) => (None, member.as_object()),
        };
        owner.into_iter().chain(held)
    }
}

impl Store {
    pub fn iter(&self) -> std::slice::Iter<'_, Fact> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, fact: &Fact) -> bool {
        self.0.binary_search(fact).is_ok()
    }

    pub fn insert(&mut self, fact: Fact) {
        if let Err(index) = self.0.binary_search(&fact) {
            self.0.insert(index, fact);
        }
    }

    pub fn remove(&mut self, fact: &Fact) {
        if let Ok(index) = self.0.binary_search(fact) {
            self.0.remove(index);
        }
    }

    pub fn retain(&mut self, keep: impl FnMut(&Fact) -> bool) {
        self.0.retain(keep);
    }

    pub fn is_live(&self, object: &Object) -> bool {
        self.contains(&Fact::Live(object.clone()))
    }

    /// Whether it is anything but a deleted object.
    pub fn is_readable(&self, atom: &Atom) -> bool {
        atom.as_object().is_none_or(|object| self.is_live(object))
    }

    /// The live objects, by type.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().map_while(|fact| match fact {
            Fact::Live(object) => Some(object),
            _ => None,
        })
    }

    /// The live objects of exactly this type.
    pub fn objects_of(&self, entity: EntityId) -> impl Iterator<Item = &Object> {
        self.after(|fact| matches!(fact, Fact::Live(object) if object.entity < entity))
            .map_while(move |fact| match fact {
                Fact::Live(object) if object.entity == entity => Some(object),
                _ => None,
            })
    }

    /// Each owner with each thing that it holds in the field.
    pub fn pairs(&self, field: FieldId) -> impl Iterator<Item = (&Object, &Atom)> {
        self.after(|fact| match fact {
            Fact::Live(_) => true,
            Fact::Field(other, ..) => *other < field,
            Fact::Stale(..) | Fact::Member(..) => false,
        })
        .map_while(move |fact| match fact {
            Fact::Field(other, owner, held) if *other == field => Some((owner, held)),
            _ => None,
        })
    }

    /// What one object holds in the field.
    pub fn held<'a>(&'a self, field: FieldId, owner: &'a Object) -> impl Iterator<Item = &'a Atom> {
        self.pairs(field)
            .skip_while(move |(other, _)| *other < owner)
            .map_while(move |(other, held)| (other == owner).then_some(held))
    }

    /// The owners that are marked as holding a stale key in the field.
    pub fn stale(&self, field: FieldId) -> impl Iterator<Item = &Object> {
        self.after(|fact| match fact {
            Fact::Live(_) | Fact::Field(..) => true,
            Fact::Stale(other, _) => *other < field,
            Fact::Member(..) => false,
        })
        .map_while(move |fact| match fact {
            Fact::Stale(other, owner) if *other == field => Some(owner),
            _ => None,
        })
    }

    pub fn members(&self, var: VarId) -> impl Iterator<Item = &Atom> {
        self.after(precedes(var)).map_while(move |fact| match fact {
            Fact::Member(other, member) if *other == var => Some(member),
            _ => None,
        })
    }

    /// Forgets what a variable holds.
    pub fn unbind(&mut self, var: VarId) {
        let start = self.0.partition_point(precedes(var));
        let count = self.members(var).count();
        self.0.drain(start..start + count);
    }

    /// Drops every fact that mentions an object which is not live.
    pub fn drop_dead_facts(&mut self) {
        let live: Vec<Object> = self.objects().cloned().collect();
        self.retain(|fact| fact.objects().all(|o| live.binary_search(o).is_ok()));
    }

    /// Deletes the objects and every fact that mentions one, with no regard for `on_delete`.
    pub fn erase(&mut self, objects: &[Object]) {
        self.retain(|fact| fact.objects().all(|object| !objects.contains(object)));
    }

    /// The rows alone, as a database would hold them.
    pub fn without_variables(&self) -> Self {
        let mut rows = self.clone();
        rows.retain(|fact| !matches!(fact, Fact::Member(..)));
        rows
    }

    /// The facts that follow the prefix for which `before` holds.
    fn after(&self, before: impl FnMut(&Fact) -> bool) -> std::slice::Iter<'_, Fact> {
        self.0[self.0.partition_point(before)..].iter()
    }
}

/// Whether a fact sorts before those of a variable.
fn precedes(var: VarId) -> impl Fn(&Fact) -> bool {
    move |fact| !matches!(fact, Fact::Member(other, _) if *other >= var)
}

impl Extend<Fact> for Store {
    fn extend<I: IntoIterator<Item = Fact>>(&mut self, facts: I) {
        self.0.extend(facts);
        self.0.sort();
        self.0.dedup();
    }
}

impl FromIterator<Fact> for Store {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        let mut store = Self::default();
        store.extend(facts);
        store
    }
}
