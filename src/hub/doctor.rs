//! Walks a server from its entry to its tool list, and stops at the first step that fails.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::Hub;
use super::scope::Target;
use super::server::{Gate, Server};
use crate::config;
use crate::entry::{Endpoint, HttpEndpoint, TransportKind};
use crate::error::{Code, Error, Result};
use crate::log::printable_url;

const REACH_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DoctorStep"))]
pub enum Stage {
    Config,
    Trust,
    Variables,
    Command,
    /// Name lookup, connection and TLS.
    Address,
    Login,
    Connect,
    Tools,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DoctorFinding"))]
pub struct Finding {
    pub step: Stage,
    pub ok: bool,
    /// What was found or, for a failure, its cause and remedy.
    pub detail: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Diagnosis {
    pub server: String,
    pub ok: bool,
    pub steps: Vec<Finding>,
}

impl Diagnosis {
    /// `None` ends the walk.
    fn record(&mut self, step: Stage, outcome: Result<String>) -> Option<()> {
        self.ok = outcome.is_ok();
        self.steps.push(Finding { step, ok: self.ok, detail: outcome.unwrap_or_else(|error| error.message) });
        self.ok.then_some(())
    }
}

impl Hub {
    /// Connects afresh, so a running server is restarted.
    pub async fn doctor(self: &Arc<Self>, target: Target) -> Result<Diagnosis> {
        let mut diagnosis = Diagnosis { server: target.server.clone(), ok: false, steps: Vec::new() };
        match self.find(&target).await {
            Ok(server) => {
                diagnosis.server.clone_from(&server.entry().name);
                self.walk(&server, &mut diagnosis).await;
                diagnosis.steps.iter_mut().for_each(|finding| finding.detail = server.log.redact(&finding.detail));
            }
            Err(error) if error.code == Code::InvalidConfig => _ = diagnosis.record(Stage::Config, Err(error)),
            Err(error) => return Err(error),
        }
        Ok(diagnosis)
    }

    async fn walk(&self, server: &Arc<Server>, diagnosis: &mut Diagnosis) -> Option<()> {
        let entry = server.entry();
        diagnosis.record(Stage::Config, self.check_entry(server))?;
        if entry.workspace.is_some() {
            diagnosis.record(Stage::Trust, server.check_gate().map(|()| "Approved for this workspace.".into()))?;
        }
        let (names, endpoint) = (config::variables(&entry), self.services.resolve(&entry, &server.log).await);
        if endpoint.is_err() || !names.is_empty() {
            let outcome = endpoint.as_ref().map(|_| format!("Expanded {}.", names.join(", ")));
            diagnosis.record(Stage::Variables, outcome.map_err(Error::clone))?;
        }
        match endpoint.ok()? {
            Endpoint::Stdio(local) => {
                let found = self.services.launcher.locate(&local).await;
                let describe =
                    |program: std::path::PathBuf| format!("{}, in {}.", program.display(), local.cwd.display());
                diagnosis.record(Stage::Command, found.map(describe))?;
            }
            Endpoint::Http(remote) => diagnosis.record(Stage::Address, self.reach(&remote).await)?,
        }

        let session = match server.reconnect().await {
            Err(error) if is_about_credentials(error.code) => return diagnosis.record(Stage::Login, Err(error)),
            Err(error) => return diagnosis.record(Stage::Connect, Err(error)),
            Ok(session) => session,
        };
        if server.state.lock().account.is_some() {
            diagnosis.record(Stage::Login, Ok("Signed in.".into()))?;
        }
        let dialect = session.dialect();
        let transport = match dialect.transport {
            TransportKind::Stdio => "stdio",
            TransportKind::Http => "Streamable HTTP",
            TransportKind::Sse => "legacy SSE",
        };
        diagnosis.record(Stage::Connect, Ok(format!("MCP {} over {transport}.", dialect.revision)))?;
        diagnosis.record(Stage::Tools, count_tools(server))
    }

    fn check_entry(&self, server: &Server) -> Result<String> {
        let entry = server.entry();
        if server.gate != Some(Gate::Untrusted) {
            server.check_gate()?;
        }
        self.with_scope(entry.workspace.as_deref(), |scope| {
            // The server that runs may be the last good state of an entry, or a file, that is broken now.
            let is_ours = |name: &Option<String>| name.as_ref() == Some(&entry.name);
            let mut problems = scope.problems.iter();
            if let Some(problem) = problems.find(|problem| is_ours(&problem.name)) {
                return Err(problem.error.clone());
            }
            let origin =
                entry.file.as_ref().map_or("Built in.".into(), |file| format!("Read from {}.", file.display()));
            let warnings = scope.layer.warnings.iter().filter(|warning| is_ours(&warning.name));
            Ok(warnings.fold(origin, |text, warning| format!("{text}\n{}", warning.error)))
        })
    }

    /// Any answer will do. It carries no credentials, and starts no session.
    async fn reach(&self, endpoint: &HttpEndpoint) -> Result<String> {
        let (url, address) = (&endpoint.url, printable_url(&endpoint.url));
        let http = self.services.http.for_server(url);
        match tokio::time::timeout(REACH_PATIENCE, http.send(reqwest::Request::new(http::Method::HEAD, url.clone())))
            .await
        {
            Ok(Err(error)) if error.code == Code::NetworkError => Err(error),
            Ok(_) => Ok(format!("{address} can be reached.")),
            Err(_) => {
                Err(Error::new(Code::Timeout, format!("{address} gave no answer in {} s", REACH_PATIENCE.as_secs()))
                    .next_step("Check the address, your network and any proxy"))
            }
        }
    }
}

fn is_about_credentials(code: Code) -> bool {
    use Code::{DiscoveryFailed, MissingClientId, RefreshFailed, TokenExchangeFailed, Unauthorized};
    code.needs_login()
        || matches!(code, Unauthorized | MissingClientId | RefreshFailed | DiscoveryFailed | TokenExchangeFailed)
}

fn count_tools(server: &Server) -> Result<String> {
    let stock = server.stock().ok_or_else(|| {
        Error::new(Code::InitializeFailed, "The server has not listed its tools").next_step("Read its log")
    })?;
    let rejected = stock.catalog.rejected.iter().map(|tool| format!("\nLeft out {}: {}", tool.name, tool.reason));
    Ok(format!("{} listed.{}", stock.catalog.tools.len(), rejected.collect::<String>()))
}
