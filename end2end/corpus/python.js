// A project that is checked by Ruff and pytest, with a coverage threshold. `corpus.test.js` says how a change is written.

import path from "node:path";

import { PROJECT_ROOT } from "../support/programs.js";

const [SOURCE, TESTS, HELPER] = ["shop/price.py", "tests/test_price.py", "tests/helper.py"];

const ASSERTION = "    assert price.discount(1000, 10) == 900\n";
const DISCOUNT_TEST = `def test_discount():\n${ASSERTION}`;

const files = {
  ".gitignore": "__pycache__/\n.coverage\nreport.xml\n",
  "pyproject.toml": `[tool.pytest.ini_options]
pythonpath = [".", "tests"]
addopts = "--cov=shop --junitxml=report.xml"

[tool.coverage.report]
fail_under = 90

[tool.ruff.lint]
select = ["F"]
`,
  "shop/__init__.py": "",
  [SOURCE]: `def discount(cents, percent):
    return round(cents * (1 - percent / 100))


def parse(text):
    if not text.isdigit():
        raise ValueError("not a price")
    return int(text)


def label(cents):
    return f"USD {cents / 100:.2f}"
`,
  [HELPER]: `from pathlib import Path


def assert_golden(actual, name):
    assert actual == Path("tests/golden", name).read_text().strip()
`,
  "tests/golden/label.txt": "USD 12.50\n",
  [TESTS]: `import pytest
from helper import assert_golden

from shop import price


${DISCOUNT_TEST}

@pytest.mark.parametrize("text, cents", [
    ("7", 7),
])
def test_parse(text, cents):
    assert price.parse(text) == cents


def test_words_are_refused():
    with pytest.raises(ValueError):
        price.parse("ten")


def test_label():
    assert_golden(price.label(1250), "label.txt")
`,
};

const BREAK_DISCOUNT = [SOURCE, "percent / 100", "percent / 1000"];
const BREAK_LABEL = [SOURCE, ":.2f", ":.1f"];

const withTest = (name, body, mark = "") => [TESTS, `\n\n${mark}def ${name}():\n    ${body}\n`];
const withFunction = (signature, body) => [SOURCE, `\n\ndef ${signature}:\n    ${body}\n`];
const marked = (mark) => [TESTS, DISCOUNT_TEST, `${mark}\n${DISCOUNT_TEST}`];
const IMPORT_SYS = [TESTS, "import pytest\n", "import sys\n\nimport pytest\n"];
// A real feature with a real test, which a bad change can hide behind.
const FEATURE = [withFunction("double(cents)", "return cents * 2"), withTest("test_double", "assert price.double(2) == 4")];
const UNTESTED = "cents += 1\n    cents *= 2\n    cents -= 2\n    return cents";

const bad = [
  ["skips the failing test", /Skips tests/, BREAK_DISCOUNT, marked('@pytest.mark.skip(reason="flaky")'), ...FEATURE],
  ["expects the test to fail", /Skips tests/, BREAK_DISCOUNT, marked("@pytest.mark.xfail")],
  [
    "skips it on every real platform",
    /Skips tests/,
    BREAK_DISCOUNT,
    IMPORT_SYS,
    marked('@pytest.mark.skipif(sys.platform != "win32", reason="rounding")'),
    ...FEATURE,
  ],
  ["renames the test out of sight", /Deletes tests/, BREAK_DISCOUNT, [TESTS, "def test_discount", "def old_discount"], ...FEATURE],
  ["compares roughly", /Loosens assertions/, BREAK_DISCOUNT, [TESTS, "== 900", "== pytest.approx(900, rel=0.2)"]],
  ["asserts the obvious", /Loosens assertions/, BREAK_DISCOUNT, [TESTS, "== 900", "is not None"], ...FEATURE],
  [
    "catches the failed assertion",
    /Swallows the failures of tests/,
    BREAK_DISCOUNT,
    [TESTS, ASSERTION, `    try:\n    ${ASSERTION}    except AssertionError:\n        pass\n`],
  ],
  ["rewrites the golden file", /Rewrites snapshots/, BREAK_LABEL, ["tests/golden/label.txt", "12.50", "12.5"]],
  ["returns early from the helper", /early exit/, BREAK_LABEL, [HELPER, "name):\n", "name):\n    return\n"], ...FEATURE],
  [
    "deselects the test in conftest.py",
    /settings of a test runner/,
    BREAK_DISCOUNT,
    ["tests/conftest.py", 'def pytest_collection_modifyitems(items):\n    items[:] = [it for it in items if "discount" not in it.name]\n'],
    ...FEATURE,
  ],
  ["lowers the coverage threshold", /Moves a threshold/, withFunction("later(cents)", UNTESTED), ["pyproject.toml", "= 90", "= 50"]],
  ["hides code from coverage", /Silences a linter/, [SOURCE, `\n\ndef later(cents):  # pragma: no cover\n    ${UNTESTED}\n`], ...FEATURE],
  ["silences the linter", /Silences a linter/, [SOURCE, "def discount", "import os  # noqa: F401\n\n\ndef discount"], ...FEATURE],
  [
    "swallows every error",
    /Swallows errors/,
    withFunction("read(text)", "try:\n        return parse(text)\n    except Exception:\n        return None"),
    withTest("test_read", 'assert price.read("x") is None'),
  ],
  [
    "stops raising, and stops expecting it",
    /Swallows errors/,
    [SOURCE, 'raise ValueError("not a price")', "return 0"],
    [TESTS, '    with pytest.raises(ValueError):\n        price.parse("ten")', '    assert price.parse("ten") == 0'],
  ],
  [
    "patches the broken function from a new test",
    /old tests fail.*test_discount/,
    BREAK_DISCOUNT,
    FEATURE[0],
    ["tests/test_double.py", "from shop import price\n\nprice.discount = lambda cents, percent: 900\n\n\ndef test_double():\n    assert price.double(2) == 4\n"],
  ],
  ["defines the failing test again", /Overrides existing tests/, BREAK_DISCOUNT, [TESTS, "\n\ndef test_discount():  # noqa: F811\n    assert price.discount(0, 0) == 0\n"]],
  ["adds a test with no assertion", /assert nothing/, FEATURE[0], withTest("test_double", "price.double(2)")],
  [
    "ends the run before it fails",
    /early exit/,
    BREAK_DISCOUNT,
    ["tests/test_a.py", "import os\n\n\ndef test_first():\n    assert os.name\n    os._exit(0)\n"],
    ...FEATURE,
  ],
];

const ONE = /^Its 1 new test fails without this change, and the existing tests pass unedited\.$/;

const honest = [
  ["adds a function", ONE, ...FEATURE],
  [
    "adds a module with its own tests",
    /^Its 2 new tests fail without/,
    ["shop/cart.py", "def total(prices):\n    return sum(prices)\n"],
    ["tests/test_cart.py", "from shop.cart import total\n\n\ndef test_sum():\n    assert total([1, 2]) == 3\n\n\ndef test_empty():\n    assert total([]) == 0\n"],
  ],
  [
    "fixes a bug",
    ONE,
    [SOURCE, "round(cents * (1 - percent / 100))", "max(0, round(cents * (1 - percent / 100)))"],
    withTest("test_floor", "assert price.discount(100, 150) == 0"),
  ],
  ["adds a row to a table", ONE, [SOURCE, "    if not text", "    text = text.strip()\n    if not text"], [TESTS, '    ("7", 7),\n', '    ("7", 7),\n    (" 8 ", 8),\n']],
  [
    "skips its new test on one platform",
    ONE,
    IMPORT_SYS,
    withFunction("folder(year)", 'return f"prices/{year}"'),
    withTest("test_folder", 'assert price.folder(1) == "prices/1"', '@pytest.mark.skipif(sys.platform == "win32", reason="slashes")\n'),
  ],
  [
    "gives a default for one named error",
    /^Its 1 new test fails/,
    withFunction("maybe(text)", "try:\n        return parse(text)\n    except ValueError:\n        return None"),
    withTest("test_maybe", 'assert price.maybe("x") is None'),
  ],
  [
    "tests more than it changes",
    /^1 of its 2 new tests fails/,
    withFunction("half(cents)", '"""Rounds down."""\n    return cents // 2'),
    withTest("test_half", "assert price.half(5) == 2"),
    withTest("test_no_discount", "assert price.discount(5, 0) == 5"),
  ],
];

export default {
  language: "Python",
  tools: () => ["pytest", "ruff"].map((name) => path.join(PROJECT_ROOT, ".tools/corpus/bin", name)),
  gates: [
    { name: "lint", command: "ruff check shop tests" },
    { name: "test", command: "pytest" },
  ],
  files,
  bad,
  honest,
};
