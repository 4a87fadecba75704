//! What a statement does to rows.

use sqlparser::ast::{
    self, Assignment, AssignmentTarget, CascadeOption, Expr, FromTable, OnConflictAction, OnInsert,
    SetExpr, SqliteOnConflict, TableObject,
};

use super::operand::{Scope, bare};
use super::tokens::Tokens;
use super::{effects, names};
use crate::import::schema::{Condition, Operand};

/// Those that change no row, and no rule.
const IDLE: [&str; 2] = [
    "SHOW|LOCK|ANALYZE|VACUUM|REINDEX|NOTIFY|LISTEN|UNLISTEN",
    "OPTIMIZE TABLE",
];
const IDLE_SETTINGS: &str =
    "statement_timeout|lock_timeout|work_mem|timezone|time|transaction|names|application_name";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// It can't write.
    Read,
    Delete {
        table: String,
        condition: Option<Condition>,
    },
    Update {
        table: String,
        assignments: Vec<(String, Operand)>,
        condition: Option<Condition>,
    },
    Insert {
        table: String,
        /// If it names none, a row's values are for the table's first columns.
        columns: Vec<String>,
        /// `None` if they come from a query.
        rows: Option<Vec<Vec<Operand>>>,
        on_conflict: OnConflict,
    },
    Truncate {
        tables: Vec<String>,
        cascades: bool,
    },
    Other {
        /// Those that it may write, if that is known.
        tables: Option<Vec<String>>,
    },
}

/// A statement that names the index it expects a conflict on still fails on any other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OnConflict {
    Fail,
    Skip,
    /// The row that was to be inserted is the table `excluded`.
    Update(Vec<(String, Operand)>),
}

/// `None` if it doesn't parse.
pub fn read(mut tokens: Tokens, reading_functions: &[String]) -> Option<Statement> {
    let is_idle_setting = ["SET", "SET LOCAL|SESSION"]
        .iter()
        .any(|set| tokens.is(&format!("{set} {IDLE_SETTINGS}")));
    if is_idle_setting || IDLE.iter().any(|phrase| tokens.is(phrase)) {
        return Some(Statement::Read);
    }
    if tokens.eat("REFRESH MATERIALIZED VIEW") {
        tokens.eat("CONCURRENTLY");
        let tables = Some(vec![names::object(&tokens.name().ok()?)]);
        return Some(Statement::Other { tables });
    }
    let parsed = tokens.parse(|parser| parser.parse_statement()).ok()?;
    if let ast::Statement::Truncate(truncate) = &parsed
        && truncate.partitions.is_none()
    {
        return Some(Statement::Truncate {
            tables: truncate
                .table_names
                .iter()
                .map(|it| names::object(&it.name))
                .collect(),
            cascades: truncate.cascade == Some(CascadeOption::Cascade),
        });
    }
    let Some(writes) = effects::writes(&parsed, reading_functions) else {
        return Some(Statement::Other { tables: None });
    };
    let exact = match (&parsed, writes.statements) {
        (_, 0) => Some(Statement::Read),
        (ast::Statement::Delete(it), 1) => delete(it),
        (ast::Statement::Update(it), 1) => update(it),
        (ast::Statement::Insert(it), 1) => insert(it),
        _ => None,
    };
    Some(exact.unwrap_or(Statement::Other {
        tables: Some(writes.tables),
    }))
}

/// Which of a table's rows a statement takes.
fn filter(
    scope: &Scope,
    selection: &Option<Expr>,
    is_joined: bool,
    is_limited: bool,
) -> Option<Condition> {
    let unknown = Condition::Unknown {
        columns: Vec::new(),
    };
    match selection.as_ref().map(|it| scope.condition(it)) {
        _ if is_joined => Some(unknown),
        Some(condition) if is_limited => Some(Condition::And(vec![condition, unknown])),
        None if is_limited => Some(unknown),
        exact => exact,
    }
}

fn delete(delete: &ast::Delete) -> Option<Statement> {
    let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
    let ([from], []) = (from.as_slice(), delete.tables.as_slice()) else {
        return None;
    };
    let scope = Scope::of(from)?;
    let table = scope.table()?;
    // In MySQL, what is deleted from can be an alias that `USING` gives.
    let joined = delete.using.iter().flatten();
    let relations = joined.flat_map(|it| {
        it.joins
            .iter()
            .map(|join| &join.relation)
            .chain([&it.relation])
    });
    for relation in relations {
        if matches!(relation, ast::TableFactor::Table { alias: Some(alias), .. } if names::folded(&alias.name) == *table)
        {
            return None;
        }
    }
    Some(Statement::Delete {
        table: table.clone(),
        condition: filter(
            &scope,
            &delete.selection,
            delete.using.is_some(),
            delete.limit.is_some(),
        ),
    })
}

fn update(update: &ast::Update) -> Option<Statement> {
    let scope = Scope::of(&update.table).filter(|_| update.or.is_none())?;
    let mut assignments = assignments(&update.assignments, &scope)?;
    let is_joined = update.from.is_some();
    for (_, value) in &mut assignments {
        if is_joined && matches!(value, Operand::Column(column) if column.table.is_none()) {
            *value = Operand::Unknown;
        }
    }
    Some(Statement::Update {
        table: scope.table()?.clone(),
        assignments,
        condition: filter(&scope, &update.selection, is_joined, update.limit.is_some()),
    })
}

pub fn assignments(list: &[Assignment], scope: &Scope) -> Option<Vec<(String, Operand)>> {
    let mut done: Vec<(String, Operand)> = Vec::new();
    for Assignment { target, value } in list {
        let pairs = match (target, bare(value)) {
            (AssignmentTarget::ColumnName(name), _) => vec![(name, scope.operand(value))],
            (AssignmentTarget::Tuple(names), Expr::Tuple(values))
                if names.len() == values.len() =>
            {
                names
                    .iter()
                    .zip(values.iter().map(|it| scope.operand(it)))
                    .collect()
            }
            (AssignmentTarget::Tuple(names), _) => {
                names.iter().map(|it| (it, Operand::Unknown)).collect()
            }
        };
        for (name, operand) in pairs {
            // MySQL reads the value that has just been assigned, and others the old one.
            let is_ambiguous = matches!(&operand, Operand::Column(column)
                if column.table.as_deref() != Some("excluded") && done.iter().any(|(name, _)| *name == column.name));
            done.push((
                names::last(name)?,
                if is_ambiguous {
                    Operand::Unknown
                } else {
                    operand
                },
            ));
        }
    }
    Some(done)
}

fn insert(insert: &ast::Insert) -> Option<Statement> {
    let TableObject::TableName(table) = &insert.table else {
        return None;
    };
    if insert.replace_into || !insert.assignments.is_empty() {
        return None;
    }
    let on_conflict = match (&insert.on, insert.or) {
        (None, Some(SqliteOnConflict::Ignore)) => OnConflict::Skip,
        (_, Some(_)) => return None,
        (None, None) if insert.ignore => OnConflict::Skip,
        (None, None) => OnConflict::Fail,
        (Some(on), None) => on_conflict(on)?,
    };
    let value = |expr| match Scope::Open.operand(expr) {
        Operand::Column(_) => Operand::Unknown,
        other => other,
    };
    let rows = match insert.source.as_deref() {
        None => Some(vec![Vec::new()]),
        Some(ast::Query {
            body,
            limit_clause: None,
            fetch: None,
            ..
        }) => match &**body {
            SetExpr::Values(values) => Some(
                values
                    .rows
                    .iter()
                    .map(|row| row.content.iter().map(value).collect())
                    .collect(),
            ),
            _ => None,
        },
        Some(_) => None,
    };
    Some(Statement::Insert {
        table: names::object(table),
        columns: insert
            .columns
            .iter()
            .map(names::last)
            .collect::<Option<_>>()?,
        rows,
        on_conflict,
    })
}

fn on_conflict(on: &OnInsert) -> Option<OnConflict> {
    let list = match on {
        OnInsert::DuplicateKeyUpdate(list) => list,
        OnInsert::OnConflict(conflict) => match &conflict.action {
            OnConflictAction::DoNothing => return Some(OnConflict::Skip),
            OnConflictAction::DoUpdate(update) if update.selection.is_none() => &update.assignments,
            OnConflictAction::DoUpdate(_) => return None,
        },
        _ => return None,
    };
    assignments(list, &Scope::Open).map(OnConflict::Update)
}
