//! Where a coordinator is.

use std::{
    fmt, io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    str::FromStr,
};

use tonic::codegen::http::uri::{Authority, Uri};

/// A host and a port, read from `host:port`, `http://host:port` or `https://host[:port]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    authority: Authority,
    is_encrypted: Option<bool>,
}

impl Address {
    /// Where a coordinator listens, and where it is looked for, unless the user says otherwise.
    pub const DEFAULT: &str = "127.0.0.1:7464";

    /// The address by which this machine reaches its own listener at `socket`.
    pub fn of_listener(mut socket: SocketAddr) -> Self {
        match socket {
            _ if !socket.ip().is_unspecified() => {}
            SocketAddr::V4(_) => socket.set_ip(Ipv4Addr::LOCALHOST.into()),
            SocketAddr::V6(_) => socket.set_ip(Ipv6Addr::LOCALHOST.into()),
        }
        socket.to_string().parse().expect("a socket address is a host and a port")
    }

    /// The sockets that the host's name stands for. It may block.
    pub fn resolve(&self) -> io::Result<Vec<SocketAddr>> {
        Ok(self.to_string().to_socket_addrs()?.collect())
    }

    /// Whether it leads to this machine's loopback and nowhere else. It may block.
    pub fn is_loopback(&self) -> bool {
        let is_here = |socket: &SocketAddr| {
            socket.ip().to_canonical().is_loopback() || socket.ip().is_unspecified()
        };
        self.resolve().is_ok_and(|sockets| sockets.iter().all(is_here))
    }

    /// What its scheme says, if it was given with one.
    pub(super) fn is_encrypted(&self) -> Option<bool> {
        self.is_encrypted
    }

    pub(super) fn uri(&self, is_encrypted: bool) -> Uri {
        let scheme = if is_encrypted { "https" } else { "http" };
        format!("{scheme}://{self}").parse().expect("it was read from a URI")
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (is_encrypted, rest) = match text.split_once("://") {
            None => (None, text),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (Some(false), rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (Some(true), rest),
            Some(_) => return Err("the schemes are http:// and https://"),
        };
        let is_plain = |uri: &Uri| {
            let has_host = uri.host().is_some_and(|host| !host.is_empty()) && !rest.contains('@');
            has_host && uri.path() == "/" && uri.query().is_none()
        };
        let uri = format!("http://{rest}").parse().ok().filter(is_plain);
        let authority = uri.and_then(|uri| uri.into_parts().authority).and_then(|authority| {
            match is_encrypted == Some(true) && authority == authority.host() {
                true => format!("{authority}:443").parse().ok(),
                false => authority.port().is_some().then_some(authority),
            }
        });
        let authority = authority.ok_or("give a host and a port, such as 127.0.0.1:7464")?;
        Ok(Self { authority, is_encrypted })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.authority.as_str())
    }
}
