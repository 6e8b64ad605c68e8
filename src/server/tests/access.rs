//! Rights and identities.

use super::*;
use crate::rpc::{ClientAccess, RpcError, Tls};

const TOKENS: &str = "all\nreader r\nsubmitter s\nworker w\nworker alice a\nworker bob b";

fn start_guarded(directory: &tempfile::TempDir) -> (Address, DropGuard) {
    start_with(directory, ServerAccess::new(TOKENS.parse().ok(), Tls::default(), false))
}

fn client(address: &Address, token: &str) -> Client {
    let access = ClientAccess::new(token.parse().ok().as_ref(), Tls::default(), false).unwrap();
    Client::with_access(address, &access).unwrap()
}

#[tokio::test]
async fn each_call_needs_its_role_and_with_no_token_nothing_is_read_or_written() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start_guarded(&directory);
    let (admin, position) = (client(&address, "all"), Position::start(Size::Four));
    let job = admin.submit(&submission("first", 1)).await.unwrap();
    let unit = admin.clone().exchange(call("admin", 1, Vec::new())).await.unwrap().units[0];
    let (read, submit) = (["jobs", "results", "status", "query"], ["submit", "set_state"]);
    for (token, expected) in [
        ("", vec![]),
        ("al", vec![]),
        ("alll", vec![]),
        ("r", read.to_vec()),
        ("s", [&read[..], &submit].concat()),
        ("w", vec!["exchange"]),
        ("all", [&read[..], &submit, &["exchange"]].concat()),
    ] {
        let client = client(&address, token);
        let outcomes = [
            ("jobs", client.jobs(0).await.err()),
            ("results", client.results(job, 0, false).await.err()),
            ("status", client.status().await.err()),
            ("query", client.query(&[position], false).await.err()),
            ("submit", client.submit(&submission("second", 1)).await.err()),
            ("set_state", client.set_state(job, JobState::Paused).await.err()),
            ("exchange", client.exchange(call("w", 1, vec![report(unit, -16, 12)])).await.err()),
        ];
        let allowed = outcomes.into_iter().filter_map(|(name, refusal)| match refusal {
            None => Some(name),
            Some(RpcError::Refused(cause) | RpcError::Tls { cause, .. })
                if cause.contains("token") =>
            {
                None
            }
            Some(other) => panic!("{name}: {other}"),
        });
        assert_eq!(Vec::from_iter(allowed), expected, "with the token {token:?}");
        if expected.is_empty() {
            let status = admin.status().await.unwrap();
            assert_eq!((status.workers.len(), status.jobs.len()), (1, 1));
            assert_eq!(status.jobs[0].job.state(), JobState::Running);
            let known = admin.query(&[unit.claim.position], false).await.unwrap();
            assert_eq!(known[0].bounds, Bounds::unknown(Size::Four));
        }
    }
}

#[tokio::test]
async fn a_worker_is_its_token_and_cannot_touch_the_session_or_the_lease_of_another() {
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start_guarded(&directory);
    let [admin, alice, bob, nameless] = ["all", "a", "b", "w"].map(|token| client(&address, token));
    admin.submit(&submission("", 1)).await.unwrap();
    let unit = alice.clone().exchange(call("x", 1, Vec::new())).await.unwrap().units[0];
    let shown = admin.status().await.unwrap().workers.remove(0).worker;
    assert_eq!(shown.name, "alice");

    let refusal = nameless.clone().exchange(call("alice", 1, Vec::new())).await.unwrap_err();
    assert!(refusal.to_string().contains("belongs to another token"), "{refusal}");
    for (client, session) in [(&bob, 1), (&bob, shown.session), (&nameless, shown.session)] {
        let mut goodbye = Call { is_leaving: true, ..call("x", u64::MAX, Vec::new()) };
        goodbye.worker.session = session;
        client.clone().exchange(goodbye).await.unwrap();
    }
    let further = Call { held: vec![(unit, u64::MAX)], ..call("alice", 1, Vec::new()) };
    assert_eq!(bob.exchange(further).await.unwrap().cancel, [unit.id]);
    let heartbeat = Call { held: vec![(unit, 1)], ..call("x", 2, Vec::new()) };
    assert_eq!(alice.exchange(heartbeat).await.unwrap(), Orders::default());

    let workers = admin.status().await.unwrap().workers.into_iter();
    let mut workers = Vec::from_iter(workers.map(|status| (status.worker.name, status.nodes)));
    workers.sort();
    assert_eq!(workers, [("alice".to_owned(), 1), ("bob".to_owned(), 0)]);
}

#[tokio::test]
async fn health_is_open_but_reflection_is_not_and_another_version_is_told_of_this_one() {
    use tonic_health::pb::{HealthCheckRequest, health_check_response, health_client};
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start_guarded(&directory);
    let endpoint = tonic::transport::Endpoint::try_from(format!("http://{address}")).unwrap();
    let channel = endpoint.connect().await.unwrap();
    for service in ["", "outflank.v1.Coordinator"].map(str::to_owned) {
        let mut health = health_client::HealthClient::new(channel.clone());
        let reply = health.check(HealthCheckRequest { service }).await.unwrap().into_inner();
        assert_eq!(reply.status(), health_check_response::ServingStatus::Serving);
    }
    for (path, code, words) in [
        (
            "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
            Code::Unauthenticated,
            "token",
        ),
        (
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
            Code::Unauthenticated,
            "token",
        ),
        ("/outflank.v2.Coordinator/GetStatus", Code::Unimplemented, "only outflank.v1"),
    ] {
        let mut raw = tonic::client::Grpc::new(channel.clone());
        raw.ready().await.unwrap();
        let codec = tonic_prost::ProstCodec::<(), ()>::default();
        let refusal = raw.unary(tonic::Request::new(()), path.parse().unwrap(), codec).await;
        let refusal = refusal.unwrap_err();
        assert!(refusal.code() == code && refusal.message().contains(words), "{path}: {refusal}");
    }
}

/// `Worker` was field 1 of the request in the workers' earlier protocol.
#[tokio::test]
async fn a_worker_of_another_version_is_told_so() {
    #[derive(prost::Message)]
    struct EarlierRequest {
        #[prost(message, optional, tag = "1")]
        worker: Option<wire::Worker>,
    }
    let directory = tempfile::tempdir().unwrap();
    let (address, _guard) = start(&directory);
    let endpoint = tonic::transport::Endpoint::try_from(format!("http://{address}")).unwrap();
    let mut raw = tonic::client::Grpc::new(endpoint.connect().await.unwrap());
    raw.ready().await.unwrap();
    let request = EarlierRequest { worker: Some(call("old", 1, Vec::new()).worker.into()) };
    let path = "/outflank.v1.Coordinator/Exchange".parse().unwrap();
    let codec = tonic_prost::ProstCodec::<_, ()>::default();
    let refusal = raw.unary(tonic::Request::new(request), path, codec).await.unwrap_err();
    assert!(refusal.code() == Code::Unimplemented && refusal.message().contains("versions"));
    assert_eq!(Client::new(&address).status().await.unwrap().workers, []);
}
