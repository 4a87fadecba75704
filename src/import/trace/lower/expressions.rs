//! Terms as the expressions of a spec.

use rustc_hash::FxHashMap;

use super::place::is_argument;
use crate::import::document::{Members, Param, Source, Type, Variable};
use crate::import::inflect::underscore;
use crate::import::trace::{Op, Question, Read, Sort, Term, Trace};
use crate::model::{BoundId, Comparison, Formula, SetExpr, SetOp, Step, Table, VarId};

pub struct Names<'t> {
    pub trace: &'t Trace,
    pub variables: Table<VarId, Variable>,
    pub params: Vec<Param>,
    /// So it is in a rule, which deletes nothing.
    pub has_no_orphans: bool,
    pub bound: FxHashMap<Term, VarId>,
    /// The variables that events set, by operation and moment.
    pub results: FxHashMap<(Op, u32), VarId>,
    /// How often each variable is read.
    pub reads: FxHashMap<VarId, usize>,
    pub has_left_out: bool,
    pool: Option<VarId>,
}

pub fn not(formula: Formula) -> Formula {
    match formula {
        Formula::Not(inner) => *inner,
        other => Formula::Not(Box::new(other)),
    }
}

fn binary(op: SetOp, a: SetExpr, b: SetExpr) -> SetExpr {
    SetExpr::Binary(op, Box::new(a), Box::new(b))
}

pub fn union(sets: impl IntoIterator<Item = SetExpr>) -> SetExpr {
    sets.into_iter()
        .reduce(|a, b| binary(SetOp::Union, a, b))
        .unwrap_or(SetExpr::Empty)
}

impl<'t> Names<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        Self {
            trace,
            variables: Table::default(),
            params: Vec::new(),
            has_no_orphans: false,
            has_left_out: false,
            bound: FxHashMap::default(),
            results: FxHashMap::default(),
            reads: FxHashMap::default(),
            pool: None,
        }
    }

    pub fn variable(&mut self, sort: Sort, hint: String) -> VarId {
        let (members, is_set) = match sort {
            Sort::Bool => (Members::Bool, false),
            Sort::Rows { types, is_single } => (
                Members::Rows(self.trace.entities(types).to_vec()),
                !is_single,
            ),
            Sort::Enum(field) => (
                self.trace.tables.document.fields[field].ty.members.clone(),
                false,
            ),
            Sort::Value | Sort::Nothing | Sort::Moment | Sort::Data => (Members::Value, false),
        };
        self.variables.push(Variable {
            hint,
            ty: Type { members, is_set },
        })
    }

    pub fn values(&mut self, hint: &str) -> VarId {
        let ty = Type {
            members: Members::Value,
            is_set: true,
        };
        self.variables.push(Variable {
            hint: hint.to_owned(),
            ty,
        })
    }

    /// The parameter from which values that can't be computed are picked.
    pub fn pool(&mut self) -> SetExpr {
        let var = self.pool.unwrap_or_else(|| {
            let var = self.values("values");
            self.params.push(Param {
                var,
                is_optional: false,
                source: Source::Other,
            });
            var
        });
        self.pool = Some(var);
        SetExpr::Var(var)
    }

    /// What to call a term.
    pub fn hint(&self, term: Term) -> String {
        let (trace, document) = (self.trace, &self.trace.tables.document);
        let last = || {
            trace
                .args(term)
                .last()
                .map_or_else(String::new, |&it| self.hint(it))
        };
        let own = || {
            trace
                .args(term)
                .first()
                .map_or_else(String::new, |&it| self.hint(it))
        };
        match (trace.op(term), trace.sort(term)) {
            (Op::Param(text) | Op::Literal(text), _) => text.to_string(),
            (Op::Named(_) | Op::AsValue | Op::Tidied(_) | Op::Stored, _) => own(),
            (Op::Ask(Question::IsNil), _) => format!("{}_is_nil", own()),
            (Op::Ask(Question::IsFalse), _) => format!("{}_is_false", own()),
            (Op::Ask(Question::IsBlank), _) => format!("{}_is_blank", own()),
            (Op::Read(Read::Forward(field)), _) => document.fields[field].name.clone(),
            (Op::Read(Read::Some) | Op::Filled, _) => format!("has_{}", last()),
            (Op::Read(Read::HasKey(field)), _) => format!("has_{}", document.fields[field].name),
            (Op::Given, _) => "row".to_owned(),
            (Op::Blocked, _) => "rejected".to_owned(),
            (_, Sort::Rows { types, is_single }) => match trace.entities(types) {
                &[entity] => {
                    underscore(&document.entities[entity].name)
                        + if is_single { "" } else { "_rows" }
                }
                _ => "record".to_owned(),
            },
            (_, Sort::Enum(field)) => document.fields[field].name.clone(),
            (Op::And, _) => "condition".to_owned(),
            (_, Sort::Bool) => "choice".to_owned(),
            _ => "data".to_owned(),
        }
    }

    /// The variable that an event sets. One that never happens leaves it empty.
    pub fn result(&mut self, op: Op, moment: u32, sort: Sort, hint: String) -> VarId {
        match self.results.get(&(op, moment)) {
            Some(&var) => var,
            None => {
                let var = self.variable(sort, hint);
                self.results.insert((op, moment), var);
                var
            }
        }
    }

    fn named(&mut self, term: Term) -> Option<SetExpr> {
        let trace = self.trace;
        let var = match trace.op(term) {
            _ if self.bound.contains_key(&term) => self.bound[&term],
            op @ (Op::Created | Op::Blocked | Op::Tally(_) | Op::Current) => self.result(
                op,
                trace.summary(term).born,
                trace.sort(term),
                self.hint(term),
            ),
            op if matches!(op, Op::Named(_) | Op::Given) || is_argument(trace, term) => {
                let var = self.variable(trace.sort(term), self.hint(term));
                self.params.push(Param {
                    var,
                    is_optional: matches!(op, Op::Named(_)),
                    source: source(trace, term),
                });
                self.bound.insert(term, var);
                var
            }
            _ => return None,
        };
        *self.reads.entry(var).or_default() += 1;
        Some(SetExpr::Var(var))
    }

    pub fn formula(&mut self, term: Term) -> Formula {
        if let Some(known) = term.known() {
            return Formula::Const(known);
        }
        let (trace, plain) = (self.trace, term.positive());
        if let Some(var) = self.named(plain) {
            return if term.is_negated() {
                not(Formula::Some(var))
            } else {
                Formula::Some(var)
            };
        }
        let formula = match (trace.op(plain), trace.args(plain)) {
            (Op::And, parts) if term.is_negated() => {
                return Formula::Or(parts.iter().map(|&part| self.formula(!part)).collect());
            }
            (Op::And, parts) => {
                Formula::And(parts.iter().map(|&part| self.formula(part)).collect())
            }
            (Op::Same, &[a, b]) => Formula::Equal(self.set(a), self.set(b)),
            (Op::Filled, &[set])
            | (Op::Read(Read::Some | Read::Count(Comparison::Ge, 1)), &[_, set]) => {
                Formula::Some(self.set(set))
            }
            (Op::Read(Read::Count(comparison, n)), &[_, set]) => {
                Formula::Count(self.set(set), comparison, n)
            }
            (Op::Read(Read::HasKey(field)), &[_, row]) => {
                let linked = Formula::Some(SetExpr::Follow(
                    Box::new(self.set(row)),
                    vec![Step::Forward(field)],
                ));
                match trace.tables.dangles(field) {
                    true => Formula::Or(vec![
                        linked,
                        Formula::Some(binary(
                            SetOp::Intersection,
                            self.set(row),
                            SetExpr::Stale(field),
                        )),
                    ]),
                    false => linked,
                }
            }
            _ => Formula::Some(self.set(plain)),
        };
        if term.is_negated() {
            not(formula)
        } else {
            formula
        }
    }

    /// What a field or a variable is given.
    pub fn value(&mut self, term: Term) -> SetExpr {
        match self.trace.sort(term) {
            Sort::Bool => SetExpr::Truth(Box::new(self.formula(term))),
            _ => self.set(term),
        }
    }

    pub fn set(&mut self, term: Term) -> SetExpr {
        if let Some(var) = self.named(term) {
            return var;
        }
        let trace = self.trace;
        let mut follow = |from, step| SetExpr::Follow(Box::new(self.set(from)), vec![step]);
        match (trace.op(term), trace.args(term)) {
            (Op::Read(Read::All(entity)), _) => SetExpr::All(entity),
            (Op::Read(Read::Forward(field)), &[_, from]) => follow(from, Step::Forward(field)),
            (Op::Read(Read::Backward(field)), &[_, from]) => follow(from, Step::Backward(field)),
            (Op::Read(Read::Below(fields)), &[_, from]) => {
                let steps = trace.fields(fields).iter().copied().map(Step::Backward);
                SetExpr::Closure(Box::new(self.set(from)), steps.collect())
            }
            (Op::Read(Read::Stale(field)), _) => SetExpr::Stale(field),
            (Op::Member(value), _) => SetExpr::Enum(value),
            (Op::Bound(number), _) => SetExpr::Bound(BoundId(number.into())),
            (Op::Filter(number), &[domain, test]) => SetExpr::Filter(
                BoundId(number.into()),
                Box::new(self.set(domain)),
                Box::new(self.formula(test)),
            ),
            (Op::Ite, &[condition, then, otherwise]) => {
                let sides = [(condition, then), (!condition, otherwise)].into_iter();
                union(
                    sides
                        .filter(|side| side.1 != Term::EMPTY)
                        .map(|(condition, set)| {
                            SetExpr::Filter(
                                BoundId(0),
                                Box::new(self.set(set)),
                                Box::new(self.formula(condition)),
                            )
                        }),
                )
            }
            (Op::Union, sets) => union(sets.iter().map(|&set| self.set(set))),
            (Op::Intersection, &[a, b]) => binary(SetOp::Intersection, self.set(a), self.set(b)),
            (Op::Difference, &[a, b]) => binary(SetOp::Difference, self.set(a), self.set(b)),
            (Op::Only(entity), &[set]) => {
                binary(SetOp::Intersection, self.set(set), SetExpr::All(entity))
            }
            (Op::Empty, _) => SetExpr::Empty,
            (Op::Orphans(_), _) if self.has_no_orphans => SetExpr::Empty,
            (op, _) => {
                tracing::debug!(?op, "left out");
                self.has_left_out = true;
                SetExpr::Empty
            }
        }
    }
}

fn source(trace: &Trace, argument: Term) -> Source {
    let mut data = trace.args(argument).first().copied();
    while let Some(inner) = data.filter(|&it| matches!(trace.op(it), Op::Tidied(_) | Op::Stored)) {
        data = trace.args(inner).first().copied();
    }
    match data.map(|it| trace.op(it)) {
        Some(Op::Param(path)) => Source::Request(path.to_string()),
        Some(Op::Literal(text)) => Source::Literal(text.to_string()),
        _ => Source::Other,
    }
}
