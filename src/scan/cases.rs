//! Asks about each type at either end of a key apart, since a check gives one run, and one cause would hide the rest.

use std::collections::{BTreeMap, BTreeSet};

use super::assembly::field_for;
use crate::import::inventory::{Inventory, Rule, RuleKind};
use crate::model::{
    Claim, EntityId, FieldId, Formula, Model, Moment, Quantifier, SetExpr, SetOp, Step,
    entity_named,
};

/// That the rows of one type keep their parents of one type.
struct Case {
    claim: Claim,
    rule: Rule,
    parent: EntityId,
    is_of_subtype: bool,
}

/// Returns each case's name with that of its rule, which implies it.
pub fn add_postconditions(
    model: &mut Model,
    inventory: &mut Inventory,
) -> BTreeMap<String, String> {
    let rules = inventory
        .rules
        .iter()
        .filter(|it| it.1.kind == RuleKind::Resolves);
    let split = Vec::from_iter(
        rules.filter_map(|(name, rule)| Some((name.clone(), cases(model, inventory, name, rule)?))),
    );
    let mut wholes = BTreeMap::new();
    for id in model.actions.ids() {
        let action = &model.actions[id];
        let deletes = model.footprint(action, &action.body).deletes;
        let is_hit = |case: &&Case| !model.entities[case.parent].concrete.is_disjoint(&deletes);
        for (whole, cases) in &split {
            let hit = Vec::from_iter(cases.iter().filter(is_hit));
            let parents = BTreeSet::from_iter(hit.iter().map(|it| it.parent));
            for case in hit
                .iter()
                .filter(|it| it.is_of_subtype || parents.len() > 1)
            {
                model.actions[id].add_lasting_ensures(case.claim.clone());
                wholes.insert(case.claim.name.clone(), whole.clone());
                (inventory.rules).insert(case.claim.name.clone(), case.rule.clone());
            }
        }
    }
    wholes
}

fn cases(model: &mut Model, inventory: &Inventory, name: &str, rule: &Rule) -> Option<Vec<Case>> {
    let key = inventory.first_column(rule)?.key()?;
    let link = field_for(model, inventory, &rule.entity, rule.columns.first()?)
        .filter(|&it| !model.fields[it].may_dangle)?;
    let by_parent = key.targets.iter().map(|parent| (&rule.entity, parent));
    let by_child = key
        .associations
        .iter()
        .filter(|it| it.target != rule.entity);
    let pairs = BTreeSet::from_iter(by_parent.chain(by_child.map(|it| (&it.target, &it.owner))));
    let each = pairs.into_iter().filter_map(|(child, parent)| {
        let ends = (entity_named(model, child)?, entity_named(model, parent)?);
        Some(Case {
            claim: Claim {
                name: format!("{name}.{child}.{parent}"),
                formula: formula(model, link, ends),
                span: model.fields[link].span,
            },
            rule: Rule {
                entity: child.clone(),
                ..rule.clone()
            },
            parent: ends.1,
            is_of_subtype: *child != rule.entity,
        })
    });
    Some(each.collect())
}

/// No stale key was one from a `child` to a `parent` when the action began.
fn formula(model: &mut Model, link: FieldId, (child, parent): (EntityId, EntityId)) -> Formula {
    let row = model.bound_names.push("row".to_owned());
    let both = |a, b| SetExpr::Binary(SetOp::Intersection, Box::new(a), Box::new(b));
    let referrers = SetExpr::Follow(Box::new(SetExpr::All(parent)), vec![Step::Backward(link)]);
    let had_one = SetExpr::At(
        Moment::ActionStart,
        Box::new(both(SetExpr::All(child), referrers)),
    );
    let left = both(SetExpr::Stale(link), had_one);
    Formula::Quantified(
        Quantifier::Forall,
        row,
        left,
        Box::new(Formula::Const(false)),
    )
}
