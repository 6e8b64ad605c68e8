//! Who may call a server, where it may listen, and what a client shows it.

use std::{
    net::{SocketAddr, TcpListener},
    sync::Arc,
};

use tonic::{
    Request, Status, metadata::AsciiMetadataValue, service::Interceptor, transport::ServerTlsConfig,
};

use super::{AccessError, Address, Caller, Denied, Right, Tls, Tokens};

/// The rules of a server. By default it is open to all who reach it, and stays on loopback.
#[derive(Clone, Default)]
pub(crate) struct ServerAccess {
    tokens: Option<Tokens>,
    tls: Tls,
    is_insecure: bool,
}

impl ServerAccess {
    /// With `is_insecure` it may listen anywhere even without tokens.
    pub fn new(tokens: Option<Tokens>, tls: Tls, is_insecure: bool) -> Self {
        if tokens.as_ref().is_some_and(Tokens::is_any_short) {
            tracing::warn!(
                "a token is short enough to guess; make one with `openssl rand -hex 16`"
            );
        }
        Self { tokens, tls, is_insecure }
    }

    /// A non-blocking listener at `address`, which the user gave with `flag`, if that is allowed.
    pub fn bind(&self, address: &Address, flag: &'static str) -> Result<TcpListener, AccessError> {
        let failed = |cause| AccessError::Listen { address: address.clone(), flag, cause };
        if address.is_encrypted() == Some(self.tls.is_empty()) {
            return Err(AccessError::Setting(format!(
                "{flag} takes https:// with --tls-cert and --tls-key, and http:// without them"
            )));
        }
        let sockets = address.resolve().map_err(failed)?;
        self.check_exposure(&sockets, address, flag)?;
        let listener = TcpListener::bind(&*sockets).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        Ok(listener)
    }

    pub(super) fn check_exposure(
        &self,
        sockets: &[SocketAddr],
        address: &Address,
        flag: &str,
    ) -> Result<(), AccessError> {
        match () {
            () if sockets.iter().all(|socket| socket.ip().to_canonical().is_loopback()) => {}
            () if self.has_tokens() && !self.tls.is_empty() => {}
            () if self.has_tokens() => tracing::warn!(
                "{address} is not encrypted, so whoever can watch the network can take its \
                 tokens; see --tls-cert"
            ),
            () if self.is_insecure => tracing::warn!(
                "{address} is open to the network with no token: whoever reaches it has all rights"
            ),
            () => {
                return Err(AccessError::Setting(format!(
                    "{flag} {address} can be reached from other machines, so it needs a token: \
                     give --token-file or OUTFLANK_TOKEN, or --insecure (OUTFLANK_INSECURE=1) to \
                     let in everyone who can connect"
                )));
            }
        }
        Ok(())
    }

    pub fn has_tokens(&self) -> bool {
        self.tokens.is_some()
    }

    /// The names that belong to tokens.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().flat_map(Tokens::names)
    }

    /// Who has sent a request with this `Authorization` header.
    pub fn identify(&self, header: Option<&[u8]>) -> Result<Caller, Denied> {
        let Some(tokens) = &self.tokens else { return Ok(Caller::ANYONE) };
        header.and_then(|header| tokens.identify(header)).ok_or(Denied::Unknown)
    }

    /// As [`identify`](Self::identify), if the caller has `right`.
    pub fn authorize(&self, header: Option<&[u8]>, right: Right) -> Result<Caller, Denied> {
        let caller = self.identify(header)?;
        caller.require(right).map(|()| caller)
    }

    /// TLS for an HTTP server, if it is to have any.
    pub fn tls(&self) -> Option<Arc<rustls::ServerConfig>> {
        self.tls.for_http_server()
    }

    /// TLS for a gRPC server, if it is to have any.
    pub fn grpc_tls(&self) -> Option<ServerTlsConfig> {
        self.tls.for_grpc_server()
    }
}

/// What a client shows and trusts. By default, nothing.
#[derive(Clone, Default)]
pub(crate) struct ClientAccess {
    pub(super) bearer: Bearer,
    pub(super) tls: Tls,
}

impl ClientAccess {
    pub fn new(tokens: Option<&Tokens>, tls: Tls) -> Result<Self, AccessError> {
        let header = tokens.map(|tokens| {
            tokens.header().ok_or(AccessError::Setting(
                "there are several tokens and none is an admin's; give only the one to use".into(),
            ))
        });
        Ok(Self { bearer: Bearer(header.transpose()?), tls })
    }
}

/// Puts the token, if there is one, on each request.
#[derive(Clone, Default)]
pub(super) struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}
