//! Translates a Rails application.

mod app;
