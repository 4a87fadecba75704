//! Takes an action apart into heads, which all actions share, and its own variables.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::conform::union;
use super::renumber::Renumbering;
use super::{Action, Kind, Members, Param, Statement, Unread, Variable};
use crate::model::{FieldId, Formula, Id, SetExpr, Table, VarId, WriteOp};

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// [Renumbered](Renumbering::head), and without its `method`.
    Statement(Statement),
    /// Lists of these repeat as statements do, and are shared in the same way.
    Unread(Unread),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HeadId(u32);

#[derive(Default)]
pub struct Heads {
    known: IndexSet<Head, FxBuildHasher>,
    /// Where each was first met.
    methods: Vec<Option<Arc<str>>>,
    pub followed_back: BTreeSet<FieldId>,
}

/// A statement of an action.
pub struct Node {
    pub head: HeadId,
    /// What the head's variables stand for.
    pub variables: Vec<VarId>,
    pub blocks: Vec<Vec<Node>>,
}

pub struct Lowered<'d> {
    /// The action's own, then a new one for each loop.
    pub variables: Table<VarId, &'d Variable>,
    /// Those that the language has a type for.
    pub params: Vec<Param>,
    pub body: Vec<Node>,
}

impl Heads {
    pub fn get(&self, id: HeadId) -> &Head {
        &self.known[id.0 as usize]
    }

    pub fn kind(&self, id: HeadId) -> Option<&Kind> {
        match self.get(id) {
            Head::Statement(statement) => Some(&statement.kind),
            Head::Unread(_) => None,
        }
    }

    pub fn method(&self, id: HeadId) -> Option<&str> {
        self.methods[id.0 as usize].as_deref()
    }

    fn intern(&mut self, head: Head, method: Option<&Arc<str>>) -> HeadId {
        let (index, is_new) = self.known.insert_full(head);
        if is_new {
            self.methods.push(method.cloned());
        }
        HeadId(index as u32)
    }

    pub fn unread(&mut self, item: Unread) -> Node {
        Node {
            head: self.intern(Head::Unread(item), None),
            variables: Vec::new(),
            blocks: Vec::new(),
        }
    }

    pub fn formula(&mut self, formula: &Formula) -> Formula {
        Renumbering::new(&mut self.followed_back).formula(formula)
    }

    pub fn lower<'d>(&mut self, action: &'d Action) -> Lowered<'d> {
        let mut lowering = Lowering {
            heads: self,
            variables: Table::default(),
            meanings: action.variables.ids().collect(),
        };
        for (_, variable) in action.variables.iter() {
            lowering.variables.push(variable);
        }
        let (params, opening) = parameters(action);
        let statements = opening.iter().chain(&action.body);
        let body = statements.map(|each| lowering.statement(each)).collect();
        Lowered {
            variables: lowering.variables,
            params,
            body,
        }
    }
}

/// An enum can't be `optional` or a `set`, so opening statements choose such an argument.
fn parameters(action: &Action) -> (Vec<Param>, Vec<Statement>) {
    let statement = |kind| Statement {
        kind,
        place: action.place.clone(),
        method: None,
        approximates: None,
    };
    let (mut params, mut opening) = (Vec::new(), Vec::new());
    for param in &action.params {
        let ty = &action.variables[param.var].ty;
        match &ty.members {
            Members::Enum(values) if ty.is_set => {
                let all = union(values.iter().map(|&value| SetExpr::Enum(value)));
                opening.push(statement(Kind::PickSubset(param.var, all)));
                continue;
            }
            Members::Enum(_) if param.is_optional => {
                let clear = statement(Kind::Assign(param.var, WriteOp::Assign, SetExpr::Empty));
                opening.push(statement(Kind::Maybe(vec![clear], Vec::new())));
            }
            _ => {}
        }
        params.push(param.clone());
    }
    (params, opening)
}

struct Lowering<'h, 'd> {
    heads: &'h mut Heads,
    variables: Table<VarId, &'d Variable>,
    /// For each of the action's variables: itself, or that of the loop which binds it here.
    meanings: Vec<VarId>,
}

impl Lowering<'_, '_> {
    fn statement(&mut self, statement: &Statement) -> Node {
        let mut renumbering = Renumbering::new(&mut self.heads.followed_back);
        let head = Head::Statement(Statement {
            kind: renumbering.head(&statement.kind),
            place: statement.place.clone(),
            method: None,
            approximates: statement.approximates.clone(),
        });
        let mut variables = renumbering.variables;
        for var in &mut variables {
            *var = self.meanings[var.index()];
        }
        let head = self.heads.intern(head, statement.method.as_ref());

        let blocks = match (&statement.kind, variables.last_mut()) {
            (Kind::For { var, .. }, Some(own)) => {
                *own = self.variables.push(self.variables[*var]);
                let outer = std::mem::replace(&mut self.meanings[var.index()], *own);
                let blocks = self.blocks(statement);
                self.meanings[var.index()] = outer;
                blocks
            }
            _ => self.blocks(statement),
        };
        Node {
            head,
            variables,
            blocks,
        }
    }

    fn blocks(&mut self, statement: &Statement) -> Vec<Vec<Node>> {
        let blocks = statement.kind.blocks().into_iter();
        blocks
            .map(|block| block.iter().map(|each| self.statement(each)).collect())
            .collect()
    }
}
