use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use loadpred::{Error, Result};
use tokio_rustls::rustls::{
    RootCertStore, ServerConfig,
    crypto::aws_lc_rs,
    pki_types::{
        CertificateDer, PrivateKeyDer,
        pem::{self, PemObject},
    },
    server::WebPkiClientVerifier,
};

/// Files in PEM. They are read again when they change.
#[derive(Clone, Debug)]
pub struct Tls {
    /// The server's chain of certificates.
    pub certificate: PathBuf,
    /// Its private key.
    pub key: PathBuf,
    /// With this, a client needs a certificate that it signed for all but the probes of health.
    pub client_ca: Option<PathBuf>,
}

impl Tls {
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.certificate, &self.key].into_iter().chain(&self.client_ca)
    }

    pub(crate) fn read(&self) -> Result<Arc<ServerConfig>> {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let clients = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(certificates(path)?);
                // A kubelet has no certificate to probe with, so the listener does the refusing.
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .allow_unauthenticated()
                    .build()
                    .map_err(|cause| Error::input(path.display(), cause))?
            }
        };
        let chain = certificates(&self.certificate)?;
        let key = PrivateKeyDer::from_pem_file(&self.key)
            .map_err(|cause| unreadable(&self.key, "private key", cause))?;
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|it| it.with_client_cert_verifier(clients).with_single_cert(chain, key))
            .map_err(|cause| Error::input(self.key.display(), cause))?;
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Ok(Arc::new(config))
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|all| if all.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(all) })
        .map_err(|cause| unreadable(path, "certificate", cause))
}

/// The parser's own error may quote a line of the key.
fn unreadable(path: &Path, wanted: &str, cause: pem::Error) -> Error {
    match cause {
        pem::Error::Io(cause) => Error::io(path.display(), cause),
        _ => Error::input(path.display(), format!("it holds no {wanted} in PEM")),
    }
}
