//! Reads Ruby without running it.

mod files;
mod index;
mod nodes;
mod parse;
mod program;
mod tree;

pub use files::parse_under;
pub use index::{RECORD_BASE, index};
pub use parse::parse;
pub use program::{Class, Macro, Method, Program};
pub use tree::{Call, Kind, Node, Param, ParamKind, Place, Routine};
