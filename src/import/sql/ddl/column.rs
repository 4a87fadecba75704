//! The definition of a column.

use sqlparser::ast::{ColumnOption, ColumnOptionDef, DataType, EnumMember, Expr, TableConstraint};
use sqlparser::tokenizer::Token;

use super::{Read, Reader, constraint};
use crate::import::schema::{
    Change, ColumnKind, ColumnType, Default, NewColumn, Operand, builtin_kind,
};
use crate::import::sql::names;
use crate::import::sql::operand::Scope;
use crate::import::sql::tokens::{Dialect, Tokens};

impl Reader {
    pub(super) fn add_column(&mut self, table: &str, tokens: Tokens) -> Read {
        let simplified = constraint::simplified(tokens, self.is_dump);
        let definition =
            Tokens::new(&simplified.tokens, tokens.dialect).parse(|it| it.parse_column_def())?;
        let spelling = definition.data_type.to_string().to_lowercase();
        let is_serial = ["serial", "bigserial", "smallserial"]
            .contains(&spelling.trim_end_matches(['2', '4', '8']));
        let mut column = NewColumn {
            name: names::folded(&definition.name),
            column_type: self.column_type(&definition.data_type),
            is_not_null: is_serial,
            default: is_serial.then_some(Default::Computed),
            is_generated: false,
        };
        let mut constraints = Vec::new();
        for ColumnOptionDef { name, option } in definition.options {
            match option {
                ColumnOption::NotNull => column.is_not_null = true,
                ColumnOption::Default(value) => column.default = Some(default(&value)),
                ColumnOption::Generated {
                    generation_expr: Some(_),
                    ..
                }
                | ColumnOption::OnUpdate(_) => {
                    column.is_generated = true;
                }
                ColumnOption::Generated { .. } | ColumnOption::Identity(_) => {
                    (column.is_not_null, column.default) = (true, Some(Default::Computed));
                }
                // `AUTO_INCREMENT`.
                ColumnOption::DialectSpecific(words) if words.iter().any(is_counter) => {
                    column.default = Some(Default::Computed);
                }
                ColumnOption::OnConflict(_) => {
                    self.unknown(tokens, Some(table), "ON CONFLICT", true)
                }
                ColumnOption::PrimaryKey(it) => {
                    constraints.push((name, TableConstraint::PrimaryKey(it)))
                }
                ColumnOption::Unique(it) => constraints.push((name, TableConstraint::Unique(it))),
                ColumnOption::ForeignKey(it) => {
                    constraints.push((name, TableConstraint::ForeignKey(it)))
                }
                ColumnOption::Check(it) => constraints.push((name, TableConstraint::Check(it))),
                _ => {}
            }
        }
        let own = column.name.clone();
        self.apply(
            tokens,
            Change::AddColumn {
                table: table.to_owned(),
                column,
            },
        );
        for (name, parsed) in constraints {
            // Most versions of MySQL accept `REFERENCES` here, and do nothing.
            let is_ignored = tokens.dialect == Dialect::MySql
                && matches!(parsed, TableConstraint::ForeignKey(_));
            let site = constraint::Site {
                tokens,
                table,
                column: Some(&own),
                name: name.as_ref().map(names::folded),
                simplified: &simplified,
            };
            self.uncertainly(is_ignored, |reader| reader.add_parsed(&site, &parsed));
        }
        Ok(())
    }

    pub(super) fn parse_type(&self, tokens: Tokens) -> Read<ColumnType> {
        Ok(self.column_type(&tokens.parse(|parser| parser.parse_data_type())?))
    }

    fn column_type(&self, data_type: &DataType) -> ColumnType {
        match data_type {
            DataType::Enum(members, _) => {
                let label = |member: &EnumMember| {
                    let (EnumMember::Name(label) | EnumMember::NamedValue(label, _)) = member;
                    label.clone()
                };
                ColumnType::Enum(members.iter().map(label).collect())
            }
            DataType::Custom(name, _) => {
                let written = names::object(name);
                let is_builtin = builtin_kind(&written) != ColumnKind::Other;
                ColumnType::Named(if is_builtin {
                    written
                } else {
                    self.resolve(name)
                })
            }
            other => ColumnType::Named(other.to_string()),
        }
    }
}

fn is_counter(token: &Token) -> bool {
    token.to_string().to_uppercase().ends_with("INCREMENT")
}

pub(super) fn default(value: &Expr) -> Default {
    match Scope::Open.operand(value) {
        Operand::Literal(literal) => Default::Literal(literal),
        _ => Default::Computed,
    }
}
