//! From a server's address to its provider's endpoints.

use http::HeaderValue;
use http::header::ACCEPT;
use url::Url;

use super::Authenticator;
use super::challenge::Challenge;
use super::grant::{Grant, same_address};
use super::metadata::at_path;
use super::wire::{Fields, Form, Reply, post, within};
use crate::entry::ResourceParameter;
use crate::error::{Code, Error, Result};
use crate::log::printable_url;

pub struct Provider {
    /// As its metadata spells it. Unknown when the entry gives the endpoints, or they were guessed.
    pub issuer: Option<String>,
    pub authorize_endpoint: Option<Url>,
    pub token_endpoint: Url,
    pub registration_endpoint: Option<Url>,
    pub revocation_endpoint: Option<Url>,
    pub device_endpoint: Option<Url>,
    pub metadata: Fields,
    /// The `resource` parameter.
    pub resource: Option<String>,
    /// The scopes that the server asks for.
    pub server_scope: Option<String>,
    pub demands_dpop: bool,
}

impl Provider {
    pub fn auth_methods(&self) -> Vec<&str> {
        self.metadata.list("token_endpoint_auth_methods_supported")
    }

    /// Whether `grant` came from a provider other than this one.
    pub fn is_foreign_to(&self, grant: &Grant) -> bool {
        self.issuer.as_ref().zip(grant.issuer.as_ref()).is_some_and(|(now, then)| !same_address(now, then))
    }
}

impl Authenticator {
    pub(super) async fn discover(&self) -> Result<Provider> {
        let overrides = &self.settings.overrides;
        let has_endpoints = overrides.token_endpoint.is_some()
            && (overrides.authorize_endpoint.is_some() || self.machine_grant().is_some());
        let challenge = {
            let mut state = self.state();
            state.warning = None;
            state.challenge.clone()
        };
        if has_endpoints && overrides.issuer.is_none() && overrides.metadata_url.is_none() {
            return self.provider(challenge.unwrap_or_default(), &Fields::default(), Fields::default());
        }

        let challenge = match challenge {
            Some(challenge) => challenge,
            None => self.provoke_challenge().await?,
        };
        let (resource, outage) = match self.resource_metadata(challenge.resource_metadata.as_deref()).await {
            // Some servers answer every unknown path with a 500, and have provider metadata all the same.
            Err(error) if error.code == Code::HttpError => (None, Some(error)),
            outcome => (outcome?, None),
        };
        let resource = resource.unwrap_or_default();
        let origin = self.url.origin().ascii_serialization();
        let listed = resource.list("authorization_servers");
        let issuers = if listed.is_empty() { vec![origin.as_str()] } else { listed };
        let metadata = match (self.issuer_metadata(&issuers).await?, outage) {
            (Some(metadata), _) => metadata,
            (None, _) if has_endpoints => Fields::default(),
            (None, Some(outage)) => return Err(outage),
            (None, None) => self.guess_metadata(overrides.issuer.as_deref().unwrap_or(issuers[0])).await?,
        };
        self.provider(challenge, &resource, metadata)
    }

    /// Asks without a token, so that a login need not wait for a call to fail.
    async fn provoke_challenge(&self) -> Result<Challenge> {
        let mut ping = post(&self.url, "application/json", r#"{"jsonrpc":"2.0","id":0,"method":"ping"}"#.into());
        ping.headers_mut().insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        let response = within(self.request_timeout(), &self.url, self.http.send(self.with_entry_headers(ping))).await?;
        self.log.http("discovery", &self.url, Some(response.status().as_u16()), "asked without a token");
        Ok(Challenge::of(response.headers()))
    }

    /// The checked metadata of the entry's own issuer, or else of the first of `listed` that has any.
    async fn issuer_metadata(&self, listed: &[&str]) -> Result<Option<Fields>> {
        let overrides = &self.settings.overrides;
        let pinned = overrides.issuer.as_deref();
        if let Some(address) = &overrides.metadata_url {
            let url = setting_url("oauth.metadataUrl", address)?;
            let metadata = self.first_document([url], &["token_endpoint"]).await?.ok_or_else(|| {
                Error::new(Code::DiscoveryFailed, "`oauth.metadataUrl` does not serve authorization server metadata")
                    .next_step("Correct it, or remove it")
                    .in_field("oauth.metadataUrl")
            })?;
            return pinned.map_or(Ok(()), |issuer| self.check_issuer(&metadata, issuer)).map(|()| Some(metadata));
        }
        // The pinned issuer goes first, so that its own word beats that of anyone who claims its name.
        for issuer in pinned.into_iter().chain(listed.iter().copied()) {
            if let Some(metadata) = self.provider_metadata(&self.supplied_url(issuer)?).await? {
                return self.check_issuer(&metadata, pinned.unwrap_or(issuer)).map(|()| Some(metadata));
            }
        }
        Ok(None)
    }

    /// The last resort: the default paths of the 2025-03-26 revision, then the same under /oauth.
    async fn guess_metadata(&self, issuer: &str) -> Result<Fields> {
        let base = self.supplied_url(issuer)?;
        for folder in ["", "/oauth"] {
            let endpoint = |name: &str| at_path(&base, &format!("{folder}/{name}"));
            let reply = self.fetch("discovery", self.form_request(&endpoint("token"), &Form::default())).await?;
            if !could_be_token_endpoint(&reply) {
                continue;
            }
            let folder = printable_url(&endpoint(""));
            self.warn(format!("No OAuth metadata was found, so the endpoints under {folder} are a guess."));
            let members = [("authorization", "authorize"), ("token", "token"), ("registration", "register")];
            let members = members.map(|(member, name)| (format!("{member}_endpoint"), endpoint(name).as_str().into()));
            return Ok(Fields(members.into_iter().collect()));
        }
        Err(Error::new(
            Code::DiscoveryFailed,
            format!("{} publishes no OAuth metadata or endpoints", self.quote(issuer)),
        )
        .next_step(
            "If the server takes an API key, set `tokenEnv` or `headers`. \
                 Otherwise set `oauth.issuer`, or `oauth.authorizeEndpoint` and `oauth.tokenEndpoint`",
        ))
    }

    fn provider(&self, challenge: Challenge, resource: &Fields, metadata: Fields) -> Result<Provider> {
        let overrides = &self.settings.overrides;
        let endpoint = |field: &str, configured: &Option<String>, member: &str| match configured {
            Some(address) => setting_url(field, address).map(Some),
            None => metadata.text(member).map(|address| self.supplied_url(address)).transpose(),
        };
        let token_endpoint = endpoint("oauth.tokenEndpoint", &overrides.token_endpoint, "token_endpoint")?;
        let supported_scope = Some(resource.list("scopes_supported").join(" ")).filter(|scope| !scope.is_empty());
        Ok(Provider {
            issuer: metadata.text("issuer").or(overrides.issuer.as_deref()).map(str::to_owned),
            authorize_endpoint: endpoint(
                "oauth.authorizeEndpoint",
                &overrides.authorize_endpoint,
                "authorization_endpoint",
            )?,
            token_endpoint: token_endpoint.ok_or_else(|| lacks("token endpoint", "oauth.tokenEndpoint"))?,
            registration_endpoint: endpoint(
                "oauth.registrationEndpoint",
                &overrides.registration_endpoint,
                "registration_endpoint",
            )?,
            revocation_endpoint: endpoint(
                "oauth.revocationEndpoint",
                &overrides.revocation_endpoint,
                "revocation_endpoint",
            )?,
            device_endpoint: metadata.text("device_authorization_endpoint").and_then(|address| address.parse().ok()),
            resource: self.resource_parameter(resource.text("resource")),
            server_scope: challenge.scope.or(supported_scope),
            demands_dpop: challenge.demands_dpop || resource.flag("dpop_bound_access_tokens_required"),
            metadata,
        })
    }

    /// `declared` goes out untouched, because providers compare bytes.
    pub(super) fn resource_parameter(&self, declared: Option<&str>) -> Option<String> {
        match (&self.settings.overrides.resource, declared) {
            (Some(ResourceParameter::Send(false)), _) => None,
            (Some(ResourceParameter::Exactly(resource)), _) => Some(resource.clone()),
            (_, Some(declared)) => Some(declared.to_owned()),
            (_, None) if self.url.path() == "/" => Some(self.url.origin().ascii_serialization()),
            (_, None) => Some(printable_url(&self.url)),
        }
    }

    pub(super) fn supplied_url(&self, address: &str) -> Result<Url> {
        Url::parse(address).map_err(|cause| {
            Error::new(
                Code::DiscoveryFailed,
                format!("The provider's address {} is no URL: {cause}", self.quote(address)),
            )
            .next_step("Tell the server's operator, or set the endpoints under `oauth`")
        })
    }

    pub(super) fn warn(&self, warning: String) {
        self.log.step("discovery", &warning);
        self.state().warning = Some(self.log.redact(&warning));
    }
}

/// Judges the reply to an empty request, which a real endpoint refuses or even fails on.
fn could_be_token_endpoint(reply: &Reply) -> bool {
    match reply.status.as_u16() {
        404 | 405 => false,
        // A server that guards every path gives its own challenge here too.
        401 => reply.fields().text("error") == Some("invalid_client"),
        // A site that has a page for every path.
        200..=399 | 403 => reply.media_type() != "text/html",
        _ => true,
    }
}

pub fn setting_url(field: &str, address: &str) -> Result<Url> {
    Url::parse(address).map_err(|cause| {
        Error::new(Code::InvalidConfig, format!("`{field}` is no URL: {cause}")).next_step("Correct it").in_field(field)
    })
}

pub fn lacks(what: &str, field: &str) -> Error {
    Error::new(Code::DiscoveryFailed, format!("The provider publishes no {what}"))
        .next_step(format!("Set `{field}`"))
        .in_field(field)
}
