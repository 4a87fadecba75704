//! A method that a record or a model lacks, and that is unlikely to be a gem's.

use super::classes::Method;
use super::{Args, ClassId, Machine, Origin, Value};
use crate::import::ruby::Sym;

impl Machine {
    /// Whether the application gives a method to some records of a table, and not to those of this class.
    /// Or else whether it is one that Rails makes for another model, as for an association.
    pub(super) fn is_of_other_records(&mut self, class: ClassId, name: Sym) -> bool {
        let stored = self
            .classes
            .lineage(class)
            .filter(|&it| self.classes[it].entity.is_some());
        let Some(base) = stored.last() else {
            return false;
        };
        if self.classes.find(class, name).is_some() || !self.gaps_of(class).is_empty() {
            return false;
        }
        let is_defined = self.writers.defined.contains(&name);
        let may_have_it = name.text().ends_with('=')
            || self.writers.columns.contains(&name)
            || is_defined && self.may_be_mixed_in(name);
        self.classes.ids().any(|other| {
            let method = (self.classes[other].entity).and_then(|_| self.classes.find(other, name));
            method.is_some_and(|method| {
                !(may_have_it || is_defined && self.is_written_out(&method))
                    || self.classes[method.owner].origin == Origin::Application
                        && self.classes.lineage(other).any(|up| up == base)
            })
        })
    }

    /// Whether a module has the application's own code under this name, which a gem could give any class.
    fn may_be_mixed_in(&self, name: Sym) -> bool {
        let modules = self.classes.ids().filter(|&it| self.classes[it].is_module);
        modules
            .filter_map(|it| self.classes[it].methods.get(&name))
            .any(|it| self.is_written_out(it))
    }

    /// Whether it is the application's code, and not what a declaration has made.
    fn is_written_out(&self, method: &Method) -> bool {
        (method.routine()).is_none_or(|it| !self.sources[it.line.file].is_prelude)
    }

    /// Whether a record is asked for a writer, or for what the application's other objects have.
    /// That is far likelier to be a slip, or a path that no run takes, than a method of a gem.
    pub(super) fn is_misplaced(&mut self, receiver: &Value, name: Sym, args: &Args) -> bool {
        let class = self.class_of(receiver);
        if self.is_booting || args.block.is_some() || self.classes.find(class, name).is_some() {
            return false;
        }
        if let Value::Class(model) = *receiver {
            return self.classes[model].entity.is_some() && self.is_of_other_models(name);
        }
        if self.classes[class].entity.is_none() {
            return false;
        }
        let is_known = name.text().ends_with('=')
            || self.writers.columns.contains(&name)
            || self.writers.defined.contains(&name)
            || self.classes.find(self.builtin.string, name).is_some();
        is_known
            && (name.text().ends_with('=') || !self.writers.primitive.contains(&name))
            && !self.writers.ambiguous.contains(&name)
    }

    /// Whether some models have a scope or a method of this name, which doesn't write.
    fn is_of_other_models(&mut self, name: Sym) -> bool {
        let mut models = self.classes.ids();
        !self.writers.may_write(name)
            && models.any(|it| {
                let own = self.classes.singleton(it);
                self.classes[it].entity.is_some() && self.classes.find(own, name).is_some()
            })
    }
}
