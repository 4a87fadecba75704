//! Actions, procedures and their parameters.

use super::schema::enum_type;
use super::statements::Room;
use super::types::{Kind, Role, Want};
use super::{ALARM, Generator, Lines, Procedure, block, line, section, statement};

const ACTIONS: usize = 2;

impl Generator {
    pub(super) fn procedure_section(&mut self) -> Lines {
        if !self.dice.chance(35) {
            return Lines::new();
        }
        let name = self.fresh_name("helper");
        let mut keys = self.params(Role::ProcedureParam);
        let params = self.scope.iter().map(|v| v.term.clone()).collect();
        let (lines, updates) = self.updates();
        keys.extend(lines);
        let room = Room {
            loops: 0,
            branches: 1,
        };
        let body = if self.dice.chance(25) {
            self.random_loop(room)
        } else {
            self.body(room)
        };
        keys.extend(block("do", body));
        self.scope.clear();
        let lines = section("procedures", section(&name, keys));
        self.procedure = Some(Procedure {
            name,
            params,
            updates,
        });
        lines
    }

    pub(super) fn action_section(&mut self) -> Lines {
        let actions = (0..ACTIONS).flat_map(|index| {
            let keys = self.scoped(Self::action);
            section(&format!("action{index}"), keys)
        });
        section("actions", actions.collect())
    }

    fn action(&mut self) -> Lines {
        self.asserts.clear();
        let mut keys = self.params(Role::ActionParam);
        keys.extend(self.atomicity());
        let body = self.scoped(Self::action_body);
        keys.extend(block("do", body));
        let ensures = (0..self.dice.roll(0..=2))
            .map(|_| format!("{}: {}", self.fresh_name("post"), self.claim_about_change()));
        keys.extend(section("ensures", ensures.collect()));
        let restricts = self.schema.restrict_properties();
        let mut intended = [&self.constraints[..], &self.asserts, &restricts].concat();
        intended.retain(|_| self.dice.chance(35));
        if !intended.is_empty() {
            keys.push(format!("may_fail: [{}]", intended.join(", ")));
        }
        keys
    }

    fn action_body(&mut self) -> Lines {
        let room = Room {
            loops: 2,
            branches: self.dice.one_of([1, 1, 2]),
        };
        let mut lines = Lines::new();
        let probe = (self.has_alarm && self.dice.chance(80)).then(|| self.probe(&mut lines));
        lines.extend(match self.dice.roll(1..=100) {
            1..=20 => self.let_variable(),
            21..=30 => self.binding(),
            31..=38 => line(format!("require: {}", self.formula(1))),
            39..=50 => self.effect(Room { loops: 0, ..room }),
            _ => Lines::new(),
        });
        lines.extend(self.enclosed(|g| {
            let main = match g.dice.roll(1..=100) {
                1..=50 => g.idiom(room),
                51..=58 => Some(g.body(Room { loops: 0, ..room })),
                _ => None,
            };
            main.unwrap_or_else(|| g.random_loop(room))
        }));
        lines.extend(self.invoke().unwrap_or_default());
        lines.extend(match self.dice.roll(1..=100) {
            1..=25 => self.effect(Room { loops: 1, ..room }),
            26..=30 => {
                let rule = self.dice.pick(&self.rules).expect("a spec has rules");
                line(format!("require: {rule}"))
            }
            _ => Lines::new(),
        });
        if let Some(probe) = probe {
            let claim = if self.dice.chance(75) {
                probe
            } else {
                self.formula(1)
            };
            let alarm = block("then", line(format!("create: {ALARM}")));
            lines.extend(statement(format!("if: not ({claim})"), alarm));
        }
        lines
    }

    /// A claim that holds after `lines`, and may or may not at the end of the action.
    fn probe(&mut self, lines: &mut Lines) -> String {
        if self.dice.chance(50)
            && let Some(set) = self.set(Want::AnySet, 1)
        {
            // Not declared, so that nothing reassigns it.
            let before = self.fresh_name("before");
            lines.extend(line(format!("let: {before} = {set}")));
            return match self.dice.roll(1..=3) {
                1 => format!("{before} in {set}"),
                2 => format!("{set} in {before}"),
                _ => format!("lone {set} - {before}"),
            };
        }
        let claim = self.formula(1);
        lines.extend(line(format!("require: {claim}")));
        claim
    }

    fn params(&mut self, role: Role) -> Lines {
        let count = self.dice.one_of([0, 1, 1, 1, 2, 2]);
        section("params", (0..count).map(|_| self.param(role)).collect())
    }

    fn param(&mut self, role: Role) -> String {
        let stored = self.dice.pick(&self.schema.fields).map(|field| field.kind);
        let (written, kind) = match stored.filter(|_| self.dice.chance(70)) {
            Some(Kind::Value) => ("value".to_owned(), Kind::Value),
            Some(Kind::Enum(mask)) => enum_type(mask),
            Some(Kind::Bool) if self.dice.chance(50) => ("bool".to_owned(), Kind::Bool),
            _ => self.schema.object_type(&mut self.dice),
        };
        let can_be_list = role == Role::ActionParam;
        let (prefix, role, single) = match self.dice.roll(1..=100) {
            _ if matches!(kind, Kind::Enum(_) | Kind::Bool) => ("", role, true),
            1..=25 => ("set ", role, false),
            26..=40 => ("optional ", role, true),
            41..=55 if can_be_list => ("list ", Role::ListParam, false),
            _ => ("", role, true),
        };
        format!("{}: {prefix}{written}", self.declare(role, kind, single))
    }
}
