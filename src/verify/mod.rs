//! Decides a model's loops and properties.

mod options;

pub use options::Options;
