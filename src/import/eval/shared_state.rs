//! What earlier requests may have left in classes and globals.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ClassId, DataKind, Machine, ObjId, Origin, Value};
use crate::import::ruby::{Kind, Node, Sym, sym};

impl Machine {
    /// A flag that outlives requests, and that some method sets, may have been set by an earlier one.
    pub(super) fn unsettle_shared_state(&mut self) {
        let mut assigned: FxHashMap<Sym, Vec<Value>> = FxHashMap::default();
        let mut note = |node: &Node| {
            let Kind::Assign(parts) = &node.kind else {
                return;
            };
            let names = match &parts[0].kind {
                Kind::ClassVariable(name) | Kind::Global(name) => vec![*name],
                Kind::Call(call) => ["@", "@@"]
                    .map(|sigil| {
                        sym(&format!(
                            "{sigil}{}",
                            call.name.text().trim_end_matches('=')
                        ))
                    })
                    .into(),
                _ => Vec::new(),
            };
            let value = match parts[1].kind {
                Kind::Bool(value) => Value::truth(value),
                Kind::Sym(name) => Value::Sym(name),
                Kind::Nil => Value::Nil,
                _ => Value::Unset,
            };
            names
                .into_iter()
                .for_each(|name| assigned.entry(name).or_default().push(value.clone()));
        };
        let macros = self.macros();
        for tree in self.loaded_trees() {
            tree.walk(&mut |node| {
                if let Kind::Def(_, routine) = &node.kind
                    && !macros.contains(&routine.name)
                {
                    routine.body.walk(&mut note)
                }
            });
        }
        let own = self
            .classes
            .ids()
            .filter(|&it| self.classes[it].origin == Origin::Application);
        for id in own
            .map(ClassId::object)
            .chain([ObjId::GLOBALS])
            .collect::<Vec<_>>()
        {
            for (slot, mut value) in self
                .base
                .slots
                .get(&id)
                .map(|it| it.0.clone())
                .unwrap_or_default()
            {
                let is_flag = matches!(
                    value,
                    Value::Bool(_) | Value::Int(_) | Value::Str(_) | Value::Sym(_)
                );
                for other in assigned
                    .get(&slot)
                    .filter(|_| is_flag || value == Value::Nil)
                    .into_iter()
                    .flatten()
                {
                    let other = match other {
                        Value::Unset if is_flag => self.unknown(DataKind::Plain),
                        Value::Unset => continue,
                        other => other.clone(),
                    };
                    let was_set = self.unknown_truth();
                    value = self.choose(was_set, &other, &value);
                }
                self.base.slots.entry(id).or_default().set(slot, value);
            }
        }
    }

    /// The names that only the bodies of classes call, and that no method, block or symbol has.
    /// Rails may call an instance method, such as an action, though nothing names it.
    fn macros(&self) -> FxHashSet<Sym> {
        let (mut called, mut later) = (FxHashSet::default(), FxHashSet::default());
        let declared = |node: &Node| match &node.kind {
            Kind::Call(call) if call.receiver.is_none() => Some(call.name),
            _ => None,
        };
        for tree in self.loaded_trees() {
            tree.walk(&mut |node| match &node.kind {
                Kind::Class(_, _, body) => {
                    body.walk(&mut |it| called.extend(declared(it)));
                    later.extend(instance_methods(body));
                }
                Kind::Def(_, routine) | Kind::Closure(routine, _) => routine.body.walk(&mut |it| {
                    if let Kind::Call(call) = &it.kind {
                        later.insert(call.name);
                    }
                }),
                Kind::Sym(name) | Kind::Str(name) => _ = later.insert(*name),
                _ => {}
            });
        }
        &called - &later
    }
}

fn instance_methods(body: &Node) -> Vec<Sym> {
    match &body.kind {
        Kind::Sequence(parts) => parts.iter().flat_map(instance_methods).collect(),
        Kind::Def(None, routine) => vec![routine.name],
        _ => Vec::new(),
    }
}
