//! Replies and events wait here, in order, until JavaScript collects them.
//!
//! A promise of napi's would cost a thread-safe function for each request. Sending them all through one would let
//! Node deliver a thousand in a row while the rest of the host waits. So the one that we have only rings.

use std::collections::VecDeque;
use std::sync::Arc;

use napi::bindgen_prelude::{Buffer, Function};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use parking_lot::Mutex;

use super::reply::Reply;
use crate::error::{Code, Error};

/// So that a flood of mail leaves the host its turns.
const MAX_COLLECTED: usize = 64;

/// The request that it answers, or none for an event; JSON text; and the buffers that this refers to.
pub type Letter = (Option<u32>, String, Vec<Buffer>);

type Posted = (Option<u32>, Reply);

#[derive(Clone, Default)]
pub struct Mailbox(Arc<Mutex<VecDeque<Posted>>>);

impl Mailbox {
    /// `on_mail` is called when the mailbox stops being empty, until the sender and its clones have gone.
    pub fn sender(&self, on_mail: &Function<(), ()>) -> napi::Result<Sender> {
        let (mailbox, bell) = (self.clone(), on_mail.build_threadsafe_function().weak::<true>().build()?);
        Ok(Sender(Arc::new(move |request, reply| {
            let mut waiting = mailbox.0.lock();
            waiting.push_back((request, reply));
            let is_first = waiting.len() == 1;
            drop(waiting);
            if is_first {
                bell.call((), ThreadsafeFunctionCallMode::NonBlocking);
            }
        })))
    }

    pub fn collect(&self) -> Vec<Letter> {
        let mut waiting = self.0.lock();
        let count = waiting.len().min(MAX_COLLECTED);
        let letter = |(request, Reply { json, buffers }): Posted| {
            (request, json, buffers.into_iter().map(Buffer::from).collect())
        };
        waiting.drain(..count).map(letter).collect()
    }
}

#[derive(Clone)]
pub struct Sender(Arc<dyn Fn(Option<u32>, Reply) + Send + Sync>);

impl Sender {
    pub fn announce(&self, event: Reply) {
        self.0(None, event);
    }

    pub fn promise(&self, request: u32) -> Promised {
        Promised { request, sender: Some(self.clone()) }
    }
}

/// Answers its request whatever becomes of the task that holds it.
pub struct Promised {
    request: u32,
    sender: Option<Sender>,
}

impl Promised {
    pub fn keep(mut self, reply: Reply) {
        self.settle(|| reply);
    }

    fn settle(&mut self, reply: impl FnOnce() -> Reply) {
        if let Some(sender) = self.sender.take() {
            sender.0(Some(self.request), reply());
        }
    }
}

impl Drop for Promised {
    fn drop(&mut self) {
        self.settle(|| Reply::failure(Error::new(Code::Cancelled, "The request was cancelled")));
    }
}
