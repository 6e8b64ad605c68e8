//! Accepts as many connections as leave the database its file descriptors, and closes idle ones.
//!
//! Every client of ours speaks first. So a connection reaches its server only once it has sent
//! something, and until then it gives way to a newer one when the port is full.

use std::{
    collections::VecDeque,
    io::{self, IoSlice},
    pin::Pin,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpSocket, TcpStream},
    sync::mpsc,
    task::JoinHandle,
    time::{Instant, Sleep, sleep, timeout},
};
use tokio_stream::{StreamExt, wrappers::UnboundedReceiverStream};
use tonic::transport::server::{Connected, TcpConnectInfo, TcpIncoming};

use crate::store::Share;

/// Connections that wait to be accepted, as when every worker comes back after a restart.
const BACKLOG: u32 = 4096;
/// The wait after a failure to accept, which is likely to fail again at once.
const PAUSE: Duration = Duration::from_millis(50);

/// The connections of a port. The limit on their number bounds the queue.
pub(crate) type Incoming = UnboundedReceiverStream<Connection>;

/// The limits on one kind of connection.
#[derive(Clone, Copy)]
pub(crate) struct ConnectionLimits {
    share: Share,
    /// How many are open, on all ports of the process.
    open: fn() -> &'static AtomicUsize,
    /// The longest wait for the first byte, for a TLS handshake, and for the head of a request.
    pub greeting: Duration,
    /// The longest time in which no byte moves either way.
    pub idle: Duration,
}

static GRPC_CONNECTIONS: AtomicUsize = AtomicUsize::new(0);
static HTTP_CONNECTIONS: AtomicUsize = AtomicUsize::new(0);

impl ConnectionLimits {
    /// A live client is never idle for so long, because it answers the server's pings.
    pub const GRPC: Self = Self {
        share: Share::GrpcConnections,
        open: || &GRPC_CONNECTIONS,
        greeting: Duration::from_secs(10),
        idle: Duration::from_secs(60),
    };
    pub const HTTP: Self =
        Self { share: Share::HttpConnections, open: || &HTTP_CONNECTIONS, ..Self::GRPC };

    /// Accepts from `listener` until the result is dropped.
    pub fn accept(self, listener: std::net::TcpListener) -> io::Result<Incoming> {
        let socket = TcpSocket::from_std_stream(std::os::fd::OwnedFd::from(listener).into());
        let streams = TcpIncoming::from(socket.listen(BACKLOG)?).with_nodelay(Some(true));
        let (sender, receiver) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            tokio::select! {
                () = sender.closed() => {}
                () = self.admit(streams, &sender) => {}
            }
        });
        Ok(receiver.into())
    }

    fn is_full(self) -> bool {
        (self.open)().load(Relaxed) >= self.share.limit()
    }

    async fn admit(self, mut streams: TcpIncoming, server: &mpsc::UnboundedSender<Connection>) {
        let (mut silent, mut refused) = (VecDeque::<JoinHandle<()>>::new(), 0_u64);
        while let Some(stream) = streams.next().await {
            let Ok(stream) = stream else {
                sleep(PAUSE).await;
                continue;
            };
            while silent.front().is_some_and(JoinHandle::is_finished) {
                silent.pop_front();
            }
            while self.is_full()
                && let Some(oldest) = silent.pop_front()
            {
                oldest.abort();
                let _ = oldest.await;
            }
            if self.is_full() {
                refused += 1;
                if refused.is_power_of_two() {
                    let (share, limit) = (self.share, self.share.limit());
                    tracing::warn!(refused, "all {limit} {share} are in use; see `ulimit -Hn`");
                }
                continue;
            }
            let (connection, server) = (Connection::new(stream, self), server.clone());
            silent.push_back(tokio::spawn(async move {
                if let Ok(Ok(1)) = timeout(self.greeting, connection.stream.peek(&mut [0])).await {
                    let _ = server.send(connection);
                }
            }));
        }
    }
}

/// A stream that counts against the limit until it is dropped, and fails once it is idle.
pub(crate) struct Connection {
    stream: TcpStream,
    limits: ConnectionLimits,
    deadline: Pin<Box<Sleep>>,
}

type Polled<T> = Poll<io::Result<T>>;

impl Connection {
    fn new(stream: TcpStream, limits: ConnectionLimits) -> Self {
        (limits.open)().fetch_add(1, Relaxed);
        Self { stream, limits, deadline: Box::pin(sleep(limits.idle)) }
    }

    /// Passes on what a read or a write gave, unless it must wait and the deadline has passed.
    fn timed<T>(&mut self, cx: &mut Context, polled: Polled<T>) -> Polled<T> {
        if polled.is_ready() {
            self.deadline.as_mut().reset(Instant::now() + self.limits.idle);
            return polled;
        }
        ready!(self.deadline.as_mut().poll(cx));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        (self.limits.open)().fetch_sub(1, Relaxed);
    }
}

impl Connected for Connection {
    type ConnectInfo = TcpConnectInfo;

    fn connect_info(&self) -> TcpConnectInfo {
        self.stream.connect_info()
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buf: &mut ReadBuf) -> Polled<()> {
        let polled = Pin::new(&mut self.stream).poll_read(cx, buf);
        self.timed(cx, polled)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, buf: &[u8]) -> Polled<usize> {
        let polled = Pin::new(&mut self.stream).poll_write(cx, buf);
        self.timed(cx, polled)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        bufs: &[IoSlice],
    ) -> Polled<usize> {
        let polled = Pin::new(&mut self.stream).poll_write_vectored(cx, bufs);
        self.timed(cx, polled)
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

#[tokio::test]
async fn a_connection_is_closed_if_it_never_speaks_or_falls_silent() {
    use std::io::{Read, Write};

    let (moment, age) = (Duration::from_millis(20), Duration::from_secs(3600));
    for (greeting, idle, words) in [(moment, age, ""), (age, moment, "a")] {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let limits = ConnectionLimits { greeting, idle, ..ConnectionLimits::HTTP };
        let mut incoming = limits.accept(listener).unwrap();
        let mut client = std::net::TcpStream::connect(address).unwrap();
        client.write_all(words.as_bytes()).unwrap();
        if !words.is_empty() {
            let (mut connection, mut byte) = (incoming.next().await.unwrap(), [0]);
            for expected in [Ok(()), Err(io::ErrorKind::TimedOut)] {
                let read = std::future::poll_fn(|cx| {
                    Pin::new(&mut connection).poll_read(cx, &mut ReadBuf::new(&mut byte))
                });
                assert_eq!(read.await.map_err(|error| error.kind()), expected);
            }
        }
        let end = tokio::task::spawn_blocking(move || client.read(&mut [0]).unwrap());
        assert_eq!(end.await.unwrap(), 0);
    }
}
