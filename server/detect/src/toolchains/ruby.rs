//! Ruby projects that use Bundler, and Rails applications among them.

use crate::paths::file_name;
use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::services::NeededServer;
use crate::shell::Step;
use crate::suite::{self, Suite};

const LOAD_TEST_FILES: &str = r#"bundle exec ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |file| require file }'"#;
const DATABASE: &str = "config/database.yml";
const BROWSER_GEMS: [&str; 4] = ["selenium", "cuprite", "playwright", "apparition"];

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    if !project.has("Gemfile") {
        return None;
    }
    let mut proposal = Proposal::new("Bundler");
    if project.lines("Gemfile").any(|line| line.starts_with("gem") || line.starts_with("eval_gemfile")) {
        let frozen = if project.has("Gemfile.lock") { "BUNDLE_FROZEN=true " } else { "" };
        proposal.setup.push(format!("{frozen}bundle install"));
    }
    if project.declares("standardrb") || project.has(".standard.yml") {
        proposal.gate(GateKind::Lint, "bundle exec standardrb --no-fix");
    } else if project.declares("rubocop") || project.has(".rubocop.yml") {
        proposal.gate(GateKind::Lint, "bundle exec rubocop");
    }
    if let Some(command) = test_command(project) {
        let suite = Suite::new(suite::choose(project, is_test), command);
        with_database(project, &mut proposal, suite).add_to(project, &mut proposal);
    }
    Some(proposal)
}

fn is_test(step: &Step) -> bool {
    let runs_task = |word: &String| ["test", "spec"].contains(&word.as_str()) || word.contains('$');
    let is_runner = ["rails", "rake"].contains(&step.program());
    step.runs("rspec") || (is_runner && (step.words.iter().any(runs_task) || step.words.len() == 1))
}

fn test_command(project: &Project) -> Option<String> {
    let has_specs = project.files().any(|path| path.starts_with("spec/") && path.ends_with("_spec.rb"));
    let declares_rspec = project.has(".rspec") || project.mentions("Gemfile", "rspec");
    let has_tests = project.files().any(|path| {
        let is_test =
            path.ends_with("_test.rb") || (file_name(path).starts_with("test_") && path.ends_with(".rb"));
        path.starts_with("test/") && is_test && file_name(path) != "test_helper.rb"
    });
    let test_tasks = ["TestTask", "task :test", "task(:test", "task test:", "task \"test\"", "task 'test'"];

    let command = if has_specs || (declares_rspec && !has_tests) {
        return Some(rspec(project));
    } else if has_tests && project.has("bin/rails") {
        // Rails leaves out the system tests, which drive a browser.
        "bundle exec rails test"
    } else if test_tasks.iter().any(|task| project.mentions("Rakefile", task)) {
        "bundle exec rake test"
    } else {
        has_tests.then_some(LOAD_TEST_FILES)?
    };
    Some(command.to_owned())
}

fn rspec(project: &Project) -> String {
    let drives_browser = BROWSER_GEMS.iter().any(|gem| project.mentions("Gemfile", gem));
    if !drives_browser || !["spec/system", "spec/features"].iter().any(|folder| project.has_folder(folder)) {
        return "bundle exec rspec".to_owned();
    }
    project.warn_of_tests("Bundler", "leave out spec/system and spec/features, which need a browser.");
    "bundle exec rspec --exclude-pattern 'spec/{system,features}/**/*_spec.rb'".to_owned()
}

/// Gives a Rails application its database settings, server and tables.
fn with_database<'a>(project: &Project, proposal: &mut Proposal, mut suite: Suite<'a>) -> Suite<'a> {
    let samples = project.files().filter(|path| path.starts_with("config/database.") && path.contains("yml"));
    let Some(settings) = samples.min_by_key(|path| path.len()).filter(|_| project.has("bin/rails")) else {
        return suite;
    };
    let steps = suite.found.map(|found| found.before).unwrap_or_default();
    let is_copied_by_ci = steps
        .iter()
        .any(|step| step.runs("cp") && step.words.last().is_some_and(|to| to.starts_with("config")));
    if settings != DATABASE && !is_copied_by_ci {
        proposal.setup.push(suite::copy(settings, DATABASE));
    }
    let value =
        |line: &'_ str, key: &str| Some(line.strip_prefix(key)?.trim().trim_matches(['"', '\'']).to_owned());
    let adapter = project.lines(settings).find_map(|line| value(line, "adapter:")).unwrap_or_default();
    let has_url = suite
        .found
        .is_some_and(|found| found.step.env.get("DATABASE_URL").is_some_and(|url| !url.contains('$')));
    match adapter.as_str() {
        _ if has_url => {}
        "postgresql" | "postgis" => {
            suite.implied.push(NeededServer::named(&adapter));
            // Rails merges the URL into database.yml. The URL has no path, so the database keeps its name.
            let containers = suite.found.iter().flat_map(|found| &found.job.containers);
            let user =
                containers.filter_map(|it| it.env.get("POSTGRES_USER")).find(|user| !user.contains('$'));
            let url = format!("postgres://{}@localhost", user.map_or("postgres", String::as_str));
            suite.env.insert("DATABASE_URL".to_owned(), url);
        }
        "mysql2" | "trilogy" => suite.implied.push(NeededServer::named("mysql")),
        _ => {}
    }
    suite.env.insert("RAILS_ENV".to_owned(), "test".to_owned());
    // Migrating would rewrite the schema file, so it is loaded where there is one.
    let tables =
        if project.has_any(&["db/schema.rb", "db/structure.sql"]) { "db:schema:load" } else { "db:migrate" };
    suite.after([format!("bundle exec rails db:create {tables}")])
}
