//! Tests, and the notation that they write stores in: `User0 Post0.author=User0 Post0.title=v1`.

mod examples;
mod expressions;
mod failures;
mod loops;
mod properties;
mod starts;
mod statements;

use super::*;
use crate::model::{Action, Failure, FieldId, Model, Property, RuleKind, StmtId, StmtKind};
use crate::typecheck::from_text;

const AMPLE: Budget = Budget::steps(1_000_000);

/// A spec with one action, `act`.
struct Case {
    model: Model,
}

impl Case {
    /// `action` is the action's mapping, as it would be written at the top level of a file.
    fn new(schema: &str, action: &str) -> Self {
        let action = action.replace('\n', "\n    ");
        let text = format!("{schema}\nactions:\n  act:\n    {action}\n");
        let model = load(&text);
        Self { model }
    }

    fn action(&self) -> &Action {
        self.model.actions.iter().next().unwrap().1
    }

    /// The owner of each field that is written is live.
    fn start(&self, facts: &str, arguments: &[&str]) -> Start {
        let mut store = Store::default();
        for fact in facts.split_whitespace() {
            let (owner, field) = fact.split_once('.').unwrap_or((fact, ""));
            let owner = self.atom(owner).as_object().unwrap().clone();
            store.insert(Fact::Live(owner.clone()));
            if let Some((name, held)) = field.split_once('=') {
                let field = self.field(&owner, name);
                store.insert(Fact::Field(field, owner, self.atom(held)));
            }
        }
        let members = |text: &&str| text.split_whitespace().map(|a| self.atom(a)).collect();
        let arguments = arguments.iter().map(members).collect();
        Start { store, arguments }
    }

    fn field(&self, owner: &Object, name: &str) -> FieldId {
        let mut fields = self.model.entities[owner.entity].fields.iter();
        *fields
            .find(|id| self.model.fields[**id].name == name)
            .unwrap()
    }

    fn atom(&self, text: &str) -> Atom {
        let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = || text[name.len()..].parse().unwrap();
        if let Some((entity, _)) = self.model.entities.iter().find(|(_, e)| e.name == name) {
            return Atom::Object(Object::initial(entity, number()));
        }
        let mut values = self.model.enum_values.iter();
        match name {
            "v" => Atom::Value(number()),
            "true" => Atom::True,
            _ => Atom::Enum(values.find(|(_, value)| *value == name).unwrap().0),
        }
    }

    /// A created object is `Post*`, followed by the members of its iterations.
    fn show_object(&self, object: &Object) -> String {
        let entity = &self.model.entities[object.entity].name;
        match &object.id {
            ObjectId::Initial(number) => format!("{entity}{number}"),
            ObjectId::Created(birth) => {
                let members = birth.iterations.iter().map(|each| &each.member);
                format!("{entity}*{}", self.show_atoms(members).replace(' ', "*"))
            }
        }
    }

    fn show_atoms<'a>(&self, atoms: impl IntoIterator<Item = &'a Atom>) -> String {
        let shown = atoms.into_iter().map(|atom| match atom {
            Atom::Object(object) => self.show_object(object),
            Atom::Value(number) => format!("v{number}"),
            Atom::Enum(value) => self.model.enum_values[*value].clone(),
            Atom::True => "true".to_owned(),
        });
        shown.collect::<Vec<_>>().join(" ")
    }

    fn show_fact(&self, fact: &Fact) -> String {
        let place = |field: &FieldId, owner| {
            format!(
                "{}.{}",
                self.show_object(owner),
                self.model.fields[*field].name
            )
        };
        match fact {
            Fact::Live(object) => self.show_object(object),
            Fact::Field(field, owner, held) => {
                format!("{}={}", place(field, owner), self.show_atoms([held]))
            }
            Fact::Stale(field, owner) => format!("{}=stale", place(field, owner)),
            Fact::Member(var, member) => {
                let name = &self.action().variables[*var].name;
                format!("{name}={}", self.show_atoms([member]))
            }
        }
    }

    fn show_facts<'a>(&self, facts: impl IntoIterator<Item = &'a Fact>) -> String {
        let mut shown: Vec<String> = facts.into_iter().map(|f| self.show_fact(f)).collect();
        shown.sort();
        shown.join(" ")
    }

    fn outcomes(&self, facts: &str, arguments: &[&str]) -> Outcomes {
        let start = self.start(facts, arguments);
        assert!(well_formed(&self.model, self.action(), &start));
        outcomes(&self.model, self.action(), &start, AMPLE).unwrap()
    }

    /// Every store that the action can commit.
    fn commits(&self, facts: &str, arguments: &[&str]) -> Vec<String> {
        self.show_committed(&self.outcomes(facts, arguments))
    }

    fn show_committed(&self, outcomes: &Outcomes) -> Vec<String> {
        let stores = outcomes.committed.iter();
        let mut shown: Vec<String> = stores.map(|store| self.show_facts(store.iter())).collect();
        shown.sort();
        shown
    }

    fn property(&self, name: &str) -> Property {
        let mut all = properties_of(&self.model, self.action()).into_iter();
        all.find(|each| self.model.property_name(self.action(), each) == name)
            .unwrap()
    }

    fn violation(&self, name: &str, start: &Start, budget: Budget) -> Search<Run> {
        find_violation(
            &self.model,
            self.action(),
            start,
            &self.property(name),
            budget,
        )
    }

    fn loop_named(&self, name: &str) -> StmtId {
        let mut all = self.action().loops().into_iter();
        all.find(|(_, code)| code.name == name).unwrap().0.id
    }
}

fn load(text: &str) -> Model {
    from_text("spec.yaml".as_ref(), text).unwrap()
}

/// Each field is listed as a `restrict`, whatever its `on_delete`.
fn properties_of(model: &Model, action: &Action) -> Vec<Property> {
    let rules = model.rules.iter().map(|(id, rule)| match rule.kind {
        RuleKind::Invariant => Property::Invariant(id),
        RuleKind::Constraint => Property::Avoids(Failure::Constraint(id)),
    });
    let statements = crate::model::statements(&action.body).into_iter();
    let asserts = statements.filter_map(|stmt| match &stmt.kind {
        StmtKind::Assert(claim) => Some(Failure::Assert(claim.name.clone())),
        _ => None,
    });
    let failures = asserts.chain(model.fields.ids().map(Failure::Restrict));
    let ensures = (0..action.ensures.len()).map(Property::Ensures);
    rules
        .chain(ensures)
        .chain(failures.map(Property::Avoids))
        .collect()
}

/// `Job0 Job1 …`
fn rows(entity: &str, count: usize) -> String {
    let rows: Vec<String> = (0..count).map(|n| format!("{entity}{n}")).collect();
    rows.join(" ")
}
