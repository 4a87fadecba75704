//! Interned text. The table belongs to the thread, and an import has a thread of its own.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

thread_local! {
    static TABLE: RefCell<IndexSet<Arc<str>, FxBuildHasher>> = RefCell::default();
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sym(u32);

pub fn sym(text: &str) -> Sym {
    TABLE.with_borrow_mut(|table| {
        let index = table.get_index_of(text);
        Sym(index.unwrap_or_else(|| table.insert_full(text.into()).0) as u32)
    })
}

impl Sym {
    pub fn text(self) -> Arc<str> {
        TABLE.with_borrow(|table| Arc::clone(&table[self.0 as usize]))
    }

    pub fn is(self, text: &str) -> bool {
        TABLE.with_borrow(|table| &*table[self.0 as usize] == text)
    }
}

impl fmt::Display for Sym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl fmt::Debug for Sym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}
