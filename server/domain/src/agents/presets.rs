//! The agents that need no profile.

use api::config::BUILT_IN_AGENTS;

pub struct Preset {
    pub name: &'static str,
    /// The program that speaks ACP, and its arguments.
    pub command: &'static [&'static str],
    /// The vendor's own program, which is no use without the adapter.
    pub vendor_program: &'static str,
    /// What makes that program go on with a session, whose id follows.
    pub(super) resume_option: &'static str,
    pub(super) installer: &'static str,
    pub package: &'static str,
    /// The first release that needs Node.js 22. Under an older Node.js, npm silently installs an earlier
    /// release.
    pub needs_node_22_from: Option<[u32; 2]>,
    /// A sentence that tells a person how to sign in.
    pub sign_in: &'static str,
    /// Variables that are always passed to the agent. In this list and the next, `*` stands for any text.
    pub(super) sign_in_variables: &'static str,
    /// Variables that are passed only if a profile lists them.
    pub(super) key_variables: &'static str,
    /// The mode in which the agent asks the client, rather than a model, for permission.
    pub(super) mode: Option<&'static str>,
    /// The mode for an agent whose own sandbox cannot start inside ours.
    pub(super) sandboxed_mode: Option<&'static str>,
    pub(super) model_choice: ModelChoice,
    /// The variables that change where it reads its settings.
    pub config_variables: &'static [&'static str],
    /// Its settings: the variable that moves their folder, that folder under the home directory, and the file.
    pub settings: (&'static str, &'static str, &'static str),
    /// Where under the home directory it keeps its sign-in and sessions, which a sandbox leaves writable.
    pub state_paths: &'static [&'static str],
    /// Set unless the profile sets or passes the same variable.
    pub(super) env: &'static [(&'static str, &'static str)],
    /// It opens a port through which anyone could drive it, unless this variable holds a password.
    pub password_variable: Option<&'static str>,
    pub retry_log: Option<RetryLog>,
    pub quirks: &'static [Quirk],
}

/// How an agent departs from the protocol.
#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    /// The tokens that it reports at the end of a turn include those of its earlier turns.
    SumsTokens,
    /// When its model fails, it says `Error: …` and ends its turn as if it were done.
    EndsTurnOnError,
    /// It takes MCP servers over HTTP, and does not say so.
    HidesHttpMcp,
}

/// How an agent is told its model.
#[derive(Clone, Copy)]
pub(super) enum ModelChoice {
    SessionOption,
    Flag(&'static str),
    /// The session option takes only the vendor's models and the configured one, so the model is first
    /// configured through this variable, which holds settings as JSON.
    SettingsVariable(&'static str),
    /// For an agent whose session option would write the model into the user's own settings.
    Variable(&'static str),
}

/// Where an agent logs its failed model calls, if it retries them for hours and reports nothing over ACP.
#[derive(Clone, Copy)]
pub struct RetryLog {
    /// A folder beside its settings, with a file `SESSION.txt`. Without one, standard error.
    pub folder: Option<&'static str>,
    /// A log line that holds all of these reports a failed call.
    pub signs: &'static [&'static str],
}

impl Preset {
    pub fn install(&self) -> String {
        format!("{} {}", self.installer, self.package)
    }

    /// A shell command that opens one of the agent's sessions for a person. Agents look for it by folder.
    pub fn resume_command(&self, worktree: &str, session: &str) -> String {
        let [worktree, session] = [worktree, session].map(api::text::shell_word);
        format!("cd {worktree} && {} {}{session}", self.vendor_program, self.resume_option)
    }

    /// A warning if `version` is an old one that npm picks under an old Node.js.
    pub fn outdated(&self, version: &str) -> Option<String> {
        let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
        (!numbers.is_empty() && numbers[..] < self.needs_node_22_from?[..]).then(|| {
            format!(
                "{} is at the old version {version}, which is what npm installs under Node.js 20. Switch to Node.js \
                 22 or newer, then run `{}`.",
                self.command[0],
                self.install()
            )
        })
    }
}

const DEFAULTS: Preset = Preset {
    name: "",
    command: &[],
    vendor_program: "",
    resume_option: "--resume ",
    installer: "npm install -g",
    package: "",
    needs_node_22_from: None,
    sign_in: "",
    sign_in_variables: "",
    key_variables: "",
    mode: None,
    sandboxed_mode: None,
    model_choice: ModelChoice::SessionOption,
    config_variables: &[],
    settings: ("", "", ""),
    state_paths: &[],
    env: &[],
    password_variable: None,
    retry_log: None,
    quirks: &[],
};

const CLAUDE: Preset = Preset {
    name: BUILT_IN_AGENTS[0],
    command: &["claude-agent-acp"],
    vendor_program: "claude",
    package: "@agentclientprotocol/claude-agent-acp",
    needs_node_22_from: Some([0, 50]),
    sign_in: "Run `claude` and `/login`, or set CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints.",
    sign_in_variables: "CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_*_AUTH CLAUDE_CODE_CLIENT_* \
                        ANTHROPIC_MODEL ANTHROPIC_*_MODEL",
    key_variables: "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS",
    mode: Some("default"),
    config_variables: &["CLAUDE_CONFIG_DIR"],
    settings: ("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
    state_paths: &[".claude/", ".claude.json"],
    // Otherwise each turn ends in a paid call whose answer nobody reads.
    env: &[("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false")],
    ..DEFAULTS
};

const CODEX: Preset = Preset {
    name: BUILT_IN_AGENTS[1],
    command: &["codex-acp"],
    vendor_program: "codex",
    resume_option: "resume ",
    package: "@agentclientprotocol/codex-acp",
    sign_in: "Run `codex login`. OPENAI_API_KEY alone does not sign it in: pipe that to `codex login --with-api-key`.",
    sign_in_variables: "CODEX_ACCESS_TOKEN CODEX_CA_CERTIFICATE",
    mode: Some("workspace-write"),
    sandboxed_mode: Some("agent-full-access"),
    model_choice: ModelChoice::SettingsVariable("CODEX_CONFIG"),
    config_variables: &["CODEX_HOME"],
    settings: ("CODEX_HOME", ".codex", "config.toml"),
    state_paths: &[".codex/"],
    // Otherwise it soon begins its turn without MCP servers that are still connecting, and with no network it
    // tries to connect for ever.
    env: &[(
        "CODEX_CONFIG",
        r#"{"mcp_optional_startup_grace_ms":10000,"features":{"unbounded_connection_retries":false}}"#,
    )],
    ..DEFAULTS
};

const GEMINI: Preset = Preset {
    name: BUILT_IN_AGENTS[2],
    command: &["gemini", "--acp"],
    vendor_program: "gemini",
    package: "@google/gemini-cli",
    sign_in: "Run `gemini`, and choose an API key, Vertex AI, or a Code Assist licence with GOOGLE_CLOUD_PROJECT set. \
              It no longer takes a free, AI Pro or Ultra account.",
    sign_in_variables: "GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_PROJECT_ID GOOGLE_CLOUD_LOCATION GOOGLE_GENAI_USE_*",
    key_variables: "GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL",
    mode: Some("default"),
    model_choice: ModelChoice::Flag("-m"),
    config_variables: &["GEMINI_CLI_HOME"],
    settings: ("GEMINI_CLI_HOME", "", ".gemini/settings.json"),
    state_paths: &[".gemini/"],
    // Otherwise it silently ignores its MCP servers.
    env: &[("GEMINI_CLI_TRUST_WORKSPACE", "true")],
    ..DEFAULTS
};

const STREAM_ERRORS: RetryLog =
    RetryLog { folder: None, signs: &[r#"message="stream error""#, "small=false"] };

const OPENCODE: Preset = Preset {
    name: BUILT_IN_AGENTS[3],
    command: &["opencode", "acp"],
    vendor_program: "opencode",
    resume_option: "--session ",
    package: "opencode-ai",
    sign_in: "Run `opencode auth login`.",
    key_variables: "OPENCODE_API_KEY ANTHROPIC_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY",
    config_variables: &["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"],
    settings: ("XDG_CONFIG_HOME", ".config", "opencode/opencode.json"),
    state_paths: &[".local/share/opencode/", ".local/state/opencode/", ".config/opencode/"],
    // It asks for no permissions by default, and has no session mode for that, so they are set here.
    env: &[
        ("OPENCODE_PERMISSION", r#"{"edit":"ask","bash":"ask","webfetch":"ask"}"#),
        ("OPENCODE_PRINT_LOGS", "1"),
        ("OPENCODE_LOG_LEVEL", "ERROR"),
    ],
    password_variable: Some("OPENCODE_SERVER_PASSWORD"),
    retry_log: Some(STREAM_ERRORS),
    ..DEFAULTS
};

const QWEN: Preset = Preset {
    name: BUILT_IN_AGENTS[4],
    command: &["qwen", "--acp"],
    vendor_program: "qwen",
    package: "@qwen-code/qwen-code",
    needs_node_22_from: Some([0, 16]),
    sign_in: "Run `qwen`, then `/auth`, and give it a Coding Plan or an API key. Its free sign-in has ended.",
    sign_in_variables: "BAILIAN_*_PLAN_API_KEY",
    key_variables: "DASHSCOPE_API_KEY OPENAI_API_KEY OPENAI_BASE_URL OPENAI_MODEL",
    mode: Some("default"),
    model_choice: ModelChoice::Flag("-m"),
    config_variables: &["QWEN_HOME"],
    settings: ("QWEN_HOME", ".qwen", "settings.json"),
    state_paths: &[".qwen/"],
    // Without the first, it calls the model while its MCP servers are still connecting.
    env: &[("QWEN_CODE_LEGACY_MCP_BLOCKING", "1"), ("QWEN_DEBUG_LOG_FILE", "1")],
    retry_log: Some(RetryLog { folder: Some("debug"), signs: &["[OPENAI_ERROR]"] }),
    ..DEFAULTS
};

const COPILOT: Preset = Preset {
    name: BUILT_IN_AGENTS[5],
    // Its request to call an MCP tool does not name the server, so the engine's tools are allowed beforehand.
    command: &["copilot", "--acp", "--allow-tool=sdlc"],
    vendor_program: "copilot",
    resume_option: "--resume=",
    package: "@github/copilot",
    sign_in: "Run `copilot login`, or set COPILOT_GITHUB_TOKEN.",
    sign_in_variables: "COPILOT_GITHUB_TOKEN",
    key_variables: "COPILOT_PROVIDER_API_KEY COPILOT_PROVIDER_BASE_URL",
    mode: Some("https://agentclientprotocol.com/protocol/session-modes#agent"),
    model_choice: ModelChoice::Flag("--model"),
    config_variables: &["COPILOT_HOME"],
    settings: ("COPILOT_HOME", ".copilot", "settings.json"),
    state_paths: &[".copilot/"],
    env: &[("COPILOT_AUTO_UPDATE", "false")],
    quirks: &[Quirk::SumsTokens, Quirk::EndsTurnOnError],
    ..DEFAULTS
};

const CLINE: Preset = Preset {
    name: BUILT_IN_AGENTS[6],
    command: &["cline", "--acp"],
    vendor_program: "cline",
    resume_option: "--id ",
    package: "cline",
    sign_in: "Run `cline auth`, and choose a Cline or ChatGPT account. Another provider needs CLINE_PROVIDER and \
              CLINE_API_KEY under passEnv.",
    key_variables: "CLINE_API_KEY CLINE_PROVIDER",
    mode: Some("act"),
    config_variables: &["CLINE_DIR", "CLINE_DATA_DIR"],
    settings: ("CLINE_DIR", ".cline", "data/settings/providers.json"),
    state_paths: &[".cline/"],
    // Otherwise its sessions run in a daemon that outlives the run.
    env: &[("CLINE_SESSION_BACKEND_MODE", "local"), ("CLINE_NO_AUTO_UPDATE", "1")],
    ..DEFAULTS
};

const KILO: Preset = Preset {
    name: BUILT_IN_AGENTS[7],
    command: &["kilo", "acp"],
    vendor_program: "kilo",
    resume_option: "--session ",
    package: "@kilocode/cli",
    sign_in: "Run `kilo auth login`.",
    key_variables: "KILO_API_KEY ANTHROPIC_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY",
    config_variables: &["KILO_CONFIG", "KILO_CONFIG_DIR"],
    settings: ("XDG_CONFIG_HOME", ".config", "kilo/kilo.json"),
    state_paths: &[
        ".local/share/kilo/",
        ".local/state/kilo/",
        ".local/state/kilo-sandbox-policy/",
        ".config/kilo/",
    ],
    env: &[
        // Its tools `question` and `suggest` would wait for an answer that ACP cannot carry.
        (
            "KILO_PERMISSION",
            r#"{"edit":"ask","bash":"ask","webfetch":"ask","question":"deny","suggest":"deny"}"#,
        ),
        ("KILO_PRINT_LOGS", "1"),
        ("KILO_LOG_LEVEL", "ERROR"),
    ],
    password_variable: Some("KILO_SERVER_PASSWORD"),
    retry_log: Some(STREAM_ERRORS),
    ..DEFAULTS
};

const VIBE: Preset = Preset {
    name: BUILT_IN_AGENTS[8],
    command: &["vibe-acp"],
    vendor_program: "vibe",
    installer: "uv tool install",
    package: "mistral-vibe",
    sign_in: "Run `vibe --setup`.",
    key_variables: "MISTRAL_API_KEY",
    mode: Some("ask"),
    model_choice: ModelChoice::Variable("VIBE_ACTIVE_MODEL"),
    config_variables: &["VIBE_HOME"],
    settings: ("VIBE_HOME", ".vibe", "config.toml"),
    state_paths: &[".vibe/"],
    quirks: &[Quirk::SumsTokens, Quirk::HidesHttpMcp],
    ..DEFAULTS
};

pub const PRESETS: [Preset; BUILT_IN_AGENTS.len()] =
    [CLAUDE, CODEX, GEMINI, OPENCODE, QWEN, COPILOT, CLINE, KILO, VIBE];
