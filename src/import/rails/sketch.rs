//! What is known of an argument once it has been through a queue.

use std::sync::Arc;

use crate::import::eval::{ClassId, DataKind, Eval, Item, Machine, Value};
use crate::import::ruby::{Line, sym};

const DEEPEST: usize = 4;
const MOST_CONSTANTS: usize = 24;

/// Any of these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sketch(Vec<Form>);

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Constant(Constant),
    Data(DataKind),
    /// Any row of this model.
    Record(ClassId),
    /// Each position, and any number of further elements.
    Array(Vec<Sketch>, Sketch),
    Hash(Vec<(Constant, Sketch)>),
}

/// One that means the same to every machine that has booted the application.
#[derive(Clone, Debug, PartialEq)]
enum Constant {
    Nil,
    Bool(bool),
    Int(i64),
    Str(Arc<str>),
    Sym(Arc<str>),
    Class(ClassId),
}

impl Constant {
    fn of(machine: &Machine, value: &Value) -> Option<Self> {
        Some(match *value {
            Value::Nil => Self::Nil,
            Value::Bool(term) => Self::Bool(term.known()?),
            Value::Int(number) => Self::Int(number),
            Value::Str(text) => Self::Str(text.text()),
            Value::Sym(text) => Self::Sym(text.text()),
            Value::Class(class) if machine.is_from_boot(class) => Self::Class(class),
            _ => return None,
        })
    }

    fn value(&self) -> Value {
        match self {
            Self::Nil => Value::Nil,
            Self::Bool(holds) => Value::truth(*holds),
            Self::Int(number) => Value::Int(*number),
            Self::Str(text) => Value::Str(sym(text)),
            Self::Sym(text) => Value::Sym(sym(text)),
            Self::Class(class) => Value::Class(*class),
        }
    }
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
            let forms = match (Constant::of(machine, value), value) {
                (Some(constant), _) => vec![Form::Constant(constant)],
                (_, Value::Bool(_)) => [true, false].map(Constant::Bool).map(Form::Constant).into(),
                (_, &Value::Data(kind, _)) => vec![Form::Data(kind)],
                (_, &Value::Class(_)) if !machine.reaches_store(value, 0) => {
                    vec![Form::Data(DataKind::Outside)]
                }
                (_, &Value::Object(_, classes)) => {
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
        let key = |it: &Item| Constant::of(machine, it.key.as_ref().filter(|_| it.many.is_none())?);
        let keys: Option<Vec<_>> = items.iter().map(key).collect();
        let inside = |machine: &mut Machine, value: &Value| Self::within(machine, value, depth - 1);
        if let Some(keys) = keys.filter(|_| depth > 0 && machine.is_hash(value)) {
            let values = items.iter().map(|it| inside(machine, &it.value));
            return Form::Hash(keys.into_iter().zip(values).collect());
        }
        if depth > 0 && machine.is_array(value) {
            let (known, others) =
                items.split_at(items.iter().take_while(|it| it.is_certain()).count());
            let any = (!others.is_empty())
                .then(|| machine.any_item(others, Value::Unset, false)[1].clone());
            let any = any.map(|it| machine.unless_unset(it, |_| Value::Nil));
            let mut rest = any.map(|it| inside(machine, &it)).unwrap_or_default();
            rest.0.retain(|it| *it != Form::Constant(Constant::Nil));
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
                && matches!(form, Form::Constant(it) if !matches!(it, Constant::Class(_)));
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
            Form::Constant(constant) => Ok(constant.value()),
            Form::Data(kind) => Ok(machine.unknown(*kind)),
            Form::Record(class) => machine.call(&Value::Class(*class), "__any", []),
            Form::Hash(pairs) => {
                let items = pairs
                    .iter()
                    .map(|(key, value)| Ok(Item::one(Some(key.value()), value.value(machine)?)));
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
    pub method: Arc<str>,
    /// Where it is first asked for.
    pub line: Option<Line>,
    /// An array.
    pub arguments: Sketch,
    /// Whether it has changed since it was last evaluated.
    pub is_fresh: bool,
}

impl Deferred {
    /// Returns whether that added anything.
    pub fn add(&mut self, other: &Self) -> bool {
        let has_grown = self.receiver.add(&other.receiver) | self.arguments.add(&other.arguments);
        self.line = self.line.or(other.line);
        self.is_fresh |= has_grown;
        has_grown
    }
}

/// By the name of its action.
pub type Calls = indexmap::IndexMap<String, Deferred>;

/// Returns whether that added anything.
pub fn add_call(calls: &mut Calls, name: &str, call: &Deferred) -> bool {
    match calls.get_mut(name) {
        Some(known) => known.add(call),
        None => {
            let fresh = Deferred {
                is_fresh: true,
                ..call.clone()
            };
            calls.insert(name.to_owned(), fresh).is_none()
        }
    }
}
