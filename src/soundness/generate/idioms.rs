//! Loops of the shapes that applications have, which random statements seldom make. Their parts
//! are random, so that some are right and others nearly so.

use super::statements::Room;
use super::types::{Kind, Role, Term, Want};
use super::{Generator, Lines, block, line, statement};

impl Generator {
    /// `None` where the schema has nothing for the chosen idiom to work on.
    pub(super) fn idiom(&mut self, room: Room) -> Option<Lines> {
        match self.dice.roll(1..=11) {
            1 => self.clean_up_then_delete(),
            2 => self.find_or_create(),
            3 => Some(self.accumulate()),
            4 => self.create_then_visit(room),
            5 => self.call_twice(),
            6 => Some(self.act_on_later_passes(room)),
            7 => self.update_each_row(),
            _ => self.read_then_write(),
        }
    }

    /// Deals with each row that links to a victim, then deletes the victim.
    fn clean_up_then_delete(&mut self) -> Option<Lines> {
        let links = self.schema.fields.iter().filter(|f| f.inverse.is_some());
        let field = self.dice.pick(links)?.clone();
        let victim = self.set(Want::Comparable(field.kind), 0)?;
        let text = format!("{victim}.{}", field.inverse?);
        let dependents = Term::new(text, field.owner.all().kind, false);
        let mut lines = self.loop_over(&dependents, |g, row| match g.dice.roll(1..=4) {
            1 | 2 => line(format!("delete: {row}")),
            3 => {
                let heir = g.stored(field.kind, field.single);
                line(format!("set: {row}.{} = {heir}", field.name))
            }
            _ => g.body(Room::NONE),
        });
        lines.extend(line(format!("delete: {victim}")));
        Some(lines)
    }

    /// Creates a row for each key that no row has yet.
    fn find_or_create(&mut self) -> Option<Lines> {
        let creatable = self.schema.fields.iter().filter(|f| f.owner.own != 0);
        let keyed = creatable.filter(|field| field.kind != Kind::Bool);
        let field = self.dice.pick(keyed)?.clone();
        let keys = self.path(|keys| keys.kind.fits(field.kind) && !keys.single)?;
        Some(self.loop_over(&keys, |g, key| {
            let key = if g.dice.chance(25) {
                let other = g.path(|other| other.kind.fits(field.kind) && other.single);
                other.unwrap_or_else(|| key.clone())
            } else {
                key.clone()
            };
            let create = g.create(field.owner, Some((&field, &key)));
            let missing = format!("if: {key} not in {}.{}", field.owner.name, field.name);
            statement(missing, block("then", create.unwrap_or_default()))
        }))
    }

    /// Collects members in an outer variable, then acts on them.
    fn accumulate(&mut self) -> Lines {
        let rows = self.schema.entity(&mut self.dice).all();
        let found = self.declare(Role::Let, rows.kind, false);
        let mut lines = line(format!("let: {found} = none({rows})"));
        lines.extend(self.loop_over(&rows, |g, row| {
            let collect = line(format!("set: {found} += {row}"));
            statement(format!("if: {}", g.formula(1)), block("then", collect))
        }));
        lines.extend(if self.dice.chance(50) {
            line(format!("delete: {found}"))
        } else {
            self.loop_over(&found, |g, _| g.body(Room::NONE))
        });
        lines
    }

    /// Loops over a type after creating rows of it, in a loop or not.
    fn create_then_visit(&mut self, room: Room) -> Option<Lines> {
        let concrete = self.schema.entities.iter().filter(|e| e.own != 0);
        let entity = *self.dice.pick(concrete)?;
        let mut lines = if self.dice.chance(60) {
            let domain = self.collection(0);
            self.loop_over(&domain, |g, _| g.create(entity, None).unwrap_or_default())
        } else {
            self.create(entity, None)?
        };
        let room = Room { loops: 0, ..room };
        lines.extend(self.loop_over(&entity.all(), |g, _| g.body(room)));
        Some(lines)
    }

    fn call_twice(&mut self) -> Option<Lines> {
        let twice = |g: &mut Self| Some([g.call()?, g.call()?].concat());
        if self.procedure.is_none() || self.dice.chance(50) {
            return twice(self);
        }
        let domain = self.collection(0);
        Some(self.loop_over(&domain, |g, _| twice(g).unwrap_or_default()))
    }

    /// Does what no iteration does alone, so that only the store between iterations shows it.
    fn act_on_later_passes(&mut self, room: Room) -> Lines {
        let seen = self.declare(Role::Let, Kind::Bool, true);
        let mut lines = line(format!("let: {seen} = false"));
        let domain = self.collection(0);
        lines.extend(self.loop_over(&domain, |g, _| {
            let later = block("then", g.body(room.in_loop()));
            let note = line(format!("set: {seen} = true"));
            [statement(format!("if: {seen}"), later), note].concat()
        }));
        lines
    }

    /// Each iteration writes its own row, though it may read the others.
    fn update_each_row(&mut self) -> Option<Lines> {
        let field = self.dice.pick(&self.schema.fields)?.clone();
        let owners = field.owner.all().kind;
        let rows = self.path(|rows| rows.kind.meet(owners).is_some() && !rows.single)?;
        Some(self.loop_over(&rows, |g, row| {
            let value = g.stored(field.kind, field.single);
            let write = line(format!("set: {row}.{} = {value}", field.name));
            if g.dice.chance(50) {
                return write;
            }
            statement(format!("if: {}", g.formula(1)), block("then", write))
        }))
    }

    /// Each iteration asks about a field or a type that it then changes, so that whether the loop
    /// is coexecutable turns on details.
    fn read_then_write(&mut self) -> Option<Lines> {
        let field = self.dice.pick(&self.schema.fields)?.clone();
        let domain = self.collection(0);
        Some(self.loop_over(&domain, |g, _| {
            let question = loop {
                let formula = g.formula(1);
                if formula.contains(&field.name) {
                    break formula;
                }
            };
            let change = g.scoped(|g| match g.dice.roll(1..=4) {
                1 => g.create(field.owner, None),
                2 => {
                    let owners = g.set(Want::Comparable(field.owner.all().kind), 1)?;
                    Some(line(format!("delete: {owners}")))
                }
                _ => g.write_field(&field),
            });
            let change = change.unwrap_or_default();
            match g.dice.roll(1..=8) {
                1 => [line(format!("require: {question}")), change].concat(),
                _ => statement(format!("if: {question}"), block("then", change)),
            }
        }))
    }
}
