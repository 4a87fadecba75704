//! Whether code that holds a value could write by it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::value::Closure;
use super::{ClassId, DataKind, Machine, ObjId, Origin, Value};

/// How far into objects an argument is searched.
pub const SEARCHED: usize = 4;

#[derive(Default)]
struct Search {
    seen: FxHashSet<(ObjId, usize)>,
    blocks: FxHashSet<*const Closure>,
    takes_any_code: bool,
}

impl Machine {
    /// Arrays and hashes don't count towards `depth`.
    pub fn reaches_store(&mut self, value: &Value, depth: usize) -> bool {
        self.search(value, depth, &mut Search::default())
    }

    /// The same, but where it is too early to tell, any of the application's code counts.
    pub(super) fn can_write(&mut self, value: &Value) -> bool {
        let mut search = Search {
            takes_any_code: !self.writers.is_surveyed,
            ..Search::default()
        };
        self.search(value, SEARCHED, &mut search)
    }

    fn search(&mut self, value: &Value, depth: usize, search: &mut Search) -> bool {
        match value {
            Value::Data(kind, _) => *kind == DataKind::Unknown,
            Value::Proc(closure) if !self.sources[closure.routine.line.file].is_prelude => {
                search.takes_any_code
                    || self.may_write(&closure.routine.body)
                    || search.blocks.insert(Rc::as_ptr(closure))
                        && (self.handed_by(closure).iter()).any(|it| self.search(it, depth, search))
            }
            // What `method` gives holds its receiver.
            Value::Proc(closure) => {
                closure.is_lambda && {
                    let this = self.peek(closure.frame, self.slots.this);
                    self.search(&this, depth, search)
                }
            }
            Value::Choice(all) => all.iter().any(|it| self.search(&it.1, depth, search)),
            Value::Items(items) => items
                .iter()
                .flat_map(|it| it.key.iter().chain([&it.value]))
                .any(|it| self.search(it, depth, search)),
            &Value::Class(class) => {
                let singleton = self.classes.singleton(class);
                self.is_marked(singleton, "Handle")
                    || self.classes[class].origin == Origin::Application
                        && (search.takes_any_code
                            || self.has_writers(class)
                            || self.has_writers(singleton)
                            || self.keeps_a_writer(class, depth, search))
            }
            &Value::Object(id, _) => {
                let class = self.class_of(value);
                if self.is_marked(class, "Sealed") || !search.seen.insert((id, depth)) {
                    return false;
                }
                // Outside code knows nothing of what the application has added to Ruby's own.
                let is_core = [self.builtin.array, self.builtin.hash].contains(&class);
                let inner = depth.saturating_sub(usize::from(!is_core));
                self.is_marked(class, "Handle")
                    || search.takes_any_code && self.classes[class].origin == Origin::Application
                    || !is_core && self.has_writers(class)
                    || depth > 0 && self.search_slots(id, inner, search)
            }
            _ => false,
        }
    }

    fn search_slots(&mut self, id: ObjId, depth: usize, search: &mut Search) -> bool {
        let mut slots = Vec::from_iter(self.slot_names(id).into_iter().map(|it| (id, it)));
        if id.0 >= self.base.objects {
            slots.extend(self.slots_of_prototypes(id));
        }
        slots.into_iter().any(|(id, slot)| {
            let held = self.peek(id, slot);
            self.search(&held, depth, search)
        })
    }

    /// A concern keeps the block that it runs on each class which includes it.
    fn keeps_a_writer(&mut self, module: ClassId, depth: usize, search: &mut Search) -> bool {
        let id = module.object();
        self.classes[module].is_module
            && search.seen.insert((id, depth))
            && self.slot_names(id).into_iter().any(|slot| {
                let held = self.peek(id, slot);
                self.is_code(&held) && self.search(&held, depth, search)
            })
    }
}
