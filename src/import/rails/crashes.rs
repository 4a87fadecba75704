//! Exceptions that leave a dependent's destroy, as failures that a scan reports.

use std::collections::BTreeSet;

use crate::import::document::{Kind, Statement};
use crate::import::eval::{Awaited, Machine, Value};
use crate::import::inventory::{CALLS_NIL, RAISES};
use crate::import::ruby::sym;
use crate::import::trace::{EventKind, Term};

pub fn install(machine: &mut Machine) {
    machine.announces_raises = true;
    // For the dependent's model, the exception's class, and whether it is from a call on nil.
    machine.primitive("crash", |m, args| {
        if let (&Value::Class(model), &Value::Class(error)) = (args.at(0), args.at(1))
            && !m.awaits(Awaited::Rescued(error))
        {
            let ending = if *args.at(2) == Value::TRUE {
                CALLS_NIL
            } else {
                RAISES
            };
            let name = format!("{}{ending}", m.classes[model].name);
            m.emit(Term::TRUE, EventKind::Reject(sym(&name)));
        }
        Ok(Value::Nil)
    });
}

/// Adds the names of those that a block has.
pub fn gather(block: &[Statement], names: &mut BTreeSet<String>) {
    for statement in block {
        if let Kind::Raise(name) = &statement.kind
            && (name.ends_with(RAISES) || name.ends_with(CALLS_NIL))
        {
            names.insert(name.clone());
        }
        (statement.kind.blocks().into_iter()).for_each(|inner| gather(inner, names));
    }
}
