//! .NET solutions and projects, at any depth.

use roxmltree::Node;

use crate::paths::file_name;
use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::shell::quote;
use crate::xml;

/// In lower case, as NuGet ignores case.
const TEST_PACKAGES: [&str; 5] = ["microsoft.net.test.sdk", "xunit", "xunit.v3", "nunit", "tunit"];

pub(crate) fn is_solution(path: &str) -> bool {
    path.ends_with(".sln") || path.ends_with(".slnx")
}

pub(crate) fn is_project(path: &str) -> bool {
    [".csproj", ".fsproj", ".vbproj"].iter().any(|extension| path.ends_with(extension))
}

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    let projects: Vec<&str> = project.files().filter(|path| is_project(path)).collect();
    if projects.is_empty() {
        return None;
    }
    let solution =
        project.files().filter(|path| is_solution(path)).min_by_key(|path| path.matches('/').count());
    let mut built = solution.map_or_else(|| projects.clone(), |solution| vec![solution]);

    // `dotnet test` passes on a solution without test projects, so a test project outside the solution is run
    // directly.
    let mut tested: Vec<&str> = Vec::new();
    for path in projects.into_iter().filter(|path| is_test_project(project, path)) {
        let lists_it =
            |solution: &&str| project.text(solution).is_none_or(|text| text.contains(file_name(path)));
        let target = solution.filter(lists_it).unwrap_or(path);
        for targets in [&mut tested, &mut built] {
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
    }

    let mut proposal = Proposal::new(".NET");
    for target in &built {
        let folder = &target[..target.len() - file_name(target).len()];
        let is_locked =
            project.files().any(|path| path.starts_with(folder) && path.ends_with("packages.lock.json"));
        let mode = if is_locked { " --locked-mode" } else { "" };
        proposal.setup.push(format!("dotnet restore {}{mode}", quote(target)));
    }
    for (kind, targets) in [(GateKind::Build, built), (GateKind::Test, tested)] {
        let verb: &str = kind.into();
        let commands: Vec<String> =
            targets.iter().map(|path| format!("dotnet {verb} {}", quote(path))).collect();
        if !commands.is_empty() {
            proposal.gate(kind, commands.join(" && "));
        }
    }
    if project
        .declared()
        .any(|found| found.step.runs("dotnet format") && found.step.has("--verify-no-changes"))
    {
        let format =
            solution.map_or("dotnet format".to_owned(), |path| format!("dotnet format {}", quote(path)));
        proposal.format("dotnet", format!("{format} --verify-no-changes"), format);
    }
    Some(proposal)
}

fn is_test_project(project: &Project, path: &str) -> bool {
    let stem = file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let has_test_name = stem.ends_with("Tests") || stem.ends_with("Test");
    // A shared props file may bring in the test framework, and then the name is the only sign.
    let inherits = project.files().any(|path| file_name(path) == "Directory.Build.props");
    let is_test = |elements: &[Node]| {
        let flags = elements.iter().filter(|it| xml::name(**it).eq_ignore_ascii_case("IsTestProject"));
        let is_flagged = |value: &str| flags.clone().any(|it| xml::text(*it).eq_ignore_ascii_case(value));
        let mut attributes = elements.iter().flat_map(Node::attributes);
        let has_framework = attributes.any(|attribute| is_test_package(attribute.value()));
        !is_flagged("false") && (is_flagged("true") || has_framework || (has_test_name && inherits))
    };
    project.text(path).and_then(|text| xml::read(text, is_test).ok()).unwrap_or(has_test_name)
}

fn is_test_package(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    TEST_PACKAGES.contains(&name.as_str()) || name.starts_with("mstest")
}
