//! Certificates and keys, read and checked before anything listens or connects.

use std::{fmt, path::Path, sync::Arc, time::Duration};

use rustls::{
    RootCertStore, ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert, WebPkiClientVerifier},
    sign::CertifiedKey,
};
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

use super::{AccessError, keyring::Keyring, read_secret, token_identity::TokenIdentity};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(20);

/// What one end has for TLS. It may be nothing.
#[derive(Clone, Default)]
pub(crate) struct Tls {
    /// Its own certificate chain and key, as PEM.
    identity: Option<(Vec<u8>, Vec<u8>)>,
    /// The authorities that vouch for the other end, as PEM.
    authority: Option<Vec<u8>>,
}

impl Tls {
    /// Reads the files of a certificate chain with its key, and of the authorities.
    pub fn load(
        identity: Option<(&Path, &Path)>,
        authority: Option<&Path>,
    ) -> Result<Self, AccessError> {
        let identity = identity.map(|(chain, key)| {
            let (chain, certificates) = read("--tls-cert", chain, certificates)?;
            let (key, _) = read("--tls-key", key, |pem| {
                CertifiedKey::from_der(certificates, private_key(pem)?, &provider())
                    .map_err(|cause| format!("it is not the key of --tls-cert ({cause})"))
            })?;
            Ok((chain, key))
        });
        let authority = authority.map(|path| Ok(read("--tls-ca", path, roots)?.0));
        Ok(Self { identity: identity.transpose()?, authority: authority.transpose()? })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.identity.is_none() && self.authority.is_none()
    }

    /// With no authority given, the system's are trusted.
    pub(super) fn for_client(&self) -> ClientTlsConfig {
        let config = match &self.authority {
            Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        let identity = self.identity.iter().map(|(chain, key)| Identity::from_pem(chain, key));
        identity.fold(config.timeout(HANDSHAKE_TIMEOUT), ClientTlsConfig::identity)
    }

    /// With an authority given, every client needs a certificate from it.
    pub(super) fn for_server(&self, keyring: Arc<Keyring>) -> Arc<ServerConfig> {
        const CHECKED: &str = "the files were checked when they were read";
        let own = self.identity.as_ref().map(|(chain, key)| {
            let (chain, key) =
                (certificates(chain).expect(CHECKED), private_key(key).expect(CHECKED));
            Arc::new(CertifiedKey::from_der(chain, key, &provider()).expect(CHECKED))
        });
        let verifier =
            self.authority.as_ref().map_or(WebPkiClientVerifier::no_client_auth(), |pem| {
                let roots = Arc::new(roots(pem).expect(CHECKED));
                WebPkiClientVerifier::builder_with_provider(roots, provider())
                    .build()
                    .expect(CHECKED)
            });
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .expect("the provider has the default versions")
            .with_client_cert_verifier(verifier)
            .with_cert_resolver(Arc::new(CertificateChooser { keyring, own }));
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Arc::new(config)
    }
}

/// TLS for a client that trusts no server but one with `identity`.
pub(super) fn trusting(identity: &TokenIdentity) -> ClientTlsConfig {
    ClientTlsConfig::new()
        .ca_certificate(Certificate::from_pem(identity.pem()))
        .domain_name(&identity.name)
        .timeout(HANDSHAKE_TIMEOUT)
}

/// Shows a client the identity of its token if it asks for one, and otherwise `--tls-cert`. Where
/// there is none to show, rustls ends the handshake with the alert `access_denied`.
struct CertificateChooser {
    keyring: Arc<Keyring>,
    own: Option<Arc<CertifiedKey>>,
}

impl ResolvesServerCert for CertificateChooser {
    fn resolve(&self, hello: ClientHello) -> Option<Arc<CertifiedKey>> {
        match hello.server_name().filter(|name| TokenIdentity::is_meant_by(name)) {
            Some(name) => Some(Arc::new(self.keyring.identity(name)?.certified_key(&provider()))),
            None => self.own.clone(),
        }
    }
}

impl fmt::Debug for CertificateChooser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CertificateChooser").finish_non_exhaustive()
    }
}

fn provider() -> Arc<CryptoProvider> {
    // It is deprecated for lacking post-quantum key exchange. tonic uses the same one.
    #[allow(deprecated)]
    Arc::new(rustls::crypto::ring::default_provider())
}

fn read<T>(
    flag: &str,
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Result<T, String>,
) -> Result<(Vec<u8>, T), AccessError> {
    let fault = |cause| AccessError::Setting(format!("{flag} {}: {cause}", path.display()));
    let pem = read_secret(path).map_err(fault)?;
    let parsed = parse(&pem).map_err(fault)?;
    Ok((pem, parsed))
}

fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, String> {
    let all = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
    all.ok().filter(|all| !all.is_empty()).ok_or("it holds no certificate in PEM form".to_owned())
}

fn private_key(pem: &[u8]) -> Result<PrivateKeyDer<'static>, String> {
    PrivateKeyDer::from_pem_slice(pem)
        .map_err(|_| "it holds no unencrypted private key in PEM form".to_owned())
}

fn roots(pem: &[u8]) -> Result<RootCertStore, String> {
    let mut roots = RootCertStore::empty();
    match roots.add_parsable_certificates(certificates(pem)?) {
        (0, _) => Err("none of its certificates can be read".to_owned()),
        _ => Ok(roots),
    }
}
