//! Resources and their templates, in the form that the model reads.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::Hub;
use super::requester::Requester;
use super::scope::Target;
use super::server::Server;
use super::skills::Skill;
use crate::error::{Code, Result};
use crate::session::{READ_TIMEOUT, malformed};
use crate::tools::Block;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ListResources {
    #[serde(flatten)]
    pub target: Target,
    /// The `nextCursor` of the page before.
    pub cursor: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ReadResource {
    #[serde(flatten)]
    pub target: Target,
    pub uri: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ResourceBlocks {
    pub blocks: Vec<Block>,
}

impl Hub {
    pub async fn list_resources(self: &Arc<Self>, input: ListResources, by: &Requester) -> Result<ResourceBlocks> {
        self.list_page("resources/list", input, by).await
    }

    pub async fn list_resource_templates(
        self: &Arc<Self>,
        input: ListResources,
        by: &Requester,
    ) -> Result<ResourceBlocks> {
        self.list_page("resources/templates/list", input, by).await
    }

    /// A file that belongs to one of the server's skills is checked against that skill's manifest first.
    pub async fn read_resource(self: &Arc<Self>, input: ReadResource, by: &Requester) -> Result<ResourceBlocks> {
        let ReadResource { target, uri } = input;
        let (server, result) = self.read_from(&target, "resources/read", json!({ "uri": uri }), by).await?;
        let images = self.may_attach_images(&result, by).await;
        let renderer = self.services.renderer.clone();
        let render = move || {
            if let Some(skill) = Skill::all_of(&server).into_iter().find(|skill| skill.holds(&uri)) {
                skill.verify(&server, &uri, &result)?;
            }
            renderer.render_resource(&result, images).ok_or_else(|| malformed("a resource has no contents"))
        };
        Ok(ResourceBlocks { blocks: spawn_blocking(render).await?? })
    }

    async fn list_page(self: &Arc<Self>, method: &str, input: ListResources, by: &Requester) -> Result<ResourceBlocks> {
        let params = input.cursor.map_or(Value::Null, |cursor| json!({ "cursor": cursor }));
        let (_, page) = self.read_from(&input.target, method, params, by).await?;
        let renderer = self.services.renderer.clone();
        Ok(ResourceBlocks { blocks: spawn_blocking(move || renderer.render_text(page.get())).await? })
    }

    /// A request that changes nothing, and so is sent once more if its connection fails.
    pub(super) async fn read_from(
        self: &Arc<Self>,
        target: &Target,
        method: &str,
        params: Value,
        requester: &Requester,
    ) -> Result<(Arc<Server>, Box<RawValue>)> {
        let server = self.find_visible(target).await?;
        let workspace = self.enter(target.workspace.as_deref()).await?;
        let caller = self.caller(requester, &server, workspace.as_deref());
        let mut resent = false;
        loop {
            match server.session().await?.request(method, params.clone(), READ_TIMEOUT, &caller).await {
                Err(error) if !resent && matches!(error.code, Code::NetworkError | Code::OutcomeUnknown) => {
                    resent = true
                }
                Ok(result) => return Ok((server, result)),
                Err(error) => {
                    server.log.step(method, &error);
                    return Err(error);
                }
            }
        }
    }
}
