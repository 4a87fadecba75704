//! Conditions, early exits and exceptions.

use super::join::Join;
use super::state::{Id, Slot, WHOLE_ACTION};
use super::translator::Translator;
use super::value::Value;
use crate::import::spec::{Expr, StmtKind};

pub const UNKNOWN_CONDITION: &str = "an unknown condition";

#[derive(Clone)]
pub enum Test {
    Holds(Expr),
    /// It can go either way. If that is only for want of knowledge, this says of what.
    Either(Option<&'static str>),
}

impl Test {
    pub const UNKNOWN: Self = Self::Either(Some(UNKNOWN_CONDITION));

    pub fn negated(self) -> Self {
        match self {
            Self::Holds(condition) => Self::Holds(condition.negated()),
            either => either,
        }
    }

    pub fn value(self) -> Value {
        match self {
            Self::Holds(condition) => Value::Truth(condition),
            Self::Either(_) => Value::Unknown,
        }
    }
}

impl Translator<'_> {
    /// Whether Ruby takes the value for true.
    pub fn test(&mut self, value: &Value) -> Test {
        Test::Holds(match value {
            Value::Unknown => return Test::UNKNOWN,
            Value::Param(_) => return Test::Either(None),
            Value::Nil => Expr::Bool(false),
            Value::Truth(truth) => truth.clone(),
            Value::Record(id) => self.state.instance(*id).exists.clone(),
            Value::Key(_, held) | Value::Scalar(_, held) => {
                self.freeze("given", held.clone().some())
            }
            _ => Expr::Bool(true),
        })
    }

    /// The test as a truth value, which an unknown one chooses now.
    pub fn decide(&mut self, test: Test) -> Expr {
        match test {
            Test::Holds(condition) => condition,
            Test::Either(why) => {
                let var = self.name("chosen");
                self.emit(StmtKind::Let(var.clone(), Expr::Bool(false)));
                let set = self.stmt(StmtKind::SetVar(var.clone(), Expr::Bool(true)), None);
                self.out
                    .push(self.stmt(StmtKind::Maybe(vec![set], Vec::new()), why));
                Expr::Var(var)
            }
        }
    }

    pub fn branch(
        &mut self,
        test: Test,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let condition = match &test {
            Test::Holds(condition) => match self.state.simplify(condition.clone()) {
                Expr::Bool(true) => return then(self),
                Expr::Bool(false) => return otherwise(self),
                condition => Some(condition),
            },
            Test::Either(_) => None,
        };
        let opposite = condition.clone().map(Expr::negated);
        let watermark = self.fresh_id();
        let first = self.aside(|this| {
            this.learn(condition.clone());
            then(this)
        });
        let second = self.aside(|this| {
            this.learn(opposite.clone());
            otherwise(this)
        });
        let ((side, value), known) = match (first.0.state.is_dead, second.0.state.is_dead) {
            (false, false) => {
                let (value, [a, b]) = Join::of(self, [first, second], watermark);
                self.out.push(match test {
                    Test::Holds(condition) => self.stmt(StmtKind::If(condition, a, b), None),
                    Test::Either(why) => self.stmt(StmtKind::Maybe(a, b), why),
                });
                return value;
            }
            (true, _) => (second, opposite),
            (false, true) => (first, condition),
        };
        self.assume(known.unwrap_or(Expr::Bool(true)));
        self.out.extend(side.out);
        self.state = side.state;
        value
    }

    fn learn(&mut self, fact: Option<Expr>) {
        if let Some(fact) = fact {
            self.state.learn(fact, &self.outcomes);
        }
    }

    pub fn when(&mut self, test: Test, then: impl FnOnce(&mut Self) -> Value) -> Value {
        self.branch(test, then, |_| Value::Nil)
    }

    /// The flags of the frames that may have been left.
    pub fn exits(&self) -> Vec<(Slot, Expr)> {
        let slots = (self.state.slots).range(Slot::Exited(0)..=Slot::Exited(Id::MAX));
        let flags =
            slots.map(|(slot, _)| (slot.clone(), self.state.simplify(self.state.flag(slot))));
        flags
            .filter(|(_, flag)| *flag != Expr::Bool(false))
            .collect()
    }

    /// Runs some code, unless a `return` or an exception has skipped it.
    pub fn unless_exited(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.state.is_dead {
            return Value::Nil;
        }
        let exits = self.exits();
        let running = Expr::all(exits.iter().map(|(_, flag)| flag.clone().negated()));
        self.when(Test::Holds(running), |this| {
            for (slot, _) in &exits {
                this.state.slots.remove(slot);
            }
            let value = run(this);
            for (slot, flag) in &exits {
                let unchanged = Value::Truth(flag.clone());
                this.state.slots.entry(slot.clone()).or_insert(unchanged);
            }
            value
        })
    }

    pub fn exit(&mut self, frame: Id, result: Value) -> Value {
        let ends_it_all = frame == WHOLE_ACTION || self.context.last_frame == Some(frame);
        if ends_it_all && self.has_nothing_to_keep() {
            self.state.is_dead = true;
        }
        self.state
            .slots
            .insert(Slot::Exited(frame), Value::bool(true));
        self.state.slots.insert(Slot::Result(frame), result);
        Value::Nil
    }

    /// Whether a run that ended here would leave the store as it found it.
    pub fn has_nothing_to_keep(&self) -> bool {
        self.state.writes == 0 && !self.context.in_loop && !self.context.in_rescue
    }

    /// Outside a transaction, what has been written stays. In a loop that is not modelled.
    pub fn raise(&mut self) -> Value {
        self.raises += 1;
        if self.context.transaction.is_some() || self.context.in_loop && !self.context.in_rescue {
            self.state.is_dead = true;
        }
        self.exit(WHOLE_ACTION, Value::Nil)
    }

    /// Runs `work` as a whole. A run in which it is rolled back is one in which it never began.
    pub fn atomically(
        &mut self,
        work: impl FnOnce(&mut Self) -> Value,
        failed: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let writes = self.state.writes;
        self.branch(
            Test::Either(None),
            |this| {
                this.within(
                    |context| context.transaction = context.transaction.or(Some(writes)),
                    work,
                )
            },
            failed,
        )
    }
}
