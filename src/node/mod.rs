//! The napi binding, and the only code that knows Node. `lib/hub.js` is its one caller.
//!
//! Requests, replies and events cross as JSON text, typed by `types.d.ts`.

#[cfg(test)]
mod declarations;
mod mailbox;
mod operations;
mod reply;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{AbortHandle, Abortable};
use napi::bindgen_prelude::Function;
use napi_derive::napi;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::runtime::{Builder, Runtime};

use self::mailbox::{Letter, Mailbox, Sender};
use self::reply::Reply;
use crate::error::{Code, Error, Result};
use crate::hub::requester::Requester;
use crate::hub::{Hub, catch_panic};

/// How long a blocking task, such as a name lookup, may hold up the end of the threads.
const THREAD_LIMIT: Duration = Duration::from_millis(500);

/// The version of the package that this addon was built for.
#[napi]
#[cfg_attr(test, allow(dead_code, reason = "napi registers nothing in a test build"))]
pub fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

/// One hub on a runtime of its own, so that disposing of it leaves no thread behind.
#[napi]
pub struct NativeHub {
    running: Option<(Arc<Hub>, Runtime, Sender)>,
    mailbox: Mailbox,
    pending: Arc<Mutex<HashMap<u32, AbortHandle>>>,
}

#[napi]
impl NativeHub {
    /// `options` is a `HubOptions`. `on_mail` says that there is something to `collect`, and keeps no process alive.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String, on_mail: Function<(), ()>) -> napi::Result<Self> {
        let options = parse(&options).map_err(|error| napi::Error::from_reason(error.message))?;
        let mailbox = Mailbox::default();
        let sender = mailbox.sender(&on_mail)?;
        let events = sender.clone();
        // One worker: the work is mostly waiting, and each further thread adds hops to a small call.
        let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("dsh-mcp").enable_all().build()?;
        let _inside = runtime.enter();
        let hub = Hub::open(options, move |event| {
            if let Ok(event) = Reply::success(event) {
                events.announce(event);
            }
        });
        Ok(Self { running: Some((hub, runtime, sender)), mailbox, pending: Arc::default() })
    }

    /// Runs one of `Operations`. The caller chooses `id`, which names it in its reply, in events and to `cancel`.
    #[napi(catch_unwind)]
    pub fn request(&self, id: u32, operation: String, input: String, agent: Option<String>) {
        let Some((hub, runtime, sender)) = &self.running else { return };
        let (hub, pending, promised) = (hub.clone(), self.pending.clone(), sender.promise(id));
        let (abort, registration) = AbortHandle::new_pair();
        pending.lock().insert(id, abort);
        runtime.spawn(async move {
            let requester = Requester { request: id, agent };
            let work = catch_panic(operations::run(&hub, &operation, &input, &requester));
            let outcome = Abortable::new(work, registration).await;
            pending.lock().remove(&id);
            if let Ok(outcome) = outcome {
                promised.keep(outcome.unwrap_or_else(Reply::failure));
            }
        });
    }

    /// The oldest replies and, with no request, `HubEvent`s. `on_mail` stays silent until this has given them all.
    #[napi(catch_unwind, ts_return_type = "[request: number | null, json: string, buffers: Uint8Array[]][]")]
    pub fn collect(&self) -> Vec<Letter> {
        self.mailbox.collect()
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self, id: u32) {
        if let Some(request) = self.pending.lock().remove(&id) {
            request.abort();
        }
    }

    /// Answers the `ask` event `id`. `null` means that nobody can.
    #[napi(catch_unwind)]
    pub fn answer(&self, id: u32, answer: String) {
        if let Some((hub, ..)) = &self.running {
            hub.answer(id, serde_json::from_str(&answer).unwrap_or_default());
        }
    }

    /// Cancels every request, closes every connection and ends the threads. Then it answers the request `id`.
    #[napi(catch_unwind)]
    pub fn dispose(&mut self, id: u32) -> napi::Result<()> {
        self.pending.lock().drain().for_each(|(_, request)| request.abort());
        if let Some((hub, runtime, sender)) = self.running.take() {
            let mut promised = Some(sender.promise(id));
            // A runtime cannot end itself, and the event loop must not wait for it.
            std::thread::Builder::new().spawn(move || {
                runtime.block_on(async {
                    if let Some(late_refreshes) = hub.shutdown().await {
                        drop(promised.take());
                        late_refreshes.await;
                    }
                    drop(hub);
                });
                runtime.shutdown_timeout(THREAD_LIMIT);
                drop(promised);
            })?;
        }
        Ok(())
    }
}

impl Drop for NativeHub {
    fn drop(&mut self) {
        if let Some((_, runtime, _)) = self.running.take() {
            runtime.shutdown_background();
        }
    }
}

fn parse<T: DeserializeOwned>(input: &str) -> Result<T> {
    serde_json::from_str(input).map_err(|cause| {
        Error::new(Code::BadRequest, format!("The request is malformed: {cause}"))
            .next_step("Correct it and send it again")
    })
}
