//! The two versions of an action, in the ids of the merged model.

use std::mem::{Discriminant, discriminant};

use super::{Merged, Renaming};
use crate::model::{
    Action, Block, EntityId, Exception, Failure, Kind, Relation, SetExpr, Stmt, StmtId, StmtKind,
    Unread, VarId, statements,
};

/// A `create` or a choice of the new body has the id of its partner in the old one, if it has
/// any, so that the two make the same row or choose alike. No id occurs twice in one body.
pub struct Product {
    /// Its body is the old one followed by the new one. It is never run as a whole.
    pub action: Action,
    pub bodies: [Block; 2],
}

impl Product {
    /// `Err` says why the versions can't be given the same arguments.
    pub fn new(merged: &Merged, old: &Action, new: &Action) -> Result<Self, String> {
        let (mut action, mut renaming) = (old.clone(), merged.renaming.clone());
        let differ = || "the two versions have different parameters".to_owned();
        if old.params.len() != new.params.len() {
            return Err(differ());
        }
        for (id, variable) in new.variables.iter() {
            let mut variable = variable.clone();
            variable.ty = renaming.ty(&variable.ty);
            let Some(position) = new.params.iter().position(|&param| param == id) else {
                renaming.variables.push(action.variables.push(variable));
                continue;
            };
            let twin = &mut action.variables[old.params[position]];
            if matches!(&variable.ty.kind, Kind::Objects(types) if merged.shared(types) != *types) {
                let name = &variable.name;
                return Err(format!("the parameter `{name}` has an affected type"));
            }
            if (&twin.name, &twin.ty) != (&variable.name, &variable.ty) {
                return Err(differ());
            }
            twin.reassigned |= variable.reassigned;
            renaming.variables.push(old.params[position]);
        }
        let ids = statements(&old.body).into_iter().map(|stmt| stmt.id.0 + 1);
        let first_new = ids.max().unwrap_or_default();
        let mut body = new.body.clone();
        rename(&renaming, first_new, &mut body);
        let mut bodies = [old.body.clone(), body];
        let [mut unpaired, wanting] = bodies.each_mut().map(|body| {
            let mut found = Vec::new();
            roles(merged, &action, body, &[], &mut found);
            found
        });
        for (role, id) in wanting {
            if let Some(index) = unpaired.iter().position(|(other, _)| *other == role) {
                *id = *unpaired.remove(index).1;
            }
        }
        action.body = bodies.concat();
        action.ensures.clear();
        action.atomic &= new.atomic;
        action.recurses |= new.recurses;
        (action.unread).extend(new.unread.iter().map(|unread| Unread {
            what: unread.what.clone(),
            span: renaming.span(unread.span),
            writes: None,
        }));
        Ok(Self { action, bodies })
    }
}

/// What partners have in common: their form, what they create, and what their loops run over.
type Role = (Discriminant<StmtKind>, Option<EntityId>, Vec<Kind>);

fn roles<'b>(
    merged: &Merged,
    action: &Action,
    block: &'b mut [Stmt],
    within: &[Kind],
    found: &mut Vec<(Role, &'b mut StmtId)>,
) {
    for Stmt { id, kind, .. } in block {
        let form = discriminant(&*kind);
        match &*kind {
            StmtKind::Create { entity, .. } if merged.is_shared(Relation::Live(*entity)) => {
                found.push(((form, Some(*entity), within.to_vec()), id));
            }
            StmtKind::PickOne(..) | StmtKind::PickSubset(..) | StmtKind::Maybe(..) => {
                found.push(((form, None, within.to_vec()), id));
            }
            _ => {}
        }
        let mut within = within.to_vec();
        if let StmtKind::For(each) = &*kind {
            within.push(action.variables[each.var].ty.kind.clone());
        }
        for block in kind.blocks_mut() {
            roles(merged, action, block, &within, found);
        }
    }
}

fn rename(renaming: &Renaming, first_id: u32, block: &mut [Stmt]) {
    let set = |set: &mut SetExpr| *set = renaming.set(set);
    let var = |var: &mut VarId| *var = renaming.variables[*var];
    let exception = |exception: &mut Exception| match exception {
        Exception::Failure(Failure::Restrict(field)) => *field = renaming.fields[*field],
        Exception::Failure(Failure::Constraint(rule)) => *rule = renaming.rules[*rule],
        Exception::Failure(Failure::Assert(_)) | Exception::Other(_) => {}
    };
    for stmt in block {
        stmt.id.0 += first_id;
        stmt.span = renaming.span(stmt.span);
        match &mut stmt.kind {
            StmtKind::Create {
                entity,
                binds,
                with,
                stale,
            } => {
                stale.iter_mut().for_each(|f| *f = renaming.fields[*f]);
                *entity = renaming.entities[*entity];
                binds.iter_mut().for_each(var);
                for (field, value) in with {
                    *field = renaming.fields[*field];
                    set(value);
                }
            }
            StmtKind::Delete(targets) | StmtKind::Lock(targets) => set(targets),
            StmtKind::SetField {
                owners,
                fields,
                value,
                ..
            } => {
                set(owners);
                set(value);
                fields.iter_mut().for_each(|f| *f = renaming.fields[*f]);
            }
            StmtKind::Let(name, value)
            | StmtKind::SetVar(name, _, value)
            | StmtKind::PickOne(name, value)
            | StmtKind::PickSubset(name, value) => {
                var(name);
                set(value);
            }
            StmtKind::If(test, ..) | StmtKind::Require(test) => *test = renaming.formula(test),
            StmtKind::Maybe(..)
            | StmtKind::Transaction(_)
            | StmtKind::Cutoff
            | StmtKind::Havoc(_) => {}
            StmtKind::Raise(raised) => exception(raised),
            StmtKind::Try(_, handlers) => {
                for handler in handlers {
                    exception(&mut handler.rescues);
                    handler.span = renaming.span(handler.span);
                }
            }
            StmtKind::Commit(rules) => rules.iter_mut().for_each(|id| *id = renaming.rules[*id]),
            StmtKind::For(each) => {
                var(&mut each.var);
                each.list.iter_mut().for_each(var);
                set(&mut each.domain);
                each.hints.clear();
            }
            StmtKind::Assert(claim) => *claim = renaming.claim(claim),
            StmtKind::Call { arguments, body: _ } => {
                for (name, value) in arguments {
                    var(name);
                    set(value);
                }
            }
        }
        for block in stmt.kind.blocks_mut() {
            rename(renaming, first_id, block);
        }
    }
}
