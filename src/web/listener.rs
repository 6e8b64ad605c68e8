//! The limited connections of a port, in the form that the HTTP server takes.

use std::{io, net::SocketAddr};

use axum_server::{AddrListener, Address};
use tokio::sync::Mutex;
use tokio_stream::StreamExt;

use crate::server::{Connection, Incoming};

pub(super) struct Listener {
    pub socket: SocketAddr,
    pub incoming: Mutex<Incoming>,
}

/// The server picks its kind of listener by the type of its addresses.
#[derive(Clone)]
pub(super) struct Socket(SocketAddr);

impl Address for Socket {
    type Stream = Connection;
    type Listener = Listener;
}

impl AddrListener<Connection, Socket> for Listener {
    async fn bind_to(Socket(socket): Socket) -> io::Result<Self> {
        Err(io::Error::other(format!("{socket} must be bound by the rules of access")))
    }

    async fn accept_stream(&self) -> io::Result<(Connection, Socket)> {
        let next = self.incoming.lock().await.next().await;
        Ok((next.ok_or(io::ErrorKind::NotConnected)?, Socket(self.socket)))
    }

    fn get_local_addr(&self) -> io::Result<Socket> {
        Ok(Socket(self.socket))
    }
}
