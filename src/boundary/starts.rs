//! Small random pairs of starts that agree on the unaffected part.

use std::time::Instant;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::pair::{Difference, Pair, ordered};
use crate::interpreter::{Atom, Fact, Object, Start, sample_start};
use crate::model::{Model, entity_named, field_named};
use crate::verify::Options;

const MAX_ROWS: usize = 3;
/// How many starts are drawn for each number of rows.
const DRAWS: usize = 60;

/// Draws a start for one version, and gives the other all of it that it has names for.
pub fn search<'a>(pair: Pair<'a>, options: &Options) -> Option<Difference<'a>> {
    let mut rng = Pcg64Mcg::seed_from_u64(options.seed.into());
    let (models, deadline) = (pair.versions.map(|each| each.model), options.deadline());
    (0..MAX_ROWS * DRAWS)
        .take_while(|_| Instant::now() < deadline)
        .find_map(|draw| {
            let (side, other) = (draw % 2, 1 - draw % 2);
            let start = sample_start(models[side], pair.actions[side], 1 + draw / DRAWS, &mut rng)?;
            let twin = carried_over(models[side], models[other], &start)?;
            let starts = ordered(side, start, twin);
            agree_outside(pair, &starts).then(|| pair.compare_stores(&starts).found())?
        })
}

fn agree_outside(pair: Pair, starts: &[Start; 2]) -> bool {
    let outside = |i: usize| {
        let version = pair.versions[i];
        version.unaffected(&starts[i].store, &|atom| version.term(atom))
    };
    outside(0) == outside(1)
}

fn carried_over(from: &Model, to: &Model, start: &Start) -> Option<Start> {
    let object = |object: &Object| {
        let entity = entity_named(to, &from.entities[object.entity].name)?;
        let id = object.id.clone();
        Some(Object { entity, id })
    };
    let atom = |atom: &Atom| match atom {
        Atom::Object(row) => object(row).map(Atom::Object),
        other => scalar_in(from, to, other),
    };
    let cell = |field, owner: &Object| {
        let owner = object(owner)?;
        Some((
            field_named(to, owner.entity, &from.fields[field].name)?,
            owner,
        ))
    };
    let facts = start.store.iter().filter_map(|fact| match fact {
        Fact::Live(row) => object(row).map(Fact::Live),
        Fact::Field(field, owner, held) => {
            let (field, owner) = cell(*field, owner)?;
            Some(Fact::Field(field, owner, atom(held)?))
        }
        Fact::Stale(field, owner) => cell(*field, owner).map(|(f, owner)| Fact::Stale(f, owner)),
        Fact::Member(..) => None,
    });
    let arguments = (start.arguments.iter()).map(|members| members.iter().map(atom).collect());
    Some(Start {
        store: facts.collect(),
        arguments: arguments.collect::<Option<_>>()?,
    })
}

/// What is not an object, as the other version numbers it.
pub fn scalar_in(from: &Model, to: &Model, atom: &Atom) -> Option<Atom> {
    let Atom::Enum(value) = atom else {
        return Some(atom.clone());
    };
    let mut values = to.enum_values.ids();
    (values.find(|&id| to.enum_values[id] == from.enum_values[*value])).map(Atom::Enum)
}
