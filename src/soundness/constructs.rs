//! Which constructs of the language a spec uses, to show that the generator leaves none out.

use std::collections::BTreeSet;

use crate::model::{Action, EntityId, Kind, Model, OnDelete, Stmt, StmtKind, VarId};

/// Constructs that show in the text, each by a piece of it.
#[rustfmt::skip]
const TEXT: &[&str] = &[
    "abstract: true", "extends: Post", "extends: Item", "User | Post", "type: set ", "type: value",
    "type: [draft", ": bool", ": set value", ": optional ", "inverse:", "required: true",
    "unique: true", "on_delete: nullify", "on_delete: cascade", "on_delete: restrict",
    "constraints:", "procedures:", "may_fail: [rule", ".restrict",
    "forall ", "exists ", ", x", " iff ", " implies ", " or ", " and ", "not (", " == ", " != ",
    " not in ", " some ", " no ", " one ", " lone ", "count(", " < ", " <= ", " > ", " >= ",
    " + ", " - ", " & ", "filter(", "= none\n", "none(User)", "none(value)", "= true", "= false",
    "create:", "as:", "with:", "delete:", " += ", " -= ", "let:", "set: var", "pick:", " subset ",
    "if:", "else:", "else: []", "maybe:", "name: each", "require:", "call:",
    ".^link", ".^back", ": list ", "on_delete: dangle", "assert:", "may_fail: [holds", "ensures:",
    "old(", "hint", "visited", ".^(", "stale(", "may_dangle:", "never_deleted:",
    "lock:", "= stale\n", ": stale()", "raise: left", "raise: rule", "raise: holds", "try:",
    "rescue:", "transaction:", "atomic: false", "deferred: true", "updates:", "include:",
];

/// A piece of text, or a construct that shows only in the typed model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Construct {
    Text(&'static str),
    NestedLoop,
    LoopInProcedure,
    LoopOverValues,
    LoopOverEnum,
    LoopOverSeveralTypes,
    LoopOverCreatedObjects,
    LoopOverList,
    OuterVariableSetInLoop,
    ChoiceInLoop,
    RequireInLoop,
    ProcedureCalledTwice,
    WriteToNamesakeFields,
    RecursiveCascade,
    RaiseInLoop,
    TryInLoop,
    TransactionInLoop,
    NestedTransaction,
    LoopInTry,
    CheckedCommit,
    Recursion,
}

impl Construct {
    pub fn all() -> BTreeSet<Self> {
        let mut all = BTreeSet::from([
            Self::NestedLoop,
            Self::LoopInProcedure,
            Self::LoopOverValues,
            Self::LoopOverEnum,
            Self::LoopOverSeveralTypes,
            Self::LoopOverCreatedObjects,
            Self::OuterVariableSetInLoop,
            Self::ChoiceInLoop,
            Self::RequireInLoop,
            Self::ProcedureCalledTwice,
            Self::WriteToNamesakeFields,
            Self::LoopOverList,
            Self::RecursiveCascade,
            Self::RaiseInLoop,
            Self::TryInLoop,
            Self::TransactionInLoop,
            Self::NestedTransaction,
            Self::LoopInTry,
            Self::CheckedCommit,
            Self::Recursion,
        ]);
        all.extend(TEXT.iter().copied().map(Self::Text));
        all
    }

    pub fn used(text: &str, model: &Model) -> BTreeSet<Self> {
        let pieces = TEXT.iter().copied();
        let pieces = pieces.filter(|piece| text.contains(piece));
        let mut used: BTreeSet<_> = pieces.map(Self::Text).collect();
        for (_, action) in model.actions.iter() {
            let mut walk = Walk {
                action,
                used: &mut used,
                created: BTreeSet::new(),
                calls: 0,
            };
            walk.block(&action.body, Place::default());
        }
        if has_recursive_cascade(model) {
            used.insert(Self::RecursiveCascade);
        }
        used
    }
}

fn has_recursive_cascade(model: &Model) -> bool {
    model.fields.iter().any(|(_, field)| {
        let owners = &model.entities[field.owner].concrete;
        field.on_delete == OnDelete::Cascade
            && matches!(&field.ty.kind, Kind::Objects(targets) if !targets.is_disjoint(owners))
    })
}

struct Walk<'a> {
    action: &'a Action,
    used: &'a mut BTreeSet<Construct>,
    created: BTreeSet<EntityId>,
    calls: usize,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// The variable of the innermost loop.
    in_loop: Option<VarId>,
    in_procedure: bool,
    in_try: bool,
    in_transaction: bool,
}

impl Walk<'_> {
    fn note(&mut self, construct: Construct, is_used: bool) {
        self.used.extend(is_used.then_some(construct));
    }

    fn block(&mut self, block: &[Stmt], place: Place) {
        block.iter().for_each(|stmt| self.stmt(stmt, place));
    }

    fn stmt(&mut self, stmt: &Stmt, mut place: Place) {
        let in_loop = place.in_loop.is_some();
        match &stmt.kind {
            StmtKind::Create { entity, .. } => {
                self.created.insert(*entity);
            }
            StmtKind::SetField { fields, .. } => {
                self.note(Construct::WriteToNamesakeFields, fields.len() > 1);
            }
            StmtKind::SetVar(var, ..) => {
                let is_outer = place.in_loop.is_some_and(|member| *var < member);
                self.note(Construct::OuterVariableSetInLoop, is_outer);
            }
            StmtKind::PickOne(..) | StmtKind::PickSubset(..) => {
                self.note(Construct::ChoiceInLoop, in_loop);
            }
            StmtKind::Require(_) => self.note(Construct::RequireInLoop, in_loop),
            StmtKind::If(_, first, second) | StmtKind::Maybe(first, second) => {
                self.block(first, place);
                self.block(second, place);
            }
            StmtKind::Call { body, .. } => {
                // A generated spec has one procedure at most.
                self.calls += 1;
                self.note(Construct::ProcedureCalledTwice, self.calls > 1);
                place.in_procedure = true;
                self.block(body, place);
            }
            StmtKind::For(each) => {
                self.note(Construct::NestedLoop, in_loop);
                self.note(Construct::LoopInProcedure, place.in_procedure);
                self.note(Construct::LoopInTry, place.in_try);
                self.note(Construct::LoopOverList, each.list.is_some());
                let kind = &self.action.variables[each.var].ty.kind;
                self.note(Construct::LoopOverValues, *kind == Kind::Value);
                self.note(Construct::LoopOverEnum, matches!(kind, Kind::Enum(_)));
                if let Kind::Objects(types) = kind {
                    self.note(Construct::LoopOverSeveralTypes, types.len() > 1);
                    let meets_new = !types.is_disjoint(&self.created);
                    self.note(Construct::LoopOverCreatedObjects, meets_new);
                }
                place.in_loop = Some(each.var);
                self.block(&each.body, place);
            }
            StmtKind::Raise(_) => self.note(Construct::RaiseInLoop, in_loop),
            StmtKind::Try(body, handlers) => {
                self.note(Construct::TryInLoop, in_loop);
                handlers
                    .iter()
                    .for_each(|handler| self.block(&handler.body, place));
                place.in_try = true;
                self.block(body, place);
            }
            StmtKind::Transaction(body) => {
                self.note(Construct::TransactionInLoop, in_loop);
                self.note(Construct::NestedTransaction, place.in_transaction);
                place.in_transaction = true;
                self.block(body, place);
            }
            StmtKind::Cutoff => self.note(Construct::Recursion, true),
            StmtKind::Commit(_) => self.note(Construct::CheckedCommit, true),
            StmtKind::Delete(_)
            | StmtKind::Lock(_)
            | StmtKind::Let(..)
            | StmtKind::Assert(_)
            | StmtKind::Havoc(_) => {}
        }
    }
}
