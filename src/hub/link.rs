//! A server's connection: started on demand, kept up with back-off, and stopped when nothing needs it.
//!
//! One task, the run, owns the session. Starting again cancels the run, and a cancelled run changes no state.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::server::{Server, State};
use crate::clock::now_ms;
use crate::entry::{Endpoint, Start};
use crate::error::{Code, Error, Result};
use crate::session::{ConnectOptions, Session};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// A connection that dies sooner, having served no call, does not reset the back-off.
const STABLE_AFTER: Duration = Duration::from_secs(5);
/// A server that was started only to be listed holds no state, so it need not stay.
const UNUSED_LIMIT: Duration = Duration::from_secs(60);
const IDLE_CHECK: Duration = Duration::from_secs(1);
/// Holds back a server that announces a change each time it is listed.
const RELIST_INTERVAL: Duration = Duration::from_millis(100);
const CATALOG_LIFETIME_MS: u64 = 24 * 60 * 60 * 1000;

#[derive(Clone)]
pub enum Link {
    Idle,
    Connecting,
    Up(Arc<Session>),
    Down(Error),
}

#[derive(Default)]
pub(super) struct Run {
    stop: CancellationToken,
    task: Option<JoinHandle<()>>,
    list_changed: Arc<Notify>,
    started_at: Option<Instant>,
    used_at: Option<Instant>,
}

impl Run {
    /// Stops this run. The next one waits for its end, since two copies of a server may fight over a port or a file.
    pub fn succeed(&mut self) -> Self {
        self.stop.cancel();
        Self { task: self.task.take(), ..Self::default() }
    }
}

impl Server {
    /// The live session, started now if need be. A caller that gives up does not stop the start.
    pub async fn session(self: &Arc<Self>) -> Result<Arc<Session>> {
        self.check_gate()?;
        if let Some(session) = self.live_session() {
            return Ok(session);
        }
        {
            let mut state = self.state.lock();
            if !matches!(*self.link.borrow(), Link::Connecting) && self.open_session().is_none() {
                self.start(&mut state);
            }
            state.run.used_at = Some(Instant::now());
        }
        self.outcome().await
    }

    /// The session, if one is up. Taking it counts as use.
    pub fn live_session(&self) -> Option<Arc<Session>> {
        let mut state = self.state.lock();
        self.open_session().inspect(|_| state.run.used_at = Some(Instant::now()))
    }

    fn open_session(&self) -> Option<Arc<Session>> {
        match &*self.link.borrow() {
            Link::Up(session) if !session.is_closed() && !self.retired.is_cancelled() => Some(session.clone()),
            _ => None,
        }
    }

    /// Drops the connection, if any, and connects again.
    pub async fn reconnect(self: &Arc<Self>) -> Result<Arc<Session>> {
        self.check_gate()?;
        self.start(&mut self.state.lock());
        self.outcome().await
    }

    /// Starts an idle server that is eager, or whose catalog is missing or a day old.
    pub fn start_if_due(self: &Arc<Self>) {
        let mut state = self.state.lock();
        let stale = state.stock.is_none() || now_ms().saturating_sub(state.listed_at) > CATALOG_LIFETIME_MS;
        let eager = state.entry.spec.start == Some(Start::Eager) && state.run.started_at.is_none();
        if self.gate.is_none() && matches!(*self.link.borrow(), Link::Idle) && (stale || eager) {
            self.start(&mut state);
        }
    }

    pub fn stop(&self) {
        let mut state = self.state.lock();
        (state.run, state.error) = (state.run.succeed(), None);
        self.link.send_replace(Link::Idle);
        self.services.events.changed();
    }

    /// Waits for a first catalog, until `patience` after the start: a slow server delays one prompt, not each.
    pub async fn settle(&self, patience: Duration) {
        let started_at = {
            let state = self.state.lock();
            state.run.started_at.filter(|_| state.stock.is_none() && state.error.is_none())
        };
        if let Some(started_at) = started_at {
            let _ = timeout_at(started_at + patience, self.outcome()).await;
        }
    }

    /// Acts on a login or logout, by this process or another. A refresh changes nothing here.
    pub fn follow_login(self: &Arc<Self>) {
        let account = self.current_account();
        let previous = std::mem::replace(&mut self.state.lock().account, account.clone());
        if previous != account && self.gate.is_none() && !self.retired.is_cancelled() {
            if previous.is_none() && matches!(*self.link.borrow(), Link::Up(_)) {
                // An anonymous session carries on, with its calls in flight, and may now list more.
                let mut state = self.state.lock();
                state.error = None;
                state.run.list_changed.notify_one();
            } else {
                let waited_for = matches!(*self.link.borrow(), Link::Connecting);
                if waited_for || !self.services.options.passive {
                    let mut state = self.state.lock();
                    state.error = None;
                    self.start(&mut state);
                } else {
                    self.stop();
                }
                self.drop_catalog();
            }
        }
        self.services.events.changed();
    }

    /// Keeps what a call has shown about the server's health.
    pub fn note_call<T>(&self, outcome: &Result<T>) {
        let mut state = self.state.lock();
        state.run.used_at = Some(Instant::now());
        let error = match outcome {
            Ok(_) => {
                state.last_tool_ok_at = Some(now_ms());
                // One open tool says nothing about those that asked for a login.
                state.error.clone().filter(|error| error.code.needs_login() && state.account.is_none())
            }
            Err(error) if error.code.needs_login() || is_outage(error.code) => Some(error.clone()),
            Err(_) => return,
        };
        if matches!(*self.link.borrow(), Link::Up(_)) && state.error != error {
            state.error = error;
            self.services.events.changed();
        }
    }

    async fn outcome(&self) -> Result<Arc<Session>> {
        let mut link = self.link.subscribe();
        let settled = async { link.wait_for(|link| !matches!(link, Link::Connecting)).await.map(|link| link.clone()) };
        match self.retired.run_until_cancelled(settled).await {
            Some(Ok(Link::Up(session))) => Ok(session),
            Some(Ok(Link::Down(error))) => Err(error),
            _ => Err(Error::new(Code::Cancelled, format!("\"{}\" was stopped while it started", self.entry().name))
                .next_step("Try again")),
        }
    }

    fn start(self: &Arc<Self>, state: &mut State) {
        let previous = state.run.succeed().task;
        let (stop, list_changed) = (self.retired.child_token(), Arc::new(Notify::new()));
        let runner = Runner { server: self.clone(), stop: stop.clone(), list_changed: list_changed.clone() };
        let task = self.services.tasks.spawn(async move {
            if let Some(previous) = previous {
                let _ = previous.await;
            }
            runner.run_guarded().await;
        });
        state.run = Run { stop, task: Some(task), list_changed, started_at: Some(Instant::now()), used_at: None };
        self.link.send_replace(Link::Connecting);
        self.services.events.changed();
    }
}

struct Runner {
    server: Arc<Server>,
    stop: CancellationToken,
    list_changed: Arc<Notify>,
}

impl Runner {
    /// A panic must not leave callers waiting on `Connecting` for ever.
    async fn run_guarded(self) {
        if let Err(error) = super::catch_panic(async { Ok(self.run().await) }).await {
            self.publish(Link::Down(error));
        }
    }

    async fn run(&self) {
        let mut delays = back_off();
        loop {
            let Some(connected) = self.stop.run_until_cancelled(self.connect()).await else { return };
            let ending = match connected {
                Ok(session) => {
                    let since = Instant::now();
                    let ending = self.stop.run_until_cancelled(self.serve(&session)).await;
                    if since.elapsed() >= STABLE_AFTER || self.used_at().is_some_and(|used_at| used_at > since) {
                        delays = back_off();
                    }
                    let ending = ending.and_then(Result::err).map(|error| self.fail(error));
                    session.close().await;
                    ending
                }
                Err(error) => Some(self.fail(error)),
            };
            if self.server.services.options.passive || ending.is_none_or(needs_a_person) {
                return;
            }
            if self.stop.run_until_cancelled(sleep(delays.next().unwrap_or(LONGEST_RETRY))).await.is_none() {
                return;
            }
            self.publish(Link::Connecting);
        }
    }

    async fn connect(&self) -> Result<Arc<Session>> {
        let Self { server, .. } = self;
        let (entry, services) = (server.entry(), &server.services);
        let endpoint = services.resolve(&entry, &server.log).await?;
        let (http, auth) = match &endpoint {
            Endpoint::Http(http) => (services.http.for_server(&http.url), server.authenticator_for(http).await),
            Endpoint::Stdio(_) => (services.http.clone(), None),
        };
        if auth.as_ref().is_some_and(|auth| !auth.can_connect()) {
            return Err(Error::new(Code::NotAuthorized, format!("\"{}\" needs a login", entry.name))
                .next_step("Sign in with mcp_auth, or in Settings → MCP"));
        }
        let list_changed = self.list_changed.clone();
        let options = ConnectOptions {
            endpoint,
            era: entry.spec.era,
            remembered: server.stock().map(|stock| stock.catalog.listing.dialect.clone()),
            http,
            auth,
            launcher: services.launcher.clone(),
            log: server.log.clone(),
            workspace: entry.workspace.clone(),
            on_list_changed: Arc::new(move || list_changed.notify_one()),
        };
        Session::connect(options).await.map(Arc::new)
    }

    /// Keeps the catalog current. Ends with the reason why the connection died, or with `Ok` once it is not needed.
    async fn serve(&self, session: &Arc<Session>) -> Result<()> {
        // Listed before any call, so that a tool that changed since it was cached meets its rule first.
        self.list(session).await?;
        self.publish(Link::Up(session.clone()));
        let relist = async {
            loop {
                self.list_changed.notified().await;
                match self.list(session).await {
                    Err(error) if error.code.needs_login() => return error,
                    Err(error) => self.server.log.step("list", format_args!("The last list stays in use. {error}")),
                    Ok(()) => {}
                }
                sleep(RELIST_INTERVAL).await;
            }
        };
        tokio::select! {
            error = session.closed() => Err(error),
            error = relist => Err(error),
            () = self.stop_when_idle(session) => Ok(()),
        }
    }

    async fn list(&self, session: &Session) -> Result<()> {
        self.server.take_listing(session.listing().await?, &self.stop).await
    }

    async fn stop_when_idle(&self, session: &Arc<Session>) {
        let since = Instant::now();
        let holders_at_rest = 2; // The run and the link. Each call in flight holds one more.
        loop {
            let wait = {
                let state = self.server.state.lock();
                let spec = &state.entry.spec;
                let only_listed = state.run.used_at.is_none() && spec.command.is_some();
                let limit = spec.idle_timeout.map(Duration::from_millis);
                let limit = limit.or((only_listed && spec.start != Some(Start::Eager)).then_some(UNUSED_LIMIT));
                let idle = state.run.used_at.map_or(since, |used_at| used_at.max(since)).elapsed();
                let left = limit.map_or(UNUSED_LIMIT, |limit| limit.saturating_sub(idle));
                if left.is_zero() && Arc::strong_count(session) <= holders_at_rest && !self.stop.is_cancelled() {
                    self.server.log.step("stop", "Stopped while idle; it starts again at its next call.");
                    self.server.link.send_replace(Link::Idle);
                    return self.server.services.events.changed();
                }
                if left.is_zero() { IDLE_CHECK } else { left }
            };
            sleep(wait).await;
        }
    }

    fn used_at(&self) -> Option<Instant> {
        self.server.state.lock().run.used_at
    }

    fn fail(&self, error: Error) -> Code {
        let error = self.server.log.redact_error(error);
        let code = error.code;
        self.server.log.step("error", &error);
        if code.needs_login() && !self.stop.is_cancelled() {
            self.server.drop_catalog();
        }
        self.publish(Link::Down(error));
        code
    }

    fn publish(&self, link: Link) {
        let mut state = self.server.state.lock();
        if self.stop.is_cancelled() {
            return;
        }
        match &link {
            Link::Up(_) => state.error = None,
            Link::Down(error) => state.error = Some(error.clone()),
            Link::Idle | Link::Connecting => {}
        }
        self.server.link.send_replace(link);
        self.server.services.events.changed();
    }
}

fn back_off() -> ExponentialBackoff {
    ExponentialBuilder::new().with_min_delay(FIRST_RETRY).with_max_delay(LONGEST_RETRY).without_max_times().build()
}

/// Trying again unasked would only repeat credentials that were refused.
fn needs_a_person(code: Code) -> bool {
    code.needs_login() || matches!(code, Code::Unauthorized | Code::MissingClientId | Code::TokenExchangeFailed)
}

/// An HTTP session has no connection to lose, so a failed call is how its outage shows.
fn is_outage(code: Code) -> bool {
    matches!(code, Code::NetworkError | Code::RefreshFailed | Code::Unauthorized)
}
