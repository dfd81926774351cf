//! The HTTP server, on a thread and a runtime of its own.

use super::bridge::Bridge;
use super::line::Line;
use super::{api, guard};
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Router, middleware};
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use tokio::sync::oneshot;

const MOST_BODY_BYTES: usize = 256 * 1024;

/// A file of the page: its path, its type and its text.
macro_rules! page_file {
    ($name:literal, $type:literal) => {
        (
            concat!("/", $name),
            concat!($type, "; charset=utf-8"),
            include_str!(concat!("page/", $name)),
        )
    };
}

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    page_file!("style.css", "text/css"),
    page_file!("icon.svg", "image/svg+xml"),
    page_file!("api.js", "text/javascript"),
    page_file!("dom.js", "text/javascript"),
    page_file!("faults.js", "text/javascript"),
    page_file!("functions.js", "text/javascript"),
    page_file!("list.js", "text/javascript"),
    page_file!("main.js", "text/javascript"),
    page_file!("map.js", "text/javascript"),
    page_file!("selection.js", "text/javascript"),
    page_file!("timeline.js", "text/javascript"),
    page_file!("values.js", "text/javascript"),
    page_file!("why.js", "text/javascript"),
];

/// Dropping it closes the port and every connection.
pub(super) struct Server {
    pub address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(port: u16, bridge: Arc<Bridge>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let (stop, stopped) = oneshot::channel();
        let (started, outcome) = std::sync::mpsc::channel();
        // The runtime lives and dies on that thread, as the caller may be inside another one.
        let thread = thread::Builder::new().name("gai-inspect".into()).spawn(move || {
            let serve = || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
                runtime.block_on(async {
                    let listener = tokio::net::TcpListener::from_std(listener)?;
                    tokio::spawn(
                        axum::serve(listener, routes(address.port(), bridge)).into_future(),
                    );
                    let _ = started.send(Ok(()));
                    let _ = stopped.await;
                    Ok(())
                })
            };
            if let Err(error) = serve() {
                let _ = started.send(Err::<(), io::Error>(error));
            }
        })?;
        outcome.recv().map_err(io::Error::other)??;
        Ok(Self { address, running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn routes(port: u16, bridge: Arc<Bridge>) -> Router {
    let page = FILES.iter().fold(Router::new(), |page, &(path, content_type, text)| {
        page.route(path, get(move || async move { ([(CONTENT_TYPE, content_type)], text) }))
    });
    page.nest("/api", api::routes().with_state(Arc::new(Line::new(bridge))))
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(middleware::from_fn_with_state(port, guard::guard))
}
