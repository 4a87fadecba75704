//! Joins a team's rules with the imported spec.

use std::collections::BTreeSet;
use std::mem;
use std::path::Path;

use super::{Scan, guards};
use crate::import::inventory::Inventory;
use crate::model::{FieldId, Model, entity_named, field_named};
use crate::source::{Diagnostics, FileId, Problem};
use crate::syntax::{self, Dialect, Parsed, ast};
use crate::typecheck;

/// The imported spec's name, should an error ever lie in it.
const IMPORTED: &str = "<imported>";

pub struct OwnRules(Parsed);

impl OwnRules {
    /// An application needs none.
    pub fn read(app: &Path) -> Result<Self, Diagnostics> {
        let path = crate::paths::tidied(&app.join(Scan::RULES));
        let text = match path.symlink_metadata() {
            Ok(_) => syntax::load_text(&path)?,
            Err(_) => String::new(),
        };
        let parsed = syntax::parse_as(Dialect::Application, &path, &text);
        match parsed.problems.is_empty() {
            true => Ok(Self(parsed)),
            false => Err(Diagnostics::locate(&parsed.sources, parsed.problems)),
        }
    }

    pub fn excluded(&self) -> impl Iterator<Item = String> {
        self.0
            .spec
            .settings
            .exclude
            .iter()
            .map(|it| it.text.clone())
    }

    /// Those that follow a `.`. A comment's are left out, so that it changes no verdict.
    pub fn words(&self) -> BTreeSet<String> {
        let sources = &self.0.sources;
        let files = (0..)
            .map(FileId)
            .take_while(|&it| !sources.path(it).as_os_str().is_empty());
        let lines = files.flat_map(|file| sources.contents(file).lines());
        let code = lines.filter(|line| !line.trim_start().starts_with('#'));
        let word = |rest: &str| {
            let rest = rest.trim_start();
            let end = rest
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(rest.len());
            let end = end + usize::from(rest[end..].starts_with('?'));
            syntax::normalized(&rest[..end])
        };
        code.flat_map(|line| line.split('.').skip(1))
            .map(word)
            .collect()
    }

    /// Gives the model, and the names of the guesses that are still guesses.
    pub fn join(
        self,
        app: &Path,
        imported: &str,
        inventory: &Inventory,
    ) -> Result<(Model, BTreeSet<String>), Diagnostics> {
        let mut parsed = self.0;
        let own = mem::take(&mut parsed.spec.invariants);
        parsed.add(Dialect::Spec, &app.join(IMPORTED), imported);
        let spec = &mut parsed.spec;
        parsed
            .problems
            .extend(unknown_guesses(&spec.settings, inventory));
        for claim in mem::take(&mut spec.invariants) {
            let name = &claim.name.text;
            let is_in = |names: &[ast::Name]| names.iter().any(|it| it.text == *name);
            if let Some((entity, word)) = inventory.shorthands.get(name) {
                spec.shorthands.push(ast::Shorthand {
                    entity: entity.clone(),
                    name: word.clone(),
                    meaning: claim.formula,
                });
            } else if inventory
                .rules
                .get(name)
                .is_none_or(|it| it.guessed_from.is_none())
            {
                if !is_in(&spec.settings.dismiss) {
                    spec.invariants.push(claim);
                }
            } else if own.iter().any(|it| it.name.text == *name) {
                continue;
            } else if is_in(&spec.settings.adopt) {
                spec.invariants.push(claim);
            } else if !is_in(&spec.settings.dismiss) {
                spec.guesses.push(claim);
            }
        }
        spec.invariants.extend(own);
        let classes = inventory
            .models
            .iter()
            .filter(|(entity, model)| model.class != **entity);
        spec.aliases
            .extend(classes.map(|(entity, model)| (model.class.clone(), entity.clone())));
        spec.actions
            .iter_mut()
            .for_each(|action| ask_about_crashes(action, inventory));
        let mut guesses = BTreeSet::from_iter(spec.guesses.iter().map(|it| it.name.text.clone()));
        let settings = mem::take(&mut spec.settings);
        let mut model = typecheck::from_parsed(parsed)?;
        guesses.extend(guards::add_postconditions(&mut model, inventory, &settings));
        Ok((model, guesses))
    }
}

/// A rule that the code has come to state, as with an index, is still there to adopt.
fn unknown_guesses(settings: &ast::Settings, inventory: &Inventory) -> Vec<Problem> {
    let is_known = |name: &str| {
        inventory.rules.contains_key(name) || inventory.rules.contains_key(&format!("{name}_index"))
    };
    let unknown = settings.adopt.iter().filter(|name| !is_known(&name.text));
    let each = unknown.map(|name| {
        let guessed = inventory
            .rules
            .iter()
            .filter(|it| it.1.guessed_from.is_some());
        let help = syntax::did_you_mean(&name.text, guessed.map(|it| it.0.as_str()));
        let help = help
            .unwrap_or_else(|| "`coexec scan --all` shows the guesses that are broken".to_owned());
        Problem::new(
            name.span,
            format!("no rule `{}` is guessed from this code", name.text),
        )
        .help(help)
    });
    each.collect()
}

/// A `raise` is a property only where an `assert` of the action has its name.
fn ask_about_crashes(action: &mut ast::Routine, inventory: &Inventory) {
    let span = action.name.span;
    let names = inventory
        .actions
        .get(&action.name.text)
        .into_iter()
        .flat_map(|it| &it.crashes);
    let asserts = names.map(|name| ast::Stmt {
        kind: ast::StmtKind::Assert(Some(ast::Name::new(name, span)), ast::Expr::truth(span)),
        allows_use_after_delete: false,
        approximates: None,
        span,
    });
    action.body.splice(..0, asserts);
}

/// The field that stands for a column.
pub fn field_for(
    model: &Model,
    inventory: &Inventory,
    entity: &str,
    column: &str,
) -> Option<FieldId> {
    let name = inventory.column(entity, column)?.field.as_ref()?;
    field_named(model, entity_named(model, entity)?, name)
}
