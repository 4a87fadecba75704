//! Stores, in which each relation is a function of a row that is worked out when it is read.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::Evaluator;
use super::member::{Class, Family, Member, Source};
use super::sets::{Lazy, Set};
use crate::logic::Prop;
use crate::model::{FieldId, Multiplicity, OnDelete, VarId, WriteOp};

/// What is written of rows. Links, marks and variables may mention dead ones, so readers check.
#[derive(Clone, Default)]
pub struct Store<'a> {
    marks: Rc<BTreeMap<Mark, Lazy<'a, Prop>>>,
    fields: Rc<BTreeMap<FieldId, Lazy<'a, Set<'a>>>>,
}

/// Something that a row is or isn't.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Live(Family),
    Stale(FieldId),
}

#[derive(Clone, Default)]
pub struct State<'a> {
    pub store: Store<'a>,
    /// Those in scope, innermost last.
    pub variables: Rc<IndexMap<VarId, Set<'a>, FxBuildHasher>>,
}

/// The relations of the store that the action starts from.
#[derive(Default)]
pub struct Initial<'a> {
    liveness: OnceCell<Source>,
    marks: RefCell<BTreeMap<Mark, Lazy<'a, Prop>>>,
    fields: RefCell<BTreeMap<FieldId, Lazy<'a, Set<'a>>>>,
    start: OnceCell<State<'a>>,
    /// Each field, with the rows of which it or its mark has been read.
    pub read: RefCell<IndexSet<(FieldId, Member), FxBuildHasher>>,
}

impl<'a> State<'a> {
    pub fn bind(&mut self, var: VarId, value: Set<'a>) {
        Rc::make_mut(&mut self.variables).insert(var, value);
    }

    pub fn variable(&self, var: VarId) -> Set<'a> {
        self.variables.get(&var).cloned().unwrap_or_default()
    }

    /// Forgets all but the first so many variables.
    pub fn end_scope(&mut self, count: usize) {
        if self.variables.len() > count {
            Rc::make_mut(&mut self.variables).truncate(count);
        }
    }
}

impl<'a> Evaluator<'a> {
    /// The initial store, with the parameters as its variables.
    pub(super) fn start(&self) -> State<'a> {
        let start = self.initial.start.get_or_init(|| {
            let mut start = State::default();
            for &param in &self.action.params {
                let any = self.arbitrary(self.source(), &self.action.variables[param].ty, None, 0);
                start.bind(param, self.living(&start.store, &any));
            }
            start
        });
        start.clone()
    }

    pub(super) fn mark(&self, store: &Store<'a>, mark: Mark) -> Lazy<'a, Prop> {
        store.marks.get(&mark).cloned().unwrap_or_else(|| {
            let mut initial = self.initial.marks.borrow_mut();
            let made = || self.initial_mark(mark);
            initial.entry(mark).or_insert_with(made).clone()
        })
    }

    pub(super) fn field(&self, store: &Store<'a>, field: FieldId) -> Lazy<'a, Set<'a>> {
        store.fields.get(&field).cloned().unwrap_or_else(|| {
            let mut initial = self.initial.fields.borrow_mut();
            let made = || self.initial_field(field);
            initial.entry(field).or_insert_with(made).clone()
        })
    }

    pub(super) fn initially_flagged_live(&self, row: Member) -> Prop {
        let source = *self.initial.liveness.get_or_init(|| self.source());
        self.flag(source, row.class, &[row])
    }

    fn initial_mark(&self, mark: Mark) -> Lazy<'a, Prop> {
        let source = self.source();
        Lazy::new(move |it: &Self, row| match mark {
            _ if row.is_created_after(0) => Prop::FALSE,
            Mark::Live(_) => it.initially_flagged_live(row),
            Mark::Stale(field) if it.model.fields[field].may_dangle => {
                let links = it.field(&Store::default(), field).at(it, row);
                let has_room = it.has_room_for_mark(field, || links);
                let (is_live, is_marked) = (
                    it.initially_flagged_live(row),
                    it.flag(source, row.class, &[row]),
                );
                it.logic.and([is_live, is_marked, has_room])
            }
            Mark::Stale(_) => Prop::FALSE,
        })
    }

    /// A single field holds a stale key in place of a link.
    pub(super) fn has_room_for_mark(
        &self,
        field: FieldId,
        links: impl FnOnce() -> Set<'a>,
    ) -> Prop {
        match self.model.fields[field].ty.multiplicity {
            Multiplicity::Set => Prop::TRUE,
            _ => self.logic.not(self.non_empty(&links())),
        }
    }

    fn initial_field(&self, field: FieldId) -> Lazy<'a, Set<'a>> {
        let source = self.source();
        Lazy::new(move |it: &Self, owner| {
            if owner.is_created_after(0) {
                return Set::default();
            }
            it.initial.read.borrow_mut().insert((field, owner));
            let any = it.arbitrary(source, &it.model.fields[field].ty, Some(owner), 0);
            let targets = it.living(&Store::default(), &any);
            it.only_if(it.initially_flagged_live(owner), &targets)
        })
    }

    /// `update` gets a row, and whether it had the mark.
    pub(super) fn rewrite_mark(
        &self,
        store: &mut Store<'a>,
        mark: Mark,
        update: impl Fn(&Self, Member, Prop) -> Prop + 'a,
    ) {
        let before = self.mark(store, mark);
        let after = Lazy::new(move |it: &Self, row| update(it, row, before.at(it, row)));
        Rc::make_mut(&mut store.marks).insert(mark, after);
    }

    /// `update` gets a row, and what it held.
    pub(super) fn rewrite_field(
        &self,
        store: &mut Store<'a>,
        field: FieldId,
        update: impl Fn(&Self, Member, Set<'a>) -> Set<'a> + 'a,
    ) {
        let before = self.field(store, field);
        let after = Lazy::new(move |it: &Self, row| update(it, row, before.at(it, row)));
        Rc::make_mut(&mut store.fields).insert(field, after);
    }

    pub(super) fn write(
        &self,
        store: &mut Store<'a>,
        (owners, field): (&Set<'a>, FieldId),
        op: WriteOp,
        value: Set<'a>,
    ) {
        if op == WriteOp::Assign && self.model.fields[field].on_delete == OnDelete::Dangle {
            let owners = owners.clone();
            self.rewrite_mark(store, Mark::Stale(field), move |it, row, was_marked| {
                (it.logic).and([was_marked, it.logic.not(it.contains(&owners, row))])
            });
        }
        let owners = owners.clone();
        self.rewrite_field(store, field, move |it, row, held| {
            match (it.contains(&owners, row), op) {
                (Prop::FALSE, _) => held,
                (is_written, WriteOp::Assign) => it.merge(is_written, &value, &held),
                (is_written, WriteOp::Add) => it.union([held, it.only_if(is_written, &value)]),
                (is_written, WriteOp::Remove) => {
                    it.difference(&held, it.only_if(is_written, &value))
                }
            }
        });
    }

    pub(super) fn add_mark(&self, store: &mut Store<'a>, mark: Mark, rows: Set<'a>) {
        self.rewrite_mark(store, mark, move |it, row, was_marked| {
            it.logic.or([was_marked, it.contains(&rows, row)])
        });
    }

    pub(super) fn is_live(&self, store: &Store<'a>, member: Member) -> Prop {
        (member.class.family()).map_or(Prop::TRUE, |family| {
            self.mark(store, Mark::Live(family)).at(self, member)
        })
    }

    pub(super) fn living(&self, store: &Store<'a>, set: &Set<'a>) -> Set<'a> {
        if (set.parts().iter()).all(|(_, part)| part.class().family().is_none()) {
            return set.clone();
        }
        let store = store.clone();
        self.filter(set, move |it, member| it.is_live(&store, member))
    }

    pub(super) fn owner_class(&self, field: FieldId) -> Class {
        Class::Rows(self.family(self.model.fields[field].owner))
    }

    /// Whether it is a live row that has the field.
    pub(super) fn owns(&self, store: &Store<'a>, row: Member, field: FieldId) -> Prop {
        let owners = &self.model.entities[self.model.fields[field].owner].concrete;
        match self.has_type(row, owners) {
            Prop::FALSE => Prop::FALSE,
            has_field => self.logic.and([has_field, self.is_live(store, row)]),
        }
    }

    /// What a member's field is seen to hold.
    pub(super) fn held(&self, store: &Store<'a>, owner: Member, field: FieldId) -> Set<'a> {
        match self.owns(store, owner, field) {
            Prop::FALSE => Set::default(),
            owns => {
                let stored = self.field(store, field).at(self, owner);
                self.only_if(owns, &self.living(store, &stored))
            }
        }
    }

    /// Makes `state` what `then` is where the condition holds. `then` has at least its variables.
    pub(super) fn join(&self, condition: Prop, then: &State<'a>, state: &mut State<'a>) {
        let (other, store) = (&then.store, &mut state.store);
        for mark in differing(&other.marks, &store.marks) {
            let taken = self.mark(other, mark);
            self.rewrite_mark(store, mark, move |it, row, skipped| {
                it.logic.ite(condition, taken.at(it, row), skipped)
            });
        }
        for field in differing(&other.fields, &store.fields) {
            let taken = self.field(other, field);
            self.rewrite_field(store, field, move |it, row, skipped| {
                it.merge(condition, &taken.at(it, row), &skipped)
            });
        }
        if !Rc::ptr_eq(&then.variables, &state.variables) {
            let values = Rc::make_mut(&mut state.variables).values_mut();
            for (value, taken) in values.zip(then.variables.values()) {
                *value = self.merge(condition, taken, value);
            }
        }
    }
}

fn differing<K: Ord + Copy, V: PartialEq>(
    a: &Rc<BTreeMap<K, V>>,
    b: &Rc<BTreeMap<K, V>>,
) -> BTreeSet<K> {
    if Rc::ptr_eq(a, b) {
        return BTreeSet::new();
    }
    let keys = a.keys().chain(b.keys()).copied();
    keys.filter(|key| a.get(key) != b.get(key)).collect()
}
