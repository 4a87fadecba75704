//! The application's instance variables, some of which it may set under names that are computed.

use super::{Machine, Value};
use crate::import::ruby::{Sym, sym};
use crate::import::trace::Term;

/// Holds one of the values that an object has been given under such names.
const NAMELESS: &str = "%nameless";

impl Machine {
    pub(super) fn set_nameless(&mut self, owner: &Value, value: &Value) {
        if !std::mem::replace(&mut self.has_nameless_variables, true) {
            self.forget_summaries();
        }
        let earlier = self.slot(owner, sym(NAMELESS));
        let (is_kept, value) = (self.unknown_truth(), value.clone());
        let earlier = self.unless_unset(earlier, |_| value.clone());
        let either = self.choose(is_kept, &earlier, &value);
        self.set_slot(owner, sym(NAMELESS), either);
    }

    /// A variable as the application reads it.
    pub(super) fn variable(&mut self, owner: &Value, name: Sym) -> Value {
        let own = self.ivar(owner, name);
        let Some((is_it, nameless)) = self.nameless(owner, name) else {
            return own;
        };
        let nameless = self.unless_unset(nameless, |_| own.clone());
        self.choose(is_it, &nameless, &own)
    }

    pub(super) fn has_variable(&mut self, owner: &Value, name: Sym) -> Term {
        let is_named = self.has_ivar(owner, name);
        let is_nameless = self.nameless(owner, name).map_or(Term::FALSE, |it| it.0);
        self.trace.or(is_named, is_nameless)
    }

    /// Whether a variable is one of those, and what it then holds.
    fn nameless(&mut self, owner: &Value, name: Sym) -> Option<(Term, Value)> {
        if !self.has_nameless_variables || name.text().starts_with("@__") {
            return None;
        }
        let held = self.slot(owner, sym(NAMELESS));
        (held != Value::Unset).then(|| (self.unknown_truth(), held))
    }
}
