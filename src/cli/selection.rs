//! Refuses a filter that selects nothing, since that would pass for a proof.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::exit::Fatal;

/// How many names a hint lists.
const LISTED: usize = 8;
const NEAR: f64 = 0.8;

/// Each of the `wanted` names must be among those `known`.
pub fn require_known(noun: &str, wanted: &[String], known: &BTreeSet<String>) -> Result<(), Fatal> {
    // A spec's names are in NFC.
    let is_known = |name: &str| known.contains(&name.nfc().collect::<String>());
    match wanted.iter().find(|name| !is_known(name)) {
        Some(name) => {
            Err(Fatal::new(format!("no {noun} is named `{name}`")).help(hint(name, known)))
        }
        None => Ok(()),
    }
}

fn hint(name: &str, known: &BTreeSet<String>) -> Option<String> {
    let name = name.to_lowercase();
    let likeness = |other: &str| strsim::jaro_winkler(&name, &other.to_lowercase());
    let mut ranked: Vec<_> = known.iter().map(|other| (likeness(other), other)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (best, nearest) = ranked.first()?;
    if *best >= NEAR {
        return Some(format!("did you mean `{nearest}`?"));
    }
    let listed: Vec<_> = ranked
        .iter()
        .take(LISTED)
        .map(|(_, name)| format!("`{name}`"))
        .collect();
    let more = match known.len() - listed.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    Some(format!("choose from {}{more}", listed.join(", ")))
}
