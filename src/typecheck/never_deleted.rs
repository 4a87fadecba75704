//! `never_deleted`: the types whose rows no action may delete.

use indexmap::IndexMap;

use super::body::Context;
use super::entities::Schema;
use crate::model::{Claim, EntityId, Formula, Model, Moment, SetExpr};
use crate::syntax::ast::Name;

/// Each listed type, with the postcondition that says so.
pub struct NeverDeleted(IndexMap<EntityId, Claim>);

impl Context<'_> {
    pub fn never_deleted(&mut self, names: &[Name]) -> NeverDeleted {
        let mut claims = IndexMap::new();
        for name in names {
            let entity = self.schema.entity(name, &mut self.report);
            let Some(entity) = entity.filter(|entity| !claims.contains_key(entity)) else {
                continue;
            };
            let property = Name::new(&format!("{}.never_deleted", name.text), name.span);
            self.declare_shared(&property, None);
            let before = SetExpr::At(Moment::ActionStart, Box::new(SetExpr::All(entity)));
            let claim = Claim {
                name: property.text,
                formula: Formula::Subset(before, SetExpr::All(entity)),
                span: name.span,
            };
            claims.insert(entity, claim);
        }
        NeverDeleted(claims)
    }
}

impl NeverDeleted {
    /// Whether the type or one of its ancestors is listed.
    pub fn covers(&self, schema: &Schema<'_>, entity: EntityId) -> bool {
        schema.lineage(entity).any(|up| self.0.contains_key(&up))
    }

    /// Gives each action the postconditions of the types that its deletes can reach.
    pub fn add_postconditions(&self, model: &mut Model) {
        if self.0.is_empty() {
            return;
        }
        for id in model.actions.ids() {
            let action = &model.actions[id];
            let deletes = model.footprint(action, &action.body).deletes;
            for (&entity, claim) in &self.0 {
                if !model.entities[entity].concrete.is_disjoint(&deletes) {
                    model.actions[id].add_lasting_ensures(claim.clone());
                }
            }
        }
    }
}
