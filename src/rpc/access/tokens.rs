//! Files of bearer tokens.
//!
//! No message here ever quotes a line of a token file, since any word of it may be a token.

use std::{collections::HashSet, fmt, fs::File, io::Read, path::Path, str::FromStr, sync::Arc};

use tonic::metadata::AsciiMetadataValue;

use super::{AccessError, Caller, rights::TokenRole, token_identity::TokenIdentity};
use crate::rpc::check_name;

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

/// 32 hexadecimal digits that nobody can guess.
pub(super) fn random_token() -> String {
    let bytes = ring::rand::generate::<[u8; 16]>(&ring::rand::SystemRandom::new());
    format!("{:032x}", u128::from_le_bytes(bytes.expect("the system has random numbers").expose()))
}

/// A token, and who its holder is.
pub(super) struct Grant {
    pub token: String,
    pub caller: Caller,
}

impl Grant {
    pub fn read(words: &[&str]) -> Result<Self, String> {
        const FORM: &str = "write TOKEN, ROLE TOKEN or ROLE NAME TOKEN, where ROLE is admin, \
                            worker, submitter or reader";
        let (role, name, token) = match *words {
            [token] => (Some(TokenRole::Admin), None, token),
            [role, token] => (TokenRole::named(role), None, token),
            [role, name, token] => (TokenRole::named(role), Some(name), token),
            _ => return Err(FORM.to_owned()),
        };
        let role = role.filter(|_| TokenRole::named(token).is_none()).ok_or(FORM)?;
        if token.len() > MAX_TOKEN_BYTES || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("a token is up to {MAX_TOKEN_BYTES} printable ASCII characters"));
        }
        let name = name.map(check_name).transpose().map_err(|fault| fault.0)?.map(Arc::from);
        Ok(Self { token: token.to_owned(), caller: Caller { role, name, is_invited: false } })
    }

    pub fn identity(&self) -> TokenIdentity {
        TokenIdentity::of(self.token.as_bytes())
    }

    pub fn header(&self) -> AsciiMetadataValue {
        let header = AsciiMetadataValue::try_from(format!("Bearer {}", self.token));
        let mut header = header.expect("a token is printable ASCII");
        header.set_sensitive(true);
        header
    }
}

/// The contents of a token file: at least one token.
#[derive(Clone)]
pub(crate) struct Tokens {
    pub(super) grants: Arc<[Grant]>,
}

impl Tokens {
    /// One new token with all rights.
    pub fn random() -> Self {
        random_token().parse().expect("it is a token")
    }

    /// What a client sends: the only token, or else the first with all rights.
    pub(super) fn of_client(&self) -> Result<&Grant, AccessError> {
        let is_meant = |one: &&Grant| self.grants.len() == 1 || one.caller.role == TokenRole::Admin;
        let fault = "there are several tokens and none is an admin's; give only the one to use";
        self.grants.iter().find(is_meant).ok_or_else(|| AccessError::Setting(fault.to_owned()))
    }

    pub(super) fn is_any_short(&self) -> bool {
        self.grants.iter().any(|grant| grant.token.len() < SAFE_LENGTH)
    }
}

impl FromStr for Tokens {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut grants, mut seen) = (Vec::new(), HashSet::new());
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            let words = Vec::from_iter(line.split_whitespace().take_while(|w| !w.starts_with('#')));
            if words.is_empty() {
                continue;
            }
            let grant = Grant::read(&words).map_err(|fault| format!("line {number}: {fault}"))?;
            if !seen.insert(grant.token.clone()) {
                return Err(format!("line {number}: an earlier line has the same token"));
            }
            grants.push(grant);
        }
        if grants.is_empty() {
            Err("it holds no token".to_owned())
        } else {
            Ok(Self { grants: grants.into() })
        }
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tokens", self.grants.len())
    }
}
