//! Turns the rows of a real database into a store of the spec.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::observed::{Cell, Row};
use crate::interpreter::{Atom, Fact, Object, ObjectId, Store};
use crate::model::{EnumId, FieldId, Kind, Model, Multiplicity, OnDelete, entity_named};

/// What the importer calls whatever else an enum's column holds.
const UNLISTED: &str = "none_of_these";

/// Numbers rows and values, the same way in each store that it translates.
#[derive(Clone)]
pub struct Translation<'m> {
    model: &'m Model,
    rows: IndexSet<&'m str>,
    values: IndexSet<&'m str>,
}

/// Why the spec has no way to hold a real store.
pub struct Misfit(pub String);

impl<'m> Translation<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self {
            model,
            rows: IndexSet::new(),
            values: IndexSet::new(),
        }
    }

    /// The values so far are those below this number.
    pub fn values(&self) -> u32 {
        self.values.len() as u32
    }

    pub fn store(&mut self, rows: &'m [Row]) -> Result<Store, Misfit> {
        let mut facts = Vec::new();
        for row in rows {
            let object = self.object(row)?;
            for &field in &self.model.entities[object.entity].fields {
                facts.extend(self.field(rows, row, &object, field)?);
            }
            facts.push(Fact::Live(object));
        }
        Ok(facts.into_iter().collect())
    }

    fn object(&mut self, row: &'m Row) -> Result<Object, Misfit> {
        let entity = entity_named(self.model, &row.entity);
        let entity = entity.ok_or_else(|| Misfit(format!("no entity `{}`", row.entity)))?;
        let (number, _) = self.rows.insert_full(&row.id.0);
        Ok(Object::initial(entity, number as u32))
    }

    fn field(
        &mut self,
        rows: &'m [Row],
        row: &'m Row,
        object: &Object,
        id: FieldId,
    ) -> Result<Vec<Fact>, Misfit> {
        let field = &self.model.fields[id];
        let holds = |atom| vec![Fact::Field(id, object.clone(), atom)];
        let flag = |truth| if truth { holds(Atom::True) } else { Vec::new() };
        let beside = |suffix| row.cells.get(field.name.strip_suffix(suffix)?);
        let misfit = |what| Misfit(format!("`{}.{}` {what}", row.entity, field.name));
        let Some(cell) = row.cells.get(&field.name) else {
            return match (&field.ty.kind, beside("_null"), beside("_blank")) {
                (Kind::Bool, Some(cell), _) => Ok(flag(*cell == Cell::Null)),
                (Kind::Bool, _, Some(cell)) => Ok(flag(*cell == Cell::Blank)),
                _ => Err(misfit("is no column".to_owned())),
            };
        };
        let named = |labels: &BTreeSet<EnumId>, name: &str| {
            let label = labels
                .iter()
                .find(|&&it| self.model.enum_values[it] == name);
            label.map(|&it| Atom::Enum(it))
        };
        let cannot_hold = || misfit(format!("can't hold {cell}"));
        Ok(match (&field.ty.kind, cell) {
            (_, Cell::Null) | (Kind::Value, Cell::Blank) => Vec::new(),
            (Kind::Enum(labels), Cell::Blank) => named(labels, UNLISTED).map_or(Vec::new(), holds),
            (Kind::Bool, Cell::Bool(truth)) => flag(*truth),
            (Kind::Value, Cell::Value(text) | Cell::Label(text)) => {
                holds(Atom::Value(self.values.insert_full(text).0 as u32))
            }
            (Kind::Enum(labels), Cell::Label(text)) => {
                let label = named(labels, text).or_else(|| named(labels, UNLISTED));
                holds(label.ok_or_else(cannot_hold)?)
            }
            (Kind::Objects(_), Cell::Keys(keys)) => {
                // A spec need not track the rows of a join table that outlive an end.
                let shows_stale = field.ty.multiplicity != Multiplicity::Set
                    || field.on_delete == OnDelete::Dangle;
                let mut facts = Vec::new();
                for key in keys {
                    match rows.iter().find(|other| other.id == *key) {
                        Some(other) => facts.extend(holds(Atom::Object(self.object(other)?))),
                        None => facts.extend(shows_stale.then(|| Fact::Stale(id, object.clone()))),
                    }
                }
                facts
            }
            _ => return Err(cannot_hold()),
        })
    }

    /// One line for each row, in the names of the real store where it has them.
    pub fn describe(&self, store: &Store) -> Vec<String> {
        let atom = |atom: &Atom| match atom {
            Atom::Object(object) => self.name(store, object),
            Atom::Value(number) => (self.values.get_index(*number as usize))
                .map_or_else(|| format!("fresh{number}"), ToString::to_string),
            Atom::Enum(label) => self.model.enum_values[*label].clone(),
            Atom::True => "true".to_owned(),
        };
        let line = |object: &Object| {
            let entity = &self.model.entities[object.entity];
            let mut line = format!("{} {}", entity.name, self.name(store, object));
            for &field in &entity.fields {
                let mut held: Vec<String> = store.held(field, object).map(atom).collect();
                if store.contains(&Fact::Stale(field, object.clone())) {
                    held.push("stale".to_owned());
                }
                line += &format!("  {}: [{}]", self.model.fields[field].name, held.join(" "));
            }
            line
        };
        store.objects().map(line).collect()
    }

    fn name(&self, store: &Store, object: &Object) -> String {
        match object.id {
            ObjectId::Initial(number) => self.rows[number as usize].to_owned(),
            ObjectId::Created(_) => {
                let earlier = store.objects().take_while(|other| *other != object);
                format!("new/{}", earlier.count())
            }
        }
    }
}
