//! Looking constants up, and loading the files that define them.

use std::mem;
use std::rc::Rc;

use super::classes::Context;
use super::heap::Object;
use super::{ClassId, DataKind, Eval, Machine, ObjId, Origin, Scope, Value};
use crate::import::ruby::{FileId, Line, Node, Sym, sym};

impl Machine {
    /// Runs a file, unless it has been run.
    pub fn load(&mut self, file: FileId) {
        if !self.is_booting || mem::replace(&mut self.sources[file].is_loaded, true) {
            return;
        }
        let Some(tree) = self.sources[file].tree.clone() else {
            return;
        };
        self.at_top_level(|this| this.declarations(&tree));
    }

    /// The same, after the files of the classes that it is nested in. Those may name its constants.
    pub fn load_in_namespace(&mut self, file: FileId) {
        for outer in self.sources.namespaces(file) {
            self.load(outer);
        }
        self.load(file);
    }

    /// Runs code as if it were a file of its own: for good, whatever condition it is under.
    pub fn at_top_level(&mut self, body: impl FnOnce(&mut Self) -> Eval) {
        self.settle_boot();
        let events = self.trace.replace_events(Vec::new());
        let outer = (
            mem::take(&mut self.run),
            mem::take(&mut self.calls),
            self.site,
        );
        let main = Value::Object(ObjId::GLOBALS, self.builtin.main.into());
        let frame = self.allocate(Object(vec![(self.slots.this, main.clone())]));
        let context = Rc::new(Context {
            nesting: Vec::new(),
            definee: self.builtin.object,
            method: None,
        });
        let scope = mem::replace(
            &mut self.scope,
            Scope {
                frame,
                this: main,
                context,
            },
        );
        _ = self.catching(super::flow::ExitKind::Return(frame), body);
        self.commit();
        self.trace.replace_events(events);
        self.scope = scope;
        (self.run, self.calls, self.site) = outer;
    }

    fn full_name(&self, outer: ClassId, name: Sym) -> Sym {
        if outer == self.builtin.object {
            name
        } else {
            sym(&format!("{}::{name}", self.classes[outer].name))
        }
    }

    /// A constant of this very class or module.
    pub(super) fn own_constant(&mut self, outer: ClassId, name: Sym) -> Option<Value> {
        let known = |this: &Self| this.classes[outer].constants.get(&name).cloned();
        if !self.is_booting {
            return known(self);
        }
        known(self).or_else(|| {
            let files = self.sources.defining(self.full_name(outer, name))?;
            let is_namespace = files.is_empty();
            for file in files {
                if known(self).is_none() {
                    self.load(file);
                }
            }
            known(self).or_else(|| {
                is_namespace
                    .then(|| self.new_constant(outer, name, Origin::Application, Line::default()))
            })
        })
    }

    /// Many files may open a module, and none of them needs the others to be loaded first.
    pub(super) fn module_to_reopen(&mut self, outer: ClassId, name: Sym) -> Option<Value> {
        let files = self.sources.named_after(self.full_name(outer, name));
        match files.is_empty() {
            true => self.classes[outer].constants.get(&name).cloned(),
            false => self.own_constant(outer, name),
        }
    }

    pub(super) fn new_constant(
        &mut self,
        outer: ClassId,
        name: Sym,
        origin: Origin,
        line: Line,
    ) -> Value {
        let superclass = (origin == Origin::Outside).then_some(self.builtin.object);
        let class = Value::Class(self.new_class(superclass, origin, line));
        self.classes.define_constant(outer, name, class.clone());
        class
    }

    /// A class, or with no superclass a module.
    pub(super) fn new_class(
        &mut self,
        superclass: Option<ClassId>,
        origin: Origin,
        line: Line,
    ) -> ClassId {
        let class = self
            .classes
            .add(superclass, superclass.is_none(), origin, line);
        let singleton = self.classes.singleton(class);
        self.classes[singleton]
            .superclass
            .get_or_insert(self.builtin.module);
        class
    }

    /// In a class or its ancestors, less what every class has.
    pub fn inherited_constant(&mut self, class: ClassId, name: Sym) -> Option<Value> {
        let (object, mut found) = (self.builtin.object, None);
        for &each in self
            .classes
            .ancestors(class)
            .iter()
            .filter(|&&it| it != object || class == object)
        {
            found = self.own_constant(each, name);
            if found.is_some() {
                break;
            }
        }
        found
    }

    pub(super) fn lexical_constant(&mut self, name: Sym) -> Option<Value> {
        let context = self.scope.context.clone();
        // An outside name that some other code happened to mention must not hide one of ours.
        let is_ours = |this: &Self, value: &Value| !matches!(value, Value::Class(it) if this.classes[*it].origin == Origin::Outside);
        for &outer in context.nesting.iter().rev() {
            if let Some(found) = self
                .own_constant(outer, name)
                .filter(|it| is_ours(self, it))
            {
                return Some(found);
            }
        }
        let innermost = context
            .nesting
            .last()
            .map(|&it| self.classes[it].attached.unwrap_or(it));
        let inherited = innermost.and_then(|class| self.inherited_constant(class, name));
        inherited.or_else(|| self.inherited_constant(self.builtin.object, name))
    }

    pub(super) fn constant(&mut self, outer: Option<&Node>, name: Sym, line: Line) -> Eval {
        let Some(outer) = outer else {
            let found = self.lexical_constant(name);
            return Ok(
                found.unwrap_or_else(|| self.outside_constant(self.builtin.object, name, line))
            );
        };
        let outer = self.eval(outer)?;
        self.each_case(&outer, |this, outer| {
            Ok(match *outer {
                Value::Class(class) => this
                    .inherited_constant(class, name)
                    .or_else(|| this.lazy_constant(class, name))
                    .unwrap_or_else(|| this.outside_constant(class, name, line)),
                Value::Data(kind, _) => this.unknown(kind.derived()),
                _ => this.unknown(DataKind::Unknown),
            })
        })
    }

    /// One that the prelude defines only once it is named, since it builds on the application's classes.
    fn lazy_constant(&mut self, outer: ClassId, name: Sym) -> Option<Value> {
        let singleton = self.classes.singleton(outer);
        self.classes
            .find(singleton, sym("__autoload"))
            .filter(|_| self.is_booting)?;
        self.at_top_level(|this| {
            this.site = None;
            this.call(&Value::Class(outer), "__autoload", [Value::Sym(name)])
        });
        self.own_constant(outer, name)
    }

    /// What a name that nothing here defines stands for.
    fn outside_constant(&mut self, outer: ClassId, name: Sym, line: Line) -> Value {
        let text = name.text();
        match text.len() > 4 && !text.contains(char::is_lowercase) {
            true => self.unknown(DataKind::Plain),
            false => self.new_constant(outer, name, Origin::Outside, line),
        }
    }

    /// The class or module with a name such as `Admin::User`, as seen from inside `from`.
    pub fn named(&mut self, name: &str, from: Option<ClassId>) -> Option<Value> {
        let from = from
            .filter(|_| !name.starts_with("::"))
            .map(|it| self.classes[it].name.text());
        let scopes = std::iter::successors(from.as_deref(), |it| Some(it.rsplit_once("::")?.0));
        let mut paths = scopes
            .map(|scope| format!("{scope}::{name}"))
            .chain([name.to_owned()]);
        paths.find_map(|path| {
            let mut parts = path.split("::").filter(|part| !part.is_empty());
            parts.try_fold(Value::Class(self.builtin.object), |outer, part| {
                let Value::Class(outer) = outer else {
                    return None;
                };
                let found = self.inherited_constant(outer, sym(part));
                // Acronyms are the application's to spell.
                found.or_else(|| {
                    let mut all: Vec<_> = self.classes[outer]
                        .constants
                        .iter()
                        .filter(|it| it.0.text().eq_ignore_ascii_case(part))
                        .collect();
                    all.retain(|it| matches!(it.1, Value::Class(_)));
                    all.into_iter()
                        .min_by_key(|it| it.0.text())
                        .map(|it| it.1.clone())
                })
            })
        })
    }

    pub fn class_named(&mut self, name: &str) -> Option<ClassId> {
        match self.named(name, None)? {
            Value::Class(class) => Some(class),
            _ => None,
        }
    }

    /// Runs a file as if it were a block of one of an object's methods.
    pub fn eval_file_in(&mut self, file: FileId, this: &Value) -> Eval {
        self.sources[file].is_loaded = true;
        let Some(tree) = self.sources[file].tree.clone() else {
            return Ok(Value::Nil);
        };
        let frame = self.allocate(Object(vec![(self.slots.this, this.clone())]));
        let inner = Scope {
            frame,
            this: this.clone(),
            context: self.scope.context.clone(),
        };
        let outer = mem::replace(&mut self.scope, inner);
        let result = self.declarations(&tree);
        self.scope = outer;
        result
    }
}
