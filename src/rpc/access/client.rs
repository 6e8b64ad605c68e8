//! What a client shows a server, and how it protects that.

use std::error::Error;

use tonic::{
    Request, Status, metadata::AsciiMetadataValue, service::Interceptor, transport::Endpoint,
};

use super::{AccessError, Tls, Tokens, local_user, tls, token_identity::TokenIdentity};
use crate::rpc::Address;

/// What a client shows and trusts. By default, nothing.
#[derive(Clone, Default)]
pub(crate) struct ClientAccess {
    pub(in crate::rpc) bearer: Bearer,
    identity: Option<TokenIdentity>,
    tls: Tls,
    is_insecure: bool,
}

/// How a client knows its server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::rpc) enum Protection {
    /// It does not, and nothing is encrypted.
    None,
    /// By the identity of the token.
    Token,
    /// By a certificate from an authority.
    Authority,
}

impl ClientAccess {
    /// With `is_insecure` it may do without TLS: if it has no token, or the address says `http://`.
    pub fn new(tokens: Option<&Tokens>, tls: Tls, is_insecure: bool) -> Result<Self, AccessError> {
        let grant = tokens.map(Tokens::of_client).transpose()?;
        let bearer = Bearer(grant.map(|grant| grant.header()));
        Ok(Self { bearer, identity: grant.map(|grant| grant.identity()), tls, is_insecure })
    }

    /// What a server shows to the holder of its token.
    pub fn server_identity(&self) -> Option<&TokenIdentity> {
        self.identity.as_ref()
    }

    /// The way to `address`, if there is one that is safe or that the user has agreed to.
    pub(in crate::rpc) fn endpoint(
        &self,
        address: &Address,
    ) -> Result<(Endpoint, Protection), AccessError> {
        let is_plain_asked = address.is_encrypted() == Some(false);
        let (config, protection) = match &self.identity {
            _ if is_plain_asked && !self.tls.is_empty() => {
                let fault =
                    format!("http://{address} is not encrypted; with --tls-… write https://");
                return Err(AccessError::Setting(fault));
            }
            _ if address.is_encrypted() == Some(true) || !self.tls.is_empty() => {
                (self.tls.for_client(), Protection::Authority)
            }
            Some(identity) if !(is_plain_asked && self.is_insecure) => {
                (tls::trusting(identity), Protection::Token)
            }
            _ => return self.plain_endpoint(address).map(|plain| (plain, Protection::None)),
        };
        let endpoint = Endpoint::from(address.uri(true)).tls_config(config).map_err(|error| {
            let cause = error.source().map(ToString::to_string).unwrap_or_default();
            AccessError::Setting(format!("cannot set up TLS for {address}: {cause}"))
        })?;
        Ok((endpoint, protection))
    }

    fn plain_endpoint(&self, address: &Address) -> Result<Endpoint, AccessError> {
        if !self.is_insecure {
            if !address.is_loopback() {
                return Err(AccessError::Setting(format!(
                    "{address} is not on this machine's loopback, so it needs a token: give \
                     --token-file or OUTFLANK_TOKEN, or --insecure (OUTFLANK_INSECURE=1) to trust \
                     the network"
                )));
            }
            if address.resolve().into_iter().flatten().any(local_user::is_foreign_listener) {
                tracing::warn!("the server at {address} is another user's, and so are its answers");
            }
        }
        Ok(Endpoint::from(address.uri(false)))
    }
}

/// Puts the token, if there is one, on each request.
#[derive(Clone, Default)]
pub(in crate::rpc) struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}
