//! Many-sorted first-order logic: hash-consed formulas that simplify as they are built, their
//! SMT-LIB text, and their expansion over finite sorts.
//!
//! Every sort is non-empty. One variable may be bound by many quantifiers; the innermost wins.

mod arena;
mod builder;
mod connectives;
mod counting;
mod ground;
mod handles;
mod quantifiers;
mod skolem;
mod smtlib;
mod substitute;
#[cfg(test)]
mod tests;

pub use builder::Logic;
pub use ground::{Given, Grounding, Interpretation, TooLarge, Wire};
pub use handles::{Definition, Function, Predicate, Prop, Sort, Term, Var};
pub use smtlib::{Script, Style};
