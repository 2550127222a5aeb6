//! The flags of `serve` and `worker` that concern Temporal.

use std::num::NonZero;

use api::config::{USUAL_QUEUE, is_plain_name};

#[derive(clap::Args, Clone, Default)]
pub(crate) struct Cluster {
    /// Send agents and gates to workers, through the Temporal server at this host:port
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: Option<String>,
    /// How long a worker may be silent before its jobs go to another [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "temporal", value_parser = clap::value_parser!(u64).range(3..))]
    pub worker_timeout: Option<u64>,
}

#[derive(clap::Args)]
pub(crate) struct Worker {
    /// The Temporal server's host:port
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: String,
    /// Where this machine reaches `sdlc serve`
    #[arg(long, value_name = "URL")]
    pub server: url::Url,
    /// Agents at once, and as many gate runs [default: as for a server on this machine]
    #[arg(long, value_name = "N")]
    pub slots: Option<NonZero<usize>>,
    /// Take the jobs of the profiles and gates that name this queue
    #[arg(long, default_value = USUAL_QUEUE, value_parser = parse_queue)]
    pub queue: String,
    /// What the dashboard calls it. Each worker needs its own [default: the host's name]
    #[arg(long)]
    pub name: Option<String>,
    /// How often an agent's files are sent to the server
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    pub checkpoint_every: NonZero<u64>,
}

fn parse_queue(name: &str) -> Result<String, &'static str> {
    is_plain_name(name).then(|| name.to_owned()).ok_or("use up to 64 letters, digits, `-` and `_`")
}
