//! A seeded generator of well-typed specs, as YAML text.
//!
//! The specs are small and dense: with few types and fields, what a loop writes is usually what
//! another iteration or an invariant reads. The generator keeps its own account of types, so that
//! it tests the type checker too.

mod actions;
mod dice;
mod failures;
mod formulas;
mod idioms;
mod methods;
mod rules;
mod schema;
mod sets;
mod statements;
mod types;

use dice::Dice;
use schema::Schema;
use types::{Kind, Role, Term, Variable};

/// The spec that `seed` stands for.
pub fn spec(seed: u64) -> String {
    parts(seed).map(text).concat()
}

/// The same spec as named files, of which `SEED.yaml` includes any others.
pub fn files(seed: u64) -> Vec<(String, String)> {
    let [main, schema, shared] =
        ["", "-schema", "-shared"].map(|part| format!("{seed}{part}.yaml"));
    if seed % 5 != 4 {
        return vec![(main, spec(seed))];
    }
    let [entities, rules, actions] = parts(seed).map(text);
    vec![
        (main, format!("include: [{shared}, {schema}]\n{actions}")),
        (shared, format!("include: [{schema}]\n{rules}")),
        (schema, entities),
    ]
}

fn text(lines: Lines) -> String {
    lines.join("\n") + "\n"
}

/// The entities, the rules and procedures, and the rest.
fn parts(seed: u64) -> [Lines; 3] {
    let mut dice = Dice::new(seed);
    let schema = Schema::generate(&mut dice);
    let mut generator = Generator {
        has_alarm: dice.chance(50),
        raises: seed % 3 == 2,
        recurses: seed % 16 == 7,
        raised: Vec::new(),
        dice,
        schema,
        names_used: 0,
        scope: Vec::new(),
        reads_old: false,
        rules: Vec::new(),
        constraints: Vec::new(),
        procedure: None,
        method: None,
        asserts: Vec::new(),
    };
    let methods = match seed % 4 {
        3 => generator.method_sections(),
        _ => Vec::new(),
    };
    let mut entities = generator.schema.yaml(&methods);
    if generator.has_alarm {
        entities.push(format!("{ALARM}:"));
    }
    let shared = [generator.rule_sections(), generator.procedure_section()].concat();
    let mut lines = generator.action_section();
    lines.extend(generator.schema.may_dangle());
    if generator.dice.chance(25) {
        let entity = generator.schema.entity(&mut generator.dice);
        lines.push(format!("never_deleted: [{}]", entity.name));
    }
    [section("entities", entities), shared, lines]
}

/// A type that an invariant keeps empty. An action that creates one under some condition asks the
/// prover about that condition, at that point of the run.
const ALARM: &str = "Alarm";

/// Lines of YAML.
type Lines = Vec<String>;

struct Generator {
    dice: Dice,
    schema: Schema,
    has_alarm: bool,
    /// Whether the spec has the statements of `failures`, which would crowd the others out of all.
    raises: bool,
    /// Whether its method calls itself. No action that calls it can be proved, so few do.
    recurses: bool,
    /// Each name that a `raise` or an `assert` so far can raise, in order.
    raised: Vec<String>,
    names_used: usize,
    /// Innermost last.
    scope: Vec<Variable>,
    /// Whether `old` is allowed in the expression being written.
    reads_old: bool,
    /// The formulas of the invariants and constraints.
    rules: Vec<String>,
    /// The names of the constraints.
    constraints: Vec<String>,
    procedure: Option<Procedure>,
    /// The type that first declares the method `act`, once that can be called.
    method: Option<schema::Entity>,
    /// The names of the asserts in the action being written.
    asserts: Vec<String>,
}

#[derive(Clone)]
struct Procedure {
    name: String,
    params: Vec<Term>,
    /// The type of its `updates` parameter, as `none(…)` takes it.
    updates: Option<Term>,
}

impl Generator {
    fn fresh_name(&mut self, stem: &str) -> String {
        self.names_used += 1;
        format!("{stem}{}", self.names_used)
    }

    /// Brings a new variable into scope.
    fn declare(&mut self, role: Role, kind: Kind, single: bool) -> Term {
        let term = Term::new(self.fresh_name(role.stem()), kind, single);
        self.scope.push(Variable {
            term: term.clone(),
            role,
        });
        term
    }

    /// Forgets the variables that `write` declares.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let written = write(self);
        self.scope.truncate(outer);
        written
    }
}

fn indented(lines: Lines) -> Lines {
    lines.into_iter().map(|line| format!("  {line}")).collect()
}

/// `key` with `lines` under it, or nothing if there are none.
fn section(key: &str, lines: Lines) -> Lines {
    if lines.is_empty() {
        return lines;
    }
    [vec![format!("{key}:")], indented(lines)].concat()
}

/// `key` with a list of statements, which may be empty.
fn block(key: &str, statements: Lines) -> Lines {
    if statements.is_empty() {
        return vec![format!("{key}: []")];
    }
    section(key, statements)
}

/// A statement: its first key and value, then its other keys.
fn statement(head: String, rest: Lines) -> Lines {
    [vec![format!("- {head}")], indented(rest)].concat()
}

fn line(head: String) -> Lines {
    statement(head, Lines::new())
}
