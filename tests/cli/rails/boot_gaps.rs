//! Which actions a gap that is met while booting marks, and which files booting loads.

use std::fs;

use super::gaps::{CLASSES, CONTROLLER};
use super::{copy_of, import};

/// The forum's spec with this initializer, and this code at the end of its action.
fn spec_with(initializer: &str, code: &str) -> String {
    let project = copy_of("forum");
    project.write("shop/app/models/zz.rb", CLASSES);
    fs::create_dir_all(project.path().join("shop/config/initializers")).unwrap();
    project.write("shop/config/initializers/hooks.rb", initializer);
    project.edit(CONTROLLER, "redirect_to users_path", code);
    import(&project);
    project.read("shop.yaml")
}

/// The actions of a spec that have unread code.
fn partial(spec: &str) -> Vec<&str> {
    let actions = spec.split("\nactions:\n").last().unwrap();
    let mut found = Vec::new();
    let mut name = "";
    for line in actions.lines() {
        match line.strip_prefix("  ") {
            Some("  unread:") => found.push(name),
            Some(head) if !head.starts_with(' ') => name = head.trim_end_matches(':'),
            _ => {}
        }
    }
    found
}

#[test]
fn a_gap_outside_any_class_marks_every_action() {
    for initializer in [
        "eval(ENV.fetch('PATCH'))",
        "class Shop < Rails::Application; config.after_initialize { eval(ENV.fetch('PATCH')) }; end",
        "ActiveSupport.on_load(:other_gem) { Purge.everything }",
    ] {
        let spec = spec_with(initializer, "head :ok");
        assert_eq!(
            partial(&spec),
            [
                "Post.destroy",
                "User.destroy",
                "Application.hooks",
                "UsersController#destroy"
            ],
            "{initializer}"
        );
    }
}

#[test]
fn a_macro_marks_the_class_that_it_is_called_on() {
    for initializer in [
        "ActiveRecord::Base.acts_as_anything",
        "ActiveSupport.on_load(:active_record) { acts_as_anything }",
        "module Patches; ActiveRecord::Base.acts_as_anything; end",
    ] {
        let spec = spec_with(initializer, "head :ok");
        let all = ["Post.destroy", "User.destroy", "UsersController#destroy"];
        assert_eq!(partial(&spec), all, "{initializer}");
    }
    let spec = spec_with("Post.acts_as_anything", "head :ok");
    assert_eq!(partial(&spec), ["Post.destroy", "UsersController#destroy"]);
}

#[test]
fn what_a_library_is_given_marks_only_its_callers_and_the_hooks() {
    let initializer = "Outside.on(:done) { Purge.everything }";
    let spec = spec_with(initializer, "Another.run");
    assert_eq!(partial(&spec), ["Application.hooks"]);
    let spec = spec_with(initializer, "Outside.run");
    assert_eq!(
        partial(&spec),
        ["Application.hooks", "UsersController#destroy"]
    );
}

#[test]
fn what_rails_or_a_server_keeps_marks_only_the_hooks() {
    for initializer in [
        "Rails.logger = Step.new",
        "Rails.error.subscribe(Step.new)",
        "Rails.application.config.outside.handler = Step",
        "Outside::HANDLERS << Step",
        "ActiveSupport::Notifications.subscribe('sql.active_record', Step.new)",
        "Sidekiq.configure_server { |it| it.server_middleware { _1.add Step } }",
    ] {
        let with = |call| {
            spec_with(
                &format!("class Step; def call = {call}; end; {initializer}"),
                "head :ok",
            )
        };
        assert_eq!(
            partial(&with("Purge.everything")),
            ["Application.hooks"],
            "{initializer}"
        );
        assert_eq!(partial(&with("Purge.name")), [""; 0], "{initializer}");
    }
}

#[test]
fn a_file_of_routes_that_is_read_and_evaluated_is_a_gap() {
    let project = copy_of("forum");
    fs::create_dir_all(project.path().join("shop/config/routes")).unwrap();
    project.write("shop/config/routes/posts.rb", "resources :posts");
    project.write(
        "shop/config/routes.rb",
        "Rails.application.routes.draw { eval(File.read(Rails.root.join('config/routes/posts.rb'))) }",
    );
    let printed = import(&project).stderr;
    assert!(
        printed.contains("not read:\n  shop/config/routes.rb:1: "),
        "{printed}"
    );
}

#[test]
fn what_booting_only_asks_or_does_there_and_then_marks_nothing() {
    for initializer in [
        "ActiveRecord::Base.has_replica?",
        "ActiveRecord::Tasks::DatabaseTasks.migrate",
        "Rails.application.instance_eval(File.read(Rails.root.join('config/local.rb')))",
        "ActiveSupport.on_load(:active_record) { require 'other_gem' }",
        "ActiveSupport.on_load(:active_support_test_case) { Purge.everything }",
        "Outside.on(:done) { |it| Post.count if it.is_a?(Post) }",
        "module Tidy; def self.ban(text) = text.strip; end; Outside.on(:done) { Tidy.ban(_1) }",
    ] {
        let spec = spec_with(initializer, "Outside.run");
        assert_eq!(partial(&spec), [""; 0], "{initializer}");
    }
}

#[test]
fn a_callback_of_a_blob_marks_what_attaches_and_what_destroys() {
    let initializer = "module Counted
          extend ActiveSupport::Concern
          included { after_create_commit :count }
          def count = CALL
        end
        ActiveSupport.on_load(:active_storage_blob) { include Counted }
        Rails.application.config.to_prepare { Post.has_one_attached(:photo) }";
    let code = "Post.first.photo.attach(params[:photo])";
    let of_all = initializer.replace("storage_blob", "storage_record");
    let spec = spec_with(&of_all.replace("CALL", "Purge.everything"), code);
    assert_eq!(partial(&spec), ["Post.destroy", "UsersController#destroy"]);
    let spec = spec_with(&initializer.replace("CALL", "Purge.everything"), code);
    assert_eq!(partial(&spec), ["Post.destroy", "UsersController#destroy"]);
    let spec = spec_with(&initializer.replace("CALL", "Purge.name"), code);
    assert_eq!(partial(&spec), [""; 0]);
    let of_attachments = initializer.replace("storage_blob", "storage_attachment");
    let direct = "Post.first.photo_attachment.destroy";
    let spec = spec_with(&of_attachments.replace("CALL", "Purge.everything"), direct);
    assert_eq!(partial(&spec), ["UsersController#destroy"]);
}

#[test]
fn an_initializer_may_require_a_later_one() {
    let project = copy_of("forum");
    fs::create_dir_all(project.path().join("shop/config/initializers")).unwrap();
    project.write(
        "shop/config/initializers/first.rb",
        "require_relative 'macros'\nPost.acts_as_nothing",
    );
    project.write(
        "shop/config/initializers/macros.rb",
        "def (ActiveRecord::Base).acts_as_nothing = nil",
    );
    let printed = import(&project).stderr;
    assert!(!printed.contains("not read:"), "{printed}");
}

#[test]
fn a_computed_require_loads_only_the_folder_that_it_names() {
    let project = copy_of("forum");
    for folder in ["config/initializers", "lib/macros"] {
        fs::create_dir_all(project.path().join("shop").join(folder)).unwrap();
    }
    for (file, text) in [
        (
            "config/initializers/all.rb",
            "require \"macros/#{ENV['A']}\"",
        ),
        ("lib/early.rb", "Post.acts_as_nothing"),
        (
            "lib/macros/nothing.rb",
            "def (ActiveRecord::Base).acts_as_nothing = nil",
        ),
        ("app/models/late.rb", "Post.acts_as_nothing"),
    ] {
        project.write(&format!("shop/{file}"), text);
    }
    let printed = import(&project).stderr;
    assert!(!printed.contains("not read:"), "{printed}");
}
