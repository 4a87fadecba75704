//! The spec that an import builds, and its YAML.

mod expr;
mod lookups;
mod tidy;
mod tree;
pub mod yaml;

pub use expr::{Expr, Op};
pub use tidy::{guesses, length, tidy, uses};
pub use tree::{Claim, Entity, Field, Gap, Routine, Spec, Stmt, StmtKind, Type};
