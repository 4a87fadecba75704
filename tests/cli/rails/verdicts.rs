//! What `coexec check` says of imported specs.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use super::{copy_of, import, imported, source};
use crate::support::{Project, column, files_under, items};

const CONTROLLER: &str = "shop/app/controllers/users_controller.rb";
const DESTROY: &str = "check shop.yaml --action UsersController#destroy";

fn checks(project: &Project, arguments: &str) -> Value {
    let mut report = project.coexec(&format!("{arguments} --format json")).json();
    report["specs"][0]["checks"].take()
}

/// Each action's violated properties. No check may be unknown.
fn violations(checks: &Value) -> BTreeMap<&str, Vec<&str>> {
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for check in items(checks) {
        assert_ne!(check["verdict"], "unknown", "{check:#}");
        let properties = found.entry(check["action"].as_str().unwrap()).or_default();
        if check["verdict"] == "violated" {
            properties.push(check["property"].as_str().unwrap());
        }
    }
    found
}

#[test]
fn destroying_each_post_and_then_the_user_is_proved_by_coexecution() {
    let project = imported("forum");
    let report = project.coexec(&format!("{DESTROY} --format json"));
    assert_eq!(report.code, 0, "{}", report.stdout);
    let spec = &report.json()["specs"][0];
    assert_eq!(column(&spec["loops"], "verdict"), ["coexecutable"]);
    assert_eq!(spec["loops"][0]["path"], CONTROLLER);
    assert_eq!(spec["loops"][0]["line"], 4);
    assert!(column(&spec["checks"], "property").contains(&"Post.user.resolves"));
    for check in items(&spec["checks"]) {
        assert_eq!(check["verdict"], "proved");
        assert_eq!(check["model"], "coexecution");
    }
}

#[test]
fn without_the_loop_it_is_refuted_at_the_ruby_line() {
    let project = copy_of("forum");
    let each_post = "    user.posts.each do |post|\n      post.destroy\n    end\n";
    project.edit(CONTROLLER, each_post, "");
    import(&project);
    let arguments = format!("{DESTROY} --property Post.user.resolves");

    let text = project.coexec(&arguments);
    assert_eq!(text.code, 1);
    let arrow = format!("--> {CONTROLLER}:4\n");
    assert!(text.stdout.contains(&arrow), "{}", text.stdout);

    let check = &checks(&project, &arguments)[0];
    assert_eq!(check["verdict"], "violated");
    let rule = &check["property_location"];
    assert_eq!(rule["path"], "shop/app/models/post.rb");
    assert_eq!(rule["line"], 2);

    let log = project
        .coexec(&format!("{arguments} --format sarif"))
        .json();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], CONTROLLER);
    assert_eq!(place["region"]["startLine"], 4);
}

/// The public actions of an application's controllers, each with the one property that a comment
/// above it says it breaks.
fn expectations(app: &str) -> BTreeMap<String, Option<String>> {
    let mut expected = BTreeMap::new();
    for file in files_under(&source(app).join("app/controllers"), "rb") {
        let text = fs::read_to_string(file).unwrap();
        let class = text.split(' ').nth(1).unwrap();
        let mut breaks = None;
        for line in text.lines().take_while(|line| *line != "  private") {
            if let Some(name) = line.strip_prefix("  # Breaks `") {
                breaks = Some(name.trim_end_matches("`.").to_owned());
            } else if let Some(action) = line.strip_prefix("  def ") {
                expected.insert(format!("{class}#{action}"), breaks.take());
            }
        }
    }
    expected
}

#[test]
fn each_construct_is_proved_when_right_and_refuted_when_wrong() {
    let project = copy_of("blog");
    let printed = import(&project).stderr;
    let checks = checks(&project, "check shop.yaml --all --timeout 120");
    let found = violations(&checks);
    let mut faults = Vec::new();
    for (action, breaks) in expectations("blog") {
        let violated = found.get(action.as_str());
        if violated != Some(&Vec::from_iter(breaks.as_deref())) {
            faults.push(format!("{action} breaks {violated:?}, not {breaks:?}"));
        }
    }
    assert!(faults.is_empty(), "{}\n{printed}", faults.join("\n"));
    assert!(!printed.contains("not read:"), "{printed}");
}

/// Each action that leaves a key dangling, with the field that holds the key.
fn dangling(app: &str) -> Vec<String> {
    let checks = checks(&imported(app), "check shop.yaml --timeout 120");
    let mut pairs = Vec::new();
    for (action, properties) in violations(&checks) {
        let fields = (properties.iter()).filter_map(|name| name.strip_suffix(".resolves"));
        pairs.extend(fields.map(|field| format!("{action}: {field}")));
    }
    pairs.sort();
    pairs
}

#[test]
fn delete_skips_the_second_cascade() {
    let expected = [
        "Address.destroy: User.address",
        "Logo.destroy: Logo.photo",
        "Logo.destroy: Profile.photo",
        "Photo.destroy: Logo.photo",
        "Photo.destroy: Profile.photo",
        "Profile.destroy: Logo.photo",
        "Profile.destroy: Note.subject",
        "Profile.destroy: Profile.photo",
        "Team.destroy: Card.board",
        "Team.destroy: Logo.photo",
        "Team.destroy: Profile.photo",
        "User.destroy: User.address",
    ];
    assert_eq!(dangling("dependents"), expected);
}

#[test]
fn a_cascade_in_the_database_skips_the_models() {
    let expected = [
        "Library.destroy: Footnote.chapter",
        "Shelf.destroy: Footnote.chapter",
    ];
    assert_eq!(dangling("foreign_keys"), expected);
}

#[test]
fn recursion_is_followed_to_any_depth() {
    assert_eq!(dangling("recursion"), ["Folder.destroy: Shortcut.folder"]);
}

#[test]
fn migrations_stand_in_for_a_schema() {
    assert_eq!(dangling("migrations"), ["Order.destroy: Review.item"]);
}

#[test]
fn a_spec_of_the_users_adds_rules_and_actions() {
    let project = imported("forum");
    let mine = "
include: [shop.yaml]
invariants:
  one_post_each: forall u in User | lone u.posts
actions:
  publish:
    params: {user: User}
    do:
      - create: Post
        with: {user: user}
";
    project.write("mine.yaml", mine);
    let checks = checks(&project, "check mine.yaml");
    let found = violations(&checks);
    assert_eq!(found["publish"], ["one_post_each"]);
    assert!(found["UsersController#destroy"].is_empty());
}

#[test]
fn a_model_that_is_never_deleted_has_no_destroy_and_its_deleters_are_found() {
    let project = imported("forum");
    project.write("mine.yaml", "include: [shop.yaml]\nnever_deleted: [User]\n");
    let checks = checks(&project, "check mine.yaml --all");
    let found = violations(&checks);
    assert!(!found.contains_key("User.destroy"), "{found:?}");
    assert_eq!(found["UsersController#destroy"], ["User.never_deleted"]);
    assert!(found["Post.destroy"].is_empty());
}

#[test]
fn a_reference_may_be_allowed_to_dangle() {
    let project = imported("forum");
    assert_eq!(project.coexec("check shop.yaml").code, 1);
    let mine = "include: [shop.yaml]\nmay_dangle: [Post.user]\n";
    project.write("mine.yaml", mine);
    let report = project.coexec("check mine.yaml");
    assert_eq!(report.code, 0, "{}{}", report.stderr, report.stdout);
}

#[test]
fn a_handler_is_followed_once_however_many_places_raise() {
    let project = copy_of("forum");
    let raises: String = (0..12)
        .map(|number| format!("    raise Refused if params[:a{number}]\n"))
        .collect();
    // The sums make the handler costly, so that the second action would get a summary of it.
    let controller = format!(
        "class UsersController < ActionController::Base
  class Refused < StandardError; end
  rescue_from(Refused) {{ 400.times.to_a.sum; [*1..99].each {{ |it| it + 1 }}; Post.create!(user: User.first) }}
  def create\n{raises}  end
  def update\n{raises}  end
end\n"
    );
    project.write(CONTROLLER, &controller);
    import(&project);
    let spec = project.read("shop.yaml");
    assert_eq!(spec.matches("- create:").count(), 2, "{spec}");
    assert!(!spec.contains("- call:"), "{spec}");
}

#[test]
fn an_inherited_action_with_no_route_can_be_named() {
    let project = copy_of("forum");
    let heir = "class AdminsController < UsersController\nend\n";
    project.write("shop/app/controllers/admins_controller.rb", heir);
    let routes = "Rails.application.routes.draw { resources :users }\n";
    project.write("shop/config/routes.rb", routes);
    import(&project);
    let name = "AdminsController#destroy";
    assert!(!violations(&checks(&project, "check shop.yaml")).contains_key(name));
    let named = checks(&project, &format!("check shop.yaml --action {name}"));
    assert!(violations(&named)[name].is_empty());
}

#[test]
fn an_enum_has_a_further_value_just_if_a_write_may_store_one() {
    let project = copy_of("forum");
    let schema = "ActiveRecord::Schema.define(version: 1) do
  create_table(:users) { |t| t.integer :status }
  create_table(:posts) { |t| t.integer :user_id }
end\n";
    project.write("shop/db/schema.rb", schema);
    let user = "class User < ActiveRecord::Base\n  enum status: %i[draft live]\nend\n";
    project.write("shop/app/models/user.rb", user);
    for (code, is_wide) in [
        ("User.insert_all([{ status: params[:status] }])", true),
        ("User.update_all(status: 7)", true),
        ("User.update_all('status = status + 1')", true),
        (
            "User.connection.execute('UPDATE users SET status = 7')",
            true,
        ),
        (
            "User.connection.execute('UPDATE users SET status = 1')",
            false,
        ),
        ("User.update_all(status: :live)", false),
        ("User.create!(status: params[:status])", false),
        ("User.first.update!(params.require(:user).permit!)", false),
    ] {
        let class = "class UsersController < ActionController::Base";
        project.write(
            CONTROLLER,
            &format!("{class}\n  def create = {code}\nend\n"),
        );
        let stderr = import(&project).stderr;
        assert!(
            stderr.contains("writing actions     1         0"),
            "{stderr}"
        );
        let spec = project.read("shop.yaml");
        assert_eq!(spec.contains("none_of_these"), is_wide, "{code}: {spec}");
    }
}

#[test]
fn text_in_a_unique_enum_is_a_gap() {
    let project = copy_of("forum");
    let user = "class User < ActiveRecord::Base
  enum status: { draft: 'draft', live: 'live' }
  validates :status, uniqueness: true
end\n";
    project.write("shop/app/models/user.rb", user);
    let schema = "ActiveRecord::Schema.define(version: 1) do
  create_table(:users) { |t| t.string :status }
  create_table(:posts) { |t| t.integer :user_id }
end\n";
    project.write("shop/db/schema.rb", schema);
    let controller = "class UsersController < ActionController::Base
  def update = User.first.update_columns(params.permit!.to_h)
end\n";
    project.write(CONTROLLER, controller);
    let stderr = import(&project).stderr;
    assert!(stderr.contains("none of its values"), "{stderr}");
}

#[test]
fn blocks_too_deep_for_a_spec_are_a_gap() {
    let project = copy_of("forum");
    for (loops, is_gap) in [(20, false), (35, true)] {
        let open = "User.find_each { |u| if u.posts.any? then u.posts.create!; ".repeat(loops);
        let body = format!("{open}Post.delete_all{}", " end }".repeat(loops));
        let controller =
            format!("class UsersController < ActionController::Base\n  def create = {body}\nend\n");
        project.write(CONTROLLER, &controller);
        let stderr = import(&project).stderr;
        assert_eq!(stderr.contains("too deeply for a spec"), is_gap, "{stderr}");
    }
}

#[test]
fn no_check_waits_for_the_hard_cover_of_a_loop_that_approximates() {
    let project = copy_of("forum");
    let controller = "class UsersController < ActionController::Base
  def destroy
    drafts, copies = [], []
    User.all.each { |user| drafts << (post = Post.new(user:)); copies << post }
    copies.each { |post| post.user = nil }
    drafts.each { |post| post.save(validate: false) }
  end
end\n";
    project.write(CONTROLLER, controller);
    import(&project);
    let command = "check shop.yaml --action UsersController#destroy --timeout 120 --format json";
    let report = &project.coexec(command).json()["specs"][0];
    let checks = report["checks"].as_array().unwrap();
    assert!(checks.iter().any(|it| it["verdict"] == "violated"));
    assert!(checks.iter().all(|it| it["verdict"] != "unknown"));
    let loops = report["loops"].to_string();
    assert!(loops.contains("tried it only briefly"), "{loops}");
}

#[test]
fn a_last_write_that_no_run_makes_is_no_sign_of_an_empty_proof() {
    let project = copy_of("forum");
    let controller = "class UsersController < ActionController::Base
  def destroy
    Post.delete_all
    User.find(params[:id])
    Post.joins(:user).first!.user.delete
  end
end\n";
    project.write(CONTROLLER, controller);
    import(&project);
    let command = format!("{DESTROY} --format json");
    let warnings = || project.coexec(&command).json()["specs"][0]["warnings"].to_string();
    assert_eq!(warnings(), "[]");

    let spec = fs::read_to_string(project.path().join("shop.yaml")).unwrap();
    let unplaced = Vec::from_iter(spec.lines().filter(|it| !it.starts_with("    at: ")));
    project.write("shop.yaml", &unplaced.join("\n"));
    assert!(warnings().contains("never_commits"), "{spec}");
}
