//! Whose certificate the database may show.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

#[derive(Debug, PartialEq)]
pub(super) enum Trust {
    /// As `sslmode=require` means in PostgreSQL: the connection is encrypted, and no more.
    Anybody,
    System,
    /// The certificates in this file, and those that they have signed.
    File(PathBuf),
}

#[derive(Debug)]
struct Verifier {
    /// A self-signed certificate is its own root, which a chain cannot be.
    known: Vec<CertificateDer<'static>>,
    chains: Option<Arc<dyn ServerCertVerifier>>,
    provider: Arc<CryptoProvider>,
}

pub(super) fn connector(trust: &Trust) -> Result<MakeRustlsConnect, Box<dyn std::error::Error>> {
    let provider = Arc::new(crate::live::cryptography());
    let mut known = Vec::new();
    let chains: Option<Arc<dyn ServerCertVerifier>> = match trust {
        Trust::Anybody => None,
        Trust::System => Some(Arc::new(rustls_platform_verifier::Verifier::new(provider.clone())?)),
        Trust::File(file) => {
            let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
            known = read.map_err(|error| format!("cannot read {}: {error}", file.display()))?;
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(known.clone());
            let built =
                WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build();
            Some(built.map_err(|_| format!("{} holds no certificate in PEM", file.display()))?)
        }
    };
    let config = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { known, chains, provider }));
    Ok(MakeRustlsConnect::new(config.with_no_client_auth()))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match &self.chains {
            Some(chains) if !self.known.contains(shown) => {
                chains.verify_server_cert(shown, intermediates, name, ocsp, now)
            }
            _ => Ok(ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(
            message,
            shown,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(
            message,
            shown,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
