//! The supervisor: a process between the server and each agent, setup command or gate.
//!
//! It ends the command's whole tree when the command exits, when it is told to stop, or when the server
//! dies. On Linux it adopts orphans, so a child that left its process group with `setsid` is found too.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{
    Pid, Signal, WaitOptions, getpid, getppid, kill_process, kill_process_group, setsid, wait,
};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::signal::unix::{SignalKind, signal};

/// The first argument, by which the `sdlc` binary knows to call [`main`].
pub const ARGUMENT: &str = "__supervise";

const PARENT_POLL_INTERVAL: Duration = Duration::from_millis(100);
/// Between SIGTERM and SIGKILL.
const KILL_DELAY: Duration = Duration::from_millis(500);
const STOPPED_EXIT_CODE: u8 = 128 + 15;

/// Takes the server's pid, the path of the supervisors' lock, and the command.
pub fn main(arguments: &[OsString]) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(supervise(arguments))) {
        Ok(code) => code.into(),
        Err(error) => {
            eprintln!("{error:#}");
            127.into()
        }
    }
}

async fn supervise(arguments: &[OsString]) -> Result<u8> {
    let [server, lock, program, arguments @ ..] = arguments else { anyhow::bail!("No command to supervise") };
    let server = Pid::from_raw(server.to_string_lossy().parse()?);
    let (mut stop, mut child_ended) = (signal(SignalKind::terminate())?, signal(SignalKind::child())?);
    // With no terminal, a command that prompts fails instead of hanging, and Ctrl-C reaches the server alone.
    setsid()?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(getpid()))?;
    // The next server waits for this lock before it reads any worktree.
    let lock = File::open(lock)?;
    lock.lock_shared()?;
    if getppid() != server {
        return Ok(STOPPED_EXIT_CODE);
    }

    let spawned = Command::new(program).args(arguments).process_group(0).spawn();
    let child = Pid::from_child(&spawned.with_context(|| format!("Cannot start {}", program.display()))?);
    let code = loop {
        if let (Some(status), _) = reap(child) {
            break status.code().unwrap_or(128 + status.signal().unwrap_or(0)) as u8;
        }
        tokio::select! {
            _ = stop.recv() => break STOPPED_EXIT_CODE,
            _ = child_ended.recv() => {}
            () = tokio::time::sleep(PARENT_POLL_INTERVAL) => if getppid() != server { break STOPPED_EXIT_CODE },
        }
    };
    end_tree(child);
    Ok(code)
}

/// Reaps every child that has ended. Returns the command's status if it was among them, and whether any child is
/// left.
fn reap(command: Pid) -> (Option<ExitStatus>, bool) {
    let mut status = None;
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some((pid, ended))) if pid == command => status = Some(ExitStatus::from_raw(ended.as_raw())),
            Ok(Some(_)) => {}
            Ok(None) => return (status, true),
            Err(_) => return (status, false),
        }
    }
}

fn end_tree(command: Pid) {
    let began = Instant::now();
    let mut signal = Some(Signal::TERM);
    while reap(command).1 {
        if let Some(signal) = signal.take().or((began.elapsed() > KILL_DELAY).then_some(Signal::KILL)) {
            for process in descendants() {
                kill_process(process, signal).ok();
            }
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    // Other systems cannot adopt orphans, so there the process group is the only way to find them.
    if cfg!(not(target_os = "linux")) {
        kill_process_group(command, Signal::KILL).ok();
    }
}

fn descendants() -> Vec<Pid> {
    let mut system = System::new();
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let (mut found, mut parents) =
        (BTreeSet::new(), vec![sysinfo::Pid::from_u32(getpid().as_raw_pid() as u32)]);
    while let Some(parent) = parents.pop() {
        let children = system.processes().values().filter(|process| process.parent() == Some(parent));
        parents.extend(children.map(|child| child.pid()).filter(|&pid| found.insert(pid)));
    }
    found.into_iter().filter_map(|pid| Pid::from_raw(pid.as_u32() as i32)).collect()
}
