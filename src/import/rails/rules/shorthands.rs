//! What the tests and associations that the team's rules name mean, as formulas.

use std::collections::BTreeSet;

use super::{OTHER, ROW, Writer, forall};
use crate::import::document::Claim;
use crate::import::eval::{Machine, Value};
use crate::import::place::Place;
use crate::import::rails::models::{Described, Models};
use crate::model::{EntityId, Formula, SetExpr};

/// Each with its entity and its word. One that the spec can't say exactly is left out.
pub fn shorthands(
    machine: &mut Machine,
    models: &Models,
    described: &[Described],
    words: &BTreeSet<String>,
) -> Vec<(EntityId, String, Claim)> {
    let (mut writer, mut found) = (
        Writer {
            machine,
            models,
            looks_back: true,
        },
        Vec::new(),
    );
    for (entity, &class) in models.classes.iter() {
        let Some(model) = described.iter().find(|it| it.class == Some(class)) else {
            continue;
        };
        for word in words {
            let is_inherited = |(other, name, _): &(EntityId, String, Claim)| {
                name == word && models.lineage(entity).any(|up| up == *other)
            };
            if !found.iter().any(is_inherited)
                && let Some(meaning) = writer.meaning(entity, model, word)
            {
                let claim = Claim {
                    name: format!("{}.{word}", models.entities[entity].name),
                    formula: forall(ROW, SetExpr::All(entity), Vec::new(), meaning),
                    place: Place::default(),
                };
                found.push((entity, word.clone(), claim));
            }
        }
    }
    found
}

impl Writer<'_> {
    fn meaning(&mut self, entity: EntityId, model: &Described, word: &str) -> Option<Formula> {
        let class = Value::Class(self.models.classes[entity]);
        let row = Value::Term(self.machine.trace.variable(ROW, entity));
        if word.ends_with('?') {
            return self.exactly(|machine| {
                let holds = machine.call(&class, "__test", [Value::string(word), row.clone()]);
                Some(machine.truth(&holds.ok()?))
            });
        }
        let association = model.associations.iter().rfind(|it| it.name == word)?;
        let [target] = &association.targets[..] else {
            return None;
        };
        let target = self.machine.class_named(target)?;
        let target = self.machine.classes[target].entity?;
        let other = Value::Term(self.machine.trace.variable(OTHER, target));
        let leads = self.exactly(|machine| {
            let arguments = [Value::string(word), row.clone(), other.clone()];
            let holds = machine.call(&class, "__leads_to?", arguments);
            Some(machine.truth(&holds.ok()?))
        })?;
        Some(forall(OTHER, SetExpr::All(target), Vec::new(), leads))
    }
}
