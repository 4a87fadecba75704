//! Whether each side's code keeps to its own rows, so that the sides meet only in the trace.

use std::collections::BTreeSet;

use super::partition::Version;
use crate::model::{Action, EntityId, Kind, Loop, Relation, Stmt, StmtKind};

/// Each way in which these actions and the methods that they call reach across the boundary.
pub fn breaches<'a>(
    version: Version,
    actions: impl IntoIterator<Item = &'a Action>,
) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for action in actions {
        if action.rescues() {
            found.insert(format!(
                "`{}` has a `try`, and traces don't show what is raised",
                action.name
            ));
        }
        let mut audit = Audit {
            version,
            action,
            found: &mut found,
            seen_outside: BTreeSet::new(),
            deleted_inside: BTreeSet::new(),
        };
        audit.block(&action.body, &[false].into());
        for &entity in &(&audit.seen_outside & &audit.deleted_inside) {
            let name = version.name(entity);
            found.insert(format!(
                "the affected side deletes `{name}` rows, which the unaffected side can hold"
            ));
        }
    }
    found
}

struct Audit<'a> {
    version: Version<'a>,
    action: &'a Action,
    found: &'a mut BTreeSet<String>,
    seen_outside: BTreeSet<EntityId>,
    deleted_inside: BTreeSet<EntityId>,
}

impl Audit<'_> {
    /// `sides` says whether the block is affected code. An inherited method can be both.
    fn block(&mut self, block: &[Stmt], sides: &BTreeSet<bool>) {
        for stmt in block {
            sides.iter().for_each(|&side| self.statement(stmt, side));
            let callee = self.callee_sides(stmt);
            for inner in stmt.blocks() {
                self.block(inner, callee.as_ref().unwrap_or(sides));
            }
        }
    }

    fn callee_sides(&self, stmt: &Stmt) -> Option<BTreeSet<bool>> {
        self.action.invocations.get(&stmt.id)?;
        let StmtKind::Call { arguments, .. } = &stmt.kind else {
            return None;
        };
        let Kind::Objects(types) = &self.action.variables[arguments.first()?.0].ty.kind else {
            return None;
        };
        Some(types.iter().map(|&t| self.version.is_affected(t)).collect())
    }

    fn statement(&mut self, stmt: &Stmt, affected: bool) {
        let (version, model) = (self.version, self.version.model);
        let footprint = model.footprint(self.action, &[without_blocks(stmt)]);
        let is_foreign = |entity: &EntityId| version.is_affected(*entity) != affected;
        let side = if affected { "affected" } else { "unaffected" };
        let mut breach = |what: String| self.found.insert(format!("the {side} side {what}"));
        // A `set` reads what it writes. What a `create` fills in is in the trace.
        for relation in &footprint.reads {
            match *relation {
                Relation::Field(id) | Relation::Stale(id) => {
                    let field = &model.fields[id];
                    if model.entities[field.owner].concrete.iter().any(is_foreign) {
                        let owner = version.name(field.owner);
                        breach(format!("uses the field `{owner}.{}`", field.name));
                    }
                }
                Relation::Live(entity) if !affected => drop(self.seen_outside.insert(entity)),
                Relation::Live(_) | Relation::Var(_) => {}
            }
        }
        for entity in model.tables(stmt).into_iter().filter(is_foreign) {
            breach(format!("reads the table `{}`", version.name(entity)));
        }
        for &entity in &footprint.deletes {
            if is_foreign(&entity) {
                breach(format!("deletes `{}` rows", version.name(entity)));
            } else if affected {
                self.deleted_inside.insert(entity);
                let incoming = model.entities[entity].incoming.iter();
                let owners = incoming.map(|&id| &model.entities[model.fields[id].owner]);
                if owners.flat_map(|owner| &owner.concrete).any(is_foreign) {
                    self.seen_outside.insert(entity);
                }
            }
        }
    }
}

fn without_blocks(stmt: &Stmt) -> Stmt {
    let kind = match &stmt.kind {
        StmtKind::If(test, ..) => StmtKind::Require(test.clone()),
        StmtKind::Maybe(..) | StmtKind::Try(..) | StmtKind::Transaction(_) => {
            StmtKind::Maybe(Vec::new(), Vec::new())
        }
        StmtKind::For(Loop { var, domain, .. }) => StmtKind::Let(*var, domain.clone()),
        StmtKind::Call { arguments, .. } => StmtKind::Call {
            arguments: arguments.clone(),
            body: Vec::new(),
        },
        other => other.clone(),
    };
    let approximates = None;
    Stmt {
        kind,
        approximates,
        ..*stmt
    }
}
