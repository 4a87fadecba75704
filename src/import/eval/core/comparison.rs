//! Equality, order and arithmetic.

use crate::import::eval::{DataKind, Machine, Value};
use crate::import::ruby::sym;
use crate::import::trace::{Op, Question, Read, Sort, Term, compares};
use crate::model::Comparison;

/// The largest number that a spec can compare a count with.
const MOST_COUNTED: u8 = 8;

type Operator = fn(i64, i64) -> Option<i64>;

pub fn install(machine: &mut Machine) {
    let (object, integer) = (machine.builtin.object, machine.builtin.integer);
    machine.native_on_choice(object, "== eql?", |m, this, args| {
        Ok(Value::Bool(m.equal(this, args.at(0))))
    });
    machine.native_on_choice(object, "equal?", |m, this, args| {
        Ok(Value::Bool(m.test(this, |m, a| {
            m.test(args.at(0), |m, b| match (a.object(), b.object()) {
                (Some(_), Some(_)) => m.same_object(a, b),
                _ => m.equal(a, b),
            })
        })))
    });
    for (name, comparison) in [
        ("<", Comparison::Lt),
        ("<=", Comparison::Le),
        (">", Comparison::Gt),
        (">=", Comparison::Ge),
    ] {
        for class in [
            integer,
            machine.builtin.time,
            machine.builtin.string,
            machine.builtin.data,
            machine.builtin.param,
        ] {
            machine.native_on_choice(class, name, move |m, this, args| {
                Ok(Value::Bool(m.test(this, |m, a| {
                    m.test(args.at(0), |m, b| m.compare(a, comparison, b))
                })))
            });
        }
    }
    let operators: [(&str, Operator); 7] = [
        ("+", i64::checked_add),
        ("-", i64::checked_sub),
        ("*", i64::checked_mul),
        ("/", |a, b| (b > 0).then(|| a.div_euclid(b))),
        ("%", |a, b| (b > 0).then(|| a.rem_euclid(b))),
        ("|", |a, b| Some(a | b)),
        ("&", |a, b| Some(a & b)),
    ];
    for (name, operate) in operators {
        machine.native_on_choice(integer, name, move |m, this, args| {
            let known = if let (&Value::Int(a), &Value::Int(b)) = (this, args.at(0)) {
                operate(a, b)
            } else {
                None
            };
            Ok(known
                .map(Value::Int)
                .unwrap_or_else(|| m.unknown(DataKind::Number)))
        });
    }
}

impl Machine {
    /// Ruby's `==`, as far as it is known without calling a class's own. Stored objects are equal if their rows are.
    pub fn equal(&mut self, a: &Value, b: &Value) -> Term {
        match (a, b) {
            _ if a == b => Term::TRUE,
            (Value::Choice(_), _) => self.test(a, |this, a| this.equal(a, b)),
            (_, Value::Choice(_)) => self.test(b, |this, b| this.equal(a, b)),
            (&Value::Bool(a), &Value::Bool(b)) => self.trace.iff(a, b),
            (Value::Nil, other) | (other, Value::Nil) => self.is_nil(other),
            (&Value::Data(kind, term), other) | (other, &Value::Data(kind, term)) => {
                self.equals_data(kind, term, other)
            }
            (&Value::Object(first, _), &Value::Object(second, _)) if first == second => Term::TRUE,
            _ if self.has_own_equality(a) || self.has_own_equality(b) => self.unknown_truth(),
            (Value::Object(..), Value::Object(..))
                if self.is_array(a) && self.is_array(b) || self.is_hash(a) && self.is_hash(b) =>
            {
                let (a, b) = (self.items(a), self.items(b));
                if a.is_empty() || b.is_empty() {
                    return self.is_empty(&[a, b].concat());
                }
                if !a
                    .iter()
                    .chain(&b)
                    .all(|it| it.is_certain() && it.key.is_none())
                {
                    return if a == b {
                        Term::TRUE
                    } else {
                        self.unknown_truth()
                    };
                }
                let each: Vec<_> = a
                    .iter()
                    .zip(&b)
                    .map(|(a, b)| self.equal(&a.value, &b.value))
                    .collect();
                if a.len() == b.len() {
                    self.trace.all(&each)
                } else {
                    Term::FALSE
                }
            }
            (Value::Object(..), Value::Object(..)) => {
                let [first, second] = [a, b].map(|it| self.slot(it, self.slots.row));
                self.test(&first, |this, first| {
                    this.test(&second, |this, second| {
                        match first.term().zip(second.term()) {
                            Some((first, second)) => this.same_row(first, second),
                            None => this.same_object(a, b),
                        }
                    })
                })
            }
            _ => Term::FALSE,
        }
    }

    /// Whether Ruby would ask an object, and not just compare it by its identity or its row.
    fn has_own_equality(&mut self, value: &Value) -> bool {
        let Value::Object(_, classes) = *value else {
            return false;
        };
        self.classes.members(classes).iter().any(|&class| {
            let is_stored = self.classes[class].entity.is_some();
            ["==", "eql?"].map(sym).into_iter().any(|name| {
                let method = self.classes.find(class, name);
                let routine = method.as_ref().and_then(|it| it.routine());
                routine.is_some_and(|it| !is_stored || !self.sources[it.line.file].is_prelude)
            })
        })
    }

    /// Two rows that are gone may or may not have been one.
    pub fn same_row(&mut self, a: Term, b: Term) -> Term {
        let shared = self.trace.intersection(a, b);
        if a == b && a != Term::EMPTY {
            return Term::TRUE;
        }
        if shared == Term::EMPTY && a != Term::EMPTY && b != Term::EMPTY {
            return Term::FALSE;
        }
        let [is_same, has_a, has_b] = [shared, a, b].map(|rows| self.trace.some(rows));
        let were_one = match a == b {
            true => self.unknown_truth(),
            false => self
                .trace
                .node(Op::Arbitrary, Sort::Bool, &[a.min(b), a.max(b)]),
        };
        let were_one = self.trace.all(&[!has_a, !has_b, were_one]);
        let were_one = self.simplify(were_one);
        self.trace.or(is_same, were_one)
    }

    fn equals_data(&mut self, kind: DataKind, term: Term, other: &Value) -> Term {
        let theirs = match *other {
            Value::Data(theirs, _) => theirs,
            Value::Int(_) if kind != DataKind::Text => {
                return self.compare(&Value::Data(kind, term), Comparison::Eq, other);
            }
            Value::Str(_) | Value::Sym(_) => DataKind::Text,
            Value::Bool(truth) if kind >= DataKind::Param => {
                let is_false = self.trace.ask(Question::IsFalse, &[term]);
                let is_true = self.trace.ask(Question::Method(sym("true?")), &[term]);
                return self.trace.ite(truth, is_true, is_false);
            }
            Value::Object(..) | Value::Class(_) if kind >= DataKind::Param => {
                return if kind == DataKind::Unknown || !self.reaches_store(other, 0) {
                    self.unknown_truth()
                } else {
                    Term::FALSE
                };
            }
            _ => return Term::FALSE,
        };
        let other = self.data_term(other);
        // An id may be a string.
        let has_id = [term, other].iter().any(|&it| self.trace.op(it) == Op::Key);
        if kind != theirs && kind.max(theirs) < DataKind::Param && !has_id {
            return Term::FALSE;
        }
        match [term, other].map(|it| self.trace.op(it)) {
            _ if kind != theirs => {}
            _ if term == other => return Term::TRUE,
            [Op::Literal(_), Op::Literal(_)] if kind == DataKind::Text => return Term::FALSE,
            [Op::Key, Op::Key] => {
                let [a, b] = [term, other].map(|it| self.trace.args(it)[0]);
                // The ids of two tables may coincide.
                if self.trace.intersection(a, b) != Term::EMPTY {
                    return self.same_row(a, b);
                }
            }
            [Op::Stored, Op::Stored | Op::Literal(_)] | [Op::Literal(_), Op::Stored] => {
                let blanks = [term, other].map(|it| self.trace.ask(Question::IsBlank, &[it]));
                let [a, b] = [term, other].map(|it| self.trace.as_value(it));
                return if blanks.contains(&Term::TRUE) {
                    Term::FALSE
                } else {
                    self.trace.same(a, b)
                };
            }
            _ => {}
        }
        let is_same = self.trace.ask(
            Question::Method(sym("==")),
            &[term.min(other), term.max(other)],
        );
        let blanks = [term, other].map(|it| self.trace.ask(Question::IsBlank, &[it]));
        match blanks.map(Term::known) {
            [Some(a), Some(b)] if a != b => Term::FALSE,
            [_, Some(is_blank)] if theirs == DataKind::Text => {
                self.trace.and(is_same, blanks[0].negated_if(!is_blank))
            }
            _ => is_same,
        }
    }

    fn compare(&mut self, a: &Value, comparison: Comparison, b: &Value) -> Term {
        match (a, b) {
            (&Value::Int(a), &Value::Int(b)) => return Term::truth(compares(comparison, a, b)),
            (&Value::Data(_, term), &Value::Int(number)) => {
                match (self.trace.op(term), self.trace.args(term)) {
                    (Op::Size, &[at, rows]) => match (comparison, number) {
                        (Comparison::Gt | Comparison::Ne, 0) | (Comparison::Ge, 1) => {
                            return self.trace.read(Read::Some, at, &[rows]);
                        }
                        (Comparison::Eq | Comparison::Le, 0) | (Comparison::Lt, 1) => {
                            return !self.trace.read(Read::Some, at, &[rows]);
                        }
                        _ => {
                            if let Some(n) =
                                u8::try_from(number).ok().filter(|&it| it <= MOST_COUNTED)
                            {
                                return self.trace.read(Read::Count(comparison, n), at, &[rows]);
                            }
                        }
                    },
                    (Op::Positive, _)
                        if number < 1
                            || number == 1
                                && matches!(comparison, Comparison::Ge | Comparison::Lt) =>
                    {
                        return Term::truth(compares(comparison, 1, number));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        let terms = [a, b].map(|it| self.data_term(it));
        self.trace
            .ask(Question::Method(sym(&format!("{comparison:?}"))), &terms)
    }
}
