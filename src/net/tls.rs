//! Whom we trust: the system's roots, plus those in `NODE_EXTRA_CA_CERTS`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier};
use tokio::sync::OnceCell;

use super::verifier::Verifier;
use crate::error::{Code, Error, Result};

pub struct Roots {
    extra_file: Option<PathBuf>,
    loaded: OnceCell<Loaded>,
}

struct Loaded {
    config: ClientConfig,
    /// As in Node, a bad extra file does not stop connections that the system's roots allow.
    extra_file_problem: Option<String>,
}

impl Roots {
    pub fn from_env(env: &HashMap<String, String>) -> Self {
        let extra_file = env.get("NODE_EXTRA_CA_CERTS").filter(|path| !path.is_empty()).map(PathBuf::from);
        Self { extra_file, loaded: OnceCell::new() }
    }

    pub async fn config(&self) -> Result<ClientConfig> {
        let extra_file = self.extra_file.clone();
        let load = || async { tokio::task::spawn_blocking(|| load(extra_file)).await? };
        Ok(self.loaded.get_or_try_init(load).await?.config.clone())
    }

    /// What to do about a certificate whose issuer is unknown.
    pub fn advice(&self) -> &str {
        self.loaded.get().and_then(|loaded| loaded.extra_file_problem.as_deref()).unwrap_or(
            "If a private CA or a proxy signed it, name that CA's PEM file in NODE_EXTRA_CA_CERTS and restart",
        )
    }
}

/// For a client that speaks only plain HTTP, and so need not pay for reading the roots.
pub fn trusting_nobody() -> Result<ClientConfig> {
    Ok(builder()?.with_root_certificates(RootCertStore::empty()).with_no_client_auth())
}

fn load(extra_file: Option<PathBuf>) -> Result<Loaded> {
    let (extra, extra_file_problem) = match extra_file.map(read_certificates).transpose() {
        Ok(extra) => (extra.unwrap_or_default(), None),
        Err(problem) => (Vec::new(), Some(problem)),
    };
    let verifier = Verifier::new(extra, provider()).map(Arc::new).map_err(|cause| {
        Error::new(Code::NetworkError, format!("Cannot load the trusted certificates: {cause}"))
            .next_step("Install the system's ca-certificates package, or name a PEM file in NODE_EXTRA_CA_CERTS")
    })?;
    let mut config = builder()?.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth();
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Loaded { config, extra_file_problem })
}

fn read_certificates(path: PathBuf) -> Result<Vec<CertificateDer<'static>>, String> {
    let problem = |cause: String| format!("Mend NODE_EXTRA_CA_CERTS, which names {}: {cause}", path.display());
    let certificates = CertificateDer::pem_file_iter(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    match certificates.map_err(|cause| problem(cause.to_string()))? {
        none if none.is_empty() => Err(problem("it holds no PEM certificate".to_owned())),
        certificates => Ok(certificates),
    }
}

fn builder() -> Result<ConfigBuilder<ClientConfig, WantsVerifier>> {
    ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions().map_err(Error::internal)
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds with only a C compiler")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
