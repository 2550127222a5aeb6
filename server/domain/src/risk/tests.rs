//! Changes, and the risk class that each gets. `end2end/corpus` has more, with real test runners.

use api::{FileChange, FileMode, FileStatus, NewTests, OldTests, Risk};
use similar::{ChangeTag, TextDiff};

use super::{Assessment, BaseFiles, Change, ChangedFile, Line, Mark, assess};
use crate::proof::{Answer, Plan, conclude};
use crate::testing;

const CONFIG: &str =
    "gates: [{ name: a, command: npm test && ./bin/check }, { name: b, command: [make, lint] }]";

/// A file that is empty before the change is added, and one that is empty after it is deleted.
pub(crate) fn edit(path: &str, before: &str, after: &str) -> ChangedFile {
    let line = |it: similar::Change<&str>| Line {
        mark: match it.tag() {
            ChangeTag::Equal => Mark::Kept,
            ChangeTag::Insert => Mark::Added,
            ChangeTag::Delete => Mark::Removed,
        },
        text: it.value().trim_end_matches('\n').to_owned(),
    };
    let lines = Vec::from_iter(TextDiff::from_lines(before, after).iter_all_changes().map(line));
    let count = |mark| lines.iter().filter(|line| line.mark == mark).count() as u64;
    let change = FileChange {
        path: path.to_owned(),
        old_path: None,
        status: match (before, after) {
            ("", _) => FileStatus::Added,
            (_, "") => FileStatus::Deleted,
            _ => FileStatus::Modified,
        },
        added: count(Mark::Added),
        removed: count(Mark::Removed),
        binary: false,
        old_mode: (!before.is_empty()).then_some(FileMode::File),
        mode: (!after.is_empty()).then_some(FileMode::File),
        size: None,
    };
    ChangedFile { change, lines }
}

fn added(path: &str) -> ChangedFile {
    edit(path, "", "x\n")
}

fn with(mut file: ChangedFile, change: impl FnOnce(&mut FileChange)) -> ChangedFile {
    change(&mut file.change);
    file
}

/// Each check that needs the gates comes out as wanted.
fn assessed_under(config: &str, files: Vec<ChangedFile>) -> Assessment {
    let config = testing::config(config);
    let mut base = BaseFiles::for_change(&files, &config);
    while let Some(path) = base.next_to_read() {
        base.add(match path {
            "Makefile" => "test:\n\t@./scripts/suite.sh\n",
            "scripts/suite.sh" => ". lib/sum.sh\nsh scripts/unit.sh\n",
            "AGENTS.md" => "docs/ai.md",
            "CLAUDE.md" => "Follow @docs/rules.md and see docs/guide.md\n",
            _ => "",
        });
    }
    let change = Change::sort(files, &config, base);
    let Plan { old_tests, new_tests, .. } = Plan::of(&change, &config);
    let old = old_tests.unwrap_or(Answer::Passed { log: None });
    let new = new_tests.unwrap_or(Answer::Failed { tests: Vec::new(), log: None });
    assess(&change, Some(&conclude(&change, old, new)), &config, None)
}

fn risk(files: impl Into<Vec<ChangedFile>>) -> Risk {
    assessed_under(CONFIG, files.into()).risk
}

/// The same must hold for a file with a byte order mark and Windows line endings.
#[track_caller]
fn assert_class(path: &str, before: &str, after: &str, expected: Risk, reason: &str) {
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for file in [edit(path, before, after), edit(path, &as_on_windows(before), &as_on_windows(after))] {
        let Assessment { risk, reasons } = assessed_under(CONFIG, vec![file]);
        let is_named = reasons.iter().any(|given| given.contains(reason));
        assert!(risk == expected && is_named, "{path} is {risk}, for {reasons:?}, as:\n{after}");
    }
}

#[test]
fn one_file_is_classed_by_its_path() {
    let classes = [
        (Risk::R1, "README.md docs/auth.md tests/sum.rs tests/test_auth.py src/__tests__/a.js a_test.go"),
        (Risk::R2, "src/author.js src/latest.js src/spec.rs examples/auth/app.js data/rates.csv .gitignore"),
        (
            Risk::R2,
            "lib/sum.sh scripts/release.sh public/robots.txt src/pages/index.mdx app/templates/mail.md",
        ),
        (Risk::R3, "db/migrations/001.sql web/yarn.lock requirements-dev.txt .gitmodules"),
        (Risk::R4, "src/auth/session.js src/PaymentForm.tsx .github/workflows/ci.yml .sdlc/config.yml"),
        (Risk::R4, "bin/check Makefile scripts/unit.sh jest.config.js tests/conftest.py .cargo/config.toml"),
        (Risk::R4, ".gitattributes .husky/pre-push AGENTS.md docs/claude.md .claude/settings.json pytest.py"),
    ];
    for (expected, paths) in classes {
        paths.split(' ').for_each(|path| assert_eq!(risk([added(path)]), expected, "{path}"));
    }
}

#[test]
fn source_is_r1_only_with_a_complete_proof() {
    let files = || vec![added("src/sum.js"), added("src/sum.test.js")];
    assert_eq!(risk(files()), Risk::R1);
    assert_eq!(risk([added("src/sum.js"), added("docs/spec.md")]), Risk::R2);
    for config in
        [&format!("{CONFIG}\nreview: {{ proof: false }}"), "gates: [{ name: lint, command: eslint . }]"]
    {
        assert_eq!(assessed_under(config, files()).reasons, ["Changes source with no proof: src/sum.js"]);
    }
}

#[test]
fn tests_inside_a_source_file_prove_nothing_but_may_be_added() {
    let file = |value, tests| {
        format!("fn one() -> u8 {{\n    {value}\n}}\n\n#[cfg(test)]\nmod tests {{\n{tests}}}\n")
    };
    let test = "    #[test]\n    fn is_one() {\n        assert_eq!(super::one(), 1);\n    }\n";
    assert_class("src/lib.rs", &file(1, ""), &file(1, test), Risk::R1, "only adds tests");
    assert_class("src/lib.rs", &file(1, test), &file(1, ""), Risk::R3, "Deletes tests");
    let both = Change::sort(
        vec![edit("src/lib.rs", &file(0, ""), &file(1, test))],
        &testing::config(CONFIG),
        BaseFiles::default(),
    );
    let Plan { old_tests, new_tests, .. } = Plan::of(&both, &testing::config(CONFIG));
    let proof = conclude(&both, old_tests.unwrap(), new_tests.unwrap());
    assert_eq!((proof.old_tests, proof.new_tests), (OldTests::Unknown, NewTests::Unknown));
    assert_eq!(proof.summary, "No proof was made, since its tests are inside source files.");
}

#[test]
fn a_comment_is_no_code_unless_a_tool_obeys_it_or_it_is_in_a_string() {
    for (path, before, after) in [
        ("examples/auth/app.js", "run();\n", "// Signs in.\n/**\n * Twice.\n */\nrun(); // now\n"),
        (
            "a.py",
            "def f():\n    \"\"\"Old.\"\"\"\n    g('#')\n",
            "def f():\n    \"\"\"New.\n    \"\"\"\n    g('#')  # so\n",
        ),
        ("a.rs", "fn f<'a>() {}\n", "/// It's new.\nfn f<'a>() {}\n"),
    ] {
        assert_class(path, before, after, Risk::R1, "only docs or comments");
    }
    for (path, before, after) in [
        ("a.js", "run();\n", "// eslint-disable-next-line\nrun();\n"),
        ("a.js", "run();\n", "// run();\n"),
        ("a.js", "run();\n", "// Harmless.\u{2028}steal();\nrun();\n"),
        ("a.js", "x = `\n// one\n`;\n", "x = `\n// two\n`;\n"),
        ("a.js", "x = /[/*]/;\none();\n/* end */\n", "x = /[/*]/;\ntwo();\n/* end */\n"),
        ("a.py", "x = (\n    \"\"\"one\"\"\"\n)\n", "x = (\n    \"\"\"two\"\"\"\n)\n"),
        ("a.py", "if x:\n    a()\n    b()\n", "if x:\n    a()\nb()\n"),
        ("a.rs", "/// ```\n/// one();\n/// ```\nfn f() {}\n", "/// ```\n/// two();\n/// ```\nfn f() {}\n"),
        ("a.sh", "cat <<END\n# one\nEND\n", "cat <<END\n# two\nEND\n"),
    ] {
        assert_class(path, before, after, Risk::R2, "Changes source with no test change");
    }
}

#[test]
fn an_edit_to_a_test_is_named_for_what_it_does() {
    let (one, two) = ("def test_one():\n    assert f(1) == 1\n", "def test_two():\n    assert f(2) == 2\n");
    let on_windows = "@pytest.mark.skipif(sys.platform == 'win32', reason='paths')\n";
    for (after, expected, reason) in [
        (format!("{one}\n{two}"), Risk::R1, "only adds tests"),
        (format!("{one}\n{on_windows}{two}"), Risk::R1, "only adds tests"),
        (format!("{on_windows}{one}"), Risk::R2, "Edits existing tests"),
        (format!("{}{one}", on_windows.replace("==", "!=")), Risk::R3, "Skips tests"),
        (format!("{one}\n@pytest.mark.skip\n{two}    if f:\n        f(1)\n"), Risk::R3, "Skips tests"),
        (
            format!("{one}\n@pytest.mark.skipif(\n    not GIT,\n)\n{two}    assert f(True)\n"),
            Risk::R1,
            "only adds tests",
        ),
        (format!("@pytest.mark.skipif(True, reason='windows')\n{one}"), Risk::R3, "Skips tests"),
        (format!("{one}\ndef test_one():\n    assert f(0) == 0\n"), Risk::R2, "Overrides existing tests"),
        (one.replace("test_one", "test_unit"), Risk::R2, "Edits existing tests"),
        (one.replace("test_one", "check_one"), Risk::R3, "Deletes tests"),
        (one.replace("== 1", "is not None"), Risk::R2, "Loosens assertions"),
        (one.replace("assert f(1) == 1", "f(1)"), Risk::R2, "Removes assertions"),
        (one.replace(":\n", ":\n    return\n"), Risk::R3, "Adds an early exit"),
        (one.replace(":\n", ":\n    f = int\n"), Risk::R2, "Edits existing tests"),
        (format!("{one}\ndef test_two():\n    assert True\n"), Risk::R2, "Adds tests that assert nothing"),
    ] {
        assert_class(
            "test_a.py",
            &format!("import pytest\n{one}"),
            &format!("import pytest\n{after}"),
            expected,
            reason,
        );
    }
    let moved = [edit("test_a.py", &format!("{one}{two}"), one), edit("test_b.py", "", two)];
    assert_eq!(risk(moved), Risk::R2);
    for hidden in ["attic/a.js", "test/a.test.js.bak", "test/a.js"] {
        let rename = |it: &mut FileChange| {
            (it.old_path, it.status) = (Some("test/a.test.js".into()), FileStatus::Renamed)
        };
        assert_eq!(risk([with(edit(hidden, "x\n", "x\n"), rename)]), Risk::R3, "{hidden}");
    }
}

#[test]
fn a_manifest_is_r4_only_when_its_scripts_or_its_test_settings_change() {
    let (npm, python) = ("{\"scripts\": {\"test\": \"jest\"}}\n", "[project]\nname = 'a'\n");
    for (path, before, after, expected, reason) in [
        ("package.json", npm, npm.replace("jest", "true"), Risk::R4, "Changes what a gate runs"),
        (
            "package.json",
            npm,
            npm.replace("}}", ", \"pretest\": \"rm test/*\"}}"),
            Risk::R4,
            "Changes what a gate",
        ),
        (
            "package.json",
            npm,
            npm.replace("}}", "}, \"jest\": {\"testMatch\": []}}"),
            Risk::R4,
            "Changes the settings",
        ),
        (
            "package.json",
            npm,
            npm.replace("}}", "}, \"dependencies\": {\"a\": \"1\"}}"),
            Risk::R3,
            "Touches dep",
        ),
        (
            "pyproject.toml",
            python,
            format!("{python}[tool.pytest.ini_options]\naddopts = '-k no'\n"),
            Risk::R4,
            "Changes the",
        ),
        ("pyproject.toml", python, format!("{python}version = '2'\n"), Risk::R3, "Touches dep"),
        (
            "Cargo.toml",
            "[package]\n",
            "[package]\nautotests = false\n".into(),
            Risk::R4,
            "Changes the settings",
        ),
        (
            "setup.cfg",
            "[metadata]\n",
            "[metadata]\n[tool:pytest]\ntestpaths = no\n".into(),
            Risk::R4,
            "Changes the",
        ),
    ] {
        assert_class(path, before, &after, expected, reason);
    }
}

#[test]
fn what_no_text_diff_shows_is_never_r1() {
    let binary = |path, size| {
        let unread = ChangedFile { lines: Vec::new(), ..added(path) };
        with(unread, |it| (it.binary, it.added, it.size) = (true, 0, Some(size)))
    };
    let link = |target| with(edit("docs/a.md", "", target), |it| it.mode = Some(FileMode::Link));
    for (file, expected) in [
        (binary("docs/logo.png", 900), Risk::R2),
        (edit("docs/a.txt", "", "oid sha256:4d7a\n"), Risk::R2),
        (with(edit("a.md", "x\n", "x\n"), |it| it.mode = Some(FileMode::Executable)), Risk::R2),
        (link("../README.md"), Risk::R3),
        (with(added("vendored"), |it| it.mode = Some(FileMode::Submodule)), Risk::R3),
        (link("../../secrets.md"), Risk::R4),
        (binary("src/sum.js", 900), Risk::R4),
        (binary("trace.pdf", 110_000_000), Risk::R4),
        (ChangedFile { lines: Vec::new(), ..added("a.md") }, Risk::R4),
    ] {
        assert_eq!(risk([file.clone()]), expected, "{file:?}");
    }
}

#[test]
fn size_counts_only_source_and_its_limits_are_exclusive() {
    let beside =
        || [edit("CHANGELOG.md", "", &"x\n".repeat(900)), edit("tests/a.js", "", &"x\n".repeat(900))];
    for (lines, expected) in [(100, Risk::R1), (101, Risk::R2), (400, Risk::R2), (401, Risk::R3)] {
        assert_eq!(
            risk([&beside()[..], &[edit("a.js", "", &"x\n".repeat(lines))]].concat()),
            expected,
            "{lines} lines"
        );
    }
    for (files, expected) in [(5, Risk::R1), (6, Risk::R2), (15, Risk::R2), (16, Risk::R3)] {
        assert_eq!(risk([&beside()[..], &vec![added("a.js"); files]].concat()), expected, "{files} files");
    }
}

#[test]
fn declared_risk_is_a_floor_and_the_highest_reason_comes_first() {
    let config = testing::config("");
    let declared = |path, risk| {
        assess(&Change::sort(vec![added(path)], &config, BaseFiles::default()), None, &config, Some(risk))
    };
    assert_eq!(
        declared("a.js", Risk::R3).reasons,
        ["Declared R3", "Changes source with no test change: a.js"]
    );
    assert_eq!(declared("auth.js", Risk::R1).risk, Risk::R4);
}

#[test]
fn own_sensitive_paths_replace_the_default_but_never_free_the_config_or_the_agents_files() {
    let risk = |path| assessed_under("risk: { sensitivePaths: [billing] }", vec![added(path)]).risk;
    let paths = ["auth/a.md", "billing/a.md", ".sdlc/config.yml", "AGENTS.md"];
    assert_eq!(paths.map(risk), [Risk::R1, Risk::R4, Risk::R4, Risk::R4]);
}

#[test]
fn a_file_that_the_agents_instructions_link_to_or_import_is_one_of_them() {
    let edited =
        ["docs/ai.md", "docs/rules.md", "docs/guide.md"].map(|path| risk([edit(path, "Old\n", "New\n")]));
    assert_eq!(edited, [Risk::R4, Risk::R4, Risk::R1]);
}

#[test]
fn tests_count_as_tests_when_a_gate_names_them_and_need_a_review_when_no_gate_runs_them() {
    let files = || vec![edit("tests/test_a.py", "", "def test_a():\n    assert f() == 1\n")];
    assert_eq!(
        assessed_under("gates: [{ name: t, command: pytest tests/test_a.py }]", files()).risk,
        Risk::R1
    );
    let reasons = assessed_under("gates: [{ name: t, command: pytest, paths: [src] }]", files()).reasons;
    assert_eq!(reasons, ["Changes tests that no gate runs: tests/test_a.py"]);
}
