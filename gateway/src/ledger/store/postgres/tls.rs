//! TLS by rustls, with libpq's meaning of `sslmode`, `sslrootcert`, `sslcert` and `sslkey`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::der::{Decode, Encode};

use crate::ledger::error::Cause;

/// Removes the TLS parameters, and returns whether to use TLS and how.
pub(super) fn configure(
    parameters: &mut BTreeMap<&str, String>,
) -> Result<(SslMode, MakeRustlsConnect), Cause> {
    let [mode, roots, certificate, key] =
        ["sslmode", "sslrootcert", "sslcert", "sslkey"].map(|name| parameters.remove(name));
    let default_mode = if roots.as_deref() == Some("system") { "verify-full" } else { "prefer" };
    let mode = mode.as_deref().unwrap_or(default_mode);
    let use_tls = match mode {
        "disable" => SslMode::Disable,
        "allow" | "prefer" => SslMode::Prefer,
        "require" | "verify-ca" | "verify-full" => SslMode::Require,
        _ => {
            return Err(
                "`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full"
                    .into(),
            );
        }
    };
    let trusted = match (mode, roots.as_deref()) {
        ("disable", _) | ("allow" | "prefer" | "require", None) => None,
        ("verify-full", None | Some("system")) => {
            Some(rustls_native_certs::load_native_certs().certs)
        }
        // Anyone can get a certificate from a public authority, so the name must be checked too.
        (_, None | Some("system")) => {
            return Err("give `sslrootcert` a file, or use `sslmode=verify-full`".into());
        }
        (_, Some(path)) => Some(read_certificates("sslrootcert", path)?),
    };

    #[allow(deprecated, reason = "the other provider, AWS-LC, is far larger and slower to build")]
    let provider = Arc::new(crypto::ring::default_provider());
    let verifier = Verifier {
        trusted,
        checks_name: mode == "verify-full",
        algorithms: provider.signature_verification_algorithms,
    };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match (certificate, key) {
        (None, None) => builder.with_no_client_auth(),
        (Some(certificate), Some(key)) => {
            // The parser's own error may quote a line of the key.
            let key = PrivateKeyDer::from_pem_slice(&read("sslkey", &key)?)
                .map_err(|_| "`sslkey` has no unencrypted private key in PEM")?;
            builder
                .with_client_auth_cert(read_certificates("sslcert", &certificate)?, key)
                .map_err(|error| format!("`sslcert` and `sslkey` cannot be used: {error}"))?
        }
        _ => return Err("`sslcert` and `sslkey` must be given together".into()),
    };
    config.alpn_protocols = vec![b"postgresql".into()];
    Ok((use_tls, MakeRustlsConnect::new(config)))
}

fn read(parameter: &str, path: &str) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("`{parameter}` {path:?} cannot be read: {error}"))
}

fn read_certificates(parameter: &str, path: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let certificates: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(&read(parameter, path)?).collect();
    let certificates = certificates.ok().filter(|certificates| !certificates.is_empty());
    certificates.ok_or_else(|| format!("`{parameter}` {path:?} has no certificates in PEM"))
}

/// Checks as much of the server's certificate as `sslmode` asks for.
#[derive(Debug)]
struct Verifier {
    /// The root certificates, or `None` to accept any server.
    trusted: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(trusted) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let (parsed, algorithms) = (ParsedCertificate::try_from(certificate)?, self.algorithms.all);
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &roots,
            intermediates,
            now,
            algorithms,
        ) {
            // OpenSSL marks a self-signed certificate as an authority, and rustls refuses an
            // authority as a server. It is safe if the user trusts this very certificate.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if trusted.contains(certificate) => {}
            outcome => outcome?,
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        // rustls cannot read an X.509 version 1 certificate, which `openssl x509 -req` often makes.
        // Taking out the key first lets such a server work in the modes that verify nothing.
        let key = x509_cert::Certificate::from_der(certificate)
            .and_then(|parsed| parsed.tbs_certificate.subject_public_key_info.to_der())
            .map_err(|_| CertificateError::BadEncoding)?;
        crypto::verify_tls13_signature_with_raw_key(
            message,
            &key.into(),
            signature,
            &self.algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
