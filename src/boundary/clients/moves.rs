//! What a client can do next.

use std::collections::BTreeSet;

use super::rows::Blueprints;
use super::world::World;
use crate::boundary::pair::Pair;
use crate::boundary::partition::{Version, same_parameters};
use crate::boundary::starts::scalar_in;
use crate::interpreter::Atom;
use crate::model::{Action, EntityId, Kind, Multiplicity, Stmt, StmtKind, Type, entity_named};

/// How many different opaque values a client passes.
pub const VALUES: u32 = 2;

#[derive(Clone)]
pub enum Move<'a> {
    Create([EntityId; 2]),
    /// The members of the receiver and of each argument.
    Call(Pair<'a>, Vec<Vec<Member>>),
}

#[derive(Clone)]
pub enum Member {
    Held(usize),
    /// An unaffected row that the client creates for this call.
    Fresh([EntityId; 2]),
    Scalar([Atom; 2]),
}

/// The affected types that a client may create: those with methods, less those that only
/// another type's methods create.
pub fn roots(versions: [Version; 2]) -> Vec<[EntityId; 2]> {
    let (mut internal, mut public) = (BTreeSet::new(), BTreeSet::new());
    for version in versions {
        let model = version.model;
        for (id, entity) in model.entities.iter() {
            let entries = entity.methods.values().map(|method| &method.entry);
            let made = entries.flat_map(|entry| model.footprint(entry, &entry.body).creates);
            let parts = made.filter(|&part| part != id && version.is_affected(id));
            internal.extend(parts.map(|part| version.name(part)));
        }
        for (_, action) in model.actions.iter() {
            let made = created_directly(action, &action.body);
            public.extend(made.into_iter().map(|entity| version.name(entity)));
        }
    }
    let [old, new] = versions;
    let all: Vec<_> = (old.model.entities.ids())
        .filter(|&id| old.is_affected(id))
        .filter_map(|id| in_both(versions, id))
        .filter(|&[a, b]| {
            let mut names = old.model.entities[a].methods.keys();
            names.any(|name| new.model.entities[b].methods.contains_key(name))
        })
        .collect();
    let hidden = &internal - &public;
    let open = all.iter().filter(|[id, _]| !hidden.contains(old.name(*id)));
    let open: Vec<_> = open.copied().collect();
    if open.is_empty() { all } else { open }
}

fn created_directly(action: &Action, block: &[Stmt]) -> Vec<EntityId> {
    let own = (block.iter()).filter(|stmt| !action.invocations.contains_key(&stmt.id));
    own.flat_map(|stmt| match stmt.kind {
        StmtKind::Create { entity, .. } => vec![entity],
        _ => (stmt.blocks().into_iter())
            .flat_map(|inner| created_directly(action, inner))
            .collect(),
    })
    .collect()
}

/// One of old's types, if both versions can have rows of it.
pub fn in_both([old, new]: [Version; 2], id: EntityId) -> Option<[EntityId; 2]> {
    let twin = entity_named(new.model, old.name(id))?;
    let is_concrete = |version: Version, id| version.model.entities[id].concrete.contains(&id);
    (is_concrete(old, id) && is_concrete(new, twin)).then_some([id, twin])
}

/// The calls on what the client holds. Methods whose parameters differ are added to `skipped`.
pub fn calls<'a>(
    versions: [Version<'a>; 2],
    worlds: [&World; 2],
    skipped: &mut BTreeSet<String>,
) -> Vec<Move<'a>> {
    let mut moves = Vec::new();
    let models = versions.map(|version| version.model);
    for (index, receiver) in worlds[0].held.iter().enumerate() {
        if !versions[0].is_affected(receiver.entity) || !worlds[0].store.is_live(receiver) {
            continue;
        }
        let [old, new] = [0, 1].map(|i| &models[i].entities[worlds[i].held[index].entity]);
        for (name, method) in &old.methods {
            let Some(twin) = new.methods.get(name) else {
                continue;
            };
            let actions = [&method.entry, &twin.entry];
            if !same_parameters(models, actions, 1) {
                skipped.insert(format!(
                    "`{}.{name}` was not called: its parameters differ",
                    old.name
                ));
                continue;
            }
            let mut lists = vec![vec![vec![Member::Held(index)]]];
            for &param in method.entry.params.iter().skip(1) {
                let ty = &method.entry.variables[param].ty;
                let extend = |list: &Vec<Vec<Member>>| {
                    let options = arguments(versions, worlds, ty, list).into_iter();
                    Vec::from_iter(options.map(|last| [&list[..], &[last]].concat()))
                };
                lists = lists.iter().flat_map(extend).collect();
            }
            let pair = Pair { versions, actions };
            moves.extend(lists.into_iter().map(|list| Move::Call(pair, list)));
        }
    }
    moves
}

/// Fresh rows come first and `none` last, so that the first difference found reads naturally.
fn arguments(
    versions: [Version; 2],
    worlds: [&World; 2],
    ty: &Type,
    earlier: &[Vec<Member>],
) -> Vec<Vec<Member>> {
    let [old, new] = versions;
    let scalar = |atom: Atom| {
        let twin = scalar_in(old.model, new.model, &atom)?;
        Some(Member::Scalar([atom, twin]))
    };
    let members: Vec<Member> = match &ty.kind {
        Kind::Objects(types) => {
            let outside = types.iter().filter(|&&id| !old.is_affected(id));
            let fresh = outside.filter_map(|&id| in_both(versions, id));
            let live = |row| worlds[0].store.is_live(row).then_some(row.entity);
            // An earlier argument's fresh row is held by the time that this one is read.
            let just_made = earlier.iter().flatten().filter_map(|member| match member {
                Member::Fresh([entity, _]) => Some(Some(*entity)),
                _ => None,
            });
            let held = worlds[0].held.iter().map(live).chain(just_made).enumerate();
            let held = held.filter(|(_, entity)| entity.is_some_and(|id| types.contains(&id)));
            let held = held.map(|(index, _)| Member::Held(index));
            fresh.map(Member::Fresh).chain(held).collect()
        }
        Kind::Value => (0..VALUES).map(Atom::Value).filter_map(scalar).collect(),
        Kind::Enum(values) => values
            .iter()
            .filter_map(|&v| scalar(Atom::Enum(v)))
            .collect(),
        Kind::Bool => Vec::from_iter(scalar(Atom::True)),
        Kind::Nothing => Vec::new(),
    };
    let mut options: Vec<_> = members.iter().map(|member| vec![member.clone()]).collect();
    if ty.multiplicity == Multiplicity::Set && members.len() > 1 {
        options.push(members);
    }
    if ty.multiplicity != Multiplicity::One {
        options.push(Vec::new());
    }
    options
}

/// One version's arguments. Fresh rows are added to its world.
pub fn resolve(
    arguments: &[Vec<Member>],
    side: usize,
    world: &mut World,
    blueprints: &Blueprints,
) -> Vec<Vec<Atom>> {
    let mut fresh = Vec::new();
    let mut atom = |member: &Member| match member {
        Member::Held(index) => Atom::Object(world.held[*index].clone()),
        Member::Fresh(entity) => {
            fresh.push((entity[0], world.held.len()));
            Atom::Object(world.create(entity[side]))
        }
        Member::Scalar(atoms) => atoms[side].clone(),
    };
    let arguments = arguments
        .iter()
        .map(|members| members.iter().map(&mut atom).collect());
    let arguments = arguments.collect();
    // Only now, since this can add rows, and the arguments count on their positions.
    for (entity, position) in fresh {
        blueprints.fill(entity, position, side, world);
    }
    arguments
}
