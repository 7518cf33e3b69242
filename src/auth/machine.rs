//! Grants that need no person. Their tokens stay in memory, since another can be had at any time.

use url::Url;

use super::Authenticator;
use super::client::{AuthMethod, Client};
use super::credentials::missing;
use super::discovery::{Provider, setting_url};
use super::grant::Grant;
use super::secret::Secret;
use super::token::{TokenError, TokenRequest, remedy};
use super::wire::Form;
use crate::entry::GrantKind;
use crate::error::{Code, Error, Result};

const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";

impl Authenticator {
    pub(super) fn machine_grant(&self) -> Option<GrantKind> {
        self.settings
            .overrides
            .grant
            .filter(|kind| !matches!(kind, GrantKind::AuthorizationCode | GrantKind::DeviceCode))
    }

    pub(super) async fn obtain_machine_grant(&self) -> Result<Grant> {
        let provider = self.discover().await?;
        let scope = self.settings.scope.clone().or_else(|| provider.server_scope.clone());
        let jwt_bearer = |jwt: &Secret| Form::default().with("grant_type", JWT_BEARER).with_secret("assertion", jwt);
        let client = match self.configured_client(&provider)? {
            Some(client) => client,
            // The workload's JWT says who is asking.
            None if self.machine_grant() == Some(GrantKind::WorkloadIdentity) => plain_client(None, None, &[]),
            None => return Err(missing("clientId")),
        };
        let form = match self.machine_grant() {
            Some(GrantKind::WorkloadIdentity) => jwt_bearer(&self.assertion()?),
            Some(GrantKind::CrossAppAccess) => jwt_bearer(&self.identity_assertion(&provider, scope.as_deref()).await?),
            _ => Form::default().with("grant_type", "client_credentials"),
        };
        let form = form.with("scope", scope.as_deref()).with("resource", provider.resource.as_deref());
        let grant = self.blank_grant(&provider, &client, scope)?;
        let endpoint = &provider.token_endpoint;
        let request =
            TokenRequest { phase: "token", endpoint, client: &client, form: &form, dpop_key: grant.dpop_key.as_ref() };
        let tokens = self.request_tokens(&request).await.map_err(|error| self.no_token("provider", error))?;
        Ok(Grant { refresh_token: None, ..grant.with_tokens(tokens) })
    }

    /// Trades the user's ID token at the company's identity provider for a grant to this server (RFC 8693).
    async fn identity_assertion(&self, provider: &Provider, scope: Option<&str>) -> Result<Secret> {
        let audience = provider.issuer.as_deref().ok_or_else(|| missing("oauth.issuer"))?;
        let form = Form::default()
            .with("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange")
            .with("requested_token_type", "urn:ietf:params:oauth:token-type:id-jag")
            .with("subject_token_type", "urn:ietf:params:oauth:token-type:id_token")
            .with_secret("subject_token", &self.assertion()?)
            .with("audience", audience)
            .with("resource", provider.resource.as_deref())
            .with("scope", scope);
        let (endpoint, client) = self.identity_provider().await?;
        let request =
            TokenRequest { phase: "exchange", endpoint: &endpoint, client: &client, form: &form, dpop_key: None };
        let tokens = self.request_tokens(&request).await.map_err(|error| self.no_token("identity provider", error))?;
        Ok(tokens.access_token)
    }

    async fn identity_provider(&self) -> Result<(Url, Client)> {
        let overrides = &self.settings.overrides;
        let client = |supported: &[&str]| {
            plain_client(overrides.idp_client_id.clone(), self.credentials().idp_client_secret, supported)
        };
        if let Some(address) = &overrides.idp_token_endpoint {
            return Ok((setting_url("oauth.idpTokenEndpoint", address)?, client(&[])));
        }
        let issuer = overrides.idp_issuer.as_deref().ok_or_else(|| missing("oauth.idpIssuer"))?;
        let metadata = self.provider_metadata(&setting_url("oauth.idpIssuer", issuer)?).await?.unwrap_or_default();
        let endpoint = metadata.text("token_endpoint").ok_or_else(|| missing("oauth.idpTokenEndpoint"))?;
        Ok((self.supplied_url(endpoint)?, client(&metadata.list("token_endpoint_auth_methods_supported"))))
    }

    fn no_token(&self, who: &str, error: TokenError) -> Error {
        match error {
            TokenError::Refused { error, reason } => Error::new(
                Code::Unauthorized,
                format!("The {who} refused the credentials for {} ({reason})", self.name),
            )
            .next_step(remedy(&error, &reason).unwrap_or("Check the entry's `oauth` settings")),
            TokenError::Failed(error) => Error { code: Code::RefreshFailed, ..error },
        }
    }
}

fn plain_client(id: Option<String>, secret: Option<Secret>, supported: &[&str]) -> Client {
    let method = if secret.is_some() { AuthMethod::for_secret(supported) } else { AuthMethod::None };
    Client { id, secret, method, issuer: None, registration: None }
}
