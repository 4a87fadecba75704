//! Writes sets and formulas in the syntax of a spec, with as few parentheses as it needs.

use std::borrow::Cow;

use super::{
    Action, BoundId, Comparison, EntityId, EnumId, FieldId, Formula, Id, Kind, Model, Moment,
    Quantifier, SetExpr, SetOp, Step, VarId,
};

/// What the ids in an expression are called, and which of them hold truth values.
pub trait Names {
    fn entity(&self, entity: EntityId) -> &str;
    fn enum_value(&self, value: EnumId) -> &str;
    fn field(&self, field: FieldId) -> NamedField<'_>;
    fn field_count(&self) -> usize;
    fn variable(&self, var: VarId) -> Cow<'_, str>;
    fn holds_bool(&self, var: VarId) -> bool;
    fn bound(&self, var: BoundId) -> Cow<'_, str>;

    fn show_set(&self, set: &SetExpr) -> String
    where
        Self: Sized,
    {
        Printer { names: self }.set(set).text
    }

    fn show_condition(&self, formula: &Formula) -> String
    where
        Self: Sized,
    {
        Printer { names: self }.formula(formula, true).text
    }
}

pub struct NamedField<'a> {
    pub name: &'a str,
    pub inverse: Option<&'a str>,
    pub owner: EntityId,
    /// One of the types that it links to.
    pub target: Option<EntityId>,
    pub is_bool: bool,
}

impl Model {
    /// A formula as a spec would write it. `action` gives the names of its variables.
    pub fn show_formula(&self, action: Option<&Action>, formula: &Formula) -> String {
        self.show_formula_binding(action, formula, &[])
    }

    /// The same, with names for the bound variables that follow the model's own.
    pub fn show_formula_binding(
        &self,
        action: Option<&Action>,
        formula: &Formula,
        made_up: &[String],
    ) -> String {
        let names = ModelNames {
            model: self,
            action,
            made_up,
        };
        names.show_condition(formula)
    }
}

struct ModelNames<'a> {
    model: &'a Model,
    action: Option<&'a Action>,
    made_up: &'a [String],
}

impl Names for ModelNames<'_> {
    fn entity(&self, entity: EntityId) -> &str {
        &self.model.entities[entity].name
    }

    fn enum_value(&self, value: EnumId) -> &str {
        &self.model.enum_values[value]
    }

    fn field(&self, field: FieldId) -> NamedField<'_> {
        let field = &self.model.fields[field];
        NamedField {
            name: &field.name,
            inverse: field.inverse.as_deref(),
            owner: field.owner,
            target: match &field.ty.kind {
                Kind::Objects(targets) => targets.first().copied(),
                _ => None,
            },
            is_bool: field.ty.kind == Kind::Bool,
        }
    }

    fn field_count(&self) -> usize {
        self.model.fields.len()
    }

    fn variable(&self, var: VarId) -> Cow<'_, str> {
        match self.action {
            Some(action) => Cow::from(&action.variables[var].name),
            None => format!("v{}", var.0).into(),
        }
    }

    fn holds_bool(&self, var: VarId) -> bool {
        (self.action).is_some_and(|action| action.variables[var].ty.kind == Kind::Bool)
    }

    /// A formula that the prover makes up may bind a variable that the model doesn't name.
    fn bound(&self, var: BoundId) -> Cow<'_, str> {
        let Some(index) = var.index().checked_sub(self.model.bound_names.len()) else {
            return Cow::from(&self.model.bound_names[var]);
        };
        (self.made_up.get(index)).map_or_else(|| format!("x{}", index + 1).into(), Cow::from)
    }
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Iff,
    Implies,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Intersection,
    Atom,
}

struct Printed {
    level: Level,
    text: String,
}

impl Level {
    fn of(self, text: impl Into<String>) -> Printed {
        let text = text.into();
        Printed { level: self, text }
    }
}

impl Printed {
    /// Its text, in a place that needs at least this level.
    fn within(self, level: Level) -> String {
        if self.level < level {
            return format!("({})", self.text);
        }
        self.text
    }
}

struct Printer<'a> {
    names: &'a dyn Names,
}

impl Printer<'_> {
    /// `last` says that nothing follows which a quantifier's body could swallow.
    fn formula(&self, formula: &Formula, last: bool) -> Printed {
        match formula {
            Formula::Const(value) => Level::Atom.of(value.to_string()),
            Formula::Not(inner) => self.negation(inner, last),
            Formula::And(parts) => self.joined(parts, Level::And, " and ", "true", last),
            Formula::Or(parts) => self.joined(parts, Level::Or, " or ", "false", last),
            Formula::Implies(a, b) => {
                let a = self.operand(a, Level::Or, false);
                let b = self.operand(b, Level::Implies, last);
                Level::Implies.of(format!("{a} implies {b}"))
            }
            Formula::Iff(a, b) => {
                let a = self.operand(a, Level::Implies, false);
                let b = self.operand(b, Level::Implies, last);
                Level::Iff.of(format!("{a} iff {b}"))
            }
            Formula::Quantified(quantifier, var, domain, body) => {
                let text = self.quantified(*quantifier, *var, domain, body);
                if last {
                    Level::Not.of(text)
                } else {
                    Level::Atom.of(format!("({text})"))
                }
            }
            Formula::Subset(a, b) => self.relation(a, "in", b),
            Formula::Equal(a, b) => self.relation(a, "==", b),
            Formula::Some(SetExpr::Truth(inner)) => self.formula(inner, last),
            Formula::Some(set) if self.is_bool(set) => self.set(set),
            Formula::Some(set) => self.test("some", set),
            Formula::Count(set, Comparison::Eq, 1) => self.test("one", set),
            Formula::Count(set, Comparison::Le, 1) => self.test("lone", set),
            Formula::Count(set, comparison, bound) => {
                let (set, symbol) = (self.set(set).text, symbol(*comparison));
                Level::Comparison.of(format!("count({set}) {symbol} {bound}"))
            }
            Formula::At(moment, inner) => at(*moment, self.formula(inner, true)),
        }
    }

    fn operand(&self, formula: &Formula, level: Level, last: bool) -> String {
        // Parentheses end a quantifier's body too.
        let own = match formula {
            Formula::Iff(..) => Level::Iff,
            Formula::Implies(..) => Level::Implies,
            Formula::Or(parts) if parts.len() > 1 => Level::Or,
            Formula::And(parts) if parts.len() > 1 => Level::And,
            _ => Level::Atom,
        };
        self.formula(formula, last || own < level).within(level)
    }

    fn negation(&self, inner: &Formula, last: bool) -> Printed {
        match inner {
            Formula::Subset(a, b) => self.relation(a, "not in", b),
            Formula::Equal(a, b) => self.relation(a, "!=", b),
            Formula::Some(set) if !self.is_bool(set) => self.test("no", set),
            _ => Level::Not.of(format!("not {}", self.operand(inner, Level::Not, last))),
        }
    }

    fn joined(
        &self,
        parts: &[Formula],
        level: Level,
        word: &str,
        unit: &str,
        last: bool,
    ) -> Printed {
        match parts {
            [] => Level::Atom.of(unit),
            [only] => self.formula(only, last),
            _ => {
                let each = parts.iter().enumerate();
                let each =
                    each.map(|(at, part)| self.operand(part, level, last && at + 1 == parts.len()));
                level.of(each.collect::<Vec<_>>().join(word))
            }
        }
    }

    fn quantified(
        &self,
        quantifier: Quantifier,
        var: BoundId,
        domain: &SetExpr,
        mut body: &Formula,
    ) -> String {
        let mut binders = vec![self.binder(var, domain)];
        while let Formula::Quantified(next, var, domain, inner) = body
            && *next == quantifier
        {
            binders.push(self.binder(*var, domain));
            body = inner;
        }
        let word = match quantifier {
            Quantifier::Forall => "forall",
            Quantifier::Exists => "exists",
        };
        format!(
            "{word} {} | {}",
            binders.join(", "),
            self.formula(body, true).text
        )
    }

    fn binder(&self, var: BoundId, domain: &SetExpr) -> String {
        format!(
            "{} in {}",
            self.names.bound(var),
            self.set(domain).within(Level::Sum)
        )
    }

    fn relation(&self, a: &SetExpr, symbol: &str, b: &SetExpr) -> Printed {
        let (a, b) = (
            self.set(a).within(Level::Sum),
            self.set(b).within(Level::Sum),
        );
        Level::Comparison.of(format!("{a} {symbol} {b}"))
    }

    fn test(&self, word: &str, set: &SetExpr) -> Printed {
        Level::Comparison.of(format!("{word} {}", self.set(set).within(Level::Sum)))
    }

    fn set(&self, set: &SetExpr) -> Printed {
        let names = self.names;
        match set {
            SetExpr::Empty => Level::Atom.of("none"),
            SetExpr::All(entity) => Level::Atom.of(names.entity(*entity)),
            SetExpr::Enum(value) => Level::Atom.of(names.enum_value(*value)),
            SetExpr::Var(var) => Level::Atom.of(names.variable(*var)),
            SetExpr::Bound(var) => Level::Atom.of(self.names.bound(*var)),
            SetExpr::Follow(owners, steps) => self.path(owners, ".", steps),
            SetExpr::Closure(owners, steps) => self.closure(owners, steps),
            SetExpr::Binary(op, a, b) => {
                let (level, symbol, right) = match op {
                    SetOp::Union => (Level::Sum, "+", Level::Intersection),
                    SetOp::Difference => (Level::Sum, "-", Level::Intersection),
                    SetOp::Intersection => (Level::Intersection, "&", Level::Atom),
                };
                let (a, b) = (self.set(a).within(level), self.set(b).within(right));
                level.of(format!("{a} {symbol} {b}"))
            }
            SetExpr::Filter(var, domain, body) => {
                let (binder, body) = (self.binder(*var, domain), self.formula(body, true).text);
                Level::Atom.of(format!("filter({binder} | {body})"))
            }
            SetExpr::Truth(formula) => self.formula(formula, true),
            SetExpr::Stale(field) => {
                let field = names.field(*field);
                let owner = names.entity(field.owner);
                Level::Atom.of(format!("stale({owner}.{})", field.name))
            }
            SetExpr::At(moment, inner) => at(*moment, self.set(inner)),
            SetExpr::Visited => Level::Atom.of("visited"),
        }
    }

    /// Lists the steps with their types, unless one name stands for just these.
    fn closure(&self, owners: &SetExpr, steps: &[Step]) -> Printed {
        let named: Option<Vec<_>> = steps.iter().map(|&step| self.step_name(step)).collect();
        let Some(named @ [(source, first), ..]) = named.as_deref() else {
            return self.path(owners, ".^", steps);
        };
        let fields = (0..self.names.field_count()).map(FieldId::from_index);
        let all = fields.flat_map(|id| [Step::Forward(id), Step::Backward(id)]);
        let is_namesake = |step| self.step_name(step).is_some_and(|(_, name)| name == *first);
        if all
            .into_iter()
            .all(|step| is_namesake(step) == steps.contains(&step))
        {
            return self.path(owners, ".^", steps);
        }
        let owners = match owners {
            SetExpr::Empty => format!("none({source})"),
            _ => self.set(owners).within(Level::Atom),
        };
        let named = named
            .iter()
            .map(|(entity, name)| format!("{entity}.{name}"));
        Level::Atom.of(format!("{owners}.^({})", Vec::from_iter(named).join(" + ")))
    }

    /// A type that has the step, and the step's name there.
    fn step_name(&self, step: Step) -> Option<(&str, &str)> {
        let (Step::Forward(id) | Step::Backward(id)) = step;
        let field = self.names.field(id);
        let (entity, name) = match step {
            Step::Backward(_) => (field.target?, field.inverse?),
            Step::Forward(_) => (field.owner, field.name),
        };
        Some((self.names.entity(entity), name))
    }

    fn path(&self, owners: &SetExpr, dot: &str, steps: &[Step]) -> Printed {
        let names = self.names;
        let (name, source) = match steps.first() {
            None => return Level::Atom.of("none"),
            Some(&Step::Forward(id)) => (names.field(id).name, Some(names.field(id).owner)),
            Some(&Step::Backward(id)) => {
                let field = names.field(id);
                let Some(inverse) = field.inverse else {
                    // With no name for the way back, say which owners link here.
                    let (owner, targets) = (names.entity(field.owner), self.set(owners));
                    let targets = targets.within(Level::Atom);
                    let link = format!("owner_{dot}{} & {targets}", field.name);
                    return Level::Atom.of(format!("filter(owner_ in {owner} | some {link})"));
                };
                (inverse, field.target)
            }
        };
        // The untyped `none` has no fields.
        let owners = match (owners, source) {
            (SetExpr::Empty, Some(entity)) => format!("none({})", names.entity(entity)),
            _ => self.set(owners).within(Level::Atom),
        };
        Level::Atom.of(format!("{owners}{dot}{name}"))
    }

    fn is_bool(&self, set: &SetExpr) -> bool {
        match set {
            SetExpr::Truth(_) => true,
            SetExpr::Var(var) => self.names.holds_bool(*var),
            SetExpr::Follow(_, steps) => matches!(
                steps.first(),
                Some(&Step::Forward(field)) if self.names.field(field).is_bool
            ),
            SetExpr::At(_, inner) => self.is_bool(inner),
            _ => false,
        }
    }
}

fn at(moment: Moment, inner: Printed) -> Printed {
    let word = match moment {
        Moment::ActionStart => "old",
        Moment::LoopEntry => "entry",
    };
    Level::Atom.of(format!("{word}({})", inner.text))
}

fn symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Eq => "==",
        Comparison::Ne => "!=",
        Comparison::Lt => "<",
        Comparison::Le => "<=",
        Comparison::Gt => ">",
        Comparison::Ge => ">=",
    }
}
