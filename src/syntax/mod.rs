//! From YAML text to a syntax tree in which every name and expression knows its place.
//!
//! Reading goes on after an error, leaving a hole in the tree, so that one run reports them all.

pub mod ast;
pub mod baseline;
mod canonical;
mod coupling;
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
pub mod store;
mod survey;
mod text;
mod yaml;

pub use coupling::parse_coupling;
pub use files::{Parsed, parse};
pub use names::{did_you_mean, is_reserved, listed, normalized};
pub use survey::survey;
pub use text::{load_text, read_file};
