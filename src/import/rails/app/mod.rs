//! What an application's schema and models declare.

mod associations;
mod callbacks;
mod classes;
mod columns;
mod config;
mod gems;
mod links;
mod macros;
mod reader;
mod rules;
mod schema;
#[cfg(test)]
mod tests;
mod types;

pub use reader::{fresh_name, read};
pub use types::*;
