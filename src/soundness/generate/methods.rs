//! A method, with its overrides and its calls.

use super::schema::Entity;
use super::statements::Room;
use super::types::{Kind, Role, Term, Variable, Want};
use super::{Generator, Lines, block, line, section, statement};

impl Generator {
    /// The `methods` of each entity in turn.
    pub(super) fn method_sections(&mut self) -> Vec<Lines> {
        let owner = self.schema.entity(&mut self.dice);
        self.method = Some(owner);
        let entities = self.schema.entities.clone();
        let sections = entities.into_iter().map(|entity| {
            let overrides = entity.members & !owner.members == 0 && self.dice.chance(60);
            match entity.name == owner.name || overrides {
                true => section("methods", section("act", self.scoped(|g| g.method(entity)))),
                false => Lines::new(),
            }
        });
        sections.collect()
    }

    fn method(&mut self, entity: Entity) -> Lines {
        let role = Role::ProcedureParam;
        let term = Term::new("self", entity.all().kind, true);
        self.scope.push(Variable { term, role });
        let wish = self.declare(role, Kind::Bool, true);
        let mut body = match self.dice.roll(1..=3) {
            1 => self.early_return(),
            2 => {
                let domain = self.collection(1);
                self.loop_over(&domain, |g, _| {
                    [g.body(Room::NONE), g.early_return()].concat()
                })
            }
            _ => Lines::new(),
        };
        body.extend(self.body(Room::NONE));
        if self.recurses && self.method.is_some_and(|owner| owner.name == entity.name) {
            let call = self.scoped(Self::invoke).unwrap_or_default();
            body.extend(statement(format!("if: {wish}"), block("then", call)));
        }
        if self.dice.chance(70) {
            body.extend(self.return_statement());
        }
        let signature = vec![
            format!("params: {{{wish}: bool}}"),
            "returns: bool".to_owned(),
        ];
        [signature, block("do", body)].concat()
    }

    fn early_return(&mut self) -> Lines {
        let head = format!("if: {}", self.formula(1));
        statement(head, block("then", self.return_statement()))
    }

    fn return_statement(&mut self) -> Lines {
        line(format!("return: {}", self.stored(Kind::Bool, true)))
    }

    /// A call on one of the owner's rows, and something that depends on its result.
    pub(super) fn invoke(&mut self) -> Option<Lines> {
        let rows = self.method?.all();
        let mut lines = Lines::new();
        let known = self.set(Want::Comparable(rows.kind), 1);
        let receiver = match known.filter(|set| set.single && set.kind.fits(rows.kind)) {
            Some(receiver) => receiver,
            None => {
                let row = self.declare(Role::Chosen, rows.kind, true);
                lines.extend(line(format!("pick: {row} in {rows}")));
                row
            }
        };
        let head = format!("call: {receiver}.act({})", self.stored(Kind::Bool, true));
        let result = self.declare(Role::Chosen, Kind::Bool, true);
        lines.extend(statement(head, vec![format!("as: {result}")]));
        let then = block("then", self.body(Room::NONE));
        lines.extend(statement(format!("if: {result}"), then));
        Some(lines)
    }
}
