//! Loads what Rails would load, in the order that it would.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::autoload::{autoloaded, libraries_on_the_path, load_named};
use super::clues::Clues;
use super::store::{self, Host};
use super::{crashes, entries, models, prelude, require, schema_files, settings, templates};
use crate::import::Brief;
use crate::import::eval::{Args, Machine, Reach, Source, Sources, Value};
use crate::import::layout::{Layout, Role};
use crate::import::place::Place;
use crate::import::ruby::{FileId, Line, SyntaxError, parse};
use crate::paths;
use crate::source::{Diagnostic, Diagnostics, SourceMap, Span};

pub struct App {
    pub machine: Machine,
    pub host: Rc<Host>,
    /// Those of its declarations and its schema.
    pub gaps: BTreeSet<(Place, String)>,
    /// How many booting has made.
    pub classes: usize,
    pub is_on_mysql: bool,
}

/// The application's files.
pub struct Files<'a> {
    pub root: &'a Path,
    pub layout: Layout,
    pub roles: Vec<(FileId, Role)>,
    brief: Option<&'a Brief>,
    errors: FxHashMap<FileId, Diagnostic>,
}

impl Files<'_> {
    pub fn with_role(&self, role: Role) -> Vec<FileId> {
        self.roles
            .iter()
            .filter(|it| it.1 == role)
            .map(|it| it.0)
            .collect()
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, Diagnostic> {
        let path = self.root.join(path);
        let bytes = std::fs::read(&path).map_err(|error| {
            Diagnostic::in_file(&path, format!("can't read this file: {}", error.kind()))
        })?;
        Ok(match self.brief {
            Some(brief) => brief.edited(&paths::tidied(&path), bytes),
            None => bytes,
        })
    }

    pub fn error_at(&self, path: &str, bytes: &[u8], offset: usize, message: String) -> Diagnostic {
        let mut sources = SourceMap::default();
        let file = sources.add(&self.root.join(path), &String::from_utf8_lossy(bytes));
        let start = String::from_utf8_lossy(&bytes[..offset.min(bytes.len())]).len();
        let text = sources.contents(file);
        let start = (0..=start)
            .rfind(|&at| text.is_char_boundary(at))
            .unwrap_or(0) as u32;
        let help =
            format!("mend it, or if the application never loads it, pass `--exclude {path}`");
        Diagnostic::error(
            &sources,
            Span {
                file,
                start,
                end: start,
            },
            message,
        )
        .with_help(help)
    }

    fn parse(&mut self, sources: &mut Sources, path: &Arc<str>, role: Role) {
        let file = sources.next_id();
        let tree = self.bytes(path).and_then(|bytes| {
            let tree = parse(Line { file, number: 1 }, &bytes);
            tree.map_err(|SyntaxError { offset, message }| {
                self.error_at(
                    path,
                    &bytes,
                    offset,
                    format!("this is not valid Ruby: {message}"),
                )
            })
        });
        let tree = tree
            .map_err(|error| self.errors.insert(file, error))
            .ok()
            .map(Rc::new);
        sources.add(Source {
            path: path.clone(),
            is_prelude: false,
            is_setup: role == Role::Initializer,
            tree,
            is_loaded: false,
        });
        self.roles.push((file, role));
    }

    /// A file that has been loaded and doesn't parse is an error.
    fn check(&self, sources: &Sources) -> Result<(), Diagnostics> {
        let broken = sources
            .ids()
            .filter(|&id| sources[id].is_loaded)
            .filter_map(|id| self.errors.get(&id));
        let errors: Vec<_> = broken.cloned().collect();
        if errors.is_empty() {
            Ok(())
        } else {
            Err(errors.into_iter().collect())
        }
    }
}

pub fn boot(root: &Path, layout: Layout, brief: Option<&Brief>) -> Result<App, Diagnostics> {
    if layout.files.iter().all(|file| file.role != Role::Code) {
        let error = Diagnostic::in_file(root, "this is not a Rails application");
        return Err(error
            .with_help("name the folder that has `app/models` in it")
            .into());
    }
    let mut files = Files {
        root,
        layout,
        roles: Vec::new(),
        brief,
        errors: FxHashMap::default(),
    };
    let mut sources = Sources::default();
    let preludes = prelude::parse_into(&mut sources, &files.layout.gems, brief.is_some())
        .map_err(|message| Diagnostic::in_file(root, message))?;
    let has_schema = files
        .layout
        .files
        .iter()
        .any(|it| matches!(it.role, Role::Schema | Role::Structure));
    for (path, role) in files
        .layout
        .files
        .iter()
        .map(|it| (it.path.clone(), it.role))
        .collect::<Vec<_>>()
    {
        if !matches!(role, Role::Template | Role::Structure)
            && (role != Role::Migration || !has_schema)
        {
            files.parse(&mut sources, &path, role);
        }
    }
    let views = templates::parse_into(&files, &mut sources);
    let mut autoloaded = autoloaded(&files, &sources);
    // Components, which are classes, are kept among the templates.
    autoloaded.extend(
        views
            .iter()
            .filter(|&&it| sources[it].path.ends_with(".rb")),
    );
    let (mut machine, host) = (
        Machine::new(sources),
        Rc::new(Host::with_gems(&files.layout.gems)),
    );
    install(&mut machine, &files);
    settings::install(&mut machine, &files);
    store::install(&mut machine, &host);
    schema_files::install(&mut machine, &host);
    entries::install(&mut machine, &host);
    if brief.is_some() {
        crashes::install(&mut machine);
        machine.primitive("saving", |m, args| m.saving(|m| m.yield_to(args, [])));
        machine.primitive("in_time", |m, args| m.in_time(|m| m.yield_to(args, [])));
    }
    preludes.into_iter().for_each(|file| machine.load(file));
    autoloaded
        .iter()
        .for_each(|&file| machine.sources.autoload(file));
    let is_inflections = |&file: &FileId| machine.sources[file].path.ends_with("inflections.rb");
    let inflections: Vec<_> = files
        .with_role(Role::Initializer)
        .into_iter()
        .filter(is_inflections)
        .collect();
    inflections.into_iter().for_each(|file| machine.load(file));
    schema_files::read_dumps(&mut machine, &host, &files)?;
    load_application(&mut machine, &files, &autoloaded);
    if !has_schema {
        schema_files::migrate(&mut machine, &files);
    }
    files.check(&machine.sources)?;
    schema_files::check(&host, &files)?;
    if let Some(brief) = brief {
        brief.migrate(&mut host.schema.borrow_mut());
        host.clues
            .replace(Some(Clues::find(&machine.sources, &brief.words)));
    }
    // Settling the models asks which callbacks write, and declares further writers.
    machine.survey_writers();
    machine.at_top_level(|m| m.call(&Value::Class(m.builtin.coexec), "finish_boot", []));
    templates::declare(&mut machine, &views);
    let described = models::describe(&mut machine);
    if described.is_empty() {
        let error = Diagnostic::in_file(root, "this application has no models");
        return Err(error
            .with_help("a model is a class that inherits from `ActiveRecord::Base`")
            .into());
    }
    machine.finish_boot();
    confine_gaps(&mut machine, &files);
    entries::add_unread_hooks(&machine, &host);
    host.build(&mut machine, described);
    let mut gaps: BTreeSet<_> = machine
        .boot_gaps
        .iter()
        .map(|it| (machine.sources.place(it.line), it.what.clone()))
        .collect();
    gaps.extend(
        host.schema
            .borrow()
            .gaps
            .iter()
            .filter(|it| it.may_write)
            .map(|it| (it.place.clone(), it.what.clone())),
    );
    let has = |gem: &str| files.layout.gems.contains_key(gem);
    Ok(App {
        classes: machine.classes.ids().count(),
        is_on_mysql: (has("mysql2") || has("trilogy")) && !has("pg"),
        machine,
        host,
        gaps,
    })
}

/// Routes and tasks add ways in, and leave what the others do as it is.
fn confine_gaps(machine: &mut Machine, files: &Files) {
    let adding = [Role::Routes, Role::RoutesPart, Role::Task].map(|it| files.with_role(it));
    for gap in &mut machine.boot_gaps {
        if gap.reach == Reach::Everywhere && adding.iter().any(|it| it.contains(&gap.line.file)) {
            gap.reach = Reach::Own;
        }
    }
}

fn load_application(machine: &mut Machine, files: &Files, autoloaded: &[FileId]) {
    let hook = |machine: &mut Machine, name| {
        machine.at_top_level(|m| m.call(&Value::Class(m.builtin.coexec), name, []))
    };
    let load = |machine: &mut Machine, role| {
        files
            .with_role(role)
            .into_iter()
            .for_each(|file| machine.load(file))
    };
    load(machine, Role::Application);
    // An engine's own entry file is what the Gemfile requires.
    for file in files.with_role(Role::Library) {
        let path = machine.sources[file].path.clone();
        let is_entry = files.layout.roots.iter().any(|root| {
            !root.is_empty()
                && path
                    .strip_prefix(&format!("{root}/lib/"))
                    .is_some_and(|it| !it.contains('/'))
        });
        if is_entry || path.ends_with("/engine.rb") || path.ends_with("/railtie.rb") {
            machine.load(file);
        }
    }
    load(machine, Role::Environment);
    load(machine, Role::Initializer);
    hook(machine, "initialized");
    for file in files.with_role(Role::Code) {
        machine.load_in_namespace(file);
    }
    for file in libraries_on_the_path(files, &machine.sources) {
        machine.load(file);
    }
    files
        .with_role(Role::Other)
        .into_iter()
        .filter(|it| autoloaded.contains(it) && !machine.sources[*it].path.contains("/lib/"))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|file| machine.load(file));
    load(machine, Role::Routes);
    load(machine, Role::Task);
    load_named(machine, autoloaded);
    hook(machine, "name_models");
}

fn install(machine: &mut Machine, files: &Files) {
    let gems = files.layout.gems.clone();
    machine.primitive("gem_version", move |_, args| {
        Ok(args
            .name_at(0)
            .and_then(|name| gems.get(&*name.text()))
            .map_or(Value::Nil, |it| Value::string(it)))
    });
    let roles = Rc::new(files.roles.clone());
    require::install(machine, &roles);
    machine.primitive("draw_file", move |m, args: &Args| {
        let ending = args.name_at(0).map(|name| format!("routes/{name}.rb"));
        let parts = roles.iter().filter(|it| {
            it.1 == Role::RoutesPart
                && ending
                    .as_ref()
                    .is_none_or(|end| m.sources[it.0].path.ends_with(end))
        });
        for file in parts.map(|it| it.0).collect::<Vec<_>>() {
            m.eval_file_in(file, args.at(1))?;
        }
        Ok(Value::Nil)
    });
}
