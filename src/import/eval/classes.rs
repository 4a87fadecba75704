//! Classes and modules, and how a method is looked up in them.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::value::Closure;
use super::{Args, Eval, Machine, ObjId, Value};
use crate::import::ruby::{Line, Routine, Sym, sym};
use crate::import::trace::Term;
use crate::model::EntityId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(u32);

/// One class, or a set of them by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Classes {
    One(ClassId),
    Several(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Prelude,
    Application,
    /// Named, and defined nowhere that was read.
    Outside,
}

pub struct Class {
    /// In full. Empty if it has none.
    pub name: Sym,
    pub origin: Origin,
    pub line: Line,
    pub is_module: bool,
    pub superclass: Option<ClassId>,
    /// Of the spec, if its instances are stored.
    pub entity: Option<EntityId>,
    /// The class whose singleton this is.
    pub attached: Option<ClassId>,
    pub(super) singleton: ClassId,
    pub(super) includes: Vec<ClassId>,
    pub(super) prepends: Vec<ClassId>,
    pub methods: IndexMap<Sym, Rc<Method>, FxBuildHasher>,
    pub constants: FxHashMap<Sym, Value>,
}

#[derive(Clone)]
pub struct Method {
    pub body: Body,
    pub owner: ClassId,
    pub is_public: bool,
}

pub type Native = dyn Fn(&mut Machine, &Value, &Args) -> Eval;

#[derive(Clone)]
pub enum Body {
    Ruby(Rc<Routine>, Rc<Context>),
    Block(Rc<Closure>),
    /// With whether it takes a choice of receivers as it is.
    Native(Rc<Native>, bool),
    Reader(Sym),
    Writer(Sym),
    /// Defined again under a condition.
    Either(Term, Rc<Method>, Rc<Method>),
}

/// What is lexically round a piece of code.
#[derive(Clone, Debug)]
pub struct Context {
    /// The innermost last.
    pub nesting: Vec<ClassId>,
    pub definee: ClassId,
    /// For `super`.
    pub method: Option<(Sym, ClassId, Rc<Routine>)>,
}

#[derive(Default)]
pub struct Table {
    classes: Vec<Class>,
    sets: IndexSet<Rc<[ClassId]>, FxBuildHasher>,
    ancestors: FxHashMap<ClassId, Rc<[ClassId]>>,
    found: FxHashMap<Sym, FxHashMap<ClassId, Option<Rc<Method>>>>,
}

pub struct Builtins {
    pub object: ClassId,
    pub module: ClassId,
    pub class: ClassId,
    pub nil: ClassId,
    pub boolean: ClassId,
    pub integer: ClassId,
    pub string: ClassId,
    pub symbol: ClassId,
    pub time: ClassId,
    pub array: ClassId,
    pub hash: ClassId,
    pub proc: ClassId,
    /// The module that holds the primitives.
    pub coexec: ClassId,
    /// The class of `self` at the top of a file.
    pub main: ClassId,
    /// Marks an object that is kept to be used again.
    pub spare: ClassId,
    pub param: ClassId,
    pub data: ClassId,
}

impl From<ClassId> for Classes {
    fn from(class: ClassId) -> Self {
        Self::One(class)
    }
}

impl ClassId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    /// Holds its instance variables.
    pub fn object(self) -> ObjId {
        ObjId(1 + self.0 % (ObjId::FIRST - 1))
    }
}

impl Method {
    pub fn routine(&self) -> Option<&Rc<Routine>> {
        match &self.body {
            Body::Ruby(routine, _) => Some(routine),
            Body::Block(closure) => Some(&closure.routine),
            Body::Either(_, first, _) => first.routine(),
            _ => None,
        }
    }

    /// One for each of its definitions.
    pub fn routines(&self) -> Vec<&Rc<Routine>> {
        match &self.body {
            Body::Either(_, first, second) => [first.routines(), second.routines()].concat(),
            _ => Vec::from_iter(self.routine()),
        }
    }
}

impl Builtins {
    pub fn declare(table: &mut Table) -> Self {
        let object = table.add(None, false, Origin::Prelude, Line::default());
        let mut add = |outer, name: &str, superclass: Option<ClassId>| {
            let class = match name {
                "Object" => object,
                _ => table.add(
                    superclass,
                    superclass.is_none(),
                    Origin::Prelude,
                    Line::default(),
                ),
            };
            table.define_constant(outer, sym(name), Value::Class(class));
            class
        };
        add(object, "Object", None);
        let module = add(object, "Module", Some(object));
        let numeric = add(object, "Numeric", Some(object));
        let coexec = add(object, "Coexec", None);
        let builtins = Self {
            object,
            module,
            coexec,
            class: add(object, "Class", Some(module)),
            nil: add(object, "NilClass", Some(object)),
            boolean: add(coexec, "Boolean", Some(object)),
            integer: add(object, "Integer", Some(numeric)),
            string: add(object, "String", Some(object)),
            symbol: add(object, "Symbol", Some(object)),
            time: add(object, "Time", Some(object)),
            array: add(object, "Array", Some(object)),
            hash: add(object, "Hash", Some(object)),
            proc: add(object, "Proc", Some(object)),
            main: add(coexec, "Main", Some(object)),
            spare: add(coexec, "Spare", Some(object)),
            param: add(coexec, "Param", Some(object)),
            data: add(coexec, "Data", Some(object)),
        };
        for id in table.ids().collect::<Vec<_>>() {
            if table[id].attached.is_some() && table[id].superclass.is_none() {
                let is_module = table[id].attached.is_some_and(|it| table[it].is_module);
                table[id].superclass = Some(if is_module { module } else { builtins.class });
            }
        }
        builtins
    }
}

impl std::ops::Index<ClassId> for Table {
    type Output = Class;

    fn index(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }
}

impl std::ops::IndexMut<ClassId> for Table {
    fn index_mut(&mut self, id: ClassId) -> &mut Class {
        &mut self.classes[id.0 as usize]
    }
}

impl Table {
    pub fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len() as u32).map(ClassId)
    }

    /// Adds it with its singleton, whose superclass is left to the caller if it has none itself.
    pub(super) fn add(
        &mut self,
        superclass: Option<ClassId>,
        is_module: bool,
        origin: Origin,
        line: Line,
    ) -> ClassId {
        let [id, singleton] = [0, 1].map(|next| ClassId(self.classes.len() as u32 + next));
        let above = superclass.map(|it| self[it].singleton);
        for (superclass, attached) in [(superclass, None), (above, Some(id))] {
            self.classes.push(Class {
                name: sym(""),
                origin,
                line,
                is_module: is_module && attached.is_none(),
                superclass,
                entity: None,
                attached,
                // What `class << self` is asked goes to the class itself, too.
                singleton,
                includes: Vec::new(),
                prepends: Vec::new(),
                methods: IndexMap::default(),
                constants: FxHashMap::default(),
            });
        }
        id
    }

    pub fn singleton(&self, class: ClassId) -> ClassId {
        self[class].singleton
    }

    pub(super) fn define_constant(&mut self, outer: ClassId, name: Sym, value: Value) {
        if let Value::Class(class) = value
            && self[class].name.is("")
        {
            let is_top = outer == ClassId(0);
            self[class].name = if is_top {
                name
            } else {
                sym(&format!("{}::{name}", self[outer].name))
            };
        }
        self[outer].constants.insert(name, value);
    }

    pub(super) fn define(&mut self, class: ClassId, name: Sym, method: Method) {
        self.found.remove(&name);
        self[class].methods.insert(name, Rc::new(method));
    }

    pub(super) fn undefine(&mut self, class: ClassId, name: Sym) {
        self.found.remove(&name);
        self[class].methods.shift_remove(&name);
    }

    pub(super) fn mix_in(&mut self, class: ClassId, module: ClassId, is_prepended: bool) {
        if !self.is_a(class, module) && !self.is_a(module, class) {
            let list = if is_prepended {
                &mut self[class].prepends
            } else {
                &mut self[class].includes
            };
            list.push(module);
            let stale: Vec<_> = self
                .ancestors
                .iter()
                .filter(|it| it.1.contains(&class))
                .map(|it| *it.0)
                .collect();
            for id in &stale {
                self.ancestors.remove(id);
            }
            self.found
                .values_mut()
                .for_each(|by_class| by_class.retain(|id, _| !stale.contains(id)));
        }
    }

    /// Where methods are looked for, in order.
    pub fn ancestors(&mut self, class: ClassId) -> Rc<[ClassId]> {
        if let Some(known) = self.ancestors.get(&class) {
            return known.clone();
        }
        let inherited = self[class]
            .superclass
            .map(|it| self.ancestors(it))
            .unwrap_or_default();
        let mut all = Vec::new();
        let own = &self[class];
        let parts: Vec<_> = own
            .prepends
            .iter()
            .rev()
            .chain([&class])
            .chain(own.includes.iter().rev())
            .copied()
            .collect();
        for part in parts {
            let theirs = if part == class {
                [class].into()
            } else {
                self.ancestors(part)
            };
            all.retain(|it| !theirs.contains(it));
            all.extend(theirs.iter().filter(|it| !inherited.contains(it)));
        }
        let all: Rc<[ClassId]> = all.into_iter().chain(inherited.iter().copied()).collect();
        self.ancestors.insert(class, all.clone());
        all
    }

    pub fn is_a(&mut self, class: ClassId, ancestor: ClassId) -> bool {
        class == ancestor || self.ancestors(class).contains(&ancestor)
    }

    /// The class and its superclasses.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&it| self[it].superclass)
    }

    /// A superclass or a mixin that was not read, and may have any method.
    pub fn outside_ancestor(&mut self, class: ClassId) -> Option<ClassId> {
        self.ancestors(class)
            .iter()
            .copied()
            .find(|&it| self[it].origin == Origin::Outside)
    }

    pub fn find(&mut self, class: ClassId, name: Sym) -> Option<Rc<Method>> {
        if let Some(known) = self
            .found
            .get(&name)
            .and_then(|by_class| by_class.get(&class))
        {
            return known.clone();
        }
        let method = self
            .ancestors(class)
            .iter()
            .find_map(|&it| self[it].methods.get(&name))
            .cloned();
        self.found
            .entry(name)
            .or_default()
            .insert(class, method.clone());
        method
    }

    pub(super) fn find_after(
        &mut self,
        class: ClassId,
        owner: ClassId,
        name: Sym,
    ) -> Option<Rc<Method>> {
        let ancestors = self.ancestors(class);
        let mut later = ancestors.iter().skip_while(|&&it| it != owner).skip(1);
        later.find_map(|&it| self[it].methods.get(&name)).cloned()
    }

    pub fn members(&self, classes: Classes) -> Rc<[ClassId]> {
        match classes {
            Classes::One(class) => [class].into(),
            Classes::Several(number) => self.sets[number as usize].clone(),
        }
    }

    pub fn set_of(&mut self, mut classes: Vec<ClassId>) -> Classes {
        classes.sort();
        classes.dedup();
        match classes[..] {
            [only] => Classes::One(only),
            _ => Classes::Several(self.sets.insert_full(classes.into()).0 as u32),
        }
    }

    pub(super) fn union(&mut self, a: Classes, b: Classes) -> Classes {
        self.set_of([self.members(a), self.members(b)].concat())
    }
}
