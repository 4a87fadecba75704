//! `class`, `module`, `def` and `alias`.

use std::mem;
use std::rc::Rc;

use super::classes::{Body, Context, Method};
use super::heap::Object;
use super::{Args, ClassId, DataKind, Eval, Machine, Origin, Scope, Value};
use crate::import::ruby::{Kind, Line, Node, Routine, Sym, sym};

/// The slot of a body's frame that a bare `private` or its like sets.
pub const VISIBILITY: &str = "%visibility";

/// Ruby calls these, and the evaluator doesn't.
const UNCALLED_HOOKS: [&str; 4] = [
    "method_added",
    "singleton_method_added",
    "const_missing",
    "const_added",
];

const OF_ONE_OBJECT: &str = "methods for one object";

impl Machine {
    /// The statements of a file or of a class's body. One that surely raises here doesn't in a
    /// running application, so it was misread.
    pub(super) fn declarations(&mut self, body: &Node) -> Eval {
        let statements = match &body.kind {
            Kind::Sequence(parts) => &parts[..],
            _ => std::slice::from_ref(body),
        };
        let mut last = Value::Nil;
        for statement in statements {
            self.settle_boot();
            let (path, exits) = (self.run.paths.current.clone(), self.run.exits.len());
            match self.eval(statement) {
                Ok(value) => last = value,
                Err(dead)
                    if self.run.exits.len() > exits
                        || !self.is_booting
                        || !self.is_certain_at(&path) =>
                {
                    return Err(dead);
                }
                Err(_) => {
                    self.run.paths.switch(path);
                    self.boot_gap(
                        statement.line,
                        "a declaration that can't be evaluated".to_owned(),
                    );
                }
            }
        }
        Ok(last)
    }

    fn is_certain_at(&self, path: &super::path::Path) -> bool {
        path.conjunction() == crate::import::trace::Term::TRUE && self.run.watches.is_empty()
    }

    pub(super) fn origin(&self, line: Line) -> Origin {
        if self.sources[line.file].is_prelude {
            Origin::Prelude
        } else {
            Origin::Application
        }
    }

    /// The module that a constant is defined in, and its name.
    pub(super) fn place_of_constant(&mut self, target: &Node) -> Eval<Option<(ClassId, Sym)>> {
        Ok(match &target.kind {
            Kind::Constant(None, name) => Some((
                self.scope
                    .context
                    .nesting
                    .last()
                    .copied()
                    .unwrap_or(self.builtin.object),
                *name,
            )),
            Kind::Constant(Some(outer), name) => match self.eval(outer)? {
                Value::Class(outer) => Some((outer, *name)),
                _ => None,
            },
            _ => None,
        })
    }

    /// `superclass` is `None` for a module.
    pub(super) fn open(
        &mut self,
        target: &Node,
        superclass: Option<Option<&Node>>,
        body: &Node,
    ) -> Eval {
        let (line, origin) = (target.line, self.origin(target.line));
        let Some((outer, name)) = self.place_of_constant(target)? else {
            return self.unread("a class in a module that is computed");
        };
        let parent = match superclass
            .flatten()
            .map(|node| self.eval(node))
            .transpose()?
        {
            Some(Value::Class(parent)) => Some(parent),
            Some(_) => Some(self.new_class(Some(self.builtin.object), Origin::Outside, line)),
            None => None,
        };
        let known = match superclass {
            Some(_) => self.own_constant(outer, name),
            None => self.module_to_reopen(outer, name),
        };
        let class = match known {
            Some(Value::Class(class))
                if parent.is_none() || self.classes[class].origin != Origin::Outside =>
            {
                class
            }
            _ => {
                let parent = superclass.map(|_| parent.unwrap_or(self.builtin.object));
                let class = self.new_class(parent, origin, line);
                self.classes
                    .define_constant(outer, name, Value::Class(class));
                if let Some(parent) = parent {
                    self.visit(line);
                    self.send(
                        &Value::Class(parent),
                        sym("inherited"),
                        &Args::of([Value::Class(class)]),
                    )?;
                }
                class
            }
        };
        if self.classes[class].line == Line::default() {
            self.classes[class].line = line;
        }
        self.body(class, body)
    }

    pub(super) fn open_singleton(&mut self, object: &Node, body: &Node) -> Eval {
        match self.eval(object)? {
            Value::Class(class) => self.body(self.classes.singleton(class), body),
            object if self.is_booting => {
                let mut given = vec![Value::string(OF_ONE_OBJECT), object.clone()];
                body.walk(&mut |node| {
                    if let Kind::Call(call) = &node.kind {
                        given.push(Value::Sym(call.name));
                    }
                });
                if self.may_write(body) {
                    given.push(self.unknown(DataKind::Unknown));
                }
                self.send(&object, sym("__gain"), &Args::of(given))
            }
            _ => self.unread(OF_ONE_OBJECT),
        }
    }

    /// Runs code as the body of a class.
    pub(super) fn body(&mut self, class: ClassId, body: &Node) -> Eval {
        let this = Value::Class(class);
        let frame = self.allocate(Object(vec![(self.slots.this, this.clone())]));
        let nesting = [&self.scope.context.nesting[..], &[class]].concat();
        let context = Rc::new(Context {
            nesting,
            definee: class,
            method: None,
        });
        let outer = mem::replace(
            &mut self.scope,
            Scope {
                frame,
                this,
                context,
            },
        );
        let result = self.declarations(body);
        self.scope = outer;
        result
    }

    pub(super) fn def(&mut self, object: Option<&Node>, routine: &Rc<Routine>) -> Eval {
        let visibility = self
            .peek(self.scope.frame, sym(VISIBILITY))
            .name()
            .filter(|_| object.is_none());
        let mut owners = match object.map(|object| self.eval(object)).transpose()? {
            None => vec![self.scope.context.definee],
            Some(Value::Class(class)) => vec![self.classes.singleton(class)],
            Some(_) => return self.unread("a method for one object"),
        };
        if visibility.is_some_and(|it| it.is("module_function")) {
            owners.push(self.classes.singleton(owners[0]));
        }
        for owner in owners {
            let method = Some((routine.name, owner, routine.clone()));
            let context = Rc::new(Context {
                method,
                ..Context::clone(&self.scope.context)
            });
            let is_public = visibility.is_none_or(|it| it.is("public"));
            self.define(
                routine.name,
                Method {
                    body: Body::Ruby(routine.clone(), context),
                    owner,
                    is_public,
                },
            )?;
        }
        Ok(Value::Sym(routine.name))
    }

    pub(super) fn define(&mut self, name: Sym, method: Method) -> Eval {
        self.define_in(method.owner, name, method)
    }

    fn define_in(&mut self, class: ClassId, name: Sym, mut method: Method) -> Eval {
        if !self.is_booting {
            return self.unread(&format!(
                "`{name}`, which is defined while the application runs"
            ));
        }
        let is_own = |it: &Rc<Routine>| !self.sources[it.line.file].is_prelude;
        if method.routine().is_some_and(is_own) && UNCALLED_HOOKS.contains(&&*name.text()) {
            self.gap(&format!("`{name}`, a hook that is not followed"), None);
        }
        if !self.is_certain()
            && let Some(earlier) = self.classes.find(class, name)
        {
            let condition = self.lasting_condition();
            method.body = Body::Either(condition, Rc::new(method.clone()), earlier);
        }
        self.classes.define(class, name, method);
        Ok(Value::Sym(name))
    }

    /// Whether the application got here while it booted.
    fn lasting_condition(&mut self) -> crate::import::trace::Term {
        match self.run.watches.is_empty() {
            true => self.guard(),
            false => {
                let events = self.trace.replace_events(Vec::new());
                let unknown = self.unknown_truth();
                self.trace.replace_events(events);
                unknown
            }
        }
    }

    pub(super) fn alias(&mut self, class: ClassId, new: &Value, old: &Value) -> Eval {
        let (Some(new), Some(old)) = (new.name(), old.name()) else {
            return self.unread("an alias whose name is computed");
        };
        let method = match self.classes.find(class, old) {
            Some(method) => Method::clone(&method),
            // It is of a method that a superclass outside has, or that is made later.
            None => {
                let forward = move |this: &mut Self, receiver: &Value, args: &Args| match this
                    .classes
                    .find(this.class_of(receiver), old)
                    .filter(|it| it.owner != class)
                {
                    Some(method) => this.invoke(&method, receiver, args),
                    None => this.missing(receiver, old, args),
                };
                Method {
                    body: Body::Native(Rc::new(forward), false),
                    owner: class,
                    is_public: true,
                }
            }
        };
        self.define_in(class, new, method)
    }
}
