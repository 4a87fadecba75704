//! Which tables a statement may write, in any of its parts.

use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, ObjectName, TableFactor, Visit, Visitor};

use super::names;

/// Built-in functions that change no row.
const HARMLESS: &str = "abs acos age array array_agg array_append array_cat array_length \
    array_position array_remove array_to_json array_to_string ascii asin atan atan2 avg bit_and bit_or bool_and \
    bool_or btrim cardinality ceil ceiling char_length chr clock_timestamp coalesce concat concat_ws \
    convert_tz cos count cume_dist curdate current_catalog current_database current_date \
    current_schema current_setting current_time current_timestamp current_user currval database date \
    date_add date_format date_part date_sub date_trunc datediff datetime day decode degrees dense_rank \
    encode every exp field find_in_set first_value floor format from_unixtime gen_random_uuid \
    generate_series get_lock greatest group_concat hashtext hex hour if ifnull iif initcap instr isnull \
    json json_agg json_array json_array_elements json_array_length json_build_array json_build_object \
    json_each json_extract json_group_array json_object json_object_agg json_set json_unquote \
    jsonb_agg jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array \
    jsonb_build_object jsonb_each jsonb_each_text jsonb_object_agg jsonb_set jsonb_typeof julianday \
    lag last_insert_id last_insert_rowid last_value lastval lead least left length ln localtime \
    localtimestamp locate log log10 lower lpad ltrim make_date make_interval max md5 min mod month \
    nextval now ntile nullif num_nonnulls num_nulls octet_length percent_rank percentile_cont \
    percentile_disc pg_advisory_lock pg_advisory_unlock pg_advisory_xact_lock pg_backend_pid \
    pg_database_size pg_get_serial_sequence pg_relation_size pg_size_pretty pg_sleep \
    pg_total_relation_size pg_try_advisory_lock pg_try_advisory_xact_lock pi plainto_tsquery pow power \
    printf quote radians rand random rank regexp_match regexp_matches regexp_replace release_lock \
    repeat replace reverse right round row row_number row_to_json rpad rtrim session_user setval \
    setweight sha1 sha2 sha256 sign sin split_part sqlite_version sqrt statement_timestamp stddev \
    strftime string_agg string_to_array strpos substr substring_index sum tan time timestampdiff \
    timezone to_char to_date to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector total \
    translate trunc ts_headline ts_rank ts_rank_cd typeof unhex unix_timestamp unixepoch unnest upper \
    user utc_timestamp uuid uuid_generate_v4 values variance version websearch_to_tsquery week year";

#[derive(Default)]
pub struct Writes<'a> {
    reading_functions: &'a [String],
    /// How many statements write: it, and those inside it.
    pub statements: usize,
    /// Every table that these name.
    pub tables: Vec<String>,
}

/// `None` if it may write anything.
pub fn writes<'a>(
    statement: &ast::Statement,
    reading_functions: &'a [String],
) -> Option<Writes<'a>> {
    let mut writes = Writes {
        reading_functions,
        ..Writes::default()
    };
    statement.visit(&mut writes).is_continue().then_some(writes)
}

fn go_on_if(is_understood: bool) -> ControlFlow<()> {
    if is_understood {
        ControlFlow::Continue(())
    } else {
        ControlFlow::Break(())
    }
}

impl Writes<'_> {
    fn is_harmless(&self, function: &ObjectName) -> bool {
        let name = names::object(function);
        HARMLESS.split(' ').any(|it| it == name) || self.reading_functions.contains(&name)
    }
}

impl Visitor for Writes<'_> {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &ast::Statement) -> ControlFlow<()> {
        use ast::Statement::{Delete, Explain, Insert, Merge, Query, Update};
        if !matches!(statement, Insert(_) | Update(_) | Delete(_) | Merge(_)) {
            return go_on_if(matches!(statement, Query(_) | Explain { .. }));
        }
        self.statements += 1;
        ast::visit_relations(statement, |name| {
            let name = names::object(name);
            if !self.tables.contains(&name) {
                self.tables.push(name);
            }
            ControlFlow::Continue(())
        })
    }

    fn pre_visit_select(&mut self, select: &ast::Select) -> ControlFlow<()> {
        go_on_if(select.into.is_none())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        go_on_if(match factor {
            TableFactor::Table {
                name,
                args: Some(_),
                ..
            }
            | TableFactor::Function { name, .. } => self.is_harmless(name),
            _ => true,
        })
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        go_on_if(!matches!(expr, Expr::Function(function) if !self.is_harmless(&function.name)))
    }
}
