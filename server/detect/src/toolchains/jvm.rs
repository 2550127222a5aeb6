//! Maven and Gradle builds. Both fetch their dependencies as they go, so neither has a setup.

use crate::project::Project;
use crate::proposal::{GateKind, Proposal};
use crate::shell::{self, Step};
use crate::suite::{self, Suite};

pub(crate) const GRADLE_FILES: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

/// A plugin's name in a build file, its check task, and for a formatter the task that applies it.
type Plugin = (&'static str, &'static str, Option<&'static str>);

const GRADLE_PLUGINS: [Plugin; 4] = [
    ("spotless", "spotlessCheck", Some("spotlessApply")),
    ("jlleitschuh", "ktlintCheck", Some("ktlintFormat")),
    ("detekt", "detekt", None),
    ("checkstyle", "checkstyleMain", None),
];
const MAVEN_PLUGINS: [Plugin; 2] = [
    ("spotless", "spotless:check", Some("spotless:apply")),
    ("spring-javaformat", "spring-javaformat:validate", Some("spring-javaformat:apply")),
];

pub(crate) fn detect(project: &Project) -> Option<Proposal> {
    let gradle = suite::choose(project, |step| runs_tests(step, &["gradlew", "gradle"]));
    let maven = suite::choose(project, |step| runs_tests(step, &["mvnw", "mvn"]));
    let is_maven = project.has("pom.xml");
    // Two builds in one folder cover the same code. CI decides, or else the one with a wrapper wins.
    let prefers_gradle =
        if gradle.is_some() == maven.is_some() { project.has("gradlew") } else { gradle.is_some() };
    let is_gradle = project.has_any(&GRADLE_FILES) && (!is_maven || prefers_gradle);
    if !is_gradle && !is_maven {
        return None;
    }
    let (toolchain, found, files, plugins): (_, _, &[&str], &[Plugin]) = match is_gradle {
        true => ("Gradle", gradle, &GRADLE_FILES, &GRADLE_PLUGINS),
        false => ("Maven", maven, &["pom.xml"], &MAVEN_PLUGINS),
    };
    let run = |task: &str| match is_gradle {
        true => format!("{} {task} --no-daemon", if project.has("gradlew") { "./gradlew" } else { "gradle" }),
        false => format!("{} -B {task}", if project.has("mvnw") { "./mvnw" } else { "mvn" }),
    };
    let mentions = |word: &str| files.iter().any(|file| project.mentions(file, word));

    let mut proposal = Proposal::new(toolchain);
    for (plugin, check, formatter) in plugins.iter().filter(|(plugin, ..)| mentions(plugin)) {
        match formatter {
            Some(formatter) => proposal.format(plugin, run(check), run(formatter)),
            None => proposal.check(GateKind::Lint, plugin, run(check)),
        }
    }
    // Android and multiplatform builds have a test task for each variant, and CI names those that count.
    let arguments =
        found.filter(|found| is_gradle && found.step.is_plain).map(|found| found.step.arguments());
    let mut tasks = shell::without(&arguments.unwrap_or_default(), &["-*"], &["-x"]);
    tasks.retain(|task| is_unit_test_task(task));
    let command = run(&if tasks.is_empty() { "test".to_owned() } else { tasks.join(" ") });
    if mentions("testcontainers") {
        project.warn_of_tests(
            toolchain,
            "use Testcontainers. If they fail without Docker, leave those out of the gate.",
        );
    }
    Suite::new(found, command).add_to(project, &mut proposal);
    Some(proposal)
}

fn runs_tests(step: &Step, programs: &[&str]) -> bool {
    let is_skipped = step.words.iter().any(|word| word.starts_with("-DskipTests"));
    let tests = |task: &&str| {
        ["test", "check", "build", "verify", "package", "install"].contains(task) || is_unit_test_task(task)
    };
    programs.contains(&step.program()) && !is_skipped && step.arguments().iter().any(tests)
}

fn is_unit_test_task(task: &str) -> bool {
    task == "jvmTest" || (task.starts_with("test") && task.ends_with("UnitTest"))
}
