//! Assigning to each kind of target.

use super::{Eval, Item, Machine, ObjId, Value};
use crate::import::ruby::{Argument, Kind, Node};

impl Machine {
    pub(super) fn assign(&mut self, target: &Node, value: &Value) -> Eval<()> {
        match &target.kind {
            Kind::Local(name, depth) => {
                let frame = self.frame_at(*depth);
                self.overwrite(frame, *name, value.clone());
            }
            Kind::Ivar(name) => self.set_slot(&self.scope.this.clone(), *name, value.clone()),
            Kind::ClassVariable(name) => {
                let holder = self.holder(*name);
                self.set_slot(&holder, *name, value.clone());
            }
            Kind::Global(name) => self.set(ObjId::GLOBALS, *name, value.clone()),
            Kind::Constant(..) => {
                if let Some((outer, name)) =
                    self.place_of_constant(target)?.filter(|_| self.is_booting)
                {
                    let value = match self.classes[outer].constants.get(&name).cloned() {
                        Some(earlier) => self.choose(self.guard(), value, &earlier),
                        None => value.clone(),
                    };
                    self.classes.define_constant(outer, name, value);
                }
            }
            Kind::Call(call) => {
                let receiver = call
                    .receiver
                    .as_ref()
                    .map_or(Ok(self.scope.this.clone()), |it| self.eval(it))?;
                let mut args = self.arguments(&call.arguments)?;
                args.push(Item::one(None, value.clone()));
                self.visit(target.line);
                self.send(&receiver, call.name, &args)?;
            }
            Kind::Array(targets) => self.assign_each(targets, value)?,
            _ => _ = self.unread("this assignment")?,
        }
        Ok(())
    }

    fn assign_each(&mut self, targets: &[Argument], value: &Value) -> Eval<()> {
        let value = match value {
            Value::Object(..) if !self.is_array(value) => self.call(value, "__parts", [])?,
            _ => value.clone(),
        };
        let splat = targets
            .iter()
            .position(|it| matches!(it, Argument::Splat(_)));
        let items = self
            .taken_apart(&value, targets.len(), splat.is_some())
            .items();
        self.hold(&Value::Items(items.as_slice().into()));
        for (index, target) in targets.iter().enumerate() {
            let after = targets.len() - index - 1;
            let part = match splat {
                Some(at) if at == index && items.iter().all(Item::is_certain) => {
                    let rest = items
                        .get(index..items.len().saturating_sub(after))
                        .unwrap_or_default();
                    self.array(rest.to_vec())
                }
                Some(at) if at == index => {
                    let rest = self.some_of(&items);
                    self.array(rest)
                }
                Some(at) if at < index => self.item_at(&items, -1 - after as i64, Value::Nil),
                _ => self.item_at(&items, index as i64, Value::Nil),
            };
            self.assign(target.node(), &part)?;
        }
        Ok(())
    }
}
