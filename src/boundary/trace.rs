//! The calls and returns of a run that cross the boundary.

use super::partition::Version;
use super::shape::{Bijection, Label, Shape, Term, Tuple, renaming};
use crate::explain::Names;
use crate::findings::{TraceRelation, Traces};
use crate::interpreter::{Atom, Event, EventKind, Fact, Object, Outcome, Run, Search};
use crate::model::{Action, Failure, VarId};

#[derive(Clone, Debug)]
pub struct Element {
    pub kind: Crossing,
    /// A receiver and its arguments, the fields that a `create` fills, or a result.
    pub values: Vec<Vec<Atom>>,
    /// Whether it leaves the affected side.
    pub outward: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Crossing {
    Call(String),
    /// The type, and the names of the fields filled.
    Create(String, Vec<String>),
    Return,
}

/// A method that is running.
struct Frame {
    depth: usize,
    affected: bool,
    crossed: bool,
    result: Option<VarId>,
    value: Vec<Atom>,
}

impl Frame {
    fn end(self) -> Option<Element> {
        self.crossed.then(|| Element {
            kind: Crossing::Return,
            values: Vec::from_iter(self.result.map(|_| self.value)),
            outward: self.affected,
        })
    }
}

/// Whether the action's body ran to its end, even if a constraint then failed.
fn finished(run: &Run) -> bool {
    match &run.outcome {
        Outcome::Committed => true,
        Outcome::Refused => false,
        Outcome::Failed(all) => {
            matches!(&all[..], [first @ Failure::Constraint(_), ..] if !run.raised(first))
        }
    }
}

pub fn trace(version: Version, action: &Action, run: &Run) -> Vec<Element> {
    let (mut elements, mut frames) = (Vec::new(), Vec::<Frame>::new());
    for event in &run.events {
        while let Some(frame) = frames.pop_if(|frame| event.depth <= frame.depth) {
            elements.extend(frame.end());
        }
        let inside = frames.last().is_some_and(|frame| frame.affected);
        match (&event.kind, action.invocations.get(&event.stmt)) {
            (EventKind::Called(arguments), Some(invocation)) => {
                let values: Vec<_> = arguments.iter().map(|(_, value)| value.clone()).collect();
                let receiver = values.first().and_then(|value| value.first()?.as_object());
                let affected = receiver.map_or(inside, |row| version.is_affected(row.entity));
                let crossed = affected != inside;
                elements.extend(crossed.then(|| Element {
                    kind: Crossing::Call(invocation.name.clone()),
                    values,
                    outward: inside,
                }));
                frames.push(Frame {
                    depth: event.depth,
                    affected,
                    crossed,
                    result: invocation.result,
                    value: Vec::new(),
                });
            }
            (EventKind::Assigned(var, value), _) => {
                for frame in frames.iter_mut().filter(|each| each.result == Some(*var)) {
                    frame.value.clone_from(value);
                }
            }
            (EventKind::Created(object), _) if version.is_affected(object.entity) != inside => {
                elements.extend(creation(version, object, Some(event)));
            }
            _ => {}
        }
    }
    if finished(run) {
        elements.extend(frames.into_iter().rev().filter_map(Frame::end));
    }
    elements
}

/// A `create` from the other side: a call named after the type, and its return.
pub fn creation(version: Version, object: &Object, event: Option<&Event>) -> [Element; 2] {
    let mut filled = std::collections::BTreeMap::<String, Vec<Atom>>::new();
    for fact in event.iter().flat_map(|event| &event.delta.created) {
        if let Fact::Field(field, _, held) = fact {
            let name = version.model.fields[*field].name.clone();
            filled.entry(name).or_default().push(held.clone());
        }
    }
    let (fields, values) = filled.into_iter().unzip();
    let affected = version.is_affected(object.entity);
    let call = Element {
        kind: Crossing::Create(version.name(object.entity).to_owned(), fields),
        values,
        outward: !affected,
    };
    let result = Element {
        kind: Crossing::Return,
        values: vec![vec![Atom::Object(object.clone())]],
        outward: affected,
    };
    [call, result]
}

pub fn shape(trace: &[Element], term: &dyn Fn(&Atom) -> Term) -> Shape {
    let mut shape = Shape::new();
    for (index, element) in trace.iter().enumerate() {
        let (label, terms) = (Label::Element(index, element.kind.clone()), Vec::new());
        shape.insert(Tuple { label, terms });
        for (place, members) in element.values.iter().enumerate() {
            shape.extend(members.iter().map(|member| Tuple {
                label: Label::Passed(index, place),
                terms: vec![term(member)],
            }));
        }
    }
    shape
}

/// The one bijection under which two traces are equivalent.
pub fn equivalence(versions: [Version; 2], traces: [&[Element]; 2]) -> Search<Bijection> {
    let [old, new] = [0, 1].map(|i| shape(traces[i], &|atom| versions[i].term(atom)));
    renaming(&old, &new)
}

/// How many elements two traces have in common before they part.
pub fn common_length(versions: [Version; 2], traces: [&[Element]; 2]) -> usize {
    let lengths = Vec::from_iter(1..=traces[0].len().min(traces[1].len()));
    lengths.partition_point(|&n| equivalence(versions, traces.map(|t| &t[..n])) != Search::Absent)
}

/// Two traces in words, unless both are empty or it was not decided how they relate.
pub fn side_by_side(
    versions: [Version; 2],
    traces: [&[Element]; 2],
    names: &mut [Names; 2],
) -> Option<Traces> {
    let [old, new]: [Vec<String>; 2] =
        [0, 1].map(|i| traces[i].iter().map(|e| show(e, &mut names[i])).collect());
    let relation = match equivalence(versions, traces) {
        Search::Found(bijection) => {
            let pairs = bijection.iter();
            let pairs = pairs.map(|(a, b)| (names[0].object(a), names[1].object(b)));
            TraceRelation::Bijection(pairs.collect())
        }
        Search::Absent => TraceRelation::PartAt(common_length(versions, traces) + 1),
        Search::GaveUp => return None,
    };
    (old.len() + new.len() > 0).then_some(Traces { old, new, relation })
}

pub fn show(element: &Element, names: &mut Names) -> String {
    let value = |members: &Vec<Atom>| {
        let each: Vec<_> = members.iter().map(|m| names.atom(m).to_string()).collect();
        match &each[..] {
            [] => "none".to_owned(),
            [one] => one.clone(),
            _ => format!("[{}]", each.join(", ")),
        }
    };
    let values: Vec<String> = element.values.iter().map(value).collect();
    match (&element.kind, values.split_first()) {
        (Crossing::Call(name), Some((receiver, rest))) => {
            format!("{receiver}.{name}({})", rest.join(", "))
        }
        (Crossing::Call(name), None) => format!("{name}()"),
        (Crossing::Create(name, fields), _) => {
            let filled = fields.iter().zip(&values);
            let filled: Vec<_> = filled.map(|(key, held)| format!("{key}: {held}")).collect();
            format!("{name}({})", filled.join(", "))
        }
        (Crossing::Return, Some((result, _))) => format!("ret {result}"),
        (Crossing::Return, None) => "ret".to_owned(),
    }
}
