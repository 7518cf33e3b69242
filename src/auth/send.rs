//! A request to the MCP server, with credentials if there are any.

use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use http::header::AUTHORIZATION;
use reqwest::{Request, Response};

use super::Authenticator;
use super::challenge::Challenge;
use super::grant::Grant;
use super::wire::sensitive_header;
use crate::error::{Code, Error, Result};

/// Room for a DPoP nonce, for tokens that others rotate meanwhile, and for one refresh of our own.
const MAX_ATTEMPTS: usize = 6;
/// How long a request waits for an early refresh before it goes out with the token that is still good.
const EARLY_REFRESH_WAIT: Duration = Duration::from_secs(2);

impl Authenticator {
    /// Sends `request`, whose body must be bytes. A request that got a 401 never ran, so it is safe to repeat.
    pub async fn send(self: &Arc<Self>, request: Request) -> Result<Response> {
        if request.url().origin() != self.url.origin() {
            return self.http.send(request).await;
        }
        let mut grant = self.ready_grant().await?;
        let mut has_refreshed = false;
        let mut attempts = 0;
        loop {
            attempts += 1;
            let response = self.http.send(self.with_credentials(&request, grant.as_deref())?).await?;
            self.keep_nonce(&self.url, response.headers());
            if !matches!(response.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
                if grant.is_some() && response.status().is_success() && self.state().rejected {
                    self.change(|state| state.rejected = false);
                }
                return Ok(response);
            }

            let challenge = Challenge::of(response.headers());
            if challenge.is("insufficient_scope") {
                return Err(self.fall_short(challenge.scope.unwrap_or_default()));
            }
            if response.status() == StatusCode::FORBIDDEN {
                return Ok(response);
            }
            let reason = self.oauth_error(challenge.error.as_deref(), challenge.description.as_deref());
            self.log.http("authorize", request.url(), Some(401), reason.as_deref().unwrap_or("credentials wanted"));
            if challenge.is("use_dpop_nonce") && attempts < MAX_ATTEMPTS {
                continue;
            }
            self.state().challenge = Some(challenge);
            if has_refreshed || attempts == MAX_ATTEMPTS {
                return Err(self.reject(grant.as_ref(), self.still_refused(reason)));
            }
            let renewed = self.renew(grant.clone()).await.map_err(|error| self.reject(grant.as_ref(), error))?;
            has_refreshed = renewed.is_ours;
            grant = Some(renewed.grant);
        }
    }

    /// The grant to send with. It waits only if the token is about to expire.
    async fn ready_grant(self: &Arc<Self>) -> Result<Option<Arc<Grant>>> {
        let is_machine = self.machine_grant().is_some();
        let grant = match self.grant() {
            Some(grant) if !grant.is_due() && grant.refusal.is_none() => return Ok(Some(grant)),
            Some(grant) if !grant.is_expired() && grant.refusal.is_none() => {
                if (is_machine || grant.refresh_token().is_some()) && !self.is_backing_off() {
                    // A failure is on record, and the old token still works.
                    let _ = tokio::time::timeout(EARLY_REFRESH_WAIT, self.renew(Some(grant))).await;
                }
                return Ok(self.grant().filter(|grant| grant.refusal.is_none()));
            }
            None if !is_machine && !self.settings.required => return Ok(None),
            grant => grant,
        };
        match self.renew(grant).await {
            Ok(renewed) => Ok(Some(renewed.grant)),
            // A server may serve anyone. If this one does not, its 401 brings the same error back.
            Err(error) if error.code.needs_login() && !self.settings.required => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn with_credentials(&self, request: &Request, grant: Option<&Grant>) -> Result<Request> {
        let mut request = request.try_clone().ok_or_else(|| Error::internal("a request body cannot be sent twice"))?;
        let Some(grant) = grant else { return Ok(request) };
        let mut scheme = "Bearer";
        if let Some(key) = grant.access_token_key() {
            self.add_proof(&mut request, key, Some(&grant.access_token))?;
            scheme = "DPoP";
        }
        let credentials = sensitive_header(&format!("{scheme} {}", grant.access_token.expose()))?;
        request.headers_mut().insert(AUTHORIZATION, credentials);
        Ok(request)
    }

    fn still_refused(&self, reason: Option<String>) -> Error {
        let reason = reason.map_or_else(String::new, |reason| format!(", {reason}"));
        let cause = format!("{} refuses even a new access token (HTTP 401{reason})", self.name);
        match self.machine_grant() {
            Some(_) => Error::new(Code::Unauthorized, cause).next_step("Check `scope` and `oauth.resource`"),
            None => self.login_needed(Code::NotAuthorized, cause),
        }
    }

    /// Notes that `grant` is of no more use, if `error` says so. Nothing is erased: the server may be at fault.
    fn reject(&self, grant: Option<&Arc<Grant>>, error: Error) -> Error {
        if error.code.needs_login() && grant.is_some() {
            self.change(|state| state.rejected |= state.grant.as_ref() == grant);
        }
        error
    }
}
