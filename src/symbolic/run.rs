//! The one pass over the statements, and its record of where a property is at stake.

use std::rc::Rc;

use super::Evaluator;
use super::commutation::{Choice, Choices};
use super::expr::View;
use super::member::{Class, Member};
use super::obligation::{Point, Record, Role};
use super::sets::{Part, Set};
use super::store::{Mark, State};
use crate::logic::Prop;
use crate::model::{Exception, Failure, Multiplicity, Stmt, StmtId, StmtKind, WriteOp};

/// It also looks into the covers of these `loops`.
pub fn run<'a>(evaluator: &Evaluator<'a>, loops: impl IntoIterator<Item = StmtId>) -> Record<'a> {
    let (action, mut state) = (evaluator.action, evaluator.start());
    let needed = (action.params.iter())
        .filter(|&&param| action.variables[param].ty.multiplicity == Multiplicity::One);
    let given = needed.map(|&param| evaluator.non_empty(&state.variable(param)));
    let mut runner = Runner {
        reach: evaluator.logic.and(given),
        is_in_a_unit: action.atomic,
        ..Runner::apart(evaluator)
    };
    (runner.record.disturbances).extend(loops.into_iter().map(|id| (id, Vec::new())));
    if action.atomic {
        runner.note(None, Role::Known, &state, Prop::TRUE);
    }
    let completes = runner.block(&action.body, &mut state, Prop::TRUE);
    if action.atomic {
        runner.note(None, Role::Claimed, &state, completes);
    }
    runner.record.end = (evaluator.logic.and([runner.reach, completes]), state);
    runner.record
}

pub(super) struct Runner<'e, 'a> {
    pub evaluator: &'e Evaluator<'a>,
    /// That the run gets to the present statement.
    pub reach: Prop,
    /// Whether a run that ends here would lose the latest writes.
    pub is_in_a_unit: bool,
    /// What the enclosing `try`s rescue, innermost last.
    pub handlers: Vec<&'a Exception>,
    /// The runs that are on their way to one of those, by its place.
    pub caught: Vec<(usize, Prop, State<'a>)>,
    /// The rows of the latest write.
    pub written: Set<'a>,
    pub record: Record<'a>,
    /// Those that it shares with another run, if it is compared with one.
    choices: Option<Rc<Choices>>,
    /// The row of the inner loop's iteration that it runs, on which those depend.
    turn: Option<Member>,
}

impl<'e, 'a> Runner<'e, 'a> {
    /// For a block on its own, which has no handler around it.
    fn apart(evaluator: &'e Evaluator<'a>) -> Self {
        Self {
            evaluator,
            reach: Prop::TRUE,
            is_in_a_unit: true,
            handlers: Vec::new(),
            caught: Vec::new(),
            written: Set::default(),
            record: Record::default(),
            choices: None,
            turn: None,
        }
    }

    /// The same, for one that is compared with another.
    pub(super) fn sharing(
        evaluator: &'e Evaluator<'a>,
        choices: &Rc<Choices>,
        turn: Option<Member>,
    ) -> Self {
        Self {
            choices: Some(Rc::clone(choices)),
            turn,
            ..Self::apart(evaluator)
        }
    }

    /// Where `entered` holds. It and the other methods give the condition that the run goes on.
    pub(super) fn block(
        &mut self,
        block: &'a [Stmt],
        state: &mut State<'a>,
        entered: Prop,
    ) -> Prop {
        let (logic, outer, scope) = (&self.evaluator.logic, self.reach, state.variables.len());
        let mut conditions = Vec::new();
        self.reach = logic.and([outer, entered]);
        for stmt in block {
            if self.reach == Prop::FALSE || self.evaluator.is_exhausted() {
                break;
            }
            let completes = self.unit(stmt, state);
            if completes != Prop::TRUE {
                self.reach = logic.and([self.reach, completes]);
                conditions.push(completes);
            }
        }
        conditions.extend((self.reach == Prop::FALSE).then_some(Prop::FALSE));
        self.reach = outer;
        state.end_scope(scope);
        logic.and(conditions)
    }

    /// Outside every transaction, the run may end after any write.
    fn unit(&mut self, stmt: &'a Stmt, state: &mut State<'a>) -> Prop {
        let writes = matches!(
            stmt.kind,
            StmtKind::Create { .. }
                | StmtKind::Delete(_)
                | StmtKind::SetField { .. }
                | StmtKind::Transaction(_)
        );
        if self.is_in_a_unit || !writes {
            return self.statement(stmt, state);
        }
        self.note(Some(stmt.id), Role::Known, state, Prop::TRUE);
        self.is_in_a_unit = true;
        let completes = self.statement(stmt, state);
        self.is_in_a_unit = false;
        self.note(Some(stmt.id), Role::Claimed, state, completes);
        completes
    }

    fn statement(&mut self, stmt: &'a Stmt, state: &mut State<'a>) -> Prop {
        let (evaluator, logic) = (self.evaluator, &self.evaluator.logic);
        let set = |state: &State<'a>, expr| evaluator.set(&View::of(state), expr);
        let holds = |state: &State<'a>, formula| evaluator.formula(&View::of(state), formula);
        let (shared, turn) = (
            self.choices
                .as_ref()
                .and_then(|it| it.get(&stmt.id).copied()),
            self.turn,
        );
        let choice = |created| shared.unwrap_or_else(|| evaluator.choice(created));
        evaluator.comparison.note_site(stmt.id);
        match &stmt.kind {
            StmtKind::Create {
                entity,
                binds,
                with,
                stale,
            } => {
                let values =
                    Vec::from_iter(with.iter().map(|(it, value)| (*it, set(state, value))));
                let row = choice(Some(*entity)).created;
                let (row, store) = (row.map(Set::of).unwrap_or_default(), &mut state.store);
                for (rank, (field, value)) in values.into_iter().enumerate() {
                    let is_first = with[..rank].iter().all(|(other, _)| *other != field);
                    let op = if is_first {
                        WriteOp::Assign
                    } else {
                        WriteOp::Add
                    };
                    evaluator.write(store, (&row, field), op, value);
                }
                let live = Mark::Live(evaluator.family(*entity));
                for mark in stale.iter().copied().map(Mark::Stale).chain([live]) {
                    evaluator.add_mark(store, mark, row.clone());
                }
                binds.iter().for_each(|&var| state.bind(var, row.clone()));
                self.written = row;
            }
            StmtKind::Delete(rows) => return self.delete(&set(state, rows), state),
            StmtKind::SetField {
                owners,
                fields,
                op,
                value,
                stale,
            } => {
                let (owners, value) = (set(state, owners), set(state, value));
                for &field in fields {
                    evaluator.write(&mut state.store, (&owners, field), *op, value.clone());
                    if *stale {
                        evaluator.add_mark(&mut state.store, Mark::Stale(field), owners.clone());
                    }
                }
                self.written = owners;
            }
            StmtKind::Lock(_) => {}
            StmtKind::Let(var, value) | StmtKind::SetVar(var, WriteOp::Assign, value) => {
                state.bind(*var, set(state, value));
            }
            StmtKind::SetVar(var, WriteOp::Add, value) => {
                state.bind(
                    *var,
                    evaluator.union([state.variable(*var), set(state, value)]),
                );
            }
            StmtKind::SetVar(var, WriteOp::Remove, value) => {
                state.bind(
                    *var,
                    evaluator.difference(&state.variable(*var), set(state, value)),
                );
            }
            StmtKind::PickOne(var, from) => {
                let (picked, is_valid) = self.pick(&set(state, from), choice(None));
                state.bind(*var, picked);
                return is_valid;
            }
            StmtKind::PickSubset(var, from) => {
                let source = choice(None).source;
                let any = move |it: &Evaluator<'a>, one: Member| {
                    it.flag(source, one.class, &[turn.as_slice(), &[one]].concat())
                };
                state.bind(*var, evaluator.filter(&set(state, from), any));
            }
            StmtKind::If(test, then, otherwise) => {
                return self.branch(holds(state, test), [then, otherwise], state);
            }
            StmtKind::Maybe(then, otherwise) => {
                let is_taken = evaluator.flag(choice(None).source, Class::True, turn.as_slice());
                return self.branch(is_taken, [then, otherwise], state);
            }
            StmtKind::For(each) => {
                return match self.choices.clone() {
                    Some(choices) => evaluator.write_own_rows(each, choices, state),
                    None => evaluator.without_witnesses(|| self.iterate(stmt.id, each, state)),
                };
            }
            StmtKind::Require(test) => return holds(state, test),
            StmtKind::Assert(claim) => {
                let passes = holds(state, &claim.formula);
                let failure = Exception::Failure(Failure::Assert(claim.name.clone()));
                self.raise(&failure, logic.not(passes), state);
                return passes;
            }
            StmtKind::Raise(exception) => {
                self.raise(exception, Prop::TRUE, state);
                return Prop::FALSE;
            }
            StmtKind::Commit(rules) => return self.commit(rules, state),
            StmtKind::Call { arguments, body } => {
                let scope = state.variables.len();
                let values =
                    Vec::from_iter(arguments.iter().map(|(it, value)| (*it, set(state, value))));
                values
                    .into_iter()
                    .for_each(|(var, value)| state.bind(var, value));
                let completes = self.block(body, state, Prop::TRUE);
                state.end_scope(scope);
                return completes;
            }
            StmtKind::Try(body, handlers) => return self.attempt(body, handlers, state),
            StmtKind::Transaction(body) => return self.transaction(body, state),
            StmtKind::Cutoff | StmtKind::Havoc(_) => evaluator.has_given_up.set(true),
        }
        Prop::TRUE
    }

    /// One member, and the condition that it is in the set.
    pub(super) fn pick(&self, from: &Set<'a>, choice: Choice) -> (Set<'a>, Prop) {
        let evaluator = self.evaluator;
        let (source, now, classes) = (choice.source, choice.known_by, from.classes());
        let picked = match (from.parts(), classes.first()) {
            (&[(guard, Part::One(only))], _) => return (Set::of(only), guard),
            (_, Some(&class)) if classes.len() == 1 => {
                Set::of(evaluator.any(source, class, self.turn.as_slice(), now))
            }
            _ => evaluator.at_most_one(source, classes, self.turn, now),
        };
        let inside = evaluator.intersection(from.clone(), picked.clone());
        let is_valid = [&inside, from].map(|set| evaluator.non_empty(set));
        (picked, evaluator.logic.and(is_valid))
    }

    fn branch(&mut self, test: Prop, blocks: [&'a [Stmt]; 2], state: &mut State<'a>) -> Prop {
        let (logic, mut taken) = (&self.evaluator.logic, state.clone());
        let then = self.block(blocks[0], &mut taken, test);
        let otherwise = self.block(blocks[1], state, logic.not(test));
        match (then, otherwise) {
            (Prop::FALSE, _) => {}
            (_, Prop::FALSE) => *state = taken,
            _ => self.evaluator.join(test, &taken, state),
        }
        logic.ite(test, then, otherwise)
    }

    pub(super) fn note(
        &mut self,
        unit: Option<StmtId>,
        role: Role<'a>,
        state: &State<'a>,
        condition: Prop,
    ) {
        self.record.points.push(Point {
            unit,
            role,
            reach: self.evaluator.logic.and([self.reach, condition]),
            store: state.store.clone(),
        });
    }
}
