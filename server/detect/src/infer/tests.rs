//! Small repositories of each toolchain, and the languages and frameworks inferred from them.

use domain::planner::Inferred;

use super::repository::MAX_MANIFESTS;
use super::{infer, manifests};

const REACT: &str = r#"{ "dependencies": { "react": "19" } }"#;
const VUE: &str = r#"{ "dependencies": { "vue": "3" } }"#;

fn scan(files: &[(&str, &str)]) -> Inferred {
    crate::tests::read_twice(files, manifests, infer)
}

#[track_caller]
fn check(files: &[(&str, &str)], languages: &[&str], frameworks: &[&str]) {
    let inferred = scan(files);
    assert_eq!(inferred.warnings, [""; 0]);
    assert_eq!(inferred.languages, languages);
    assert_eq!(inferred.frameworks, frameworks);
}

#[test]
fn a_pnpm_monorepo_has_its_frameworks_in_its_members() {
    let files = [
        ("package.json", r#"{ "devDependencies": { "turbo": "2" } }"#),
        ("pnpm-workspace.yaml", "packages:\n  - apps/*\n  - '!apps/old'\n"),
        ("apps/docs/package.json", r#"{ "devDependencies": { "astro": "5", "typescript": "5" } }"#),
        ("apps/web/package.json", r#"{ "dependencies": { "next": "15", "react": "19" } }"#),
        ("apps/web/tsconfig.json", ""),
        ("apps/old/package.json", VUE),
        ("scratch/package.json", VUE),
    ];
    check(&files, &["TypeScript"], &["Astro", "Next.js", "React"]);
}

#[test]
fn poetry_needs_no_project_table() {
    let manifest = "[tool.poetry.dependencies]\npython = '^3.12'\nDjango = '5'\n# flask = '3'\n";
    check(&[("pyproject.toml", manifest)], &["Python"], &["Django"]);
}

#[test]
fn a_uv_workspace_has_its_frameworks_in_its_members() {
    let root = ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['libs/*']\n");
    let member = ("libs/api/pyproject.toml", "[project]\ndependencies = ['fastapi[standard]>=0.1']\n");
    check(&[root, member], &["Python"], &["FastAPI"]);
}

#[test]
fn frozen_requirements_match_in_any_case() {
    let frozen = "# django==5\nFLASK==3.0.0 \\\n    --hash=sha256:00\nDjango-Environ==0.11  # via fastapi\n";
    check(&[("requirements.txt", frozen)], &["Python"], &["Flask"]);
    let split = [("requirements.txt", "-r requirements/prod.txt\n"), ("requirements/prod.txt", "Django\n")];
    check(&split, &["Python"], &["Django"]);
}

#[test]
fn setuptools_counts_only_requirements() {
    let script = "setup(install_requires=[\n 'six', # 'sanic'\n 'Flask>=3',\n], keywords=['django'])";
    check(&[("setup.py", script)], &["Python"], &["Flask"]);
    let config = "[options]\ninstall_requires =\n  Flask\nkeywords =\n  django\n";
    check(&[("setup.cfg", config)], &["Python"], &["Flask"]);
}

#[test]
fn a_cargo_workspace_beside_a_package_json_gives_both() {
    let files = [
        ("Cargo.toml", "[workspace]\nmembers = ['crates/*']\nexclude = ['old']\n"),
        ("crates/api/Cargo.toml", "[dependencies]\nweb = { package = 'axum' }\nrocket-sim = '1'\n"),
        ("old/game/Cargo.toml", "[dependencies]\nbevy = '1'\n"),
        ("package.json", REACT),
    ];
    check(&files, &["Rust", "JavaScript"], &["React", "Axum"]);
}

#[test]
fn maven_beside_gradle_gives_both() {
    let pom = "<?xml version='1.0'?>
        <project><parent><groupId>org.springframework.boot</groupId><relativePath/></parent>
        <!-- <dependency><groupId>io.quarkus</groupId></dependency> -->
        <dependencies><dependency><groupId>org.acme</groupId>
        <exclusions><exclusion><groupId>io.vertx</groupId></exclusion></exclusions>
        </dependency></dependencies></project>";
    let gradle = r#"plugins { kotlin("jvm") } // id("io.quarkus")
        repositories { maven("https://example.com/*") }
        dependencies { /* api("io.javalin:javalin:6") */
            api("io.ktor:ktor-server-core:3") { exclude(group = "io.vertx") }
        }"#;
    let files = [("pom.xml", pom), ("build.gradle.kts", gradle)];
    check(&files, &["Kotlin", "Java"], &["Ktor", "Spring Boot"]);
}

#[test]
fn a_pom_may_have_a_namespace_a_doctype_and_html_entities() {
    let pom = r#"<!DOCTYPE project><project xmlns="http://maven.apache.org/POM/4.0.0"><name>S&oslash;k</name>
        <dependencies><dependency><groupId> io.quarkus </groupId></dependency></dependencies></project>"#;
    check(&[("pom.xml", pom)], &["Java"], &["Quarkus"]);
}

#[test]
fn a_deeply_nested_pom_does_not_overflow_the_stack() {
    let pom = "<a>".repeat(100_000);
    assert!(scan(&[("pom.xml", &pom)]).warnings[0].starts_with("pom.xml cannot be parsed"));
}

#[test]
fn gradle_takes_plugins_from_its_catalog_and_languages_from_its_sources() {
    let files = [
        ("build.gradle", "plugins { alias(libs.plugins.boot) }"),
        ("gradle/libs.versions.toml", "[plugins]\nboot = { id = 'org.springframework.boot' }\n"),
        ("src/main/kotlin/com/example/App.kt", ""),
    ];
    check(&files, &["Kotlin"], &["Spring Boot"]);
}

#[test]
fn dotnet_needs_no_project_in_the_root() {
    let project = r#"<Project Sdk="Microsoft.NET.Sdk.Web">
        <PropertyGroup Condition="'$(Level)' > '1'"><UseWPF>false</UseWPF></PropertyGroup>
        <!-- <PackageReference Include="Avalonia" /> --></Project>"#;
    check(&[("Shop.sln", ""), ("src/Shop/Api/Api.csproj", project)], &["C#"], &["ASP.NET Core"]);
}

#[test]
fn go_counts_only_direct_requirements() {
    let module = "module shop\nrequire (\n\tgithub.com/labstack/echo/v4 v4.1.0\n\
        \tgithub.com/gin-gonic/gin v1.9.0 // indirect\n)\nexclude (\n\tgithub.com/gorilla/mux v1.0.0\n)\n\
        require github.com/spf13/cobra v1.8.0\n";
    check(&[("go.work", "use ./api"), ("api/go.mod", module)], &["Go"], &["Echo", "Cobra"]);
}

#[test]
fn bundler_and_composer_match_whole_names() {
    let gems = "gem 'rails', '~> 8'\n# gem 'roda'\ngem \"grape-#{kind}\"\n=begin\ngem 'sinatra'\n=end\n";
    check(&[("Gemfile", gems)], &["Ruby"], &["Rails"]);
    let composer = r#"{ "require": { "laravel/framework": "^11", "symfony/console": "7" } }"#;
    check(&[("composer.json", composer)], &["PHP"], &["Laravel"]);
}

#[test]
fn none_needs_a_manifest_of_the_product() {
    let others = ["node_modules/a/package.json", "Examples/a/package.json", "src/fixtures/package.json"];
    let mut files = others.map(|path| (path, REACT)).to_vec();
    check(&files, &[], &[]);
    files.push(("package.json", r#"{ "name": "react", "dependencies": { "react-is": "19" } }"#));
    check(&files, &["JavaScript"], &["none"]);
}

#[test]
fn a_broken_manifest_is_a_warning_and_leaves_the_frameworks_unknown() {
    let broken = [
        ("web/package.json", "{"),
        ("pnpm-workspace.yaml", "packages: ["),
        ("Cargo.toml", "[package"),
        ("pom.xml", "<project><parent></project>"),
        ("build.gradle", "plugins {"),
        ("src/App.csproj", ""),
        ("go.mod", "module a\nrequire (\n"),
        ("Gemfile", "gem 'rails\n"),
        ("requirements.txt", "<<<<<<< HEAD\n"),
        ("requirements.txt", "-r pinned.txt\n"),
        ("setup.py", "setup(install_requires=load())"),
    ];
    for (path, text) in broken {
        let Inferred { frameworks, warnings, .. } = scan(&[(path, text), ("composer.json", "{}")]);
        assert_eq!(frameworks, [""; 0], "{path}");
        assert!(matches!(&warnings[..], [one] if one.starts_with(path) && !one.contains("gate")), "{path}");
        assert_eq!(scan(&[(path, text), ("package.json", REACT)]).frameworks, ["React"]);
    }
}

#[test]
fn manifests_beyond_the_bound_leave_the_frameworks_unknown() {
    let paths: Vec<String> = (10..80).map(|number| format!("packages/{number}/package.json")).collect();
    assert_eq!(manifests(&paths).len(), MAX_MANIFESTS);
    let inferred = scan(&paths.iter().map(|path| (path.as_str(), "{}")).collect::<Vec<_>>());
    assert_eq!(inferred.frameworks, [""; 0]);
    assert!(inferred.warnings[0].starts_with("packages/70/package.json and 9 more were not read."));
}
