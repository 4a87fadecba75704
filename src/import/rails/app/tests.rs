//! Small applications, and what is read from them.

use std::fs;

use super::{App, ColumnKind, Initial, Route, read};
use crate::import::rails::store::spec;
use crate::import::spec::{Claim, Type};

fn app(files: &[(&str, &str)]) -> App {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    read(folder.path()).unwrap()
}

const MODELS: &str = "app/models/all.rb";

fn fields(app: &App) -> Vec<String> {
    let mut lines = Vec::new();
    for entity in spec(app).entities {
        for field in entity.fields {
            let ty = match field.ty {
                Type::Written(written) => written,
                Type::Enum(values) => values.join("/"),
            };
            let words = [Some(&*ty), field.inverse.as_deref(), field.on_delete];
            let words: Vec<_> = words.into_iter().flatten().collect();
            lines.push(format!(
                "{}.{}: {}",
                entity.name,
                field.name,
                words.join(", ")
            ));
        }
    }
    lines
}

fn names(claims: &[Claim]) -> Vec<&str> {
    claims.iter().map(|claim| claim.name.as_str()).collect()
}

fn gaps(app: &App) -> Vec<&str> {
    app.unread.iter().map(|gap| gap.what.as_str()).collect()
}

#[test]
fn a_folder_with_no_models_is_an_error() {
    let error = read(tempfile::tempdir().unwrap().path()).unwrap_err();
    assert!(error.render(false).contains("not a Rails application"));
}

#[test]
fn each_column_and_join_table_is_one_link() {
    let app = app(&[(
        MODELS,
        "
        class User < ApplicationRecord
          has_many :posts, :foreign_key => 'author_id', dependent: :destroy
          has_many :comments, through: :posts
          has_one :avatar
          has_and_belongs_to_many :groups
        end
        class Group < ApplicationRecord; has_and_belongs_to_many :users; end
        class Avatar < ApplicationRecord; has_many :comments, as: :subject; end
        class Post < ApplicationRecord
          belongs_to :author, class_name: 'User'
          has_many :comments, as: :subject
        end
        class Poll < Post; has_many :comments, as: :subject; has_many :ghosts; end
        class Comment < ApplicationRecord; belongs_to :subject, polymorphic: true; end",
    )]);
    assert_eq!(
        fields(&app),
        [
            "Avatar.user: User, avatar, dangle",
            "Comment.subject: Avatar | Post, comments, dangle",
            "Group.users: set User, groups",
            "Post.author: User, posts, dangle",
        ]
    );
    let comments = app
        .model(app.model_of("User").unwrap())
        .association("comments")
        .unwrap();
    assert!(matches!(&comments.route, Route::Through(a, b) if a == "posts" && b == "comments"));
    assert_eq!((app.associations_read, app.associations_unread), (10, 1));
}

#[test]
fn concerns_and_own_macros_are_expanded() {
    let app = app(&[
        (
            "config/initializers/own.rb",
            "ActiveRecord::Base.send(:extend, Owning)",
        ),
        (
            MODELS,
            r##"
        module Owning
          def owned_by(name, **options) = belongs_to(:"main_#{name}", **options)
        end
        module Noted
          extend ActiveSupport::Concern
          included { with_options(dependent: :destroy) { |it| it.has_many :notes, as: :about } }
          class_methods { def loud = 1 }
        end
        module Shown; extend ActiveSupport::Concern; include Noted; end
        module Old
          def self.included(base) = base.class_eval { before_destroy :last, prepend: true }
        end
        class Note < ActiveRecord::Base; owned_by :page, class_name: 'Page'; end
        class Page < ActiveRecord::Base
          before_destroy :first
          include Shown, Old
          acts_as_paranoid
          private def first = 1
        end"##,
        ),
    ]);
    assert_eq!(
        fields(&app),
        [
            "Note.main_page: Page, notes_as_main_page, dangle",
            "Note.about: Page, notes, dangle"
        ]
    );
    let page = app.model(app.model_of("Page").unwrap());
    assert!(page.association("notes").unwrap().dependent.is_some());
    let order: Vec<_> = page
        .callbacks
        .iter()
        .filter_map(|each| each.body.text())
        .collect();
    assert_eq!(order, ["last", "first"]);
    assert_eq!(page.unread_on_destroy[0].what, "`acts_as_paranoid`");
    assert_eq!(app.program.class_methods("Page", "loud").len(), 1);
    assert!(!app.program.methods("Page", "first")[0].is_public);
}

#[test]
fn migrations_and_validations_give_the_rules() {
    let app = app(&[
        ("config/application.rb", "config.load_defaults 7.0"),
        ("db/migrate/9_a.rb", "class A < ActiveRecord::Migration[7.0]
          def up
            create_table(:people) { |t| t.string :mail, index: {unique: true}; t.timestamps null: false }
            create_table :posts do |t|
              t.references :person, null: false, foreign_key: {on_delete: :cascade}
              t.integer :editor_id; t.integer :state, default: 1; t.string :slug
            end
          end
          def down = drop_table(:posts)
        end"),
        ("db/migrate/10_b.rb", "rename_column :people, :mail, :email; execute 'VACUUM'"),
        (MODELS, "
        class Person < ApplicationRecord; validates :email, presence: true, if: :active?; end
        class Post < ApplicationRecord
          belongs_to :person
          belongs_to :editor, class_name: 'Person', optional: true
          enum :state, %i[none row], prefix: true
          validates_uniqueness_of :slug, scope: :editor_id, allow_nil: true
        end"),
    ]);
    let spec = spec(&app);
    assert_eq!(
        names(&spec.invariants),
        ["Post.person.required", "Post.slug+editor.unique"]
    );
    assert_eq!(
        names(&spec.constraints),
        ["Person.email.unique_index", "Post.person.not_null"]
    );
    assert_eq!(
        spec.invariants[1].formula.to_string(),
        "forall row_2 in Post - stale(Post.editor) | forall other in Post - stale(Post.editor) | \
         some row_2.slug and row_2.slug == other.slug and row_2.editor == other.editor \
         implies row_2 == other"
    );
    assert!(fields(&app).contains(&"Post.person: Person, posts, cascade".to_owned()));
    assert_eq!(
        gaps(&app),
        [
            "the presence of `email`, which has a condition",
            "`execute` in the schema"
        ]
    );
    let state = app
        .model(app.model_of("Post").unwrap())
        .column("state")
        .unwrap();
    assert_eq!(state.initial, Initial::Enum("row".to_owned()));
    assert!(matches!(&state.kind, Some(ColumnKind::Enum(all))
        if all[0].name == "state_none" && all[1].method == "state_row"));
}

#[test]
fn bad_files_are_gaps() {
    let (nested, chained) = (
        "[".repeat(9000) + &"]".repeat(9000),
        "a".to_owned() + &".a".repeat(5000),
    );
    let app = app(&[
        ("app/models/a.rb", "class A < ApplicationRecord\ndef"),
        ("app/models/b.rb", &nested),
        ("app/models/c.rb", &chained),
        (
            "app/models/d.rb",
            "class D < ApplicationRecord; def self.again = again; again; end",
        ),
        (
            "app/models/e.rb",
            "class E < F; end; class F < E; include F; end",
        ),
    ]);
    assert_eq!((app.models.len(), app.unread_models), (1, 3));
    assert!(gaps(&app)[0].starts_with("a file with a syntax error"));
    assert_eq!(gaps(&app)[3], "declarations that expand without end");
}

#[test]
fn no_call_is_lost() {
    let source = r#"def m(x)
        a.b, (y, z) = c; d[e] ||= f; g.h += i; (j..k); /#{l}/ =~ n
        case x when o then p in_ else q end
        case x; in {r:} if s then t; end
        begin; u; rescue; v; else; w; ensure; aa; end
        for y in bb do cc(dd:) { _1.ee } end
      end"#;
    let tree = crate::import::ruby::parse("a.rb", source.as_bytes()).unwrap();
    let calls = tree.descendants().filter_map(|node| node.as_call());
    let found: Vec<_> = calls.map(|call| call.name.as_str()).collect();
    for name in "a b= c d e []= f g h= i j k l n o p q s t u v w aa bb each cc dd ee".split(' ') {
        assert!(found.contains(&name), "{name}");
    }
}
