//! What a method that is not modelled gives, going by its name and its receiver.

use super::{Args, DataKind, Machine, Value};
use crate::import::ruby::Sym;
use crate::import::trace::{Op, Question};

#[rustfmt::skip]
const TIDYING: [&str; 19] = [
    "strip", "lstrip", "rstrip", "squish", "downcase", "upcase", "capitalize", "swapcase", "chomp", "titleize",
    "unicode_normalize", "force_encoding", "encode", "scrub", "html_safe", "mb_chars", "b", "truncate", "reverse",
];
#[rustfmt::skip]
const MAKING_TEXT: [&str; 11] = [
    "inspect", "to_json", "to_yaml", "strftime", "iso8601", "to_fs", "hexdigest", "hex", "uuid", "alphanumeric", "urlsafe_base64",
];
/// The methods of numbers and times that give neither.
#[rustfmt::skip]
const NOT_NUMERIC: [&str; 35] = [
    "all_day", "all_week", "all_month", "all_quarter", "all_year", "coerce", "digits", "divmod", "gcdlcm", "parts", "polar",
    "rect", "rectangular", "step", "to_a", "upto", "downto", "deconstruct_keys", "asctime", "ctime", "chr", "httpdate",
    "ordinal", "ordinalize", "rfc822", "rfc2822", "rfc3339", "xmlschema", "to_formatted_s", "to_digits", "formatted_offset",
    "zone", "time_zone", "period", "isdst",
];
#[rustfmt::skip]
const MAKING_NUMBERS: [&str; 11] = ["to_i", "to_f", "to_d", "size", "length", "bytesize", "round", "floor", "ceil", "abs", "hash"];
/// The questions whose answers are not just true or false.
const GIVING_NIL: [&str; 4] = ["casecmp?", "infinite?", "nonzero?", "size?"];

impl Machine {
    pub(super) fn result_of(
        &mut self,
        receiver: &Value,
        name: Sym,
        args: &Args,
        kind: DataKind,
    ) -> Value {
        let text = name.text();
        let is_of_text = matches!(
            &*text,
            "split" | "gsub" | "sub" | "strip" | "downcase" | "upcase" | "chomp" | "squish"
        );
        let is_simple = (kind == DataKind::Plain || is_of_text) && args.block.is_none();
        let text = text.strip_suffix('!').unwrap_or(&text);
        let is_value = is_simple
            && !matches!(
                receiver,
                Value::Object(..) | Value::Class(_) | Value::Data(DataKind::Plain, _)
            );
        let own = match *receiver {
            Value::Data(own, _) => own,
            Value::Int(_) => DataKind::Number,
            Value::Str(_) | Value::Sym(_) => DataKind::Text,
            _ => kind,
        };
        if text.ends_with('?') && !GIVING_NIL.contains(&text) {
            let terms: Vec<_> = [receiver]
                .into_iter()
                .chain(&args.values)
                .map(|it| self.data_term(it))
                .collect();
            return Value::Bool(if is_value {
                self.trace.ask(Question::Method(name), &terms)
            } else {
                self.unknown_truth()
            });
        }
        let has_plain_format = (args.at(0).name()).is_some_and(|it| !it.text().trim().is_empty());
        match own {
            _ if GIVING_NIL.contains(&text) => self.unknown(kind),
            // With nothing to put in, it gives an enumerator.
            _ if text == "gsub" && args.values.len() == 1 => self.unknown(kind),
            _ if text == "strftime" && !has_plain_format => self.unknown(DataKind::Text),
            DataKind::Number if text == "truncate" => self.unknown(own),
            DataKind::Text | DataKind::Param if text == "hex" => self.unknown(DataKind::Number),
            _ if MAKING_TEXT.contains(&text) => {
                Value::Data(DataKind::Text, self.trace.unknown_text())
            }
            _ if MAKING_NUMBERS.contains(&text) => self.unknown(DataKind::Number),
            // Data that may be a list has these too.
            DataKind::Param | DataKind::Plain if matches!(text, "reverse" | "*") => {
                self.unknown(kind)
            }
            _ if is_simple && TIDYING.contains(&text) => {
                let term = self.data_term(receiver);
                Value::Data(DataKind::Text, self.trace.data(Op::Tidied(name), &[term]))
            }
            DataKind::Number | DataKind::Time if is_simple && !NOT_NUMERIC.contains(&text) => {
                self.unknown(own)
            }
            DataKind::Text | DataKind::Param
                if is_simple
                    && matches!(
                        text,
                        "gsub" | "sub" | "tr" | "delete" | "%" | "*" | "parameterize" | "humanize"
                    ) =>
            {
                self.unknown(DataKind::Text)
            }
            _ if is_simple
                && text == "split"
                && matches!(receiver, Value::Data(..) | Value::Str(_)) =>
            {
                let has_parts = self.unknown_truth();
                let parts = self.unknown_items(DataKind::Text, false, has_parts);
                self.array(vec![parts])
            }
            _ => self.unknown(kind),
        }
    }
}
