//! Which user of this machine is at the other end of a loopback connection.
//!
//! Linux says who owns a socket through `sock_diag(7)`. That needs no secret and no help from the
//! client, so it holds for a browser too. Wherever the kernel does not say, nobody is taken for the
//! user who runs this process.

use std::{io, net::SocketAddr};

use bytemuck::{Pod, Zeroable};
use tokio::net::TcpStream;

const AF_INET: u8 = 2;
const AF_INET6: u8 = 10;
const AF_NETLINK: i32 = 16;
const IPPROTO_TCP: u8 = 6;
const NETLINK_SOCK_DIAG: i32 = 4;
const NLM_F_REQUEST: u16 = 1;
const SOCK_DIAG_BY_FAMILY: u16 = 20;
const NO_COOKIE: [u32; 2] = [u32::MAX; 2];
/// `TCP_ESTABLISHED`, and the two states of a client that has finished sending.
const CONNECTED: [u8; 3] = [1, 4, 5];
const LISTENING: u8 = 10;

/// `struct nlmsghdr`
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    length: u32,
    kind: u16,
    flags: u16,
    sequence_and_port: [u32; 2],
}

/// `struct inet_diag_sockid`. Each pair has the socket's own end first, in network order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SocketId {
    ports: [[u8; 2]; 2],
    hosts: [[u8; 16]; 2],
    interface: u32,
    cookie: [u32; 2],
}

/// A header and `struct inet_diag_req_v2`
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Request {
    header: Header,
    family: u8,
    protocol: u8,
    extensions: [u8; 2],
    states: u32,
    id: SocketId,
}

/// A header and `struct inet_diag_msg`
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Reply {
    header: Header,
    family: u8,
    state: u8,
    timer: [u8; 2],
    id: SocketId,
    expiry_and_queues: [u32; 3],
    uid: u32,
    inode: u32,
}

/// Whether the client of the accepted `stream` belongs to the user who runs this process.
pub(super) fn is_own_client(stream: &TcpStream) -> bool {
    let ask = || {
        let (client, is_own) = describe(stream.peer_addr()?, stream.local_addr()?)?;
        // A socket that its process has closed has no inode, and reads as root's. And once our end
        // has been reset, another socket may have taken the client's port.
        stream.peer_addr()?;
        io::Result::Ok(is_own && CONNECTED.contains(&client.state) && client.inode != 0)
    };
    ask().unwrap_or(false)
}

/// Whether another user is known to listen at `socket`.
pub(super) fn is_foreign_listener(socket: SocketAddr) -> bool {
    describe(socket, SocketAddr::new(socket.ip(), 0))
        .is_ok_and(|(found, is_own)| found.state == LISTENING && !is_own)
}

/// The socket at `near` that is connected to `far`, or else listens, and whether its uid is ours.
#[cfg(unix)]
fn describe(near: SocketAddr, far: SocketAddr) -> io::Result<(Reply, bool)> {
    use std::{
        fs::File,
        io::{Read, Write},
        net::IpAddr,
        os::{fd::OwnedFd, unix::fs::MetadataExt},
    };

    use socket2::{Socket, Type};

    if !cfg!(target_os = "linux") {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let host = |end: SocketAddr| match end.ip().to_canonical() {
        IpAddr::V4(host) => bytemuck::cast([host.octets(), [0; 4], [0; 4], [0; 4]]),
        IpAddr::V6(host) => host.octets(),
    };
    let (ports, hosts) = ([near, far].map(|end| end.port().to_be_bytes()), [near, far].map(host));
    let length = size_of::<Request>() as u32;
    let request = Request {
        header: Header {
            length,
            kind: SOCK_DIAG_BY_FAMILY,
            flags: NLM_F_REQUEST,
            ..Header::zeroed()
        },
        family: if near.ip().to_canonical().is_ipv4() { AF_INET } else { AF_INET6 },
        protocol: IPPROTO_TCP,
        extensions: [0; 2],
        states: u32::MAX,
        id: SocketId { ports, hosts, interface: 0, cookie: NO_COOKIE },
    };
    // The kernel has replied by the time that the write returns. Only it, or a process with
    // CAP_NET_ADMIN, can send to such a socket.
    let kernel = Socket::new(AF_NETLINK.into(), Type::DGRAM, Some(NETLINK_SOCK_DIAG.into()))?;
    kernel.set_nonblocking(true)?;
    let (mut kernel, mut reply) = (File::from(OwnedFd::from(kernel)), Reply::zeroed());
    kernel.write_all(bytemuck::bytes_of(&request))?;
    kernel.read_exact(bytemuck::bytes_of_mut(&mut reply))?;
    match reply.header.kind {
        SOCK_DIAG_BY_FAMILY => Ok((reply, reply.uid == kernel.metadata()?.uid())),
        _ => Err(io::ErrorKind::NotFound.into()),
    }
}

#[cfg(not(unix))]
fn describe(_: SocketAddr, _: SocketAddr) -> io::Result<(Reply, bool)> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn our_own_client_is_known_only_while_its_process_holds_it() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let socket = listener.local_addr().unwrap();
    assert!(matches!(describe(socket, SocketAddr::new(socket.ip(), 0)), Ok((_, true))));
    let client = std::net::TcpStream::connect(socket).unwrap();
    let accepted = listener.accept().await.unwrap().0;
    assert!(is_own_client(&accepted));
    client.shutdown(std::net::Shutdown::Write).unwrap();
    assert!(is_own_client(&accepted));
    drop(client);
    // A child that another test is starting holds a copy of the socket until it runs its program.
    let is_forgotten = (0..1000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        !is_own_client(&accepted)
    });
    assert!(is_forgotten);
}
