//! Random schemas of three tables, and random changes to their rows.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

pub const TABLES: [&str; 3] = ["ants", "bees", "cows"];

/// Besides `id`, `x_id` and `y_id`: each one's name, type and values.
const SCALARS: [(&str, &str, [&str; 3]); 5] = [
    ("v", "int", ["1", "1", "2"]),
    ("w", "int", ["1", "2", "2"]),
    ("flag", "boolean", ["true", "true", "false"]),
    ("mood", "NS.mood", ["'sad'", "'glad'", "'mad'"]),
    ("tag", "varchar(9)", ["'red'", "'blue'", "'RED'"]),
];

/// Conditions that the language can say of any table.
const EXACT: [&str; 13] = [
    "v IS NULL",
    "x_id IS NOT NULL",
    "v = w",
    "v <> w",
    "v IS DISTINCT FROM w",
    "flag IS TRUE",
    "flag IS NOT TRUE",
    "mood = 'sad'",
    "mood <> 'glad'",
    "mood IN ('sad', 'mad')",
    "mood NOT IN ('glad', 'mad')",
    "(mood = 'sad') = (y_id IS NULL)",
    "num_nonnulls(x_id, y_id, w) = 1",
];
const INEXACT: [&str; 11] = [
    "v > 1",
    "flag",
    "flag = false",
    "flag IS NULL",
    "flag IS FALSE",
    "tag = 'red'",
    "lower(tag) = 'red'",
    "mood IN ('sad', NULL)",
    "x_id <> id",
    "x_id = y_id",
    "x_id <> v",
];

pub struct Schema {
    pub name: String,
    pub sql: String,
    /// The spec is to refuse every row that the database refuses.
    pub is_exact: bool,
    /// A delete may change rows in a way that the spec leaves out.
    pub has_hidden_writes: bool,
}

struct Draft<'a> {
    random: &'a mut Pcg64,
    schema: Schema,
}

pub fn schema(random: &mut Pcg64, name: String) -> Schema {
    let sql =
        format!("CREATE SCHEMA {name};\nCREATE TYPE NS.mood AS ENUM ('sad', 'glad', 'mad');\n");
    let is_exact = random.random_bool(0.5);
    let mut draft = Draft {
        random,
        schema: Schema {
            name,
            sql,
            is_exact,
            has_hidden_writes: false,
        },
    };
    (0..TABLES.len()).for_each(|position| draft.table(position));
    let mut schema = draft.schema;
    schema.sql = schema.sql.replace("NS", &schema.name);
    schema
}

impl Draft<'_> {
    fn pick<'t>(&mut self, options: &[&'t str]) -> &'t str {
        options.choose(self.random).unwrap()
    }

    fn sometimes<'t>(&mut self, chance: f64, text: &'t str) -> &'t str {
        if self.random.random_bool(chance) {
            text
        } else {
            ""
        }
    }

    fn loosely(&mut self, chance: f64) -> bool {
        !self.schema.is_exact && self.random.random_bool(chance)
    }

    fn table(&mut self, position: usize) {
        let mut parts = vec!["id int PRIMARY KEY".to_owned(), "UNIQUE (id, v)".to_owned()];
        if position > 0 && self.random.random_bool(0.15) {
            parts.push(format!(
                "FOREIGN KEY (id) REFERENCES NS.ants {}",
                self.pick(&["", "ON DELETE CASCADE"])
            ));
        }
        let v_is_required = self.random.random_bool(0.4);
        for (name, ty, _) in SCALARS {
            let is_required = if name == "v" {
                v_is_required
            } else {
                self.random.random_bool(0.25)
            };
            parts.push(format!(
                "{name} {ty} {}",
                if is_required { "NOT NULL" } else { "" }
            ));
        }
        for link in ["x_id", "y_id"] {
            parts.push(format!("{link} int {}", self.sometimes(0.1, "NOT NULL")));
            parts.push(self.foreign_key(link, position, v_is_required));
        }
        if position == 0 {
            parts.push("UNIQUE (v, w)".to_owned());
        } else if self.random.random_bool(0.15) {
            let cascades = self.loosely(0.3);
            self.schema.has_hidden_writes |= cascades;
            let action = if cascades { "ON DELETE CASCADE" } else { "" };
            parts.push(format!(
                "FOREIGN KEY (v, w) REFERENCES NS.ants (v, w) {action}"
            ));
        }
        if self.random.random_bool(0.3) {
            parts.push("CHECK (tag IN ('red', 'blue'))".to_owned());
        }
        if self.random.random_bool(0.5) {
            parts.push(format!(
                "CHECK ({} OR {})",
                self.condition(1),
                self.condition(1)
            ));
        }
        let table = TABLES[position];
        self.schema.sql += &format!("CREATE TABLE NS.{table} ({});\n", parts.join(", "));
        for _ in 0..self.random.random_range(0..3) {
            self.unique_index(table);
        }
    }

    fn foreign_key(&mut self, link: &str, position: usize, v_is_required: bool) -> String {
        let target = self.pick(&TABLES[..=position]);
        let action = self.pick(&[
            "CASCADE",
            "CASCADE",
            "SET NULL",
            "SET DEFAULT",
            "RESTRICT",
            "NO ACTION",
        ]);
        let timing = self.sometimes(0.2, "DEFERRABLE INITIALLY DEFERRED");
        let can_be_link = v_is_required && !action.starts_with("SET");
        if self.random.random_bool(0.25) && (can_be_link || self.loosely(0.5)) {
            self.schema.has_hidden_writes |=
                !can_be_link && !["RESTRICT", "NO ACTION"].contains(&action);
            return format!(
                "FOREIGN KEY ({link}, v) REFERENCES NS.{target} (id, v) ON DELETE {action} {timing}"
            );
        }
        format!("FOREIGN KEY ({link}) REFERENCES NS.{target} ON DELETE {action} {timing}")
    }

    fn unique_index(&mut self, table: &str) {
        let mut keys = Vec::new();
        for _ in 0..self.random.random_range(1..3) {
            keys.push(match self.loosely(0.5) {
                true => self.pick(&[
                    "flag",
                    "lower(tag)",
                    "coalesce(v, 1)",
                    "nullif(w, 2)",
                    "(CASE WHEN flag THEN v END)",
                ]),
                false => self.pick(&["x_id", "y_id", "v", "w", "mood", "tag"]),
            });
        }
        let nulls = self.sometimes(0.2, "NULLS NOT DISTINCT");
        let filter = format!("WHERE {}", self.condition(1));
        let filter = self.sometimes(0.6, &filter);
        self.schema.sql += &format!(
            "CREATE UNIQUE INDEX ON NS.{table} ({}) {nulls} {filter};\n",
            keys.join(", ")
        );
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.random.random_range(0..if depth == 0 { 1 } else { 5 }) {
            2 => format!("NOT ({})", self.condition(depth - 1)),
            3 => format!(
                "({} AND {})",
                self.condition(depth - 1),
                self.condition(depth - 1)
            ),
            4 => format!(
                "({} OR {})",
                self.condition(depth - 1),
                self.condition(depth - 1)
            ),
            _ if self.loosely(0.6) => self.pick(&INEXACT).to_owned(),
            _ => self.pick(&EXACT).to_owned(),
        }
    }
}

/// The values of a row, in the order of its columns.
pub fn row(random: &mut Pcg64) -> String {
    let mut values = vec![random.random_range(1..=4).to_string()];
    let scalars = SCALARS.iter().map(|(_, _, values)| (values, 0.2));
    for (options, nulls) in scalars.chain([(&["1", "2", "3"], 0.45); 2]) {
        let value = options
            .choose(random)
            .filter(|_| !random.random_bool(nulls));
        values.push((*value.unwrap_or(&"NULL")).to_owned());
    }
    values.join(", ")
}
