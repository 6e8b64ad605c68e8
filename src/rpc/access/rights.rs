//! What each caller may do.

use std::sync::Arc;

/// What a call needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Right {
    /// See results, jobs, status and metrics.
    Read,
    /// Create, pause, resume and cancel jobs.
    Submit,
    /// Take units and store proofs.
    Work,
    /// Anything else.
    Admin,
}

/// What the holder of a token is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenRole {
    Admin,
    Worker,
    Submitter,
    Reader,
    /// Another user of the machine of a server that has no tokens. No token has this role.
    OtherUser,
}

impl TokenRole {
    const ALL: [Self; 4] = [Self::Admin, Self::Worker, Self::Submitter, Self::Reader];

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(word))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Worker => "worker",
            Self::Submitter => "submitter",
            Self::Reader | Self::OtherUser => "reader",
        }
    }
}

/// Who has made a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Caller {
    pub(super) role: TokenRole,
    /// The name of its token, if that has one.
    pub name: Option<Arc<str>>,
    /// Whether that token is an invitation's.
    pub is_invited: bool,
}

impl Caller {
    pub fn require(&self, right: Right) -> Result<(), Denied> {
        let needed = match (self.role, right) {
            (TokenRole::Admin, _)
            | (TokenRole::Worker, Right::Work)
            | (TokenRole::Submitter, Right::Read | Right::Submit)
            | (TokenRole::Reader | TokenRole::OtherUser, Right::Read) => return Ok(()),
            (TokenRole::OtherUser, _) => return Err(Denied::OtherUser),
            (_, Right::Read) => TokenRole::Reader,
            (_, Right::Submit) => TokenRole::Submitter,
            (_, Right::Work) => TokenRole::Worker,
            (_, Right::Admin) => TokenRole::Admin,
        };
        let (held, needed) = (self.role.name(), needed.name());
        Err(Denied::Forbidden(format!("this needs the role {needed}, and the token has {held}")))
    }
}

/// Why a call is refused.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Denied {
    #[error("the token is missing or wrong; give one with --token-file or OUTFLANK_TOKEN")]
    Unknown,
    #[error(
        "only the user who runs this server may do that, and others may read; to share it, use tokens"
    )]
    OtherUser,
    #[error(
        "this server takes nothing in clear from other machines. Outflank encrypts by itself with a \
         token, if both ends are of one release. For a browser, start the server with --tls-cert, \
         or use an SSH tunnel. --insecure on the server allows clear text"
    )]
    InClear,
    #[error("this server has a certificate, and takes only TLS: write https://, or give --tls-ca")]
    NotTls,
    #[error("this invitation has been withdrawn; ask for a new one")]
    Withdrawn,
    #[error("{0}")]
    Forbidden(String),
}

impl From<Denied> for tonic::Status {
    fn from(denied: Denied) -> Self {
        match denied {
            Denied::Unknown => Self::unauthenticated(denied.to_string()),
            _ => Self::permission_denied(denied.to_string()),
        }
    }
}
