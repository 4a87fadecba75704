//! Decides whether the change between two versions of a spec stays inside its affected types.

mod options;

pub use options::BoundaryOptions;
