//! Translates a Rails application.

mod app;
mod inflect;
mod store;
