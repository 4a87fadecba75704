//! What couldn't be read while booting, and which runs that leaves partial.

use std::collections::BTreeSet;

use super::{ClassId, Machine, Origin, Value};
use crate::import::ruby::{Line, Sym};
use crate::import::trace::Site;

pub struct BootGap {
    pub reach: Reach,
    pub line: Line,
    pub what: String,
}

/// The runs that a gap is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Those that use this class, or one that inherits from it.
    Class(ClassId),
    /// Those that call the outside library of this name, and those that the library starts itself.
    Library(Sym),
    /// Only those that it starts itself.
    Own,
    Everywhere,
}

/// A gap if some of the code may write, which can't be told until all files are loaded.
pub struct Doubt {
    gap: BootGap,
    /// Blocks, objects and the names of methods.
    code: Vec<Value>,
}

impl Machine {
    /// It goes to the class that is being declared.
    pub(super) fn boot_gap(&mut self, line: Line, what: String) {
        let reach = self.declaring();
        self.boot_gaps.push(BootGap { reach, line, what });
    }

    /// For a macro, which changes the class that it is called on, wherever that is done.
    pub(super) fn boot_gap_of(&mut self, class: ClassId, what: String) {
        let (reach, line) = (Reach::Class(class), self.site.map(|it| it.line));
        self.boot_gaps
            .extend(line.map(|line| BootGap { reach, line, what }));
    }

    pub(super) fn doubt_of(&mut self, reach: Reach, what: &str, code: Vec<Value>) {
        if let Some(Site { line, .. }) = self.site.filter(|_| !code.is_empty()) {
            code.iter().for_each(|it| self.escape(it));
            let what = what.to_owned();
            let gap = BootGap { reach, line, what };
            self.doubts.push(Doubt { gap, code });
        }
    }

    pub(super) fn gap_if_writing(&mut self, what: &str, code: Vec<Value>) {
        if self.is_booting {
            let reach = self.declaring();
            self.doubt_of(reach, what, code);
        } else if self.any_may_write(&code, None) {
            self.gap(what, None);
        }
    }

    pub(super) fn settle_doubts(&mut self) {
        self.settle_stray_code();
        for Doubt { gap, code } in std::mem::take(&mut self.doubts) {
            let class = match gap.reach {
                Reach::Class(class) => Some(class),
                _ => None,
            };
            if self.any_may_write(&code, class) {
                self.boot_gaps.push(gap);
            }
        }
    }

    /// The application's class whose declarations are running. Outside any, they may change anything.
    fn declaring(&mut self) -> Reach {
        let own = match self.scope.this {
            Value::Class(class) => Some(class),
            _ => None,
        };
        let receivers = (self.calls.iter().rev()).filter_map(|it| self.classes[it.key.1].attached);
        let mut classes = own.into_iter().chain(receivers);
        let class = classes.find(|&it| self.classes[it].origin == Origin::Application);
        let class = class.map(|it| self.classes[it].attached.unwrap_or(it));
        (class.filter(|&it| !self.is_marked(it, "Setup"))).map_or(Reach::Everywhere, Reach::Class)
    }

    fn gaps_where(&self, is_wanted: impl Fn(Reach) -> bool) -> Vec<(Line, String)> {
        let gaps = self.boot_gaps.iter().filter(|it| is_wanted(it.reach));
        gaps.map(|it| (it.line, it.what.clone())).collect()
    }

    /// The declarations that were not read, in a class or in what it inherits.
    pub(super) fn gaps_of(&mut self, class: ClassId) -> Vec<(Line, String)> {
        if self.boot_gaps.is_empty() {
            return Vec::new();
        }
        let own = self.classes[class].attached.unwrap_or(class);
        let above = [
            self.classes.ancestors(own),
            self.classes.ancestors(self.classes.singleton(own)),
        ]
        .concat();
        self.gaps_where(|it| matches!(it, Reach::Class(class) if above.contains(&class)))
    }

    /// A run that uses a class is partial if its declarations are.
    pub fn note_gaps_of(&mut self, value: &Value) {
        let classes = match *value {
            Value::Object(_, classes) => self.classes.members(classes),
            Value::Class(class) => [class].into(),
            _ => return,
        };
        let gaps = Vec::from_iter(classes.iter().flat_map(|&class| self.gaps_of(class)));
        self.note_boot_gaps(gaps);
    }

    pub fn note_gaps_where(&mut self, is_wanted: impl Fn(Reach) -> bool) {
        self.note_boot_gaps(self.gaps_where(is_wanted));
    }

    fn note_boot_gaps(&mut self, gaps: Vec<(Line, String)>) {
        let (outer, method) = (self.site, self.slots.block);
        for (line, what) in BTreeSet::from_iter(gaps) {
            self.site = Some(Site { line, method });
            self.gap(&what, None);
        }
        self.site = outer;
    }
}
