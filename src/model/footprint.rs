//! What a block can read and write, judged by types alone.
//!
//! Proofs skip whatever lies outside a footprint, so it may be too large but never too small.

use std::collections::BTreeSet;

use super::reads::Reader;
use super::{
    Action, EntityId, FieldId, Formula, Kind, Model, OnDelete, Step, Stmt, StmtKind, VarId,
    WriteOp, statements,
};

/// One family of facts.
///
/// A delete changes only liveness and marks, so whatever reads a link, a mark or a variable also
/// reads the liveness of the objects in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Relation {
    /// Which objects of a concrete type are live.
    Live(EntityId),
    Field(FieldId),
    /// Which owners are marked as holding a stale key in the field.
    Stale(FieldId),
    Var(VarId),
}

impl Relation {
    pub fn var(&self) -> Option<VarId> {
        match self {
            Self::Var(var) => Some(*var),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// A `set` or a `delete` also reads what it writes, since the facts that it adds and removes
    /// depend on those that are there.
    pub reads: BTreeSet<Relation>,
    /// Of variables, only those declared outside the block.
    pub writes: BTreeSet<Relation>,
    /// The fields that it writes other than when it creates their owner.
    pub assigns: BTreeSet<FieldId>,
    pub creates: BTreeSet<EntityId>,
    /// With all that cascades reach.
    pub deletes: BTreeSet<EntityId>,
    /// The `restrict` fields whose targets its deletes can reach.
    pub restricts: BTreeSet<FieldId>,
}

impl Model {
    /// The fields that refer to these entities, and have this policy.
    pub fn fields_into(
        &self,
        targets: impl IntoIterator<Item = EntityId>,
        policy: OnDelete,
    ) -> BTreeSet<FieldId> {
        let incoming = targets
            .into_iter()
            .flat_map(|it| &self.entities[it].incoming);
        (incoming.copied())
            .filter(|&field| self.fields[field].on_delete == policy)
            .collect()
    }

    /// The footprint of a block and of all the blocks inside it. Loop hints never run, and so
    /// don't count.
    pub fn footprint(&self, action: &Action, block: &[Stmt]) -> Footprint {
        let mut survey = Survey::new(self, Some(action));
        for stmt in statements(block) {
            survey.statement(&stmt.kind);
        }
        survey.finish()
    }

    /// That of one statement, apart from its blocks.
    pub fn own_footprint(&self, action: &Action, stmt: &StmtKind) -> Footprint {
        let mut survey = Survey::new(self, Some(action));
        survey.statement(stmt);
        survey.finish()
    }

    /// What an action and some claims `count`: each kind of members, and how many matter.
    pub fn counts<'f>(
        &self,
        action: &Action,
        claims: impl IntoIterator<Item = &'f Formula>,
    ) -> Vec<(Kind, u32)> {
        self.read_all(Some(action), claims).counts
    }

    /// The types whose names an action, if one is given, and some claims use as sets.
    pub fn named_types<'f>(
        &self,
        action: Option<&Action>,
        claims: impl IntoIterator<Item = &'f Formula>,
    ) -> BTreeSet<EntityId> {
        self.read_all(action, claims).named
    }

    fn read_all<'a, 'f>(
        &'a self,
        action: Option<&'a Action>,
        claims: impl IntoIterator<Item = &'f Formula>,
    ) -> Reader<'a> {
        let mut survey = Survey::new(self, action);
        for stmt in action.into_iter().flat_map(|it| statements(&it.body)) {
            survey.statement(&stmt.kind);
        }
        for claim in claims {
            survey.reader.formula(claim);
        }
        survey.reader
    }

    /// That of a `delete` of any rows of these concrete types.
    pub(super) fn footprint_of_deleting(&self, entities: BTreeSet<EntityId>) -> Footprint {
        let mut survey = Survey::new(self, None);
        survey.delete(entities);
        survey.finish()
    }
}

struct Survey<'a> {
    model: &'a Model,
    reader: Reader<'a>,
    /// The variables that the block has declared so far.
    locals: BTreeSet<VarId>,
    /// The types whose deletion has been followed.
    cascaded: BTreeSet<EntityId>,
    found: Footprint,
}

impl<'a> Survey<'a> {
    fn new(model: &'a Model, action: Option<&'a Action>) -> Self {
        Self {
            model,
            reader: Reader::new(model, action),
            locals: BTreeSet::new(),
            cascaded: BTreeSet::new(),
            found: Footprint::default(),
        }
    }

    fn finish(self) -> Footprint {
        Footprint {
            reads: self.reader.reads,
            ..self.found
        }
    }

    fn statement(&mut self, stmt: &StmtKind) {
        match stmt {
            StmtKind::Create {
                entity,
                binds,
                with,
                stale,
            } => {
                let marks = stale.iter().copied().map(Relation::Stale);
                self.found.writes.extend(marks);
                self.locals.extend(binds);
                self.found.creates.insert(*entity);
                self.found.writes.insert(Relation::Live(*entity));
                for (field, value) in with {
                    self.reader.set(value);
                    self.found.writes.insert(Relation::Field(*field));
                }
            }
            StmtKind::Delete(doomed) => {
                if let Kind::Objects(entities) = self.reader.set(doomed) {
                    self.delete(entities);
                }
            }
            StmtKind::SetField {
                owners,
                fields,
                op,
                value,
                stale: _,
            } => {
                let owners = self.reader.set(owners);
                self.reader.set(value);
                for &field in fields {
                    self.reader.follow(&owners, &[Step::Forward(field)]);
                    self.change(Relation::Field(field));
                    self.found.assigns.insert(field);
                    let dangles = self.model.fields[field].on_delete == OnDelete::Dangle;
                    if dangles && *op == WriteOp::Assign {
                        self.change(Relation::Stale(field));
                    }
                }
            }
            StmtKind::Let(var, value)
            | StmtKind::PickOne(var, value)
            | StmtKind::PickSubset(var, value) => {
                self.locals.insert(*var);
                self.reader.set(value);
            }
            StmtKind::SetVar(var, _, value) => {
                self.reader.set(value);
                if !self.locals.contains(var) {
                    self.reader.variable(*var);
                    self.change(Relation::Var(*var));
                }
            }
            StmtKind::If(condition, ..) | StmtKind::Require(condition) => {
                self.reader.formula(condition);
            }
            StmtKind::Assert(claim) => self.reader.formula(&claim.formula),
            StmtKind::Lock(rows) => drop(self.reader.set(rows)),
            StmtKind::Commit(rules) => {
                for &rule in rules {
                    self.reader.formula(&self.model.rules[rule].claim.formula);
                }
            }
            StmtKind::Maybe(..)
            | StmtKind::Raise(_)
            | StmtKind::Cutoff
            | StmtKind::Try(..)
            | StmtKind::Transaction(_) => {}
            StmtKind::Havoc(havoc) => {
                let effects = &havoc.0;
                for &relation in &effects.writes {
                    if !matches!(relation, Relation::Var(var) if self.locals.contains(&var)) {
                        self.change(relation);
                    }
                }
                self.found.assigns.extend(&effects.assigns);
                self.found.creates.extend(&effects.creates);
                self.found.deletes.extend(&effects.deletes);
            }
            StmtKind::For(each) => {
                self.locals.insert(each.var);
                self.reader.set(&each.domain);
                if let Some(list) = each.list {
                    self.reader.variable(list);
                }
            }
            StmtKind::Call { arguments, .. } => {
                for (param, value) in arguments {
                    self.locals.insert(*param);
                    self.reader.set(value);
                }
            }
        }
    }

    fn delete(&mut self, mut pending: BTreeSet<EntityId>) {
        let model = self.model;
        while let Some(entity) = pending.pop_first() {
            if !self.cascaded.insert(entity) {
                continue;
            }
            self.found.deletes.insert(entity);
            self.change(Relation::Live(entity));
            for &id in &model.entities[entity].incoming {
                let field = &model.fields[id];
                match field.on_delete {
                    OnDelete::Nullify => continue,
                    OnDelete::Cascade => pending.extend(&model.entities[field.owner].concrete),
                    OnDelete::Restrict => {
                        self.found.restricts.insert(id);
                    }
                    OnDelete::Dangle => self.change(Relation::Stale(id)),
                }
                self.reader
                    .follow(&Kind::Objects([entity].into()), &[Step::Backward(id)]);
            }
        }
    }

    fn change(&mut self, relation: Relation) {
        self.reader.reads.insert(relation);
        self.found.writes.insert(relation);
    }
}
