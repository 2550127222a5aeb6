//! The command line's grammar.

use std::path::PathBuf;

use anyhow::Result;
use api::{Disposition, EscalationId, ExportFormat, Filter, Risk, RunId, State, TaskId};
use clap::{Args, Parser, Subcommand};

use crate::server::Listen;

const EXAMPLES: &str = "\
Examples:
  sdlc demo                        watch a scripted agent work through a plan
  sdlc serve .                     open the dashboard on this repository
  sdlc doctor                      check that work can run here
  sdlc run \"Add a --json flag\"     run one goal until it is merged or needs you
  sdlc report                      see what has merged, and what waits
  sdlc review T3 --approve         approve the change that waits
  sdlc land                        fast-forward your branch to the merged work

Exit status: 0 done, 1 failed or refused, 2 usage, 3 waits for a person.";

/// Turns a goal into tested, merged code with coding agents
#[derive(Parser)]
#[command(name = "sdlc", version, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten, next_help_heading = "Options of `serve`, the default command")]
    pub serve: Serve,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct Global {
    /// Where the database and run logs live [default: the platform's data directory]
    #[arg(long, global = true, env = "SDLC_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Where worktrees go [default: ~/sdlc-worktrees, unless the data directory has a plain path]
    #[arg(long, global = true, env = "SDLC_WORKTREE_DIR", value_name = "DIR")]
    pub worktree_dir: Option<PathBuf>,
    /// The workspace [default: the current repository]
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Print the route's JSON
    #[arg(long, global = true)]
    pub json: bool,
}

// Without `skip`, clap makes a group whose name clashes with that of the `Serve` command.
#[derive(Args)]
#[group(skip)]
pub(super) struct Serve {
    #[command(flatten)]
    pub listen: Listen,
    /// Do not open the browser
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Serve the dashboard and run the work (the default command)
    Serve {
        /// Repositories to add as workspaces
        dirs: Vec<PathBuf>,
        #[command(flatten)]
        serve: Serve,
    },
    /// Run a goal or a plan until it is done or stuck
    #[command(after_help = "Examples:\n  sdlc run \"Add a --json flag\" --path 'src/**'\n  \
        sdlc run \"Speed up the parser\" --candidates claude,codex\n  sdlc run --plan plan.json")]
    Run(Run),
    /// Give a verdict on changes that wait for review. With no server running, this also merges them
    #[command(
        after_help = "Examples:\n  sdlc review T2 T3 T5 --approve\n  sdlc review T4 --changes \"Never log a token\" --keep"
    )]
    Review(Review),
    /// Run the project's app on a task's tree, or on sdlc/proposed, and print its address
    #[command(after_help = "Examples:\n  sdlc preview T3\n  sdlc preview proposed")]
    Preview(Preview),
    /// Keep the server running after logout and reboot
    #[command(subcommand)]
    Service(ServiceCommand),
    /// Serve a scratch repository whose plan is worked by a scripted agent
    Demo(Serve),
    /// Print the running server's sign-in link, and open it
    Open,
    /// Run agents and gates for a server on another machine. It signs in with SDLC_WORKER_TOKEN
    #[command(after_help = "Example:\n  sdlc worker --temporal hub:7233 --server http://hub:3000 --slots 4")]
    Worker(crate::cluster::Worker),
    /// Print a completion script for a shell
    #[command(
        after_help = "Examples:\n  sdlc completions bash > ~/.local/share/bash-completion/completions/sdlc\n  \
        sdlc completions fish > ~/.config/fish/completions/sdlc.fish"
    )]
    Completions { shell: clap_complete::Shell },
    /// Check git, the agents, the sandbox, the config, and whether the gates pass on the base branch
    Doctor,
    /// Serve MCP tools to your own agent, over standard input and output
    #[command(after_help = "Example:\n  claude mcp add sdlc -- sdlc -C ~/code/app mcp")]
    Mcp,
    #[command(flatten)]
    Request(Request),
}

#[derive(Args)]
pub(super) struct Run {
    /// What should change
    #[arg(required_unless_present = "plan")]
    pub goal: Option<String>,
    /// A plan file to run instead of a goal
    #[arg(long, value_name = "FILE", conflicts_with_all = ["goal", "risk", "paths", "profile", "candidates"])]
    pub plan: Option<PathBuf>,
    /// The local branch to start from and land on [default: the workspace's base branch]
    #[arg(long, value_name = "BRANCH")]
    pub base: Option<String>,
    /// The least risk to treat the change as: R1 to R4
    #[arg(long)]
    pub risk: Option<Risk>,
    /// A path or glob that the change must stay inside; may be repeated
    #[arg(long = "path", value_name = "GLOB")]
    pub paths: Vec<String>,
    /// The agent profile to use
    #[arg(long)]
    pub profile: Option<String>,
    /// Profiles that each try the goal at once, for you to pick from
    #[arg(long, value_name = "PROFILES", value_delimiter = ',', conflicts_with = "profile")]
    pub candidates: Vec<String>,
    /// A picture or another file of up to 10 MB for the agent; may be repeated
    #[arg(long = "attach", value_name = "FILE", conflicts_with = "plan")]
    pub attachments: Vec<PathBuf>,
    #[command(flatten)]
    pub listen: Listen,
}

/// The commands that only read or record.
#[derive(Subcommand)]
pub(super) enum Request {
    /// Show totals and what to do next
    Status,
    /// Show what has merged, what waits and what is stuck, as Markdown
    Report {
        /// An age such as 8h, a date or a time [default: when Now was last looked at]
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
    },
    /// List tasks by state
    Tasks {
        /// Words to search for
        words: Vec<String>,
        /// active, blocked or done
        #[arg(long)]
        filter: Option<Filter>,
        /// One state, such as FAILED
        #[arg(long)]
        state: Option<State>,
    },
    /// Show a task with its runs and history
    Show { id: TaskId },
    /// Print a run's transcript, or one of its gate logs
    Logs {
        run: RunId,
        /// Keep printing until the run ends
        #[arg(short, long)]
        follow: bool,
        /// The gate whose output to print
        #[arg(long, value_name = "NAME")]
        gate: Option<String>,
    },
    /// Compare two runs of a task
    Compare { id: TaskId, a: RunId, b: RunId },

    /// Add a plan to the backlog: a Markdown task list, a tracker's CSV, or a planning tool's files
    #[command(after_help = "Examples:\n  sdlc import specs/001-albums/tasks.md --dry-run\n  \
        sdlc import .beads --leave-out-finished")]
    Import {
        /// A file or a folder
        path: PathBuf,
        /// Show what would be added, and add nothing
        #[arg(long)]
        dry_run: bool,
        /// Skip the tasks that the plan calls finished
        #[arg(long)]
        leave_out_finished: bool,
        /// Have the Architect plan from the document, whatever its format
        #[arg(long)]
        architect: bool,
        /// The local branch that its tasks start from and land on
        #[arg(long, value_name = "BRANCH")]
        base: Option<String>,
    },
    /// Print a task's plan
    #[command(after_help = "Example:\n  sdlc export T1 --format md > plan.md")]
    Export {
        id: TaskId,
        /// json, which `import` reads, or md, for people
        #[arg(long, default_value = "json")]
        format: ExportFormat,
    },
    /// Move a task, or the whole backlog, to READY as prerequisites allow
    Queue { id: Option<TaskId> },
    /// Request a run of a task with its steps and prerequisites, or of every task
    Dispatch { id: Option<TaskId> },
    /// Break a task into steps that run one after another
    Breakdown {
        id: TaskId,
        /// The title of each step. With none, the Architect plans them
        steps: Vec<String>,
    },
    /// Run a failed task again
    Retry {
        id: TaskId,
        /// Something to tell the agent
        #[arg(long)]
        note: Option<String>,
    },
    /// Stop a task's work, and have the Architect plan it afresh
    Replan {
        id: TaskId,
        /// Something to tell the Architect
        #[arg(long)]
        note: Option<String>,
        /// A language, when no manifest names one; may be repeated
        #[arg(long = "language", value_name = "NAME")]
        languages: Vec<String>,
        /// A framework or "none", when no manifest tells; may be repeated
        #[arg(long = "framework", value_name = "NAME")]
        frameworks: Vec<String>,
    },
    /// Cancel a task and its steps, stopping their agents
    Cancel { id: TaskId },
    /// Tell a running agent something, or resume a waiting task with it
    Message {
        id: TaskId,
        text: String,
        /// A picture or another file of up to 10 MB for the agent; may be repeated
        #[arg(long = "attach", value_name = "FILE")]
        attachments: Vec<PathBuf>,
    },
    /// Stop a task's agent, and get a worktree to work on it yourself
    Take { id: TaskId },
    /// Commit what is in the worktree of a task that you took over, and gate it
    HandBack {
        id: TaskId,
        /// Have an agent go on from there, with this note
        #[arg(long)]
        note: Option<String>,
        /// The name to record the run under
        #[arg(long, env = "USER", value_name = "NAME", hide_env_values = true)]
        person: Option<String>,
    },
    /// Take a merged task back out, through the merge queue
    Revert {
        id: TaskId,
        /// Go on although other tasks depend on it
        #[arg(long)]
        confirm: bool,
    },
    /// Let a task go on without its cancelled prerequisites
    Unblock { id: TaskId },
    /// Answer an escalation or a permission request
    Decide {
        id: EscalationId,
        /// One of the answers that it offers, such as retry, cancel, allow or deny
        disposition: Disposition,
        /// Something to tell the agent
        #[arg(long)]
        note: Option<String>,
    },
    /// Start no new agent
    Pause,
    /// Start agents again
    Resume,
    /// Fast-forward the base branch to sdlc/integration
    Land {
        /// Land the work for this branch instead, which gathers on sdlc/into/BRANCH
        #[arg(long, value_name = "BRANCH")]
        base: Option<String>,
    },
    /// Turn the tags sdlc/accepted/* into refs that `git describe` ignores, and make no more such tags
    MoveTags,
    /// Open a pull request with a finished task's work, and nothing else
    #[command(name = "open-pull-request")]
    Publish {
        id: TaskId,
        /// Open one for each step of the plan, each on top of the one before
        #[arg(long)]
        chain: bool,
    },
    /// Remove idle worktrees, and the old gate logs of finished tasks
    Gc,
    /// Copy the database to a new file, even while the server runs
    Backup { file: PathBuf },
    /// Manage the directories that work may happen in
    #[command(subcommand)]
    Workspace(WorkspaceCommand),
    /// Manage the PIN that unlocks verdicts in the browser
    #[command(subcommand)]
    Pin(PinCommand),
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("verdict").required(true).args(["approve", "changes", "reject"]))]
pub(super) struct Review {
    /// Several can only be approved
    #[arg(required = true, value_name = "ID")]
    pub ids: Vec<TaskId>,
    /// Let it merge
    #[arg(long)]
    pub approve: bool,
    /// The commit message to merge it with, in place of the agent's
    #[arg(long, short, value_name = "TEXT", conflicts_with_all = ["changes", "reject"])]
    pub message: Option<String>,
    /// Send it back to the agent with this comment
    #[arg(long, value_name = "TEXT")]
    pub changes: Option<String>,
    /// Cancel the task, or drop one of several candidates, for this reason
    #[arg(long, value_name = "TEXT")]
    pub reject: Option<String>,
    /// Keep the comment as a standing rule for later prompts
    #[arg(long, conflicts_with = "approve")]
    pub keep: bool,
    /// A picture or another file of up to 10 MB for the agent; may be repeated
    #[arg(long = "attach", value_name = "FILE", requires = "changes")]
    pub attachments: Vec<PathBuf>,

    /// The commit that you read, so that a different change is refused [default: the one that waits]
    #[arg(long)]
    pub commit: Option<String>,
    /// The name to record the verdict under
    #[arg(long, env = "USER", default_value = "owner", hide_env_values = true)]
    pub reviewer: String,
}

#[derive(Args)]
#[group(skip)]
pub(super) struct Preview {
    /// A task, or `proposed` for all that waits for review
    #[arg(value_name = "ID|proposed")]
    pub target: PreviewTarget,
    /// Stop its preview
    #[arg(long)]
    pub stop: bool,
}

#[derive(Clone)]
pub(super) struct PreviewTarget(pub Option<TaskId>);

impl std::str::FromStr for PreviewTarget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let task = (text.trim_start_matches("sdlc/") != "proposed").then(|| text.parse()).transpose();
        task.map(Self).map_err(|cause| format!("{cause}, or `proposed`"))
    }
}

#[derive(Subcommand)]
pub(super) enum WorkspaceCommand {
    /// Allow a repository, trusting its config and its tests
    Add {
        /// A directory, or a URL to clone, with an optional #branch
        path: PathBuf,
        /// Where the clone goes; with it, a directory is cloned too [default: ~/sdlc/OWNER/NAME]
        #[arg(long, value_name = "DIR")]
        into: Option<PathBuf>,
        /// Require the PIN for every change to it
        #[arg(long)]
        protected: bool,
        /// Make a new project there first
        #[arg(long)]
        create: bool,
    },
    /// Stop work in a repository and forget it; its files and history stay
    Remove { path: PathBuf },
    /// Require the PIN for every change to a workspace
    Protect {
        path: PathBuf,
        /// Stop requiring it
        #[arg(long)]
        off: bool,
    },
    /// List the allowed repositories
    List,
}

#[derive(Subcommand)]
pub(super) enum ServiceCommand {
    /// Install and start a systemd user unit, or a launchd agent on macOS
    #[command(after_help = "Example:\n  sdlc service install -- --port 4000")]
    Install {
        /// Options for `sdlc serve`
        #[arg(last = true)]
        options: Vec<String>,
    },
    /// Stop the service and remove it. Its data stays
    Uninstall,
}

#[derive(Subcommand)]
pub(super) enum PinCommand {
    /// Set or replace the PIN, from a prompt or standard input
    Set,
}
