//! The narrowest type of each variable that holds all that it is given.
//!
//! A procedure's parameters have these types and not the declared ones. A wider type might not
//! fit where the variable is used, so that an action would check only until it was outlined.

use super::lower::{Heads, Lowered, Node};
use super::types::{Scope, Sort, Ty, Types};
use super::{Kind, Members};
use crate::model::{Id, VarId, WriteOp};

/// By variable.
pub fn variable_types(action: &Lowered, heads: &Heads, types: &Types) -> Vec<Ty> {
    let least = (action.variables.iter()).map(|(_, variable)| match variable.ty.members {
        Members::Bool => Ty::single(Sort::BOOL),
        _ => Ty::NOTHING,
    });
    let mut inference = Inference {
        heads,
        types,
        found: least.collect(),
        has_widened: true,
    };
    for param in &action.params {
        inference.found[param.var.index()] = types.declared(&action.variables[param.var].ty);
    }
    while std::mem::take(&mut inference.has_widened) {
        inference.block(&action.body);
    }
    inference.found
}

struct Inference<'a> {
    heads: &'a Heads,
    types: &'a Types<'a>,
    found: Vec<Ty>,
    has_widened: bool,
}

impl Inference<'_> {
    fn block(&mut self, block: &[Node]) {
        for node in block {
            if let Some((var, given)) = self.given(node) {
                let known = &mut self.found[var.index()];
                let wider = self.types.join(*known, given);
                self.has_widened |= std::mem::replace(known, wider) != wider;
            }
            node.blocks.iter().for_each(|inner| self.block(inner));
        }
    }

    fn given(&self, node: &Node) -> Option<(VarId, Ty)> {
        let kind = self.heads.kind(node.head)?;
        let var = node.variables[kind.target()?.index()];
        let scope = Scope {
            variable: &|var| self.found[node.variables[var.index()].index()],
            bound: &[],
        };
        let members = |set, is_set| Ty {
            is_set,
            ..self.types.of(set, scope)
        };
        let ty = match kind {
            Kind::Create { entity, .. } => Ty::single(self.types.family(*entity)),
            Kind::Assign(_, WriteOp::Assign, value) => self.types.of(value, scope),
            Kind::Assign(_, WriteOp::Add, set) | Kind::PickSubset(_, set) => members(set, true),
            Kind::PickOne(_, domain) | Kind::For { domain, .. } => members(domain, false),
            _ => return None,
        };
        Some((var, ty))
    }
}
