//! Users' rules name the fields of an imported spec, so a field that a release has had stays.

use crate::support::Project;

const MODELS: &str = r#"
class Language < ActiveRecord::Base
  self.primary_key = "code"
end

class Note < ActiveRecord::Base
  belongs_to :language, foreign_key: "language_code", optional: true
  belongs_to :subject, polymorphic: true, optional: true
end

class NotesController < ActionController::Base
  def attach = Note.find(params[:id]).update!(subject: Note.first!)
  def detach = Note.find(params[:id]).update!(subject: nil)
end
"#;

const MIGRATION: &str = r#"
class Create < ActiveRecord::Migration[7.2]
  def change
    create_table :languages, primary_key: :code, id: :string
    create_table :notes do |t|
      t.string :language_code
      t.references :subject, polymorphic: true
      t.string :token
      t.string :guid, null: false, default: ENV["GUID"]
    end
    change_column_null :notes, :token, false if ENV["STRICT"]
  end
end
"#;

const RULES: &str = "
include: [app.yaml]
invariants:
  coded: forall each in Language | some each.code
  marked: forall each in Note | some each.token and some each.guid
  attached: forall each in Note | some each.subject_id and some each.subject_type
";

#[test]
fn keys_and_doubtful_columns_keep_their_value_fields() {
    let project = Project::with(&[
        ("app/models/models.rb", MODELS),
        ("db/migrate/1_create.rb", MIGRATION),
        ("rules.yaml", RULES),
    ]);
    assert_eq!(project.coexec("import rails . -o app.yaml").code, 0);
    for (action, code) in [("attach", 0), ("detach", 1)] {
        let flags = format!("--property attached --action NotesController#{action}");
        let output = project.coexec(&format!("check rules.yaml {flags}"));
        assert_eq!(output.code, code, "{}{}", output.stdout, output.stderr);
    }
}

const WATCHED: &str = r#"
module Watched
  def watched = has_many(:marks, as: :markable)
end

class Language < ActiveRecord::Base
  extend Watched
  self.primary_key = "code"
  watched
end

class Watcher < ActiveRecord::Base
  belongs_to :watchable, polymorphic: true, optional: true
  validates :watchable_type, presence: true
  validates :kind, uniqueness: { scope: [:watchable_type, :watchable_id] }
end

class Mark < ActiveRecord::Base
  belongs_to :markable, polymorphic: true, optional: true
  validates :markable_id, uniqueness: { scope: :markable_type }
end

class WatchersController < ActionController::Base
  def create = Watcher.create!(watchable: Language.create!(code: params[:code]), kind: params[:kind])
  def mark = Language.first!.marks.create!
  def blank = Watcher.update_all(watchable_type: "")
end
"#;

const WATCHERS: &str = r#"
ActiveRecord::Schema[7.2].define(version: 1) do
  create_table :languages, primary_key: :code, id: :string
  create_table(:marks) { |t| t.references :markable, polymorphic: true }
  create_table :watchers do |t|
    t.references :watchable, polymorphic: true, null: false, index: { unique: true }
    t.string :kind
  end
end
"#;

const WATCHING: &str = "
include: [app.yaml]
invariants:
  one_watched: lone Watcher.watchable_id
  unmarked: no Mark.markable_type
actions:
  seed:
    may_fail: [Language.code.not_null, Watcher.watchable_id.not_null, Watcher.watchable_type.not_null]
    do: [create: Language, create: Watcher]
";

#[test]
fn a_key_that_no_model_declares_a_target_of_keeps_its_columns_and_their_rules() {
    let project = Project::with(&[
        ("app/models/models.rb", WATCHED),
        ("db/schema.rb", WATCHERS),
        ("rules.yaml", WATCHING),
    ]);
    assert_eq!(project.coexec("import rails . -o app.yaml").code, 0);
    for (action, property, code) in [
        ("mark", "unmarked", 1),
        ("mark", "Mark.markable.unique", 0),
        ("create", "one_watched", 1),
        ("create", "Watcher.watchable_type.required", 0),
        ("blank", "Watcher.watchable_type.required", 1),
        (
            "create",
            "Watcher.kind+watchable_type+watchable_id.unique",
            0,
        ),
        (
            "create",
            "Watcher.watchable_type+watchable_id.unique_index",
            0,
        ),
    ] {
        let flags = format!("--property {property} --action WatchersController#{action}");
        let output = project.coexec(&format!("check rules.yaml {flags}"));
        let printed = output.stdout + &output.stderr;
        assert_eq!(output.code, code, "{flags}: {printed}");
    }
}
