//! Who made a request, so that what a server asks meanwhile goes back to them and to nobody else.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Hub;
use super::events::{Event, Events, Question};
use super::server::Server;
use crate::entry::Entry;
use crate::session::{Caller, InputRequest, Progress};
use crate::tools::may_hold_image;

/// A server can report progress far faster than the host's event loop takes it, so after a burst the rest is thinned.
const REPORT_INTERVAL: Duration = Duration::from_millis(50);
const REPORT_BURST: u32 = 100;

pub struct Requester {
    /// The host's number for the request.
    pub request: u32,
    pub agent: Option<String>,
}

impl Hub {
    /// `workspace` is the root that `server` is told of.
    pub(super) fn caller(&self, requester: &Requester, server: &Server, workspace: Option<&Path>) -> Arc<dyn Caller> {
        Arc::new(HostCaller {
            request: requester.request,
            agent: requester.agent.clone(),
            workspace: workspace.map(Path::to_owned),
            entry: server.entry(),
            events: self.services.events.clone(),
            reported_until: Mutex::new(Instant::now()),
        })
    }

    /// Whether the images in `result` may be attached. The host looks its model up only if there may be any.
    pub(super) async fn may_attach_images(&self, result: &RawValue, requester: &Requester) -> bool {
        let question = Question::Images { request: requester.request };
        may_hold_image(result) && self.services.events.ask(question).await == Some(Value::Bool(true))
    }
}

struct HostCaller {
    request: u32,
    agent: Option<String>,
    workspace: Option<PathBuf>,
    entry: Arc<Entry>,
    events: Arc<Events>,
    /// When the reports so far would have ended, had they come one an interval.
    reported_until: Mutex<Instant>,
}

impl Caller for HostCaller {
    fn agent(&self) -> Option<&str> {
        self.agent.as_deref()
    }

    fn workspace(&self) -> Option<&Path> {
        self.workspace.as_deref()
    }

    fn progress(&self, progress: Progress) {
        let (mut until, now) = (self.reported_until.lock(), Instant::now());
        if *until < now + REPORT_INTERVAL * REPORT_BURST {
            *until = now.max(*until) + REPORT_INTERVAL;
            self.events.emit(Event::Progress { request: self.request, progress });
        }
    }

    fn became_task(&self) {
        self.events.emit(Event::Task { request: self.request });
    }

    fn input(&self, input: InputRequest) -> BoxFuture<'_, Option<Value>> {
        let (request, server) = (self.request, self.entry.name.clone());
        Box::pin(self.events.ask(match input {
            InputRequest::Elicitation(params) => Question::Elicitation { request, server, params },
            InputRequest::Sampling(params) => Question::Sampling { request, server, params },
        }))
    }
}
