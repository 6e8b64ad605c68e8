//! The limited connections of a port, in the form that the HTTP server takes.

use std::io;

use axum::extract::connect_info::Connected;
use axum_server::{AddrListener, Address};
use tokio::sync::Mutex;
use tokio_stream::StreamExt;

use crate::{
    rpc::Remote,
    server::{Connection, Incoming},
};

pub(super) struct Listener {
    pub incoming: Mutex<Incoming>,
}

/// The server picks its kind of listener by the type of its addresses.
#[derive(Clone)]
pub(super) enum Socket {
    Own,
    Client(Remote),
}

impl Address for Socket {
    type Stream = Connection;
    type Listener = Listener;
}

impl AddrListener<Connection, Socket> for Listener {
    async fn bind_to(_: Socket) -> io::Result<Self> {
        Err(io::Error::other("a port must be bound by the rules of access"))
    }

    async fn accept_stream(&self) -> io::Result<(Connection, Socket)> {
        let next = self.incoming.lock().await.next().await.ok_or(io::ErrorKind::NotConnected)?;
        let client = Socket::Client(next.remote);
        Ok((next, client))
    }

    fn get_local_addr(&self) -> io::Result<Socket> {
        Ok(Socket::Own)
    }
}

/// Each request is told where it came from.
impl Connected<Self> for Socket {
    fn connect_info(socket: Self) -> Self {
        socket
    }
}
