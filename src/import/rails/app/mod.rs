//! What an application's schema and models declare.

mod types;

pub use types::*;
