//! The small grammars round expressions: types, and the text after a statement's keyword.

use super::ast::{BaseType, Expr, ExprKind, Invoke, Name, Prefix, StmtKind, Type, WriteOp};
use super::cursor::{Parse, Parser};
use crate::source::Problem;

impl Parser<'_> {
    /// `set Post | Comment`
    pub fn declared_type(&mut self) -> Parse<Type> {
        let start = self.span();
        let prefix = match self.peek() {
            "optional" => Some(Prefix::Optional),
            "set" => Some(Prefix::Set),
            "list" => Some(Prefix::List),
            _ => return self.base_type(),
        };
        self.advance();
        if matches!(self.peek(), "bool" | "[") {
            return Err(self.expected("an entity type or `value`"));
        }
        let base = self.base_type()?.base;
        let span = self.since(start);
        Ok(Type { prefix, base, span })
    }

    pub fn base_type(&mut self) -> Parse<Type> {
        let start = self.span();
        let base = if self.eat("value") {
            BaseType::Value
        } else if self.eat("bool") {
            BaseType::Bool
        } else {
            let mut names = vec![self.word("a type")?];
            while self.eat("|") {
                names.push(self.word("an entity's name")?);
            }
            BaseType::Entities(names)
        };
        if !matches!(self.peek(), "" | ")") {
            let help = "a type is like `User`, `Post | Comment`, `set User`, `optional value`, \
                        `bool`, or a YAML list of enum values";
            return Err(self.expected("the end of the type").help(help));
        }
        let span = self.since(start);
        Ok(Type {
            prefix: None,
            base,
            span,
        })
    }

    /// A variable, one of `separators`, and an expression. The variable outlives an error after
    /// it, so that its uses don't become errors too.
    pub fn binding(&mut self, separators: &[&str]) -> Option<(Name, Expr)> {
        let name = self.variable().map_err(|error| self.report(error)).ok()?;
        let value = self.finish(|parser| {
            if !separators.iter().any(|separator| parser.eat(separator)) {
                return Err(parser.expected(&format!("`{}`", separators.join("` or `"))));
            }
            parser.expression()
        });
        let value = value.unwrap_or_else(|| Expr::invalid(name.span));
        Some((name, value))
    }

    /// `S.field += E`
    pub fn assignment(&mut self) -> Parse<StmtKind> {
        let target = self.sum()?;
        let op = match self.peek() {
            "=" => WriteOp::Assign,
            "+=" => WriteOp::Add,
            "-=" => WriteOp::Remove,
            _ => return Err(self.expected("`=`, `+=` or `-=`")),
        };
        self.advance();
        Ok(StmtKind::Set(target, op, self.expression()?))
    }

    /// `join(user, team)`, or `team.add(user)`
    pub fn call(&mut self) -> Parse<StmtKind> {
        if !self.starts_with_receiver() {
            let name = self.word("a procedure's name")?;
            let arguments = self.arguments(&name)?;
            return Ok(StmtKind::Call(name, arguments));
        }
        let path = self.path()?;
        let ExprKind::Field(receiver, method) = *path.kind else {
            return Err(Problem::new(
                path.span,
                "expected `receiver.method(arguments)`",
            ));
        };
        Ok(StmtKind::Invoke(Box::new(Invoke {
            receiver,
            arguments: self.arguments(&method)?,
            binds: None,
            guard: format!("{}.has_receiver", method.text),
            method,
        })))
    }

    /// Whether a `.` stands outside all parentheses.
    fn starts_with_receiver(&self) -> bool {
        let tokens = (0..).map(|ahead| self.peek_at(ahead));
        let mut open = 0;
        tokens.take_while(|token| !token.is_empty()).any(|token| {
            open += i32::from(token == "(") - i32::from(token == ")");
            open == 0 && token == "."
        })
    }

    fn arguments(&mut self, name: &Name) -> Parse<Vec<Expr>> {
        if self.peek().is_empty() {
            let help = format!("write `{}()`, with any arguments inside", name.text);
            return Err(Problem::new(name.span, "a call needs parentheses").help(help));
        }
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }
}
