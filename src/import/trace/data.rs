//! Strings, numbers and ids as a program holds them, and what they are to the store.

use super::{Op, Read, Sort, Term, Trace};
use crate::import::ruby::{Sym, sym};
use crate::model::EntityId;

/// Something that may be asked about data. The same question always gets the same answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    IsNil,
    IsFalse,
    IsBlank,
    /// A method that answers yes or no.
    Method(Sym),
}

/// Whether a parameter is called `id`, `ids` or `something_id`, say.
pub fn names_ids(path: &str) -> bool {
    matches!(path.rsplit(['.', '_']).next(), Some("id" | "ids"))
}

impl Trace {
    pub fn literal(&mut self, text: Sym) -> Term {
        self.node(Op::Literal(text), Sort::Data, &[])
    }

    pub fn data(&mut self, op: Op, args: &[Term]) -> Term {
        self.node(op, Sort::Data, args)
    }

    /// Data that is unknown, but not blank.
    pub fn unknown_text(&mut self) -> Term {
        let parts = [self.literal(sym("?")), self.unknown(Sort::Data)];
        self.data(Op::Joined, &parts)
    }

    /// A number or a time as text, which is never blank.
    pub fn written_out(&mut self, number: Term) -> Term {
        match self.ask(Question::IsBlank, &[number]) {
            Term::FALSE => number,
            _ => self.data(Op::Number, &[number]),
        }
    }

    pub fn ask(&mut self, question: Question, args: &[Term]) -> Term {
        let op = Op::Ask(question);
        match (question, self.op(args[0])) {
            (_, Op::Ite) => self.settle(op, Sort::Bool, args, |this| {
                let sides = this.across(args[0], |this, side| {
                    this.ask(question, &[&[side], &args[1..]].concat())
                });
                sides.unwrap_or(Term::FALSE)
            }),
            (Question::Method(_), _) => self.node(op, Sort::Bool, args),
            (Question::IsFalse, Op::Param(path)) if path.is("") || names_ids(&path.text()) => {
                Term::FALSE
            }
            (Question::IsBlank, Op::Literal(text)) => Term::truth(text.text().trim().is_empty()),
            (Question::IsBlank, Op::Tidied(_)) => self.ask(question, &[self.args(args[0])[0]]),
            (Question::IsBlank, Op::Joined) => {
                let parts = self.args(args[0]).to_vec();
                let blanks: Vec<_> = parts
                    .into_iter()
                    .map(|part| self.ask(question, &[part]))
                    .collect();
                self.all(&blanks)
            }
            (
                _,
                Op::Key
                | Op::Stored
                | Op::Size
                | Op::Positive
                | Op::Number
                | Op::Literal(_)
                | Op::Joined
                | Op::Tidied(_),
            ) => Term::FALSE,
            _ => self.node(op, Sort::Bool, args),
        }
    }

    /// What a `value` field holds for data that is not blank.
    pub fn as_value(&mut self, data: Term) -> Term {
        match self.op(data) {
            Op::Stored => self.args(data)[0],
            _ => self.settle(Op::AsValue, Sort::Value, &[data], |this| {
                let sides = this.across(data, Self::as_value);
                sides.unwrap_or_else(|| this.node(Op::AsValue, Sort::Value, &[data]))
            }),
        }
    }

    /// The row of an entity's table that has this id, if any.
    pub fn as_row(&mut self, entity: EntityId, moment: Term, id: Term) -> Term {
        let entity = self.tables.root(entity);
        let sort = self.rows_sort(&[entity], true);
        self.settle(Op::AsRow(entity), sort, &[moment, id], |this| {
            if let Some(sides) = this.across(id, |this, side| this.as_row(entity, moment, side)) {
                return sides;
            }
            match this.op(id) {
                Op::Input(_) | Op::Hole(_) => this.node(Op::AsRow(entity), sort, &[moment, id]),
                Op::Number => this.as_row(entity, moment, this.args(id)[0]),
                Op::Param(_) => this.node(Op::Named(entity), sort, &[id]),
                Op::Key => {
                    let row = this.args(id)[0];
                    let own = this.only(row, &[entity]);
                    let foreign = this.difference(row, own);
                    if own == row {
                        return own;
                    }
                    // The id of a row of another table may be anybody's.
                    let other = this.arbitrary(sort, id, moment);
                    let is_foreign = match own {
                        Term::EMPTY => Term::TRUE,
                        _ => this.read(Read::Some, moment, &[foreign]),
                    };
                    this.ite(is_foreign, other, own)
                }
                _ => this.arbitrary(sort, id, moment),
            }
        })
    }

    /// The rows that data names, which is one row's id or a list of any.
    pub fn any_with(&mut self, one: Term, entity: EntityId, id: Term) -> Term {
        let moment = if matches!(self.op(id), Op::Param(_)) {
            self.moment(0)
        } else {
            self.now()
        };
        let (sort, seed) = (
            self.rows_sort(&[self.tables.root(entity)], false),
            self.data(Op::Positive, &[id]),
        );
        let others = self.arbitrary(sort, seed, moment);
        self.union(&[one, others])
    }
}
