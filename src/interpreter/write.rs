//! What writing a field, writing a variable and deleting do to a store.

use super::{Atom, Deletion, Fact, Link, Object, Store};
use crate::model::{FieldId, Model, OnDelete, VarId, WriteOp};

pub(super) fn field(
    store: &mut Store,
    field: FieldId,
    owner: &Object,
    op: WriteOp,
    value: &[Atom],
) {
    if op == WriteOp::Assign {
        store.retain(|fact| match fact {
            Fact::Field(other, of, _) | Fact::Stale(other, of) => (*other, of) != (field, owner),
            Fact::Live(_) | Fact::Member(..) => true,
        });
    }
    let fact = |held: &Atom| Fact::Field(field, owner.clone(), held.clone());
    add_or_remove(store, op, value.iter().map(fact));
}

pub(super) fn variable(store: &mut Store, var: VarId, op: WriteOp, value: &[Atom]) {
    if op == WriteOp::Assign {
        store.unbind(var);
    }
    let fact = |member: &Atom| Fact::Member(var, member.clone());
    add_or_remove(store, op, value.iter().map(fact));
}

fn add_or_remove(store: &mut Store, op: WriteOp, facts: impl Iterator<Item = Fact>) {
    for fact in facts {
        match op {
            WriteOp::Assign | WriteOp::Add => store.insert(fact),
            WriteOp::Remove => store.remove(&fact),
        }
    }
}

/// Deletes the objects, following `on_delete`. If a `restrict` stops it, the store is unchanged.
pub(super) fn delete(model: &Model, store: &mut Store, named: Vec<Object>) -> Deletion {
    let mut doomed = named.clone();
    let mut cascaded = Vec::new();
    // A later cascade may still take the owner of one of these.
    let mut left_behind = Vec::new();
    let mut next = 0;
    while let Some(target) = doomed.get(next).cloned() {
        next += 1;
        for link in links_to(model, store, &target) {
            match model.fields[link.field].on_delete {
                OnDelete::Cascade if !doomed.contains(&link.owner) => {
                    doomed.push(link.owner.clone());
                    cascaded.push(link);
                }
                OnDelete::Restrict | OnDelete::Dangle => left_behind.push(link),
                OnDelete::Cascade | OnDelete::Nullify => {}
            }
        }
    }
    let (restricted, dangling): (Vec<Link>, Vec<Link>) = left_behind
        .into_iter()
        .filter(|link| !doomed.contains(&link.owner))
        .partition(|link| model.fields[link.field].on_delete == OnDelete::Restrict);
    if restricted.is_empty() {
        store.erase(&doomed);
        for link in dangling {
            store.insert(Fact::Stale(link.field, link.owner));
        }
    }
    Deletion {
        named,
        cascaded,
        restricted,
    }
}

fn links_to(model: &Model, store: &Store, target: &Object) -> impl Iterator<Item = Link> {
    let incoming = &model.entities[target.entity].incoming;
    incoming.iter().flat_map(move |&field| {
        let pairs = store.pairs(field);
        pairs
            .filter(move |(_, held)| held.as_object() == Some(target))
            .map(move |(owner, _)| Link {
                field,
                owner: owner.clone(),
                target: target.clone(),
            })
    })
}
