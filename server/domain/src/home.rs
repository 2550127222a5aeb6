//! What the sandbox opens and hides in the home directory.
//!
//! A name that ends in `/` is a folder. It is created beforehand, since a sandboxed command could not create
//! it.

use crate::word_list::is_listed;

/// Where one family of tools keeps what it downloads: packages, and the toolchains that a project pins.
pub struct Downloads {
    /// The folders are opened if any of these is installed.
    pub programs: &'static [&'static str],
    /// The variable that moves `root`, and what is added to its value.
    pub moved_by: Option<(&'static str, &'static str)>,
    pub root: &'static str,
    /// What may be written under `root`. Settings, sign-ins and folders on `PATH` are left out where the tool
    /// allows it.
    pub writable: &'static [&'static str],
}

const fn downloads(
    programs: &'static [&'static str],
    moved_by: Option<(&'static str, &'static str)>,
    root: &'static str,
    writable: &'static [&'static str],
) -> Downloads {
    Downloads { programs, moved_by, root, writable }
}

const WHOLE: &[&str] = &["./"];
const NODE: &[&str] = &["node", "npm", "corepack", "pnpm", "yarn", "bun"];
const PYTHON: &[&str] = &["uv", "python3"];
const JVM: &[&str] = &["java", "gradle", "mvn"];
const RUBY: &[&str] = &["ruby", "bundle"];
const PNPM: &[&str] = &["store/", ".tools/", "package-manager-store/", "nodejs/"];
const CARGO: &[&str] = &["registry/", "git/", ".package-cache", ".package-cache-mutate", ".global-cache"];
const RUSTUP: &[&str] = &["toolchains/", "downloads/", "tmp/", "update-hashes/"];
const GRADLE: &[&str] = &[
    "caches/",
    "wrapper/",
    "daemon/",
    "native/",
    ".tmp/",
    "jdks/",
    "notifications/",
    "workers/",
    "build-scan-data/",
];

const fn in_data(name: &'static str) -> Option<(&'static str, &'static str)> {
    Some(("XDG_DATA_HOME", name))
}

pub const DOWNLOADS: &[Downloads] = &[
    downloads(&["sh"], None, ".cache", WHOLE),
    downloads(&["sh"], Some(("XDG_CACHE_HOME", "")), ".cache", WHOLE),
    downloads(NODE, None, ".npm", WHOLE),
    downloads(NODE, Some(("COREPACK_HOME", "")), ".cache", WHOLE),
    downloads(NODE, Some(("PNPM_HOME", "")), ".local/share/pnpm", PNPM),
    downloads(NODE, in_data("pnpm"), ".local/share/pnpm", PNPM),
    downloads(NODE, Some(("XDG_STATE_HOME", "pnpm")), ".local/state/pnpm", WHOLE),
    downloads(NODE, None, ".yarn", &["berry/"]),
    downloads(NODE, Some(("BUN_INSTALL", "")), ".bun", &["install/cache/"]),
    downloads(
        &["volta"],
        Some(("VOLTA_HOME", "")),
        ".volta",
        &["tools/", "tmp/", "cache/", "log/", "volta.lock"],
    ),
    downloads(&["fnm"], Some(("FNM_DIR", "")), ".local/share/fnm", &["node-versions/"]),
    downloads(&["cargo"], Some(("CARGO_HOME", "")), ".cargo", CARGO),
    downloads(&["rustup"], Some(("RUSTUP_HOME", "")), ".rustup", RUSTUP),
    downloads(&["go"], Some(("GOPATH", "")), "go", &["pkg/"]),
    downloads(&["go"], Some(("GOMODCACHE", "")), ".cache", WHOLE),
    downloads(&["go"], Some(("GOCACHE", "")), ".cache", WHOLE),
    downloads(PYTHON, in_data("uv"), ".local/share/uv", WHOLE),
    downloads(PYTHON, Some(("UV_CACHE_DIR", "")), ".cache", WHOLE),
    downloads(PYTHON, Some(("UV_PYTHON_INSTALL_DIR", "")), ".cache", WHOLE),
    downloads(PYTHON, in_data("virtualenv"), ".local/share/virtualenv", WHOLE),
    downloads(PYTHON, in_data("virtualenvs"), ".local/share/virtualenvs", WHOLE),
    downloads(PYTHON, in_data("hatch"), ".local/share/hatch", WHOLE),
    downloads(PYTHON, Some(("XDG_STATE_HOME", "pdm")), ".local/state/pdm", WHOLE),
    downloads(JVM, None, ".m2", &["repository/", "wrapper/"]),
    downloads(JVM, Some(("GRADLE_USER_HOME", "")), ".gradle", GRADLE),
    downloads(JVM, None, ".local/share/kotlin", WHOLE),
    downloads(RUBY, None, ".bundle", &["cache/"]),
    downloads(RUBY, Some(("GEM_HOME", "")), ".gem", &["./"]),
    downloads(RUBY, in_data("gem"), ".local/share/gem", WHOLE),
    downloads(&["rbenv"], Some(("RBENV_ROOT", "")), ".rbenv", &["versions/", "shims/"]),
    downloads(&["composer"], None, ".composer", &["cache/"]),
    downloads(&["dotnet"], None, ".nuget", &["packages/"]),
    downloads(&["dotnet"], None, ".local/share/NuGet", WHOLE),
    downloads(&["dotnet"], None, ".dotnet", WHOLE),
    downloads(&["mise"], Some(("MISE_DATA_DIR", "")), ".local/share/mise", WHOLE),
    downloads(&["mise"], in_data("mise"), ".local/share/mise", WHOLE),
    downloads(&["mise"], Some(("MISE_STATE_DIR", "")), ".local/state/mise", WHOLE),
    downloads(&["mise"], Some(("MISE_CACHE_DIR", "")), ".cache", WHOLE),
    downloads(
        &["asdf"],
        Some(("ASDF_DATA_DIR", "")),
        ".asdf",
        &["installs/", "downloads/", "tmp/", "shims/"],
    ),
];

/// On macOS, tools keep here what they keep in `.cache` and `.local/share` elsewhere.
pub const DOWNLOADS_ON_MACOS: &[Downloads] = &[
    downloads(&["sh"], None, "Library/Caches", WHOLE),
    downloads(NODE, Some(("PNPM_HOME", "")), "Library/pnpm", PNPM),
    downloads(PYTHON, None, "Library/Application Support", &["virtualenv/", "hatch/"]),
    downloads(JVM, None, "Library/Application Support", &["kotlin/"]),
];

/// Paths that hold credentials. A command may read one only if it is given one of the variables listed with it.
const CREDENTIALS: [(&str, &str); 19] = [
    (".ssh", ""),
    (".gnupg", ""),
    (".git-credentials", ""),
    (".config/git/credentials", ""),
    (".password-store", ""),
    (".local/share/keyrings", ""),
    (".pypirc", ""),
    (".gem/credentials", ""),
    (".vault-token", "VAULT_*"),
    (".terraform.d/credentials.tfrc.json", "TF_*"),
    (".docker", "DOCKER_*"),
    (".kube", "KUBECONFIG"),
    (".config/gh", "GH_* GITHUB_TOKEN"),
    (".config/hub", ""),
    (".config/glab-cli", "GITLAB_*"),
    (".config/op", "OP_*"),
    (".aws", "AWS_* CLAUDE_CODE_USE_BEDROCK"),
    (".config/gcloud", "GOOGLE_CLOUD_* GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_* CLAUDE_CODE_USE_VERTEX"),
    (".azure", "AZURE_* CLAUDE_CODE_USE_FOUNDRY"),
];

/// Where a cloud's client writes a token that it has renewed.
pub const RENEWED_TOKENS: [&str; 4] = [".aws/sso/cache", ".aws/login/cache", ".aws/cli/cache", ".azure"];

/// Package managers need this file for a private index, so it is hidden only from agents.
pub const INDEX_CREDENTIALS: &str = ".netrc";

/// Each path that holds credentials, and whether a command that is given these variables needs it.
pub fn credentials(variables: &[&str]) -> Vec<(&'static str, bool)> {
    let is_needed = |list| variables.iter().any(|name| is_listed(list, name));
    CREDENTIALS.into_iter().map(|(path, list)| (path, is_needed(list))).collect()
}
