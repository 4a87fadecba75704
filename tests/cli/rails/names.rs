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
