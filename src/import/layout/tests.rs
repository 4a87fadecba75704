//! Folders in, roots and roles out.

use std::fs;

use tempfile::TempDir;

use super::*;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn empty_files(paths: &[&str]) -> TempDir {
    folder(&Vec::from_iter(paths.iter().map(|&path| (path, ""))))
}

fn paths(layout: &Layout) -> Vec<&str> {
    layout.files.iter().map(|file| &*file.path).collect()
}

fn roots(layout: &Layout) -> Vec<&str> {
    layout.roots.iter().map(|root| &**root).collect()
}

fn failure(app: &Path, excluded: &[String]) -> String {
    survey(app, excluded).unwrap_err().to_string()
}

#[test]
fn each_file_has_the_role_that_its_root_gives_it() {
    use Role::*;
    let expected = [
        ("app/assets/build.rb", None),
        ("app/models/.#user.rb", None),
        ("app/models/.old/user.rb", None),
        ("app/models/billing/package.yml", None),
        ("app/models/billing/public/plan.rb", Some(Code)),
        ("app/models/log/entry.rb", Some(Code)),
        ("app/views/users/show.html.erb", Some(Template)),
        ("config/application.rb", Some(Application)),
        ("config/environments/production.rb", Some(Environment)),
        ("config/environments/test.rb", Some(Other)),
        ("config/initializers/a/b.rb", Some(Initializer)),
        ("config/routes.rb", Some(Routes)),
        ("config/routes/api/v1.rb", Some(RoutesPart)),
        ("db/migrate/1_a.rb", Some(Migration)),
        ("db/post_migrate/2_b.rb", Some(Migration)),
        ("db/queue_schema.rb", Some(Schema)),
        ("db/schema.rb", Some(Schema)),
        ("db/seeds.rb", None),
        ("db/structure.sql", Some(Structure)),
        ("extras/markdown.rb", Some(Other)),
        ("lib/generators/gem/templates/a.gemspec", None),
        ("lib/generators/gem/templates/app/a.rb", Some(Sample)),
        ("lib/money.rb", Some(Library)),
        ("lib/plugins/tree/init.rb", Some(Initializer)),
        ("lib/plugins/tree/lib/tree.rb", Some(Library)),
        ("lib/tasks/purge.rake", Some(Task)),
        ("lib/tasks/support.rb", Some(Task)),
        ("modules/chat/app/models/room.rb", Some(Code)),
        ("modules/chat/config/routes.rb", Some(Routes)),
        ("modules/chat/db/migrate/3_c.rb", Some(Migration)),
        ("modules/chat/lib/chat/engine.rb", Some(Library)),
        ("modules/chat/spec/dummy/app/models/user.rb", None),
        ("node_modules/a/a.gemspec", None),
        ("packs/shop/cart/app/public/cart.rb", Some(Code)),
        ("packs/shop/cart/package.yml", None),
        ("saas/app/jobs/bill_job.rb", Some(Code)),
        ("saas/saas.gemspec", None),
        ("test/fixtures/plugins/a/init.rb", None),
        ("vendor/bundle/a/a.gemspec", None),
    ];
    let app = empty_files(&expected.map(|(path, _)| path));
    let layout = survey(app.path(), &[]).unwrap();
    let found = layout.files.iter().map(|file| (&*file.path, file.role));
    let expected = expected
        .iter()
        .filter_map(|&(path, role)| Some((path, role?)));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
    let expected = [
        "",
        "lib/plugins/tree",
        "modules/chat",
        "packs/shop/cart",
        "saas",
    ];
    assert_eq!(roots(&layout), expected);
}

#[test]
fn a_lock_file_gives_versions_and_local_gems() {
    let lock = "PATH\r\n  remote: vendor/gems\r\n  specs:\r\n    audit (0.1.0)\r\n\r\nGEM\n  specs:\n    \
                nokogiri (1.16.0-x86_64-linux)\n      racc (~> 1.4)\n    rails (7.1.3)\n\n\
                DEPENDENCIES\n  rails (~> 7.1)\n";
    let app = folder(&[
        ("Gemfile.lock", lock),
        ("Gemfile", "gem 'unlocked'"),
        ("vendor/gems/audit/audit.gemspec", ""),
        ("vendor/gems/audit/lib/audit.rb", ""),
        ("vendor/other.rb", ""),
    ]);
    let layout = survey(app.path(), &[]).unwrap();
    let gems = Vec::from_iter(layout.gems.iter().map(|(name, at)| format!("{name} {at}")));
    assert_eq!(gems, ["audit 0.1.0", "nokogiri 1.16.0", "rails 7.1.3"]);
    assert_eq!(paths(&layout), ["vendor/gems/audit/lib/audit.rb"]);
}

#[test]
fn with_no_lock_file_the_gemfile_and_gemspec_give_names_and_what_they_can_of_versions() {
    let gemfile = "gem 'rails', '~> 7'\n# gem 'old'\ngroup :a do\n gem \"core\", :path => '../core/'\nend\n\
                   gem 'whole', '>= 1.2', path: '..'\ngem 'aasm', '5.5.2'";
    let app = folder(&[
        ("shop/Gemfile", gemfile),
        (
            "shop/shop.gemspec",
            "Spec.new { |s| s.add_dependency 'aasm' }",
        ),
        ("shop/app/models/order.rb", ""),
        ("core/core.gemspec", ""),
        ("core/app/models/user.rb", ""),
        ("whole.gemspec", ""),
    ]);
    let layout = survey(&app.path().join("shop"), &[]).unwrap();
    assert_eq!(
        Vec::from_iter(layout.gems.keys()),
        ["aasm", "core", "rails", "whole"]
    );
    assert_eq!(
        Vec::from_iter(layout.gems.values()),
        ["5.5.2", "", "7.0", ""]
    );
    assert_eq!(roots(&layout), ["", "..", "../core"]);
    assert_eq!(
        paths(&layout),
        ["../core/app/models/user.rb", "app/models/order.rb"]
    );
}

#[test]
fn a_path_or_a_glob_excludes_files_and_folders() {
    let app = empty_files(&[
        "app/[old/a.rb",
        "app/admin/b.rb",
        "app/c_draft.rb",
        "app/models/d_draft.rb",
        "lib/deep/e.gen.rb",
    ]);
    let excluded = ["app/[old", "./app/admin/", "app/*_draft.rb", "**/*.gen.rb"].map(String::from);
    let layout = survey(app.path(), &excluded).unwrap();
    assert_eq!(paths(&layout), ["app/models/d_draft.rb"]);
    assert!(failure(app.path(), &["lib/[".to_owned()]).contains("can't exclude `lib/[`"));
}

#[test]
fn a_missing_folder_is_an_error() {
    let app = empty_files(&[]);
    assert!(failure(&app.path().join("gone"), &[]).contains("can't read the folder"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_bad_ones_are_named() {
    let app = empty_files(&["shared/user.rb", "app/a.rb", "config/b.yml"]);
    let link = |to: &str, at: &str| std::os::unix::fs::symlink(to, app.path().join(at)).unwrap();
    link("../shared", "app/models");
    link("missing", "config/database.yml");
    link(".", "tmp");
    let layout = survey(app.path(), &[]).unwrap();
    assert_eq!(
        paths(&layout),
        ["app/a.rb", "app/models/user.rb", "shared/user.rb"]
    );

    link("missing", "app/gone.rb");
    assert!(failure(app.path(), &[]).contains("gone.rb`: No such file"));
    link("..", "app/round");
    let message = failure(app.path(), &["app/gone.rb".to_owned()]);
    assert!(message.contains("round`: it is a link to a folder that holds it"));
    let excluded = ["app/gone.rb", "app/round"].map(String::from);
    assert_eq!(survey(app.path(), &excluded).unwrap().files, layout.files);
}

#[cfg(unix)]
#[test]
fn links_that_double_at_every_level_are_an_error() {
    let app = empty_files(&[]);
    for level in 0..30 {
        let folder = app.path().join(format!("{level:02}"));
        fs::create_dir(&folder).unwrap();
        for name in ["a", "b"] {
            let next = format!("../{:02}", level + 1);
            std::os::unix::fs::symlink(next, folder.join(name)).unwrap();
        }
    }
    assert!(failure(app.path(), &[]).contains("too many links lead to it"));
}
