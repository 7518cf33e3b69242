//! One transport and the terms agreed over it: requests, their cancellation, and the renewal of an expired session.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use http::HeaderMap;
use parking_lot::{Mutex, RwLock};
use serde_json::{Value, json};
use tokio::time::timeout;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::dialect::{MODERN_REVISION, lists};
use super::negotiate::{HTTP_START_TIMEOUT, within};
use super::request::Request;
use super::router::Router;
use super::terms::Terms;
use crate::entry::{Era, TransportKind};
use crate::error::{Code, Error};
use crate::transport::{Fault, Inbox, Outcome, Outgoing, Receipt, Reply, RpcError, SESSION_ID, Transport, Wiring};

/// How long a message that nobody waits for may take to send.
const NOTICE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long each courtesy of closing may take.
const FAREWELL_TIMEOUT: Duration = Duration::from_millis(500);
/// One failure can be a hiccup, which is not worth the state that a session holds.
const FAILURES_UNTIL_DOWN: u32 = 2;

pub struct Connection {
    pub transport: Transport,
    pub router: Arc<Router>,
    /// Whether a reply can reach us outside its own response.
    pub has_shared_stream: AtomicBool,
    pub listener: Mutex<Option<AbortOnDropHandle<Option<()>>>>,
    terms: RwLock<Arc<Terms>>,
    renewal: tokio::sync::Mutex<()>,
    cancellations: TaskTracker,
    last_id: AtomicU64,
    failures_in_a_row: AtomicU32,
}

/// Tells the server to stop if the request is dropped before its reply.
struct InFlight<'a> {
    connection: &'a Arc<Connection>,
    id: u64,
    cancel: bool,
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.connection.router.forget(self.id);
        if self.cancel {
            let (connection, params) = (self.connection.clone(), json!({ "requestId": self.id }));
            self.connection
                .cancel_with(async move { connection.notify("notifications/cancelled", Some(params)).await });
        }
    }
}

impl Router {
    pub fn wiring(self: &Arc<Self>) -> Wiring {
        Wiring { inbox: self.clone(), tasks: self.tasks.clone(), log: self.log.clone() }
    }
}

impl Connection {
    pub fn new(transport: Transport, router: Arc<Router>) -> Arc<Self> {
        Arc::new(Self {
            has_shared_stream: AtomicBool::new(transport.kind() != TransportKind::Http),
            terms: RwLock::new(Arc::new(Terms::before_handshake(transport.kind()))),
            transport,
            router,
            listener: Mutex::default(),
            renewal: tokio::sync::Mutex::default(),
            cancellations: TaskTracker::new(),
            last_id: AtomicU64::default(),
            failures_in_a_row: AtomicU32::default(),
        })
    }

    pub fn terms(&self) -> Arc<Terms> {
        self.terms.read().clone()
    }

    pub fn agree(&self, terms: Terms) {
        *self.terms.write() = Arc::new(terms);
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Relaxed) + 1
    }

    /// Sends `request`, on behalf of `call` if any, and once more if an expired session kept it from running.
    pub async fn request(self: &Arc<Self>, request: &Request<'_>, call: Option<u64>) -> Result<Reply, Fault> {
        let terms = self.terms();
        match self.request_under(&terms, request, call).await {
            Err(fault) if fault.error.code == Code::SessionExpired => {
                Box::pin(self.renew(&terms)).await?;
                Box::pin(self.request_under(&self.terms(), request, call)).await
            }
            other => other,
        }
    }

    pub async fn request_under(
        self: &Arc<Self>,
        terms: &Terms,
        request: &Request<'_>,
        call: Option<u64>,
    ) -> Result<Reply, Fault> {
        let mut retried = false;
        loop {
            match self.exchange(terms, request, call).await {
                // A fleet in the middle of an upgrade can refuse the very version that it names.
                Err(Fault { rpc: Some(rpc), .. }) if !retried && invites_retry(&rpc, terms) => retried = true,
                other => return other.map(|(reply, _)| reply),
            }
        }
    }

    /// One request and its reply, with the session id that came with it.
    pub async fn exchange(
        self: &Arc<Self>,
        terms: &Terms,
        request: &Request<'_>,
        call: Option<u64>,
    ) -> Result<(Reply, Option<http::HeaderValue>), Fault> {
        let (id, era) = (self.next_id(), terms.dialect.era);
        let modern_http = terms.is_modern_http();
        let mut headers = terms.headers.clone();
        if modern_http {
            request.describe_in(&mut headers);
        }
        let outgoing =
            Outgoing { body: request.body(id, era, call)?, id: Some(id), call, headers, resumable: era == Era::Legacy };
        let mut delivered = self.router.expect(id)?;
        // Over modern HTTP, closing the response is the cancellation.
        let cancel = !modern_http && !matches!(request.method, "initialize" | "server/discover");
        let mut in_flight = InFlight { connection: self, id, cancel };
        let ended = tokio::select! {
            biased;
            sent = self.transport.send(outgoing) => match self.note_reach(sent) {
                Ok(Receipt { outcome: Some(outcome), session_id }) => Ok((outcome, session_id)),
                Ok(_) if !self.has_shared_stream.load(Relaxed) => Err(no_reply().into()),
                Ok(_) => self.or_lost((&mut delivered).await.ok()).await.map(|outcome| (outcome, None)),
                Err(fault) => Err(fault),
            },
            outcome = &mut delivered => self.or_lost(outcome.ok()).await.map(|outcome| (outcome, None)),
        };
        in_flight.cancel = false;
        let (outcome, session_id) = ended?;
        outcome.map(|reply| (reply, session_id)).map_err(|rpc| Fault::from_rpc(*rpc, &self.router.log))
    }

    async fn or_lost(&self, outcome: Option<Outcome>) -> Result<Outcome, Fault> {
        match outcome {
            Some(outcome) => Ok(outcome),
            None => Err(self.router.lost().await.into()),
        }
    }

    /// HTTP has no connection whose end would show that the server is gone, so failures to reach it are counted.
    pub fn note_reach<T>(&self, sent: Result<T, Fault>) -> Result<T, Fault> {
        match &sent {
            Err(Fault { error, .. }) if error.code == Code::NetworkError => {
                if self.failures_in_a_row.fetch_add(1, Relaxed) + 1 >= FAILURES_UNTIL_DOWN {
                    self.router.close(error.clone());
                }
            }
            _ => self.failures_in_a_row.store(0, Relaxed),
        }
        sent
    }

    pub async fn notify(&self, method: &str, params: Option<Value>) {
        let mut message = json!({ "jsonrpc": "2.0", "method": method });
        if let Some(params) = params {
            message["params"] = params;
        }
        self.send_and_log(method, message.to_string(), self.terms().headers.clone()).await;
    }

    /// Sends a message that has no reply. Only the log hears of a failure.
    pub async fn send_and_log(&self, phase: &str, body: String, headers: HeaderMap) {
        let outgoing = Outgoing { body: body.into_bytes(), headers, ..Outgoing::default() };
        match timeout(NOTICE_TIMEOUT, self.transport.send(outgoing)).await {
            Ok(Ok(_)) => {}
            Ok(Err(fault)) => self.router.log.step(phase, fault.error),
            Err(_) => self.router.log.step(phase, "The server did not acknowledge it in time"),
        }
    }

    /// Runs `cancellation` in the background. Closing waits a moment for it.
    pub fn cancel_with(&self, cancellation: impl Future<Output = ()> + Send + 'static) {
        self.router.tasks.spawn(self.cancellations.track_future(cancellation));
    }

    /// Replaces the session of `expired`, unless another caller has done so meanwhile.
    pub async fn renew(self: &Arc<Self>, expired: &Arc<Terms>) -> Result<(), Error> {
        let _one_at_a_time = self.renewal.lock().await;
        if !Arc::ptr_eq(expired, &self.terms()) {
            return Ok(());
        }
        self.router.log.step("session", "The server has forgotten the session; opening a new one");
        match within(HTTP_START_TIMEOUT, self.initialize()).await {
            Ok(terms) => {
                self.agree(terms);
                (self.router.on_list_changed)();
                self.listen().await;
                Ok(())
            }
            Err(Fault { error, .. }) => {
                self.router.close(error.clone());
                // Whatever became of the handshake, the request that led to it never ran.
                Err(if error.code.needs_login() { error } else { Error { code: Code::NetworkError, ..error } })
            }
        }
    }

    pub async fn close(&self) {
        self.cancellations.close();
        let _ = timeout(FAREWELL_TIMEOUT, self.cancellations.wait()).await;
        let was_open = self.router.cause_of_closing().is_none();
        self.abandon();
        let terms = self.terms();
        match &self.transport {
            Transport::Stdio(stdio) => stdio.stop().await,
            Transport::Streamable(http) if was_open && terms.headers.contains_key(SESSION_ID) => {
                let _ = timeout(FAREWELL_TIMEOUT, http.end_session(terms.headers.clone())).await;
            }
            _ => {}
        }
    }

    /// Ends every task, and with them their hold on this connection.
    pub fn abandon(&self) {
        self.router.close(Error::new(Code::Cancelled, "The server was stopped or is being reconnected"));
    }
}

fn invites_retry(rpc: &RpcError, terms: &Terms) -> bool {
    terms.dialect.era == Era::Modern
        && rpc.code == RpcError::UNSUPPORTED_VERSION
        && lists(&rpc.data["supported"], MODERN_REVISION)
}

fn no_reply() -> Error {
    Error::new(Code::OutcomeUnknown, "The server accepted the request but has no stream to answer it on")
}
