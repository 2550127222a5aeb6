//! The services of one job, such as a database: started before its agent or its gates, and ended with them.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::Result;
use domain::config::{Service, ServicePreset};
use domain::{Failure, FailureCode};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::Stopped;
use super::process::{Supervised, describe_failure};
use super::room::Room;
use crate::logs;

const POSTGRES: &str = include_str!("scripts/postgres.sh");
const REDIS: &str = r#"for server in redis-server valkey-server; do
  command -v $server >/dev/null && exec $server --bind 127.0.0.1 --port "$SDLC_PORT" --dir "$SDLC_SERVICE_DIR" --save ''
done
echo 'Neither redis-server nor valkey-server is installed. Install one.' >&2; exit 1"#;

/// A command such as `pg_ctl start` returns once its server runs. The supervisor would then end that server, so
/// this waits in the command's place, on an input that stays open.
const STAY: &str = r#""$@" </dev/null && read -r _"#;
const BETWEEN_TRIES: Duration = Duration::from_millis(100);

/// Dropping it ends them too, without waiting.
#[derive(Default)]
pub(super) struct Running(Vec<Started>);

struct Started {
    name: String,
    process: Supervised,
    /// Ends with the service, and gives the end of its output.
    output: JoinHandle<String>,
}

fn script(text: &str, verb: &str) -> Vec<String> {
    ["sh", "-c", text, "sh", verb].map(str::to_owned).into()
}

fn commands(service: &Service) -> (Vec<String>, Option<Vec<String>>) {
    let (start, ready) = match service.preset {
        Some(ServicePreset::Postgres) => (script(POSTGRES, "start"), Some(script(POSTGRES, "ready"))),
        Some(ServicePreset::Redis) => (script(REDIS, "start"), None),
        None => (service.command.iter().flat_map(|command| command.argv()).collect(), None),
    };
    (start, service.ready.as_ref().map(|command| command.argv()).or(ready))
}

impl Running {
    /// Each is ready before the next starts. `log` gives the file for a service's name.
    pub async fn start(
        room: &Room,
        services: &[Service],
        log: impl Fn(&str) -> std::path::PathBuf,
        stop: &CancellationToken,
    ) -> Result<Result<Self, Failure>> {
        let mut running = Self::default();
        for service in services {
            let room = room.for_service(service)?;
            let (start, ready) = commands(service);
            let started = running.0.push_mut(Started::spawn(&room, service, &start, &log(&service.name))?);
            let limit = Duration::from_secs(service.start_limit().into());
            let waited =
                stop.run_until_cancelled(tokio::time::timeout(limit, started.await_ready(&room, ready)));
            let how = match waited.await {
                Some(Ok(outcome)) => outcome?,
                Some(Err(_)) => Some(format!("was not ready after {} s", limit.as_secs())),
                None => {
                    running.stop().await;
                    return Err(Stopped.into());
                }
            };
            if let Some(how) = how {
                let detail = format!("The service {} {how}. Mend it or its cause, then retry.", service.name);
                let output = running.stop().await.pop().unwrap_or_default();
                let evidence = logs::excerpt(&output, &room.dir);
                return Ok(Err(Failure::new(FailureCode::SetupFailed, detail).with_evidence(evidence)));
            }
        }
        Ok(Ok(running))
    }

    /// A sentence for each that has ended by itself.
    pub fn losses(&mut self) -> Vec<String> {
        let loss = |it: &mut Started| {
            let how = describe_failure(it.process.0.try_wait().ok()??)?;
            Some(format!("The service {} {how} meanwhile.", it.name))
        };
        self.0.iter_mut().filter_map(loss).collect()
    }

    /// Returns the end of each one's output.
    pub async fn stop(&mut self) -> Vec<String> {
        let end = async |mut started: Started| {
            started.process.end().await.ok();
            started.output.await.unwrap_or_default()
        };
        futures::future::join_all(self.0.drain(..).map(end)).await
    }
}

impl Started {
    fn spawn(room: &Room, service: &Service, argv: &[String], log: &Path) -> Result<Self> {
        let argv = Vec::from_iter(
            ["sh", "-c", STAY, "sh"].map(str::to_owned).into_iter().chain(argv.iter().cloned()),
        );
        let (process, output) = room.spawn(&argv, Stdio::piped())?;
        let (mut log, mask) = (logs::Writer::create(log)?, room.mask.clone());
        let output = tokio::spawn(async move {
            super::process::record(output, mask, &mut log).await.ok();
            log.tail()
        });
        Ok(Self { name: service.name.clone(), process, output })
    }

    /// Completes a sentence about the service if it ends first.
    async fn await_ready(&mut self, room: &Room, ready: Option<Vec<String>>) -> Result<Option<String>> {
        loop {
            let is_ready = match &ready {
                Some(argv) => room.succeeds(argv).await?,
                None => tokio::net::TcpStream::connect(("localhost", room.port())).await.is_ok(),
            };
            if let Some(status) = self.process.0.try_wait()? {
                return Ok(describe_failure(status).or(Some("ended".to_owned())));
            }
            if is_ready {
                return Ok(None);
            }
            tokio::time::sleep(BETWEEN_TRIES).await;
        }
    }
}
