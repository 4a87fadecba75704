//! Code that is handed over while booting, and that Rails or a gem runs later.

use super::gaps::{CLASSES, CONTROLLER};
use super::{IMPORT, copy_of, import};

/// Whether the forum's action deletes every post or has a gap, given these declarations and this code at its end.
fn is_purge_seen(declarations: &str, code: &str) -> bool {
    let project = copy_of("forum");
    project.write("shop/app/models/zz.rb", CLASSES);
    project.write("shop/app/models/hooks.rb", declarations);
    project.edit(CONTROLLER, "redirect_to users_path", code);
    let printed = import(&project).stderr;
    let spec = project.read(IMPORT.split(' ').next_back().unwrap());
    let action = spec.split("UsersController#destroy:").last().unwrap();
    let action = action.split("\n\n").next().unwrap();
    action.contains("delete: Post\n") || printed.contains("writing actions     0         1")
}

#[test]
fn code_that_is_kept_while_booting_may_write_through_a_method_that_is_loaded_later() {
    for (declarations, code) in [
        (
            "Rails.application.config.x.hook = -> { CALL }",
            "Rails.application.config.x.hook.call",
        ),
        (
            "Rails.application.config.x.hooks = [-> { CALL }]; HOOKS = Rails.application.config.x.hooks",
            "HOOKS.each(&:call)",
        ),
        (
            "Rails.application.config.x.hooks = []; Rails.application.config.x.hooks << -> { CALL }",
            "Rails.application.config.x.hooks.each { |hook| hook[] }",
        ),
        (
            "module Gate; def self.shut = CALL; end; Rails.application.config.x.door.gate = Gate",
            "Rails.application.config.x.door.gate.shut",
        ),
        ("Outside.on(:done) { CALL }", "Outside::Task.new"),
        (
            "Outside.configure { |settings| settings.version = 1; settings.done = -> { CALL } }",
            "Outside.run",
        ),
        (
            "CLIENT = Outside::Client.new(done: -> { CALL })",
            "CLIENT.run",
        ),
        (
            "class Step; def call = CALL; end; Outside.configure { |it| it.chain { _1.add Step } }",
            "Outside.run",
        ),
        (
            "class Step; def call = CALL; end; Outside.on { [Step].each { |each| use each } }",
            "Outside.run",
        ),
        (
            "class Step; def call = CALL; end; step = Step.new; Outside.on { use step }",
            "Outside.run",
        ),
        ("HOOK = -> { CALL }; Outside.on { HOOK[] }", "Outside.run"),
        ("def wipe = CALL; Outside.on { wipe }", "Outside.run"),
        (
            "module Counted; extend ActiveSupport::Concern; included { after_save { CALL } }; end
            ActiveSupport.on_load(:latest_post) { include Counted }",
            "head :ok",
        ),
        (
            "Outside.on(:done) { CALL }; class Task < Outside::Base; end",
            "Task.run",
        ),
        (
            "Outside.on(:done) { CALL }; class Task; include Outside::Steps; end",
            "Task.new.run",
        ),
        (
            "class Step; def call = CALL; end; class Sweep; include Sidekiq::Job; def perform = nil; end
            Sidekiq.configure_client { |it| it.client_middleware { _1.add Step } }",
            "Sweep.perform_async",
        ),
        (
            "module Log; def self.delivered_email(_) = CALL; end; ActionMailer::Base.register_observer(Log)
            class Notices < ActionMailer::Base; def bye = mail; end",
            "Notices.bye.deliver_now",
        ),
        (
            "module Log; def self.delivering_email(_) = CALL; end
            Rails.application.config.action_mailer.interceptors = [Log]
            class Notices < ActionMailer::Base; def bye = mail; end",
            "Notices.bye.deliver_now",
        ),
        (
            "Rails.application.config.action_mailer.after_send { CALL }
            class Notices < ActionMailer::Base; def bye = mail; end",
            "Notices.bye.deliver_now",
        ),
        (
            "class Notices < ActionMailer::Base; def bye = mail; end",
            "Notices.with_tracking { CALL }",
        ),
        (
            "class Source; def lookup(_) = CALL; end; CONFIG = Configurate::Settings.create { add_provider Source }",
            "CONFIG.mail.host",
        ),
        (
            "class Log < ActiveSupport::Subscriber; attach_to :shop; def gone(_) = CALL; end",
            "ActiveSupport::Notifications.instrument('gone.shop')",
        ),
        (
            "class Client; def run = CALL; end; POOL = ConnectionPool.new(size: 2) { Client.new }",
            "POOL.with(&:run)",
        ),
        (
            "Post.scope :gone, ->(_) { CALL; all }; Post.filterrific(available_filters: [:gone])",
            "initialize_filterrific(Post, params[:filters])&.find",
        ),
        (
            "Post.scope :gone, -> { CALL; all }",
            "params[:kind].constantize.gone",
        ),
        (
            "Sentry.init { |settings| settings.before_send = -> { CALL } }",
            "Sentry.capture_message('gone')",
        ),
        (
            "ActiveSupport.on_load(:door) { def self.shut = CALL }
            class Door; ActiveSupport.run_load_hooks(:door, self); end",
            "Door.shut",
        ),
        (
            "ActiveSupport.on_load(:after_initialize) { User.define_method(:shut) { CALL } }",
            "user.shut",
        ),
        (
            "User.has_one_attached(:photo); ActiveSupport.on_load(:active_storage_blob) { def wipe = CALL }",
            "user.photo.blob.wipe",
        ),
        (
            "class Hooks; include ActiveSupport::Configurable; config.hook = -> { CALL }; end",
            "Hooks.new.config.hook.call",
        ),
        (
            "ActiveSupport::Notifications.subscribe('gone') { CALL }",
            "ActiveSupport::Notifications.instrument('gone')",
        ),
        (
            "class Notices < ActionMailer::Base; after_action { CALL }; def bye = mail; end",
            "Notices.bye.deliver_now",
        ),
        (
            "ONE = Object.new; class << ONE; def run = CALL; end",
            "ONE.run",
        ),
        (
            "ONE = Object.new; ONE.define_singleton_method(:run) { CALL }",
            "ONE.run",
        ),
        (
            "module Runs; def run = CALL; end; ONE = Object.new.extend(Runs)",
            "ONE.run",
        ),
    ] {
        let with = |call| {
            let [declarations, code] = [declarations, code].map(|it| it.replace("CALL", call));
            is_purge_seen(&declarations, &code)
        };
        assert!(with("Purge.everything"), "{declarations}");
        assert!(!with("Purge.name"), "{declarations}");
    }
}

#[test]
fn a_writer_that_is_added_to_a_class_of_rails_or_a_gem_is_seen() {
    for (declarations, code) in [
        ("class ActionDispatch::Request; PATCH; end", "request.wipe"),
        (
            "module Wipes; PATCH; end; ActiveSupport.on_load(:action_dispatch_request) { include Wipes }",
            "request.wipe",
        ),
        (
            "module Rack; class Request; PATCH; end; end",
            "request.wipe",
        ),
        (
            "class ActionDispatch::Response; PATCH; end",
            "response.wipe",
        ),
        ("class Logger; PATCH; end", "Rails.logger.wipe"),
        ("class String; PATCH; end", "params[:name].wipe"),
        ("class Hash; PATCH; end", "JSON.parse(params[:all]).wipe"),
        ("class Outside::Client; PATCH; end", "Another.client.wipe"),
        (
            "class Outside::Client; PATCH; def run = wipe; end",
            "Another.client.run",
        ),
        ("Outside::Client.class_eval { PATCH }", "Outside.run"),
        (
            "module Wipes; PATCH; end; Outside::Client.prepend(Wipes)",
            "Outside.run",
        ),
        (
            "module Outside; class Client; PATCH; end; end",
            "Outside.run",
        ),
        (
            "module Sentry; class Client; PATCH; end; end",
            "Sentry.capture_message('gone')",
        ),
    ] {
        let with = |patch| is_purge_seen(&declarations.replace("PATCH", patch), code);
        assert!(with("def wipe = Purge.everything"), "{declarations}");
        assert!(!with("def wipe = Purge.name"), "{declarations}");
    }
}

#[test]
fn a_method_that_is_judged_by_its_text_writes_only_if_what_it_calls_does() {
    let namesake =
        "class Janitor; def tidy = Purge.everything; def self.tidy = Purge.everything; end";
    for (declarations, writes) in [
        ("class Desk; def run = tidy; def tidy = nil; end", false),
        (
            "class Desk; def run = Shelf.tidy; end; class Shelf; def self.tidy = nil; end",
            false,
        ),
        ("class Desk; def run = { tidy: true }; end", false),
        ("class Desk; def run = @helper.tidy; end", true),
        (
            "class Desk; def run = @helper.instance_eval { tidy }; def tidy = nil; end",
            true,
        ),
        ("class Desk; def run = Janitor.tidy; end", true),
        (
            "class Desk; delegate :tidy, to: :@helper; def run = tidy; end",
            true,
        ),
        (
            "class Desk; def run = tidy; def method_missing(...) = @helper.send(...); end",
            true,
        ),
        (
            "class Desk; def run = { tidy: true }.each_key { @helper.send(_1) }; end",
            true,
        ),
        (
            "class Desk; def run = clear; def clear = Purge.everything; end",
            true,
        ),
        (
            "class Desk; def run = sort; def sort = nil; end; class Drawer < Desk; def sort = Purge.everything; end",
            true,
        ),
        (
            "class Desk; def run = sweep; def sweep = super; end; class Object; def sweep = Purge.everything; end",
            true,
        ),
        (
            "class Desk; if Outside.on? then def run = nil else def run = Purge.everything end; end",
            true,
        ),
        (
            "class Desk; if Outside.on? then def run = Purge.everything else def run = nil end; end",
            true,
        ),
    ] {
        let all = format!("{namesake}; {declarations}");
        assert_eq!(
            is_purge_seen(&all, "GlobalID::Locator.locate(1).run"),
            writes,
            "{declarations}"
        );
    }
}

#[test]
fn what_rails_calls_around_a_job_or_a_request_is_followed() {
    let job = "class Sweep < ActiveJob::Base; def perform = nil";
    for (declarations, code) in [
        (
            format!("{job}; def serialize = Purge.everything; end"),
            "Sweep.perform_later",
        ),
        (
            format!("{job}; def rescue_with_handler(_) = Purge.everything; end"),
            "Sweep.perform_now",
        ),
        (
            format!(
                "{job}; rescue_from(ActiveJob::DeserializationError) {{ Purge.everything }}; end"
            ),
            "Sweep.perform_now",
        ),
        (
            format!("{job}; def perform = raise; after_discard {{ Purge.everything }}; end"),
            "Sweep.perform_now",
        ),
        (
            format!(
                "{job}; def perform = $is_due && Purge.everything; end
                UsersController.rescue_from(KeyError) {{ Sweep.perform_now }}"
            ),
            "$is_due = true; raise KeyError",
        ),
        (
            "User.generates_token_for(:mail) { Purge.everything }".into(),
            "user.generate_token_for(:mail)",
        ),
        (
            "User.generates_token_for(:mail) { Purge.everything }".into(),
            "user.generate_token_for(params[:purpose].to_sym)",
        ),
        (
            "UsersController.etag { Purge.everything }".into(),
            "fresh_when(user)",
        ),
        (
            "class Current < ActiveSupport::CurrentAttributes; resets { Purge.everything }; end"
                .into(),
            "Current.reset",
        ),
    ] {
        assert!(is_purge_seen(&declarations, code), "{declarations}");
    }
}
