//! The servers of the user's file or of one workspace, and how a request finds one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;

use super::Hub;
use super::host_rows::Host;
use super::offer::Offer;
use super::server::{Role, Server};
use crate::config::{Layer, Problem};
use crate::error::{Code, Error, Result};

#[derive(Default)]
pub(super) struct Scopes {
    pub global: Scope,
    /// By real path.
    pub workspaces: HashMap<PathBuf, Scope>,
    /// Real paths by the spellings that callers use, which spares each call a look at the disk.
    pub real_paths: HashMap<PathBuf, PathBuf>,
    pub host: Arc<Host>,
    pub offers_made: u32,
}

#[derive(Default)]
pub(super) struct Scope {
    /// The last good state of its files.
    pub layer: Arc<Layer>,
    pub problems: Vec<Problem>,
    pub servers: Vec<Arc<Server>>,
    /// How many agents work here.
    pub users: usize,
    /// With the generation at which it was last found current.
    pub offer: Option<(u64, Arc<Offer>)>,
}

impl Scope {
    pub fn hides(&self, global_server: &str) -> bool {
        self.layer.exclude.iter().chain(&self.layer.disabled).any(|name| name == global_server)
    }
}

impl Scopes {
    pub fn workspace(&self, path: Option<&Path>) -> Option<&Scope> {
        self.workspaces.get(path?)
    }

    /// Has a spelling looked up again: since its last agent left, the folder may have been made, or a link moved.
    fn forget_if_unused(&mut self, spelling: &Path) {
        if self.workspace(self.real_paths.get(spelling).map(PathBuf::as_path)).is_some_and(|scope| scope.users == 0) {
            self.real_paths.remove(spelling);
        }
    }

    pub fn all_servers(&self) -> impl Iterator<Item = &Arc<Server>> {
        self.workspaces.values().chain([&self.global]).flat_map(|scope| &scope.servers)
    }

    /// The global servers that `workspace` does not hide, then its own.
    pub fn visible(&self, workspace: Option<&Path>) -> impl Iterator<Item = &Arc<Server>> {
        let scope = self.workspace(workspace);
        let shown = move |server: &&Arc<Server>| scope.is_none_or(|scope| !scope.hides(&server.entry().name));
        self.global.servers.iter().filter(shown).chain(scope.into_iter().flat_map(|scope| &scope.servers))
    }
}

#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Target {
    /// An id, or a name as seen from `workspace`.
    pub server: String,
    pub workspace: Option<PathBuf>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Place {
    pub workspace: Option<PathBuf>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct InWorkspace {
    pub workspace: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Settle {
    pub workspace: Option<PathBuf>,
    pub timeout_ms: u32,
}

impl Hub {
    /// Waits until the configuration that `workspace` sees has been read, and gives its real path. Starts nothing.
    pub(super) async fn enter(self: &Arc<Self>, workspace: Option<&Path>) -> Result<Option<PathBuf>> {
        self.loaded.get_or_try_init(|| self.reload()).await?;
        let Some(path) = workspace else { return Ok(None) };
        if let Some(real) = self.scopes.lock().real_paths.get(path) {
            return Ok(Some(real.clone()));
        }
        if !path.is_absolute() {
            return Err(Error::new(Code::BadRequest, format!("The workspace {} is not a full path", path.display()))
                .next_step("Give the folder's absolute path"));
        }
        // A folder that has gone is a workspace with no files.
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        self.load_workspace(real.clone()).await?;
        self.scopes.lock().real_paths.insert(path.to_owned(), real.clone());
        Ok(Some(real))
    }

    /// Any configured server, whatever its state. For what an agent may use, see `find_visible`.
    pub(super) async fn find(self: &Arc<Self>, target: &Target) -> Result<Arc<Server>> {
        let workspace = self.enter(target.workspace.as_deref()).await?;
        let scopes = self.scopes.lock();
        let in_reach = || scopes.workspace(workspace.as_deref()).into_iter().chain([&scopes.global]);
        let by_id = scopes.all_servers().filter(|server| server.entry().id == target.server);
        let by_name = in_reach().flat_map(|scope| &scope.servers).filter(|server| server.entry().name == target.server);
        if let Some(server) = by_id.chain(by_name).next() {
            return Ok(server.clone());
        }
        let mut problems = in_reach().flat_map(|scope| &scope.problems);
        let broken = problems.find(|problem| [&problem.id, &problem.name].contains(&&Some(target.server.clone())));
        Err(broken.map_or_else(|| no_such_server(&target.server), |problem| problem.error.clone()))
    }

    /// A server that an agent in the target's workspace may use: neither hidden there, nor another workspace's.
    pub(super) async fn find_visible(self: &Arc<Self>, target: &Target) -> Result<Arc<Server>> {
        let workspace = self.enter(target.workspace.as_deref()).await?;
        let scopes = self.scopes.lock();
        let named = scopes.visible(workspace.as_deref()).filter(|server| {
            let entry = server.entry();
            entry.id == target.server || entry.name == target.server
        });
        named.min_by_key(|server| server.gate.is_some()).cloned().ok_or_else(|| no_such_server(&target.server))
    }

    /// Counts one more agent in the workspace, and lists its servers that have no catalog yet.
    pub async fn open_workspace(self: &Arc<Self>, input: InWorkspace) -> Result<()> {
        self.count_user(&input.workspace, 1).await
    }

    /// The workspace's connections close after its last agent.
    pub async fn close_workspace(self: &Arc<Self>, input: InWorkspace) -> Result<()> {
        self.count_user(&input.workspace, -1).await
    }

    async fn count_user(self: &Arc<Self>, workspace: &Path, change: isize) -> Result<()> {
        // The lock is fair, so a close cannot overtake the open that is still loading the workspace.
        let _in_order = self.in_order.lock().await;
        if change > 0 {
            self.scopes.lock().forget_if_unused(workspace);
        }
        let real = self.enter(Some(workspace)).await?;
        let (users, servers) = self.with_scope(real.as_deref(), |scope| {
            scope.users = scope.users.saturating_add_signed(change);
            (scope.users, scope.servers.clone())
        });
        match real.filter(|_| users == 0) {
            Some(left) => {
                servers.iter().for_each(|server| server.stop());
                self.scopes.lock().global.servers.iter().for_each(|server| server.leave(&left));
            }
            None => self.start_due(&servers),
        }
        Ok(())
    }

    /// Waits for the servers in a view that have no catalog yet.
    pub async fn settle(self: &Arc<Self>, input: Settle) -> Result<()> {
        let workspace = self.enter(input.workspace.as_deref()).await?;
        let servers: Vec<_> =
            self.scopes.lock().visible(workspace.as_deref()).filter(|server| server.offers_tools()).cloned().collect();
        servers.iter().for_each(Server::start_if_due);
        let patience = Duration::from_millis(input.timeout_ms.into());
        join_all(servers.iter().map(|server| server.settle(patience))).await;
        Ok(())
    }

    pub(super) fn start_due(&self, servers: &[Arc<Server>]) {
        if !self.services.options.passive {
            servers.iter().filter(|server| server.offers_tools()).for_each(Server::start_if_due);
        }
    }
}

impl Server {
    /// The built-in client runs the others itself; we start a second copy only for a browser that wants their Apps.
    pub(super) fn offers_tools(&self) -> bool {
        self.role != Role::CardsOnly
    }
}

fn no_such_server(name: &str) -> Error {
    Error::new(Code::NotFound, format!("There is no MCP server \"{name}\""))
        .next_step("Check the name against the list of servers")
}
