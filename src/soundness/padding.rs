//! Additions to a model that change no verdict, but bring out the prover's shortcuts.

use std::collections::BTreeSet;

use crate::model::{
    Entity, EntityId, Formula, Kind, Model, Multiplicity, SetExpr, Stmt, StmtId, StmtKind, Type,
    Variable, statements,
};

const IDLE_GUARDS: usize = 32;

/// The same runs, but with so many guards that the prover begins with slices and pieces, as on real code.
pub fn with_idle_guards(model: &Model) -> Model {
    let mut guarded = model.clone();
    for id in model.actions.ids() {
        let action = &mut guarded.actions[id];
        let last = statements(&action.body)
            .into_iter()
            .map(|stmt| stmt.id.0)
            .max();
        let mut ids = (last.unwrap_or_default() + 1..).map(StmtId);
        for _ in 0..IDLE_GUARDS {
            let (kind, multiplicity) = (Kind::Bool, Multiplicity::AtMostOne);
            let flag = action.variables.push(Variable {
                name: "idle".to_owned(),
                ty: Type { kind, multiplicity },
                reassigned: false,
            });
            let raise = StmtKind::Let(flag, SetExpr::Truth(Box::new(Formula::Const(true))));
            let guard = StmtKind::Require(Formula::Some(SetExpr::Var(flag)));
            let stmt = |(kind, id)| Stmt::new(id, action.span, kind);
            action
                .body
                .extend([raise, guard].into_iter().zip(&mut ids).map(stmt));
        }
    }
    guarded
}

/// Each concrete type gets two more that are just like it, so that all that are alike are merged.
pub fn with_twins(model: &Model) -> Model {
    let mut twinned = model.clone();
    for (id, entity) in model
        .entities
        .iter()
        .filter(|(id, it)| it.concrete.contains(id))
    {
        for suffix in ["A", "B"] {
            let twin = twinned.entities.push(Entity {
                name: format!("{}{suffix}", entity.name),
                concrete: BTreeSet::new(),
                ..entity.clone()
            });
            let add = |types: &mut BTreeSet<EntityId>| {
                types.extend(types.contains(&id).then_some(twin));
            };
            let widen = |ty: &mut Type| {
                if let Kind::Objects(types) = &mut ty.kind {
                    add(types);
                }
            };
            (model.entities.ids()).for_each(|each| add(&mut twinned.entities[each].concrete));
            twinned.entities[twin].concrete.insert(twin);
            (model.fields.ids()).for_each(|each| widen(&mut twinned.fields[each].ty));
            for (each, action) in model.actions.iter() {
                let variables = &mut twinned.actions[each].variables;
                (action.variables.ids()).for_each(|var| widen(&mut variables[var].ty));
            }
        }
    }
    twinned
}
