//! Methods that write, and that the application adds to a class of Ruby's, of Rails' or of a gem's.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::boot_gaps::BootGap;
use super::{ClassId, DataKind, Machine, Origin, Reach, Value};
use crate::import::ruby::{Call, Line, Routine, Sym};

#[derive(Default)]
pub struct Patches {
    /// Those of the classes that data may have.
    of_data: FxHashSet<Sym>,
    /// Those of the classes of what outside code gives.
    of_outside: FxHashSet<Sym>,
    /// The application's own outermost modules that have any. One that lacks something is shared with a gem.
    modules: FxHashSet<Sym>,
}

impl Machine {
    pub(super) fn survey_patches(&mut self) {
        for class in self.classes.ids() {
            let library = self.library_of_class(class);
            let constant = self.classes[self.builtin.object].constants.get(&library);
            let Some(&Value::Class(outermost)) = constant else {
                continue;
            };
            let own = &self.classes[outermost];
            // The prelude's own helpers stand for no class that could be reopened.
            if outermost == self.builtin.coexec {
                continue;
            }
            if (own.origin != Origin::Application || own.is_module) && self.may_be_reopened(class) {
                for (name, line) in self.added_writers(class) {
                    self.add_patch(class, outermost, name, line);
                }
            }
        }
    }

    fn add_patch(&mut self, class: ClassId, outermost: ClassId, name: Sym, line: Line) {
        let library = self.classes[outermost].name;
        let origin = match self.is_marked(self.classes.singleton(outermost), "Quiet") {
            true => Origin::Outside,
            false => self.classes[outermost].origin,
        };
        match origin {
            Origin::Application if self.is_at_home(class, line) => {}
            Origin::Application => {
                // A module of its own counts by way of the classes that it is mixed into.
                self.patches
                    .of_outside
                    .extend((class != outermost).then_some(name));
                self.patches.modules.insert(library);
            }
            Origin::Prelude if self.classes[class].origin == Origin::Prelude => {
                self.patches.of_data.insert(name);
            }
            Origin::Prelude => _ = self.patches.of_outside.insert(name),
            Origin::Outside => {
                self.patches.of_outside.insert(name);
                let what = format!("`{name}`, which may write and may be called by `{library}`");
                let reach = Reach::Library(library);
                self.boot_gaps.push(BootGap { reach, line, what });
            }
        }
    }

    /// Whether it is in a file that is named after the class or one around it, as no patch is.
    fn is_at_home(&self, class: ClassId, line: Line) -> bool {
        let source = &self.sources[line.file];
        let stem = source.path.trim_end_matches(".rb").rsplit('/').next();
        let stem = stem.unwrap_or_default().replace('_', "");
        let name = self.classes[class].name.text();
        !source.is_setup && name.split("::").any(|it| it.eq_ignore_ascii_case(&stem))
    }

    /// Not one that the application declares with a superclass, nor one whose instances are all followed.
    fn may_be_reopened(&mut self, class: ClassId) -> bool {
        let own = &self.classes[class];
        let is_new = own.origin == Origin::Application
            && own.superclass.is_some_and(|it| it != self.builtin.object);
        own.attached.is_none()
            && !is_new
            && !self.classes.is_a(self.builtin.object, class)
            && !self.is_marked(class, "Handle")
            && !self.is_marked(class, "Declared")
    }

    /// Of the class and of its instances, less those that every object has.
    fn added_writers(&mut self, class: ClassId) -> Vec<(Sym, Line)> {
        let singleton = self.classes.singleton(class);
        let everywhere = [self.builtin.object, self.builtin.class]
            .map(|it| self.classes.ancestors(it))
            .concat();
        let above = [class, singleton]
            .map(|it| self.classes.ancestors(it))
            .concat();
        let own = above.iter().filter(|it| !everywhere.contains(it));
        let mut added = Vec::from_iter(own.flat_map(|&it| self.own_routines(it)));
        // A call on `self` writes only if the class's own method of that name does.
        let mut found: Vec<(Sym, Line)> = Vec::new();
        loop {
            let is_exempt = |call: &Call| {
                call.receiver.is_none()
                    && found.iter().all(|it| it.0 != call.name)
                    && everywhere
                        .iter()
                        .all(|&it| !self.classes[it].methods.contains_key(&call.name))
            };
            let is_writer =
                |it: &mut (Sym, Rc<Routine>)| self.writers.calls_a_writer(&it.1.body, is_exempt);
            let more = Vec::from_iter(added.extract_if(.., is_writer).map(|it| (it.0, it.1.line)));
            if more.is_empty() {
                break;
            }
            found.extend(more);
        }
        found.sort_by_key(|it| it.1);
        found
    }

    /// Whether a value that stands for objects of many classes is asked for one of them.
    pub(super) fn is_asked_for_a_patch(&mut self, receiver: &Value, name: Sym) -> bool {
        let is_of_data = self.patches.of_data.contains(&name);
        (is_of_data || self.patches.of_outside.contains(&name))
            && match *receiver {
                Value::Data(kind, _) => {
                    kind >= DataKind::Outside || is_of_data && kind >= DataKind::Param
                }
                _ => self.is_marked(self.class_of(receiver), "Quiet"),
            }
    }

    pub(super) fn note_patches_of(&mut self, library: Sym) {
        if self.patches.modules.contains(&library) {
            let what = format!("a gem's part of `{library}`, which may call the application's");
            self.gap(&what, None);
        }
    }
}
