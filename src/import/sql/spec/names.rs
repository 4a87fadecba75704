//! Names that the language can spell, for tables, columns and labels.

use heck::{ToSnakeCase, ToUpperCamelCase};
use rustc_hash::FxHashSet;

use crate::import::document::fresh;
use crate::import::inflect::singularize;
use crate::syntax::{is_reserved, normalized};

fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        && normalized(name) == name
}

/// Gives each item the first of its wishes that is still free, or else the last with a number.
/// Every first wish is heard before any second, so one awkward name doesn't displace a plain one.
pub fn allot(wishes: &[Vec<String>], is_taken: impl Fn(&str) -> bool) -> Vec<String> {
    let mut given: Vec<Option<String>> = vec![None; wishes.len()];
    let mut used = FxHashSet::default();
    for round in 0..wishes.iter().map(Vec::len).max().unwrap_or(0) {
        for (name, wishes) in given
            .iter_mut()
            .zip(wishes)
            .filter(|(name, _)| name.is_none())
        {
            let wish = wishes.get(round).filter(|it| is_plain(it) && !is_taken(it));
            *name = wish.filter(|&it| used.insert(it.clone())).cloned();
        }
    }
    let mut numbered = |wishes: &Vec<String>| {
        let stem = wishes.last().map_or("", String::as_str);
        let mut names = (2..).map(|number| format!("{stem}_{number}"));
        names
            .find(|it| !is_taken(it) && used.insert(it.clone()))
            .unwrap_or_default()
    };
    given
        .into_iter()
        .zip(wishes)
        .map(|(name, wishes)| name.unwrap_or_else(|| numbered(wishes)))
        .collect()
}

/// `billing.line_items` is `BillingLineItem`.
pub fn for_entity(table: &str) -> Vec<String> {
    let capitalized = |words: &str| match normalized(&words.to_upper_camel_case()) {
        name if name.starts_with(char::is_uppercase) => name,
        name => format!("Table{name}"),
    };
    let words = table.to_snake_case();
    vec![capitalized(&singularize(&words)), capitalized(&words)]
}

pub fn for_column(column: &str) -> Vec<String> {
    vec![column.to_owned(), fresh(column, "column", |_| false)]
}

/// `author_id` is `author`, unless a column is.
pub fn for_link(column: &str) -> Vec<String> {
    let stem = ["_id", "Id", "_ID"]
        .iter()
        .find_map(|suffix| column.strip_suffix(suffix));
    match stem {
        // Nothing is wished for in the first round, which is for the columns' own names.
        Some(stem) => [vec![String::new(), stem.to_owned()], for_column(column)].concat(),
        None => for_column(column),
    }
}

/// `posts`, or `posts_as_author` if the table has several links to the same one.
pub fn for_inverse(table: &str, link: &str, is_only_link: bool) -> Vec<String> {
    let rows = fresh(table.rsplit('.').next().unwrap_or(table), "rows", |_| false);
    let long = format!("{rows}_as_{link}");
    if is_only_link {
        vec![rows, long]
    } else {
        vec![long]
    }
}

pub fn for_label(label: &str) -> Vec<String> {
    let tidy = fresh(label, "value", |name| name == "stale");
    // Besides the reserved words, these mean something where a value can stand.
    let is_special = is_reserved(label) || ["all", "any", "stale"].contains(&label);
    vec![
        if is_special {
            String::new()
        } else {
            label.to_owned()
        },
        tidy,
    ]
}
