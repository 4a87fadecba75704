//! Invariants and constraints: the shapes that applications have, and random ones.

use super::types::{Kind, Role, Term, Want};
use super::{ALARM, Generator, Lines, section};

impl Generator {
    pub(super) fn rule_sections(&mut self) -> Lines {
        let (mut invariants, mut constraints) = (Lines::new(), Lines::new());
        if self.has_alarm {
            invariants.push(format!("no_alarm: no {ALARM}"));
        }
        for _ in 0..self.dice.roll(1..=3) {
            let (name, formula) = (self.fresh_name("rule"), self.rule());
            let entry = format!("{name}: {formula}");
            if self.dice.chance(15) {
                constraints.push(entry);
                self.constraints.push(name);
            } else {
                invariants.push(entry);
            }
            self.rules.push(formula);
        }
        [
            section("invariants", invariants),
            section("constraints", constraints),
        ]
        .concat()
    }

    pub(super) fn rule(&mut self) -> String {
        loop {
            let rule = self.scoped(|g| match g.dice.roll(1..=100) {
                1..=14 => g.every_row_has_some(),
                15..=28 => g.neighbours_satisfy(),
                29..=40 => g.conditional(),
                41..=50 => g.rows_differ(),
                51..=58 => g.links_agree(),
                59..=66 => g.population(),
                67..=74 => g.acyclic(),
                75..=88 => Some(g.quantified("forall", 1)),
                _ => Some(g.formula(2)),
            });
            if let Some(rule) = rule {
                return rule;
            }
        }
    }

    /// The start of a rule about every row of a type, and the row's variable.
    fn for_every_row(&mut self) -> (String, Term) {
        let rows = self.schema.entity(&mut self.dice).all();
        let row = self.declare(Role::Bound, rows.kind, true);
        (format!("forall {row} in {rows} |"), row)
    }

    /// Every team has a member; nobody has more than two.
    fn every_row_has_some(&mut self) -> Option<String> {
        let (every, row) = self.for_every_row();
        let step = self.dice.pick(self.schema.steps(&row))?;
        Some(match self.dice.roll(1..=5) {
            _ if step.kind == Kind::Bool => return None,
            3 if !step.single => format!("{every} lone {step}"),
            4 if !step.single => format!("{every} one {step}"),
            5 if !step.single => format!("{every} count({step}) <= 2"),
            _ => format!("{every} some {step}"),
        })
    }

    /// Every team has a member who is an owner.
    fn neighbours_satisfy(&mut self) -> Option<String> {
        let (every, row) = self.for_every_row();
        let steps = self.schema.steps(&row);
        let links = steps.into_iter().filter(|step| Want::Objects.accepts(step));
        let link = self.dice.pick(links)?;
        let quantifier = self.dice.one_of(["forall", "exists"]);
        let neighbour = self.declare(Role::Bound, link.kind, true);
        let claim = self.formula(0);
        Some(format!(
            "{every} {quantifier} {neighbour} in {link} | {claim}"
        ))
    }

    /// A published post has an author.
    fn conditional(&mut self) -> Option<String> {
        let (every, _) = self.for_every_row();
        let (premise, conclusion) = (self.formula(0), self.formula(0));
        (premise != conclusion).then(|| format!("{every} {premise} implies {conclusion}"))
    }

    /// One membership for each user and team.
    fn rows_differ(&mut self) -> Option<String> {
        let rows = self.dice.pick(&self.schema.fields)?.owner.all();
        let [a, b] = [(); 2].map(|()| self.declare(Role::Bound, rows.kind, true));
        let pairs = std::iter::zip(self.schema.steps(&a), self.schema.steps(&b));
        let mut alike: Vec<_> = pairs
            .map(|(left, right)| match left.kind {
                Kind::Bool => format!("{left} and {right}"),
                _ => format!("{left} == {right}"),
            })
            .collect();
        alike.retain(|_| self.dice.chance(60));
        (!alike.is_empty()).then(|| {
            let alike = alike.join(" and ");
            format!("forall {a} in {rows}, {b} in {rows} | {alike} implies {a} == {b}")
        })
    }

    /// A task's assignee is a member of its project.
    fn links_agree(&mut self) -> Option<String> {
        let (every, row) = self.for_every_row();
        let near = self.dice.pick(self.schema.steps(&row))?;
        let far = self.path(|far| {
            far.text.starts_with(&row.text) && far.text != near.text && near.kind.fits(far.kind)
        })?;
        let operator = self.dice.one_of(["in", "in", "==", "!="]);
        (near.kind != Kind::Bool).then(|| format!("{every} {near} {operator} {far}"))
    }

    /// There is an administrator; there are posts only if there are users.
    fn population(&mut self) -> Option<String> {
        let (first, second) = (self.collection(1), self.collection(0));
        Some(match self.dice.roll(1..=5) {
            1 => format!("some {first}"),
            2 => format!("count({first}) <= 2"),
            3 => format!("lone {first}"),
            _ if first.text == second.text => return None,
            _ => format!("some {first} implies some {second}"),
        })
    }

    /// No folder is inside itself.
    fn acyclic(&mut self) -> Option<String> {
        let field = self.dice.pick(self.schema.recursive_fields())?;
        let rows = field.owner.all();
        let row = self.declare(Role::Bound, rows.kind, true);
        let name = field.name;
        Some(format!(
            "forall {row} in {rows} | {row} not in {row}.^{name}"
        ))
    }
}
