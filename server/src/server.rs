//! Starts and stops the HTTP server around an engine.

use forge::Forges;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Extension, Router};
use engine::{Engine, EngineParts, Mode};
use runner::{DataLock, Executor, LocalExecutor, ServerInfo};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{DefaultPredicate, NotForContentType, Predicate, SizeAbove};
use url::Url;

use crate::auth::{self, Auth};
use crate::cluster::{self, Cluster};
use crate::preview_proxy::LoopbackProxy;
use crate::{assets, mcp, pages, routes};

const USUAL_PORT: u16 = 3000;

#[derive(clap::Args, Clone, Default)]
pub(crate) struct Listen {
    /// The address to listen on [default: 127.0.0.1]
    #[arg(long)]
    host: Option<String>,
    /// 0 picks a free port [default: 3000, or a free one when that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// The address at which browsers reach the server, when it is behind a proxy or has a name
    #[arg(long, value_name = "URL", value_parser = parse_public_url)]
    public_url: Option<Url>,
    #[command(flatten)]
    cluster: Cluster,
}

fn parse_public_url(text: &str) -> Result<Url, &'static str> {
    let url =
        Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/");
    url.ok_or("give a scheme and a host with no path, such as https://sdlc.example.com")
}

impl Listen {
    pub fn on_any_port() -> Self {
        Self { port: Some(0), ..Self::default() }
    }

    async fn bind(&self) -> Result<TcpListener> {
        let (host, port) = (self.host.as_deref().unwrap_or("127.0.0.1"), self.port.unwrap_or(USUAL_PORT));
        match TcpListener::bind((host, port)).await {
            Err(error) if error.kind() == ErrorKind::AddrInUse && self.port.is_none() => {
                TcpListener::bind((host, 0)).await
            }
            bound => bound,
        }
        .with_context(|| {
            format!("Cannot listen on {host}, port {port}. Choose another with --host or --port")
        })
    }
}

pub(crate) struct Server {
    pub info: ServerInfo,
    engine: Engine,
    listening: JoinHandle<std::io::Result<()>>,
}

impl Server {
    pub async fn start(lock: DataLock, mode: Mode, listen: &Listen) -> Result<Self> {
        let listener = listen.bind().await?;
        let bound = listener.local_addr()?;
        let ip = if bound.ip().is_unspecified() { IpAddr::V4(Ipv4Addr::LOCALHOST) } else { bound.ip() };
        let url = format!("http://{}", SocketAddr::new(ip, bound.port()));
        crate::logging::start(&lock.dir);
        let shutdown = CancellationToken::new();
        let (executor, worker_routes) = match &listen.cluster.temporal {
            Some(address) => {
                cluster::connect(&lock, address, listen.cluster.worker_timeout, shutdown.clone()).await?
            }
            None => {
                (Arc::new(LocalExecutor::new(&lock).await?) as Arc<dyn Executor>, cluster::refuse_workers())
            }
        };
        let forges = match mode {
            Mode::Schedule => Forges::from_environment()?,
            // A mistake in the forge's variables must not keep a command from reading or cancelling.
            Mode::RecordOnly | Mode::MergeOnly => Forges::from_environment().unwrap_or_default(),
        };
        if mode == Mode::Schedule {
            tracing::info!("sdlc {} starts at {url}", env!("CARGO_PKG_VERSION"));
        }
        let public =
            listen.public_url.as_ref().map_or_else(|| url.clone(), |url| url.origin().ascii_serialization());
        let engine = Engine::open(EngineParts {
            data: lock,
            mode,
            public_url: public.clone(),
            executor,
            forges,
            preview_proxy: Arc::new(LoopbackProxy),
            shutdown,
        })
        .await?;
        engine.run_tools.serve_at(format!("{url}{}", mcp::PATH));

        let sign_in_url = format!("{public}/sign-in?key={}", engine.sign_in.key());
        let auth = Arc::new(Auth {
            sign_in: engine.sign_in.clone(),
            public_url: listen.public_url.clone(),
            bound_name: listen.host.clone(),
            is_loopback: bound.ip().is_loopback(),
        });
        // A bare router would be copied whole for each connection.
        let router = router(&engine, auth, worker_routes, bound).into_make_service();
        let listening = tokio::spawn(async move {
            axum::serve(listener.tap_io(|socket| drop(socket.set_nodelay(true))), router).await
        });
        Ok(Self { info: ServerInfo { url, pid: std::process::id(), sign_in_url }, engine, listening })
    }

    pub async fn stop(self) {
        self.engine.shut_down().await;
        self.listening.abort();
    }
}

/// Everything is behind the sign-in unless it is listed in `open`, and everything is behind the Host check.
fn router(engine: &Engine, auth: Arc<Auth>, worker_routes: Router, address: SocketAddr) -> Router {
    let services = engine.services.clone();
    // A release's wasm is compressed at build time, and a debug build's would take seconds.
    let is_worth_compressing = DefaultPredicate::new()
        .and(SizeAbove::new(1024))
        .and(NotForContentType::const_new("application/wasm"));
    let open = Router::new().route("/sign-in", get(auth::sign_in)).with_state(auth.clone());
    // These check the token of a run or a worker themselves.
    let open = open.merge(mcp::router(engine.run_tools.clone())).merge(worker_routes);
    routes::router()
        .merge(pages::router(services.clone(), address))
        .merge(assets::dashboard())
        .fallback(routes::not_found)
        .method_not_allowed_fallback(routes::wrong_method)
        .layer(Extension(services))
        .layer(from_fn_with_state(auth.clone(), auth::require_caller))
        .merge(open.merge(assets::public()).route("/health", get(routes::health)))
        .layer(from_fn_with_state(auth, auth::require_own_origin))
        .layer(
            CompressionLayer::new().quality(CompressionLevel::Precise(4)).compress_when(is_worth_compressing),
        )
}
