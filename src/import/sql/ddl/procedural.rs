//! `DO` blocks, which migrations use to make a change only if it is needed.

use sqlparser::tokenizer::Token;

use super::{Read, Reader};
use crate::import::sql::script;
use crate::import::sql::tokens::{Tokens, is_word};

impl Reader {
    /// Each statement in it may or may not run.
    pub(super) fn block(&mut self, tokens: Tokens) -> Read {
        let body = tokens.rest.iter().find_map(|it| match &it.token {
            Token::DollarQuotedString(body) => Some((&body.value, it.span.start.line)),
            Token::SingleQuotedString(body) => Some((body, it.span.start.line)),
            _ => None,
        });
        let (body, line) = body.ok_or_else(|| tokens.expected("a quoted block"))?;
        let is_read = self.uncertainly(true, |reader| reader.body(body, line, tokens));
        if is_read != Ok(true) {
            self.unknown(tokens, None, "a DO block", true);
        }
        Ok(())
    }

    /// Whether that is all that it can do.
    fn body(&mut self, text: &str, line: u64, block: Tokens) -> Read<bool> {
        let mut tokens = script::without_space(script::tokenize(text, block.dialect)?);
        for token in &mut tokens {
            token.span.start.line += line.saturating_sub(1);
        }
        let mut is_read = !tokens
            .iter()
            .any(|it| is_word(it, "EXECUTE|PERFORM|CALL|DO"));
        for statement in script::statements(&tokens, block.dialect)? {
            if let Some((_, change)) = statement.split_at("CREATE|ALTER|DROP") {
                is_read &= self.statement(change).is_ok();
            }
        }
        Ok(is_read)
    }
}
