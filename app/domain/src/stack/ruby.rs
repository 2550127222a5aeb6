//! Ruby projects that use Bundler.

use super::project::{Project, Recipe, file_name};

const LOAD_TEST_FILES: &str = r#"bundle exec ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |file| require file }'"#;

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    if !project.has("Gemfile") {
        return None;
    }
    let mut recipe = Recipe::new("Bundler");
    if project.lines("Gemfile").any(|line| line.starts_with("gem") || line.starts_with("eval_gemfile")) {
        let frozen = if project.has("Gemfile.lock") { "BUNDLE_FROZEN=true " } else { "" };
        recipe.setup.push(format!("{frozen}bundle install"));
    }

    let has_specs = project.files().any(|path| path.starts_with("spec/") && path.ends_with("_spec.rb"));
    let declares_rspec = project.has(".rspec") || project.mentions("Gemfile", "rspec");
    let has_tests = project.files().any(|path| {
        let is_test =
            path.ends_with("_test.rb") || (file_name(path).starts_with("test_") && path.ends_with(".rb"));
        path.starts_with("test/") && is_test && file_name(path) != "test_helper.rb"
    });
    let test_tasks = ["TestTask", "task :test", "task(:test", "task test:", "task \"test\"", "task 'test'"];

    if has_specs || (declares_rspec && !has_tests) {
        recipe.gate("test", "bundle exec rspec");
    } else if has_tests && project.has("bin/rails") {
        recipe.gate("test", "bundle exec rails test");
    } else if test_tasks.iter().any(|task| project.mentions("Rakefile", task)) {
        recipe.gate("test", "bundle exec rake test");
    } else if has_tests {
        recipe.gate("test", LOAD_TEST_FILES);
    }
    Some(recipe)
}
