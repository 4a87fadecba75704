//! Random documents, in which the same code is inlined again and again on other variables.

use std::mem;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::import::document::{Param, Unread, Variable, Written};
use crate::model::{BoundId, Comparison, Formula, Quantifier, SetOp, VarId, WriteOp};

const HINTS: [&str; 9] = [
    "user", "@user", "User", "draft", "in", "all", "other", "", "2 é?",
];
const ERRORS: [&str; 2] = ["Invalid", "NotFound"];

/// The types that variables are declared with.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    User,
    Users,
    Post,
    Anything,
    Value,
    Bool,
    State,
    Symbols,
}

const CLASSES: [Class; 8] = [
    Class::User,
    Class::Users,
    Class::Post,
    Class::Anything,
    Class::Value,
    Class::Bool,
    Class::State,
    Class::Symbols,
];

impl Class {
    fn ty(self) -> Type {
        match self {
            Self::User => row(&[USER]),
            Self::Users => rows(&[USER]),
            Self::Post => row(&[POST]),
            Self::Anything => rows(&[USER, POST, NOTE]),
            Self::Value => one(Members::Value),
            Self::Bool => one(Members::Bool),
            Self::State => one(Members::Enum(vec![DRAFT, PUBLISHED])),
            Self::Symbols => Type {
                members: Members::Enum(vec![DRAFT, PUBLISHED, ROW]),
                is_set: true,
            },
        }
    }
}

#[derive(Clone, Copy)]
pub struct Size {
    pub actions: usize,
    pub methods: u64,
    /// The most in an action's or a method's own block.
    pub statements: usize,
}

pub fn document(seed: u64, size: Size) -> Document {
    let mut document = schema();
    for number in 0..size.actions {
        let mut generator = Generator {
            random: Pcg32::seed_from_u64(seed << 32 | 1 << 31 | number as u64),
            seed,
            size,
            action: action(&format!("Users#act_{number}")),
            scope: Vec::new(),
            binders: Vec::new(),
        };
        for class in CLASSES {
            let (var, is_optional) = (generator.variable(class), generator.chance(0.5));
            let is_choice = class == Class::Symbols || class == Class::State && is_optional;
            if !is_choice && generator.chance(0.7) {
                generator.action.params.push(Param {
                    var,
                    is_optional,
                    source: crate::import::document::Source::Other,
                });
            }
        }
        generator.action.is_atomic = generator.chance(0.5);
        generator.action.body = generator.block(size.statements, 2, size.methods);
        document.actions.push(generator.action);
    }
    document
}

struct Generator {
    random: Pcg32,
    seed: u64,
    size: Size,
    action: Action,
    scope: Vec<(Class, VarId)>,
    /// What each bound variable in scope ranges over, innermost last.
    binders: Vec<(BoundId, Class)>,
}

impl Generator {
    fn chance(&mut self, odds: f64) -> bool {
        self.random.random_bool(odds)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    fn among<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn variable(&mut self, class: Class) -> VarId {
        let (hint, ty) = (self.among(&HINTS).to_owned(), class.ty());
        let var = self.action.variables.push(Variable { hint, ty });
        self.scope.push((class, var));
        var
    }

    fn known(&mut self, class: Class) -> VarId {
        let all = self.scope.iter().filter(|(own, _)| *own == class);
        let all: Vec<_> = all.map(|&(_, var)| var).collect();
        self.among(&all)
    }

    fn target(&mut self, class: Class) -> VarId {
        match self.chance(0.5) {
            true => self.variable(class),
            false => self.known(class),
        }
    }

    fn block(&mut self, most: usize, depth: usize, methods: u64) -> Vec<Statement> {
        let mut block = Vec::new();
        for _ in 0..=self.below(most) {
            if methods > 0 && self.chance(0.4) {
                let method = self.random.random_range(0..methods);
                block.extend(self.inline(method));
                continue;
            }
            let line = self.below(200) as u32 + 1;
            block.push(Statement {
                approximates: self.chance(0.1).then(|| "a: guess".to_owned()),
                ..at(line, self.kind(depth, methods))
            });
        }
        block
    }

    /// The same statements for each call, on one variable of each class.
    fn inline(&mut self, method: u64) -> Vec<Statement> {
        let arguments = CLASSES.map(|class| (class, self.known(class)));
        let own = Pcg32::seed_from_u64(self.seed << 32 | method);
        let random = mem::replace(&mut self.random, own);
        let scope = mem::replace(&mut self.scope, arguments.to_vec());
        let block = self.block(self.size.statements, 1, method / 2);
        let unread = self.chance(0.7).then(|| Unread {
            place: place(method as u32 + 1),
            what: format!("a call of `unknown_{method}`, which may write"),
            writes: (method > 1).then(|| vec![Written::Entity(USER), Written::Field(STATE)]),
        });
        self.action.unread.extend(unread);
        self.random = random;
        let result = mem::replace(&mut self.scope, scope).pop();
        self.scope.extend(result);
        block
    }

    fn kind(&mut self, depth: usize, methods: u64) -> Kind {
        let inner = |this: &mut Self| this.block(2, depth - 1, methods / 2);
        match self.below(if depth > 0 { 21 } else { 14 }) {
            0 => Kind::Create {
                entity: self.among(&[POST, REPLY]),
                with: vec![
                    (AUTHOR, self.set(Class::User, 1)),
                    (STATE, self.set(Class::State, 1)),
                ],
                binds: self.chance(0.8).then(|| self.target(Class::Post)),
            },
            1 => {
                let class = self.among(&[Class::User, Class::Post]);
                Kind::Delete(self.set(class, 1))
            }
            2..=5 => self.write(),
            6..=9 => {
                let class = self.among(&CLASSES);
                let op = match class.ty().is_set {
                    true => self.among(&[WriteOp::Assign, WriteOp::Add, WriteOp::Remove]),
                    false => WriteOp::Assign,
                };
                let value = self.set(class, 2);
                Kind::Assign(self.target(class), op, value)
            }
            10 => Kind::PickOne(self.target(Class::User), SetExpr::All(USER)),
            11 => {
                let domain = self.set(Class::Users, 1);
                Kind::PickSubset(self.target(Class::Users), domain)
            }
            12 => Kind::Require(Formula::Or(vec![self.formula(1), self.formula(1)])),
            13 => match self.below(4) {
                0 => Kind::Lock(self.set(Class::Anything, 1)),
                1 => Kind::Raise(self.among(&ERRORS).to_owned()),
                _ => Kind::MarkStale {
                    owners: self.set(Class::Anything, 1),
                    field: AUTHOR,
                },
            },
            17 | 18 => {
                let mut body = inner(self);
                let raise = at(7, Kind::Raise(self.among(&ERRORS).to_owned()));
                body.push(at(7, Kind::Maybe(vec![raise], Vec::new())));
                if self.chance(0.7) {
                    body = vec![at(8, Kind::Transaction(body))];
                }
                let handlers = ERRORS.iter().take(self.below(3));
                let handlers = handlers
                    .map(|&name| (name.to_owned(), inner(self)))
                    .collect();
                Kind::Try { body, handlers }
            }
            14 | 15 => Kind::If(self.formula(2), inner(self), inner(self)),
            16 => Kind::Maybe(inner(self), Vec::new()),
            _ => {
                let (domain, outer) = (self.set(Class::Users, 1), self.scope.len());
                let (name, var) = ("each user".to_owned(), self.variable(Class::User));
                let body = inner(self);
                self.scope.remove(outer);
                Kind::For {
                    name,
                    var,
                    domain,
                    body,
                }
            }
        }
    }

    fn write(&mut self) -> Kind {
        let (field, op, class) = self.among(&[
            (NAME, WriteOp::Assign, Class::Value),
            (ADMIN, WriteOp::Assign, Class::Bool),
            (BOSS, WriteOp::Assign, Class::User),
            (FRIENDS, WriteOp::Add, Class::Users),
            (FRIENDS, WriteOp::Remove, Class::Anything),
            (AUTHOR, WriteOp::Assign, Class::User),
            (STATE, WriteOp::Assign, Class::State),
            (PARENT, WriteOp::Assign, Class::Post),
            (SUBJECT, WriteOp::Assign, Class::User),
        ]);
        let owners = self.among(&[Class::User, Class::Post, Class::Anything]);
        Kind::SetField {
            owners: self.set(owners, 1),
            field,
            op,
            value: self.set(class, 2),
        }
    }

    fn leaf(&mut self, class: Class) -> SetExpr {
        let id = BoundId(self.below(2) as u32);
        let innermost = self.binders.iter().rfind(|(own, _)| *own == id);
        let is_bound = innermost.is_some_and(|&(_, own)| own == class);
        match (self.below(8), class) {
            _ if is_bound => SetExpr::Bound(id),
            (0, _) => SetExpr::Empty,
            (1..=3, Class::Users) => SetExpr::All(USER),
            (1..=3, Class::Anything) => SetExpr::All(self.among(&[POST, REPLY, NOTE])),
            (4, Class::Anything) => SetExpr::Stale(AUTHOR),
            (1..=3, Class::State) => SetExpr::Enum(self.among(&[DRAFT, PUBLISHED])),
            (1..=3, Class::Symbols) => SetExpr::Enum(self.among(&[DRAFT, ROW])),
            _ => SetExpr::Var(self.known(class)),
        }
    }

    fn set(&mut self, class: Class, depth: usize) -> SetExpr {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.chance(0.7)) else {
            return self.leaf(class);
        };
        let choice = self.below(8);
        let mut path = |class, step| SetExpr::Follow(self.set(class, depth).into(), vec![step]);
        match (class, choice) {
            (Class::Bool, 0..=2) => path(Class::Anything, Step::Forward(ADMIN)),
            (Class::Bool, _) => SetExpr::Truth(self.formula(depth).into()),
            (Class::Value, _) => path(Class::User, Step::Forward(NAME)),
            (Class::State, _) => path(Class::Post, Step::Forward(STATE)),
            (Class::Symbols, 0..=4) => self.set(Class::State, depth),
            (Class::User, 0..=1) => path(Class::User, Step::Forward(BOSS)),
            (Class::User, 2..=4) => path(Class::Post, Step::Forward(AUTHOR)),
            (Class::Post, 0..=4) => path(Class::Post, Step::Forward(PARENT)),
            (Class::Users, 0) => path(Class::Anything, Step::Forward(AUTHOR)),
            (Class::Users, 1) => path(Class::Users, Step::Backward(BOSS)),
            (Class::Users, 2) => self.set(Class::User, depth),
            (Class::Users, 3) => {
                let steps = vec![Step::Backward(BOSS), Step::Forward(FRIENDS)];
                SetExpr::Closure(self.set(Class::Anything, depth).into(), steps)
            }
            (Class::Anything, 0) => path(Class::Anything, Step::Backward(AUTHOR)),
            (Class::Anything, 1) => path(Class::Anything, Step::Forward(NOTE_AUTHOR)),
            (Class::Anything, 2) => path(Class::Anything, Step::Forward(SUBJECT)),
            (Class::Anything, 3) => {
                let class = self.among(&[Class::Users, Class::Post]);
                self.set(class, depth)
            }
            (Class::Anything, 4) => {
                let steps = vec![Step::Forward(self.among(&[PARENT, SUBJECT, AUTHOR]))];
                SetExpr::Closure(self.set(Class::Anything, depth).into(), steps)
            }
            (Class::User, 5) | (Class::Users, 4..=5) => {
                let domain = self.set(class, depth);
                let (var, body) = self.binding(depth);
                SetExpr::Filter(var, domain.into(), body)
            }
            _ => {
                let (op, other) = match (self.below(3), class) {
                    (0, _) if class.ty().is_set => (SetOp::Union, class),
                    (_, Class::Symbols) => (SetOp::Difference, class),
                    (1, _) => (SetOp::Difference, Class::Anything),
                    _ => (SetOp::Intersection, Class::Anything),
                };
                let (a, b) = (self.set(class, depth), self.set(other, depth));
                SetExpr::Binary(op, a.into(), b.into())
            }
        }
    }

    /// Binds a user, with an id that may be in scope already.
    fn binding(&mut self, depth: usize) -> (BoundId, Box<Formula>) {
        let var = BoundId(self.below(2) as u32);
        self.binders.push((var, Class::User));
        let body = self.formula(depth + usize::from(self.binders.len() < 2));
        self.binders.pop();
        (var, body.into())
    }

    fn formula(&mut self, depth: usize) -> Formula {
        let class = self.among(&CLASSES);
        let Some(depth) = depth.checked_sub(1) else {
            return Formula::Some(self.leaf(class));
        };
        match self.below(9) {
            0 => Formula::Not(self.formula(depth + 1).into()),
            1 => Formula::And(vec![self.formula(depth), self.formula(depth)]),
            2 => Formula::Implies(self.formula(depth).into(), self.formula(depth).into()),
            3 | 4 => Formula::Equal(self.set(class, depth), self.set(class, depth)),
            5 => Formula::Subset(self.set(class, depth), self.set(class, depth)),
            6 => Formula::Count(self.set(Class::Anything, depth), Comparison::Le, 1),
            7 => {
                let quantifier = self.among(&[Quantifier::Forall, Quantifier::Exists]);
                let domain = self.set(Class::Users, depth);
                let (var, body) = self.binding(depth);
                Formula::Quantified(quantifier, var, domain, body)
            }
            _ => Formula::Some(self.set(class, depth + 1)),
        }
    }
}
