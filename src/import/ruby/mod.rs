//! Ruby's syntax, as a tree that has only the forms which the evaluator tells apart.

mod arguments;
mod parse;
mod symbol;
mod tree;

pub use arguments::end_of_arguments;
pub use parse::{SyntaxError, parse};
pub use symbol::{Sym, sym};
pub use tree::{Argument, Call, FileId, Kind, Line, Node, Param, ParamKind, Rescue, Routine};
