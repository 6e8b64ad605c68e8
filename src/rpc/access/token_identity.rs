//! The TLS identity that a server shows to the holder of one token.
//!
//! Both ends derive an Ed25519 key and a server name from the token with HKDF-SHA256. The client
//! asks for that name, and trusts no certificate but that of the key. So an ordinary TLS handshake
//! proves that the server knows the token, before the client sends it. Each token has a key of its
//! own, so the holder of one cannot pose as the server to the holder of another.

use rcgen::{CertificateParams, DnType, KeyPair, PKCS_ED25519};
use ring::hkdf::{HKDF_SHA256, Salt};
use rustls::{crypto::CryptoProvider, pki_types::PrivatePkcs8KeyDer, sign::CertifiedKey};

const SALT: &[u8] = b"outflank token identity";
/// No real host has such a name (RFC 2606).
const DOMAIN: &str = ".outflank.invalid";
/// What comes before the 32 bytes of an Ed25519 key in PKCS #8 (RFC 8410, section 10.3).
const PKCS8_HEAD: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
const VALID: &str = "any 32 bytes are an Ed25519 key, and the name is ASCII";

#[derive(Clone)]
pub(crate) struct TokenIdentity {
    /// It is sent in clear, and tells nothing of the token.
    pub name: String,
    key: [u8; 32],
}

impl TokenIdentity {
    pub(super) fn of(token: &[u8]) -> Self {
        let secret = Salt::new(HKDF_SHA256, SALT).extract(token);
        let derive = |purpose: &[u8]| {
            let mut bytes = [0; 32];
            let filled = secret.expand(&[purpose], HKDF_SHA256).and_then(|it| it.fill(&mut bytes));
            filled.map(|()| bytes).expect("that is the length of one digest")
        };
        let [label, _] = bytemuck::cast::<_, [[u8; 16]; 2]>(derive(b"name"));
        Self { name: format!("{:032x}{DOMAIN}", u128::from_be_bytes(label)), key: derive(b"key") }
    }

    /// Whether a client that asks for the server `name` wants the identity of some token.
    pub(super) fn is_meant_by(name: &str) -> bool {
        name.ends_with(DOMAIN)
    }

    /// What a client trusts. It is no secret.
    pub fn pem(&self) -> String {
        self.certificate().pem()
    }

    /// What a server shows, and signs with.
    pub(super) fn certified_key(&self, provider: &CryptoProvider) -> CertifiedKey {
        let chain = vec![self.certificate().into()];
        CertifiedKey::from_der(chain, self.pkcs8().into(), provider).expect(VALID)
    }

    fn pkcs8(&self) -> PrivatePkcs8KeyDer<'static> {
        [PKCS8_HEAD, &self.key].concat().into()
    }

    /// It is valid for centuries, so clocks do not matter.
    fn certificate(&self) -> rcgen::Certificate {
        let key = KeyPair::from_pkcs8_der_and_sign_algo(&self.pkcs8(), &PKCS_ED25519).expect(VALID);
        let mut subject = CertificateParams::new([self.name.clone()]).expect(VALID);
        subject.distinguished_name.push(DnType::CommonName, &*self.name);
        subject.self_signed(&key).expect(VALID)
    }
}
