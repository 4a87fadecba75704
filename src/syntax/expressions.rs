//! Expressions, by recursive descent: one function for each level, loosest first.

use super::ast::{BinaryOp, Comparison, Expr, ExprKind, Member, Name};
use super::cursor::{Parse, Parser};
use super::lexer::misspelt;
use super::names::{is_reserved, is_word_char, normalized};
use crate::source::{Problem, Span};

/// Every later stage recurses over expressions.
const MAX_DEPTH: usize = 100;
const MAX_COUNT: u8 = 8;

impl Parser<'_> {
    pub fn expression(&mut self) -> Parse<Expr> {
        self.nested(Self::equivalence)
    }

    fn equivalence(&mut self) -> Parse<Expr> {
        let left = self.implication()?;
        if !self.eat("iff") {
            return Ok(left);
        }
        let right = self.implication()?;
        if self.peek() == "iff" {
            let problem = Problem::new(self.span(), "`iff` does not chain");
            return Err(problem.help("add parentheses"));
        }
        self.binary(BinaryOp::Iff, left, right)
    }

    fn implication(&mut self) -> Parse<Expr> {
        let left = self.joined("or", ExprKind::Or, Self::conjunction)?;
        if !self.eat("implies") {
            return Ok(left);
        }
        let right = self.nested(Self::implication)?;
        self.binary(BinaryOp::Implies, left, right)
    }

    fn conjunction(&mut self) -> Parse<Expr> {
        self.joined("and", ExprKind::And, Self::negation)
    }

    fn joined(
        &mut self,
        word: &str,
        kind: fn(Vec<Expr>) -> ExprKind,
        part: fn(&mut Self) -> Parse<Expr>,
    ) -> Parse<Expr> {
        let first = part(self)?;
        if self.peek() != word {
            return Ok(first);
        }
        let start = first.span;
        let mut parts = vec![first];
        while self.eat(word) {
            parts.push(part(self)?);
        }
        self.node(start, kind(parts))
    }

    fn negation(&mut self) -> Parse<Expr> {
        let start = self.span();
        if self.eat("not") {
            let operand = self.nested(Self::negation)?;
            self.node(start, ExprKind::Not(operand))
        } else if self.eat("forall") {
            self.quantified(start, ExprKind::Forall)
        } else if self.eat("exists") {
            self.quantified(start, ExprKind::Exists)
        } else {
            self.comparison()
        }
    }

    fn quantified(&mut self, start: Span, kind: fn(Name, Expr, Expr) -> ExprKind) -> Parse<Expr> {
        let (name, domain) = self.binder()?;
        let body = if self.eat(",") {
            self.nested(|parser| parser.quantified(start, kind))?
        } else {
            self.expect("|")?;
            self.expression()?
        };
        self.node(start, kind(name, domain, body))
    }

    fn binder(&mut self) -> Parse<(Name, Expr)> {
        let name = self.variable()?;
        self.expect("in")?;
        Ok((name, self.nested(Self::sum)?))
    }

    fn comparison(&mut self) -> Parse<Expr> {
        let start = self.span();
        let kind = if self.eat("some") {
            ExprKind::Some(self.tested("exists")?)
        } else if self.eat("no") {
            ExprKind::No(self.tested("not exists")?)
        } else if self.eat("one") {
            ExprKind::Count(self.sum()?, Comparison::Eq, 1)
        } else if self.eat("lone") {
            ExprKind::Count(self.sum()?, Comparison::Le, 1)
        } else if self.eat_call("count") {
            self.count()?
        } else {
            let left = self.sum()?;
            match self.relation() {
                Some(op) => ExprKind::Binary(op, left, self.sum()?),
                None => return Ok(left),
            }
        };
        let next = self.span();
        if matches!(self.peek(), "==" | "!=" | "in") {
            let message = format!("`{}` can't follow another comparison", self.peek());
            return Err(
                Problem::new(next, message).help("join them with `and`, or add parentheses")
            );
        }
        self.node(start, kind)
    }

    /// The set after `some` or `no`, which other languages use as quantifiers.
    fn tested(&mut self, quantifier: &str) -> Parse<Expr> {
        if self.peek_at(1) == "in" {
            let help = format!("to bind a variable, write `{quantifier} x in S | F`");
            return Err(Problem::new(self.span(), "expected a set, with no `in`").help(help));
        }
        self.sum()
    }

    fn relation(&mut self) -> Option<BinaryOp> {
        let op = match self.peek() {
            "==" => BinaryOp::Equal,
            "!=" => BinaryOp::NotEqual,
            "in" => BinaryOp::In,
            "=" => {
                self.report(misspelt(self.span(), "=", "=="));
                BinaryOp::Equal
            }
            "not" if self.peek_at(1) == "in" => {
                self.advance();
                BinaryOp::NotIn
            }
            _ => return None,
        };
        self.advance();
        Some(op)
    }

    fn count(&mut self) -> Parse<ExprKind> {
        let set = self.enclosed()?;
        let comparison = match self.peek() {
            "==" => Comparison::Eq,
            "!=" => Comparison::Ne,
            "<" => Comparison::Lt,
            "<=" => Comparison::Le,
            ">" => Comparison::Gt,
            ">=" => Comparison::Ge,
            "=" => return Err(misspelt(self.span(), "=", "==")),
            _ => return Err(self.expected("a comparison of the count, such as `>= 2`")),
        };
        self.advance();
        match self.peek().parse() {
            Ok(bound @ 0..=MAX_COUNT) => {
                self.advance();
                Ok(ExprKind::Count(set, comparison, bound))
            }
            _ => Err(self.expected(&format!("a number from 0 to {MAX_COUNT}"))),
        }
    }

    pub fn sum(&mut self) -> Parse<Expr> {
        let mut left = self.intersection()?;
        loop {
            let op = match self.peek() {
                "+" => BinaryOp::Union,
                "-" => BinaryOp::Difference,
                _ => return Ok(left),
            };
            self.advance();
            let right = self.intersection()?;
            left = self.binary(op, left, right)?;
        }
    }

    fn intersection(&mut self) -> Parse<Expr> {
        let mut left = self.path()?;
        while self.eat("&") {
            let right = self.path()?;
            left = self.binary(BinaryOp::Intersection, left, right)?;
        }
        Ok(left)
    }

    pub fn path(&mut self) -> Parse<Expr> {
        let start = self.span();
        let mut set = self.atom()?;
        while self.eat(".") {
            if self.eat_call("^") {
                let steps = self.steps()?;
                set = self.node(start, ExprKind::ClosureAlong(set, steps))?;
                continue;
            }
            let kind = if self.eat("^") {
                ExprKind::Closure
            } else {
                ExprKind::Field
            };
            let field = self.word("a field's name")?;
            set = self.node(start, kind(set, field))?;
        }
        Ok(set)
    }

    /// `A.f + B.g`, and the `)` after it.
    fn steps(&mut self) -> Parse<Vec<Member>> {
        let mut steps = vec![self.member()?];
        while self.eat("+") {
            steps.push(self.member()?);
        }
        self.expect(")")?;
        Ok(steps)
    }

    pub fn member(&mut self) -> Parse<Member> {
        if self.peek_at(1) != "." {
            return Err(self.expected("a type and its field, such as `Post.author`"));
        }
        let entity = self.word("an entity's name")?;
        self.advance();
        let field = self.word("a field's name")?;
        Ok(Member { entity, field })
    }

    fn atom(&mut self) -> Parse<Expr> {
        let start = self.span();
        let kind = if self.eat("(") {
            let inner = self.enclosed()?;
            let span = self.since(start);
            return Ok(Expr { span, ..inner });
        } else if self.eat_call("filter") {
            let (name, domain) = self.binder()?;
            self.expect("|")?;
            ExprKind::Filter(name, domain, self.enclosed()?)
        } else if self.eat_call("old") {
            ExprKind::Old(self.enclosed()?)
        } else if self.eat_call("entry") {
            ExprKind::Entry(self.enclosed()?)
        } else if self.eat_call("stale") {
            if self.eat(")") {
                ExprKind::StaleKey
            } else {
                let member = self.member()?;
                self.expect(")")?;
                ExprKind::Stale(member)
            }
        } else if self.eat_call("none") {
            let ty = self.base_type()?;
            self.expect(")")?;
            ExprKind::Empty(Some(ty))
        } else {
            self.leaf()?
        };
        self.node(start, kind)
    }

    fn leaf(&mut self) -> Parse<ExprKind> {
        let kind = match self.peek() {
            "none" => ExprKind::Empty(None),
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            "visited" => ExprKind::Visited,
            "self" => ExprKind::Name("self".to_owned()),
            "all" | "any" if self.peek_at(2) == "in" => {
                let right = if self.peek() == "all" {
                    "forall"
                } else {
                    "exists"
                };
                return Err(misspelt(self.span(), self.peek(), right));
            }
            "count" if self.peek_at(1) == "(" => {
                let problem = Problem::new(self.span(), "a count is not a set");
                return Err(problem.help("compare it with a number, as in `count(S) >= 2`"));
            }
            word if word.starts_with(is_word_char) && !is_reserved(word) => {
                ExprKind::Name(normalized(word))
            }
            word @ ("not" | "forall" | "exists" | "some" | "no" | "one" | "lone") => {
                let help = format!("`{word}` starts a truth value, which needs parentheses here");
                return Err(self.expected("a set").help(help));
            }
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(kind)
    }

    /// An expression and the `)` after it.
    fn enclosed(&mut self) -> Parse<Expr> {
        let inner = self.expression()?;
        self.expect(")")?;
        Ok(inner)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parse<Expr>) -> Parse<Expr> {
        if self.depth >= MAX_DEPTH {
            return Err(too_deep(self.span()));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn binary(&self, op: BinaryOp, left: Expr, right: Expr) -> Parse<Expr> {
        self.node(left.span, ExprKind::Binary(op, left, right))
    }

    fn node(&self, start: Span, kind: ExprKind) -> Parse<Expr> {
        use ExprKind::*;
        let height = 1 + match &kind {
            Name(_) | Bool(_) | Empty(_) | Visited | Stale(_) | StaleKey | Invalid => 0,
            Field(a, _) | Closure(a, _) | ClosureAlong(a, _) | Count(a, ..) => a.height,
            Old(a) | Entry(a) | Not(a) | Some(a) | No(a) => a.height,
            Binary(_, a, b) | Filter(_, a, b) | Forall(_, a, b) | Exists(_, a, b) => {
                a.height.max(b.height)
            }
            And(parts) | Or(parts) => parts.iter().map(|part| part.height).max().unwrap_or(0),
        };
        let span = self.since(start);
        if height > MAX_DEPTH {
            return Err(too_deep(span));
        }
        let kind = Box::new(kind);
        Ok(Expr { kind, span, height })
    }
}

fn too_deep(span: Span) -> Problem {
    let message = format!("this expression is nested more than {MAX_DEPTH} levels deep");
    Problem::new(span, message)
}
