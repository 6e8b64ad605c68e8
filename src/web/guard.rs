//! Who gets an answer, and what a browser may do with it.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{ConnectInfo, Request, State},
    http::{HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{App, error::ApiError, listener::Socket};
use crate::rpc::{Denied, Remote, Right};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

impl App {
    /// Fails unless `request` has `right`.
    pub(super) fn require(&self, request: &Request, right: Right) -> Result<(), Denied> {
        let token = request.headers().get(header::AUTHORIZATION).map(HeaderValue::as_bytes);
        self.access.identify(remote(request)?, token)?.require(right)
    }

    /// Fails unless `request` may have any answer. The page is no exception, since it would ask for
    /// a token and send that the same way.
    fn admit(&self, request: &Request) -> Result<(), ApiError> {
        self.access.require_protection(remote(request)?)?;
        if self.is_private && !is_for_this_machine(request) {
            let advice = "with no tokens, this server answers only to localhost or its address";
            return Err(ApiError::new(StatusCode::FORBIDDEN, advice));
        }
        Ok(())
    }
}

fn remote(request: &Request) -> Result<&Remote, Denied> {
    match request.extensions().get() {
        Some(ConnectInfo(Socket::Client(remote))) => Ok(remote),
        _ => Err(Denied::Unknown),
    }
}

/// Wraps the routes that read.
pub(super) async fn readers(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    app.require(&request, Right::Read)?;
    Ok(next.run(request).await)
}

/// Wraps the routes that write. They take only JSON, which another site's page cannot send
/// without a permission that is never given.
pub(super) async fn submitters(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    app.require(&request, Right::Submit)?;
    Ok(next.run(request).await)
}

/// Wraps every route.
pub(super) async fn everyone(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Response {
    app.requests.inc();
    let is_probe = request.uri().path() == "/healthz";
    let mut response = match if is_probe { Ok(()) } else { app.admit(&request) } {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Any site can point its own name at the loopback address, and its page could then call us as its
/// own server. The name that it used gives it away. Browsers always send one.
fn is_for_this_machine(request: &Request) -> bool {
    let named =
        request.headers().get(header::HOST).map(|host| Authority::try_from(host.as_bytes()));
    request.uri().authority().cloned().map(Ok).or(named).is_none_or(|authority| {
        authority.is_ok_and(|authority| {
            let host = authority.host().trim_matches(['[', ']']);
            host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok()
        })
    })
}
