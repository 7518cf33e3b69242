//! The refresh transaction: lock, read again, refresh, save, and only then use.
//!
//! Providers rotate refresh tokens, and many revoke the whole grant when they see one twice. So the transaction runs in
//! a task of its own, which no caller can cancel between the provider's reply and our write.

use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use tokio::time::{Instant, sleep_until};
use url::Url;

use super::Authenticator;
use super::client::AuthMethod;
use super::discovery::setting_url;
use super::grant::{Grant, server_address};
use super::save::Turn;
use super::token::{TokenError, TokenRequest, remedy};
use super::wire::Form;
use crate::clock::now_ms;
use crate::error::{Code, Error, Result};

/// `invalid_grant`, and what GitHub and Slack say instead.
const GRANT_REFUSALS: [&str; 3] = ["invalid_grant", "bad_refresh_token", "invalid_refresh_token"];
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Calls wait a pause out rather than fail, so it stays short.
const MAX_PAUSE: Duration = Duration::from_secs(4);
/// After a failure, a token that still works is used for this long without another try.
const EARLY_RETRY_PAUSE: Duration = Duration::from_secs(10);
/// A provider that refused a machine's credentials is not asked again for this long, unless a person says so.
const REFUSAL_PAUSE: Duration = Duration::from_secs(60);

pub struct Renewed {
    pub grant: Arc<Grant>,
    /// False when another call or process had renewed it already.
    pub is_ours: bool,
}

#[derive(Clone)]
pub struct Failure {
    pub error: Error,
    at: Instant,
    in_a_row: u32,
}

impl Authenticator {
    /// Gets a new access token now, whatever the age of the current one.
    pub async fn refresh(self: &Arc<Self>) -> Result<()> {
        self.state().renewal_failure = None;
        self.renew(self.reread()?).await.map(drop)
    }

    /// Refreshes a login that nothing has used for a day, since providers end those that lie idle.
    pub async fn keep_alive(self: &Arc<Self>) -> Result<()> {
        match self.reread()?.filter(|grant| grant.is_neglected()) {
            Some(grant) => self.renew(Some(grant)).await.map(drop),
            None => Ok(()),
        }
    }

    /// A grant that is newer than `stale`.
    pub(super) async fn renew(self: &Arc<Self>, stale: Option<Arc<Grant>>) -> Result<Renewed> {
        // Without a refresh token there is nothing to spend, so a signed-out server creates no lock file.
        if self.machine_grant().is_none()
            && let Some(outcome) = self.without_refresh(self.reread()?, stale.as_ref())
        {
            return outcome;
        }
        let this = Arc::clone(self);
        let asked_at = Instant::now();
        let transaction = async move {
            let mut turn = this.turn.lock().await;
            let outcome = this.renew_in_turn(&mut turn, stale, asked_at).await;
            this.end_turn(&mut turn);
            outcome
        };
        self.refreshes.spawn(transaction).await?
    }

    pub(super) fn is_backing_off(&self) -> bool {
        self.state().renewal_failure.as_ref().is_some_and(|failure| failure.at.elapsed() < EARLY_RETRY_PAUSE)
    }

    /// The outcome, if `current` settles it: it is newer than `stale`, or cannot be refreshed.
    fn without_refresh(&self, current: Option<Arc<Grant>>, stale: Option<&Arc<Grant>>) -> Option<Result<Renewed>> {
        let is_machine = self.machine_grant().is_some();
        let Some(grant) = current else {
            let cause = format!("{} needs a login", self.name);
            return (!is_machine).then(|| Err(self.login_needed(Code::NotAuthorized, cause)));
        };
        if let Some(refusal) = &grant.refusal {
            Some(Err(refusal.clone()))
        } else if Some(&grant) != stale && !grant.is_expired() {
            Some(Ok(Renewed { grant, is_ours: false }))
        } else if grant.refresh_token().is_none() && !is_machine {
            let cause = format!("The login to {} cannot be renewed: the provider gave no refresh token", self.name);
            Some(Err(self.login_needed(Code::ExpiredNoRefresh, cause)))
        } else {
            None
        }
    }

    async fn renew_in_turn(
        self: &Arc<Self>,
        turn: &mut Turn,
        stale: Option<Arc<Grant>>,
        asked_at: Instant,
    ) -> Result<Renewed> {
        let earlier = self.state().renewal_failure.clone();
        if let Some(failure) = &earlier {
            let is_refusal = failure.error.code == Code::Unauthorized && failure.at.elapsed() < REFUSAL_PAUSE;
            // Those who queued behind a failed attempt share its outcome.
            if failure.at >= asked_at || is_refusal {
                return Err(failure.error.clone());
            }
            let pause = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(failure.in_a_row)).min(MAX_PAUSE);
            self.unless_stopping(sleep_until(failure.at + pause)).await?;
        }
        self.transact(turn, stale).await.map_err(|error| {
            let error = self.log.redact_error(error);
            self.log.step("refresh", &error);
            if !error.code.needs_login() {
                let in_a_row = earlier.map_or(1, |failure| failure.in_a_row + 1);
                let failure = Failure { error: error.clone(), at: Instant::now(), in_a_row };
                self.change(|state| state.renewal_failure = Some(failure));
            }
            error
        })
    }

    async fn transact(self: &Arc<Self>, turn: &mut Turn, stale: Option<Arc<Grant>>) -> Result<Renewed> {
        let current = if self.machine_grant().is_some() {
            self.grant()
        } else {
            self.unless_stopping(self.lock_file(turn)).await??;
            self.newest_grant(turn).await?
        };
        if let Some(outcome) = self.without_refresh(current.clone(), stale.as_ref()) {
            return outcome;
        }
        let grant = match current.filter(|_| self.machine_grant().is_none()) {
            Some(current) => {
                let grant = Arc::new(self.refreshed(&current).await?);
                // A program that takes no lock may have spent the token first, and its record must stay.
                if grant.refusal.is_some()
                    && let Some(newer) = self.reread()?.filter(|stored| *stored != current)
                {
                    return Ok(Renewed { grant: newer, is_ours: false });
                }
                self.adopt(turn, &grant).await;
                grant
            }
            None => {
                let grant = Arc::new(self.unless_stopping(self.obtain_machine_grant()).await??);
                self.change(|state| state.set_grant(Some(Arc::clone(&grant))));
                grant
            }
        };
        grant.refusal.clone().map_or(Ok(Renewed { grant, is_ours: true }), Err)
    }

    /// The record that follows `grant`: one with new tokens, or one that says why there will be none.
    async fn refreshed(&self, grant: &Grant) -> Result<Grant> {
        let refused = |reason: &str| {
            let cause = format!("The provider ended the login to {} ({reason})", self.name);
            let refusal = Some(self.login_needed(Code::RefreshRejected, cause));
            Ok(Grant { refresh_token: None, registration: None, refusal, ..grant.clone() })
        };
        let failed = |cause: Error| {
            let message = format!("The login to {} is kept, but could not be refreshed. {cause}", self.name);
            Error { code: Code::RefreshFailed, message, ..cause }
        };
        let Some(grant) = self.unless_stopping(self.with_endpoints(grant)).await?.map_err(failed)? else {
            return refused("the server has moved to another provider");
        };
        let endpoint = grant.token_endpoint.as_ref().ok_or_else(|| Error::internal("no token endpoint"))?;
        let form = Form::default()
            .with("grant_type", "refresh_token")
            .with_secret("refresh_token", &grant.refresh_token.clone().unwrap_or_default())
            .with("resource", self.stored_resource(&grant).as_deref());
        let client = self.client_of(&grant)?;
        let request = TokenRequest {
            phase: "refresh",
            endpoint,
            client: &client,
            form: &form,
            dpop_key: grant.dpop_key.as_ref(),
        };
        let outcome = (|| self.request_tokens(&request))
            .retry(ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_times(2))
            .when(|error| error.is_passing() && !self.stopping.is_cancelled())
            .await;
        match outcome {
            Ok(tokens) => Ok(Grant {
                login_id: Some(grant.login_id()),
                server_url: Some(server_address(&self.url)),
                client_id: client.id,
                last_refresh_at: Some(now_ms()),
                ..grant.with_tokens(tokens)
            }),
            // A client that the user configured can be mended, and its grant then works again. A registered one cannot.
            Err(TokenError::Refused { error, reason })
                if GRANT_REFUSALS.contains(&error.as_str())
                    || (error == "invalid_client" && grant.registration.is_some()) =>
            {
                refused(&reason)
            }
            Err(TokenError::Refused { error, reason }) => {
                let step = remedy(&error, &reason).unwrap_or("If this goes on, sign in again");
                Err(failed(Error::new(Code::RefreshFailed, format!("The provider answered {reason}")).next_step(step)))
            }
            Err(TokenError::Failed(error)) => Err(failed(error)),
        }
    }

    /// `grant` with the entry's endpoints, or with discovered ones if it was imported without any. `None` if those
    /// belong to another provider, which must not see its tokens.
    pub(super) async fn with_endpoints(&self, grant: &Grant) -> Result<Option<Grant>> {
        let overrides = &self.settings.overrides;
        let mut grant = grant.clone();
        if let Some(address) = &overrides.token_endpoint {
            grant.token_endpoint = Some(setting_url("oauth.tokenEndpoint", address)?);
        }
        if let Some(address) = &overrides.revocation_endpoint {
            grant.revocation_endpoint = Some(setting_url("oauth.revocationEndpoint", address)?);
        }
        if grant.token_endpoint.is_some() {
            return Ok(Some(grant));
        }
        let provider = self.discover().await?;
        // By origin, because the other program may have kept the issuer as the server spells it, with another path.
        let origin = |issuer: &Option<String>| Some(Url::parse(issuer.as_ref()?).ok()?.origin());
        let is_foreign = provider.is_foreign_to(&grant) && origin(&provider.issuer) != origin(&grant.issuer);
        Ok((!is_foreign).then(|| Grant {
            auth_method: grant.auth_method.or(Some(AuthMethod::for_secret(&provider.auth_methods()))),
            resource: grant.resource.or(provider.resource),
            issuer: provider.issuer,
            token_endpoint: Some(provider.token_endpoint),
            revocation_endpoint: provider.revocation_endpoint,
            ..grant
        }))
    }

    /// The `resource` of the login, unless the entry now says otherwise.
    fn stored_resource(&self, grant: &Grant) -> Option<String> {
        match self.settings.overrides.resource {
            Some(_) => self.resource_parameter(grant.resource.as_deref()),
            None => grant.resource.clone(),
        }
    }

    async fn unless_stopping<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let outcome = self.stopping.run_until_cancelled(work).await;
        outcome.ok_or_else(|| Error::new(Code::Cancelled, format!("{} is stopping", self.name)))
    }
}
