//! Carries JSON-RPC messages to one server and back. Nothing here knows what a method means.

pub mod child;
mod events;
mod fault;
mod legacy_sse;
mod message;
mod remote;
mod scan;
mod stdio;
mod streamable;
mod tasks;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use http::{HeaderMap, HeaderValue};

pub use self::events::Position;
pub use self::fault::{Fault, RpcError, quote};
pub use self::legacy_sse::LegacySse;
pub use self::message::{Message, Outcome, Reply};
pub use self::remote::Remote;
pub use self::scan::{Outline, children, closing_quote, cutting_place, mend_surrogates, string_contents};
pub use self::stdio::Stdio;
pub use self::streamable::{SESSION_ID, Streamable};
pub use self::tasks::Tasks;
use crate::entry::TransportKind;
use crate::error::{Code, Error};
use crate::log::Log;

pub const MAX_MESSAGE_BYTES: usize = 128 << 20;

/// Receives whatever the server sends, except a reply that [`Transport::send`] returns itself.
pub trait Inbox: Send + Sync {
    /// `call` is the [`Outgoing::call`] whose own response stream carried the message.
    fn deliver(&self, message: Message, call: Option<u64>);

    /// The connection is over. Only the first cause counts.
    fn close(&self, cause: Error);
}

/// What every transport needs from the connection that it serves.
#[derive(Clone)]
pub struct Wiring {
    pub inbox: Arc<dyn Inbox>,
    pub tasks: Tasks,
    pub log: Log,
}

#[derive(Default)]
pub struct Outgoing {
    pub body: Vec<u8>,
    /// Set for a request.
    pub id: Option<u64>,
    /// Labels the messages that come on this request's own response stream.
    pub call: Option<u64>,
    /// Protocol headers, for the transports that have any.
    pub headers: HeaderMap,
    /// Whether a broken response stream may be picked up again with a GET.
    pub resumable: bool,
}

#[derive(Default)]
pub struct Receipt {
    /// `None` when the reply, if one is due, will come through the inbox.
    pub outcome: Option<Outcome>,
    pub session_id: Option<HeaderValue>,
}

pub enum Transport {
    Stdio(Stdio),
    Streamable(Streamable),
    LegacySse(LegacySse),
}

impl Transport {
    pub async fn send(&self, outgoing: Outgoing) -> Result<Receipt, Fault> {
        match self {
            Self::Stdio(stdio) => stdio.send(outgoing.body).await.map(|()| Receipt::default()),
            Self::Streamable(streamable) => streamable.send(outgoing).await,
            Self::LegacySse(sse) => sse.send(outgoing).await.map(|()| Receipt::default()),
        }
    }

    pub fn kind(&self) -> TransportKind {
        match self {
            Self::Stdio(_) => TransportKind::Stdio,
            Self::Streamable(_) => TransportKind::Http,
            Self::LegacySse(_) => TransportKind::Sse,
        }
    }
}

fn too_large() -> Error {
    Error::new(Code::LimitExceeded, format!("The server sent a message of more than {} MiB", MAX_MESSAGE_BYTES >> 20))
        .next_step("Ask it for less at a time")
}
