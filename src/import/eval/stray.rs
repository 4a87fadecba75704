//! Stray code: a way to write that was handed to something which isn't followed, and may come back.

use rustc_hash::FxHashSet;

use super::holding::SEARCHED;
use super::{Args, Machine, ObjId, Origin, Value};
use crate::import::ruby::{Sym, sym};

const HAS_STRAYED: &str = "$__has_strayed";
/// Beside setters, the first words of the methods by which something keeps what it is given.
#[rustfmt::skip]
const KEEPING: [&str; 16] = [
    "<<", "push", "append", "prepend", "unshift", "insert", "concat", "add", "add?", "store", "set", "write",
    "update", "merge!", "register", "replace",
];

#[derive(Default)]
pub struct Stray {
    /// The code that booting has left in what seems to be data.
    left: Vec<Value>,
    /// The names by which that writes.
    from_boot: FxHashSet<Sym>,
}

impl Machine {
    /// Notes a call on data or on a quiet library. Says whether that now holds a way to write.
    pub(super) fn let_stray(&mut self, name: Sym, args: &Args) -> bool {
        let text = name.text();
        let is_setter = text.ends_with('=') && !matches!(&*text, "==" | "===" | "!=" | "<=" | ">=");
        let verb = text.split('_').next().unwrap_or_default();
        if !is_setter && !KEEPING.contains(&verb) {
            return false;
        }
        let code = self.code_in(args);
        if code.is_empty() {
            return false;
        }
        if self.is_booting {
            self.stray.left.extend(code.iter().cloned());
            self.hand_over(name, code);
        } else {
            self.set(ObjId::GLOBALS, sym(HAS_STRAYED), Value::TRUE);
        }
        true
    }

    pub(super) fn code_in(&mut self, args: &Args) -> Vec<Value> {
        let given = args.items().into_iter().map(|it| it.value);
        let all = given.chain(args.block.clone());
        all.filter(|it| self.can_write(it)).collect()
    }

    /// It can't be told what writes until all files are loaded.
    pub(super) fn settle_stray_code(&mut self) {
        for value in std::mem::take(&mut self.stray.left) {
            self.leave_in_data(&value, SEARCHED);
        }
    }

    /// Notes what a value that booting has left in data can be asked to do.
    fn leave_in_data(&mut self, value: &Value, depth: usize) {
        if depth == 0 || !self.reaches_store(value, SEARCHED) {
            return;
        }
        for (_, one) in value.alternatives() {
            let class = self.class_of(one);
            if let Value::Proc(_) = one {
                self.stray.from_boot.insert(sym("call"));
            }
            if [self.builtin.array, self.builtin.hash].contains(&class) {
                for item in self.items(one) {
                    self.leave_in_data(&item.value, depth - 1);
                }
                continue;
            }
            let own = self.classes[class].attached.unwrap_or(class);
            let above = [class, own].map(|it| self.classes.ancestors(it)).concat();
            let names = above.iter().flat_map(|&it| self.classes[it].methods.keys());
            let writers = names.filter(|&&it| self.writers.may_write(it));
            self.stray.from_boot.extend(writers);
        }
    }

    /// Whether what seems to be data is asked for something that only stray code has.
    pub(super) fn is_asked_for_stray_code(&mut self, name: Sym) -> bool {
        let is_telling = self.writers.may_write(name) && !self.writers.columns.contains(&name)
            || name.is("call")
            || name.is("update");
        is_telling && (self.stray.from_boot.contains(&name) || self.has_strayed())
    }

    /// Whether the application gives a gem's model a writer of this name.
    pub(super) fn is_added_to_a_gem(&mut self, name: Sym) -> bool {
        if !self.writers.may_write(name) || self.writers.columns.contains(&name) {
            return false;
        }
        self.classes.ids().any(|class| {
            let method = self.classes.find(class, name);
            let line = method.and_then(|it| Some(it.routine()?.line));
            self.classes[class].origin == Origin::Prelude
                && line.is_some_and(|it| self.origin(it) == Origin::Application)
                && self.is_marked(class, "Handle")
        })
    }

    pub(super) fn has_strayed(&mut self) -> bool {
        let flag = self.get(ObjId::GLOBALS, sym(HAS_STRAYED));
        let flag = self.unless_unset(flag, |_| Value::Nil);
        let truth = self.truth(&flag);
        self.decide(truth) != Some(false)
    }
}
