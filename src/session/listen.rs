//! Keeping a channel open for what the server says unasked: the legacy GET stream, or a modern subscription.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::StatusCode;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::connection::Connection;
use super::request::Request;
use super::terms::Terms;
use crate::entry::Era;
use crate::error::Code;
use crate::transport::{Position, Streamable, Transport};

/// A change between the first listing and the channel's opening would be lost, but some servers never confirm it.
const OPENING_WAIT: Duration = Duration::from_millis(500);
const FIRST_DELAY: Duration = Duration::from_millis(250);
const MAX_DELAY: Duration = Duration::from_secs(60);
/// A channel that lasted this long was working, so its end starts the back-off afresh.
const HEALTHY_AFTER: Duration = Duration::from_secs(10);

struct Backoff {
    delay: Duration,
    attempt_began: Instant,
}

impl Backoff {
    fn new() -> Self {
        Self { delay: FIRST_DELAY, attempt_began: Instant::now() }
    }

    async fn wait(&mut self, at_least: Duration) {
        if self.attempt_began.elapsed() >= HEALTHY_AFTER {
            self.delay = FIRST_DELAY;
        }
        sleep(self.delay.max(at_least)).await;
        *self = Self { delay: (self.delay * 2).min(MAX_DELAY), attempt_began: Instant::now() };
    }
}

impl Connection {
    /// Replaces the listener with one for the present terms. Boxed, because a listener can renew the session.
    pub fn listen(self: &Arc<Self>) -> BoxFuture<'_, ()> {
        let (connection, terms) = (self.clone(), self.terms());
        let wanted = wanted_changes(&terms);
        let channel = match (terms.dialect.era, &self.transport) {
            (Era::Modern, _) if !wanted.is_empty() => async move { connection.subscribe(wanted).await }.boxed(),
            (Era::Legacy, Transport::Streamable(_)) => async move { connection.follow_stream(&terms).await }.boxed(),
            _ => return async {}.boxed(),
        };
        let (opened, router) = (self.router.subscribed.notified(), self.router.clone());
        let listener = self.router.tasks.spawn(channel.map(move |()| router.subscribed.notify_waiters()));
        *self.listener.lock() = Some(AbortOnDropHandle::new(listener));
        timeout(OPENING_WAIT, opened).map(drop).boxed()
    }

    async fn subscribe(self: &Arc<Self>, wanted: Map<String, Value>) {
        let request = Request::new("subscriptions/listen", json!({ "notifications": wanted }));
        let mut backoff = Backoff::new();
        let mut missed_some = false;
        loop {
            let cover_the_gap = async {
                self.router.subscribed.notified().await;
                if missed_some {
                    (self.router.on_list_changed)();
                }
                std::future::pending().await
            };
            let ended = tokio::select! {
                biased;
                never = cover_the_gap => never,
                ended = self.request(&request, None) => ended,
            };
            let Err(fault) = ended else { return self.router.log.step("subscription", "The server ended it") };
            self.router.log.step("subscription", &fault.error);
            if fault.error.code == Code::RpcError || is_final(fault.error.code, fault.status) {
                return;
            }
            missed_some = true;
            backoff.wait(Duration::ZERO).await;
        }
    }

    async fn follow_stream(self: &Arc<Self>, terms: &Arc<Terms>) {
        let Transport::Streamable(http) = &self.transport else { return };
        if self.reopen_until_refused(http, terms).await == Some(Code::SessionExpired) {
            // A failure closes the connection, which is how the hub hears of it.
            let _ = self.renew(terms).await;
        }
    }

    /// Returns why a stream that once worked was refused. A server that never had one is healthy without.
    async fn reopen_until_refused(&self, http: &Streamable, terms: &Terms) -> Option<Code> {
        let (mut position, mut backoff, mut has_worked) = (Position::default(), Backoff::new(), false);
        loop {
            match self.note_reach(http.listen(&terms.headers, &position).await) {
                Ok(events) => {
                    if has_worked && !position.is_resumable() && !wanted_changes(terms).is_empty() {
                        (self.router.on_list_changed)();
                    }
                    has_worked = true;
                    self.has_shared_stream.store(true, Relaxed);
                    self.router.subscribed.notify_waiters();
                    if let Err(error) = events.deliver_all(&mut position, &self.router.wiring()).await {
                        self.router.log.step("stream", error);
                        position = Position::default();
                    }
                }
                Err(fault) if !has_worked && (fault.status.is_some() || fault.error.code == Code::ParseError) => {
                    return None;
                }
                // The server no longer has that event, so the stream starts from the present.
                Err(fault) if position.is_resumable() && fault.status == Some(StatusCode::BAD_REQUEST) => {
                    position = Position::default();
                }
                Err(fault) if is_final(fault.error.code, fault.status) => {
                    self.has_shared_stream.store(false, Relaxed);
                    return Some(fault.error.code);
                }
                Err(fault) => self.router.log.step("stream", fault.error),
            }
            backoff.wait(position.delay()).await;
        }
    }
}

fn wanted_changes(terms: &Terms) -> Map<String, Value> {
    let announced = ["tools", "prompts"].into_iter().filter(|list| terms.offers(&[list, "listChanged"]));
    announced.map(|list| (format!("{list}ListChanged"), Value::Bool(true))).collect()
}

/// Whether asking again would only be refused again.
fn is_final(code: Code, status: Option<StatusCode>) -> bool {
    let passing = [StatusCode::REQUEST_TIMEOUT, StatusCode::CONFLICT, StatusCode::TOO_MANY_REQUESTS];
    code.needs_login() || status.is_some_and(|status| status.is_client_error() && !passing.contains(&status))
}
