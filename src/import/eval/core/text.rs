//! Strings and symbols. Known ones are computed with; for the rest, `outside` gives the result.

use regex::Regex;

use crate::import::eval::{Args, DataKind, Eval, Machine, Value};
use crate::import::ruby::{Sym, sym};
use crate::import::trace::{Op, Question, Term};

/// A string that is one of more possibilities than this is just data.
const MOST_VARIANTS: usize = 40;

type Compute = fn(&mut Machine, &str, &[Value]) -> Option<Value>;

fn text(text: impl AsRef<str>) -> Option<Value> {
    Some(Value::string(text.as_ref()))
}

fn given(args: &[Value], index: usize) -> Option<std::sync::Arc<str>> {
    Some(args.get(index)?.name()?.text())
}

fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters.flat_map(char::to_lowercase))
        .collect()
}

const COMPUTED: [(&str, Compute); 29] = [
    ("first", |_, it, args| {
        text(it.chars().take(1).collect::<String>()).filter(|_| args.is_empty())
    }),
    ("last", |_, it, args| {
        text(it.chars().rev().take(1).collect::<String>()).filter(|_| args.is_empty())
    }),
    ("downcase", |_, it, _| text(it.to_lowercase())),
    ("upcase", |_, it, _| text(it.to_uppercase())),
    ("capitalize", |_, it, _| text(capitalized(it))),
    ("strip", |_, it, _| {
        text(it.trim_matches([' ', '\t', '\n', '\r', '\x0b', '\x0c', '\0']))
    }),
    ("squish", |_, it, _| {
        text(it.split_whitespace().collect::<Vec<_>>().join(" "))
    }),
    ("underscore", |m, it, _| {
        text(m.inflections.underscore(it).replace('-', "_"))
    }),
    ("camelize", |m, it, args| {
        text(m.inflections.camelize(it)).filter(|_| args.is_empty())
    }),
    ("pluralize", |m, it, args| {
        text(m.inflections.pluralize(it)).filter(|_| args.is_empty())
    }),
    ("singularize", |m, it, _| {
        text(m.inflections.singularize(it))
    }),
    ("demodulize", |_, it, _| text(it.rsplit("::").next()?)),
    ("deconstantize", |_, it, _| {
        text(it.rsplit_once("::").map_or("", |it| it.0))
    }),
    ("length", |_, it, _| {
        Some(Value::Int(it.chars().count() as i64))
    }),
    ("size", |_, it, _| {
        Some(Value::Int(it.chars().count() as i64))
    }),
    ("chomp", |_, it, args| {
        let endings = match args {
            [] => vec!["\r\n".into(), "\n".into(), "\r".into()],
            _ => vec![given(args, 0).filter(|it| !matches!(&**it, "" | "\n"))?],
        };
        text((endings.iter().find_map(|end| it.strip_suffix(&**end))).unwrap_or(it))
    }),
    ("chop", |_, it, _| {
        text(it.strip_suffix(|_| true).unwrap_or(it))
    }),
    ("delete_suffix", |_, it, args| {
        text(it.strip_suffix(&*given(args, 0)?).unwrap_or(it))
    }),
    ("delete_prefix", |_, it, args| {
        text(it.strip_prefix(&*given(args, 0)?).unwrap_or(it))
    }),
    ("start_with?", |_, it, args| {
        (0..args.len())
            .try_fold(false, |any, at| {
                Some(any || it.starts_with(&*given(args, at)?))
            })
            .map(Value::truth)
    }),
    ("end_with?", |_, it, args| {
        (0..args.len())
            .try_fold(false, |any, at| {
                Some(any || it.ends_with(&*given(args, at)?))
            })
            .map(Value::truth)
    }),
    ("include?", |_, it, args| {
        Some(Value::truth(it.contains(&*given(args, 0)?)))
    }),
    ("match?", |m, it, args| {
        Some(Value::truth(m.regex(args.first()?)?.is_match(it)))
    }),
    ("tr", |_, it, args| {
        let [from, to] = [given(args, 0)?, given(args, 1)?];
        (to.chars().count() == 1
            && (from.len() < 3 || !from.contains('-'))
            && !from.starts_with('^'))
        .then(|| Value::string(&it.replace(|c| from.contains(c), &to)))
    }),
    ("sub", |m, it, args| {
        text(
            m.regex(args.first()?)?
                .replace(it, replacement(&given(args, 1)?)?),
        )
    }),
    ("gsub", |m, it, args| {
        text(
            m.regex(args.first()?)?
                .replace_all(it, replacement(&given(args, 1)?)?),
        )
    }),
    ("split", |m, it, args| {
        let limit = match args.get(1) {
            None | Some(Value::Int(0)) => None,
            Some(&Value::Int(limit)) => Some(usize::try_from(limit).unwrap_or(usize::MAX)),
            Some(_) => return None,
        };
        let pattern = args.first().filter(|it| **it != Value::string(" "));
        let mut parts: Vec<_> = match pattern {
            None if limit.is_none() => it.split_ascii_whitespace().collect(),
            None => return None,
            Some(pattern) => {
                let plain = |it: &Regex| !it.is_match("") && it.captures_len() == 1;
                let pattern = m.regex(pattern).filter(plain)?;
                pattern.splitn(it, limit.unwrap_or(usize::MAX)).collect()
            }
        };
        while parts.last() == Some(&"") && (limit.is_none() || it.is_empty()) {
            parts.pop();
        }
        Some(m.array_of(parts.into_iter().map(Value::string)))
    }),
    ("__groups", |m, it, args| {
        let Some(found) = m.regex(args.first()?)?.captures(it) else {
            return Some(Value::FALSE);
        };
        Some(
            m.array_of(
                found
                    .iter()
                    .map(|group| group.map_or(Value::Nil, |it| Value::string(it.as_str()))),
            ),
        )
    }),
    ("chars", |m, it, _| {
        Some(m.array_of(it.chars().map(|it| Value::string(&it.to_string()))))
    }),
];

/// Ruby's `\1` is `${1}`. `None` if it has any other escape.
fn replacement(text: &str) -> Option<String> {
    let text = (0..10).fold(text.replace('$', "$$"), |text, group| {
        text.replace(&format!("\\{group}"), &format!("${{{group}}}"))
    });
    (!text.contains('\\')).then_some(text)
}

pub fn install(machine: &mut Machine) {
    let builtin = &machine.builtin;
    let (string, symbol, integer, data, param, time) = (
        builtin.string,
        builtin.symbol,
        builtin.integer,
        builtin.data,
        builtin.param,
        builtin.time,
    );
    for (name, compute) in COMPUTED {
        for class in [string, symbol] {
            machine.native(class, name, move |m, this, args| {
                let known = this
                    .name()
                    .filter(|_| args.block.is_none())
                    .and_then(|it| compute(m, &it.text(), &args.values));
                known.map_or_else(|| m.outside(this, sym(name), args), Ok)
            });
        }
    }
    for class in [string, symbol, integer, data, param, time] {
        machine.native_on_choice(class, "to_s", |m, this, _| each(m, this, to_s));
        machine.native_on_choice(class, "to_sym", |m, this, _| {
            each(m, this, |m, it| {
                it.name().map_or_else(|| to_s(m, it), Value::Sym)
            })
        });
        machine.native_on_choice(class, "to_i", |m, this, _| each(m, this, to_i));
        machine.native_on_choice(class, "blank?", |m, this, _| {
            Ok(Value::Bool(m.is_blank(this)))
        });
    }
    machine.native_on_choice(string, "+ << concat", |m, this, args| {
        Ok(m.concatenate(&[this.clone(), args.at(0).clone()]))
    });
    machine.native(string, "__known?", |_, this, _| {
        Ok(Value::truth(this.is_constant()))
    });
    // What a string surely begins with.
    machine.primitive("beginning", |m, args| {
        let whole = m.data_term(args.at(0));
        let first = if m.trace.op(whole) == Op::Joined {
            m.trace.args(whole)[0]
        } else {
            whole
        };
        Ok(Value::Str(if let Op::Literal(text) = m.trace.op(first) {
            text
        } else {
            sym("")
        }))
    });
    machine.primitive("spelled_out", |m, args| Ok(m.spelled_out(args.at(0))));
    machine.primitive("join", |m, args: &Args| -> Eval {
        let parts: Vec<_> = m.items(args.at(0));
        if parts.iter().all(|it| it.is_certain()) {
            return Ok(m.concatenate(&Vec::from_iter(parts.into_iter().map(|it| it.value))));
        }
        Ok(m.unknown(DataKind::Text))
    });
}

fn each(
    machine: &mut Machine,
    value: &Value,
    convert: impl Fn(&mut Machine, &Value) -> Value,
) -> Eval {
    let each = value
        .alternatives()
        .map(|(when, it)| (when, convert(machine, it)))
        .collect();
    Ok(machine.combine(each))
}

fn to_s(machine: &mut Machine, value: &Value) -> Value {
    match *value {
        Value::Sym(name) => Value::Str(name),
        Value::Int(number) => Value::string(&number.to_string()),
        Value::Data(DataKind::Number | DataKind::Time, term) => {
            Value::Data(DataKind::Text, machine.trace.written_out(term))
        }
        Value::Data(_, term) => Value::Data(DataKind::Text, term),
        _ => value.clone(),
    }
}

/// An id stays the id that it is.
fn to_i(machine: &mut Machine, value: &Value) -> Value {
    match *value {
        Value::Int(_) | Value::Data(DataKind::Number, _) => value.clone(),
        Value::Str(text) if text.text().parse::<i64>().is_ok() => {
            text.text().parse().map_or(Value::Nil, Value::Int)
        }
        Value::Data(_, term) if machine.trace.op(term) == Op::Key => {
            Value::Data(DataKind::Number, term)
        }
        Value::Data(_, term) => {
            Value::Data(DataKind::Number, machine.trace.data(Op::Number, &[term]))
        }
        _ => machine.unknown(DataKind::Number),
    }
}

impl Machine {
    /// For a string too, which matches itself.
    fn regex(&mut self, pattern: &Value) -> Option<Regex> {
        let source = match pattern.name() {
            Some(text) => sym(&regex::escape(&text.text())),
            None => sym(&format!(
                "(?m){}",
                self.slot(pattern, sym("@source"))
                    .name()?
                    .text()
                    .replace("\\Z", "(?:\\n?\\z)")
                    .replace("\\w", "[[:word:]]")
                    .replace("\\d", "[[:digit:]]")
            )),
        };
        self.regexes
            .entry(source)
            .or_insert_with(|| Regex::new(&source.text()).ok())
            .clone()
    }

    pub fn is_blank(&mut self, value: &Value) -> Term {
        self.test(value, |this, value| match *value {
            Value::Nil => Term::TRUE,
            Value::Bool(term) => !term,
            Value::Int(_) | Value::Data(DataKind::Number | DataKind::Time, _) => Term::FALSE,
            Value::Data(DataKind::Param, term) => this.trace.ask(Question::IsBlank, &[term]),
            Value::Str(_) | Value::Sym(_) | Value::Data(..) => {
                let term = this.data_term(value);
                let (is_blank, truth) = (
                    this.trace.ask(Question::IsBlank, &[term]),
                    this.truth(value),
                );
                this.trace.or(is_blank, !truth)
            }
            _ => Term::FALSE,
        })
    }

    /// Data that has been found in a list of strings, as a choice of those.
    pub fn spelled_out(&mut self, value: &Value) -> Value {
        let value = self.narrow(value);
        if self.listed.is_empty() {
            return value;
        }
        let each = value
            .alternatives()
            .map(|(when, it)| (when, self.spellings(it).unwrap_or_else(|| it.clone())))
            .collect();
        self.combine(each)
    }

    fn spellings(&mut self, value: &Value) -> Option<Value> {
        let &Value::Data(_, term) = value else {
            return None;
        };
        if let Op::Tidied(name) = self.trace.op(term) {
            let (_, compute) = COMPUTED.iter().find(|it| name.is(it.0))?;
            let plain = self.spellings(&Value::Data(DataKind::Text, self.trace.args(term)[0]))?;
            let each = plain
                .alternatives()
                .map(|(when, it)| Some((when, compute(self, &it.name()?.text(), &[])?)));
            let each = each.collect::<Option<_>>()?;
            return Some(self.combine(each));
        }
        let cases = self.listed.get(&term)?.clone();
        let is_listed = self
            .trace
            .either(&Vec::from_iter(cases.iter().map(|it| it.0)));
        (self.decide(is_listed) == Some(true)).then(|| self.combine(cases))
    }

    /// Strings, one after the other.
    pub fn concatenate(&mut self, parts: &[Value]) -> Value {
        let parts: Vec<_> = parts.iter().map(|it| self.spelled_out(it)).collect();
        let variants = parts.iter().try_fold(1, |count: usize, part| {
            Some(count * part.alternatives().count()).filter(|&it| {
                it <= MOST_VARIANTS && part.alternatives().all(|it| it.1.name().is_some())
            })
        });
        if variants.is_some() {
            let mut texts = vec![(Term::TRUE, String::new())];
            for part in &parts {
                let pairs = texts
                    .iter()
                    .flat_map(|first| part.alternatives().map(move |second| (first, second)));
                let joined = pairs.map(|((a, first), (b, second))| {
                    (
                        self.trace.and(*a, b),
                        format!("{first}{}", second.name().unwrap_or(sym(""))),
                    )
                });
                texts = joined.collect();
            }
            return self.combine(
                texts
                    .into_iter()
                    .map(|(when, it)| (when, Value::string(&it)))
                    .collect(),
            );
        }
        let mut terms: Vec<Term> = Vec::new();
        for part in parts
            .iter()
            .filter(|it| !it.name().is_some_and(|it| it.is("")))
        {
            let term = self.data_term(part);
            match self.trace.op(term) {
                Op::Joined => terms.extend(self.trace.args(term)),
                _ => terms.push(term),
            }
        }
        Value::Data(
            DataKind::Text,
            if let [only] = terms[..] {
                only
            } else {
                self.trace.data(Op::Joined, &terms)
            },
        )
    }

    /// The parts that a computed string is joined from, each if it is known.
    fn known_parts(&self, value: &Value) -> Option<Vec<Option<Sym>>> {
        let &Value::Data(_, term) = value else {
            return None;
        };
        let parts = (self.trace.op(term) == Op::Joined).then(|| self.trace.args(term))?;
        let known = parts.iter().map(|&part| match self.trace.op(part) {
            Op::Literal(text) if !text.is("?") => Some(text),
            _ => None,
        });
        Some(known.collect())
    }

    /// What a string that is computed surely begins with.
    pub fn known_beginning(&self, value: &Value) -> Option<Sym> {
        *self.known_parts(value)?.first()?
    }

    /// What a string that is computed surely ends with.
    pub fn known_ending(&self, value: &Value) -> Option<String> {
        let parts = self.known_parts(value)?;
        let known = parts.into_iter().rev().map_while(|part| part);
        let ending = known.fold(String::new(), |rest, text| format!("{text}{rest}"));
        (ending.trim_end_matches(".rb").len() > 1).then_some(ending)
    }
}
