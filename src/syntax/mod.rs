//! From YAML text to a syntax tree in which every name and expression knows its place.
//!
//! Reading goes on after an error, leaving a hole in the tree, so that one run reports them all.

pub mod ast;
mod canonical;
mod cursor;
mod definitions;
mod expressions;
mod files;
mod heads;
mod lexer;
mod merge;
mod names;
mod origins;
mod reader;
mod scalar;
mod statements;
mod survey;
mod text;
pub mod yaml;

pub use files::{Parsed, parse, parse_as};
pub use names::{did_you_mean, is_reserved, listed, normalized};
pub use reader::{Dialect, Entry, Reader, Record};
pub use scalar::Style;
pub use survey::survey;
pub use text::{load_text, read_file};
