//! Writes a spec from the source of an application.

mod rails;
mod ruby;
mod spec;
