//! A login by a person: starting it, waiting for it, and keeping its grant.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::browser::Browser;
use super::client::Client;
use super::code_flow::CodeFlow;
use super::discovery::Provider;
use super::grant::{Grant, server_address};
use super::secret::random_text;
use super::status::LoginOutcome;
use super::token::{TokenError, remedy};
use super::{Authenticator, State};
use crate::entry::GrantKind;
use crate::error::{Code, Error, Result};

const DEFAULT_LOGIN_TIMEOUT: Duration = Duration::from_secs(600);

pub struct LoginOptions {
    /// An address at which the host receives the redirect. Without one, we listen on loopback.
    pub callback: Option<String>,
    pub browser: Browser,
    pub open_browser: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Login {
    /// The page where the person signs in.
    pub authorize_url: String,
    /// Where the provider sends the browser afterwards. The device flow has none.
    pub redirect_uri: Option<String>,
    /// The code to enter on that page, in the device flow.
    pub user_code: Option<String>,
    /// A browser was started.
    pub opened: bool,
    /// This login was pending already.
    pub reused: bool,
    /// What the person should do now.
    pub message: String,
}

pub struct Pending {
    pub login: Login,
    pub code_flow: Option<CodeFlow>,
    /// Stops the listener, the polling and the deadline.
    pub ended: CancellationToken,
    pub callback: Option<String>,
}

impl State {
    pub(super) fn end_login(&mut self) -> bool {
        self.pending.take().inspect(|pending| pending.ended.cancel()).is_some()
    }

    pub(super) fn abort_login(&mut self) {
        if self.end_login() {
            self.last_login = Some(LoginOutcome::of(&Err(aborted())));
        }
    }
}

impl Authenticator {
    /// Starts a login and returns at once. `on_change` reports how it ends.
    pub async fn login(self: &Arc<Self>, mut options: LoginOptions) -> Result<Login> {
        if self.machine_grant().is_some() {
            return Err(Error::new(Code::BadRequest, format!("{} signs in with its own credentials", self.name))
                .next_step("Use the refresh action to try them now"));
        }
        options.callback.take_if(|_| self.settings.overrides.redirect_uri.is_some());
        let _starting = self.starting_login.lock().await;
        let earlier = self.state().pending.clone().filter(|pending| pending.callback == options.callback);
        let mut login = match earlier {
            Some(pending) => Login { reused: true, ..pending.login.clone() },
            None => self.start_login(&options).await.map_err(|error| {
                let error = self.log.redact_error(error);
                self.log.step("login", &error);
                error
            })?,
        };
        login.opened =
            options.open_browser && options.browser.open(login.authorize_url.clone(), self.log.clone()).await;
        login.message = self.instructions(&login);
        Ok(login)
    }

    pub fn cancel_login(&self) {
        self.change(State::abort_login);
    }

    async fn start_login(self: &Arc<Self>, options: &LoginOptions) -> Result<Login> {
        self.reload();
        self.check_login_can_help()?;
        if self.state().pending.is_some() {
            self.change(State::end_login);
        }
        let provider = self.discover().await?;
        self.check_same_provider(&provider)?;

        let ended = self.stopping.child_token();
        let unless_started = ended.clone().drop_guard();
        let overrides = &self.settings.overrides;
        let has_redirect = options.callback.is_some() || overrides.redirect_uri.is_some();
        let prefers_device = provider.device_endpoint.is_some() && !has_redirect && options.browser.is_absent();
        let device = match overrides.grant {
            Some(GrantKind::DeviceCode) => Some(self.start_device_flow(&provider).await?),
            // A provider may offer the flow, yet not to this client. The log has the reason.
            None if prefers_device => self.start_device_flow(&provider).await.ok(),
            _ => None,
        };
        let (login, code_flow) = match &device {
            Some(device) => (device.login.clone(), None),
            None => {
                let (login, flow) = self.start_code_flow(&provider, options.callback.as_deref(), &ended).await?;
                (login, Some(flow))
            }
        };
        let pending = Arc::new(Pending { login: login.clone(), code_flow, ended, callback: options.callback.clone() });
        self.log.step("login", "Waiting for the person to sign in.");
        self.change(|state| state.pending = Some(Arc::clone(&pending)));

        let timeout = overrides.login_timeout_ms.map_or(DEFAULT_LOGIN_TIMEOUT, Duration::from_millis);
        let weak = Arc::downgrade(self);
        tokio::spawn(unless_started.disarm().run_until_cancelled_owned(async move {
            let approval = async {
                match device {
                    Some(device) => device.approval(&weak).await,
                    None => std::future::pending().await,
                }
            };
            let outcome = tokio::time::timeout(timeout, approval).await.unwrap_or_else(|_| Err(timed_out()));
            if let Some(this) = weak.upgrade() {
                // The outcome is kept in the status. The task is a new one, since finishing ends this one.
                tokio::spawn(async move { this.finish_login(&pending, outcome).await });
            }
        }));
        Ok(login)
    }

    /// A client that the user registered with one provider is not shown to another. A metadata document suits any.
    fn check_same_provider(&self, provider: &Provider) -> Result<()> {
        let is_tied = self.settings.client_id.as_ref().is_some_and(|id| !id.starts_with("https://"));
        let Some(grant) = self.grant().filter(|grant| is_tied && provider.is_foreign_to(grant)) else { return Ok(()) };
        let [then, now] =
            [&grant.issuer, &provider.issuer].map(|issuer| self.quote(issuer.as_deref().unwrap_or_default()));
        Err(Error::new(Code::IssuerMismatch, format!("{} has moved from the provider {then} to {now}", self.name))
            .next_step("Set `clientId` to a client of the new provider, or sign out first to use the same one there"))
    }

    /// Everything of a grant but its tokens.
    pub(super) fn blank_grant(&self, provider: &Provider, client: &Client, scope: Option<String>) -> Result<Grant> {
        Ok(Grant {
            scope,
            client_id: client.id.clone(),
            resource: provider.resource.clone(),
            token_endpoint: Some(provider.token_endpoint.clone()),
            server_url: Some(server_address(&self.url)),
            issuer: provider.issuer.clone(),
            revocation_endpoint: provider.revocation_endpoint.clone(),
            login_id: Some(random_text()?),
            auth_method: Some(client.method),
            registration: client.registration.clone(),
            dpop_key: self.new_dpop_key(provider)?,
            ..Grant::default()
        })
    }

    pub(super) async fn finish_login(self: &Arc<Self>, pending: &Arc<Pending>, outcome: Result<Grant>) -> Result<()> {
        let mut turn = self.turn.lock().await;
        // A logout, or another login, came first.
        if pending.ended.is_cancelled() {
            return Err(aborted());
        }
        let outcome = outcome.map(Arc::new).map_err(|error| self.log.redact_error(error));
        match &outcome {
            Ok(grant) => {
                self.adopt(&mut turn, grant).await;
                self.end_turn(&mut turn);
                self.log.step("login", "Signed in.");
            }
            Err(error) => self.log.step("login", error),
        }
        pending.ended.cancel();
        self.change(|state| {
            state.pending.take_if(|current| Arc::ptr_eq(current, pending));
            state.last_login = Some(LoginOutcome::of(&outcome));
        });
        outcome.map(drop)
    }

    fn instructions(&self, login: &Login) -> String {
        let name = &self.name;
        let start = if login.opened { "Use the page that opened, or open the link" } else { "Open the link" };
        match &login.user_code {
            Some(code) => format!("{start} on any device, and enter the code {code} to sign in to {name}."),
            None => format!(
                "{start} to sign in to {name}. If the last page fails to load because the browser is on another \
                 machine, paste that page's address back here."
            ),
        }
    }
}

pub fn exchange_failed(error: TokenError) -> Error {
    match error {
        TokenError::Refused { error, reason } => {
            Error::new(Code::TokenExchangeFailed, format!("The provider issued no token ({reason})"))
                .next_step(remedy(&error, &reason).unwrap_or("Start the login again"))
        }
        TokenError::Failed(error) if error.code == Code::BadTokenResponse => error,
        TokenError::Failed(error) => Error { code: Code::TokenExchangeFailed, ..error },
    }
}

pub fn denied(error: &str, reason: &str) -> Error {
    Error::new(Code::AuthorizeDenied, format!("The provider did not approve the login ({reason})"))
        .next_step(remedy(error, reason).unwrap_or("Start the login again, and approve it"))
}

pub fn timed_out() -> Error {
    Error::new(Code::LoginTimeout, "The login was not completed in time").next_step("Start it again")
}

pub fn aborted() -> Error {
    Error::new(Code::LoginAborted, "The login was cancelled").next_step("Start it again")
}
