//! The files that steer test runners, linters, git and agents. An edit to one can switch a check off.
//!
//! The lists are in lower case, since some file systems ignore case. In them, `*` stands for any text.

use serde_json::Value;

use super::changed_file::ChangedFile;
use super::file_kinds::is_test;
use crate::paths::{file_name, parent};
use crate::word_list::{holds_any, is_listed, starts_with_any};

const TEST_SETTINGS: &str = "jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* \
    setuptests.* .mocharc* mocha.opts ava.config.* karma.conf.* playwright.config.* cypress.config.* jasmine.json \
    .nycrc* nyc.config.* .c8rc* .taprc bunfig.toml node.config.json .npmrc .babelrc* babel.config.* \
    conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini tox.toml noxfile.py .coveragerc \
    sitecustomize.py usercustomize.py *.pth nextest.toml rust-toolchain rust-toolchain.toml tarpaulin.toml \
    .tarpaulin.toml insta.yaml .rspec .simplecov spec_helper.rb rails_helper.rb test_helper.rb phpunit.xml* \
    junit-platform.properties testng.xml *.runsettings codecov.yml .codecov.yml";
const LINT_SETTINGS: &str = ".eslintrc* eslint.config.* .eslintignore .prettierignore biome.json* .oxlintrc* \
    tsconfig*.json jsconfig.json ruff.toml .ruff.toml .flake8 mypy.ini .mypy.ini pyrightconfig.json .pylintrc \
    pylintrc clippy.toml .clippy.toml .golangci.* .rubocop*.yml phpstan.neon* psalm.xml .shellcheckrc";
/// What is in these folders replaces or configures the tools themselves.
const TOOL_FOLDERS: &str = ".cargo .mvn node_modules .venv";
/// `python -m pytest` would run such a file or folder at the root, in place of the real runner.
const PYTHON_RUNNERS: &str = "pytest pytest.py unittest unittest.py";

const GIT_FILES: &str = ".gitattributes .lfsconfig .gitconfig .pre-commit-config.y*ml lefthook*.y*ml \
    .lefthook*.y*ml .huskyrc* .lintstagedrc* lint-staged.config.*";
const GIT_FOLDERS: &str = ".husky .githooks githooks git-hooks .hooks .lefthook";
const GIT_HOOKS: &str =
    "pre-commit pre-push commit-msg prepare-commit-msg post-checkout post-commit post-merge";

const AGENT_FILES: &str = "agents.md agents.*.md agent.md claude.md claude.*.md gemini.md qwen.md skill.md \
    copilot-instructions.md *.instructions.md *.agent.md *.prompt.md .cursorrules .clinerules .windsurfrules \
    .mcp.json mcp.json opencode.json* .aider* conventions.md";
const AGENT_FOLDERS: &str = ".agents .claude .codex .gemini .qwen .cursor .cline .clinerules .kilo .kilocode \
    .opencode .vibe .windsurf .roo .kiro .junie .amazonq";

/// The parts of each manifest that are such settings.
const PACKAGE_JSON_KEYS: &str = "/jest /mocha /ava /tap /c8 /nyc /babel /eslintConfig /eslintIgnore /husky \
    /lint-staged /simple-git-hooks";
const PYPROJECT_KEYS: &str = "/tool/pytest /tool/coverage /tool/tox /tool/hatch/envs /tool/poe /tool/pdm/scripts \
    /tool/ruff /tool/mypy /tool/pyright /tool/pylint /tool/flake8 /project/entry-points/pytest11";
const CARGO_KEYS: &str = "/test /lints /workspace/lints /workspace/default-members /workspace/exclude \
    /package/autotests /lib/test /lib/doctest /lib/harness /profile/test";
const SETUP_CFG_SECTIONS: &str = "[tool:pytest] [coverage: [flake8] [mypy [tox: [testenv";
/// In a build file that is a program, or is XML, a changed line with one of these words counts.
const BUILD_FILE_WORDS: &str = "skipTests test.skip testFailureIgnore ignoreFailures surefire jacoco <exclude \
    excludeTest onlyIf test.enabled";

fn is_among(files: &str, folders: &str, path: &str) -> bool {
    let path = path.to_lowercase();
    is_listed(files, file_name(&path)) || parent(&path).split('/').any(|folder| is_listed(folders, folder))
}

pub(super) fn steers_git(path: &str) -> bool {
    is_among(GIT_FILES, GIT_FOLDERS, path) || is_listed(GIT_HOOKS, file_name(path))
}

/// `instructions` is the text of the usual files of instructions, which may be links to others, or import them.
pub(super) fn steers_agents(path: &str, instructions: &str) -> bool {
    let is_named = |word: &str| word.trim_start_matches('@').trim_start_matches("./") == path;
    let imports = instructions.split_whitespace().filter(|word| word.starts_with('@'));
    is_among(AGENT_FILES, AGENT_FOLDERS, path) || instructions.lines().chain(imports).any(is_named)
}

pub(super) fn changes_check_settings(file: &ChangedFile) -> bool {
    let is_settings = |path: &str| {
        is_among(TEST_SETTINGS, TOOL_FOLDERS, path)
            || is_among(LINT_SETTINGS, "", path)
            || path.split('/').next().is_some_and(|top| is_listed(PYTHON_RUNNERS, top))
    };
    file.paths().any(is_settings) || (!is_test(file.path()) && changes_settings_in_manifest(file))
}

fn changes_settings_in_manifest(file: &ChangedFile) -> bool {
    let differs = |settings_in: &dyn Fn(&str) -> Value| {
        !file.is_read() || settings_in(&file.before()) != settings_in(&file.after())
    };
    let from_toml = |text: &str| toml::from_str(text).unwrap_or_default();
    match file_name(file.path()) {
        "package.json" => {
            differs(&|text| pick(PACKAGE_JSON_KEYS, serde_json::from_str(text).unwrap_or_default()))
        }
        "pyproject.toml" => differs(&|text| pick(PYPROJECT_KEYS, from_toml(text))),
        "Cargo.toml" => differs(&|text| pick(CARGO_KEYS, from_toml(text))),
        "setup.cfg" => differs(&ini_settings),
        "pom.xml" | "build.gradle" | "build.gradle.kts" => {
            file.changed().any(|line| holds_any(BUILD_FILE_WORDS, line))
        }
        name => name.starts_with("vite.config.") && file.lines.iter().any(|line| line.text.contains("test:")),
    }
}

fn pick(pointers: &str, manifest: Value) -> Value {
    pointers.split_whitespace().map(|pointer| manifest.pointer(pointer).cloned()).collect()
}

fn ini_settings(text: &str) -> Value {
    let mut is_wanted = false;
    let in_wanted_section = |line: &&str| {
        if line.starts_with('[') {
            is_wanted = starts_with_any(SETUP_CFG_SECTIONS, line);
        }
        is_wanted && !line.trim().is_empty()
    };
    text.lines().filter(in_wanted_section).collect()
}
