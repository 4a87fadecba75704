//! The settings that change what a model means.

use crate::import::rails::inflect;
use crate::import::ruby::{Node, RECORD_BASE};

#[derive(Default)]
pub struct Config {
    pub requires_belongs_to: bool,
    pub has_singular_tables: bool,
    pub table_prefix: String,
    pub table_suffix: String,
    /// The observers that are switched on, if a setting names any.
    pub observers: Vec<String>,
    /// The application's own singulars and plurals.
    irregular: Vec<[String; 2]>,
}

impl Config {
    /// In the order that Rails runs them.
    pub const FILES: [&str; 4] = [
        "config/application.rb",
        "config/environments/production.rb",
        "config/initializers",
        "config/environment.rb",
    ];

    pub fn read(files: &[Node]) -> Self {
        let mut config = Self::default();
        for call in files
            .iter()
            .flat_map(Node::descendants)
            .filter_map(Node::as_call)
        {
            let truth = call.arguments.first().and_then(Node::literal_truth);
            let on_records = (call.receiver.iter()).any(|receiver| {
                receiver
                    .as_call()
                    .is_some_and(|call| call.name == "active_record")
                    || receiver.constant() == Some(RECORD_BASE)
            });
            match (call.name.as_str(), &call.names()[..]) {
                // Every version that has defaults to load requires it.
                ("load_defaults", _) => config.requires_belongs_to = true,
                ("belongs_to_required_by_default=", _) => {
                    config.requires_belongs_to = truth == Some(true);
                }
                ("pluralize_table_names=", _) => config.has_singular_tables = truth == Some(false),
                ("table_name_prefix=", &[text]) if on_records => config.table_prefix = text.into(),
                ("table_name_suffix=", &[text]) if on_records => config.table_suffix = text.into(),
                ("observers=", names) => {
                    config
                        .observers
                        .extend(names.iter().map(|name| inflect::camelize(name)));
                }
                ("irregular", &[one, many]) => config.irregular.push([one.into(), many.into()]),
                ("uncountable", words) => {
                    (config.irregular).extend(words.iter().map(|&word| [word.into(), word.into()]));
                }
                _ => {}
            }
        }
        config
    }

    pub fn pluralize(&self, word: &str) -> String {
        self.irregular_form(word, 1)
            .unwrap_or_else(|| inflect::pluralize(word))
    }

    pub fn singularize(&self, word: &str) -> String {
        self.irregular_form(word, 0)
            .unwrap_or_else(|| inflect::singularize(word))
    }

    fn irregular_form(&self, word: &str, wanted: usize) -> Option<String> {
        self.irregular.iter().rev().find_map(|forms| {
            let stem = forms.iter().find_map(|form| word.strip_suffix(form))?;
            Some(format!("{stem}{}", forms[wanted]))
        })
    }
}
