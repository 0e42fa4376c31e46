//! Starts the engine and the HTTP server, and stops them in order.

use std::error::Error;
use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::time::Duration;

use actix_web::web::Data;
use actix_web::{App, HttpServer};
use tokio::sync::watch;
use weir_engine::Engine;

use crate::config::{Config, Serving};
use crate::http::{self, Site};
use crate::{logging, memory, private_files};

const MAX_WORKERS: usize = 8;
/// Longer than proxies and HTTP clients keep an idle connection, or a request could meet its closing.
const KEEP_ALIVE: Duration = Duration::from_secs(120);
/// What a reader has not taken counts against the memory for records.
#[cfg(target_os = "linux")]
const STALLED_READER_TIMEOUT: Duration = Duration::from_secs(45);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

pub fn run(mut config: Config) -> Result<(), Box<dyn Error>> {
    logging::start(config.log_format);
    memory::start_releasing_memory()?;
    let listener = TcpListener::bind(&config.serving.listen).map_err(|error| {
        format!("can't listen on {}: {error}. Choose another address with --listen.", config.serving.listen)
    })?;
    drop_stalled_readers(&listener)?;
    private_files::restrict_access(&config.engine)?;
    config.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    if config.serving.public_url.is_none() {
        config.engine.public_url = own_url(&listener, &config.serving)?;
    }
    let (engine, runtime) = Engine::start(config.engine, memory::runtime_builder())?;
    let served = actix_web::rt::System::new().block_on(serve(Data::new(engine), listener, config.serving));
    runtime.shutdown_timeout(Duration::from_secs(1));
    tracing::info!("stopped");
    served
}

async fn serve(engine: Data<Engine>, listener: TcpListener, serving: Serving) -> Result<(), Box<dyn Error>> {
    let url = format!("{}/", own_url(&listener, &serving)?);
    let public_url = serving.public_url.as_ref().map_or(url.clone(), |url| format!("{url}/"));
    let next_step = match (engine.accounts.needs_setup().await?, serving.prints_setup_link) {
        // In the fragment, the token reaches no proxy.
        (true, true) => {
            format!(
                "Set the administrator's password: {public_url}setup#{}",
                engine.accounts.new_setup_token().await?
            )
        }
        (true, false) => {
            "To set the administrator's password, get a link from `weir recover-admin`.".to_owned()
        }
        (false, _) => format!("Sign in: {public_url}"),
    };
    let (stop, stopping) = watch::channel(false);
    let site = Data::new(Site::new(&serving, stopping)?);
    let asked_to_stop = stop_request()?;
    let shared = engine.clone();
    let server = HttpServer::new(move || {
        actix_web::rt::spawn(memory::run_heap_collection());
        App::new()
            .app_data(shared.clone())
            .app_data(site.clone())
            .wrap(http::default_headers())
            .configure(|app| http::mount(app, &site))
    })
    .workers(std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS))
    // Otherwise a read goes on after its caller has left.
    .h1_allow_half_closed(false)
    .tcp_nodelay(true)
    .keep_alive(KEEP_ALIVE)
    .shutdown_timeout(SHUTDOWN_TIMEOUT.as_secs())
    .shutdown_signal(async move {
        asked_to_stop.await;
        tracing::info!("stopping");
        stop.send_replace(true);
    });
    let server = match serving.tls {
        Some(tls) => server.listen_rustls_0_23(listener, tls),
        None => server.listen(listener),
    }?
    .run();
    let _ = writeln!(std::io::stdout(), "Weir is listening on {url}\n{next_step}");
    let served = server.await;
    engine.stop().await;
    Ok(served?)
}

/// Each connection inherits it, and is closed once its peer has taken nothing of what is sent for so long.
#[cfg(target_os = "linux")]
fn drop_stalled_readers(listener: &TcpListener) -> std::io::Result<()> {
    Ok(rustix::net::sockopt::set_tcp_user_timeout(listener, STALLED_READER_TIMEOUT.as_millis() as u32)?)
}

#[cfg(not(target_os = "linux"))]
fn drop_stalled_readers(_: &TcpListener) -> std::io::Result<()> {
    Ok(())
}

fn own_url(listener: &TcpListener, serving: &Serving) -> std::io::Result<String> {
    let scheme = if serving.tls.is_some() { "https" } else { "http" };
    Ok(format!("{scheme}://{}{}", reachable(listener.local_addr()?), serving.base_path))
}

/// `0.0.0.0` is not an address that a browser opens.
fn reachable(bound: SocketAddr) -> SocketAddr {
    if bound.ip().is_unspecified() {
        SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), bound.port())
    } else {
        bound
    }
}

#[cfg(unix)]
fn stop_request() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_request() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
