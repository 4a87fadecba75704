//! The names of tables and columns, as a schema holds them.

use sqlparser::ast::{Ident, ObjectName};

pub fn folded(ident: &Ident) -> String {
    match ident.quote_style {
        Some(_) => ident.value.clone(),
        None => ident.value.to_ascii_lowercase(),
    }
}

/// Joined by dots, without the schemas that every database searches.
pub fn qualified<'a>(parts: impl IntoIterator<Item = &'a Ident>) -> String {
    let mut parts: Vec<String> = parts.into_iter().map(folded).collect();
    if let [schema, _] = parts.as_slice()
        && matches!(schema.as_str(), "public" | "pg_catalog")
    {
        parts.remove(0);
    }
    parts.join(".")
}

pub fn object(name: &ObjectName) -> String {
    qualified(name.0.iter().filter_map(|part| part.as_ident()))
}

pub fn last(name: &ObjectName) -> Option<String> {
    name.0.last()?.as_ident().map(folded)
}
