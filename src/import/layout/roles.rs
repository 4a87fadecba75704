//! What Rails does with a file, going by its path.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// `config/application.rb`
    Application,
    /// `config/environments/production.rb`
    Environment,
    /// A plugin's `init.rb` is one too.
    Initializer,
    Routes,
    /// Under `config/routes`, for `draw` to read.
    RoutesPart,
    /// Under `app`.
    Code,
    /// Under `lib`. It is loaded only if something names or requires it.
    Library,
    /// Where generators keep theirs. It is code only if it has the constant that its path names,
    /// or is required by name.
    Sample,
    Task,
    Template,
    Schema,
    Structure,
    Migration,
    /// Ruby that is loaded only if it is required, or its folder is added to the autoload paths.
    Other,
}

/// The folders of a root that hold nothing for the running application to load.
const UNLOADED: [&str; 11] = [
    "test", "spec", "features", "vendor", "tmp", "log", "bin", "script", "public", "doc", "storage",
];

/// Whether to pass over an entry with all that is in it. `parts` lead to it from its root.
pub fn is_skipped(parts: &[&str]) -> bool {
    match parts {
        [.., name] if name.starts_with('.') || *name == "node_modules" => true,
        [name] => UNLOADED.contains(name),
        ["db", name] => !(is_migrations(name) || name.ends_with(".rb") || name.ends_with(".sql")),
        _ => false,
    }
}

/// Whether it holds files to copy or to serve, which may only look like a gem.
pub fn holds_samples(parts: &[&str]) -> bool {
    matches!(
        parts,
        ["app", "assets" | "javascript" | "views", ..]
            | ["lib", "generators" | "templates" | "assets", ..]
    )
}

fn is_migrations(folder: &str) -> bool {
    folder == "migrate" || folder.ends_with("_migrate")
}

/// `parts` lead to the file from its root. `is_main` says that this is the application's own.
pub fn role(parts: &[&str], is_main: bool) -> Option<Role> {
    let name = parts.last()?;
    let is_named = |end: &str| {
        let start = name.strip_suffix(end);
        is_main && start.is_some_and(|start| start.is_empty() || start.ends_with('_'))
    };
    Some(match parts {
        ["app", "views", _, ..] => Role::Template,
        ["db", _] if is_named("schema.rb") => Role::Schema,
        [
            "db",
            "schema_sqlite.rb" | "schema_mysql.rb" | "schema_postgresql.rb",
        ] if is_main => Role::Schema,
        ["db", _] if is_named("structure.sql") => Role::Structure,
        _ if name.ends_with(".rake") && !holds_samples(parts) => Role::Task,
        _ if !name.ends_with(".rb") => return None,
        ["db", folder, _, ..] if is_migrations(folder) => Role::Migration,
        ["db", ..] => return None,
        ["config", "application.rb"] if is_main => Role::Application,
        ["config", "environments", "production.rb"] => Role::Environment,
        ["config", "initializers", ..] => Role::Initializer,
        ["init.rb"] if !is_main => Role::Initializer,
        ["config", "routes.rb"] => Role::Routes,
        ["config", "routes", ..] => Role::RoutesPart,
        ["lib", ..] if holds_samples(parts) => Role::Sample,
        ["generators", ..] if !is_main => Role::Sample,
        _ if holds_samples(parts) => return None,
        ["app", ..] => Role::Code,
        ["lib", "tasks", ..] => Role::Task,
        ["lib", ..] => Role::Library,
        _ => Role::Other,
    })
}
