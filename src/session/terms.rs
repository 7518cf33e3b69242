//! What client and server have agreed, and the two ways of agreeing it: `initialize` and `server/discover`.

use std::sync::Arc;

use http::{HeaderMap, HeaderValue};
use serde_json::{Value, json};

use super::Dialect;
use super::connection::Connection;
use super::dialect::{
    LEGACY_REVISIONS, MODERN_REVISION, client_capabilities, client_info, lists, shared_legacy_revision,
};
use super::headers::header_value;
use super::reply::tree;
use super::request::Request;
use crate::entry::{Era, TransportKind};
use crate::error::{Code, Error};
use crate::transport::{Fault, RpcError, SESSION_ID, quote};

/// What to offer a server that refuses our newest legacy revision without naming its own.
const PLAIN_REVISION: &str = "2025-03-26";

#[derive(Default)]
pub struct Terms {
    pub dialect: Dialect,
    pub capabilities: Value,
    pub instructions: Option<String>,
    /// The revision and the session id, for every HTTP request.
    pub headers: HeaderMap,
    /// These are legacy terms with a process that has shown, too late, that it speaks the modern protocol as well.
    pub second_best: bool,
}

impl Terms {
    pub fn before_handshake(transport: TransportKind) -> Self {
        Self { dialect: Dialect { transport, ..Dialect::default() }, ..Self::default() }
    }

    fn new(era: Era, revision: &str, transport: TransportKind, greeting: &Value) -> Self {
        let mut headers = HeaderMap::new();
        if transport != TransportKind::Stdio {
            headers.insert("mcp-protocol-version", header_value(revision));
        }
        Self {
            dialect: Dialect { era, revision: revision.to_owned(), transport, tentative: false },
            capabilities: greeting["capabilities"].clone(),
            instructions: greeting["instructions"].as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned),
            headers,
            second_best: false,
        }
    }

    pub fn is_modern_http(&self) -> bool {
        self.dialect.era == Era::Modern && self.dialect.transport == TransportKind::Http
    }

    /// Whether the server declared the capability at this path.
    pub fn offers(&self, path: &[&str]) -> bool {
        !matches!(path.iter().fold(&self.capabilities, |value, key| &value[key]), Value::Null | Value::Bool(false))
    }
}

impl Connection {
    /// `None` when the answer is no discover result, or lists only legacy revisions.
    pub async fn discover(self: &Arc<Self>) -> Result<Option<Terms>, Fault> {
        let terms = |greeting| Terms::new(Era::Modern, MODERN_REVISION, self.transport.kind(), greeting);
        let request = Request::new("server/discover", Value::Null);
        let greeting = tree(&self.request_under(&terms(&Value::Null), &request, None).await?.json)?;
        let supported = &greeting["supportedVersions"];
        if lists(supported, MODERN_REVISION) {
            self.log_greeting("discover", &greeting["_meta"]["io.modelcontextprotocol/serverInfo"], MODERN_REVISION);
            Ok(Some(terms(&greeting)))
        } else if supported.is_array() && shared_legacy_revision(supported).is_none() {
            Err(self.no_shared_revision(supported).into())
        } else {
            Ok(None)
        }
    }

    pub async fn initialize(self: &Arc<Self>) -> Result<Terms, Fault> {
        let (greeting, session_id) = match self.offer(LEGACY_REVISIONS[0]).await {
            Err(fault) => match second_offer(&fault) {
                Some(revision) => {
                    self.router.log.step("initialize", format!("{} Offering {revision}.", fault.error));
                    self.offer(revision).await?
                }
                None => return Err(fault),
            },
            Ok(accepted) => accepted,
        };
        let picked = &greeting["protocolVersion"];
        // Revisions that were never published, such as 2024-10-07, are in use too, and differ in nothing we need.
        let revision = picked.as_str().filter(|revision| ("2024"..=MODERN_REVISION).contains(revision));
        let revision = revision.ok_or_else(|| self.no_shared_revision(picked))?;
        let mut terms = Terms::new(Era::Legacy, revision, self.transport.kind(), &greeting);
        if let Some(mut id) = session_id {
            self.router.log.conceal(&String::from_utf8_lossy(id.as_bytes()).as_ref().into());
            id.set_sensitive(true);
            terms.headers.insert(SESSION_ID, id);
        }
        self.log_greeting("initialize", &greeting["serverInfo"], revision);
        let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        self.send_and_log("initialized", initialized.to_string(), terms.headers.clone()).await;
        Ok(terms)
    }

    async fn offer(self: &Arc<Self>, revision: &str) -> Result<(Value, Option<HeaderValue>), Fault> {
        let capabilities = client_capabilities(revision);
        let params = json!({ "protocolVersion": revision, "capabilities": capabilities, "clientInfo": client_info() });
        let terms = Terms::before_handshake(self.transport.kind());
        let (reply, session_id) = self.exchange(&terms, &Request::new("initialize", params), None).await?;
        Ok((tree(&reply.json)?, session_id))
    }

    pub fn no_shared_revision(&self, theirs: &Value) -> Error {
        let (theirs, legacy) = (quote(&theirs.to_string(), &self.router.log), LEGACY_REVISIONS.join(", "));
        let cause = format!("The server speaks MCP {theirs}, and this plugin speaks {MODERN_REVISION}, {legacy}");
        Error::new(Code::InitializeFailed, cause).next_step("Update the older of the two")
    }

    fn log_greeting(&self, phase: &str, server: &Value, revision: &str) {
        let (name, version) = (server["name"].as_str(), server["version"].as_str());
        let server = [name.unwrap_or("The server"), version.unwrap_or_default()].join(" ");
        self.router.log.step(phase, format!("{} speaks MCP {revision}", server.trim_end()));
    }
}

/// A server should answer an unknown revision with its own, but some refuse it, or a capability that came with it.
fn second_offer(refusal: &Fault) -> Option<&'static str> {
    let rpc = refusal.rpc.as_ref().filter(|_| refusal.error.code == Code::RpcError)?;
    match &rpc.data["supported"] {
        Value::Array(_) => shared_legacy_revision(&rpc.data["supported"]),
        _ if rpc.code == RpcError::METHOD_NOT_FOUND || is_modern(rpc) => None,
        _ => Some(PLAIN_REVISION),
    }
}

/// Whether only a modern server can have sent this.
pub fn is_modern(rpc: &RpcError) -> bool {
    matches!(rpc.code, RpcError::HEADER_MISMATCH | RpcError::MISSING_CAPABILITY | RpcError::UNSUPPORTED_VERSION)
}
