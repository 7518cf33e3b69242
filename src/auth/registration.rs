//! Dynamic client registration (RFC 7591).

use serde_json::json;
use url::Url;

use super::client::{AuthMethod, Client};
use super::device_flow::DEVICE_GRANT;
use super::discovery::Provider;
use super::grant::Registration;
use super::secret::Secret;
use super::wire::post;
use super::{Authenticator, CALLBACK_PATH};
use crate::clock::now_ms;
use crate::error::{Code, Error, Result};
use crate::net::is_loopback;

pub const CLIENT_NAME: &str = "dsh-mcp-native";

impl Registration {
    pub fn has_expired(&self) -> bool {
        self.secret_expires_at.is_some_and(|expiry| expiry <= now_ms())
    }
}

impl Authenticator {
    /// The client of the current login, if it was registered here and is known to work.
    ///
    /// A provider that has forgotten a client shows an error page and never redirects, so we would not hear of it.
    /// Hence a client is used again only while its tokens are good and its last login did not fail.
    pub(super) fn proven_client(&self, provider: &Provider) -> Option<Client> {
        let status = self.status();
        let grant = self.grant().filter(|grant| grant.issuer == provider.issuer)?;
        let in_order = status.authorized
            && !status.expired
            && status.last_refresh_error.is_none()
            && status.last_login.is_none_or(|login| login.ok);
        (in_order && !grant.registration.as_ref()?.has_expired()).then(|| self.client_of(&grant).ok())?
    }

    /// Registers a client for `redirect_uri`, or for the device flow if there is none.
    pub(super) async fn register(&self, provider: &Provider, redirect_uri: Option<&str>) -> Result<Client> {
        let Some(endpoint) = &provider.registration_endpoint else { return Err(self.no_client(provider)) };
        let supported = provider.auth_methods();
        let is_public = supported.is_empty() || supported.contains(&"none");
        let wanted = if is_public { AuthMethod::None } else { AuthMethod::for_secret(&supported) };
        let is_native = redirect_uri.is_none_or(|uri| Url::parse(uri).is_ok_and(|url| is_loopback(&url)));
        let overrides = &self.settings.overrides;
        let wanted = overrides.token_endpoint_auth_method.as_deref().and_then(AuthMethod::named).unwrap_or(wanted);
        let request = json!({
            "client_name": overrides.client_name.as_deref().unwrap_or(CLIENT_NAME),
            "application_type": if is_native { "native" } else { "web" },
            "redirect_uris": redirect_uri.as_slice(),
            "grant_types": [if redirect_uri.is_some() { "authorization_code" } else { DEVICE_GRANT }, "refresh_token"],
            "response_types": redirect_uri.map(|_| "code").as_slice(),
            "token_endpoint_auth_method": wanted,
        });

        let reply = self.fetch("register", post(endpoint, "application/json", request.to_string())).await?;
        let fields = reply.fields();
        let Some(id) = fields.text("client_id").filter(|_| reply.status.is_success()) else {
            let (cause, step) = match reply.status.as_u16() {
                401 | 403 => ("This provider admits only approved clients", self.how_to_bring_a_client(provider)),
                _ if reply.is_outage() => ("The provider cannot register clients now", "Try again later".into()),
                _ => ("The provider did not register this client", self.how_to_bring_a_client(provider)),
            };
            let cause = format!("{cause} ({})", self.reason(&reply));
            return Err(Error::new(Code::RegistrationFailed, cause).next_step(step));
        };

        let secret = fields.text("client_secret").map(Secret::from);
        let stated = fields.text("token_endpoint_auth_method").and_then(AuthMethod::named).unwrap_or(wanted);
        let method = match (&secret, stated) {
            (None, _) => AuthMethod::None,
            // A provider that issues a secret usually wants it, whatever it says.
            (Some(_), AuthMethod::None) => AuthMethod::ClientSecretPost,
            (Some(_), stated) => stated,
        };
        secret.iter().for_each(|secret| secret.conceal_in(&self.log));
        let registration = Registration {
            client_secret: secret.clone(),
            secret_expires_at: fields.seconds_as_ms("client_secret_expires_at").filter(|_| secret.is_some()),
            redirect_uri: redirect_uri.map(str::to_owned),
        };
        Ok(Client {
            id: Some(id.into()),
            secret,
            method,
            issuer: provider.issuer.clone(),
            registration: Some(registration),
        })
    }

    pub(super) fn no_client(&self, provider: &Provider) -> Error {
        Error::new(Code::MissingClientId, format!("The provider of {} does not register clients by itself", self.name))
            .next_step(self.how_to_bring_a_client(provider))
            .in_field("clientId")
    }

    fn how_to_bring_a_client(&self, provider: &Provider) -> String {
        let document = if provider.metadata.flag("client_id_metadata_document_supported") {
            ", or host a client metadata document and set `clientId` to its URL"
        } else {
            ""
        };
        format!(
            "Create an OAuth app at the provider and set `clientId` (with `clientSecretEnv` if it has a secret)\
             {document}. Give the app the redirect address that you set as `oauth.redirectUri`, such as \
             http://127.0.0.1:8976/callback, or this host's {CALLBACK_PATH}<server id>. \
             If the server takes API keys, set `tokenEnv` instead"
        )
    }
}
