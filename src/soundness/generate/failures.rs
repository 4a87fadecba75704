//! Statements that raise, rescue and roll back, and the others that generated specs lean on.

use super::statements::Room;
use super::types::{Role, Term};
use super::{Generator, Lines, block, indented, line, section, statement};

impl Generator {
    /// One of these statements, now and then, in a spec that has them.
    pub(super) fn failure_statement(&mut self, room: Room) -> Option<Lines> {
        if !self.raises {
            return None;
        }
        match self.dice.roll(1..=100) {
            1..=12 => Some(self.raise()),
            13..=24 if room.branches > 0 => Some(self.attempt(|g| g.steps(room.in_branch()))),
            25..=32 if room.branches > 0 => Some(transaction(self.steps(room.in_branch()))),
            33..=36 => Some(line(format!("require: {}", self.formula(1)))),
            37..=38 => Some(line(format!("lock: {}", self.objects(1)))),
            _ => None,
        }
    }

    /// An action's main part, often in a `try`, a transaction or both, and with a way out after it.
    pub(super) fn enclosed(&mut self, main: impl FnOnce(&mut Self) -> Lines) -> Lines {
        if !self.raises {
            return main(self);
        }
        let left = |g: &mut Self| [g.scoped(main), g.way_out()].concat();
        match self.dice.roll(1..=100) {
            1..=30 => self.attempt(left),
            31..=55 => self.attempt(|g| transaction(left(g))),
            56..=70 => transaction(left(self)),
            _ => left(self),
        }
    }

    /// A loop's body, perhaps with a way out before or after it.
    pub(super) fn leavable(&mut self, body: impl FnOnce(&mut Self) -> Lines) -> Lines {
        let body = |g: &mut Self| g.scoped(body);
        if !self.raises {
            return body(self);
        }
        match self.dice.roll(1..=100) {
            1..=30 => [self.way_out(), body(self)].concat(),
            31..=45 => [body(self), self.way_out()].concat(),
            46..=55 => transaction([body(self), self.way_out()].concat()),
            56..=65 => self.attempt(|g| transaction([body(g), g.way_out()].concat())),
            _ => body(self),
        }
    }

    pub(super) fn atomicity(&mut self) -> Lines {
        let keys: &[&str] = match self.raises.then(|| self.dice.roll(1..=100)) {
            Some(1..=35) => &["atomic: false"],
            Some(36..=65) => &["atomic: false", "deferred: true"],
            _ => &[],
        };
        keys.iter().map(|&key| key.to_owned()).collect()
    }

    /// Whether to give a field a stale key in place of a value.
    pub(super) fn writes_stale_key(&mut self, dangles: bool) -> bool {
        self.raises && dangles && self.dice.chance(35)
    }

    /// A procedure's `updates`, and the parameter's type.
    pub(super) fn updates(&mut self) -> (Lines, Option<Term>) {
        if !self.raises {
            return (Lines::new(), None);
        }
        let (rows, single) = (
            self.schema.entity(&mut self.dice).all(),
            self.dice.chance(50),
        );
        let param = self.declare(Role::Let, rows.kind, single);
        let prefix = if single { "" } else { "set " };
        let lines = section("updates", vec![format!("{param}: {prefix}{rows}")]);
        (lines, Some(Term::new(rows.text, rows.kind, single)))
    }

    /// A new variable to pass as such a parameter, and the statements that give it a value.
    pub(super) fn lent(&mut self, ty: &Term) -> (Term, Lines) {
        let value = self.stored(ty.kind, ty.single);
        let lent = self.declare(Role::Let, ty.kind, ty.single);
        let lines = [
            format!("let: {lent} = none({ty})"),
            format!("set: {lent} = {value}"),
        ];
        (lent, lines.map(line).concat())
    }

    fn steps(&mut self, room: Room) -> Lines {
        self.scoped(|g| [g.body(room), g.way_out(), g.body(Room::NONE)].concat())
    }

    fn way_out(&mut self) -> Lines {
        match self.dice.roll(1..=100) {
            1..=55 => self.raise(),
            56..=70 => self.assert(),
            71..=85 => line(format!("require: {}", self.formula(1))),
            _ => Lines::new(),
        }
    }

    fn raise(&mut self) -> Lines {
        let properties = [
            &self.constraints[..],
            &self.asserts,
            &self.schema.restrict_properties(),
        ]
        .concat();
        let property = self.dice.pick(properties).filter(|_| self.dice.chance(40));
        let name = property.unwrap_or_else(|| format!("left{}", self.dice.roll(1..=2)));
        let raise = line(format!("raise: {name}"));
        self.raised.push(name);
        match self.dice.roll(1..=100) {
            1..=70 => statement(format!("if: {}", self.formula(1)), block("then", raise)),
            71..=90 => statement("maybe:".to_owned(), indented(raise)),
            _ => raise,
        }
    }

    /// A `try` that rescues most of what its block can raise.
    fn attempt(&mut self, body: impl FnOnce(&mut Self) -> Lines) -> Lines {
        let before = self.raised.len();
        let body = self.scoped(body);
        let mut names = [
            &self.raised[before..],
            &self.constraints,
            &self.schema.restrict_properties(),
        ]
        .concat();
        names.push("left1".to_owned());
        names.sort();
        names.dedup();
        names.retain(|_| self.dice.chance(70));
        let handlers = names.iter().flat_map(|name| match self.dice.chance(50) {
            true => block(name, self.body(Room::NONE)),
            false => block(name, Lines::new()),
        });
        let handlers = section("rescue", handlers.collect());
        statement("try:".to_owned(), [indented(body), handlers].concat())
    }
}

fn transaction(body: Lines) -> Lines {
    statement("transaction:".to_owned(), indented(body))
}
