//! The starts that an action is run from: every tiny one, and samples of larger ones.

use indexmap::IndexSet;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::interpreter::{Atom, Fact, Object, Start, Store, broken_rules, sample_start};
use crate::model::{Action, EntityId, FieldId, Kind, Model, Multiplicity, Relation, Type};

/// The most rows of a type, values, and positions of a list in a tiny start.
const TINY: u32 = 2;
/// A population of rows that has more starts than this is left to the samples.
const STARTS_PER_POPULATION: usize = 600;
/// The most rows of a type and values in a sample, and how many walks are made among those.
const WALKS: [(u32, usize); 3] = [(2, 2), (3, 5), (4, 2)];
const STEPS_PER_WALK: usize = 80;

/// Distinct starts in which every rule holds, the tiny ones first.
pub fn starts(model: &Model, action: &Action, seed: u64) -> IndexSet<Start> {
    let mut starts = IndexSet::new();
    for rows in populations(model) {
        starts.extend(every_start(model, action, &rows));
    }
    let mut random = Pcg64::seed_from_u64(seed);
    for (size, walks) in WALKS {
        for _ in 0..walks {
            starts.extend(walk(model, action, size, &mut random));
        }
    }
    starts
}

/// Edits a sampled store at random, keeping each edit that breaks no rule. That is much cheaper
/// than sampling afresh, and reaches stores that the prover's own sampling does not favour.
fn walk(model: &Model, action: &Action, size: u32, random: &mut Pcg64) -> Vec<Start> {
    let Some(Start { mut store, .. }) = sample_start(model, action, size as usize, random) else {
        return Vec::new();
    };
    let mut starts = Vec::new();
    for _ in 0..STEPS_PER_WALK {
        let mut edited = store.clone();
        for _ in 0..random.random_range(1..=2) {
            edit(model, &mut edited, size, random);
        }
        if broken_rules(model, &edited).is_empty() {
            store = edited;
        }
        let rows: Vec<_> = store.objects().cloned().collect();
        let types = action.params.iter().map(|&p| &action.variables[p].ty);
        let arguments = types.map(|ty| any_contents(ty, &rows, size, random));
        starts.extend(arguments.collect::<Option<_>>().map(|arguments| Start {
            store: store.clone(),
            arguments,
        }));
    }
    starts
}

/// Adds a row, removes one, or redraws one of its fields.
fn edit(model: &Model, store: &mut Store, size: u32, random: &mut Pcg64) {
    let entity = concrete_types(model)
        .choose(random)
        .expect("a concrete type");
    let row = Object::initial(entity, random.random_range(0..size));
    let fields = &model.entities[entity].fields;
    let redrawn: Vec<FieldId> = if !store.is_live(&row) {
        store.insert(Fact::Live(row.clone()));
        fields.clone()
    } else if random.random_bool(0.15) {
        return store.retain(|fact| fact.objects().all(|object| *object != row));
    } else {
        Vec::from_iter(fields.choose(random).copied())
    };
    let rows: Vec<_> = store.objects().cloned().collect();
    for field in redrawn {
        store.retain(
            |fact| !matches!(fact, Fact::Field(f, owner, _) | Fact::Stale(f, owner) if (*f, owner) == (field, &row)),
        );
        let held = any_contents(&model.fields[field].ty, &rows, size, random);
        let held = held.unwrap_or_default();
        if can_be_marked(model, field, &held) && random.random_bool(0.5) {
            store.insert(Fact::Stale(field, row.clone()));
        }
        store.extend(
            held.into_iter()
                .map(|atom| Fact::Field(field, row.clone(), atom)),
        );
    }
}

fn can_be_marked(model: &Model, field: FieldId, held: &[Atom]) -> bool {
    let field = &model.fields[field];
    field.may_dangle && field.has_room_for_mark(held.len())
}

/// `None` if the type needs a row and there is none.
fn any_contents(ty: &Type, rows: &[Object], size: u32, random: &mut Pcg64) -> Option<Vec<Atom>> {
    let mut atoms = atoms(&ty.kind, rows, size);
    let count = match ty.multiplicity {
        Multiplicity::One => return atoms.choose(random).map(|atom| vec![atom.clone()]),
        Multiplicity::AtMostOne => u32::from(random.random_bool(0.65)),
        Multiplicity::List => random.random_range(0..=size),
        Multiplicity::Set => {
            atoms.retain(|_| random.random_bool(0.5));
            return Some(atoms);
        }
    };
    Some(
        (0..count)
            .filter_map(|_| atoms.choose(random).cloned())
            .collect(),
    )
}

fn concrete_types(model: &Model) -> impl Iterator<Item = EntityId> {
    let entities = &model.entities;
    entities
        .ids()
        .filter(|id| entities[*id].concrete.contains(id))
}

/// Each way to have up to `TINY` rows of each type, less those that no fields can make valid.
fn populations(model: &Model) -> Vec<Vec<Object>> {
    let sizes = |entity: EntityId| {
        let rows = |count| (0..count).map(|n| Object::initial(entity, n)).collect();
        (0..=TINY).map(rows).collect()
    };
    let can_be_valid = |rows: &Vec<Object>| {
        let bare: Store = rows.iter().cloned().map(Fact::Live).collect();
        broken_rules(model, &bare).into_iter().all(|rule| {
            let reads = model.reads(None, &model.rules[rule].claim.formula);
            reads
                .iter()
                .any(|read| matches!(read, Relation::Field(_) | Relation::Stale(_)))
        })
    };
    let by_type: Vec<Vec<Vec<Object>>> = concrete_types(model).map(sizes).collect();
    let all = product(&by_type).into_iter().map(|rows| rows.concat());
    all.filter(can_be_valid).collect()
}

/// Every start with exactly these rows, or none if there are too many.
fn every_start(model: &Model, action: &Action, rows: &[Object]) -> Vec<Start> {
    let mut cells: Vec<Vec<Vec<Fact>>> = Vec::new();
    for row in rows {
        for &field in &model.entities[row.entity].fields {
            let fact = |held| Fact::Field(field, row.clone(), held);
            let mut options = Vec::new();
            for held in contents(&model.fields[field].ty, rows) {
                let links: Vec<Fact> = held.iter().cloned().map(fact).collect();
                if can_be_marked(model, field, &held) {
                    options.push([&links[..], &[Fact::Stale(field, row.clone())]].concat());
                }
                options.push(links);
            }
            cells.push(options);
        }
    }
    let types = action.params.iter().map(|&p| &action.variables[p].ty);
    let params: Vec<_> = types.map(|ty| contents(ty, rows)).collect();
    let sizes = cells
        .iter()
        .map(Vec::len)
        .chain(params.iter().map(Vec::len));
    if !(1..=STARTS_PER_POPULATION).contains(&sizes.fold(1, usize::saturating_mul)) {
        return Vec::new();
    }
    let mut starts = Vec::new();
    for fields in product(&cells) {
        let live = rows.iter().cloned().map(Fact::Live);
        let store: Store = live.chain(fields.concat()).collect();
        if broken_rules(model, &store).is_empty() {
            starts.extend(product(&params).into_iter().map(|arguments| Start {
                store: store.clone(),
                arguments,
            }));
        }
    }
    starts
}

/// The possible members of a kind, given the rows and how many values there are.
fn atoms(kind: &Kind, rows: &[Object], values: u32) -> Vec<Atom> {
    match kind {
        Kind::Objects(types) => {
            let fitting = rows.iter().filter(|row| types.contains(&row.entity));
            fitting.cloned().map(Atom::Object).collect()
        }
        Kind::Value => (0..values).map(Atom::Value).collect(),
        Kind::Enum(values) => values.iter().copied().map(Atom::Enum).collect(),
        Kind::Bool => vec![Atom::True],
        Kind::Nothing => Vec::new(),
    }
}

/// All that a field or a parameter can hold.
fn contents(ty: &Type, rows: &[Object]) -> Vec<Vec<Atom>> {
    let atoms = atoms(&ty.kind, rows, TINY);
    let lists = |length: u32| product(&vec![atoms.clone(); length as usize]);
    match ty.multiplicity {
        Multiplicity::One => lists(1),
        Multiplicity::AtMostOne => (0..=1).flat_map(lists).collect(),
        Multiplicity::List => (0..=TINY).flat_map(lists).collect(),
        Multiplicity::Set => {
            let in_or_out = atoms.iter().map(|atom| vec![vec![], vec![atom.clone()]]);
            let subsets = product(&in_or_out.collect::<Vec<_>>());
            subsets.iter().map(|subset| subset.concat()).collect()
        }
    }
}

/// Each way to take one option from every list.
fn product<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |prefixes, options| {
        let mut longer = Vec::new();
        for prefix in &prefixes {
            let extend = |option| [prefix, std::slice::from_ref(option)].concat();
            longer.extend(options.iter().map(extend));
        }
        longer
    })
}
