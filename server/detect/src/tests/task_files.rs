//! Makefiles, justfiles, tox, nox, pre-commit, and the settings of checkers.

use super::*;

#[test]
fn a_makefile_lends_its_commands_to_the_projects_environment() {
    let makefile = "\
RUN ?= uv run
CODE := src
lint: types lint
\t@$(RUN) ruff check --fix $(CODE)
\t-pylint $(CODE) --errors-only
types:
\t$(RUN) mypy \\
\t  --strict ${CODE}
fmt:
\tblack .
";
    let detected = scan(&[&UV[..], &[("Makefile", makefile)]].concat());
    assert_eq!(gate(&detected, "lint-ruff").command, "uv run --no-sync --with ruff ruff check --no-fix src");
    assert_eq!(gate(&detected, "typecheck").command, "uv run --no-sync --with mypy mypy --strict src");
    assert_eq!(detected.format, [""; 0], "a formatter that nothing checks is not enforced");
}

#[test]
fn make_or_cmake_tests_a_project_with_no_manifest() {
    check(
        &[("Makefile", "all: a\ncheck: a\n\t./a\n"), ("a.c", "")],
        "Make",
        &[],
        &["build: make", "test: make check"],
    );
    check(&[("Makefile", "html:\n\tpandoc a.md\n")], "", &[], &[]);
    let in_docker = scan(&[("Makefile", "test: up\nup:\n\tdocker run a\n")]);
    assert!(in_docker.gates.is_empty());
    assert_warns(&in_docker, "need Docker");
    assert!(gate(&scan(&[("CMakeLists.txt", "enable_testing()")]), "test").command.contains("&& ctest"));
}

#[test]
fn a_just_recipe_runs_without_just() {
    let justfile =
        "dir := 't'\nbuild:\n  zig build\n\n@test *args: build\n  cd {{dir}} && ./run {{ args }}\n";
    check(&[("justfile", justfile)], "just", &[], &["test: zig build && (cd t && ./run )"]);
    let clever = scan(&[("justfile", "test:\n  run {{ os() }}\n")]);
    assert_eq!(gates(&clever), ["test: just test"]);
    assert_warns(&clever, "only `just`");
}

#[test]
fn tox_gives_packages_variables_and_commands() {
    let ini = "[testenv]\ndeps =\n  freezegun\n  old: Django<4\nextras = cli\nsetenv =\n  TZ = UTC\n\
               commands = pytest --basetemp={envtmpdir} {posargs:tests}\n";
    let toml = "[env_run_base]\ndeps = ['freezegun']\nextras = ['cli']\nset_env = { TZ = 'UTC' }\n\
                commands = [['pytest', { replace = 'posargs', default = ['tests'] }]]\n";
    for file in [("tox.ini", ini), ("tox.toml", toml)] {
        let setup = [VENV, ".venv/bin/python -m pip install -e '.[cli]' freezegun pytest"];
        check(
            &[file, ("setup.py", ""), PYTHON_TEST],
            "pip",
            &setup,
            &["test: export TZ=UTC && .venv/bin/python -m pytest tests"],
        );
    }
}

#[test]
fn nox_is_followed_as_far_as_it_is_literal() {
    let noxfile = "\
def tests(session):
    session.install('pytest', 'rich')
    session.run(
        'pytest',  # all
        '-x', *session.posargs, env={'A': 'b'},
    )
def lint(session):
    session.run('flake8', ROOT)
";
    let setup = [
        VENV,
        ".venv/bin/python -m pip install pytest rich",
        ".venv/bin/python -m pip install flake8 || true",
    ];
    let expected = ["lint: .venv/bin/flake8 --extend-exclude=.venv", "test: .venv/bin/python -m pytest -x"];
    check(&[("noxfile.py", noxfile), PYTHON_TEST], "pip", &setup, &expected);
}

#[test]
fn a_pre_commit_hook_becomes_a_check_at_its_version() {
    let config = "\
repos:
- repo: https://example.com/ruff
  rev: abc123 # frozen: v0.9.1
  hooks:
  - id: ruff-format
";
    let detected = scan(&[&UV[..], &[(".pre-commit-config.yaml", config)]].concat());
    let formatter = "uv run --no-sync --with ruff==0.9.1 ruff format";
    assert_eq!(gate(&detected, "format").command, format!("{formatter} --check"));
    assert_eq!(gate(&detected, "format").formatter.as_deref(), Some(formatter));
    assert_eq!(detected.format, [formatter]);
}

#[test]
fn settings_alone_give_a_linter_and_a_type_check_but_no_formatter() {
    let manifest = "\
[dependency-groups]
qa = ['mypy', 'ruff']
[tool.ruff]
fix = true
[tool.mypy]
[tool.black]
[tool.pyright]
[tool.pytest]
";
    let expected = ["lint: uv run --no-sync ruff check --no-fix", "typecheck: uv run --no-sync mypy shop"];
    check(
        &[("pyproject.toml", manifest), ("uv.lock", ""), ("shop/__init__.py", "")],
        "uv",
        &["uv sync --frozen --group qa"],
        &expected,
    );
}

#[test]
fn pip_reads_a_dependency_group_itself() {
    let setup =
        [VENV, ".venv/bin/python -m pip install 'pip>=25.1'", ".venv/bin/python -m pip install --group dev"];
    check(&[UV[0], PYTHON_TEST], "pip", &setup, &["test: .venv/bin/python -m pytest"]);
}

#[test]
fn a_checker_gets_its_own_requirements_file() {
    let tox = ("tox.ini", "[testenv:mypy]\ndeps = -r stubs.txt\ncommands = mypy shop\n");
    let setup = [VENV, ".venv/bin/python -m pip install -r stubs.txt mypy || true"];
    check(&[tox, ("stubs.txt", "")], "pip", &setup, &["typecheck: .venv/bin/mypy shop"]);
}

#[test]
fn ruff_and_pytest_stay_out_of_submodules() {
    let modules = (".gitmodules", "[submodule \"a\"]\n\tpath = tests/suite\n");
    let detected = scan(&[&UV[..], &[modules, ("ruff.toml", "")]].concat());
    assert!(gate(&detected, "test").command.ends_with("pytest --ignore=tests/suite"));
    assert!(gate(&detected, "lint").command.ends_with(r#"--config 'extend-exclude=["tests/suite"]'"#));
}

#[test]
fn a_computed_option_does_not_hide_the_command_after_it() {
    let justfile =
        "test *args='-x tests':\n  uv run {{ if a { 'b' } else { '' } }} --all-extras pytest {{args}}\n";
    let manifest =
        ("pyproject.toml", "[project.optional-dependencies]\nqa = ['pytest']\nyaml = ['pyyaml']\n");
    let setup = ["uv sync --frozen --extra qa --extra yaml"];
    let detected = scan(&[manifest, UV[1], PYTHON_TEST, ("justfile", justfile)]);
    assert_eq!(gates(&detected), ["test: uv run --no-sync python -m pytest -x tests"]);
    assert_eq!(detected.setup, setup);
}
