//! The device flow (RFC 8628), for a person whose browser is on another machine.

use std::sync::Weak;
use std::time::Duration;

use url::Url;

use super::Authenticator;
use super::client::Client;
use super::discovery::Provider;
use super::grant::Grant;
use super::login::{Login, aborted, denied, exchange_failed, timed_out};
use super::token::{TokenError, TokenRequest};
use super::wire::Form;
use crate::error::{Code, Error, Result};

pub const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
/// The default time between polls, and what `slow_down` adds to it.
const POLL_STEP: Duration = Duration::from_secs(5);

pub struct DeviceFlow {
    pub login: Login,
    interval: Duration,
    token_endpoint: Url,
    form: Form,
    client: Client,
    grant: Grant,
}

impl Authenticator {
    pub(super) async fn start_device_flow(&self, provider: &Provider) -> Result<DeviceFlow> {
        let unavailable = |cause: String| {
            Error::new(Code::DiscoveryFailed, cause)
                .next_step("Remove `oauth.grant`, and paste the redirect address instead")
        };
        let endpoint = provider.device_endpoint.as_ref();
        let endpoint = endpoint.ok_or_else(|| unavailable("The provider does not offer the device flow".into()))?;
        let client = match self.configured_client(provider)? {
            Some(client) => client,
            None => self.register(provider, None).await?,
        };
        let (scope, resource) = (self.login_scope(provider), provider.resource.as_deref());
        let form = Form::default().with("scope", scope.as_deref()).with("resource", resource);
        let reply = self.fetch("device", self.client_request(endpoint, &client, form)?).await?;
        let fields = reply.fields();
        // Google spells the last of these its own way.
        let page = ["verification_uri_complete", "verification_uri", "verification_url"].map(|name| fields.text(name));
        let (Some(device_code), Some(user_code), Some(page)) =
            (fields.text("device_code"), fields.text("user_code"), page.into_iter().flatten().next())
        else {
            return Err(unavailable(format!("The provider did not start the device flow ({})", self.reason(&reply))));
        };
        let page = self.supplied_url(page)?;
        self.http_for(&page).check(&page)?;
        Ok(DeviceFlow {
            login: Login { authorize_url: page.into(), user_code: Some(self.quote(user_code)), ..Login::default() },
            interval: fields.seconds_as_ms("interval").map_or(POLL_STEP, Duration::from_millis),
            token_endpoint: provider.token_endpoint.clone(),
            form: Form::default()
                .with("grant_type", DEVICE_GRANT)
                .with_secret("device_code", &device_code.into())
                .with("resource", resource),
            grant: self.blank_grant(provider, &client, scope)?,
            client,
        })
    }
}

impl DeviceFlow {
    /// Polls until the person has decided.
    pub async fn approval(mut self, authenticator: &Weak<Authenticator>) -> Result<Grant> {
        let (endpoint, dpop_key) = (&self.token_endpoint, self.grant.dpop_key.as_ref());
        let request = TokenRequest { phase: "token", endpoint, client: &self.client, form: &self.form, dpop_key };
        loop {
            tokio::time::sleep(self.interval).await;
            match authenticator.upgrade().ok_or_else(aborted)?.request_tokens(&request).await {
                Ok(tokens) => return Ok(self.grant.with_tokens(tokens)),
                Err(error) if error.is("authorization_pending") || error.is_passing() => {}
                Err(error) if error.is("slow_down") => self.interval += POLL_STEP,
                Err(error) if error.is("expired_token") => return Err(timed_out()),
                Err(TokenError::Refused { error, reason }) if error == "access_denied" => {
                    return Err(denied(&error, &reason));
                }
                Err(error) => return Err(exchange_failed(error)),
            }
        }
    }
}
