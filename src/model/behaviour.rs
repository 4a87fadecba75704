//! All that decides what an action does, in a form that two specs can compare.
//!
//! It has names in place of ids, and no lines, so the order of a spec's keys makes no difference.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Action, BoundId, Comparison, EntityId, Exception, Failure, FieldId, Formula, Kind, Model,
    Moment, Multiplicity, OnDelete, Quantifier, Relation, RuleId, RuleKind, SetExpr, SetOp, Step,
    Stmt, StmtKind, Type, VarId, WriteOp,
};

pub struct Behaviour<'m> {
    /// Actions with equal code have the same runs from stores that agree on what they touch.
    pub code: Code<'m>,
    /// What it reads or writes, and what the constraints that it can break read.
    pub touches: BTreeSet<Relation>,
}

/// A tree with one node for each construct.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code<'m> {
    Name(&'m str),
    Number(usize),
    Node(Construct, Vec<Code<'m>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Construct {
    List,
    Flag(bool),
    Type(Multiplicity),
    Objects,
    Value,
    Enum,
    Bool,
    Field(OnDelete),
    Forward,
    Backward,
    All,
    Parameter,
    Variable,
    Bound,
    Follow,
    Closure,
    Binary(SetOp),
    Filter,
    Truth,
    Stale,
    At(Moment),
    Visited,
    Not,
    And,
    Or,
    Implies,
    Iff,
    Quantified(Quantifier),
    Subset,
    Equal,
    NonEmpty,
    Count(Comparison),
    Create,
    Delete,
    SetField(WriteOp),
    Lock,
    Let,
    SetVar(WriteOp),
    PickOne,
    PickSubset,
    If,
    Maybe,
    For,
    Require,
    Assert,
    Call,
    Raise,
    Try,
    Transaction,
    Commit,
    Cutoff,
    Restrict,
    Constraint,
}

impl Model {
    pub fn behaviour<'m>(&'m self, action: &'m Action) -> Behaviour<'m> {
        let footprint = self.footprint(action, &action.body);
        let mut touches = &footprint.reads | &footprint.writes;
        let mut constraints = Vec::new();
        for (id, rule) in self.rules.iter() {
            let reads = self.reads(None, &rule.claim.formula);
            if rule.kind == RuleKind::Constraint && !reads.is_disjoint(&footprint.writes) {
                touches.extend(reads);
                constraints.push(id);
            }
        }
        let code = self.code(action, &constraints);
        Behaviour { code, touches }
    }

    /// Of one of the action's claims, or of a rule. Its variables go by name.
    pub fn code_of<'m>(&'m self, action: &'m Action, formula: &Formula) -> Code<'m> {
        Writer::new(self, action).formula(formula)
    }

    /// That of [`Self::behaviour`], given the constraints that the action can break.
    pub fn code<'m>(&'m self, action: &'m Action, constraints: &[RuleId]) -> Code<'m> {
        let footprint = self.footprint(action, &action.body);
        let mut writer = Writer::new(self, action);
        let incoming = footprint
            .deletes
            .iter()
            .flat_map(|&id| &self.entities[id].incoming);
        let on_delete = incoming.filter(|&&id| self.fields[id].on_delete != OnDelete::Nullify);
        let parts = [
            flag(action.atomic),
            flag(action.deferred),
            sorted(action.params.iter().map(|&param| writer.declare(param))),
            writer.block(&action.body),
            sorted(constraints.iter().map(|&id| writer.constraint(id))),
            sorted(on_delete.map(|&id| writer.field(id))),
            self.recursive_methods(action),
        ];
        list(parts)
    }

    /// A cut-off doesn't say what it stands for, so the methods' own text has to.
    fn recursive_methods<'m>(&'m self, action: &Action) -> Code<'m> {
        let is_called = |name: &str| {
            action.recurses && action.invocations.values().any(|each| each.name == name)
        };
        sorted(self.entities.iter().flat_map(|(_, entity)| {
            let called = entity
                .methods
                .iter()
                .filter(move |(name, _)| is_called(name));
            called.map(|(name, method)| {
                list([&entity.name, name, &method.fingerprint].map(|text| Code::Name(text)))
            })
        }))
    }
}

fn node<'m>(construct: Construct, parts: impl IntoIterator<Item = Code<'m>>) -> Code<'m> {
    Code::Node(construct, parts.into_iter().collect())
}

fn list<'m>(items: impl IntoIterator<Item = Code<'m>>) -> Code<'m> {
    node(Construct::List, items)
}

/// A list whose order means nothing.
fn sorted<'m>(items: impl IntoIterator<Item = Code<'m>>) -> Code<'m> {
    list(BTreeSet::from_iter(items))
}

fn flag<'m>(value: bool) -> Code<'m> {
    node(Construct::Flag(value), [])
}

struct Writer<'m> {
    model: &'m Model,
    action: &'m Action,
    /// Numbered as they are declared. Parameters go by name.
    variables: BTreeMap<VarId, usize>,
    bound: Vec<BoundId>,
}

impl<'m> Writer<'m> {
    fn new(model: &'m Model, action: &'m Action) -> Self {
        Self {
            model,
            action,
            variables: BTreeMap::new(),
            bound: Vec::new(),
        }
    }

    fn block(&mut self, block: &'m [Stmt]) -> Code<'m> {
        list(block.iter().map(|stmt| self.statement(&stmt.kind)))
    }

    fn statement(&mut self, stmt: &'m StmtKind) -> Code<'m> {
        use Construct as C;
        match stmt {
            StmtKind::Create {
                entity,
                binds,
                with,
                stale,
            } => {
                let filled = with
                    .iter()
                    .map(|(id, value)| list([self.field(*id), self.set(value)]));
                let parts = [
                    sorted(filled),
                    sorted(stale.iter().map(|&id| self.field(id))),
                    Code::Name(&self.model.entities[*entity].name),
                    list(binds.map(|var| self.declare(var))),
                ];
                node(C::Create, parts)
            }
            StmtKind::Delete(rows) => node(C::Delete, [self.set(rows)]),
            StmtKind::SetField {
                owners,
                fields,
                op,
                value,
                stale,
            } => {
                let fields = sorted(fields.iter().map(|&id| self.field(id)));
                node(
                    C::SetField(*op),
                    [self.set(owners), fields, self.set(value), flag(*stale)],
                )
            }
            StmtKind::Lock(rows) => node(C::Lock, [self.set(rows)]),
            StmtKind::Let(var, value) => node(C::Let, [self.set(value), self.declare(*var)]),
            StmtKind::SetVar(var, op, value) => {
                node(C::SetVar(*op), [self.set(value), self.variable(*var)])
            }
            StmtKind::PickOne(var, from) => node(C::PickOne, [self.set(from), self.declare(*var)]),
            StmtKind::PickSubset(var, from) => {
                node(C::PickSubset, [self.set(from), self.declare(*var)])
            }
            StmtKind::If(test, then, otherwise) => node(
                C::If,
                [self.formula(test), self.block(then), self.block(otherwise)],
            ),
            StmtKind::Maybe(first, second) => {
                node(C::Maybe, [self.block(first), self.block(second)])
            }
            StmtKind::For(each) => {
                let positions = list(each.list.map(|var| self.variable(var)));
                let domain = self.set(&each.domain);
                node(
                    C::For,
                    [
                        positions,
                        domain,
                        self.declare(each.var),
                        self.block(&each.body),
                    ],
                )
            }
            StmtKind::Require(test) => node(C::Require, [self.formula(test)]),
            StmtKind::Assert(claim) => node(
                C::Assert,
                [Code::Name(&claim.name), self.formula(&claim.formula)],
            ),
            StmtKind::Call { arguments, body } => {
                let bind = |(var, value): &'m (VarId, SetExpr)| {
                    list([self.set(value), self.declare(*var)])
                };
                node(
                    C::Call,
                    [list(arguments.iter().map(bind)), self.block(body)],
                )
            }
            StmtKind::Raise(exception) => node(C::Raise, [self.exception(exception)]),
            StmtKind::Try(body, handlers) => {
                let body = self.block(body);
                // No two have the same name, so their order means nothing.
                let mut handlers = Vec::from_iter(
                    handlers
                        .iter()
                        .map(|each| (self.exception(&each.rescues), &each.body)),
                );
                handlers.sort_by(|a, b| a.0.cmp(&b.0));
                let handlers =
                    (handlers.into_iter()).map(|(name, body)| list([name, self.block(body)]));
                node(C::Try, [body, list(handlers)])
            }
            StmtKind::Transaction(body) => node(C::Transaction, [self.block(body)]),
            StmtKind::Commit(rules) => node(
                C::Commit,
                [sorted(rules.iter().map(|&id| self.constraint(id)))],
            ),
            StmtKind::Cutoff | StmtKind::Havoc(_) => node(C::Cutoff, []),
        }
    }

    fn exception(&self, exception: &'m Exception) -> Code<'m> {
        match exception {
            Exception::Failure(Failure::Assert(name)) => {
                node(Construct::Assert, [Code::Name(name)])
            }
            Exception::Failure(Failure::Restrict(id)) => {
                node(Construct::Restrict, [self.field(*id)])
            }
            Exception::Failure(Failure::Constraint(id)) => node(
                Construct::Constraint,
                [Code::Name(&self.model.rules[*id].claim.name)],
            ),
            Exception::Other(name) => Code::Name(name),
        }
    }

    fn constraint(&mut self, id: RuleId) -> Code<'m> {
        let claim = &self.model.rules[id].claim;
        node(
            Construct::Constraint,
            [Code::Name(&claim.name), self.formula(&claim.formula)],
        )
    }

    fn formula(&mut self, formula: &Formula) -> Code<'m> {
        use Construct as C;
        match formula {
            Formula::Const(value) => flag(*value),
            Formula::Not(inner) => node(C::Not, [self.formula(inner)]),
            Formula::And(parts) => node(C::And, parts.iter().map(|part| self.formula(part))),
            Formula::Or(parts) => node(C::Or, parts.iter().map(|part| self.formula(part))),
            Formula::Implies(a, b) => node(C::Implies, [self.formula(a), self.formula(b)]),
            Formula::Iff(a, b) => node(C::Iff, [self.formula(a), self.formula(b)]),
            Formula::Quantified(quantifier, id, range, body) => {
                self.binder(C::Quantified(*quantifier), *id, range, body)
            }
            Formula::Subset(a, b) => node(C::Subset, [self.set(a), self.set(b)]),
            Formula::Equal(a, b) => node(C::Equal, [self.set(a), self.set(b)]),
            Formula::Some(set) => node(C::NonEmpty, [self.set(set)]),
            Formula::Count(set, comparison, literal) => node(
                C::Count(*comparison),
                [self.set(set), Code::Number((*literal).into())],
            ),
            Formula::At(moment, inner) => node(C::At(*moment), [self.formula(inner)]),
        }
    }

    fn set(&mut self, set: &SetExpr) -> Code<'m> {
        use Construct as C;
        match set {
            SetExpr::Empty => list([]),
            SetExpr::All(entity) => {
                node(C::All, [self.types(&self.model.entities[*entity].concrete)])
            }
            SetExpr::Enum(value) => node(C::Enum, [Code::Name(&self.model.enum_values[*value])]),
            SetExpr::Var(var) => self.variable(*var),
            SetExpr::Bound(id) => {
                let depth = self.bound.iter().rposition(|bound| bound == id);
                node(C::Bound, depth.map(Code::Number))
            }
            SetExpr::Follow(from, steps) => node(C::Follow, [self.set(from), self.steps(steps)]),
            SetExpr::Closure(from, steps) => node(C::Closure, [self.set(from), self.steps(steps)]),
            SetExpr::Binary(op, a, b) => node(C::Binary(*op), [self.set(a), self.set(b)]),
            SetExpr::Filter(id, range, test) => self.binder(C::Filter, *id, range, test),
            SetExpr::Truth(formula) => node(C::Truth, [self.formula(formula)]),
            SetExpr::Stale(id) => node(C::Stale, [self.field(*id)]),
            SetExpr::At(moment, inner) => node(C::At(*moment), [self.set(inner)]),
            SetExpr::Visited => node(C::Visited, []),
        }
    }

    fn binder(
        &mut self,
        construct: Construct,
        id: BoundId,
        range: &SetExpr,
        body: &Formula,
    ) -> Code<'m> {
        let range = self.set(range);
        self.bound.push(id);
        let body = self.formula(body);
        self.bound.pop();
        node(construct, [range, body])
    }

    fn steps(&self, steps: &[Step]) -> Code<'m> {
        sorted(steps.iter().map(|step| match *step {
            Step::Forward(id) => node(Construct::Forward, [self.field(id)]),
            Step::Backward(id) => node(Construct::Backward, [self.field(id)]),
        }))
    }

    fn field(&self, id: FieldId) -> Code<'m> {
        let field = &self.model.fields[id];
        let owner = &self.model.entities[field.owner];
        let [owner_name, name] = [&owner.name, &field.name].map(|name| Code::Name(name));
        let parts = [
            owner_name,
            name,
            self.types(&owner.concrete),
            self.ty(&field.ty),
            flag(field.may_dangle),
        ];
        node(Construct::Field(field.on_delete), parts)
    }

    fn declare(&mut self, var: VarId) -> Code<'m> {
        if !self.action.params.contains(&var) {
            let number = self.variables.len();
            self.variables.entry(var).or_insert(number);
        }
        list([self.variable(var), self.ty(&self.action.variables[var].ty)])
    }

    fn variable(&self, var: VarId) -> Code<'m> {
        match self.variables.get(&var) {
            Some(&number) => node(Construct::Variable, [Code::Number(number)]),
            None => node(
                Construct::Parameter,
                [Code::Name(&self.action.variables[var].name)],
            ),
        }
    }

    fn ty(&self, ty: &Type) -> Code<'m> {
        let kind = match &ty.kind {
            Kind::Objects(types) => node(Construct::Objects, [self.types(types)]),
            Kind::Value => node(Construct::Value, []),
            Kind::Enum(values) => {
                let names = values
                    .iter()
                    .map(|&id| Code::Name(&self.model.enum_values[id]));
                node(Construct::Enum, [sorted(names)])
            }
            Kind::Bool => node(Construct::Bool, []),
            Kind::Nothing => list([]),
        };
        node(Construct::Type(ty.multiplicity), [kind])
    }

    fn types(&self, types: &BTreeSet<EntityId>) -> Code<'m> {
        sorted(
            types
                .iter()
                .map(|&id| Code::Name(&self.model.entities[id].name)),
        )
    }
}
