//! The kinds of manifest, with the languages and frameworks of each.

use super::auxiliary::is_auxiliary;
use super::python;
use crate::paths::{file_name, parent};
use crate::project::Project;
use crate::toolchains::{dotnet, jvm};

pub(super) const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
pub(super) const GRADLE_CATALOG: &str = "libs.versions.toml";

/// Each framework, with the exact names that stand for it, in lower case.
type Frameworks = &'static [(&'static str, &'static [&'static str])];

const NODE: Frameworks = &[
    ("Next.js", &["next"]),
    ("React", &["react"]),
    ("React Native", &["react-native"]),
    ("Expo", &["expo"]),
    ("Remix", &["@remix-run/react"]),
    ("Gatsby", &["gatsby"]),
    ("Nuxt", &["nuxt"]),
    ("Vue", &["vue"]),
    ("SvelteKit", &["@sveltejs/kit"]),
    ("Svelte", &["svelte"]),
    ("Angular", &["@angular/core"]),
    ("Astro", &["astro"]),
    ("Solid", &["solid-js"]),
    ("Preact", &["preact"]),
    ("Qwik", &["@builder.io/qwik"]),
    ("Lit", &["lit"]),
    ("Ember", &["ember-source"]),
    ("Electron", &["electron"]),
    ("NestJS", &["@nestjs/core"]),
    ("AdonisJS", &["@adonisjs/core"]),
    ("Express", &["express"]),
    ("Fastify", &["fastify"]),
    ("Koa", &["koa"]),
    ("hapi", &["@hapi/hapi"]),
    ("Hono", &["hono"]),
    ("Elysia", &["elysia"]),
];

const CARGO: Frameworks = &[
    ("Axum", &["axum"]),
    ("Actix Web", &["actix-web"]),
    ("Rocket", &["rocket"]),
    ("Warp", &["warp"]),
    ("Poem", &["poem"]),
    ("Loco", &["loco-rs"]),
    ("Tonic", &["tonic"]),
    ("Leptos", &["leptos"]),
    ("Yew", &["yew"]),
    ("Dioxus", &["dioxus"]),
    ("Tauri", &["tauri"]),
    ("Iced", &["iced"]),
    ("egui", &["egui", "eframe"]),
    ("Bevy", &["bevy"]),
];

const GO: Frameworks = &[
    ("Gin", &["github.com/gin-gonic/gin"]),
    ("Echo", &["github.com/labstack/echo"]),
    ("Fiber", &["github.com/gofiber/fiber"]),
    ("Chi", &["github.com/go-chi/chi"]),
    ("Gorilla Mux", &["github.com/gorilla/mux"]),
    ("Beego", &["github.com/beego/beego"]),
    ("Cobra", &["github.com/spf13/cobra"]),
];

const PYTHON: Frameworks = &[
    ("Django", &["django"]),
    ("Django REST Framework", &["djangorestframework"]),
    ("Flask", &["flask"]),
    ("FastAPI", &["fastapi"]),
    ("Starlette", &["starlette"]),
    ("Litestar", &["litestar"]),
    ("Sanic", &["sanic"]),
    ("Tornado", &["tornado"]),
    ("Pyramid", &["pyramid"]),
    ("Streamlit", &["streamlit"]),
    ("Gradio", &["gradio"]),
    ("Scrapy", &["scrapy"]),
    ("PyTorch", &["torch"]),
    ("TensorFlow", &["tensorflow"]),
];

/// A name is a group, a `group:artifact` or the id of a Gradle plugin.
const JVM: Frameworks = &[
    ("Spring Boot", &["org.springframework.boot"]),
    (
        "Spring",
        &[
            "org.springframework:spring-context",
            "org.springframework:spring-webmvc",
            "org.springframework:spring-webflux",
        ],
    ),
    ("Quarkus", &["io.quarkus", "io.quarkus.platform"]),
    ("Micronaut", &["io.micronaut", "io.micronaut.application", "io.micronaut.platform"]),
    ("Ktor", &["io.ktor"]),
    ("Vert.x", &["io.vertx"]),
    ("Dropwizard", &["io.dropwizard"]),
    ("Javalin", &["io.javalin"]),
    ("Jakarta EE", &["jakarta.platform"]),
    ("Android", &["com.android.application", "com.android.library", "com.android.tools.build:gradle"]),
    ("Jetpack Compose", &["androidx.compose", "androidx.compose.ui"]),
];

const RUBY: Frameworks = &[
    ("Rails", &["rails", "railties"]),
    ("Sinatra", &["sinatra"]),
    ("Hanami", &["hanami"]),
    ("Roda", &["roda"]),
    ("Grape", &["grape"]),
    ("Jekyll", &["jekyll"]),
];

const PHP: Frameworks = &[
    ("Laravel", &["laravel/framework"]),
    ("Lumen", &["laravel/lumen-framework"]),
    ("Symfony", &["symfony/framework-bundle", "symfony/symfony"]),
    ("Slim", &["slim/slim"]),
    ("CakePHP", &["cakephp/cakephp"]),
    ("CodeIgniter", &["codeigniter4/framework"]),
    ("Yii", &["yiisoft/yii2"]),
    ("Drupal", &["drupal/core", "drupal/core-recommended"]),
];

/// A name is an SDK, a package or a property that is switched on.
const DOTNET: Frameworks = &[
    ("ASP.NET Core", &["microsoft.net.sdk.web", "microsoft.aspnetcore.app"]),
    ("Blazor", &["microsoft.net.sdk.blazorwebassembly", "microsoft.aspnetcore.components.web"]),
    (
        "Entity Framework Core",
        &[
            "microsoft.entityframeworkcore",
            "microsoft.entityframeworkcore.sqlserver",
            "microsoft.entityframeworkcore.sqlite",
            "npgsql.entityframeworkcore.postgresql",
        ],
    ),
    (".NET MAUI", &["usemaui"]),
    ("WPF", &["usewpf"]),
    ("Windows Forms", &["usewindowsforms"]),
    ("Avalonia", &["avalonia"]),
];

#[derive(Clone, Copy)]
pub(super) enum Ecosystem {
    Node,
    Cargo,
    Go,
    Python,
    Jvm,
    Ruby,
    Php,
    Dotnet,
}

impl Ecosystem {
    /// `None` for a file that is no manifest.
    pub fn of(path: &str) -> Option<Self> {
        Some(match file_name(path) {
            "package.json" | PNPM_WORKSPACE => Self::Node,
            "Cargo.toml" => Self::Cargo,
            "go.mod" => Self::Go,
            "pom.xml" | GRADLE_CATALOG => Self::Jvm,
            "composer.json" => Self::Php,
            file if jvm::GRADLE_FILES.contains(&file) => Self::Jvm,
            file if file == "Gemfile" || file.ends_with(".gemspec") => Self::Ruby,
            file if dotnet::is_project(file) || file == "Directory.Build.props" => Self::Dotnet,
            _ if python::is_manifest(path) => Self::Python,
            _ => return None,
        })
    }

    pub fn frameworks(self, dependencies: &[String]) -> Vec<&'static str> {
        let known = match self {
            Self::Node => NODE,
            Self::Cargo => CARGO,
            Self::Go => GO,
            Self::Python => PYTHON,
            Self::Jvm => JVM,
            Self::Ruby => RUBY,
            Self::Php => PHP,
            Self::Dotnet => DOTNET,
        };
        let is_used = |name: &&str| dependencies.iter().any(|used| used.eq_ignore_ascii_case(name));
        known.iter().filter(|(_, names)| names.iter().any(is_used)).map(|(framework, _)| *framework).collect()
    }

    /// The languages of the project whose manifest is `file`.
    pub fn languages(self, project: &Project, file: &str, dependencies: &[String]) -> Vec<&'static str> {
        let language = match self {
            Self::Node if is_typescript(project, dependencies) => "TypeScript",
            Self::Node => "JavaScript",
            Self::Cargo => "Rust",
            Self::Go => "Go",
            Self::Python => "Python",
            Self::Jvm => return jvm_languages(project, file, dependencies),
            Self::Ruby => "Ruby",
            Self::Php => "PHP",
            Self::Dotnet if file.ends_with(".csproj") => "C#",
            Self::Dotnet if file.ends_with(".fsproj") => "F#",
            Self::Dotnet if file.ends_with(".vbproj") => "Visual Basic",
            Self::Dotnet => return Vec::new(),
        };
        vec![language]
    }
}

/// Files in subfolders count, so that the root of a TypeScript monorepo does not add JavaScript.
fn is_typescript(project: &Project, dependencies: &[String]) -> bool {
    let is_sign = |path: &str| {
        let is_source = (path.ends_with(".ts") && !path.ends_with(".d.ts")) || path.ends_with(".tsx");
        (is_source || file_name(path) == "tsconfig.json") && !is_auxiliary(parent(path))
    };
    dependencies.iter().any(|name| name == "typescript") || project.files().any(is_sign)
}

/// The sources decide, since one build tool serves every language. Without any, the plugins do.
fn jvm_languages(project: &Project, file: &str, dependencies: &[String]) -> Vec<&'static str> {
    // Folders below `src` are packages, such as `com/example`, whatever their names.
    let sources: Vec<&str> = project
        .files()
        .filter(|path| path.split_once("src/").is_some_and(|(module, _)| !is_auxiliary(module)))
        .collect();
    let found: Vec<&str> = [(".java", "Java"), (".kt", "Kotlin"), (".scala", "Scala"), (".groovy", "Groovy")]
        .into_iter()
        .filter(|(extension, _)| sources.iter().any(|path| path.ends_with(extension)))
        .map(|(_, language)| language)
        .collect();
    if !found.is_empty() || file == GRADLE_CATALOG || file.starts_with("settings.") {
        return found;
    }
    let kotlin = ["org.jetbrains.kotlin", "org.jetbrains.kotlin.jvm", "org.jetbrains.kotlin.android"];
    let is_kotlin = dependencies.iter().any(|name| kotlin.contains(&name.as_str()));
    vec![if is_kotlin { "Kotlin" } else { "Java" }]
}
