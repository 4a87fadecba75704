//! Code that may write in a way that isn't followed is a gap on its line.

use super::{copy_of, import};

pub(super) const CONTROLLER: &str = "shop/app/controllers/users_controller.rb";

pub(super) const CLASSES: &str = r#"
class Closing < Outside::Service; end

module Purge
  def self.everything = Post.delete_all
  def self.nested(all) = all.is_a?(Array) ? all.each { |each| nested(each) } : all.destroy
  def self.loaded(id) = id.is_a?(Array) ? id.map { |each| loaded(each) } : User.find(id)
end

class User
  def ban = destroy
end
"#;

/// What the import prints with this code at the end of the forum's one action.
fn printed_with(code: &str) -> String {
    let project = copy_of("forum");
    project.write("shop/app/models/zz.rb", CLASSES);
    project.edit(CONTROLLER, "redirect_to users_path", code);
    import(&project).stderr
}

/// Whether that action is then read in full.
fn is_read(code: &str) -> bool {
    let printed = printed_with(code);
    let is_listed = printed.contains(&format!("not read:\n  {CONTROLLER}:8: "));
    assert_ne!(
        is_listed,
        printed.contains("writing actions     1         0"),
        "{printed}"
    );
    !is_listed
}

#[test]
fn outside_code_that_is_given_a_way_to_write_is_a_gap() {
    for code in [
        "Closing.new(user).call",
        "Outside.run(user.method(:ban))",
        "Outside.run(Purge)",
        "Outside.run([[[[[[user]]]]]])",
    ] {
        assert!(!is_read(code), "{code}");
    }
}

#[test]
fn outside_code_that_is_given_only_data_is_not() {
    for code in [
        "Closing.new(user.id).call",
        "Outside.run([[[[[[user.id]]]]]])",
    ] {
        assert!(is_read(code), "{code}");
    }
}

#[test]
fn a_writer_on_what_may_be_any_object_is_a_gap() {
    for code in [
        "params[:kind].constantize.everything",
        "params[:kind].classify.constantize.everything",
        "request.env['warden'].user.ban",
        "Marshal.load(params[:copy]).ban",
        "user.to_global_id.find.ban",
        "user.to_global_id.model_class.first.ban",
        "GlobalID.parse(params[:gid]).find.ban",
        "SignedGlobalID.find(params[:gid]).ban",
        "ObjectSpace.each_object(User, &:ban)",
    ] {
        assert!(!is_read(code), "{code}");
    }
}

#[test]
fn a_write_through_a_private_step_that_the_model_overrides_is_a_gap() {
    for (method, code) in [
        ("destroy_row", "head :ok"),
        ("autosave_associated_records_for_posts", "User.create!"),
        ("_delete_row", "user.delete"),
        ("_touch_row", "User.first.touch"),
        ("self._update_record", "User.first.update_columns(id: 1)"),
        ("self.update_counters", "User.first.increment!(:id)"),
        ("self.create", "User.find_or_create_by(id: 1)"),
    ] {
        let project = copy_of("forum");
        project.write(
            "shop/app/models/zz.rb",
            &format!("class User\n  def {method}(*) = nil\nend\n"),
        );
        project.edit(CONTROLLER, "redirect_to users_path", code);
        let printed = import(&project).stderr;
        let name = method.trim_start_matches("self.");
        assert!(
            printed.contains(&format!("an override of `{name}`")),
            "{printed}"
        );
        assert!(
            printed.contains("writing actions     0         1"),
            "{printed}"
        );
    }
}

#[test]
fn what_reaches_the_database_by_itself_is_a_gap() {
    for code in [
        "ActiveRecord::Tasks::DatabaseTasks.truncate_all",
        "ActiveRecord::Migration.drop_table(:posts)",
        "Rails.application.load_seed",
        "ActiveJob::Base.execute(params[:job])",
        "User.connection_handler.retrieve_connection('a').execute(params[:sql])",
        "User.count_by_sql(params[:sql])",
    ] {
        assert!(!is_read(code), "{code}");
    }
}

#[test]
fn a_recursion_through_data_may_give_records() {
    assert!(!is_read(
        "Purge.loaded(JSON.parse(params[:ids])).flatten.each(&:ban)"
    ));
}

#[test]
fn a_writer_in_a_recursion_through_data_is_a_gap() {
    let project = copy_of("forum");
    project.write("shop/app/models/zz.rb", CLASSES);
    project.edit(
        CONTROLLER,
        "redirect_to users_path",
        "Purge.nested(user.to_global_id.find)",
    );
    let printed = import(&project).stderr;
    assert!(
        printed.contains("`destroy` on a value whose class is not known"),
        "{printed}"
    );
}

#[test]
fn a_record_that_is_put_among_data_may_come_back() {
    for code in [
        "flash[:gone] = user; flash[:gone].ban",
        "flash[:gone] = user; flash[:gone].posts.clear",
        "flash.now[:notice] = user; notice.ban",
        "flash.update(gone: user); flash.to_hash[:gone].ban",
        "session[params[:key]] = user; session[:gone].ban",
        "request.set_header('gone', user); request.get_header('gone').ban",
        "all = JSON.parse(params[:all]); all['a'] << user; all['a'].last.ban",
    ] {
        assert!(!is_read(code), "{code}");
        let with_data = code.replace("user", "user.id");
        assert!(is_read(&with_data), "{with_data}");
    }
}

#[test]
fn an_object_that_a_nested_element_has_since_been_given_is_a_gap() {
    let taken =
        "groups = User.all.map { |each| Post.where(user: each).to_a }; first = groups.first.first";
    // The other copy may first be read by a validation, on a line of the model's.
    let printed = printed_with(&format!(
        "{taken}; groups.flatten.each(&:build_user); first.save"
    ));
    assert!(printed.contains("is changed in one place and read in another"));
    assert!(printed.contains("writing actions     0         1"));
}

#[test]
fn an_object_that_a_loop_puts_in_two_places_is_no_gap() {
    let made = "a, b, last = [], {}, nil; User.all.each { |each| last = Post.new(user: each); a << last; b[each.id] = last }";
    for code in [
        "a.each { |post| post.user = user }; b.each_value(&:save)",
        "a.each { |post| post.user = user }; last.save",
        "last.user = user; a.each(&:save)",
        "a.each(&:save); b.each_value(&:destroy)",
        "a.each { |post| post.update(user:) }",
        "b.each_value(&:save)",
    ] {
        assert!(is_read(&format!("{made}; {code}")), "{code}");
    }
}
