use super::*;
use crate::rpc::Address;

const OWNER: Remote = Remote {
    socket: std::net::SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 1),
    is_encrypted: false,
    is_owner: true,
};

#[test]
fn a_token_file_is_read_as_editors_save_it_and_mistakes_are_refused() {
    let text = "\u{feff}# tokens\r\n\r\n  one \r\nWorker\tnode-7  two #note\rreader th#ree";
    let access = ServerAccess::new(Some(text.parse().unwrap()), Tls::default(), false);
    let ask = |header: &str, right| {
        let caller = access.identify(&OWNER, Some(header.as_bytes()))?;
        caller.require(right).map(|()| caller)
    };
    assert_eq!(ask("Bearer one", Right::Admin).unwrap().name, None);
    assert_eq!(ask("bearer two", Right::Work).unwrap().name.as_deref(), Some("node-7"));
    assert!(matches!(ask("Bearer th#ree", Right::Submit), Err(Denied::Forbidden(_))));
    for header in ["", "one", "Bearer ", "Digest one", "Bearer #note", "Bearer node-7"] {
        assert_eq!(ask(header, Right::Read), Err(Denied::Unknown), "{header}");
    }
    for text in ["", "#", "worker", "boss x", "worker a b c", "x\nreader x", "é", "worker \x07 x"]
    {
        assert!(text.parse::<Tokens>().is_err(), "{text}");
    }
    let workers = "worker a\nworker b".parse().ok();
    assert!(ClientAccess::new(workers.as_ref(), Tls::default(), false).is_err());
}

#[test]
fn only_loopback_is_served_with_neither_a_token_nor_consent() {
    let is_served = |text: &str, token: &str, is_insecure| {
        let access = ServerAccess::new(token.parse().ok(), Tls::default(), is_insecure);
        let address: Address = text.parse().unwrap();
        access.check_exposure(&address.resolve().unwrap(), &address, "--listen").is_ok()
    };
    for text in ["127.0.0.1:1", "127.9.9.9:1", "[::1]:1", "[::ffff:127.0.0.1]:1"] {
        assert!(is_served(text, "", false), "{text}");
    }
    for text in ["0.0.0.0:1", "[::]:1", "192.0.2.1:1"] {
        assert!(!is_served(text, "", false) && is_served(text, "x", false), "{text}");
        assert!(is_served(text, "", true), "{text}");
    }
}

#[test]
fn what_a_caller_may_do_follows_from_its_connection_and_its_token() {
    let other_user = Remote { is_owner: false, ..OWNER };
    let distant = Remote { socket: "192.0.2.1:1".parse().unwrap(), ..other_user };
    let encrypted = Remote { is_encrypted: true, ..distant };
    for (tokens, is_insecure, remote, header, expected) in [
        ("", false, OWNER, "", Ok(())),
        ("", false, other_user, "", Err(Denied::OtherUser)),
        ("", false, other_user, "Bearer x", Err(Denied::OtherUser)),
        ("", false, distant, "", Err(Denied::InClear)),
        ("", false, encrypted, "", Err(Denied::Unknown)),
        ("", true, distant, "", Ok(())),
        ("x", false, OWNER, "", Err(Denied::Unknown)),
        ("x", false, other_user, "Bearer x", Ok(())),
        ("x", false, distant, "Bearer x", Err(Denied::InClear)),
        ("x", false, encrypted, "Bearer x", Ok(())),
        ("x", true, distant, "Bearer x", Ok(())),
        ("x", true, distant, "", Err(Denied::Unknown)),
    ] {
        let access = ServerAccess::new(tokens.parse().ok(), Tls::default(), is_insecure);
        let caller = access.identify(&remote, Some(header.as_bytes()));
        assert!(caller.iter().all(|caller| caller.require(Right::Read).is_ok()));
        let outcome = caller.and_then(|caller| caller.require(Right::Submit));
        assert_eq!(outcome, expected, "{tokens:?} {is_insecure} {remote:?} {header:?}");
    }
}

#[test]
fn a_client_sends_its_token_in_clear_only_when_it_is_told_twice() {
    for (address, token, is_insecure, expected) in [
        ("127.0.0.1:1", "", false, Some(Protection::None)),
        ("192.0.2.1:1", "", false, None),
        ("192.0.2.1:1", "", true, Some(Protection::None)),
        ("127.0.0.1:1", "x", false, Some(Protection::Token)),
        ("http://127.0.0.1:1", "x", false, Some(Protection::Token)),
        ("192.0.2.1:1", "x", true, Some(Protection::Token)),
        ("http://192.0.2.1:1", "x", true, Some(Protection::None)),
    ] {
        let access = ClientAccess::new(token.parse().ok().as_ref(), Tls::default(), is_insecure);
        let way = access.unwrap().endpoint(&address.parse().unwrap());
        assert_eq!(way.ok().map(|way| way.1), expected, "{address} {token:?} {is_insecure}");
    }
}

/// Other programs are set up with these values. They come from `openssl kdf` and `openssl pkey`.
#[test]
fn the_identity_of_a_token_is_as_the_protocol_s_page_says() {
    use rustls::pki_types::{CertificateDer, pem::PemObject};

    let identity = token_identity::TokenIdentity::of(b"token");
    assert_eq!(identity.name, "10d0c6f4515e715609269680f9edccaa.outflank.invalid");
    let certificate = CertificateDer::from_pem_slice(identity.pem().as_bytes()).unwrap();
    let hex = String::from_iter(certificate.iter().map(|byte| format!("{byte:02x}")));
    assert!(hex.contains("c77a8efecd58939cf1d4a29b353c9643767de1cb42a79ac074638657cba899f8"));
}
