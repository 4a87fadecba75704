//! Random statements.

use super::schema::{Entity, Field};
use super::types::{Kind, Role, Term, Variable, Want};
use super::{Generator, Lines, block, indented, line, section, statement};

/// How much more may be put inside a statement.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub loops: u32,
    pub branches: u32,
}

impl Room {
    pub const NONE: Self = Self {
        loops: 0,
        branches: 0,
    };

    pub fn in_loop(self) -> Self {
        let loops = self.loops.saturating_sub(1);
        Self { loops, ..self }
    }

    pub fn in_branch(self) -> Self {
        let branches = self.branches.saturating_sub(1);
        Self { branches, ..self }
    }
}

impl Generator {
    /// One or two statements, of which the last does more than bind a variable.
    pub(super) fn body(&mut self, room: Room) -> Lines {
        self.scoped(|g| {
            let mut lines = match g.dice.roll(1..=100) {
                1..=18 => g.binding(),
                19..=40 => g.effect(room),
                _ => Lines::new(),
            };
            lines.extend(g.effect(room));
            lines
        })
    }

    pub(super) fn effect(&mut self, room: Room) -> Lines {
        if let Some(lines) = self.failure_statement(room) {
            return lines;
        }
        loop {
            let lines = match self.dice.roll(1..=130) {
                1..=15 if self.method.is_some() && room.branches > 0 => self.invoke(),
                1..=30 => self.write_some_field(),
                31..=44 => Some(line(format!("delete: {}", self.objects(1)))),
                45..=56 => {
                    let entity = self.schema.entity(&mut self.dice);
                    self.create(entity, None)
                }
                57..=76 => self.write_variable(),
                77..=94 if room.branches > 0 => Some(self.conditional_statement(room)),
                95..=99 if room.branches > 0 => Some(self.maybe(room)),
                100..=111 if room.loops > 0 => Some(self.random_loop(room)),
                112..=115 => Some(line(format!("require: {}", self.formula(1)))),
                116..=123 => self.call(),
                124..=130 => Some(self.assert()),
                _ => None,
            };
            if let Some(lines) = lines {
                return lines;
            }
        }
    }

    pub(super) fn binding(&mut self) -> Lines {
        if self.dice.chance(45) {
            return self.let_variable();
        }
        let domain = self.collection(1);
        let single = self.dice.chance(65);
        let chosen = self.declare(Role::Chosen, domain.kind, single);
        let keyword = if single { "in" } else { "subset" };
        line(format!("pick: {chosen} {keyword} {domain}"))
    }

    pub(super) fn let_variable(&mut self) -> Lines {
        let value = match self.dice.roll(1..=100) {
            1..=30 => Term::new(self.stored(Kind::Bool, true), Kind::Bool, true),
            31..=50 => {
                let rows = self.schema.entity(&mut self.dice).all();
                Term::new(format!("none({rows})"), rows.kind, true)
            }
            51..=55 => Term::new("none(value)", Kind::Value, true),
            _ => {
                let set = self.set(Want::AnySet, 1);
                set.unwrap_or_else(|| self.objects(0))
            }
        };
        // A variable that is to be single gets only single values from now on.
        let single = value.single && self.dice.chance(50);
        let variable = self.declare(Role::Let, value.kind, single);
        line(format!("let: {variable} = {value}"))
    }

    fn write_variable(&mut self) -> Option<Lines> {
        let lets = self.scope.iter().filter(|v| v.role == Role::Let);
        let variable = self.dice.pick(lets)?.term.clone();
        Some(self.write(&variable.text, variable.kind, variable.single))
    }

    fn write_some_field(&mut self) -> Option<Lines> {
        let field = self.dice.pick(&self.schema.fields)?.clone();
        self.write_field(&field)
    }

    pub(super) fn write_field(&mut self, field: &Field) -> Option<Lines> {
        let owners = self.set(Want::Comparable(field.owner.all().kind), 1)?;
        let place = format!("{owners}.{}", field.name);
        // The owners may also have another type's field of this name.
        let mut namesakes = self
            .schema
            .fields
            .iter()
            .filter(|each| each.name == field.name);
        let dangles = namesakes.all(Field::dangles);
        if self.writes_stale_key(dangles) {
            return Some(line(format!("set: {place} = stale")));
        }
        Some(self.write(&place, field.kind, field.single))
    }

    fn write(&mut self, place: &str, kind: Kind, single: bool) -> Lines {
        let operator = match kind {
            Kind::Bool => "=",
            _ if single => self.dice.one_of(["=", "=", "=", "=", "=", "-="]),
            _ => self.dice.one_of(["=", "+=", "+=", "-="]),
        };
        let value = self.stored(kind, single);
        line(format!("set: {place} {operator} {value}"))
    }

    /// `None` for an abstract type. `given` fixes what one field starts with.
    pub(super) fn create(
        &mut self,
        entity: Entity,
        given: Option<(&Field, &Term)>,
    ) -> Option<Lines> {
        if entity.own == 0 {
            return None;
        }
        let mut fields = self.schema.fields.clone();
        fields.retain(|field| field.owner.members & entity.own != 0);
        let mut with = Lines::new();
        for field in fields {
            let value = match given {
                Some((fixed, value)) if fixed.name == field.name => value.text.clone(),
                _ if self.writes_stale_key(field.dangles()) => "stale()".to_owned(),
                _ if self.dice.chance(if field.required { 90 } else { 55 }) => {
                    self.stored(field.kind, field.single)
                }
                _ => continue,
            };
            with.push(format!("{}: {value}", field.name));
        }
        let mut keys = section("with", with);
        if self.dice.chance(40) {
            let row = self.declare(Role::Chosen, Kind::Objects(entity.own), true);
            keys.push(format!("as: {row}"));
        }
        Some(statement(format!("create: {}", entity.name), keys))
    }

    fn conditional_statement(&mut self, room: Room) -> Lines {
        let condition = self.formula(1);
        let mut keys = block("then", self.body(room.in_branch()));
        keys.extend(self.otherwise(room));
        statement(format!("if: {condition}"), keys)
    }

    fn maybe(&mut self, room: Room) -> Lines {
        let first = indented(self.body(room.in_branch()));
        statement("maybe:".to_owned(), [first, self.otherwise(room)].concat())
    }

    fn otherwise(&mut self, room: Room) -> Lines {
        match self.dice.roll(1..=100) {
            1..=30 => block("else", self.body(room.in_branch())),
            31..=33 => block("else", Lines::new()),
            _ => Lines::new(),
        }
    }

    pub(super) fn random_loop(&mut self, room: Room) -> Lines {
        let lists = self.scope.iter().filter(|v| v.role == Role::ListParam);
        let list = self.dice.pick(lists).map(|list| list.term.clone());
        let list = list.filter(|_| self.dice.chance(70));
        let domain = list.unwrap_or_else(|| self.collection(1));
        self.loop_over(&domain, |g, _| g.body(room.in_loop()))
    }

    pub(super) fn loop_over(
        &mut self,
        domain: &Term,
        body: impl FnOnce(&mut Self, &Term) -> Lines,
    ) -> Lines {
        let mut keys = Lines::new();
        if self.dice.chance(50) {
            keys.push(format!("name: {}", self.fresh_name("each")));
        }
        if self.dice.chance(25) {
            keys.extend(section("invariants", vec![self.hint(domain)]));
        }
        self.scoped(|g| {
            let member = g.declare(Role::Loop, domain.kind, true);
            keys.extend(block("do", g.leavable(|g| body(g, &member))));
            statement(format!("for: {member} in {domain}"), keys)
        })
    }

    /// A loop invariant, as likely to be false as true.
    fn hint(&mut self, domain: &Term) -> String {
        let formula = self.scoped(|g| {
            g.scope.push(Variable {
                term: Term::new("visited", domain.kind, false),
                role: Role::Loop,
            });
            g.claim_about_change()
        });
        format!("{}: {formula}", self.fresh_name("hint"))
    }

    /// A formula that may use `old`.
    pub(super) fn claim_about_change(&mut self) -> String {
        self.reads_old = true;
        let formula = self.formula(2);
        self.reads_old = false;
        formula
    }

    pub(super) fn call(&mut self) -> Option<Lines> {
        let procedure = self.procedure.clone()?;
        let params = procedure.params.iter();
        let mut arguments: Vec<_> = params.map(|p| self.stored(p.kind, p.single)).collect();
        let (lent, lines) = procedure.updates.map(|ty| self.lent(&ty)).unzip();
        arguments.extend(lent.map(|variable| variable.text));
        let call = format!("call: {}({})", procedure.name, arguments.join(", "));
        Some([lines.unwrap_or_default(), line(call)].concat())
    }

    pub(super) fn assert(&mut self) -> Lines {
        let name = self.fresh_name("holds");
        self.asserts.push(name.clone());
        self.raised.push(name.clone());
        let head = format!("assert: {}", self.formula(1));
        statement(head, vec![format!("name: {name}")])
    }
}
