//! Bearer tokens, and what each allows.
//!
//! No message here ever quotes a line of a token file, since any word of it may be a token.

use std::{collections::HashMap, fmt, fs::File, io::Read, path::Path, str::FromStr, sync::Arc};

use ring::digest::{SHA256, digest};
use tonic::metadata::AsciiMetadataValue;

use super::check_name;

const MAX_TOKEN_BYTES: usize = 1024;
/// A token with fewer characters draws a warning.
const SAFE_LENGTH: usize = 16;

/// The most bytes in a file of tokens, certificates or a key. A system's whole bundle of
/// authorities takes about a twentieth of this.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// The contents of a file of tokens, certificates or a key, or why it cannot be one.
pub(crate) fn read_secret(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(count) if count as u64 <= MAX_FILE_BYTES => Ok(bytes),
        Ok(_) => Err(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)),
        Err(cause) => Err(cause.to_string()),
    }
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Admin,
    Worker,
    Submitter,
    Reader,
}

impl Role {
    const ALL: [Self; 4] = [Self::Admin, Self::Worker, Self::Submitter, Self::Reader];

    fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(word))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Admin => "admin",
            Self::Worker => "worker",
            Self::Submitter => "submitter",
            Self::Reader => "reader",
        }
    }
}

/// Who has made a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Caller {
    role: Role,
    /// The name of its token, if that has one.
    pub name: Option<Arc<str>>,
}

impl Caller {
    /// Whoever calls a server that has no tokens.
    pub(super) const ANYONE: Self = Self { role: Role::Admin, name: None };

    pub fn require(&self, right: Right) -> Result<(), Denied> {
        let needed = match (self.role, right) {
            (Role::Admin, _)
            | (Role::Worker, Right::Work)
            | (Role::Submitter, Right::Read | Right::Submit)
            | (Role::Reader, Right::Read) => return Ok(()),
            (_, Right::Read) => Role::Reader,
            (_, Right::Submit) => Role::Submitter,
            (_, Right::Work) => Role::Worker,
            (_, Right::Admin) => Role::Admin,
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
    #[error("{0}")]
    Forbidden(String),
}

impl From<Denied> for tonic::Status {
    fn from(denied: Denied) -> Self {
        match denied {
            Denied::Unknown => Self::unauthenticated(denied.to_string()),
            Denied::Forbidden(cause) => Self::permission_denied(cause),
        }
    }
}

/// Tokens are looked up by their digests, so the time that takes tells nothing of any token.
type Digest = [u64; 4];

fn digest_of(token: &[u8]) -> Digest {
    bytemuck::pod_read_unaligned(digest(&SHA256, token).as_ref())
}

struct Grant {
    token: String,
    caller: Caller,
}

impl Grant {
    fn read(words: &[&str]) -> Result<Self, String> {
        const FORM: &str = "write TOKEN, ROLE TOKEN or ROLE NAME TOKEN, where ROLE is admin, \
                            worker, submitter or reader";
        let (role, name, token) = match *words {
            [token] => (Some(Role::Admin), None, token),
            [role, token] => (Role::named(role), None, token),
            [role, name, token] => (Role::named(role), Some(name), token),
            _ => return Err(FORM.to_owned()),
        };
        let role = role.filter(|_| Role::named(token).is_none()).ok_or(FORM)?;
        if token.len() > MAX_TOKEN_BYTES || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("a token is up to {MAX_TOKEN_BYTES} printable ASCII characters"));
        }
        let name = name.map(check_name).transpose().map_err(|fault| fault.0)?.map(Arc::from);
        Ok(Self { token: token.to_owned(), caller: Caller { role, name } })
    }
}

/// The contents of a token file: at least one token.
#[derive(Clone)]
pub(crate) struct Tokens {
    grants: Arc<[Grant]>,
    callers: Arc<HashMap<Digest, Caller>>,
}

impl Tokens {
    /// One new token with all rights.
    pub fn random() -> Self {
        let bytes = ring::rand::generate::<[u8; 16]>(&ring::rand::SystemRandom::new());
        let number = u128::from_le_bytes(bytes.expect("the system has random numbers").expose());
        format!("{number:032x}").parse().expect("it is a token")
    }

    /// The holder of the token in an `Authorization` header.
    pub(super) fn identify(&self, header: &[u8]) -> Option<Caller> {
        let (scheme, token) = header.split_at_checked("Bearer ".len())?;
        let caller = self.callers.get(&digest_of(token.trim_ascii()))?;
        scheme.eq_ignore_ascii_case(b"Bearer ").then(|| caller.clone())
    }

    /// The header that a client sends: the only token, or else the first with all rights.
    pub(super) fn header(&self) -> Option<AsciiMetadataValue> {
        let grant = self
            .grants
            .iter()
            .find(|one| self.grants.len() == 1 || one.caller.role == Role::Admin)?;
        let mut header = AsciiMetadataValue::try_from(format!("Bearer {}", grant.token)).ok()?;
        header.set_sensitive(true);
        Some(header)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.grants.iter().filter_map(|grant| grant.caller.name.as_deref())
    }

    pub(super) fn is_any_short(&self) -> bool {
        self.grants.iter().any(|grant| grant.token.len() < SAFE_LENGTH)
    }
}

impl FromStr for Tokens {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut grants, mut callers) = (Vec::new(), HashMap::new());
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            let words = Vec::from_iter(line.split_whitespace().take_while(|w| !w.starts_with('#')));
            if words.is_empty() {
                continue;
            }
            let grant = Grant::read(&words).map_err(|fault| format!("line {number}: {fault}"))?;
            if callers.insert(digest_of(grant.token.as_bytes()), grant.caller.clone()).is_some() {
                return Err(format!("line {number}: an earlier line has the same token"));
            }
            grants.push(grant);
        }
        if grants.is_empty() {
            Err("it holds no token".to_owned())
        } else {
            Ok(Self { grants: grants.into(), callers: callers.into() })
        }
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tokens", self.grants.len())
    }
}
