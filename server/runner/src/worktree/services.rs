//! The services of one job, such as a database: started before its agent or its gates, and ended with them.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::Result;
use api::config::{Service, ServicePreset};
use api::{Failure, FailureCode};
use git::Stopped;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::logs;
use crate::process::{JobEnvironment, Supervised, describe_failure, record_output};

const POSTGRES: &str = include_str!("postgres.sh");
const REDIS: &str = r#"for server in redis-server valkey-server; do
  command -v $server >/dev/null && exec $server --bind 127.0.0.1 --port "$SDLC_PORT" --dir "$SDLC_SERVICE_DIR" --save ''
done
echo 'Neither redis-server nor valkey-server is installed. Install one.' >&2; exit 1"#;

/// A command such as `pg_ctl start` exits once its server runs, and the supervisor would then end that server.
/// This wrapper stays alive after the command, by reading an input that stays open.
const KEEP_ALIVE: &str = r#""$@" </dev/null && read -r _"#;
const READY_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Dropping this ends the services too, without waiting.
#[derive(Default)]
pub(crate) struct RunningServices(Vec<RunningService>);

struct RunningService {
    name: String,
    process: Supervised,
    /// Finishes when the service does, with the end of its output.
    output: JoinHandle<String>,
}

fn script(text: &str, argument: &str) -> Vec<String> {
    ["sh", "-c", text, "sh", argument].map(str::to_owned).into()
}

fn commands(service: &Service) -> (Vec<String>, Option<Vec<String>>) {
    let (start, ready) = match service.preset {
        Some(ServicePreset::Postgres) => (script(POSTGRES, "start"), Some(script(POSTGRES, "ready"))),
        Some(ServicePreset::Redis) => (script(REDIS, "start"), None),
        None => (service.command.iter().flat_map(|command| command.argv()).collect(), None),
    };
    (start, service.ready.as_ref().map(|command| command.argv()).or(ready))
}

impl RunningServices {
    /// Starts the services in order, each once the one before is ready. `log` gives the log file for a service's
    /// name.
    pub async fn start(
        environment: &JobEnvironment,
        services: &[Service],
        log: impl Fn(&str) -> std::path::PathBuf,
        stop: &CancellationToken,
    ) -> Result<Result<Self, Failure>> {
        let mut running = Self::default();
        for service in services {
            let environment = environment.for_service(service)?;
            let (start, ready) = commands(service);
            let started = running.0.push_mut(RunningService::spawn(
                &environment,
                service,
                &start,
                &log(&service.name),
            )?);
            let limit = service.start_limit();
            let waited = stop
                .run_until_cancelled(crate::clock::within(limit, started.await_ready(&environment, ready)));
            let how = match waited.await {
                Some(Some(outcome)) => outcome?,
                Some(None) => Some(format!("was not ready after {limit} s")),
                None => {
                    running.stop().await;
                    return Err(Stopped.into());
                }
            };
            if let Some(how) = how {
                let detail = format!("The service {} {how}. Mend it or its cause, then retry.", service.name);
                let output = running.stop().await.pop().unwrap_or_default();
                let evidence = logs::excerpt(&output, &environment.dir);
                return Ok(Err(Failure::new(FailureCode::SetupFailed, detail).with_evidence(evidence)));
            }
        }
        Ok(Ok(running))
    }

    /// A sentence for each service that has failed since it started.
    pub fn exit_notes(&mut self) -> Vec<String> {
        let exit_note = |it: &mut RunningService| {
            let how = describe_failure(it.process.0.try_wait().ok()??)?;
            Some(format!("The service {} {how} meanwhile.", it.name))
        };
        self.0.iter_mut().filter_map(exit_note).collect()
    }

    /// Stops the services, and returns the end of each one's output.
    pub async fn stop(&mut self) -> Vec<String> {
        let end = async |mut started: RunningService| {
            started.process.end().await.ok();
            started.output.await.unwrap_or_default()
        };
        futures::future::join_all(self.0.drain(..).map(end)).await
    }
}

impl RunningService {
    fn spawn(environment: &JobEnvironment, service: &Service, argv: &[String], log: &Path) -> Result<Self> {
        let argv = Vec::from_iter(
            ["sh", "-c", KEEP_ALIVE, "sh"].map(str::to_owned).into_iter().chain(argv.iter().cloned()),
        );
        let (process, output) = environment.spawn(&argv, Stdio::piped())?;
        let (mut log, mask) = (logs::Writer::create(log)?, environment.mask.clone());
        let recording = async move {
            record_output(output, mask, &mut log).await.ok();
            log.tail()
        };
        let output = tokio::spawn(recording.in_current_span());
        Ok(Self { name: service.name.clone(), process, output })
    }

    /// Waits until the service is ready. If it ends first, returns how, such as "failed with exit code 1".
    async fn await_ready(
        &mut self,
        environment: &JobEnvironment,
        ready: Option<Vec<String>>,
    ) -> Result<Option<String>> {
        loop {
            let is_ready = match &ready {
                Some(argv) => environment.succeeds(argv).await?,
                None => tokio::net::TcpStream::connect(("localhost", environment.port())).await.is_ok(),
            };
            if let Some(status) = self.process.0.try_wait()? {
                return Ok(describe_failure(status).or(Some("ended".to_owned())));
            }
            if is_ready {
                return Ok(None);
            }
            tokio::time::sleep(READY_POLL_INTERVAL).await;
        }
    }
}
