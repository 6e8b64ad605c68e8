//! What lies between a client and its coordinator: a slow link, a dead one, or a listener.

use std::sync::{Arc, Mutex};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy},
    net::{TcpListener, TcpStream},
};

use super::*;
use crate::rpc::{ClientAccess, RpcError, Tls};

const TOKEN: &str = "a-token-that-must-stay-secret";

fn access(tokens: &str) -> ServerAccess {
    ServerAccess::new(tokens.parse().ok(), Tls::default(), false)
}

fn client(address: &Address) -> Client {
    let access = ClientAccess::new(TOKEN.parse().ok().as_ref(), Tls::default(), false).unwrap();
    Client::with_access(address, &access).unwrap()
}

/// A way to `target` that waits for `pause` after each 16 KiB that clients send, and all that they
/// have sent.
async fn relay(target: &Address, pause: Duration) -> (Address, Arc<Mutex<Vec<u8>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = Address::of_listener(listener.local_addr().unwrap());
    let (target, log) = (target.to_string(), Arc::<Mutex<Vec<u8>>>::default());
    let sent = Arc::clone(&log);
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (mut from_client, mut to_client) = client.into_split();
            let (mut from_server, mut to_server) =
                TcpStream::connect(&target).await.unwrap().into_split();
            tokio::spawn(async move { copy(&mut from_server, &mut to_client).await });
            let log = Arc::clone(&log);
            tokio::spawn(async move {
                let mut bytes = [0; 16 << 10];
                while let Ok(count @ 1..) = from_client.read(&mut bytes).await {
                    log.lock().unwrap().extend(&bytes[..count]);
                    to_server.write_all(&bytes[..count]).await?;
                    tokio::time::sleep(pause.mul_f64(count as f64 / bytes.len() as f64)).await;
                }
                io::Result::Ok(())
            });
        }
    });
    (address, sent)
}

#[tokio::test]
async fn a_token_alone_encrypts_and_only_a_server_that_knows_it_gets_a_call() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start_with(&directory, access(TOKEN));
    let (watched, sent) = relay(&address, Duration::ZERO).await;
    client(&watched).submit(&submission("a-name-in-the-job", 1)).await.unwrap();
    let sent = sent.lock().unwrap().clone();
    assert!(sent[0] == 0x16 && !String::from_utf8_lossy(&sent).contains("a-name-in-the-job"));

    for tokens in ["", "worker the-token-of-a-worker"] {
        let directory = tempfile::tempdir().unwrap();
        let (address, _guard) = start_with(&directory, access(tokens));
        let refusal = client(&address).status().await.unwrap_err();
        assert!(matches!(&refusal, RpcError::Tls { cause, .. } if cause.contains("does not know")));
    }
}

/// The name that a client asks for is no secret, so anybody can make a certificate for it.
#[tokio::test]
async fn a_certificate_with_the_right_name_and_another_key_is_refused() {
    let own = ClientAccess::new(TOKEN.parse().ok().as_ref(), Tls::default(), false).unwrap();
    let name = own.server_identity().unwrap().name.clone();
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap();
    let mut subject = rcgen::CertificateParams::new([name.clone()]).unwrap();
    subject.distinguished_name.push(rcgen::DnType::CommonName, name);
    let chain = vec![subject.self_signed(&key).unwrap().into()];
    #[allow(deprecated, reason = "it is the provider that the program uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, key.serialize_der().try_into().unwrap());
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = client(&Address::of_listener(listener.local_addr().unwrap()));
    let pose = async { acceptor.accept(listener.accept().await?.0).await };
    let (posed, refusal) = tokio::join!(pose, client.status());
    assert!(posed.is_err() && refusal.unwrap_err().to_string().contains("cannot prove"));
}

#[tokio::test]
async fn an_upload_may_outlast_the_timeout_as_long_as_it_moves() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start(&directory);
    let (timeout, pause) = (Duration::from_secs(3), Duration::from_millis(25));
    let (slow, sent) = relay(&address, pause).await;
    let job = submission("slow", 80_000);
    assert_eq!(Client::new(&slow).with_timeout(timeout).submit(&job).await.unwrap(), 1);
    let pauses = sent.lock().unwrap().len() as u32 >> 14;
    assert!(pause * pauses > timeout, "{pauses}");
}

#[tokio::test]
async fn an_upload_that_does_not_move_is_given_up() {
    let deaf = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = Client::new(&Address::of_listener(deaf.local_addr().unwrap()));
    let client = client.with_timeout(Duration::from_millis(50));
    let failure = client.submit(&submission("stuck", 1)).await.unwrap_err();
    assert!(failure.is_transient() && failure.to_string().contains("no progress"), "{failure}");
}
