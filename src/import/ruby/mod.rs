//! Reads Ruby without running it.

mod program;
mod tree;

pub use program::{Class, Macro, Method, Program};
pub use tree::{Call, Kind, Node, Param, ParamKind, Place, Routine};
