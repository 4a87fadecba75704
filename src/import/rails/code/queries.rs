//! Relations: which rows a query can give.

use super::attributes::Attribute;
use super::branch::Test;
use super::choices::{Finding, UNKNOWN_QUERY};
use super::plain::ITERATORS;
use super::records::enum_label;
use super::translator::Translator;
use super::value::{Arguments, REST, Relation, Value};
use crate::import::rails::app::{ColumnKind, ModelId};
use crate::import::ruby::Routine;
use crate::import::spec::{Expr, Op};

const SAME_ROWS: [&str; 23] = [
    "all",
    "includes",
    "preload",
    "eager_load",
    "references",
    "order",
    "reorder",
    "reverse_order",
    "distinct",
    "uniq",
    "readonly",
    "lock",
    "reload",
    "reset",
    "left_joins",
    "left_outer_joins",
    "unscoped",
    "sort",
    "reverse",
    "compact",
    "flatten",
    "dup",
    "strict_loading",
];
const FEWER_ROWS: [&str; 17] = [
    "joins",
    "limit",
    "offset",
    "group",
    "having",
    "merge",
    "page",
    "per",
    "paginate",
    "missing",
    "associated",
    "excluding",
    "without",
    "-",
    "&",
    "accessible_by",
    "tagged_with",
];
const OTHER_ROWS: [&str; 6] = ["or", "unscope", "rewhere", "except", "from", "find_by_sql"];

impl Translator<'_> {
    pub fn all_rows(&mut self, model: ModelId, is_scoped: bool) -> Relation {
        let all = Relation::of(vec![model], self.table(&[model]));
        if is_scoped {
            self.default_scoped(all)
        } else {
            all
        }
    }

    pub fn default_scoped(&mut self, rows: Relation) -> Relation {
        let scopes = rows
            .models
            .first()
            .map(|&model| &self.app.model(model).default_scopes);
        let scopes = scopes.into_iter().flatten();
        scopes.fold(rows, |rows, scope| {
            self.scoped(rows, scope, &Arguments::default())
        })
    }

    pub fn scoped(&mut self, rows: Relation, scope: &Routine, arguments: &Arguments) -> Relation {
        let class = rows
            .models
            .first()
            .map_or("", |&model| &*self.app.model(model).class);
        match self.run_on(&Value::Rows(rows.clone()), class, scope, arguments) {
            Value::Rows(scoped)
                if self
                    .narrow(Expr::none(), &scoped.models, &rows.models)
                    .is_some() =>
            {
                Relation {
                    via: scoped.via.or(rows.subset().via),
                    ..scoped
                }
            }
            _ => rows.subset(),
        }
    }

    pub fn has_rows(&mut self, rows: &Relation) -> Value {
        let rows = self.tightened(rows);
        let any = self.freeze("any", rows.set.clone().some());
        match rows.is_exact {
            true => Value::Truth(any),
            false => Value::Truth(any.and(self.decide(Test::Either(Some(UNKNOWN_QUERY))))),
        }
    }

    /// The relation, with each loose condition taken to be about one value.
    pub fn tightened(&mut self, rows: &Relation) -> Relation {
        let mut tight = rows.clone();
        for (name, value) in std::mem::take(&mut tight.loose) {
            let attribute =
                Attribute::find(self.app, &rows.models, &name).unwrap_or(Attribute::LeftOut);
            let value = self.settle(attribute, value);
            tight = self.restrict(tight, Value::Hash(vec![(name, value)]));
        }
        tight
    }

    /// `where`
    pub fn restrict(&mut self, mut rows: Relation, conditions: Value) -> Relation {
        for (name, value) in conditions.into_pairs() {
            let row = self.name("row");
            let attribute = Attribute::find(self.app, &rows.models, &name);
            rows = match (self.matches(&rows.models, &row, &name, &value), attribute) {
                (Some(condition), _) => rows.narrowed(|set| set.filter(&row, condition)),
                (None, Some(Attribute::Column(..) | Attribute::Link(_))) if is_single(&value) => {
                    rows.loose.push((name.clone(), value.clone()));
                    rows.narrowed(|set| set)
                }
                _ => rows.subset(),
            };
            if is_single(&value) && attribute.is_some()
                || name == REST && matches!(value, Value::Permitted(_))
            {
                rows.presets.push((name, value));
            }
        }
        rows
    }

    /// When the row in `var` meets one condition, if that is known.
    pub fn matches(
        &mut self,
        models: &[ModelId],
        var: &str,
        name: &str,
        value: &Value,
    ) -> Option<Expr> {
        if let Value::Array(options) = value {
            let each: Option<Vec<_>> = options
                .iter()
                .map(|option| self.matches(models, var, name, option))
                .collect();
            return Some(each?.into_iter().fold(Expr::Bool(false), Expr::or));
        }
        let (held, targets) = match Attribute::find(self.app, models, name) {
            _ if name == "id" => (Expr::var(var), models),
            Some(Attribute::Link(link)) => {
                (Expr::var(var).field(&link.field), link.targets.as_slice())
            }
            Some(Attribute::Column(column, kind)) => {
                let wanted = match (kind, value) {
                    (ColumnKind::Bool, Value::Truth(truth)) => truth.clone(),
                    (ColumnKind::Bool, _) => return None,
                    (_, Value::Nil | Value::Text(_)) => self.scalar(name, kind, value),
                    (_, Value::Scalar(other, held)) if other == kind => held.clone(),
                    _ => return None,
                };
                return Some(Expr::var(var).field(&column.name).op(Op::Equal, wanted));
            }
            _ => return None,
        };
        match self.key_of(value) {
            Value::Nil => Some(held.some().negated()),
            Value::Key(of, row) => Some(held.op(Op::Equal, self.narrow(row, &of, targets)?.0)),
            Value::Rows(rows) | Value::Keys(rows) if !rows.set.is_none() => {
                let set = self.load(&rows);
                Some(
                    held.op(Op::Intersection, self.narrow(set, &rows.models, targets)?.0)
                        .some(),
                )
            }
            _ => None,
        }
    }

    /// `where.not`, which leaves out rows that hold null too.
    fn exclude(&mut self, rows: Relation, conditions: Value) -> Relation {
        let (pairs, row) = (conditions.into_pairs(), self.name("row"));
        let [(name, value)] = pairs.as_slice() else {
            return rows.subset();
        };
        let is_null = self
            .matches(&rows.models, &row, name, &Value::Nil)
            .unwrap_or(Expr::Bool(false));
        match self.matches(&rows.models, &row, name, value) {
            Some(condition) => {
                rows.narrowed(|set| set.filter(&row, condition.negated().and(is_null.negated())))
            }
            None => rows.subset(),
        }
    }

    /// One of the rows, or nil.
    pub fn first(&mut self, rows: &Relation, raises: bool) -> Value {
        let rows = self.tightened(rows);
        let finding = match rows.is_exact {
            _ if raises && (self.has_nothing_to_keep() || self.context.in_loop) => Finding::Always,
            true => Finding::IfAny,
            false => Finding::Perhaps,
        };
        let found = self.pick_record(&rows.models, rows.set, finding, None);
        if raises {
            let is_missing = self.test(&found).negated();
            self.when(is_missing, Self::raise);
        }
        found
    }

    pub fn relation_method(
        &mut self,
        relation: &Relation,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let (rows, first, raises) = (relation.clone(), arguments.at(0), name.ends_with('!'));
        let model = self.app.model(*rows.models.first()?);
        if let Some(routine) = rows
            .via
            .as_ref()
            .and_then(|via| self.association_of(via)?.extensions.get(name))
        {
            return Some(self.run_on(&Value::Rows(rows), &model.class, routine, arguments));
        }
        if let Some(scope) = model.scopes.get(name) {
            return Some(Value::Rows(self.scoped(rows, scope, arguments)));
        }
        if let Some((column, label)) = enum_label(model, name) {
            return Some(Value::Rows(
                self.restrict(rows, Value::Hash(vec![(column.to_owned(), label)])),
            ));
        }
        if let Some(block) = &arguments.block
            && let Some(value) = self.iterate(&rows, name, block)
        {
            return Some(value);
        }
        let by = |key: &str, value| Value::Hash(vec![(key.to_owned(), value)]);
        Some(match name.trim_end_matches('!') {
            "where" if arguments.values.is_empty() => Value::Rows(rows),
            "where" => Value::Rows(match self.compared_in_sql(&rows, arguments) {
                Some(narrowed) => narrowed,
                None => self.restrict(rows, first),
            }),
            "not" => Value::Rows(self.exclude(rows, first)),
            "none" => Value::Rows(rows.narrowed(|_| Expr::none())),
            "select" => Value::Rows(rows),
            "to_a" | "load" => Value::Rows(Relation::of(rows.models.clone(), self.load(&rows))),
            "+" | "|" => match first {
                Value::Rows(more) if more.models == rows.models => {
                    let both = Expr::union(
                        [&rows, &more]
                            .map(|each| self.load(each))
                            .into_iter()
                            .filter(|set| !set.is_none()),
                    );
                    Value::Rows(Relation::of(rows.models, both))
                }
                _ => Value::Unknown,
            },
            name if SAME_ROWS.contains(&name) => Value::Rows(rows),
            name if FEWER_ROWS.contains(&name) => Value::Rows(rows.subset()),
            name if OTHER_ROWS.contains(&name) => {
                Value::Rows(Relation::of(rows.models.clone(), self.table(&rows.models)).subset())
            }
            "first" | "last" | "take" | "sample" if !arguments.values.is_empty() => {
                Value::Rows(rows.subset())
            }
            "first" | "last" | "take" | "sample" | "sole" => self.first(&rows, raises),
            "second" | "[]" => self.first(&rows.subset(), raises),
            "find" if matches!(first, Value::Array(_) | Value::Keys(_)) => {
                Value::Rows(self.restrict(rows, by("id", first)))
            }
            "find" => {
                let rows = self.restrict(rows, by("id", first));
                self.first(&rows, true)
            }
            "find_by" | "find_sole_by" => {
                let rows = self.restrict(rows, first);
                self.first(&rows, raises)
            }
            name if let Some(columns) = name.strip_prefix("find_by_") => {
                let pairs = columns
                    .split("_and_")
                    .map(str::to_owned)
                    .zip(arguments.values.clone());
                let rows = self.restrict(rows, Value::Hash(pairs.collect()));
                self.first(&rows, raises)
            }
            "exists?" | "any?" | "include?" => {
                let rows = match first {
                    Value::Nil | Value::Hash(_) => self.restrict(rows, first),
                    other => self.restrict(rows, by("id", other)),
                };
                self.has_rows(&rows)
            }
            "empty?" | "none?" => {
                let any = self.has_rows(&rows);
                self.test(&any).negated().value()
            }
            "count" | "size" | "length" if arguments.values.is_empty() => {
                let any = self.has_rows(&rows);
                let any = self.test(&any);
                Value::Count(self.decide(any))
            }
            "ids" => Value::Keys(Relation::of(rows.models.clone(), self.load(&rows))),
            "pluck" if arguments.values.len() == 1 => self.column_of(&rows, first.text()?)?,
            "name" | "to_s" => Value::Text(model.class.clone()),
            // Of the `paper_trail` gem.
            "versions_association_name" => Value::Text("versions".to_owned()),
            "transaction" => self.transaction(arguments),
            _ => return self.collection_method(&rows, name, arguments),
        })
    }

    /// `pluck(:id)`, `map(&:author)` and their like.
    fn column_of(&mut self, rows: &Relation, name: &str) -> Option<Value> {
        let link = match Attribute::find(self.app, &rows.models, name) {
            _ if name == "id" => return self.relation_method(rows, "ids", &Arguments::default()),
            Some(Attribute::Link(link)) => link,
            _ => return None,
        };
        let set = self.load(rows);
        let targets = if set.is_none() {
            set
        } else {
            self.freeze(&link.field, set.field(&link.field))
        };
        let targets = Relation::of(link.targets.clone(), targets);
        Some(if name == link.column {
            Value::Keys(targets)
        } else {
            Value::Rows(targets)
        })
    }

    fn iterate(&mut self, rows: &Relation, name: &str, block: &Value) -> Option<Value> {
        if let ("map" | "collect", Some(column)) = (name, block.text())
            && let Some(value) = self.column_of(rows, column)
        {
            return Some(value);
        }
        if matches!(name, "find_in_batches" | "in_batches" | "each_slice") {
            return Some(self.call_block(block, vec![Value::Rows(rows.clone())]));
        }
        if !ITERATORS.contains(&name) && name != "find" {
            return None;
        }
        self.for_rows(rows, &|this, record| {
            drop(this.call_block(block, vec![record]))
        });
        Some(match name {
            "select" | "filter" | "reject" => Value::Rows(rows.clone().subset()),
            "detect" | "find" => self.first(&rows.clone().subset(), false),
            "each" | "sort_by" => Value::Rows(rows.clone()),
            _ => Value::Unknown,
        })
    }
}

fn is_single(value: &Value) -> bool {
    !matches!(
        value,
        Value::Array(_) | Value::Hash(_) | Value::Rows(_) | Value::Keys(_) | Value::Permitted(_)
    )
}
