//! What well-known gems add to a model.

use crate::import::ruby::{Kind, Macro, Node, Place, parse};

/// A gem's model that applications subclass.
pub struct GemModel {
    class: &'static str,
    pub table: &'static str,
    pub declarations: &'static str,
    pub is_history: bool,
}

const MODELS: [GemModel; 4] = [
    GemModel {
        class: "ActsAsTaggableOn::Tag",
        table: "tags",
        declarations: "has_many :taggings, dependent: :destroy",
        is_history: false,
    },
    GemModel {
        class: "ActsAsTaggableOn::Tagging",
        table: "taggings",
        declarations: "belongs_to :tag, required: true
            belongs_to :taggable, polymorphic: true, optional: true",
        is_history: false,
    },
    GemModel {
        class: "PaperTrail::Version",
        table: "versions",
        declarations: "",
        is_history: true,
    },
    GemModel {
        class: "Audited::Audit",
        table: "audits",
        declarations: "",
        is_history: true,
    },
];

/// Macros that are associations to a model of this name, where the application has one.
const ASSOCIATIONS: [(&[&str], &str, &str); 2] = [
    (
        &["acts_as_commentable"],
        "Comment",
        "has_many :comments, as: :commentable, dependent: :destroy",
    ),
    (
        &[
            "acts_as_taggable",
            "acts_as_taggable_on",
            "acts_as_ordered_taggable_on",
        ],
        "Tagging",
        "has_many :taggings, as: :taggable, dependent: :destroy
        has_many :tags, through: :taggings",
    ),
];

/// Macros that keep to a row's plain columns, to files and to the gem's own tables.
#[rustfmt::skip]
const SELF_CONTAINED: [&str; 32] = [
    "acts_as_list", "acts_as_taggable", "acts_as_taggable_on", "acts_as_ordered_taggable_on",
    "acts_as_authentic", "has_secure_password", "has_secure_token", "has_one_attached",
    "has_many_attached", "has_rich_text", "has_attached_file", "mount_uploader", "mount_uploaders",
    "has_paper_trail", "audited", "devise", "friendly_id", "paginates_per", "max_paginates_per",
    "has_ransackable_associations", "ransack_can_autocomplete", "ransacker", "ransack_alias",
    "pg_search_scope", "searchkick", "monetize", "geocoded_by", "typed_store", "strip_attributes",
    "aasm", "aasm_column", "do_not_validate_attachment_file_type",
];

pub fn model(class: &str) -> Option<&'static GemModel> {
    MODELS.iter().find(|model| model.class == class)
}

/// The model that a macro needs, and the associations to it.
pub fn associations(name: &str) -> Option<(&'static str, &'static str)> {
    let found = ASSOCIATIONS
        .iter()
        .find(|(names, ..)| names.contains(&name));
    found.map(|&(_, model, declarations)| (model, declarations))
}

pub fn is_self_contained(name: &str) -> bool {
    SELF_CONTAINED.contains(&name)
}

/// Declarations, as if they were written at `place`.
pub fn declared(source: &str, place: &Place, scope: &str) -> Vec<Macro> {
    let lines = source
        .lines()
        .filter_map(|line| parse(&place.file, line.as_bytes()).ok());
    let as_macro = |node: Node| match node.kind {
        Kind::Call(call) => Some(Macro {
            place: place.clone(),
            call: *call,
            scope: scope.to_owned(),
        }),
        _ => None,
    };
    lines.filter_map(as_macro).collect()
}
