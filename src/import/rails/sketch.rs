//! What is known of an argument once it has been through a queue.

use crate::import::eval::{ClassId, DataKind, Eval, Item, Machine, Value};
use crate::import::ruby::Sym;

const DEEPEST: usize = 4;
const MOST_CONSTANTS: usize = 24;

/// Any of these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sketch(Vec<Form>);

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Constant(Value),
    Data(DataKind),
    /// Any row of this model.
    Record(ClassId),
    /// Each position, and any number of further elements.
    Array(Vec<Sketch>, Sketch),
    Hash(Vec<(Value, Sketch)>),
}

impl Sketch {
    /// Arguments that cover all others.
    pub fn anything() -> Self {
        Self(vec![Form::Data(DataKind::Unknown)])
    }

    pub fn of(machine: &mut Machine, value: &Value) -> Self {
        Self::within(machine, value, DEEPEST)
    }

    fn within(machine: &mut Machine, value: &Value, depth: usize) -> Self {
        let mut sketch = Self::default();
        for (_, value) in machine.narrow(value).alternatives() {
            let forms = match *value {
                _ if value.is_constant() => vec![Form::Constant(value.clone())],
                Value::Bool(_) => [Value::TRUE, Value::FALSE].map(Form::Constant).into(),
                Value::Data(kind, _) => vec![Form::Data(kind)],
                Value::Object(_, classes) => {
                    let top = machine.classes.members(classes)[0];
                    vec![if machine.classes[top].entity.is_some() {
                        Form::Record(top)
                    } else {
                        Self::collection(machine, value, depth)
                    }]
                }
                _ => vec![Form::Data(DataKind::Unknown)],
            };
            sketch.add(&Self(forms));
        }
        sketch
    }

    fn collection(machine: &mut Machine, value: &Value, depth: usize) -> Form {
        let items = machine.items(value);
        let has_known_keys = items
            .iter()
            .all(|it| it.many.is_none() && it.key.as_ref().is_some_and(Value::is_constant));
        let inside = |machine: &mut Machine, value: &Value| Self::within(machine, value, depth - 1);
        if depth > 0 && machine.is_hash(value) && has_known_keys {
            return Form::Hash(
                items
                    .iter()
                    .map(|it| {
                        (
                            it.key.clone().unwrap_or(Value::Nil),
                            inside(machine, &it.value),
                        )
                    })
                    .collect(),
            );
        }
        if depth > 0 && machine.is_array(value) {
            let (known, others) =
                items.split_at(items.iter().take_while(|it| it.is_certain()).count());
            let any = (!others.is_empty())
                .then(|| machine.any_item(others, Value::Unset, false)[1].clone());
            let any = any.map(|it| machine.unless_unset(it, |_| Value::Nil));
            let mut rest = any.map(|it| inside(machine, &it)).unwrap_or_default();
            rest.0.retain(|it| *it != Form::Constant(Value::Nil));
            return Form::Array(
                known.iter().map(|it| inside(machine, &it.value)).collect(),
                rest,
            );
        }
        Form::Data(if machine.reaches_store(value, DEEPEST) {
            DataKind::Unknown
        } else {
            DataKind::Plain
        })
    }

    /// Returns whether that added anything.
    pub fn add(&mut self, other: &Self) -> bool {
        if *self == Self::anything() {
            return false;
        }
        let mut has_grown = false;
        for form in &other.0 {
            let is_crowded = self.0.len() >= MOST_CONSTANTS
                && matches!(form, Form::Constant(it) if !matches!(it, Value::Class(_)));
            let form = if is_crowded && !self.0.contains(form) {
                &Form::Data(DataKind::Plain)
            } else {
                form
            };
            let alike = self.0.iter_mut().find_map(|own| match (own, form) {
                (Form::Array(ours, more), Form::Array(theirs, others))
                    if ours.len() == theirs.len() =>
                {
                    Some(
                        ours.iter_mut()
                            .zip(theirs)
                            .fold(more.add(others), |grown, (ours, theirs)| {
                                ours.add(theirs) | grown
                            }),
                    )
                }
                (Form::Hash(ours), Form::Hash(theirs))
                    if ours
                        .iter()
                        .map(|it| &it.0)
                        .eq(theirs.iter().map(|it| &it.0)) =>
                {
                    Some(
                        ours.iter_mut()
                            .zip(theirs)
                            .fold(false, |grown, (ours, theirs)| ours.1.add(&theirs.1) | grown),
                    )
                }
                (own, form) => (*own == *form).then_some(false),
            });
            has_grown |= alike.unwrap_or_else(|| {
                self.0.push(form.clone());
                true
            });
        }
        has_grown
    }

    /// Any value that fits.
    pub fn value(&self, machine: &mut Machine) -> Eval {
        let cases: Vec<_> = self
            .0
            .iter()
            .map(|form| (machine.unknown_truth(), form))
            .collect();
        machine.cases(&cases, &mut |machine, form| match form {
            Form::Constant(value) => Ok(value.clone()),
            Form::Data(kind) => Ok(machine.unknown(*kind)),
            Form::Record(class) => machine.call(&Value::Class(*class), "__any", []),
            Form::Hash(pairs) => {
                let items = pairs
                    .iter()
                    .map(|(key, value)| Ok(Item::one(Some(key.clone()), value.value(machine)?)));
                let items = items.collect::<Eval<_>>()?;
                Ok(machine.hash(items))
            }
            Form::Array(known, rest) => {
                let known: Vec<_> = known
                    .iter()
                    .map(|it| it.value(machine))
                    .collect::<Eval<_>>()?;
                let (array, has_more) = (machine.array_of(known), machine.unknown_truth());
                if !rest.0.is_empty() {
                    machine.when(has_more, |m| {
                        m.any_times(&mut |m| {
                            rest.value(m).and_then(|it| m.call(&array, "<<", [it]))
                        })
                    })?;
                }
                Ok(array)
            }
        })
    }
}

/// A call that is made later, by a worker.
#[derive(Clone, Debug)]
pub struct Deferred {
    pub receiver: Sketch,
    pub method: Sym,
    /// An array.
    pub arguments: Sketch,
    /// Whether it has changed since it was last evaluated.
    pub is_fresh: bool,
}
