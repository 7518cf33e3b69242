//! What can be said about a login without showing a secret.

use std::sync::Arc;

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::Authenticator;
use super::grant::Grant;
use crate::clock::now_ms;
use crate::error::{Code, Result};

/// Times are epoch milliseconds, except `obtainedAt`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuthStatus {
    /// There is a token that works, or that can be refreshed.
    pub authorized: bool,
    pub expired: bool,
    pub expires_at: Option<u64>,
    pub refreshable: bool,
    pub scope: Option<String>,
    pub client_id: Option<String>,
    /// RFC 3339.
    pub obtained_at: Option<String>,
    /// There was a login, and only a new one can replace it.
    pub needs_reauth: bool,
    /// The scopes that the server wants beyond this login's. Empty if it did not name them.
    pub insufficient_scope: Option<String>,
    pub login_pending: bool,
    pub authorize_url: Option<String>,
    /// The code to enter at `authorizeUrl`, in the device flow.
    pub user_code: Option<String>,
    pub last_login: Option<LoginOutcome>,
    pub last_refresh_at: Option<u64>,
    pub last_refresh_error: Option<String>,
    /// The last refresh failed without ending the login, and the next use tries again.
    pub retrying: bool,
    /// The login could not be saved, or discovery had to guess.
    pub warning: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct LoginOutcome {
    pub ok: bool,
    pub at: u64,
    pub scope: Option<String>,
    pub expires_at: Option<u64>,
    pub code: Option<Code>,
    pub message: Option<String>,
}

impl LoginOutcome {
    pub(super) fn of(outcome: &Result<Arc<Grant>>) -> Self {
        let base = Self { ok: outcome.is_ok(), at: now_ms(), ..Self::default() };
        match outcome {
            Ok(grant) => Self { scope: grant.scope.clone(), expires_at: grant.expires_at, ..base },
            Err(error) => Self { code: Some(error.code), message: Some(error.message.clone()), ..base },
        }
    }
}

impl Authenticator {
    pub fn status(&self) -> AuthStatus {
        let state = self.state();
        let is_machine = self.machine_grant().is_some();
        let grant = state.grant.as_deref();
        let authorized = grant.is_some_and(|grant| is_machine || grant.account().is_some()) && !state.rejected;
        let login = state.pending.as_ref().map(|pending| &pending.login);
        let failure = state.renewal_failure.as_ref().map(|failure| &failure.error);
        let refusal = grant.and_then(|grant| grant.refusal.as_ref());
        let shortfall = state.shortfall.as_ref().filter(|shortfall| shortfall.current);
        AuthStatus {
            authorized,
            expired: grant.is_some_and(Grant::is_expired),
            expires_at: grant.and_then(|grant| grant.expires_at),
            refreshable: is_machine || grant.is_some_and(|grant| grant.refresh_token().is_some()),
            scope: grant.and_then(|grant| grant.scope.clone()),
            client_id: grant.and_then(|grant| grant.client_id.clone()).or_else(|| self.settings.client_id.clone()),
            obtained_at: grant.and_then(|grant| grant.obtained_at.clone()),
            needs_reauth: grant.is_some() && !authorized,
            insufficient_scope: shortfall.map(|shortfall| shortfall.scope.clone()),
            login_pending: login.is_some(),
            authorize_url: login.map(|login| login.authorize_url.clone()),
            user_code: login.and_then(|login| login.user_code.clone()),
            last_login: state.last_login.clone(),
            last_refresh_at: grant.and_then(|grant| grant.last_refresh_at),
            last_refresh_error: refusal.or(failure).map(|error| error.message.clone()),
            retrying: failure.is_some_and(|error| error.code == Code::RefreshFailed),
            warning: state.save_error.as_ref().map(|error| error.message.clone()).or_else(|| state.warning.clone()),
        }
    }
}
