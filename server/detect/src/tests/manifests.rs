//! What the manifests alone give.

use super::*;
use crate::wanted::MAX_WANTED;

#[test]
fn each_node_manager_installs_from_its_lock_file() {
    let cases: [(&[&str], _, _, _); 6] = [
        (&[], "npm", "npm install --no-package-lock", "test: npm test"),
        (&["package-lock.json"], "npm", "npm ci", "test: npm test"),
        (&["pnpm-lock.yaml"], "pnpm", "pnpm install --frozen-lockfile", "test: pnpm test"),
        (&["yarn.lock"], "yarn", "yarn install --frozen-lockfile", "test: yarn test"),
        (&["yarn.lock", ".yarnrc.yml"], "yarn", "yarn install --immutable", "test: yarn test"),
        (&["bun.lock"], "bun", "bun install --frozen-lockfile", "test: bun run test"),
    ];
    for (markers, toolchain, setup, gate) in cases {
        let files: Vec<_> = markers.iter().map(|path| (*path, "")).chain([("package.json", MOCHA)]).collect();
        check(&files, toolchain, &[setup], &[gate]);
    }
    let declared = ("package.json", r#"{ "packageManager": "yarn@4.1.0" }"#);
    check(&[declared, ("yarn.lock", ""), ("pnpm-lock.yaml", "")], "yarn", &["yarn install --immutable"], &[]);
}

#[test]
fn only_real_scripts_are_gates() {
    check(&[("package.json", PLACEHOLDER)], "npm", &[], &[]);
    let all =
        r#"{ "scripts": { "test": "echo go && node t", "build": "b", "type-check": "t", "lint": "l" } }"#;
    let expected =
        ["lint: npm run lint", "typecheck: npm run type-check", "build: npm run build", "test: npm test"];
    check(&[("package.json", all)], "npm", &[], &expected);
    check(&[("package.json", "{}"), ("bun.lockb", ""), ("a.test.ts", "")], "bun", &[], &["test: bun test"]);

    let watching = scan(&[("package.json", r#"{ "scripts": { "test": "jest --watch" } }"#)]);
    assert!(watching.gates.is_empty() && watching.warnings[0].contains("never ends"));
}

#[test]
fn a_workspace_runs_the_tests_of_its_members() {
    let root = ("package.json", r#"{ "workspaces": ["packages/*"] }"#);
    let (member, lock) = (("packages/a b/package.json", MOCHA), ("package-lock.json", ""));
    check(&[root, member, lock], "npm", &["npm ci"], &["test: npm run test --workspaces --if-present"]);
    let stub = ("packages/c/package.json", PLACEHOLDER);
    check(
        &[root, member, stub, lock],
        "npm",
        &["npm ci"],
        &["test: npm run test --workspace 'packages/a b'"],
    );
    let yarn = ["test: yarn --cwd 'packages/a b' run test"];
    check(&[root, member, ("yarn.lock", "")], "yarn", &["yarn install --frozen-lockfile"], &yarn);
    let pnpm = ("pnpm-workspace.yaml", "packages:\n  - ./packages/**\n  - '!**/c'\n");
    check(
        &[pnpm, member, stub],
        "pnpm",
        &["pnpm install --no-lockfile"],
        &["test: pnpm --recursive run test"],
    );
}

#[test]
fn cargo() {
    check(&[("Cargo.toml", "[package]\nname = 'a'\n")], "Cargo", &[], &["test: cargo test"]);
    let workspace = [("Cargo.toml", "[workspace]\n"), ("Cargo.lock", ""), ("a/Cargo.toml", "[package]\n")];
    check(&workspace, "Cargo", &["cargo fetch --locked"], &["test: cargo test --workspace --locked"]);
}

#[test]
fn go() {
    check(&[("go.mod", ""), ("go.sum", "")], "Go", &["go mod download"], &["test: go test ./..."]);
    check(&[("go.mod", ""), ("go.sum", ""), ("vendor/modules.txt", "")], "Go", &[], &["test: go test ./..."]);
    let work = ("go.work", "go 1.22\nuse (\n\t./a // api\n\t../outside\n)\nuse ./b\n");
    check(&[work, ("a/go.mod", ""), ("b/go.mod", "")], "Go", &[], &["test: go test ./a/... ./b/..."]);
}

#[test]
fn uv_and_poetry_install_the_part_that_holds_pytest() {
    let uv = |manifest| [("pyproject.toml", manifest), ("uv.lock", ""), PYTHON_TEST];
    let gate = ["test: uv run --no-sync python -m pytest"];
    check(&uv("[dependency-groups]\nqa = ['pytest>=8']\n"), "uv", &["uv sync --frozen --group qa"], &gate);
    check(
        &uv("[project.optional-dependencies]\nt = ['pytest']\n"),
        "uv",
        &["uv sync --frozen --extra t"],
        &gate,
    );
    let with = ["test: uv run --no-sync --with pytest python -m pytest"];
    check(&uv("[tool.pytest.ini_options]\n"), "uv", &["uv sync --frozen"], &with);
    let unittest = ["test: uv run --no-sync python -m unittest discover -s tests"];
    check(&uv("[project]\ndescription = 'not pytest'\n"), "uv", &["uv sync --frozen"], &unittest);

    let poetry = [("pyproject.toml", "[tool.poetry.group.qa.dependencies]\npytest = '^8'\n"), PYTHON_TEST];
    check(
        &poetry,
        "Poetry",
        &["poetry install --no-interaction --with qa"],
        &["test: poetry run python -m pytest"],
    );
}

#[test]
fn pip_installs_into_a_local_environment() {
    let cases = [
        (("requirements-dev.txt", "pytest==8\n"), "-r requirements-dev.txt"),
        (("pytest.ini", ""), "pytest"),
        (("pyproject.toml", "[project]\ndependencies = ['pytest>=8']\n"), "'pytest>=8'"),
        (
            ("pyproject.toml", "[build-system]\n[project.optional-dependencies]\nt = ['pytest']\n"),
            "-e '.[t]'",
        ),
    ];
    for (file, arguments) in cases {
        let install = format!(".venv/bin/python -m pip install {arguments}");
        check(&[file, PYTHON_TEST], "pip", &[VENV, &install], &["test: .venv/bin/python -m pytest"]);
    }
}

#[test]
fn test_files_alone_run_under_unittest() {
    let cases: [(&[&str], _); 4] = [
        (&["test_a.py"], ""),
        (&["tests/test_a.py"], " -s tests"),
        (&["tests/test_a.py", "tests/__init__.py"], ""),
        (&["requirements.txt", "a_test.py"], " -p '*_test.py'"),
    ];
    for (paths, arguments) in cases {
        let files: Vec<_> = paths.iter().map(|path| (*path, "# no pytest\n")).collect();
        check(&files, "pip", &[], &[&format!("test: python3 -m unittest discover{arguments}")]);
    }
    let django = [("requirements.txt", ""), ("manage.py", ""), ("shop/tests.py", "")];
    check(&django, "pip", &[], &["test: python3 manage.py test"]);
}

#[test]
fn maven_and_gradle_use_a_committed_wrapper() {
    check(&[("pom.xml", "")], "Maven", &[], &["test: mvn -B test"]);
    check(&[("pom.xml", ""), ("mvnw", "")], "Maven", &[], &["test: ./mvnw -B test"]);
    check(&[("build.gradle", "")], "Gradle", &[], &["test: gradle test --no-daemon"]);
    check(
        &[("settings.gradle.kts", ""), ("gradlew", "")],
        "Gradle",
        &[],
        &["test: ./gradlew test --no-daemon"],
    );
}

#[test]
fn bundler() {
    let gemfile = ("Gemfile", "gem 'rake' # not rspec\n");
    let rspec = [gemfile, ("Gemfile.lock", ""), ("spec/a_spec.rb", "")];
    check(&rspec, "Bundler", &["BUNDLE_FROZEN=true bundle install"], &["test: bundle exec rspec"]);
    let rake = [gemfile, ("Rakefile", "Rake::TestTask.new\n")];
    check(&rake, "Bundler", &["bundle install"], &["test: bundle exec rake test"]);
    let rails = [gemfile, ("bin/rails", ""), ("test/a_test.rb", "")];
    check(&rails, "Bundler", &["bundle install"], &["test: bundle exec rails test"]);
    check(&[gemfile, ("Rakefile", "task :docs\n")], "Bundler", &["bundle install"], &[]);
}

#[test]
fn composer() {
    let install = ["composer install --no-interaction --no-progress"];
    let phpunit = ("composer.json", r#"{ "require-dev": { "phpunit/phpunit": "^11" } }"#);
    check(&[phpunit, ("phpunit.xml.dist", "")], "Composer", &install, &["test: vendor/bin/phpunit"]);
    check(&[phpunit, ("tests/ATest.php", "")], "Composer", &install, &["test: vendor/bin/phpunit tests"]);
    let script = ("composer.json", r#"{ "require": { "php": "^8" }, "scripts": { "test": ["php t.php"] } }"#);
    check(&[script], "Composer", &[], &["test: composer run-script --timeout=0 test"]);
}

#[test]
fn dotnet_tests_only_with_a_test_project() {
    let app = ("src/it's/App.csproj", "<Project/>");
    check(
        &[app],
        ".NET",
        &[r"dotnet restore 'src/it'\''s/App.csproj'"],
        &[r"build: dotnet build 'src/it'\''s/App.csproj'"],
    );
    let tests = ("t/Checks.csproj", r#"<PackageReference Include="Microsoft.NET.Test.Sdk" />"#);
    let listed = [app, tests, ("src/A.sln", r"..\t\Checks.csproj")];
    check(
        &listed,
        ".NET",
        &["dotnet restore src/A.sln"],
        &["build: dotnet build src/A.sln", "test: dotnet test src/A.sln"],
    );
    assert_eq!(gates(&scan(&[app, tests, ("A.sln", "App.csproj")]))[1], "test: dotnet test t/Checks.csproj");
}

#[test]
fn toolchains_side_by_side_get_distinct_gate_names() {
    let (lock, go) = (("package-lock.json", ""), ("go.mod", ""));
    check(
        &[("package.json", MOCHA), lock, go],
        "npm Go",
        &["npm ci"],
        &["test-npm: npm test", "test-go: go test ./..."],
    );
    let folders = [("a b/go.mod", ""), ("a-b/package.json", MOCHA), ("a-b/package-lock.json", "")];
    let expected = ["test-a-b: cd 'a b' && go test ./...", "test-a-b-2: cd a-b && npm test"];
    check(&folders, "Go npm", &["cd a-b && npm ci"], &expected);
}

#[test]
fn a_side_project_below_a_tested_root_is_only_pointed_out() {
    let detected = scan(&[("go.mod", ""), ("tools/package.json", MOCHA)]);
    assert_eq!(gates(&detected), ["test: go test ./..."]);
    assert_eq!(
        detected.warnings,
        ["The npm project in tools/ has no gate. Add one if its tests should run."]
    );
}

#[test]
fn examples_and_foreign_code_are_no_toolchain() {
    check(
        &[("examples/a/go.mod", ""), ("node_modules/a/package.json", MOCHA), ("docs/requirements.txt", "a")],
        "",
        &[],
        &[],
    );
}

#[test]
fn a_broken_manifest_is_a_warning_that_names_it() {
    for path in ["package.json", "pnpm-workspace.yaml", "Cargo.toml", "pyproject.toml", "api/composer.json"] {
        let detected = scan(&[(path, "{ broken")]);
        assert!(detected.gates.is_empty());
        assert!(detected.warnings[0].starts_with(&format!("{path} cannot be parsed")), "{detected:?}");
    }
}

#[test]
fn installed_files_that_git_would_commit_are_a_warning() {
    assert!(scan(&[("package.json", MOCHA)]).warnings[0].starts_with("node_modules is not in .gitignore"));
}

#[test]
fn few_files_are_wanted_and_the_root_comes_first() {
    let mut paths: Vec<String> = (0..100).map(|number| format!("apps/{number}/package.json")).collect();
    for pattern in [".github/workflows/a#.yml", "scripts/test#.sh", "app#/settings.py"] {
        paths.extend((0..100).map(|number| pattern.replace('#', &number.to_string())));
    }
    paths.extend(["package.json", "package-lock.json", "README.md", CI].map(String::from));
    let wanted = wanted(&paths);
    assert_eq!(wanted.len(), MAX_WANTED);
    assert!(wanted.iter().any(|path| path == CI));
    assert_eq!(wanted[..2], ["package.json", CI]);
}

#[test]
fn django_gathers_static_files_that_have_a_manifest() {
    let settings = ("site/settings.py", "BACKEND = 'storage.CompressedManifestStaticFilesStorage'");
    let files = [("requirements.txt", ""), ("manage.py", ""), ("shop/tests.py", ""), settings];
    check(&files, "pip", &[], &["test: python3 manage.py collectstatic --noinput && python3 manage.py test"]);
}
