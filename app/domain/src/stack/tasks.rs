//! Projects whose tests only a Makefile, a justfile or CMake knows how to run.

use super::declared::{self, JUSTFILES, MAKEFILES};
use super::project::Project;
use super::python;
use super::recipe::{Kind, Recipe};
use super::shell::Step;
use super::suite::{self, Suite};

const C_ENDINGS: [&str; 4] = [".c", ".cc", ".cpp", ".cxx"];

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    let recipes = [make(project), just(project), cmake(project)];
    recipes.into_iter().flatten().min_by_key(|recipe| !recipe.has_tests())
}

fn make(project: &Project) -> Option<Recipe> {
    let makefile = MAKEFILES.into_iter().find(|name| project.has(name))?;
    let mut recipe = Recipe::new("Make");
    // A target that only names a program to build has no steps of its own.
    let defines =
        |name: &&str| project.lines(makefile).any(|line| line.split(':').next().map(str::trim) == Some(name));
    if project.files().any(|path| C_ENDINGS.iter().any(|ending| path.ends_with(ending))) {
        recipe.gate(Kind::Build, "make");
    }
    if defines(&"lint") && is_check(&declared::steps_of(project, "make lint")) {
        recipe.gate(Kind::Lint, "make lint");
    }
    if let Some(target) = ["test", "tests", "check"].into_iter().find(defines) {
        let command = format!("make {target}");
        add_tests(project, &mut recipe, &declared::steps_of(project, &command), command);
    }
    (!recipe.gates.is_empty() || recipe.has_refused_tests).then_some(recipe)
}

fn just(project: &Project) -> Option<Recipe> {
    let justfile = JUSTFILES.into_iter().find(|name| project.has(name))?;
    let steps = declared::steps_of(project, "just test");
    if steps.is_empty() {
        return None;
    }
    let mut recipe = Recipe::new("just");
    let command = declared::just_script(project.text(justfile)?, "test").unwrap_or_else(|| {
        project.warn(justfile, "has a test recipe that only `just` can run. Install it, or change the gate.");
        "just test".to_owned()
    });
    add_tests(project, &mut recipe, &steps, command);
    Some(recipe)
}

fn cmake(project: &Project) -> Option<Recipe> {
    const FILE: &str = "CMakeLists.txt";
    project.has(FILE).then(|| {
        let mut recipe = Recipe::new("CMake");
        // In `target`, which a used worktree keeps, and which hides itself from git.
        let build = "cmake -B target/cmake && echo '*' > target/.gitignore && cmake --build target/cmake";
        if ["enable_testing", "ENABLE_TESTING", "CTest"].iter().any(|word| project.mentions(FILE, word)) {
            recipe.gate(Kind::Test, format!("{build} && ctest --test-dir target/cmake --output-on-failure"));
        } else {
            recipe.gate(Kind::Build, build);
        }
        recipe
    })
}

fn add_tests(project: &Project, recipe: &mut Recipe, steps: &[Step], command: String) {
    let uses = |programs: &[&str]| steps.iter().any(|step| programs.contains(&step.program()));

    if uses(&["pytest", "unittest"]) && !python::may_have_tests(project) {
        return;
    }
    if uses(&["docker", "docker-compose", "podman"]) {
        suite::refuse(project, recipe, &command, "Docker");
    } else if uses(&["sudo"]) {
        suite::refuse(project, recipe, &command, "root rights");
    } else if steps.iter().any(declared::names_browser) {
        suite::refuse(project, recipe, &command, "a browser");
    } else {
        let found = suite::choose(project, |step| steps.last().is_some_and(|last| last.words == step.words));
        Suite::new(found, command).add_to(project, recipe);
    }
}

fn is_check(steps: &[Step]) -> bool {
    let edits = |step: &Step| {
        step.has_any(&["--fix", "-fix", "--write", "-w", "-i", "--in-place", "docker", "pre-commit"])
    };
    !steps.is_empty() && !steps.iter().any(edits)
}
