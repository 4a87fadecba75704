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

    /// Notes a call of outside code, if it is known which library the receiver belongs to.
    pub(super) fn note_library_call(
        &mut self,
        receiver: &Value,
        name: Sym,
        args: &Args,
        result: Value,
    ) -> Eval {
        let library = match *receiver {
            Value::Class(class) if self.classes[class].origin == Origin::Outside => {
                Some(self.library_of_class(class))
            }
            Value::Data(DataKind::Outside, term) => self.libraries.get(&term).copied(),
            _ => None,
        };
        if let Some(library) = library {
            self.note_source(&result, library);
            self.use_library(library, name, args)?;
        }
        Ok(result)
    }

    fn note_source(&mut self, value: &Value, library: Sym) {
        if let (true, &Value::Data(DataKind::Outside, term)) = (self.is_booting, value) {
            self.libraries.insert(term, library);
        }
    }

    /// A library keeps what it is given while booting, and may run that whenever it is used.
    pub(super) fn use_library(&mut self, library: Sym, name: Sym, args: &Args) -> Eval<()> {
        match &args.block {
            _ if !self.is_booting => self.note_gaps_where(|it| it == Reach::Library(library)),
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
