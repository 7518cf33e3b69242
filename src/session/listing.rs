//! Everything that a server offers, as it sent it.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::connection::Connection;
use super::dialect::SKILLS_EXTENSION;
use super::headers::Mirror;
use super::pages::{List, PROMPTS, Pages, SKILLS, TOOLS};
use super::reply::{check_depth, tree};
use super::terms::Terms;
use super::{Dialect, READ_TIMEOUT};
use crate::error::{Code, Result};
use crate::transport::{Outline, RpcError};

/// For a list that the tools should not be kept waiting for, and one that the server never promised.
const EXTRAS_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub dialect: Dialect,
    pub instructions: Option<String>,
    pub has_resources: bool,
    /// In the server's order. An item may be any JSON value, and two may share a name.
    pub tools: Vec<Box<RawValue>>,
    pub withheld: Vec<Withheld>,
    pub prompts: Vec<Box<RawValue>>,
    pub skills: Vec<Box<RawValue>>,
}

/// A tool that the protocol or a limit forbids us to offer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Withheld {
    pub name: String,
    pub reason: String,
}

impl Connection {
    /// Also returns how long the server said that its tools stay fresh.
    pub async fn listing(self: &Arc<Self>) -> Result<(Listing, Duration)> {
        let terms = self.terms();
        let (tools, prompts, skills) = tokio::try_join!(
            self.tools(&terms),
            self.extras(PROMPTS, terms.offers(&["prompts"])),
            self.extras(SKILLS, terms.offers(&["extensions", SKILLS_EXTENSION])),
        )?;
        let mut listing = Listing {
            dialect: terms.dialect.clone(),
            instructions: terms.instructions.clone(),
            has_resources: terms.offers(&["resources"]),
            prompts,
            skills: skills.into_iter().filter(|skill| self.is_verifiable(skill)).collect(),
            ..Listing::default()
        };
        for tool in tools.items {
            match objection(&tool, &terms) {
                None => listing.tools.push(tool),
                Some(reason) => {
                    let name = name_of(&tool).unwrap_or_default();
                    self.router.log.step(TOOLS.method, format!("Left out {name}: {reason}"));
                    listing.withheld.push(Withheld { name, reason });
                }
            }
        }
        Ok((listing, tools.ttl))
    }

    pub async fn current_definition(self: &Arc<Self>, name: &str) -> Result<Option<Box<RawValue>>> {
        let tools = self.tools(&self.terms()).await?.items;
        Ok(tools.into_iter().find(|tool| name_of(tool).is_some_and(|it| it == name)))
    }

    /// Some servers have tools without declaring them, and some declare them and have none.
    async fn tools(self: &Arc<Self>, terms: &Terms) -> Result<Pages> {
        let declared = terms.offers(&["tools"]);
        match self.all_pages(TOOLS, if declared { READ_TIMEOUT } else { EXTRAS_TIMEOUT }).await {
            Err(fault) if fault.rpc_code() == Some(RpcError::METHOD_NOT_FOUND) => Ok(Pages::default()),
            Err(fault)
                if !declared && matches!(fault.error.code, Code::RpcError | Code::ParseError | Code::Timeout) =>
            {
                Ok(Pages::default())
            }
            other => Ok(other?),
        }
    }

    fn is_verifiable(&self, skill: &RawValue) -> bool {
        let skill = tree(skill).unwrap_or_default();
        let has_manifest = skill["resources"].is_array();
        if !has_manifest {
            self.router
                .log
                .step(SKILLS.method, format!("Left out {}: it lists no digests to verify it by", skill["uri"]));
        }
        has_manifest
    }

    /// A broken list of prompts or skills costs only itself. A broken connection says nothing about the list.
    async fn extras(self: &Arc<Self>, list: List, declared: bool) -> Result<Vec<Box<RawValue>>> {
        if !declared {
            return Ok(Vec::new());
        }
        match self.all_pages(list, EXTRAS_TIMEOUT).await {
            Ok(mut pages) => {
                pages.items.retain(|item| check_depth(&Outline::of(item.get())).is_ok());
                Ok(pages.items)
            }
            Err(fault) if matches!(fault.error.code, Code::NetworkError | Code::OutcomeUnknown) => Err(fault.error),
            Err(_) => Ok(Vec::new()),
        }
    }
}

fn objection(tool: &RawValue, terms: &Terms) -> Option<String> {
    let too_deep = check_depth(&Outline::of(tool.get())).err().map(|error| error.message);
    too_deep.or_else(|| terms.is_modern_http().then(|| Mirror::of(tool).err()).flatten())
}

fn name_of(tool: &RawValue) -> Option<String> {
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    serde_json::from_str::<Named>(tool.get()).ok().map(|tool| tool.name)
}
