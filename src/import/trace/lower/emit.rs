//! Writes the statement for each step, and for each variable that is worked out before it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowered;
use super::expressions::{Names, union};
use super::nest::{Item, LEFT, ROLLBACK, nest};
use super::place::{Level, Placed};
use super::plan::Plan;
use super::step::{Step, StepKind};
use crate::import::document::{Kind, Members, Statement, Type, Variable};
use crate::import::inflect::underscore;
use crate::import::place::Place;
use crate::import::ruby::Line;
use crate::import::trace::{EventKind, Op, Question, Read, Site, Sort, Term, Trace};
use crate::model::{Formula, SetExpr, VarId, WriteOp};

struct Emitter<'a> {
    names: Names<'a>,
    locate: &'a dyn Fn(Line) -> Place,
    site: Site,
    /// The sets that surely have a member, each with the moment as of which.
    filled: FxHashSet<(Term, u32)>,
}

pub fn emit(
    trace: &Trace,
    plan: &Plan,
    placed: &Placed,
    locate: &dyn Fn(Line) -> Place,
    is_large: bool,
) -> Lowered {
    let mut names = Names::new(trace);
    let mut items = Vec::new();
    let (mut filled, lost) = (FxHashSet::default(), lost_in_rollback(trace, plan, placed));
    for (index, step) in plan.steps.iter().enumerate() {
        let mut emitter = Emitter {
            names,
            locate,
            site: step.site,
            filled,
        };
        for &(nesting, term) in placed.bindings.get(&index).into_iter().flatten() {
            let levels = placed.levels(nesting);
            let guards = levels.iter().filter_map(|it| {
                if let Level::If(term) = it.1 {
                    Some(term)
                } else {
                    None
                }
            });
            let mut statements = emitter.bind(term, &guards.collect::<Vec<_>>());
            if is_large {
                statements.iter_mut().for_each(unplace);
            }
            items.extend(statements.into_iter().map(|it| (nesting, Item::Plain(it))));
        }
        let is_outermost = placed.nestings[index] == 0;
        let item = match lost.get(&index) {
            Some(terms) => Some(Item::Close(
                terms.iter().flat_map(|&it| emitter.restore(it)).collect(),
            )),
            None => emitter.step(step, is_outermost),
        };
        items.extend(item.map(|item| (placed.nestings[index], item)));
        (names, filled) = (emitter.names, emitter.filled);
    }
    let body = nest(&mut names, placed, items, plan.is_atomic);
    Lowered {
        variables: names.variables,
        params: names.params,
        body,
        is_atomic: plan.is_atomic,
        is_whole: !names.has_left_out,
        is_abridged: is_large,
    }
}

/// A variable that is set in a transaction doesn't get back a row whose delete is undone.
/// A variable that is set in a transaction doesn't get back a row whose delete is undone. These are
/// such terms, for the step that ends each transaction.
fn lost_in_rollback(trace: &Trace, plan: &Plan, placed: &Placed) -> FxHashMap<usize, Vec<Term>> {
    let (mut begun, mut lost) = (Vec::new(), FxHashMap::default());
    for (index, step) in plan.steps.iter().enumerate() {
        match step.kind {
            StepKind::Begin => begun.push(index),
            StepKind::End => _ = begun.pop(),
            StepKind::Rollback => {
                let inside = begun.last().map_or(index, |begin| begin + 1)..index;
                let bound = inside.flat_map(|at| {
                    placed
                        .bindings
                        .get(&at)
                        .into_iter()
                        .flatten()
                        .map(move |it| (at, it.1))
                });
                let at_risk = bound.filter(|&(at, term)| {
                    let deletes = trace.effects_between(plan.steps[at].position, step.position);
                    placed.outlives(term, step.position)
                        && deletes.meets(trace.tables.deletions(trace.entities_of(term)))
                });
                lost.insert(index + 1, at_risk.map(|it| it.1).collect());
            }
            _ => {}
        }
    }
    lost
}

/// What only works a value out has the line of the write that comes next, which says little. With
/// none it is shorter, and more often the same as another.
fn unplace(statement: &mut Statement) {
    let is_plain = |it: &Statement| matches!(it.kind, Kind::Assign(..));
    match &mut statement.kind {
        Kind::If(_, then, otherwise) if then.iter().chain(&*otherwise).all(is_plain) => {
            then.iter_mut().chain(otherwise).for_each(unplace)
        }
        Kind::Assign(..) => {}
        _ => return,
    }
    statement.place = Place::default();
}

fn truth(value: bool) -> SetExpr {
    SetExpr::Truth(Box::new(Formula::Const(value)))
}

impl Emitter<'_> {
    fn statement(&self, kind: Kind) -> Statement {
        Statement {
            kind,
            place: (self.locate)(self.site.line),
            method: Some(self.site.method.text()),
            approximates: None,
        }
    }

    fn standing_for(&self, kind: Kind, what: Option<&str>) -> Statement {
        Statement {
            approximates: what.map(str::to_owned),
            ..self.statement(kind)
        }
    }

    fn assign(&self, var: VarId, value: SetExpr) -> Statement {
        self.statement(Kind::Assign(var, WriteOp::Assign, value))
    }

    /// The set that a condition says has a member, and when.
    fn shown_filled(&self, condition: Term) -> Option<(Term, u32)> {
        let trace = self.names.trace;
        let is_test = !condition.is_negated() && trace.op(condition) == Op::Read(Read::Some);
        is_test.then(|| (trace.args(condition)[1], trace.summary(condition).born))
    }

    fn bind(&mut self, term: Term, guards: &[Term]) -> Vec<Statement> {
        let (trace, sort) = (self.names.trace, self.names.trace.sort(term));
        let var = match trace.op(term) {
            Op::Turns => self.names.values("turns"),
            _ => self.names.variable(sort, self.names.hint(term)),
        };
        let unknown = |this: &Self, kind, what| this.standing_for(kind, Some(what));
        let statements = match (trace.op(term), trace.args(term)) {
            (Op::Read(Read::Pick), &[_, set, _]) => {
                let wanted = (set, trace.summary(term).born);
                let pick = Kind::PickOne(var, self.names.set(set));
                let pick = self.statement(pick);
                match self.filled.contains(&wanted)
                    || guards
                        .iter()
                        .any(|&it| self.shown_filled(it) == Some(wanted))
                {
                    true => vec![pick],
                    false => {
                        let has_one = Formula::Some(self.names.set(set));
                        vec![self.statement(Kind::If(has_one, vec![pick], Vec::new()))]
                    }
                }
            }
            (Op::Read(Read::Subset), &[_, set, _]) => {
                let pick = match trace.is_single(set) {
                    true => {
                        let whole = self.names.set(set);
                        Kind::Maybe(vec![self.assign(var, whole)], Vec::new())
                    }
                    false => Kind::PickSubset(var, self.names.set(set)),
                };
                vec![unknown(
                    self,
                    pick,
                    "a query or a test that is not modelled",
                )]
            }
            (Op::Turns, _) => {
                let pick = Kind::PickSubset(var, self.names.pool());
                vec![self.statement(pick)]
            }
            (Op::AsValue, _) => {
                let pick = Kind::PickOne(var, self.names.pool());
                vec![unknown(self, pick, "a computed value")]
            }
            (Op::Ite, &[condition, then, otherwise]) => {
                let sides = [then, otherwise].map(|side| {
                    let value = (side != Term::EMPTY).then(|| self.names.set(side));
                    Vec::from_iter(value.map(|value| self.assign(var, value)))
                });
                let ([then, otherwise], condition) = (sides, self.names.formula(condition));
                vec![self.statement(Kind::If(condition, then, otherwise))]
            }
            (op @ (Op::Unknown { .. } | Op::Arbitrary | Op::Ask(_) | Op::Changed(_)), args) => {
                let chosen = match &self.names.variables[var].ty.members.clone() {
                    Members::Bool => Kind::Assign(var, WriteOp::Assign, truth(true)),
                    Members::Enum(values) => {
                        Kind::PickOne(var, union(values.iter().copied().map(SetExpr::Enum)))
                    }
                    _ => Kind::PickOne(var, self.names.pool()),
                };
                let is_request = matches!(
                    op,
                    Op::Ask(Question::IsNil | Question::IsFalse | Question::IsBlank)
                ) && matches!(trace.op(args[0]), Op::Param(_));
                let maybe = Kind::Maybe(vec![self.statement(chosen)], Vec::new());
                vec![self.standing_for(
                    maybe,
                    (!is_request).then_some("a condition that is not modelled"),
                )]
            }
            _ => {
                let value = self.names.value(term);
                vec![self.assign(var, value)]
            }
        };
        self.names.bound.insert(term, var);
        statements
    }

    fn step(&mut self, step: &Step, is_outermost: bool) -> Option<Item> {
        let (trace, after) = (self.names.trace, step.position + 1);
        let kind = match step.kind {
            StepKind::Do(ref event) => self.event(event, after)?,
            StepKind::TryDelete { rows, is_expected } => {
                let blocked =
                    self.names
                        .result(Op::Blocked, after, Sort::Bool, "rejected".to_owned());
                let document = &trace.tables.document;
                let handlers = trace.restricts(rows).into_iter().map(|id| {
                    let field = &document.fields[id];
                    let name = format!(
                        "{}.{}.restrict",
                        document.entities[field.owner].name, field.name
                    );
                    let report = (!is_expected).then(|| self.raise(name.clone(), true));
                    (
                        name,
                        report
                            .into_iter()
                            .chain([self.assign(blocked, truth(true))])
                            .collect(),
                    )
                });
                let handlers = handlers.collect();
                let delete = Kind::Delete(self.names.set(rows));
                Kind::Try {
                    body: vec![self.statement(delete)],
                    handlers,
                }
            }
            StepKind::Require { condition, .. } => {
                self.filled
                    .extend(self.shown_filled(condition).filter(|_| is_outermost));
                Kind::Require(self.names.formula(condition))
            }
            StepKind::Raise { name, goes_on } => {
                return Some(Item::Plain(self.raise(name.to_string(), goes_on)));
            }
            StepKind::Loop { domain, name } => {
                let var = self.names.result(
                    Op::Current,
                    after,
                    trace.member_sort(domain),
                    name.to_string(),
                );
                let name = match name.is("") {
                    true => self.names.hint(domain).trim_end_matches("_rows").to_owned(),
                    false => name.to_string(),
                };
                self.names.variables[var].hint.clone_from(&name);
                let head = Kind::For {
                    name,
                    var,
                    domain: self.names.set(domain),
                    body: Vec::new(),
                };
                return Some(Item::Open(self.statement(head)));
            }
            StepKind::Tally(number, tally) => {
                let op = Op::Tally(number as u32);
                match tally.rows {
                    None => Kind::Assign(
                        self.names
                            .result(op, after, Sort::Bool, "happened".to_owned()),
                        WriteOp::Assign,
                        truth(true),
                    ),
                    Some(Term::EMPTY) => return None,
                    Some(rows) => {
                        let Sort::Rows { types, .. } = trace.sort(rows) else {
                            return None;
                        };
                        let sort = Sort::Rows {
                            types,
                            is_single: false,
                        };
                        Kind::Assign(
                            self.names.result(op, after, sort, "gathered".to_owned()),
                            WriteOp::Add,
                            self.names.set(rows),
                        )
                    }
                }
            }
            StepKind::Leave => Kind::Raise(LEFT.to_owned()),
            StepKind::Rollback => Kind::Raise(ROLLBACK.to_owned()),
            StepKind::Begin => {
                return Some(Item::Open(self.statement(Kind::Transaction(Vec::new()))));
            }
            StepKind::LoopEnd | StepKind::End => return Some(Item::Close(Vec::new())),
        };
        Some(Item::Plain(self.statement(kind)))
    }

    /// Lets a variable have back any rows that it may have lost.
    fn restore(&mut self, term: Term) -> Vec<Statement> {
        let Some(&var) = self.names.bound.get(&term) else {
            return Vec::new();
        };
        let (trace, what) = (
            self.names.trace,
            Some("a row whose deletion is rolled back"),
        );
        let all = union(trace.entities_of(term).iter().copied().map(SetExpr::All));
        if !trace.is_single(term) {
            let some = self.names.variable(trace.sort(term), "restored".to_owned());
            let add = Kind::Assign(var, WriteOp::Add, SetExpr::Var(some));
            return vec![
                self.standing_for(Kind::PickSubset(some, all), what),
                self.statement(add),
            ];
        }
        let pick = Kind::Maybe(vec![self.statement(Kind::PickOne(var, all))], Vec::new());
        let is_lost = Formula::Not(Box::new(Formula::Some(SetExpr::Var(var))));
        vec![self.statement(Kind::If(
            is_lost,
            vec![self.standing_for(pick, what)],
            Vec::new(),
        ))]
    }

    /// A spec reports a failure only by ending there. So where the code goes on, one run does that.
    fn raise(&self, name: String, goes_on: bool) -> Statement {
        let raise = self.statement(Kind::Raise(name));
        match goes_on {
            true => self.standing_for(
                Kind::Maybe(vec![raise], Vec::new()),
                Some("an error after which the code goes on"),
            ),
            false => raise,
        }
    }

    fn event(&mut self, event: &EventKind, after: u32) -> Option<Kind> {
        let names = &mut self.names;
        Some(match *event {
            EventKind::Insert { entity, ref values } => {
                let given = values
                    .iter()
                    .filter(|it| ![Term::EMPTY, Term::FALSE].contains(&it.1));
                let with = given
                    .map(|&(field, value)| (field, names.value(value)))
                    .collect();
                let hint = format!(
                    "new_{}",
                    underscore(&names.trace.tables.document.entities[entity].name)
                );
                let ty = Type {
                    members: Members::Rows(vec![entity]),
                    is_set: false,
                };
                let var = names.variables.push(Variable { hint, ty });
                names.results.insert((Op::Created, after), var);
                Kind::Create {
                    entity,
                    binds: Some(var),
                    with,
                }
            }
            EventKind::Update {
                rows,
                field,
                op,
                value,
            } => Kind::SetField {
                owners: names.set(rows),
                field,
                op,
                value: names.value(value),
            },
            EventKind::Dangle { rows, field } => Kind::MarkStale {
                owners: names.set(rows),
                field,
            },
            EventKind::Delete { rows, .. } => Kind::Delete(names.set(rows)),
            EventKind::Lock(rows) => Kind::Lock(names.set(rows)),
            _ => return None,
        })
    }
}
