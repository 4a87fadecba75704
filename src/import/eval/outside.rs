//! Calls of methods that neither the application nor the prelude defines.
//!
//! Such code is taken not to write only if it is given no way to: no record, relation, model,
//! connection or block that writes, and no object of the application that could be called back.

use super::holding::SEARCHED;
use super::{Args, ClassId, DataKind, Eval, Machine, NoteKind, ObjId, Origin, Reach, Value};
use crate::import::ruby::{Sym, sym};

/// Whatever has one of these is taken to be a collection, which does nothing to its arguments.
#[rustfmt::skip]
const COMPARING: [&str; 16] = [
    "grep", "grep_v", "include?", "exclude?", "member?", "any?", "all?", "none?", "key?", "count", "index", "[]",
    "+", "-", "&", "|",
];
/// How the names begin of the methods that may give a record which is not saved.
const BUILDING: [&str; 6] = [
    "new",
    "build",
    "dup",
    "clone",
    "find_or_init",
    "first_or_init",
];

/// Marks an object or a class whose variables outside code may have set.
pub const EXPOSED: &str = "%exposed";
/// Those of Ruby's own methods that raise on bad data.
const RAISING: [&str; 8] = [
    "parse",
    "to_date",
    "to_time",
    "to_datetime",
    "fetch",
    "/",
    "encode",
    "constantize",
];

impl Machine {
    pub(super) fn outside(&mut self, receiver: &Value, name: Sym, args: &Args) -> Eval {
        let args = self.without_keywords(args);
        let class = self.class_of(receiver);
        tracing::debug!(class = %self.classes[self.classes[class].attached.unwrap_or(class)].name, %name, at = %self.whereabouts(), "not defined");
        let is_enumerable = args.block.is_some()
            && self
                .classes
                .find(self.builtin.array, name)
                .is_some_and(|it| it.owner != self.builtin.object)
            && !matches!(&*name.text(), "fetch" | "delete");
        match *receiver {
            Value::Nil | Value::Unset if !self.is_booting => {
                if self.is_own_call {
                    self.announce_raise(&Value::Nil)?;
                }
                return self.raise_named("NoMethodError");
            }
            Value::Data(kind, _) if kind >= DataKind::Plain && is_enumerable => {
                let array = self.call(receiver, "to_a", [])?;
                return self.send(&array, name, &args);
            }
            _ => {}
        }
        if self.is_of_other_records(class, name) {
            return self.raise_named("NoMethodError");
        }
        if self.is_misplaced(receiver, name, &args) {
            self.note_gaps_of(receiver);
            let has_it = self.unknown_truth();
            self.when(!has_it, |this| this.raise_named("NoMethodError"))?;
            let is_column = self.writers.columns.contains(&name);
            return Ok(self.unknown(if is_column {
                DataKind::Plain
            } else {
                DataKind::Unknown
            }));
        }
        if self.is_marked(self.classes[class].attached.unwrap_or(class), "Declared")
            || self.classes.outside_ancestor(class).is_some()
        {
            self.set_slot(receiver, sym(EXPOSED), Value::TRUE);
        }
        let is_core = match *receiver {
            Value::Data(kind, _) => kind < DataKind::Outside || COMPARING.contains(&&*name.text()),
            Value::Object(..) => [self.builtin.array, self.builtin.hash].contains(&class),
            Value::Class(_) => false,
            _ => true,
        };
        let is_given_store = args
            .items()
            .iter()
            .any(|item| self.reaches_store(&item.value, SEARCHED));
        if let Some(what) = self.doubt(receiver, name, &args, is_given_store && !is_core) {
            if let Some(block) = &args.block {
                self.run_given_block(block, DataKind::Unknown)?;
            }
            if let (true, &Value::Class(declared)) = (self.is_booting, receiver) {
                self.boot_gap_of(declared, what);
                return Ok(self.unknown(DataKind::Unknown));
            }
            return self.unread(&what);
        }
        if matches!(receiver, Value::Data(DataKind::Plain | DataKind::Param, _)) {
            self.let_stray(name, &args);
        }
        if matches!(receiver, Value::Data(DataKind::Unknown, _))
            && BUILDING.iter().any(|it| name.text().starts_with(it))
        {
            self.set(ObjId::GLOBALS, sym("$__has_built_unknown"), Value::TRUE);
        }
        let is_column = self.writers.columns.contains(&name)
            && !self.writers.defined.contains(&name)
            && !self.writers.primitive.contains(&sym(&format!("{name}=")));
        let mut kind = match *receiver {
            Value::Data(DataKind::Unknown, _)
                if is_column || name.is("message") || name.is("errors") =>
            {
                DataKind::Plain
            }
            Value::Data(DataKind::Apart, _) if self.writers.leading_back.contains(&name) => {
                DataKind::Unknown
            }
            Value::Data(DataKind::Plain, _)
                if self.writers.collections.contains(&name) && self.has_strayed() =>
            {
                DataKind::Unknown
            }
            Value::Data(kind, _) if !is_given_store || kind == DataKind::Apart => kind.derived(),
            _ if !is_core => DataKind::Outside,
            _ if is_given_store || self.reaches_store(receiver, SEARCHED) => DataKind::Unknown,
            _ => DataKind::Plain,
        };
        if !is_core || RAISING.contains(&&*name.text()) {
            self.may_raise()?;
        }
        // What a class's own declarations are given is kept for later, and is not run now.
        let is_declaration = self.is_booting && !is_core;
        if let Some(block) = args.block.as_ref().filter(|_| !is_declaration) {
            let notes = self.run.notes.len();
            kind = kind.max(self.run_given_block(block, kind)?);
            if !is_core
                && self.run.notes[notes..]
                    .iter()
                    .any(|it| matches!(it.kind, NoteKind::Write(_)))
            {
                self.gap(
                    &format!(
                        "`{name}`, which is not in the application and is given a block that writes"
                    ),
                    None,
                );
            }
        }
        let result = self.result_of(receiver, name, &args, kind);
        self.note_library_call(receiver, name, &args, result)
    }

    /// Why a call may write.
    fn doubt(
        &mut self,
        receiver: &Value,
        name: Sym,
        args: &Args,
        is_given_store: bool,
    ) -> Option<String> {
        let class = self.class_of(receiver);
        let own = self.classes[class].attached.unwrap_or(class);
        let is_ambiguous = self.writers.ambiguous.contains(&name);
        let may_write = match *receiver {
            Value::Data(DataKind::Unknown, _) => self.writers.may_write(name) || is_ambiguous,
            Value::Data(kind @ (DataKind::Plain | DataKind::Outside), _) => {
                self.writers.primitive.contains(&name)
                    && !name.text().ends_with('=')
                    && !name.is("create")
                    || name.is("delete") && args.values.is_empty()
                    || kind == DataKind::Plain && self.is_asked_for_stray_code(name)
            }
            Value::Data(DataKind::Apart, _) => {
                self.writers.on_apart.contains(&name) || self.is_added_to_a_gem(name)
            }
            _ => false,
        };
        if may_write {
            return Some(format!("`{name}` on a value whose class is not known"));
        }
        if self.is_booting
            && matches!(receiver, Value::Class(_))
            && self.classes[own].origin == Origin::Application
        {
            let code = args
                .values
                .iter()
                .chain(&args.block)
                .chain(&self.keyword_values(args))
                .filter(|it| matches!(it, Value::Sym(_) | Value::Proc(_)))
                .cloned()
                .collect();
            let what = format!("`{name}`, which is not in the application");
            self.doubt_of(Reach::Class(own), &what, code);
        }
        let is_declared = self.is_booting
            && matches!(receiver, Value::Class(_))
            && self.is_marked(own, "Declared")
            && is_given_store;
        let is_question = self.is_booting && name.text().ends_with('?');
        if is_declared || self.is_marked(class, "Handle") && !is_question {
            return Some(format!("`{name}`, which is not in the application"));
        }
        if self.is_booting {
            return None;
        }
        if let Value::Object(id, _) = *receiver
            && let gained @ Value::Object(..) = self.peek(id, sym("@__own_code"))
        {
            let code = Vec::from_iter(self.items(&gained).into_iter().map(|it| it.value));
            if self.any_may_write(&code, None) {
                return Some(format!("`{name}`, which may be a method of one object"));
            }
        }
        if matches!(receiver, Value::Object(..) | Value::Class(_))
            && !self.gaps_of(own).is_empty()
            && !self.is_marked(own, "Declared")
        {
            return Some(format!(
                "`{name}`, which may be among the declarations that were not read"
            ));
        }
        if let Some(ancestor) = self
            .classes
            .outside_ancestor(own)
            .filter(|&it| it != own && !self.is_marked(own, "Declared"))
            && (self.has_writers(own) || self.has_writers(class))
        {
            return Some(format!(
                "`{name}` of `{}`, which may call back into the application",
                self.classes[ancestor].name
            ));
        }
        is_given_store.then(|| {
            format!(
                "`{name}`, which is not in the application and is given something that can write"
            )
        })
    }

    fn keyword_values(&mut self, args: &Args) -> Vec<Value> {
        let last = args.values.last().filter(|it| self.is_hash(it));
        last.map(|it| self.items(it))
            .unwrap_or_default()
            .into_iter()
            .filter(|it| {
                !it.key
                    .as_ref()
                    .and_then(Value::name)
                    .is_some_and(|key| key.is("only") || key.is("except"))
            })
            .map(|it| it.value)
            .collect()
    }

    /// Whether a class includes one of the prelude's marker modules.
    pub fn is_marked(&mut self, class: ClassId, marker: &str) -> bool {
        let marker = self.classes[self.builtin.coexec]
            .constants
            .get(&sym(marker))
            .cloned();
        matches!(marker, Some(Value::Class(marker)) if self.classes.is_a(class, marker))
    }

    /// Runs a block any number of times, and returns the kind that covers its results.
    pub(super) fn run_given_block(&mut self, block: &Value, kind: DataKind) -> Eval<DataKind> {
        let (runs, mut result) = (self.unknown_truth(), DataKind::Plain);
        self.when(runs, |this| {
            this.any_times(&mut |this| {
                let count = match block {
                    Value::Proc(closure) => closure.routine.params.len(),
                    _ => 1,
                };
                let values: Vec<_> = (0..count).map(|_| this.unknown(kind)).collect();
                let value = this.call_block(block, &Args::of(values))?;
                if this.reaches_store(&value, SEARCHED) {
                    result = DataKind::Unknown;
                }
                Ok(Value::Nil)
            })
        })?;
        Ok(result)
    }
}
