//! Who may call a server, and where it may listen.

use std::{
    net::{SocketAddr, TcpListener},
    path::Path,
    sync::{Arc, Mutex},
};

use tokio::net::TcpStream;

use super::{
    AccessError, Caller, Denied, InviteError, Tls, Tokens, invitees::Invitees, keyring::Keyring,
    local_user, rights::TokenRole,
};
use crate::rpc::Address;

const UNPOISONED: &str = "nothing panics under this lock";

/// The other end of a connection that a server has accepted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Remote {
    pub socket: SocketAddr,
    pub(super) is_encrypted: bool,
    /// Whether it is on this machine, and belongs to the user who runs the server.
    pub(super) is_owner: bool,
}

impl Remote {
    pub fn of(stream: &TcpStream, is_encrypted: bool) -> std::io::Result<Self> {
        let socket = stream.peer_addr()?;
        let is_owner = is_loopback(&socket) && local_user::is_own_client(stream);
        Ok(Self { socket, is_encrypted, is_owner })
    }
}

fn is_loopback(socket: &SocketAddr) -> bool {
    socket.ip().to_canonical().is_loopback()
}

/// The rules of a server. By default it stays on loopback, where only its own user may write.
#[derive(Clone, Default)]
pub(crate) struct ServerAccess {
    keyring: Arc<Keyring>,
    /// Whether it was started with tokens, so that every caller needs one.
    has_tokens: bool,
    invitees: Arc<Mutex<Option<Invitees>>>,
    tls: Tls,
    is_insecure: bool,
}

impl ServerAccess {
    /// With `is_insecure` it takes calls in clear from anywhere, and if it has no tokens, every
    /// caller has all rights.
    pub fn new(tokens: Option<Tokens>, tls: Tls, is_insecure: bool) -> Self {
        if tokens.as_ref().is_some_and(Tokens::is_any_short) {
            tracing::warn!(
                "a token is short enough to guess; make one with `openssl rand -hex 16`"
            );
        }
        let keyring = Keyring::default();
        tokens
            .iter()
            .flat_map(|tokens| &*tokens.grants)
            .for_each(|grant| keyring.set(grant, false));
        let (keyring, invitees) = (Arc::new(keyring), Arc::default());
        Self { keyring, has_tokens: tokens.is_some(), invitees, tls, is_insecure }
    }

    /// Lets in those who were invited to the database in `folder`, whose write lock the caller
    /// holds, and keeps new invitations there.
    pub fn keep_invitations_in(&self, folder: &Path) -> Result<(), AccessError> {
        *self.invitees.lock().expect(UNPOISONED) = Some(Invitees::load(folder, &self.keyring)?);
        Ok(())
    }

    /// A token for `name`, which works at once. It blocks.
    pub fn invite(&self, name: &str, role: TokenRole) -> Result<String, InviteError> {
        self.change_invitees(|invitees| invitees.invite(name, role, &self.keyring))
    }

    /// Refuses the token that `name` was invited with from its next call on. It blocks.
    pub fn withdraw(&self, name: &str) -> Result<(), InviteError> {
        self.change_invitees(|invitees| invitees.withdraw(name, &self.keyring))
    }

    fn change_invitees<T>(
        &self,
        change: impl FnOnce(&mut Invitees) -> Result<T, InviteError>,
    ) -> Result<T, InviteError> {
        let none = || InviteError::Refused("this port takes no invitations".to_owned());
        change(self.invitees.lock().expect(UNPOISONED).as_mut().ok_or_else(none)?)
    }

    /// A non-blocking listener at `address`, which the user gave with `flag`, if that is allowed.
    pub fn bind(&self, address: &Address, flag: &'static str) -> Result<TcpListener, AccessError> {
        let failed = |cause| AccessError::Listen { address: address.clone(), flag, cause };
        if address.is_encrypted() == Some(!self.has_certificate()) {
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
            () if sockets.iter().all(is_loopback) => {}
            () if self.has_tokens && (self.has_certificate() || !self.is_insecure) => {}
            () if self.has_tokens => tracing::warn!(
                "{address} also takes calls in clear, whose tokens anyone on the network can read"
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
        self.has_tokens
    }

    pub fn has_certificate(&self) -> bool {
        !self.tls.is_empty()
    }

    /// Whether a browser on another machine, which cannot know the server by a token, is served.
    pub fn serves_distant_browsers(&self) -> bool {
        self.has_certificate() || self.is_insecure
    }

    /// Whether any token has a name.
    pub fn has_names(&self) -> bool {
        self.keyring.has_names()
    }

    /// Whether `name` belongs to a token.
    pub fn is_taken(&self, name: &str) -> bool {
        self.keyring.is_taken(name)
    }

    /// Fails if `remote` should have used TLS. It may then ask only whether the server is alive.
    pub fn require_protection(&self, remote: &Remote) -> Result<(), Denied> {
        match () {
            () if remote.is_encrypted => Ok(()),
            () if self.has_certificate() => Err(Denied::NotTls),
            () if self.is_insecure || is_loopback(&remote.socket) => Ok(()),
            () => Err(Denied::InClear),
        }
    }

    /// Who has sent a request from `remote` with this `Authorization` header.
    pub fn identify(&self, remote: &Remote, header: Option<&[u8]>) -> Result<Caller, Denied> {
        self.require_protection(remote)?;
        let role = match header.and_then(|header| self.keyring.caller(header)) {
            Some(holder) => return holder,
            None if self.has_tokens => return Err(Denied::Unknown),
            None if self.is_insecure || remote.is_owner => TokenRole::Admin,
            None if is_loopback(&remote.socket) => TokenRole::OtherUser,
            None => return Err(Denied::Unknown),
        };
        Ok(Caller { role, name: None, is_invited: false })
    }

    /// TLS for the clients that begin with a handshake.
    pub fn tls(&self) -> Arc<rustls::ServerConfig> {
        self.tls.for_server(Arc::clone(&self.keyring))
    }
}
