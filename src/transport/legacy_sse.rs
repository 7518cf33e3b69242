//! HTTP+SSE, from 2024-11-05: one event stream carries every reply, and the session ends with it.

use std::time::Duration;

use http::{HeaderMap, StatusCode};
use tokio::time::timeout;
use url::Url;

use super::events::{Event, Events, Position, stream_ended};
use super::remote::CHECK_URL;
use super::{Fault, Outgoing, Remote, Wiring};
use crate::error::{Code, Error, Result};
use crate::log::printable_url;

const ENDPOINT_WAIT: Duration = Duration::from_secs(10);

pub struct LegacySse {
    remote: Remote,
    endpoint: Url,
    wiring: Wiring,
}

impl LegacySse {
    pub async fn open(remote: Remote, wiring: Wiring) -> Result<Self, Fault> {
        let mut events = Events::new(remote.get(HeaderMap::new()).await?.bytes_stream());
        let announced = timeout(ENDPOINT_WAIT, announcement(&mut events)).await.ok().flatten().ok_or_else(|| {
            Error::new(Code::ParseError, "The server's event stream named no address to send messages to")
                .next_step(CHECK_URL)
        })?;
        let endpoint = resolve(&remote, announced.trim())?;
        // The address holds the session's id.
        endpoint.query_pairs().for_each(|(_, value)| wiring.log.conceal(&value.as_ref().into()));
        let reader = wiring.clone();
        wiring.tasks.spawn(async move {
            let ended = events.deliver_all(&mut Position::default(), &reader).await;
            reader.inbox.close(ended.err().unwrap_or_else(stream_ended));
        });
        Ok(Self { remote, endpoint, wiring })
    }

    pub async fn send(&self, outgoing: Outgoing) -> Result<(), Fault> {
        match self.remote.post(&self.endpoint, outgoing.headers, outgoing.body).await {
            Ok(_) => Ok(()),
            Err(fault) if fault.status == Some(StatusCode::NOT_FOUND) && fault.rpc_code().is_none() => {
                // The server has forgotten the session, so the message never ran, and a new stream is needed.
                let address = self.wiring.log.redact(&printable_url(&self.endpoint));
                let error = Error::new(Code::NetworkError, format!("{address} does not know the session (HTTP 404)"))
                    .next_step("Try again");
                self.wiring.inbox.close(error.clone());
                Err(error.into())
            }
            Err(fault) => Err(fault),
        }
    }
}

async fn announcement(events: &mut Events) -> Option<String> {
    loop {
        if let Event::Endpoint(address) = events.next(&mut Position::default()).await.ok()?? {
            return Some(address);
        }
    }
}

/// The address gets our token and headers, so it must be on the origin that the user configured.
fn resolve(remote: &Remote, announced: &str) -> Result<Url> {
    let joined = remote.url.join(announced).ok();
    joined.clone().filter(|endpoint| endpoint.origin() == remote.url.origin()).ok_or_else(|| {
        let named = joined.as_ref().map_or_else(|| "an invalid address".to_owned(), printable_url);
        Error::new(Code::UnsafeAddress, format!("The server asked for messages on another origin: {named}"))
            .next_step("If you trust that origin, put it in the entry's URL")
    })
}
