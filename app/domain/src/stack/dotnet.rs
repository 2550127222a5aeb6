//! .NET solutions and projects, at any depth.

use super::project::{Project, file_name, quote};
use super::recipe::{Kind, Recipe};

/// In lower case, as NuGet ignores case.
const TEST_MARKERS: [&str; 7] = [
    "microsoft.net.test.sdk",
    "<istestproject>true",
    "\"mstest",
    "\"xunit\"",
    "\"xunit.v3\"",
    "\"nunit\"",
    "\"tunit\"",
];

pub(super) fn is_solution(path: &str) -> bool {
    path.ends_with(".sln") || path.ends_with(".slnx")
}

pub(super) fn is_project(path: &str) -> bool {
    [".csproj", ".fsproj", ".vbproj"].iter().any(|extension| path.ends_with(extension))
}

pub(super) fn detect(project: &Project) -> Option<Recipe> {
    let projects: Vec<&str> = project.files().filter(|path| is_project(path)).collect();
    if projects.is_empty() {
        return None;
    }
    let solution =
        project.files().filter(|path| is_solution(path)).min_by_key(|path| path.matches('/').count());
    let mut built = solution.map_or_else(|| projects.clone(), |solution| vec![solution]);

    // `dotnet test` passes on a solution that lists no test project, so one outside it is named itself.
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

    let mut recipe = Recipe::new(".NET");
    for target in &built {
        let folder = &target[..target.len() - file_name(target).len()];
        let is_locked =
            project.files().any(|path| path.starts_with(folder) && path.ends_with("packages.lock.json"));
        let mode = if is_locked { " --locked-mode" } else { "" };
        recipe.setup.push(format!("dotnet restore {}{mode}", quote(target)));
    }
    for (kind, targets) in [(Kind::Build, built), (Kind::Test, tested)] {
        let verb = kind.name();
        let commands: Vec<String> =
            targets.iter().map(|path| format!("dotnet {verb} {}", quote(path))).collect();
        if !commands.is_empty() {
            recipe.gate(kind, commands.join(" && "));
        }
    }
    if project
        .declared()
        .any(|found| found.step.runs("dotnet format") && found.step.has("--verify-no-changes"))
    {
        let format =
            solution.map_or("dotnet format".to_owned(), |path| format!("dotnet format {}", quote(path)));
        recipe.format("dotnet", format!("{format} --verify-no-changes"), format);
    }
    Some(recipe)
}

fn is_test_project(project: &Project, path: &str) -> bool {
    let stem = file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let is_named_so = stem.ends_with("Tests") || stem.ends_with("Test");
    let Some(text) = project.text(path).map(str::to_ascii_lowercase) else { return is_named_so };
    // A shared props file may bring the test framework, and then only the name tells.
    let inherits = project.files().any(|path| file_name(path) == "Directory.Build.props");
    !text.contains("<istestproject>false")
        && (TEST_MARKERS.iter().any(|marker| text.contains(marker)) || (is_named_so && inherits))
}
