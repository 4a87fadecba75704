//! Expressions that are sets.

use super::Generator;
use super::schema::enum_values;
use super::types::{Kind, Role, Term, Want};

impl Generator {
    /// A set with at most `depth` operators inside each other, or `None` if nothing in scope fits.
    pub(super) fn set(&mut self, want: Want, depth: u32) -> Option<Term> {
        if self.reads_old && self.dice.chance(30) {
            let inner = self.inside_old(|g| g.set(want, depth))?;
            return Some(Term::new(format!("old({inner})"), inner.kind, inner.single));
        }
        let plain = self.path(|term| want.accepts(term));
        let plain = plain.or_else(|| self.narrowed(want))?;
        if depth == 0 {
            return Some(plain);
        }
        let compound = match self.dice.roll(1..=100) {
            1..=20 => self.binary(&plain, depth - 1),
            21..=30 if !plain.single || self.dice.chance(30) => {
                Some(self.filter(&plain, depth - 1))
            }
            31..=35 => self.step_from_compound(want, depth),
            36..=38 => self.narrowed(want),
            39..=48 => self.closure(),
            49..=54 => self.closure_along(),
            _ => None,
        };
        Some(compound.filter(|term| want.accepts(term)).unwrap_or(plain))
    }

    /// Entity types are always in scope, so there is always such a set.
    pub(super) fn objects(&mut self, depth: u32) -> Term {
        self.set(Want::Objects, depth).expect("a set of objects")
    }

    /// A set that is worth quantifying or looping over.
    pub(super) fn collection(&mut self, depth: u32) -> Term {
        loop {
            let want = if self.dice.chance(65) {
                Want::Objects
            } else {
                Want::AnySet
            };
            if let Some(set) = self.set(want, depth)
                && (!set.single || self.dice.chance(10))
            {
                return set;
            }
        }
    }

    /// What can be stored in a field, a variable or a parameter.
    pub(super) fn stored(&mut self, kind: Kind, single: bool) -> String {
        if kind == Kind::Bool {
            return match self.dice.roll(1..=100) {
                1..=40 => "true".to_owned(),
                41..=60 => "false".to_owned(),
                _ => self.formula(0),
            };
        }
        let value = self.set(Want::Fitting { kind, single }, 1);
        value
            .filter(|_| self.dice.chance(90))
            .map_or_else(|| "none".to_owned(), |value| value.text)
    }

    /// A variable, type or enum value followed by up to two fields. Short ones, and those from the
    /// innermost variables, are the likeliest.
    pub(super) fn path(&mut self, accepts: impl Fn(&Term) -> bool) -> Option<Term> {
        let mut paths = Vec::new();
        for (weight, root) in self.roots() {
            for near in self.schema.steps(&root) {
                let far = self.schema.steps(&near);
                paths.extend(far.into_iter().map(|far| (weight, far)));
                paths.push((weight * 8, near));
            }
            paths.push((weight * 12, root));
        }
        paths.retain(|(_, term)| accepts(term));
        self.dice.weighted(paths)
    }

    fn roots(&self) -> Vec<(u32, Term)> {
        let innermost = |role| self.scope.iter().rposition(|v| v.role == role);
        let favoured = [innermost(Role::Loop), innermost(Role::Bound)];
        let variables = self.scope.iter().enumerate().map(|(index, variable)| {
            let is_favoured = favoured.contains(&Some(index));
            (if is_favoured { 12 } else { 4 }, variable.term.clone())
        });
        let types = self.schema.entities.iter().map(|entity| (1, entity.all()));
        let declared = self.schema.fields.iter().map(|field| match field.kind {
            Kind::Enum(mask) => mask,
            _ => 0,
        });
        let values = enum_values(declared.fold(0, |all, mask| all | mask));
        let values = values.map(|value| (2, value));
        let stale = self.schema.stale_sets().into_iter().map(|set| (3, set));
        variables.chain(types).chain(values).chain(stale).collect()
    }

    fn binary(&mut self, left: &Term, depth: u32) -> Option<Term> {
        let operator = self.dice.one_of(["+", "+", "-", "-", "&"]);
        let want = match left.kind {
            Kind::Objects(_) if operator == "+" && self.dice.chance(30) => Want::Objects,
            Kind::Enum(_) if operator == "+" => Want::Comparable(Kind::Enum(0b111)),
            kind => Want::Comparable(kind),
        };
        let right = self.set(want, depth).filter(|r| r.text != left.text)?;
        let (kind, single) = match operator {
            "+" => (left.kind.join(right.kind), false),
            "-" => (left.kind, left.single),
            _ => (left.kind.meet(right.kind)?, left.single || right.single),
        };
        let text = format!("({left} {operator} {right})");
        Some(Term::new(text, kind, single))
    }

    fn filter(&mut self, domain: &Term, depth: u32) -> Term {
        self.scoped(|g| {
            let member = g.declare(Role::Bound, domain.kind, true);
            let text = format!("filter({member} in {domain} | {})", g.formula(depth));
            Term::new(text, domain.kind, domain.single)
        })
    }

    fn step_from_compound(&mut self, want: Want, depth: u32) -> Option<Term> {
        let left = self.objects(0);
        let from = self.binary(&left, depth - 1)?;
        let steps = self.schema.steps(&from);
        self.dice
            .pick(steps.into_iter().filter(|s| want.accepts(s)))
    }

    /// The members of a set of several types that have one of them.
    fn narrowed(&mut self, want: Want) -> Option<Term> {
        let entity = self.schema.entity(&mut self.dice).all();
        let wider = |term: &Term| entity.kind.fits(term.kind) && entity.kind != term.kind;
        let set = self.path(wider)?;
        let term = Term::new(format!("({set} & {entity})"), entity.kind, set.single);
        want.accepts(&term).then_some(term)
    }

    fn closure(&mut self) -> Option<Term> {
        let field = self.dice.pick(self.schema.recursive_fields())?;
        let owners = Kind::Objects(field.owner.members);
        let (name, from, to) = match field.inverse {
            Some(inverse) if self.dice.chance(40) => (inverse, field.kind, owners),
            _ => (field.name, owners, field.kind),
        };
        let start = self.set(Want::Comparable(from), 0)?;
        Some(Term::new(format!("{start}.^{name}"), to, false))
    }

    fn closure_along(&mut self) -> Option<Term> {
        let mut links = self.schema.links();
        links.retain(|_| self.dice.chance(60));
        let &(_, from, mut kind) = self.dice.pick(&links)?;
        let start = self.set(Want::Comparable(from), 0)?;
        let mut names = Vec::new();
        for (name, _, to) in links {
            kind = kind.join(to);
            names.push(name);
        }
        Some(Term::new(
            format!("{start}.^({})", names.join(" + ")),
            kind,
            false,
        ))
    }

    /// Writes with only what `old` may read in scope.
    pub(super) fn inside_old<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.retain(|v| v.role.is_readable_in_old());
        self.reads_old = false;
        let written = write(self);
        self.reads_old = true;
        self.scope = outer;
        written
    }
}
