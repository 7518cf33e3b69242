//! Who we are to a provider, and how a request proves it (RFC 6749 section 2.3, RFC 7523).

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::AUTHORIZATION;
use reqwest::Request;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::Authenticator;
use super::credentials::missing;
use super::discovery::Provider;
use super::grant::{Grant, Registration};
use super::jwt::SigningKey;
use super::secret::{Secret, random_text};
use super::wire::{Form, form_encoded, sensitive_header};
use crate::clock::now_ms;
use crate::error::{Code, Error, Result};

const ASSERTION_LIFETIME_S: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthMethod {
    None,
    ClientSecretBasic,
    ClientSecretPost,
    PrivateKeyJwt,
}

impl AuthMethod {
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    /// How to send a secret to a provider that lists `supported`.
    pub fn for_secret(supported: &[&str]) -> Self {
        // Basic is the default of RFC 8414, for a provider that lists nothing.
        if supported.is_empty() || supported.contains(&"client_secret_basic") {
            Self::ClientSecretBasic
        } else {
            Self::ClientSecretPost
        }
    }
}

#[derive(Clone)]
pub struct Client {
    pub id: Option<String>,
    pub secret: Option<Secret>,
    pub method: AuthMethod,
    /// Whom a signed assertion is addressed to, where that is not the endpoint itself.
    pub issuer: Option<String>,
    pub registration: Option<Registration>,
}

impl Authenticator {
    /// The client that the entry names: a pre-registered one, or a metadata document if the provider reads them.
    pub(super) fn configured_client(&self, provider: &Provider) -> Result<Option<Client>> {
        let reads_documents = provider.metadata.flag("client_id_metadata_document_supported");
        let document = self.settings.overrides.client_metadata_url.as_ref().filter(|_| reads_documents);
        let Some(id) = self.settings.client_id.as_ref().or(document) else { return Ok(None) };
        let secret = self.credentials().client_secret;
        let method = self.auth_method(secret.is_some(), None, &provider.auth_methods())?;
        Ok(Some(Client { id: Some(id.clone()), secret, method, issuer: provider.issuer.clone(), registration: None }))
    }

    /// The client that `grant` was issued to.
    pub(super) fn client_of(&self, grant: &Grant) -> Result<Client> {
        let registered = grant.registration.as_ref().and_then(|registration| registration.client_secret.clone());
        let secret = self.credentials().client_secret.or(registered);
        Ok(Client {
            id: grant.client_id.clone().or_else(|| self.settings.client_id.clone()),
            method: self.auth_method(secret.is_some(), grant.auth_method, &[])?,
            secret,
            issuer: grant.issuer.clone(),
            registration: grant.registration.clone(),
        })
    }

    fn auth_method(&self, has_secret: bool, known: Option<AuthMethod>, supported: &[&str]) -> Result<AuthMethod> {
        if let Some(name) = &self.settings.overrides.token_endpoint_auth_method {
            return AuthMethod::named(name).ok_or_else(|| {
                Error::new(Code::InvalidConfig, format!("`{name}` is not a token endpoint auth method"))
                    .next_step("Use none, client_secret_basic, client_secret_post or private_key_jwt")
                    .in_field("oauth.tokenEndpointAuthMethod")
            });
        }
        Ok(if self.has_private_key() {
            AuthMethod::PrivateKeyJwt
        } else if has_secret {
            known.unwrap_or_else(|| AuthMethod::for_secret(supported))
        } else {
            AuthMethod::None
        })
    }

    /// A POST of `form` that carries the client's identity.
    pub(super) fn client_request(&self, endpoint: &Url, client: &Client, form: Form) -> Result<Request> {
        let id = client.id.as_deref();
        let secret = || client.secret.as_ref().ok_or_else(|| missing("clientSecretEnv"));
        let form = match client.method {
            AuthMethod::None => form.with("client_id", id),
            AuthMethod::ClientSecretPost => form.with("client_id", id).with_secret("client_secret", secret()?),
            AuthMethod::PrivateKeyJwt => form
                .with("client_id", id)
                .with("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
                .with_secret("client_assertion", &self.client_assertion(client, endpoint)?),
            AuthMethod::ClientSecretBasic => {
                let pair = [id.unwrap_or_default(), secret()?.expose()].map(form_encoded);
                let credentials = BASE64_STANDARD.encode(pair.join(":"));
                for text in [secret()?.expose(), &pair[1], &credentials] {
                    self.log.conceal(&text.into());
                }
                let mut request = self.form_request(endpoint, &form);
                request.headers_mut().insert(AUTHORIZATION, sensitive_header(&format!("Basic {credentials}"))?);
                return Ok(request);
            }
        };
        Ok(self.form_request(endpoint, &form))
    }

    fn client_assertion(&self, client: &Client, endpoint: &Url) -> Result<Secret> {
        let overrides = &self.settings.overrides;
        let key = SigningKey::from_pem(&self.private_key()?, overrides.signing_algorithm.as_deref())?;
        let mut header = json!({ "typ": "JWT" });
        if let Some(key_id) = &overrides.key_id {
            header["kid"] = key_id.as_str().into();
        }
        let now = now_ms() / 1000;
        let claims = json!({
            "iss": client.id,
            "sub": client.id,
            "aud": client.issuer.as_deref().unwrap_or(endpoint.as_str()),
            "jti": random_text()?,
            "iat": now,
            "exp": now + ASSERTION_LIFETIME_S,
        });
        key.sign(header, &claims)
    }
}
