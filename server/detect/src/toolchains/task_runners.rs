//! Projects whose tests only a Makefile, a justfile or CMake knows how to run.

use super::python;
use crate::declared::{self, JUSTFILES, MAKEFILES};
use crate::job::names_browser;
use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::shell::Step;
use crate::suite::{self, Suite};

const C_ENDINGS: [&str; 4] = [".c", ".cc", ".cpp", ".cxx"];

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    let proposals = [make(project), just(project), cmake(project)];
    proposals.into_iter().flatten().min_by_key(|proposal| !proposal.has_tests())
}

fn make(project: &Project) -> Option<Proposal> {
    let makefile = MAKEFILES.into_iter().find(|name| project.has(name))?;
    let mut proposal = Proposal::new("Make");
    // A target that only names a program to build has no steps of its own.
    let defines =
        |name: &&str| project.lines(makefile).any(|line| line.split(':').next().map(str::trim) == Some(name));
    if project.files().any(|path| C_ENDINGS.iter().any(|ending| path.ends_with(ending))) {
        proposal.gate(GateKind::Build, "make");
    }
    if defines(&"lint") && is_check(&declared::steps_of(project, "make lint")) {
        proposal.gate(GateKind::Lint, "make lint");
    }
    if let Some(target) = ["test", "tests", "check"].into_iter().find(defines) {
        let command = format!("make {target}");
        add_tests(project, &mut proposal, &declared::steps_of(project, &command), command);
    }
    (!proposal.gates.is_empty() || proposal.has_refused_tests).then_some(proposal)
}

fn just(project: &Project) -> Option<Proposal> {
    let justfile = JUSTFILES.into_iter().find(|name| project.has(name))?;
    let steps = declared::steps_of(project, "just test");
    if steps.is_empty() {
        return None;
    }
    let mut proposal = Proposal::new("just");
    let command = declared::just_script(project.text(justfile)?, "test").unwrap_or_else(|| {
        project.warn(justfile, "has a test recipe that only `just` can run. Install it, or change the gate.");
        "just test".to_owned()
    });
    add_tests(project, &mut proposal, &steps, command);
    Some(proposal)
}

fn cmake(project: &Project) -> Option<Proposal> {
    const FILE: &str = "CMakeLists.txt";
    project.has(FILE).then(|| {
        let mut proposal = Proposal::new("CMake");
        // Build in `target`, which a reused worktree keeps. Its own `.gitignore` keeps it out of commits.
        let build = "cmake -B target/cmake && echo '*' > target/.gitignore && cmake --build target/cmake";
        if ["enable_testing", "ENABLE_TESTING", "CTest"].iter().any(|word| project.mentions(FILE, word)) {
            proposal.gate(
                GateKind::Test,
                format!("{build} && ctest --test-dir target/cmake --output-on-failure"),
            );
        } else {
            proposal.gate(GateKind::Build, build);
        }
        proposal
    })
}

fn add_tests(project: &Project, proposal: &mut Proposal, steps: &[Step], command: String) {
    let uses = |programs: &[&str]| steps.iter().any(|step| programs.contains(&step.program()));

    if uses(&["pytest", "unittest"]) && !python::may_have_tests(project) {
        return;
    }
    if uses(&["docker", "docker-compose", "podman"]) {
        suite::refuse(project, proposal, &command, "Docker");
    } else if uses(&["sudo"]) {
        suite::refuse(project, proposal, &command, "root rights");
    } else if steps.iter().any(names_browser) {
        suite::refuse(project, proposal, &command, "a browser");
    } else {
        let found = suite::choose(project, |step| steps.last().is_some_and(|last| last.words == step.words));
        Suite::new(found, command).add_to(project, proposal);
    }
}

fn is_check(steps: &[Step]) -> bool {
    let edits = |step: &Step| {
        step.has_any(&["--fix", "-fix", "--write", "-w", "-i", "--in-place", "docker", "pre-commit"])
    };
    !steps.is_empty() && !steps.iter().any(edits)
}
