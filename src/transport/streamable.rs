//! Streamable HTTP: one POST a message, answered with JSON or with an event stream.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderName, StatusCode};
use reqwest::Response;
use tokio::time::{sleep, timeout};

use super::events::{Event, Events, Position};
use super::remote::{CHECK_URL, is_event_stream};
use super::{Fault, MAX_MESSAGE_BYTES, Message, Outcome, Outgoing, Receipt, Remote, Wiring, too_large};
use crate::error::{Code, Error, Result};
use crate::net::{interrupted, media_type, read_rest};

pub const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

const RESUME_ATTEMPTS: u32 = 3;
/// How long a server gets to end a response stream after its reply.
const DRAIN: Duration = Duration::from_secs(1);

pub struct Streamable {
    remote: Remote,
    wiring: Wiring,
}

impl Streamable {
    pub fn new(remote: Remote, wiring: Wiring) -> Self {
        Self { remote, wiring }
    }

    pub async fn send(&self, mut outgoing: Outgoing) -> Result<Receipt, Fault> {
        let body = std::mem::take(&mut outgoing.body);
        let mut response = self.remote.post(&self.remote.url, outgoing.headers.clone(), body).await?;
        let session_id = response.headers().get(SESSION_ID).filter(|id| !id.is_empty()).cloned();
        if outgoing.id.is_none() {
            return Ok(Receipt { outcome: None, session_id });
        }
        let head = response.chunk().await.map_err(|cause| interrupted(response.url(), &cause))?.unwrap_or_default();
        let outcome = if carries_events(&response, &head) {
            if let Some(id) = &session_id {
                // The stream that answers the handshake can be resumed only within the session that it opens.
                outgoing.headers.entry(SESSION_ID).or_insert_with(|| id.clone());
            }
            let events = Events::new(stream::iter([Ok(head)]).chain(response.bytes_stream()));
            Some(self.follow_stream(events, &outgoing).await?)
        } else {
            self.read_whole(head, response, &outgoing).await?
        };
        Ok(Receipt { outcome, session_id })
    }

    /// Opens the stream for messages that belong to no request.
    pub async fn listen(&self, headers: &HeaderMap, position: &Position) -> Result<Events, Fault> {
        Ok(Events::new(self.remote.get(position.added_to(headers)).await?.bytes_stream()))
    }

    /// Tells the server that the session is over. A refusal is logged, and changes nothing.
    pub async fn end_session(&self, headers: HeaderMap) {
        let _ = self.remote.delete(headers).await;
    }

    async fn read_whole(&self, head: Bytes, response: Response, outgoing: &Outgoing) -> Result<Option<Outcome>> {
        let (status, kind) = (response.status(), response.headers().get(http::header::CONTENT_TYPE).cloned());
        let body = read_rest(&head, response, MAX_MESSAGE_BYTES).await;
        let body = body.map_err(|error| if error.code == Code::LimitExceeded { too_large() } else { error })?;
        let outcome = self.sort(Message::read(body.into(), &self.wiring.log).await?, outgoing);
        if outcome.is_some() || status == StatusCode::ACCEPTED {
            return Ok(outcome);
        }
        let error = self.remote.not_mcp(if head.is_empty() { "an empty body" } else { media_type(kind.as_ref()) });
        // A server that has got as far as a call is at the right address.
        Err(error.next_step(if outgoing.call.is_some() { "Look at the server's own log" } else { CHECK_URL }))
    }

    async fn follow_stream(&self, mut events: Events, outgoing: &Outgoing) -> Result<Outcome, Fault> {
        let mut position = Position::default();
        loop {
            match events.next(&mut position).await? {
                Some(Event::Message(data)) => {
                    if let Some(outcome) = self.sort(Message::read(data.into(), &self.wiring.log).await?, outgoing) {
                        self.drain(events);
                        return Ok(outcome);
                    }
                }
                Some(Event::Endpoint(_)) => {
                    let error = Error::new(Code::HttpError, "The server answered a POST with a legacy SSE stream");
                    return Err(Fault { status: Some(StatusCode::METHOD_NOT_ALLOWED), ..error.into() });
                }
                None => events = self.resume(&position, outgoing).await?,
            }
        }
    }

    /// The request has been received, so whatever goes wrong here, it must not look as if it could be sent again.
    async fn resume(&self, position: &Position, outgoing: &Outgoing) -> Result<Events> {
        let attempts = if outgoing.resumable && position.is_resumable() { RESUME_ATTEMPTS } else { 0 };
        for attempt in 1..=attempts {
            sleep(position.delay().saturating_mul(attempt)).await;
            match self.listen(&outgoing.headers, position).await {
                Ok(events) => return Ok(events),
                // 409: the server has yet to notice that the old stream is gone.
                Err(fault) if fault.status.is_some_and(|it| it.is_client_error() && it != StatusCode::CONFLICT) => {
                    break;
                }
                Err(fault) => self.wiring.log.step("resume", fault.error),
            }
        }
        Err(Error::new(Code::OutcomeUnknown, "The connection ended before the server answered"))
    }

    /// Picks out the request's own reply, and delivers the rest.
    fn sort(&self, messages: Vec<Message>, outgoing: &Outgoing) -> Option<Outcome> {
        let mut own = None;
        for message in messages {
            match message {
                Message::Response { id, outcome } if id.is_none() || id == outgoing.id => own = Some(outcome),
                other => self.wiring.inbox.deliver(other, outgoing.call),
            }
        }
        own
    }

    /// A response that is dropped before its end costs its connection, and the next call a new handshake.
    fn drain(&self, events: Events) {
        let wiring = self.wiring.clone();
        self.wiring.tasks.spawn(async move {
            let _ = timeout(DRAIN, events.deliver_all(&mut Position::default(), &wiring)).await;
        });
    }
}

/// Servers and gateways label JSON as events and events as JSON, so the body's first bytes count for more.
fn carries_events(response: &Response, head: &[u8]) -> bool {
    let opens_with = |openings: &[&str]| openings.iter().any(|it| head.trim_ascii_start().starts_with(it.as_bytes()));
    let labelled = is_event_stream(response) && response.status() != StatusCode::ACCEPTED;
    opens_with(&["data:", "event:", "id:", "retry:", ":"]) || labelled && !opens_with(&["{", "["])
}
