//! SQL's three-valued conditions, as far as they are told apart.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum Condition {
    /// True if empty.
    And(Vec<Condition>),
    /// False if empty.
    Or(Vec<Condition>),
    Not(Box<Condition>),
    IsNull(Operand),
    /// `x IS TRUE`, which is never NULL. A bare `x` is `x = TRUE`.
    IsTrue(Operand),
    Equal(Operand, Operand),
    /// A bind in the list may stand for several values.
    In(Operand, Vec<Operand>),
    InSelect(Operand, Box<Select>),
    /// True, false or NULL. It mentions these columns, and may depend on more.
    Unknown {
        columns: Vec<ColumnRef>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Column(ColumnRef),
    Literal(Literal),
    Bind(Bind),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Text(String),
    /// Some other value, which is not NULL.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bind {
    /// `?` or `$n`, from 0.
    Position(usize),
    /// `:name`.
    Name(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnRef {
    pub table: Option<String>,
    pub name: String,
}

/// `SELECT column FROM table WHERE condition`. A name that `table` lacks is the outer query's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Select {
    pub table: String,
    pub column: String,
    pub condition: Option<Condition>,
}

impl Condition {
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// The names of the columns that it mentions outside subqueries, each once.
    pub fn columns(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.clone().visit_columns(&mut |column| {
            if !names.contains(&column.name) {
                names.push(column.name.clone());
            }
        });
        names
    }

    pub(super) fn visit_columns(&mut self, visit: &mut impl FnMut(&mut ColumnRef)) {
        let mut operand = |operand: &mut Operand| {
            if let Operand::Column(column) = operand {
                visit(column);
            }
        };
        match self {
            Self::And(parts) | Self::Or(parts) => {
                parts.iter_mut().for_each(|part| part.visit_columns(visit));
            }
            Self::Not(inner) => inner.visit_columns(visit),
            Self::IsNull(it) | Self::IsTrue(it) | Self::InSelect(it, _) => operand(it),
            Self::Equal(left, right) => [left, right].into_iter().for_each(operand),
            Self::In(left, list) => std::iter::once(left).chain(list).for_each(operand),
            Self::Unknown { columns } => columns.iter_mut().for_each(visit),
        }
    }
}
