//! Where a coordinator is.

use std::{
    fmt, io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    str::FromStr,
};

use tonic::transport::Uri;

/// A host and a port, read from `host:port` or `http://host:port`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address(Uri);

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

    pub(super) fn uri(&self) -> Uri {
        self.0.clone()
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        if !scheme.eq_ignore_ascii_case("http") {
            return Err("the only scheme is http://, since connections are not encrypted");
        }
        let is_plain = |uri: &Uri| {
            let has_host = uri.host().is_some_and(|host| !host.is_empty()) && !rest.contains('@');
            has_host && uri.port().is_some() && uri.path() == "/" && uri.query().is_none()
        };
        let uri = format!("http://{rest}").parse().ok().filter(is_plain);
        uri.map(Self).ok_or("give a host and a port, such as 127.0.0.1:7464")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.authority().map_or("", |authority| authority.as_str()))
    }
}
