//! The types of columns: those of SQL, and the enums and domains that a schema declares.

use super::apply::Edit;
use super::{Column, ColumnKind, ColumnType, Default, Literal, Schema};

#[derive(Clone, Debug)]
pub(super) struct UserType {
    kind: ColumnKind,
    is_domain: bool,
}

/// The kind of a type as PostgreSQL, MySQL or SQLite spells it.
pub fn builtin_kind(spelling: &str) -> ColumnKind {
    let spelling = spelling.to_lowercase();
    if spelling.ends_with(']') || spelling.split(' ').any(|word| word == "array") {
        return ColumnKind::Other;
    }
    match spelling.split([' ', '(']).next().unwrap_or_default() {
        "boolean" | "bool" => ColumnKind::Boolean,
        "tinyint" if spelling == "tinyint(1)" => ColumnKind::Boolean,
        "integer" | "int" | "bigint" | "smallint" | "mediumint" | "tinyint" | "int2" | "int4"
        | "int8" | "serial" | "bigserial" | "smallserial" | "serial2" | "serial4" | "serial8" => {
            ColumnKind::Integer
        }
        "numeric" | "decimal" | "dec" | "float" | "float4" | "float8" | "real" | "double"
        | "money" => ColumnKind::Number,
        "text" | "varchar" | "char" | "character" | "bpchar" | "nvarchar" | "nchar" | "citext"
        | "tinytext" | "mediumtext" | "longtext" | "clob" => ColumnKind::Text,
        "date" | "time" | "timetz" | "timestamp" | "timestamptz" | "datetime" => ColumnKind::Time,
        "uuid" => ColumnKind::Uuid,
        _ => ColumnKind::Other,
    }
}

impl Schema {
    /// With the name of the type, if the schema declares it.
    pub(super) fn resolve(&self, column_type: &ColumnType) -> (ColumnKind, Option<String>) {
        match column_type {
            ColumnType::Named(name) => match self.types.get(name) {
                Some(declared) => (declared.kind.clone(), Some(name.clone())),
                None => (builtin_kind(name), None),
            },
            ColumnType::Enum(values) => (ColumnKind::Enum(values.clone()), None),
            ColumnType::Unknown => (ColumnKind::Other, None),
        }
    }

    fn columns_of_type(&mut self, name: &str) -> impl Iterator<Item = &mut Column> {
        let columns = self
            .tables
            .values_mut()
            .flat_map(|table| &mut table.columns);
        columns.filter(move |column| column.user_type.as_deref() == Some(name))
    }
}

impl Edit<'_> {
    pub fn create_enum(&mut self, name: String, values: Vec<String>) {
        // Declaring one again fails or does nothing, so it has the values of either.
        if self.schema.types.contains_key(&name) {
            return values
                .iter()
                .for_each(|value| self.add_enum_value(&name, value, None));
        }
        let kind = ColumnKind::Enum(values);
        self.schema.types.insert(
            name,
            UserType {
                kind,
                is_domain: false,
            },
        );
    }

    pub fn add_enum_value(&mut self, name: &str, value: &str, replaces: Option<&str>) {
        let is_certain = self.is_certain;
        let declared = self.schema.types.get_mut(name).map(|it| &mut it.kind);
        let Some(ColumnKind::Enum(values)) = declared else {
            return;
        };
        values.retain(|old| !is_certain || Some(old.as_str()) != replaces);
        if !values.iter().any(|old| old == value) {
            values.push(value.to_owned());
        }
        let kind = ColumnKind::Enum(values.clone());
        let stale = replaces.map(|old| Default::Literal(Literal::Text(old.to_owned())));
        for column in self.schema.columns_of_type(name) {
            column.kind = kind.clone();
            if stale.is_some() && column.default == stale {
                column.default = Some(Default::Computed);
            }
        }
        if replaces.is_some() {
            self.doubt_conditions_on(name);
        }
    }

    /// Conditions may spell a value that has been renamed.
    fn doubt_conditions_on(&mut self, name: &str) {
        self.is_certain = false;
        for (table, column) in self.uses(name) {
            self.remove_checks(&table, |check| check.condition.columns().contains(&column));
            self.remove_unique_indexes(&table, |index| {
                index
                    .condition
                    .iter()
                    .any(|it| it.columns().contains(&column))
            });
        }
    }

    pub fn create_domain(&mut self, name: String, base: &ColumnType) {
        let kind = match self.schema.resolve(base).0 {
            // It would not follow the values that the enum gains.
            ColumnKind::Enum(_) => ColumnKind::Other,
            kind => kind,
        };
        self.schema.types.insert(
            name,
            UserType {
                kind,
                is_domain: true,
            },
        );
    }

    /// Whether the type is a domain, whose checks and default are then a gap.
    pub fn note_domain(&mut self, table: &str, user_type: &Option<String>) -> bool {
        let is_domain =
            |name: &&String| self.schema.types.get(*name).is_some_and(|it| it.is_domain);
        let Some(name) = user_type.as_ref().filter(is_domain) else {
            return false;
        };
        self.gap(
            Some(table),
            format!("the rules of the domain `{name}`"),
            false,
        );
        true
    }

    pub fn rename_type(&mut self, old: &str, new: String) {
        let declared = self
            .schema
            .types
            .shift_remove(old)
            .filter(|_| self.is_certain);
        for column in self.schema.columns_of_type(old) {
            column.user_type = declared.is_some().then(|| new.clone());
            if declared.is_none() {
                column.kind = ColumnKind::Other;
            }
        }
        self.schema
            .types
            .extend(declared.map(|declared| (new, declared)));
    }

    pub fn drop_type(&mut self, name: &str) {
        for (table, column) in self.uses(name) {
            self.remove_column(&table, &column);
        }
        if self.is_certain {
            self.schema.types.shift_remove(name);
        }
    }

    /// The table and the name of each column of this type.
    fn uses(&self, name: &str) -> Vec<(String, String)> {
        (self.schema.tables.values())
            .flat_map(|table| table.columns.iter().map(move |column| (table, column)))
            .filter(|(_, column)| column.user_type.as_deref() == Some(name))
            .map(|(table, column)| (table.name.clone(), column.name.clone()))
            .collect()
    }
}
