//! Free ports for jobs.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;

/// Below the range from which Linux and macOS pick ports for outgoing connections, so none of those takes a job's
/// port.
const RANGE: Range<u16> = 15_000..32_000;

/// The ports that jobs on this machine hold, whether or not they listen on them yet.
#[derive(Clone, Default)]
pub(crate) struct Ports(Arc<Mutex<BTreeSet<u16>>>);

pub(crate) struct Port {
    pub number: u16,
    ports: Ports,
}

impl Ports {
    pub fn take(&self) -> Result<Port> {
        // Starts at a random port, since another sdlc on this machine does not know which ports this one holds.
        let skipped = usize::from(uuid::Uuid::new_v4().as_u128() as u16) % RANGE.len();
        let mut held = self.0.lock();
        let mut candidates = RANGE.cycle().skip(skipped).take(RANGE.len());
        let is_free =
            |number: &u16| !held.contains(number) && TcpListener::bind(("127.0.0.1", *number)).is_ok();
        let number = candidates.find(is_free).context("No port on this machine is free")?;
        held.insert(number);
        Ok(Port { number, ports: self.clone() })
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.ports.0.lock().remove(&self.number);
    }
}
