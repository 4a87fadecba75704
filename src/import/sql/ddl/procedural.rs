//! Functions, and the `DO` blocks that migrations use to make a change only if it is needed.

use sqlparser::tokenizer::Token;

use super::{Read, Reader, local_name};
use crate::import::sql::tokens::{Tokens, is_word};
use crate::import::sql::{names, script};

impl Reader {
    /// For what follows a `CREATE`.
    pub(super) fn note_function(&mut self, mut tokens: Tokens) {
        tokens.eat("OR REPLACE");
        if tokens.eat("FUNCTION")
            && let Ok(name) = tokens.name()
        {
            let (name, known) = (names::object(&name), &mut self.schema.reading_functions);
            known.retain(|it| *it != name);
            known.extend(tokens.has("STABLE|IMMUTABLE").then_some(name));
        }
    }

    /// As a rule, each statement in it may or may not run.
    pub(super) fn block(&mut self, tokens: Tokens) -> Read {
        let body = tokens.rest.iter().find_map(|it| match &it.token {
            Token::DollarQuotedString(body) => Some((&body.value, it.span.start.line)),
            Token::SingleQuotedString(body) => Some((body, it.span.start.line)),
            _ => None,
        });
        let (body, line) = body.ok_or_else(|| tokens.expected("a quoted block"))?;
        if self.body(body, line, tokens) != Ok(true) {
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
        let statements = script::statements(&tokens, block.dialect)?;
        let is_uncertain = !self.only_guards_against_a_duplicate(&statements);
        for statement in statements {
            if let Some((_, change)) = statement.split_at("CREATE|ALTER|DROP") {
                is_read &= self
                    .uncertainly(is_uncertain, |reader| reader.statement(change))
                    .is_ok();
            }
        }
        Ok(is_read)
    }

    /// Whether the block adds one constraint, which is new, and would do nothing were it not.
    fn only_guards_against_a_duplicate(&self, statements: &[Tokens]) -> bool {
        let [change, handler, end] = statements else {
            return false;
        };
        let name = change
            .after("ADD CONSTRAINT")
            .and_then(|mut it| local_name(&mut it).ok());
        change.is("BEGIN ALTER TABLE")
            && change.items().len() == 1
            && handler.is("EXCEPTION WHEN duplicate_object THEN NULL")
            && end.is("END")
            && name.is_some_and(|name| !self.schema.has_constraint(None, &name))
    }
}
