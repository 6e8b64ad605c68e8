//! Accepts as many connections as leave the database its file descriptors.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpSocket, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore},
};
use tokio_stream::{Stream, StreamExt};
use tonic::transport::server::{Connected, TcpConnectInfo, TcpIncoming};

/// The descriptors that are asked for. Many systems start a process with 1,024.
const DESCRIPTORS: u64 = 1 << 16;
/// Connections that wait to be accepted, as when every worker comes back after a restart.
const BACKLOG: u32 = 4096;
/// Finds a peer that vanished before HTTP/2 and its own pings began.
const KEEP_ALIVE: Duration = Duration::from_secs(60);

/// The connections to `listener`. Those beyond the limit are closed at once, and try again.
pub(super) fn accept(
    listener: std::net::TcpListener,
) -> io::Result<impl Stream<Item = io::Result<Connection>>> {
    let descriptors = rlimit::increase_nofile_limit(DESCRIPTORS)?.min(DESCRIPTORS) as usize;
    let limit = descriptors - descriptors / 4;
    let (places, mut refused) = (Arc::new(Semaphore::new(limit)), 0_u64);
    let socket = TcpSocket::from_std_stream(std::os::fd::OwnedFd::from(listener).into());
    // `serve_with_incoming` ignores the builder's TCP options.
    let incoming = TcpIncoming::from(socket.listen(BACKLOG)?)
        .with_nodelay(Some(true))
        .with_keepalive(Some(KEEP_ALIVE));
    Ok(incoming.filter_map(move |stream| match Arc::clone(&places).try_acquire_owned() {
        Ok(place) => Some(stream.map(|stream| Connection { stream, _place: place })),
        Err(_) => {
            refused += 1;
            if refused.is_power_of_two() {
                tracing::warn!(refused, "all {limit} connections are in use; see `ulimit -Hn`");
            }
            None
        }
    }))
}

/// A stream that counts against the limit until it is dropped.
pub(super) struct Connection {
    stream: TcpStream,
    _place: OwnedSemaphorePermit,
}

impl Connected for Connection {
    type ConnectInfo = TcpConnectInfo;

    fn connect_info(&self) -> TcpConnectInfo {
        self.stream.connect_info()
    }
}

type Polled<T> = Poll<io::Result<T>>;

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buf: &mut ReadBuf) -> Polled<()> {
        Pin::new(&mut self.stream).poll_read(cx, buf)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, buf: &[u8]) -> Polled<usize> {
        Pin::new(&mut self.stream).poll_write(cx, buf)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        bufs: &[IoSlice],
    ) -> Polled<usize> {
        Pin::new(&mut self.stream).poll_write_vectored(cx, bufs)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Polled<()> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Polled<()> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
