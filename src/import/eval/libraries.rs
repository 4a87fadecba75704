//! Outside libraries, each known by its outermost name, and the code that they are given while booting.

use super::{Args, ClassId, DataKind, Eval, Machine, Origin, Reach, Value};
use crate::import::ruby::{Sym, sym};

/// These run their block at once, and give it the library's settings.
const CONFIGURING: [&str; 4] = ["configure", "config", "setup", "init"];

impl Machine {
    pub(super) fn library_of_class(&self, class: ClassId) -> Sym {
        let name = self.classes[class].name;
        name.text().split("::").next().map_or(name, sym)
    }

    /// Notes a call of outside code, for each library that the receiver belongs to or inherits from.
    pub(super) fn note_library_call(
        &mut self,
        receiver: &Value,
        name: Sym,
        args: &Args,
        result: Value,
    ) -> Eval {
        for library in self.libraries_of(receiver) {
            self.note_source(&result, library);
            self.use_library(library, name, args)?;
        }
        Ok(result)
    }

    /// A module of the application's that lacks a method is one that it shares with a gem.
    fn libraries_of(&mut self, receiver: &Value) -> Vec<Sym> {
        let class = match *receiver {
            Value::Class(_) | Value::Object(..) => self.class_of(receiver),
            Value::Data(DataKind::Outside, term) => {
                return Vec::from_iter(self.libraries.get(&term).copied());
            }
            _ => return Vec::new(),
        };
        let own = self.classes[class].attached.unwrap_or(class);
        let above = [own, class].map(|it| self.classes.ancestors(it)).concat();
        let outside = above.into_iter().filter(|&it| {
            let each = &self.classes[it];
            each.attached.is_none()
                && match each.origin {
                    Origin::Outside => true,
                    Origin::Application => it == own && each.is_module && !self.is_booting,
                    Origin::Prelude => false,
                }
        });
        let mut libraries = Vec::from_iter(outside.map(|it| self.library_of_class(it)));
        libraries.dedup();
        libraries
    }

    fn note_source(&mut self, value: &Value, library: Sym) {
        if let (true, &Value::Data(DataKind::Outside, term)) = (self.is_booting, value) {
            self.libraries.insert(term, library);
        }
    }

    /// What is given to something that no library is known for may be run between actions.
    pub(super) fn hand_over(&mut self, name: Sym, code: Vec<Value>) {
        let what = format!("code that may write, which `{name}` is given while booting");
        self.doubt_of(Reach::Own, &what, code);
    }

    /// A library keeps what it is given while booting, and may run that whenever it is used.
    pub(super) fn use_library(&mut self, library: Sym, name: Sym, args: &Args) -> Eval<()> {
        match &args.block {
            _ if !self.is_booting => {
                self.note_gaps_where(|it| it == Reach::Library(library));
                self.note_patches_of(library);
            }
            Some(block @ Value::Proc(closure))
                if CONFIGURING.contains(&&*name.text()) && closure.routine.params.len() == 1 =>
            {
                let settings = self.unknown(DataKind::Outside);
                self.note_source(&settings, library);
                self.call_block(block, &Args::of([settings]))?;
            }
            _ => {
                let what = format!("code that may write, which `{library}` is given while booting");
                let code = self.code_in(args);
                self.doubt_of(Reach::Library(library), &what, code);
            }
        }
        Ok(())
    }
}
