//! A YAML scalar, and the way from a place in its value back to the file.

use std::ops::Range;

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Block,
}

/// What made YAML end an unquoted scalar before the end of its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Comma,
    /// `# like this`
    Comment,
    /// `#like this`, which may have been meant as part of the text.
    Hash(Span),
}

#[derive(Clone, Debug)]
pub struct Scalar {
    pub text: String,
    pub span: Span,
    pub style: Style,
    pub cut: Option<Cut>,
}

impl Scalar {
    pub fn is_null(&self) -> bool {
        self.style == Style::Plain && matches!(&*self.text, "" | "~" | "null" | "Null" | "NULL")
    }

    /// The span in the file of each character of the value that isn't white space.
    ///
    /// Folding and indentation change only white space, so the others pair off in order.
    pub fn visible_spans(&self, source: &str) -> Vec<Span> {
        let mut range = self.span.start as usize..self.span.end as usize;
        if matches!(self.style, Style::SingleQuoted | Style::DoubleQuoted) {
            range = range.start + 1..range.end.saturating_sub(1);
        }
        let raw = source.get(range.clone()).unwrap_or("");
        let spans = visible_ranges(raw, self.style).map(|unit| Span {
            file: self.span.file,
            start: (range.start + unit.start) as u32,
            end: (range.start + unit.end) as u32,
        });
        spans.collect()
    }
}

/// Each character or escape of `raw` that stands for something other than white space.
fn visible_ranges(raw: &str, style: Style) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = raw.get(at..)?;
            let (length, blank) = match (rest.chars().next()?, style) {
                ('\'', Style::SingleQuoted) => (2, false),
                ('\\', Style::DoubleQuoted) => escape(rest)?,
                (c, _) => (c.len_utf8(), c.is_whitespace()),
            };
            at += length;
            if !blank {
                return Some(at - length..at);
            }
        }
    })
}

/// The length of the escape that starts `raw`, and whether it stands for white space.
fn escape(raw: &str) -> Option<(usize, bool)> {
    let digits = match raw.chars().nth(1)? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        c => {
            return Some((
                1 + c.len_utf8(),
                c.is_whitespace() || "tnvfrN_LP".contains(c),
            ));
        }
    };
    let code = u32::from_str_radix(raw.get(2..2 + digits)?, 16).ok()?;
    let blank = char::from_u32(code).is_some_and(char::is_whitespace);
    Some((2 + digits, blank))
}
