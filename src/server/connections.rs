//! Accepts as many connections as leave the database its file descriptors, and closes idle ones.
//!
//! Every client of ours speaks first. So a connection reaches its server only once it has sent
//! something, and if that begins a TLS handshake, once it has finished that. Until then it gives way
//! to a newer one when the port is full.

use std::{
    collections::VecDeque,
    io::{self, IoSlice},
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use prometheus_client::metrics::counter::Counter;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpSocket, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    task::JoinHandle,
    time::{Instant, Sleep, sleep, timeout},
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_stream::{StreamExt, wrappers::UnboundedReceiverStream};
use tokio_util::either::Either;
use tonic::transport::server::{Connected, TcpIncoming};

use crate::{
    rpc::{Remote, ServerAccess},
    store::Share,
};

/// Connections that wait to be accepted, as when every worker comes back after a restart.
const BACKLOG: u32 = 4096;
/// The wait after a failure to accept, which is likely to fail again at once.
const PAUSE: Duration = Duration::from_millis(50);
/// The most connections on one port that are in clear where that is not allowed. They can only ask
/// whether the server is alive, and last no longer than a greeting may.
const STRANGERS: usize = 64;
/// The first byte of a TLS handshake. No request of HTTP/1 or HTTP/2 begins with it.
const HANDSHAKE: u8 = 0x16;

/// The connections of a port. The limit on their number bounds the queue.
pub(crate) type Incoming = UnboundedReceiverStream<Connection>;

/// The limits on one kind of connection.
#[derive(Clone, Copy)]
pub(crate) struct ConnectionLimits {
    share: Share,
    /// How many are open, on all ports of the process.
    open: fn() -> &'static AtomicUsize,
    /// The longest wait for the first byte and a TLS handshake, and then for the head of a request.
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

    /// Accepts from `listener` until the result is dropped. It counts the TLS handshakes that fail
    /// in `denied`.
    pub fn accept(
        self,
        listener: std::net::TcpListener,
        access: &ServerAccess,
        denied: Counter,
    ) -> io::Result<Incoming> {
        let greeter = Greeter {
            tls: access.tls().into(),
            access: access.clone(),
            strangers: Arc::new(Semaphore::new(STRANGERS)),
            denied,
        };
        let socket = TcpSocket::from_std_stream(std::os::fd::OwnedFd::from(listener).into());
        let streams = TcpIncoming::from(socket.listen(BACKLOG)?).with_nodelay(Some(true));
        let (sender, receiver) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            tokio::select! {
                () = sender.closed() => {}
                () = self.admit(streams, greeter, &sender) => {}
            }
        });
        Ok(receiver.into())
    }

    fn is_full(self) -> bool {
        (self.open)().load(Relaxed) >= self.share.limit()
    }

    async fn admit(
        self,
        mut streams: TcpIncoming,
        greeter: Greeter,
        server: &mpsc::UnboundedSender<Connection>,
    ) {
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
            let (place, greeter, server) = (Place::new(self), greeter.clone(), server.clone());
            silent.push_back(tokio::spawn(async move {
                if let Ok(Ok(connection)) =
                    timeout(self.greeting, greeter.greet(stream, place)).await
                {
                    let _ = server.send(connection);
                }
            }));
        }
    }
}

/// One of the connections that the limit allows, until it is dropped.
struct Place(ConnectionLimits);

impl Place {
    fn new(limits: ConnectionLimits) -> Self {
        (limits.open)().fetch_add(1, Relaxed);
        Self(limits)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        (self.0.open)().fetch_sub(1, Relaxed);
    }
}

#[derive(Clone)]
struct Greeter {
    tls: TlsAcceptor,
    access: ServerAccess,
    strangers: Arc<Semaphore>,
    denied: Counter,
}

impl Greeter {
    /// Waits for the client to speak, and finds out who it is. Whether it may speak in clear is
    /// decided for each request, so that a refusal can say why.
    async fn greet(self, stream: TcpStream, place: Place) -> io::Result<Connection> {
        let mut first = [0];
        if stream.peek(&mut first).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let is_encrypted = first == [HANDSHAKE];
        let remote = Remote::of(&stream, is_encrypted)?;
        let stream = match is_encrypted {
            false => Either::Left(stream),
            true => {
                Either::Right(Box::new(self.tls.accept(stream).await.inspect_err(|cause| {
                    let count = self.denied.inc() + 1;
                    if count.is_power_of_two() {
                        let advice = "a TLS handshake failed, as it does with a wrong token";
                        tracing::warn!(peer = %remote.socket, count, %cause, "{advice}");
                    }
                })?))
            }
        };
        let is_stranger = self.access.require_protection(&remote).is_err();
        let stranger = is_stranger
            .then(|| self.strangers.try_acquire_owned())
            .transpose()
            .map_err(io::Error::other)?;
        let deadline = Box::pin(sleep(if is_stranger { place.0.greeting } else { place.0.idle }));
        Ok(Connection { stream, remote, deadline, place, stranger })
    }
}

/// A stream that counts against the limit until it is dropped, and fails once it is idle.
pub(crate) struct Connection {
    stream: Either<TcpStream, Box<TlsStream<TcpStream>>>,
    pub remote: Remote,
    place: Place,
    /// Its place among the [`STRANGERS`], if it is one.
    stranger: Option<OwnedSemaphorePermit>,
    deadline: Pin<Box<Sleep>>,
}

type Polled<T> = Poll<io::Result<T>>;

impl Connection {
    /// As [`limited`](Self::limited), for a read or a write, which puts the deadline off.
    fn timed<T>(&mut self, cx: &mut Context, polled: Polled<T>) -> Polled<T> {
        if self.stranger.is_some() && self.deadline.deadline() <= Instant::now() {
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        } else if polled.is_ready() && self.stranger.is_none() {
            self.deadline.as_mut().reset(Instant::now() + self.place.0.idle);
        }
        self.limited(cx, polled)
    }

    /// Passes on `polled`, unless it must wait and the deadline has passed.
    fn limited<T>(&mut self, cx: &mut Context, polled: Polled<T>) -> Polled<T> {
        if polled.is_ready() {
            return polled;
        }
        ready!(self.deadline.as_mut().poll(cx));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

impl Connected for Connection {
    type ConnectInfo = Remote;

    fn connect_info(&self) -> Remote {
        self.remote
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
        let polled = Pin::new(&mut self.stream).poll_flush(cx);
        self.limited(cx, polled)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Polled<()> {
        let polled = Pin::new(&mut self.stream).poll_shutdown(cx);
        self.limited(cx, polled)
    }
}

#[tokio::test]
async fn a_connection_is_closed_if_it_never_speaks_or_falls_silent() {
    use std::io::{Read, Write};

    let (moment, age) = (Duration::from_millis(20), Duration::from_secs(3600));
    for (greeting, idle, words) in [(moment, age, ""), (moment, age, "\x16"), (age, moment, "a")] {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let limits = ConnectionLimits { greeting, idle, ..ConnectionLimits::HTTP };
        let mut incoming =
            limits.accept(listener, &ServerAccess::default(), Counter::default()).unwrap();
        let mut client = std::net::TcpStream::connect(address).unwrap();
        client.write_all(words.as_bytes()).unwrap();
        if words == "a" {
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
