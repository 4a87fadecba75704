//! Coupling invariants: claims about the stores of both versions at once.

use std::path::Path;

use super::coupling_file;
use super::starts::{mapped, seen_by};
use crate::boundary::merge::{Merged, Product, Renaming};
use crate::findings::Counterexample;
use crate::interpreter::{self, Atom, Budget, Object, ObjectId, Run, Start, Store};
use crate::model::{
    Action, Entity, EntityId, Field, Kind, Model, Multiplicity, Property, Relation, Rule, RuleId,
};
use crate::source::{Diagnostic, Diagnostics};
use crate::{explain, syntax, typecheck};

/// A replay tries every renaming of the new unaffected rows, so there must be few.
const MOST_NEW_ROWS: usize = 6;

/// Reads a coupling, and adds its claims to the merged model's rules.
pub fn add(merged: &mut Merged, path: &Path) -> Result<Vec<RuleId>, Diagnostics> {
    let text = syntax::load_text(path)?;
    if merged.straddles {
        let message = "a coupling needs each type to be on the same side as its subtypes";
        let help = "add the whole family of types to `--affected`";
        return Err(Diagnostic::in_file(path, message).with_help(help).into());
    }
    let (types, schema) = schema(merged);
    let model = &mut merged.model;
    let checked = typecheck::from_parsed(coupling_file::parse(&schema, path, &text))?;
    let lost = || Diagnostic::in_file(path, "the two versions' types can't be named together");
    let mut renaming = Renaming::of_names(model, &checked);
    for (_, entity) in checked.entities.iter() {
        let mut types = types.iter().copied();
        let id = types.find(|&id| model.entities[id].name == entity.name);
        renaming.entities.push(id.ok_or_else(lost)?);
    }
    renaming.views = renaming.entities.clone();
    for (_, field) in checked.fields.iter() {
        let wanted = (renaming.entities[field.owner], &field.name);
        let found = (model.fields.iter()).find(|(_, field)| (field.owner, &field.name) == wanted);
        renaming.fields.push(found.ok_or_else(lost)?.0);
    }
    let rules = checked.rules.iter().map(|(_, rule)| {
        let (kind, claim) = (rule.kind, renaming.claim(&rule.claim));
        model.rules.push(Rule { kind, claim })
    });
    Ok(rules.collect())
}

/// The types that a coupling can name, and a spec that declares them with no rules.
fn schema(merged: &Merged) -> (Vec<EntityId>, String) {
    let model = &merged.model;
    let mut types: Vec<EntityId> = Vec::new();
    for (id, entity) in model.entities.iter() {
        let is_declared = |&other: &EntityId| model.entities[other].name == entity.name;
        let is_view = merged.target_views.contains(&id)
            || !entity.concrete.contains(&id) && types.iter().any(is_declared);
        if !is_view && !entity.concrete.is_empty() {
            types.push(id);
        }
    }
    // A parent has all the rows of its child and some of its fields, so it ranks below it.
    let rank = |id: EntityId| {
        let Entity {
            concrete, fields, ..
        } = &model.entities[id];
        let rows = std::cmp::Reverse(concrete.len());
        (rows, fields.len(), concrete.contains(&id), id)
    };
    let mut text = "entities:\n".to_owned();
    for &id in &types {
        let entity = &model.entities[id];
        let is_above = |&other: &EntityId| {
            rank(other) < rank(id) && model.entities[other].concrete.is_superset(&entity.concrete)
        };
        let parent = (types.iter().copied().filter(is_above)).max_by_key(|&other| rank(other));
        let is_abstract = !entity.concrete.contains(&id);
        text += &format!("  {}:\n    abstract: {is_abstract}\n", entity.name);
        if let Some(parent) = parent {
            text += &format!("    extends: {}\n", model.entities[parent].name);
        }
        let own = model.fields.iter().filter(|(_, field)| field.owner == id);
        let own: Vec<String> = own.filter_map(|(_, f)| declaration(model, f)).collect();
        text += &format!("    fields: {{{}}}\n", own.join(", "));
    }
    (types, text)
}

fn declaration(model: &Model, field: &Field) -> Option<String> {
    let many = match field.ty.multiplicity {
        Multiplicity::Set => "set ",
        _ => "",
    };
    let ty = match &field.ty.kind {
        Kind::Objects(types) if !types.is_empty() => {
            let names = types.iter().map(|&id| model.entities[id].name.as_str());
            format!("{many}{}", Vec::from_iter(names).join(" | "))
        }
        Kind::Enum(values) => {
            let names = values.iter().map(|&id| model.enum_values[id].as_str());
            format!("[{}]", Vec::from_iter(names).join(", "))
        }
        Kind::Value => format!("{many}value"),
        Kind::Bool => "bool".to_owned(),
        Kind::Objects(_) | Kind::Nothing => return None,
    };
    let inverse = field.inverse.iter().map(|n| format!(", inverse: {n}"));
    let inverse = String::from_iter(inverse);
    Some(format!("{}: {{type: {ty}{inverse}}}", field.name))
}

/// A run of each version from `start`, after which the unaffected parts agree and the coupling
/// is false. For one of the two runs, no other partner and no renaming does better.
pub fn broken(
    merged: &Merged,
    product: &Product,
    coupling: &[RuleId],
    start: &Start,
    budget: Budget,
) -> Option<Counterexample> {
    coupling.first()?;
    let [old, new] = [0, 1].map(|side| run_alone(merged, product, side, start, budget));
    let ((old, old_ends), (new, new_ends)) = (old?, new?);
    let false_in = |store: &Store| {
        let broken = interpreter::broken_rules(&merged.model, store);
        coupling.iter().copied().find(|id| broken.contains(id))
    };
    let is_hopeless = |end: &Store, partners: &[Store]| {
        let all_break = |joined: Vec<Store>| joined.iter().all(|store| false_in(store).is_some());
        (partners.iter()).all(|partner| joins(merged, end, partner).is_some_and(all_break))
    };
    if !is_hopeless(&old.end, &new_ends) && !is_hopeless(&new.end, &old_ends) {
        return None;
    }
    let end = joins(merged, &old.end, &new.end)?.into_iter().next()?;
    let property = Property::Invariant(false_in(&end)?);
    let run = Run {
        choices: Vec::new(),
        start: start.clone(),
        events: [old.events, new.events].concat(),
        end,
        outcome: old.outcome,
        remains: None,
    };
    let (model, action) = (&merged.model, &product.action);
    Some(explain::counterexample(model, action, &property, &run))
}

/// A run of one version that commits, and all the stores that it can commit.
fn run_alone(
    merged: &Merged,
    product: &Product,
    side: usize,
    start: &Start,
    budget: Budget,
) -> Option<(Run, Vec<Store>)> {
    let mut model = merged.model.clone();
    model.rules = Default::default();
    for (id, rule) in merged.model.rules.iter() {
        let is_new = merged.renaming.rules.iter().any(|(_, &new)| new == id);
        if is_new == (side == 1) {
            model.rules.push(rule.clone());
        }
    }
    let action = Action {
        body: product.bodies[side].clone(),
        ..product.action.clone()
    };
    let start = Start {
        store: seen_by(merged, side, &start.store),
        arguments: start.arguments.clone(),
    };
    let run = interpreter::find_commit(&model, &action, &start, budget).found()?;
    let ends = interpreter::outcomes(&model, &action, &start, budget)?.committed;
    Some((run, ends.into_iter().collect()))
}

/// The two versions' stores as one, under each renaming that makes their unaffected parts agree.
/// `None` if there are too many renamings to try.
fn joins(merged: &Merged, a: &Store, b: &Store) -> Option<Vec<Store>> {
    let is_new = |row: &&Object| {
        matches!(row.id, ObjectId::Created(_)) && merged.is_shared(Relation::Live(row.entity))
    };
    let [in_a, in_b] = [a, b].map(|store| Vec::from_iter(store.objects().filter(is_new)));
    if in_b.len() > MOST_NEW_ROWS {
        return None;
    }
    let mut images: Vec<Vec<&Object>> = vec![Vec::new()];
    for row in &in_b {
        let mut longer = Vec::new();
        for image in &images {
            let is_free = |other: &&&Object| other.entity == row.entity && !image.contains(other);
            let free = in_a.iter().filter(is_free);
            longer.extend(free.map(|&other| [image.as_slice(), &[other]].concat()));
        }
        images = longer;
    }
    let shared = |store: &Store| seen_by(merged, 0, &seen_by(merged, 1, store));
    let joined = images.iter().filter_map(|image| {
        let b = mapped(b, &|field| field, &|atom| {
            let index = in_b.iter().position(|&row| Some(row) == atom.as_object());
            index.map_or_else(|| atom.clone(), |index| Atom::Object(image[index].clone()))
        });
        let mut both = mapped(a, &|field| field, &Atom::clone);
        b.iter().for_each(|fact| both.insert(fact.clone()));
        (shared(a) == shared(&b)).then_some(both)
    });
    Some(joined.collect())
}
