//! Writes the statements of one routine, and declares its variables.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::homes::{Homes, homes};
use super::lower::{Head, Heads};
use super::outline::{Line, Op, Routine};
use super::shapes::{ShapeId, Slot};
use super::spelling::{Local, Sight, Spelling, Taken, is_known};
use super::types::{Sort, Ty};
use super::yaml::{Map, Step, Verb, flow_map};
use super::{Kind, Statement, Unread};
use crate::import::place::Place;
use crate::model::{Id, SetExpr, VarId, WriteOp};

/// The name and the parameters of each procedure.
pub type Signatures<'a> = IndexMap<ShapeId, (String, &'a [Slot]), FxBuildHasher>;

pub struct Steps<'a> {
    spelling: &'a Spelling<'a>,
    heads: &'a Heads,
    signatures: &'a Signatures<'a>,
    routine: &'a Routine<'a>,
    homes: Homes,
    /// By variable. One with no value yet is empty.
    locals: Vec<Option<Local>>,
    taken: Taken,
    lines: usize,
    /// What copies the variables just bound to those that can be assigned.
    copies: Vec<Step>,
    pub unread: Vec<&'a Unread>,
}

impl<'a> Steps<'a> {
    pub fn new(
        spelling: &'a Spelling<'a>,
        heads: &'a Heads,
        signatures: &'a Signatures<'a>,
        routine: &'a Routine<'a>,
    ) -> Self {
        let assigned = |line: &Line| match line.op {
            Op::Head(head) => {
                let target = heads.kind(head).and_then(Kind::target);
                Vec::from_iter(target.map(|var| line.variables[var.index()]))
            }
            Op::Call(shape) => (signatures[&shape].1.iter().zip(&line.variables))
                .filter_map(|(slot, &var)| slot.is_assigned.then_some(var))
                .collect(),
        };
        Self {
            spelling,
            heads,
            signatures,
            routine,
            homes: homes(routine, &assigned),
            locals: vec![None; routine.variables.len()],
            taken: Taken::default(),
            lines: 0,
            copies: Vec::new(),
            unread: Vec::new(),
        }
    }

    /// Names a procedure's parameter, which is under `updates` if it is assigned.
    pub fn passed(&mut self, var: VarId) -> String {
        self.declare(var, self.needed(var))
    }

    /// Names an action's parameters. Those that are assigned are copied.
    pub fn parameters(&mut self, params: &[(VarId, Ty)]) -> Vec<String> {
        let names = Vec::from_iter(params.iter().map(|&(var, ty)| self.declare(var, ty)));
        for (&(var, ty), name) in params.iter().zip(&names) {
            if self.homes.assignments[var.index()] > 0 {
                self.homes.assignments[var.index()] += 1;
                self.locals[var.index()] = None;
                self.copy(var, name, ty.sort);
            }
        }
        names
    }

    /// `origin` is the place that its statements inherit.
    pub fn body(&mut self, origin: &Place) -> Vec<Step> {
        self.block(&self.routine.body, origin)
    }

    fn needed(&self, var: VarId) -> Ty {
        self.routine.variables[var].1
    }

    fn declare(&mut self, var: VarId, ty: Ty) -> String {
        let hint = self.routine.variables[var].0;
        let name = self.spelling.claim_name(hint, &mut self.taken);
        let local = Local { name, ty };
        self.locals[var.index()].insert(local).name.clone()
    }

    /// Declares it as empty, unless it has been declared or can hold nothing.
    fn open(&mut self, var: VarId) -> Option<Step> {
        let ty = self.needed(var);
        if self.locals[var.index()].is_some() || ty == Ty::NOTHING {
            return None;
        }
        let (name, empty) = (self.declare(var, ty), self.spelling.empty(ty.sort));
        Some(Verb::Let(format!("{name} = {empty}")).into())
    }

    /// Gives a variable a value of this sort, and declares it if need be.
    fn assign(&mut self, var: VarId, value: &str, sort: Sort, out: &mut Vec<Step>) -> Option<Verb> {
        let ty = self.needed(var);
        if ty == Ty::NOTHING {
            return None;
        }
        // A `let` takes the type of its first value, which later ones have to fit.
        let is_final = self.homes.assignments[var.index()] == 1 && sort != Sort::NOTHING;
        if self.locals[var.index()].is_none() && (sort == ty.sort || is_final) {
            let name = self.declare(var, Ty { sort, ..ty });
            return Some(Verb::Let(format!("{name} = {value}")));
        }
        out.extend(self.open(var));
        let name = &self.locals[var.index()].as_ref()?.name;
        Some(Verb::Set(format!("{name} = {value}")))
    }

    fn copy(&mut self, var: VarId, from: &str, sort: Sort) {
        let mut copies = std::mem::take(&mut self.copies);
        let verb = self.assign(var, from, sort, &mut copies);
        copies.extend(verb.map(Step::from));
        self.copies = copies;
    }

    /// The name for a `pick`, `for` or `as` to bind, which the language then keeps fixed.
    fn bind(&mut self, var: VarId, sort: Sort) -> String {
        if self.locals[var.index()].is_none() && self.homes.assignments[var.index()] == 1 {
            let needed = self.needed(var);
            return self.declare(var, Ty { sort, ..needed });
        }
        let hint = format!("new {}", self.routine.variables[var].0);
        let name = self.spelling.claim_name(&hint, &mut self.taken);
        self.copy(var, &name, sort);
        name
    }

    fn block(&mut self, lines: &'a [Line], origin: &Place) -> Vec<Step> {
        let outer = self.taken.len();
        let mut out = std::mem::take(&mut self.copies);
        for line in lines {
            self.line(line, origin, &mut out);
            out.append(&mut self.copies);
        }
        self.taken.truncate(outer);
        out
    }

    fn line(&mut self, line: &'a Line, origin: &Place, out: &mut Vec<Step>) {
        let opening = self.homes.openings.remove(&self.lines).unwrap_or_default();
        self.lines += 1;
        let statement = match line.op {
            Op::Call(shape) => {
                out.extend(opening.into_iter().filter_map(|var| self.open(var)));
                return out.push(self.call(shape, &line.variables));
            }
            Op::Head(head) => match self.heads.get(head) {
                Head::Unread(item) => return self.unread.push(item),
                Head::Statement(statement) => statement,
            },
        };
        // A statement can declare its own target. Until then that reads as empty, as it should.
        let own = match statement.kind {
            Kind::Assign(_, WriteOp::Add | WriteOp::Remove, _) => None,
            ref kind => kind.target().map(|var| line.variables[var.index()]),
        };
        let others = opening.into_iter().filter(|&var| Some(var) != own);
        out.extend(others.filter_map(|var| self.open(var)));

        let Statement {
            kind,
            place,
            approximates,
            ..
        } = statement;
        let is_elsewhere = is_known(place) && place != origin;
        let origin = if is_elsewhere { place } else { origin };
        if let Some(step) = self.statement(kind, line, origin, out) {
            out.push(Step {
                at: is_elsewhere.then(|| self.spelling.location(place)),
                approximates: approximates.clone().filter(|text| !text.is_empty()),
                ..step
            });
        }
    }

    fn sight(&self, variables: &[VarId]) -> Sight<'_> {
        let locals = variables.iter().map(|var| self.locals[var.index()].clone());
        self.spelling.sight(locals.collect(), &self.taken)
    }

    fn call(&self, shape: ShapeId, variables: &[VarId]) -> Step {
        let (name, params) = &self.signatures[&shape];
        let sight = self.sight(variables);
        let passed = (params.iter().enumerate()).filter(|(_, slot)| slot.is_passed());
        let mut passed: Vec<_> = passed.collect();
        passed.sort_by_key(|(_, slot)| slot.is_assigned);
        let arguments = passed.into_iter().map(|(at, slot)| {
            let var = SetExpr::Var(VarId::from_index(at));
            sight.value(&var, slot.ty.sort)
        });
        Verb::Call(format!("{name}({})", Vec::from_iter(arguments).join(", "))).into()
    }

    /// `None` if the types show that it does nothing.
    fn statement(
        &mut self,
        kind: &Kind,
        line: &'a Line,
        origin: &Place,
        out: &mut Vec<Step>,
    ) -> Option<Step> {
        let (types, sight) = (self.spelling.types, self.sight(&line.variables));
        let actual = |var: &VarId| line.variables[var.index()];
        let mut blocks = line.blocks.iter();
        let mut next = |this: &mut Self| match blocks.next() {
            Some(lines) => this.block(lines, origin),
            None => Vec::new(),
        };
        Some(match kind {
            Kind::Create {
                entity,
                binds,
                with,
            } => {
                let with = with.iter().map(|(field, value)| {
                    let name = self.spelling.vocabulary.field(*field).name.to_owned();
                    (name, sight.value(value, types.field(*field).sort))
                });
                Step {
                    with: flow_map(with.collect()),
                    binds: binds.map(|var| self.bind(actual(&var), types.exactly(*entity))),
                    ..Verb::Create(self.spelling.entity(*entity).to_owned()).into()
                }
            }
            Kind::Delete(rows) => Verb::Delete(sight.set(rows)).into(),
            Kind::SetField {
                owners,
                field,
                op,
                value,
            } => {
                let member = sight.member(owners, *field)?;
                self.update(&sight, &member, types.field(*field).sort, *op, value)
            }
            Kind::MarkStale { owners, field } => {
                Verb::Set(format!("{} = stale()", sight.member(owners, *field)?)).into()
            }
            Kind::Assign(var, WriteOp::Assign, value) => {
                let place = self.needed(actual(var)).sort;
                let sort = match place {
                    Sort::BOOL => place,
                    _ => sight.sort(value),
                };
                let value = sight.value(value, place);
                self.assign(actual(var), &value, sort, out)?.into()
            }
            Kind::Assign(var, op, value) => {
                let Local { name, ty } = self.locals[actual(var).index()].as_ref()?;
                self.update(&sight, name, ty.sort, *op, value)
            }
            Kind::PickOne(var, set) | Kind::PickSubset(var, set) => {
                let (domain, sort) = (sight.set(set), sight.sort(set));
                let word = match kind {
                    Kind::PickOne(..) => "in",
                    _ => "subset",
                };
                Verb::Pick(format!("{} {word} {domain}", self.bind(actual(var), sort))).into()
            }
            Kind::If(test, ..) => {
                let verb = Verb::If(sight.formula(test));
                Step {
                    then: Some(next(self)),
                    otherwise: next(self),
                    ..verb.into()
                }
            }
            Kind::Maybe(..) => {
                let verb = Verb::Maybe(next(self));
                Step {
                    otherwise: next(self),
                    ..verb.into()
                }
            }
            Kind::For {
                name, var, domain, ..
            } => {
                let (domain, sort) = (sight.set(domain), sight.sort(domain));
                let outer = self.taken.len();
                let var = self.bind(actual(var), sort);
                let body = next(self);
                self.taken.truncate(outer);
                Step {
                    name: (*name != var && !name.is_empty()).then(|| name.clone()),
                    body: Some(body),
                    ..Verb::For(format!("{var} in {domain}")).into()
                }
            }
            Kind::Require(test) => Verb::Require(sight.formula(test)).into(),
            Kind::Raise(name) => Verb::Raise(name.clone()).into(),
            Kind::Try { handlers, .. } => {
                let (verb, mut rescue) = (Verb::Try(next(self)), Map::new());
                for (name, _) in handlers {
                    // A later handler of the same name never runs.
                    let block = next(self);
                    rescue.entry(name.clone()).or_insert(block);
                }
                Step {
                    rescue: Some(rescue),
                    ..verb.into()
                }
            }
            Kind::Transaction(_) => Verb::Transaction(next(self)).into(),
            Kind::Lock(rows) => Verb::Lock(sight.set(rows)).into(),
        })
    }

    /// A `set` of a place that holds this sort. Even one that changes nothing is kept, since a
    /// rollback treats a variable by whether it has one.
    fn update(&self, sight: &Sight, place: &str, sort: Sort, op: WriteOp, value: &SetExpr) -> Step {
        let (symbol, value) = match op {
            WriteOp::Assign => ("=", value),
            WriteOp::Add => ("+=", value),
            WriteOp::Remove if self.spelling.types.overlap(sort, sight.sort(value)) => {
                ("-=", value)
            }
            WriteOp::Remove => ("-=", &SetExpr::Empty),
        };
        Verb::Set(format!("{place} {symbol} {}", sight.value(value, sort))).into()
    }
}
