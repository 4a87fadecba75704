//! The methods of Ruby's own classes that the prelude can't write in Ruby.

mod code;
mod collections;
mod comparison;
mod iteration;
mod modules;
mod objects;
mod primitives;
mod reflection;
mod request;
mod text;

use std::rc::Rc;

pub use primitives::line_of;
pub use request::{change_part, has_plural_key, last_key};

use super::classes::{Body, Method};
use super::{Args, ClassId, Eval, Machine, Value};
use crate::import::ruby::sym;

pub fn install(machine: &mut Machine) {
    objects::install(machine);
    modules::install(machine);
    code::install(machine);
    comparison::install(machine);
    collections::install(machine);
    iteration::install(machine);
    text::install(machine);
    primitives::install(machine);
    reflection::install(machine);
    request::install(machine);
}

impl Machine {
    /// Defines a method under each of some names. It runs once for each alternative of its receiver.
    pub fn native(
        &mut self,
        owner: ClassId,
        names: &str,
        body: impl Fn(&mut Self, &Value, &Args) -> Eval + 'static,
    ) {
        self.add_native(owner, names, Body::Native(Rc::new(body), false));
    }

    /// The same, for one that takes a choice of receivers as it is.
    pub fn native_on_choice(
        &mut self,
        owner: ClassId,
        names: &str,
        body: impl Fn(&mut Self, &Value, &Args) -> Eval + 'static,
    ) {
        self.add_native(owner, names, Body::Native(Rc::new(body), true));
    }

    /// Defines `Coexec.name`, for the prelude.
    pub fn primitive(&mut self, name: &str, body: impl Fn(&mut Self, &Args) -> Eval + 'static) {
        self.native(
            self.classes.singleton(self.builtin.coexec),
            name,
            move |machine, _, args| body(machine, args),
        );
    }

    fn add_native(&mut self, owner: ClassId, names: &str, body: Body) {
        for name in names.split(' ') {
            self.classes.define(
                owner,
                sym(name),
                Method {
                    body: body.clone(),
                    owner,
                    is_public: true,
                },
            );
        }
    }

    /// Calls the block that a native method was given.
    pub fn yield_to<const N: usize>(&mut self, args: &Args, values: [Value; N]) -> Eval {
        args.block.as_ref().map_or(Ok(Value::Nil), |block| {
            self.call_block(block, &Args::of(values))
        })
    }

    /// The block that a native method was given, to be run after its caller has returned.
    pub fn keep_block(&mut self, args: &Args) -> Option<Value> {
        args.block.clone().inspect(|block| self.escape(block))
    }
}
