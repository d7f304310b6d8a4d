//! An HTTP server on loopback. It never touches the disk, and forwards each request to the thread that has the site.

use crate::prelude::*;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc;
use tokio::sync::oneshot;

/// Pages poll this address to learn whether they are still current.
pub const VERSION_ADDRESS: &str = "libdoc-version";

const HTML: &str = "text/html; charset=utf-8";

/// A request: an address, and the channel for the reply.
pub type FileRequest = (String, oneshot::Sender<Reply>);

pub enum Reply {
    Found(String),
    /// With the page to show, if there is one.
    Missing(Option<String>),
}

/// Listens in the background, and returns the port and the requests.
pub fn start(port: u16) -> Result<(u16, mpsc::Receiver<FileRequest>)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("port {port} cannot be used; choose another with --port, or 0 for any free one"))?;
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();
    let (requests, received) = mpsc::channel();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let app = axum::Router::new().fallback(respond).with_state(requests);
    std::thread::spawn(move || {
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, app).await })
    });
    Ok((port, received))
}

/// Guards against DNS rebinding, where the request names another host. Any port is allowed, since it may be forwarded.
fn is_own_host(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|own| name.eq_ignore_ascii_case(own))
}

async fn respond(State(requests): State<mpsc::Sender<FileRequest>>, request: Request) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    if !host.is_some_and(is_own_host) {
        return (StatusCode::FORBIDDEN, "libdoc answers only as localhost or 127.0.0.1.\n").into_response();
    } else if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response();
    }
    let mut address = percent_decode_str(request.uri().path().trim_start_matches('/')).decode_utf8_lossy().into_owned();
    if address.is_empty() || address.ends_with('/') {
        address.push_str("index.html");
    }
    let media_type = match address.rsplit('.').next() {
        Some("html") => HTML,
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    let (reply, answer) = oneshot::channel();
    let _ = requests.send((address, reply));
    let headers = |media_type: &'static str| {
        [
            (header::CONTENT_TYPE, media_type),
            (header::CACHE_CONTROL, "no-store"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ]
    };
    match answer.await {
        Ok(Reply::Found(content)) => (headers(media_type), content).into_response(),
        Ok(Reply::Missing(Some(page))) => (StatusCode::NOT_FOUND, headers(HTML), page).into_response(),
        _ => (StatusCode::NOT_FOUND, "The site has no such file.\n").into_response(),
    }
}
