//! The flags for tokens and TLS, of servers and of their clients.

use std::{env, path::PathBuf};

use anyhow::Result;
use clap::{ValueHint, builder::BoolishValueParser};

#[cfg(feature = "cluster")]
use crate::rpc::ServerAccess;
use crate::rpc::{
    AccessError, Address, Client, ClientAccess, Invitation, Tls, Tokens, read_secret,
};

const HEADING: &str = "Access";
/// It is no flag, since other users can read a process's arguments.
const TOKEN_VARIABLE: &str = "OUTFLANK_TOKEN";
const JOIN_VARIABLE: &str = "OUTFLANK_JOIN";
const ADDRESS_VARIABLE: &str = "OUTFLANK_COORDINATOR";

/// Who may call a server.
#[cfg(feature = "cluster")]
#[derive(clap::Args)]
pub struct ServerArgs {
    /// Let in only these tokens, one a line: `TOKEN`, or `ROLE [NAME] TOKEN` [default: OUTFLANK_TOKEN]
    ///
    /// The roles are admin, worker, submitter and reader. A token with no role has all rights.
    #[arg(long, value_name = "FILE", env = "OUTFLANK_TOKEN_FILE")]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    token_file: Option<PathBuf>,

    /// Also take calls in clear from other machines; with no token, give everyone all rights
    #[arg(long, env = "OUTFLANK_INSECURE", value_parser = BoolishValueParser::new())]
    #[arg(help_heading = HEADING)]
    insecure: bool,

    #[command(flatten)]
    identity: IdentityArgs,

    /// Let in only clients with a certificate from this authority (PEM)
    #[arg(long, value_name = "FILE", env = "OUTFLANK_TLS_CLIENT_CA", requires = "tls_cert")]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    tls_ca: Option<PathBuf>,
}

#[cfg(feature = "cluster")]
impl ServerArgs {
    pub fn load(&self) -> Result<ServerAccess> {
        let tls = self.identity.load(self.tls_ca.as_ref())?;
        Ok(ServerAccess::new(tokens(self.token_file.as_ref())?, tls, self.insecure))
    }
}

/// What a client shows a coordinator, and whom it trusts.
#[derive(clap::Args)]
pub struct ClientArgs {
    /// Take the address and the token from this output of `outflank invite` [default: OUTFLANK_JOIN]
    ///
    /// Other users of a machine can read a command's arguments, so there use the variable.
    // It is parsed later, because clap would quote a value that it refuses.
    #[arg(long, value_name = "INVITATION", help_heading = HEADING)]
    join: Option<String>,

    /// The file with the token for the coordinator [default: OUTFLANK_TOKEN]
    #[arg(long, value_name = "FILE", env = "OUTFLANK_TOKEN_FILE")]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    token_file: Option<PathBuf>,

    /// Use TLS, and trust this authority (PEM) [default for https://: the system's]
    #[arg(long, value_name = "FILE", env = "OUTFLANK_TLS_CA")]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    tls_ca: Option<PathBuf>,

    /// Allow clear text: to another machine with no token, or with a token to an http:// address
    #[arg(long, env = "OUTFLANK_INSECURE", value_parser = BoolishValueParser::new())]
    #[arg(help_heading = HEADING)]
    insecure: bool,

    #[command(flatten)]
    identity: IdentityArgs,
}

impl ClientArgs {
    /// Whether `--join` itself was given.
    pub fn joins(&self) -> bool {
        self.join.is_some()
    }

    /// The coordinator that is named by `flag`, or else an invitation, or else the variable.
    pub fn coordinator(&self, flag: Option<&Address>) -> Result<Option<Address>> {
        let named = flag.cloned().or(self.invitation()?.map(|invitation| invitation.address));
        let fault = |fault| AccessError::Setting(format!("{ADDRESS_VARIABLE}: {fault}"));
        Ok(match (named, env::var(ADDRESS_VARIABLE)) {
            (None, Ok(text)) => Some(text.parse().map_err(fault)?),
            (named, _) => named,
        })
    }

    fn invitation(&self) -> Result<Option<Invitation>, AccessError> {
        let source = if self.joins() { "--join" } else { JOIN_VARIABLE };
        let text = self.join.clone().or_else(|| env::var(JOIN_VARIABLE).ok());
        let invitation = text.map(|text| text.parse()).transpose();
        invitation.map_err(|fault| AccessError::Setting(format!("{source}: {fault}")))
    }

    /// A client of the coordinator at `address`. It must be made inside a Tokio runtime.
    pub fn client(&self, address: &Address) -> Result<Client> {
        let tls = self.identity.load(self.tls_ca.as_ref())?;
        let tokens = match self.invitation()? {
            Some(invitation) => Some(invitation.tokens()),
            None => tokens(self.token_file.as_ref())?,
        };
        let access = ClientAccess::new(tokens.as_ref(), tls, self.insecure)?;
        Ok(Client::with_access(address, &access)?)
    }
}

#[derive(clap::Args)]
struct IdentityArgs {
    /// Use TLS, and show this certificate chain (PEM)
    #[arg(long, value_name = "FILE", env = "OUTFLANK_TLS_CERT", requires = "tls_key")]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    tls_cert: Option<PathBuf>,

    /// The private key of --tls-cert (PEM)
    #[arg(long, value_name = "FILE", env = "OUTFLANK_TLS_KEY", requires = "tls_cert")]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    tls_key: Option<PathBuf>,
}

impl IdentityArgs {
    fn load(&self, authority: Option<&PathBuf>) -> Result<Tls, AccessError> {
        let identity = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        Tls::load(identity, authority.map(PathBuf::as_path))
    }
}

/// The tokens of `file`, or else of the variable. An empty one is an error, not an open door.
pub fn tokens(file: Option<&PathBuf>) -> Result<Option<Tokens>, AccessError> {
    let (source, text) = match (file, env::var_os(TOKEN_VARIABLE)) {
        (Some(path), _) => (
            format!("the token file {}", path.display()),
            read_secret(path).and_then(|bytes| {
                String::from_utf8(bytes).map_err(|_| "it is not UTF-8 text".to_owned())
            }),
        ),
        (None, Some(text)) => (TOKEN_VARIABLE.to_owned(), Ok(text.to_string_lossy().into_owned())),
        (None, None) => return Ok(None),
    };
    let tokens = text.and_then(|text| text.parse());
    tokens.map(Some).map_err(|cause| AccessError::Setting(format!("{source}: {cause}")))
}
