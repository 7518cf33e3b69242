//! The calls in progress on one connection, and whose business a server's request is.
//!
//! A legacy server keeps state between calls, and one server may be shared by many agents. So a request goes to an
//! agent only if no other can have caused it, and a connection that has been told one workspace's root serves no other.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Caller;
use super::budget::Budget;

/// A server may go on with a call that we gave up on, and ask about it, for a while.
const ABANDONED_FOR: Duration = Duration::from_secs(10);

/// One caller's wait for a final result, which can take several requests.
pub struct Call {
    /// Also its progress token.
    pub id: u64,
    pub caller: Arc<dyn Caller>,
    pub budget: Budget,
    pub task_id: OnceLock<String>,
    pub ended: CancellationToken,
}

#[derive(PartialEq)]
struct Party {
    agent: Option<String>,
    workspace: Option<PathBuf>,
}

impl Party {
    fn of(call: &Call) -> Self {
        Self { agent: call.caller.agent().map(str::to_owned), workspace: call.caller.workspace().map(Path::to_owned) }
    }
}

#[derive(Default)]
pub struct Calls {
    active: BTreeMap<u64, Arc<Call>>,
    abandoned: Vec<(Party, Instant)>,
    /// The workspace that this connection serves alone: from the start, or since the server was told its root.
    root: Option<PathBuf>,
}

impl Calls {
    pub fn rooted_at(root: Option<PathBuf>) -> Self {
        Self { root, ..Self::default() }
    }

    pub fn serves(&self, workspace: Option<&Path>) -> bool {
        self.root.is_none() || self.root.as_deref() == workspace
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn begin(&mut self, call: Arc<Call>) {
        self.active.insert(call.id, call);
    }

    pub fn end(&mut self, call: &Call, answered: bool) {
        self.active.remove(&call.id);
        if !answered {
            let party = Party::of(call);
            self.abandoned.retain(|(other, since)| *other != party && since.elapsed() < ABANDONED_FOR);
            self.abandoned.push((party, Instant::now()));
        }
    }

    pub fn get(&self, id: u64) -> Option<Arc<Call>> {
        self.active.get(&id).cloned()
    }

    pub fn running_task(&self, task_id: &str) -> Option<u64> {
        self.active.values().find(|call| call.task_id.get().is_some_and(|id| id == task_id)).map(|call| call.id)
    }

    /// The calls that may have caused a request, oldest first. Empty unless they are all one agent's.
    pub fn suspects(&self, known: Option<u64>) -> Vec<Arc<Call>> {
        match known {
            Some(id) => self.get(id).into_iter().collect(),
            None if self.all_agree(|one, other| one == other) => self.active.values().cloned().collect(),
            None => Vec::new(),
        }
    }

    /// The root to tell the server, if there is exactly one that it may mean. The server may remember it.
    pub fn disclose_root(&mut self) -> Option<PathBuf> {
        if self.root.is_none() && self.all_agree(|one, other| one.workspace == other.workspace) {
            self.root = self.active.values().next().and_then(|call| Party::of(call).workspace);
        }
        self.root.clone()
    }

    fn all_agree(&self, agree: impl Fn(&Party, &Party) -> bool) -> bool {
        let active: Vec<Party> = self.active.values().map(|call| Party::of(call)).collect();
        let lingering = self.abandoned.iter().filter(|(_, since)| since.elapsed() < ABANDONED_FOR);
        let mut parties = active.iter().chain(lingering.map(|(party, _)| party));
        parties.next().is_some_and(|first| parties.all(|other| agree(first, other)))
    }
}
