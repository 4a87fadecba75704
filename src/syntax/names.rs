//! What may be a name, and which name a misspelling stands for.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::ast::Name;
use crate::source::{Problem, Span};

const RESERVED: [&str; 18] = [
    "forall", "exists", "in", "not", "and", "or", "implies", "iff", "some", "no", "one", "lone",
    "none", "true", "false", "subset", "visited", "self",
];

/// What a name is the name of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Entity,
    Field,
    EnumValue,
    Variable,
    Procedure,
    Method,
}

impl Name {
    pub fn new(written: &str, span: Span) -> Self {
        let text = normalized(written);
        Self { text, span }
    }
}

/// One spelling (NFC) for text that differs only in how its accents are encoded.
pub fn normalized(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    text.nfc().collect()
}

pub fn is_reserved(word: &str) -> bool {
    RESERVED.contains(&word)
}

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || !c.is_ascii() && is_combining_mark(c)
}

pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_word_char)
}

/// Why a name can't be declared, if it can't.
pub fn objection(name: &Name, role: Role) -> Option<Problem> {
    let text = &name.text;
    let reason = if !is_word(text) {
        "a name is letters, digits and `_`"
    } else if role == Role::Entity && !text.starts_with(char::is_uppercase) {
        "an entity's name starts with a capital"
    } else if role != Role::Field && is_reserved(text) {
        "it is a reserved word"
    } else {
        return None;
    };
    let what = match role {
        Role::Entity => "an entity",
        Role::Field => "a field",
        Role::EnumValue => "an enum value",
        Role::Variable => "a variable",
        Role::Procedure => "a procedure",
        Role::Method => "a method",
    };
    let message = format!("`{text}` can't be the name of {what}: {reason}");
    Some(Problem::new(name.span, message))
}

/// The candidate that `word` is most likely a slip for. Ties go by alphabet.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let length = word.chars().count();
    if length > LONGEST {
        return None;
    }
    let tolerance = (length / 3).max(1).min(length.saturating_sub(1));
    let lower = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= tolerance)
        .map(|candidate| {
            let distance = strsim::osa_distance(&lower, &candidate.to_lowercase());
            (distance, strsim::osa_distance(word, candidate), candidate)
        })
        .filter(|&(distance, ..)| distance <= tolerance)
        .min()
        .map(|(.., candidate)| candidate)
}

pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(word, candidates).map(|near| format!("did you mean `{near}`?"))
}

/// Words in backticks, between commas. A long list is cut short.
pub fn listed<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 16;
    let mut words = words.into_iter();
    let shown = words.by_ref().take(MOST);
    let mut shown: Vec<_> = shown.map(|word| format!("`{word}`")).collect();
    shown.extend(words.next().map(|_| "...".to_owned()));
    shown.join(", ")
}
