//! What a card asks of the hub. The card names the server; whatever the App says is confined to that one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::Hub;
use super::call::{Call, Origin};
use super::link::Link;
use super::offer::{Offer, Source};
use super::requester::Requester;
use super::scope::{Place, Target};
use super::server::{Role, Server};
use crate::apps::{self, Card, MAX_STATE_BYTES, Page, Presentation, SharedContext};
use crate::binary::Binary;
use crate::entry::{Entry, Rule};
use crate::error::{Code, Error, Result};
use crate::log::excerpt;
use crate::tools::public_name;

/// What an App may ask its server, besides its tools.
const READING_METHODS: [&str; 4] = ["resources/read", "resources/list", "resources/templates/list", "prompts/list"];
/// How long the first result of a built-in row's tool waits to learn whether that tool has an App.
const LISTING_PATIENCE: Duration = Duration::from_secs(5);
/// How far the resource list is searched for an App's metadata.
const MAX_LIST_PAGES: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AppTool {
    /// The public name.
    name: String,
    server: String,
    server_id: String,
    tool: String,
    resource_uri: String,
}

impl AppTool {
    fn new(offer: &Offer, entry: &Entry, tool: String, resource_uri: String) -> Self {
        let name = offer.name_of(entry, &tool);
        Self { name, server: entry.name.clone(), server_id: entry.id.clone(), tool, resource_uri }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AppList {
    apps: Vec<AppTool>,
    /// A server is still being listed.
    pending: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct FindApp {
    /// A tool's public name.
    name: String,
    workspace: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OpenApp {
    card: Card,
    tool: String,
    resource_uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OpenedApp {
    frame_url: String,
    html: String,
    presentation: Presentation,
    /// The tool's definition as JSON text, if the server still lists it.
    tool: Option<String>,
    /// The saved view state, as JSON text.
    state: Option<String>,
    max_state_bytes: usize,
    context: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct AppRequest {
    card: Card,
    method: String,
    /// JSON text.
    params: String,
    /// The user has agreed to this call, as an `ask` rule demands.
    approved: Option<bool>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct FindAppResult {
    card: Card,
    /// The `resultKey` in the call's card, if it has one.
    key: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SetAppState {
    card: Card,
    /// JSON text; null clears it.
    state: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct KeepAppResult {
    card: Card,
    /// JSON text.
    result: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SetAppContext {
    card: Card,
    /// The params of `ui/update-model-context`.
    #[cfg_attr(test, ts(type = "unknown"))]
    update: Value,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct InConversation {
    conversation: String,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AppLink {
    url: String,
}

impl Hub {
    /// The tools that have an App, whether they are offered directly, through the broker or by a built-in row.
    pub async fn list_apps(self: &Arc<Self>, place: Place) -> Result<AppList> {
        let servers = self.app_servers(place.workspace.as_deref()).await?;
        let pending =
            servers.iter().any(|server| server.stock().is_none() && matches!(*server.link.borrow(), Link::Connecting));
        let offer = self.offer(place.workspace.as_deref()).await?;
        let mut apps = Vec::new();
        // Those from memory come first, so that a listed tool of the same name overrides one.
        for entry in servers.iter().filter(|server| server.stock().is_none()).map(|server| server.entry()) {
            let shown = self.services.apps.shown.of(&entry.id).await.unwrap_or_default();
            apps.extend(shown.into_iter().map(|(tool, uri)| AppTool::new(&offer, &entry, tool, uri)));
        }
        apps.extend(servers.iter().flat_map(|server| apps_of(server, &offer)));
        Ok(AppList { apps, pending })
    }

    /// The App of a tool that has just been called. A built-in row's server is first listed here, so an unused
    /// one gets no second connection.
    pub async fn find_app(self: &Arc<Self>, FindApp { name, workspace }: FindApp) -> Result<Option<AppTool>> {
        let servers = self.app_servers(workspace.as_deref()).await?;
        for server in servers.iter().filter(|server| server.role == Role::CardsOnly) {
            if name.starts_with(&public_name(&server.entry(), "")) {
                server.start_if_due();
                server.settle(LISTING_PATIENCE).await;
            }
        }
        let offer = self.offer(workspace.as_deref()).await?;
        Ok(servers.iter().flat_map(|server| apps_of(server, &offer)).find(|app| app.name == name))
    }

    pub async fn open_app(self: &Arc<Self>, input: OpenApp, requester: &Requester) -> Result<OpenedApp> {
        let OpenApp { card, tool, resource_uri: uri } = input;
        let server = self.server_of(&card).await?;
        let resource = self.read_for(&card, "resources/read", json!({ "uri": uri }), requester).await?;
        let named = uri.clone();
        let Page { html, mut ui } = spawn_blocking(move || Page::parse(&named, &resource)).await??;
        if ui.is_null() {
            ui = self.listed_ui(&card, &uri, requester).await.unwrap_or_default();
        }
        let presentation = Presentation::new(&ui);
        let apps = &self.services.apps;
        if let Err(error) = apps.shown.add(&server.entry().id, &tool, &uri).await {
            server.log.step("apps", error);
        }
        Ok(OpenedApp {
            frame_url: apps.frame_url(&server.entry().id, &uri, &presentation.policy).await?,
            html,
            presentation,
            tool: server.stock().and_then(|stock| Some(stock.catalog.tool(&tool)?.raw.to_string())),
            state: apps.cards.state(&card).await?,
            max_state_bytes: MAX_STATE_BYTES,
            context: apps.context.get(&card),
        })
    }

    /// An App's request to its server. Gives the result as JSON text.
    pub async fn app_request(self: &Arc<Self>, input: AppRequest, requester: &Requester) -> Result<Binary> {
        let AppRequest { card, method, params, approved } = input;
        let server = self.server_of(&card).await?;
        let result = match method.as_str() {
            "tools/call" => {
                #[derive(Deserialize)]
                struct Params {
                    name: String,
                    arguments: Option<Box<RawValue>>,
                }
                let Params { name, arguments } = read_params(&params)?;
                let call = Call {
                    tool: name,
                    arguments: arguments.unwrap_or_default(),
                    workspace: card.workspace,
                    origin: Origin::App { server: card.server },
                    approved: approved == Some(true),
                };
                self.call(&call, requester).await?.result
            }
            "tools/list" => return tools_for_apps(&server).await.map(Binary::from),
            method if READING_METHODS.contains(&method) => {
                // Rebuilt, so that an App cannot pass `_meta` off as ours.
                let mut params: serde_json::Map<String, Value> = read_params(&params)?;
                params.retain(|name, _| name == "uri" || name == "cursor");
                self.read_for(&card, method, params.into(), requester).await?
            }
            other => return Err(Error::new(Code::Forbidden, format!("An App may not send {}", excerpt(other, 100)))),
        };
        Ok(result.into())
    }

    pub async fn set_app_state(self: &Arc<Self>, SetAppState { card, state }: SetAppState) -> Result<()> {
        self.services.apps.cards.set_state(&card, state).await
    }

    /// For a call whose result the host's log will hold only as text.
    pub async fn keep_app_result(self: &Arc<Self>, KeepAppResult { card, result }: KeepAppResult) -> Result<()> {
        self.services.apps.cards.set_result(&card, result).await
    }

    /// Gives JSON text.
    pub async fn app_result(self: &Arc<Self>, FindAppResult { card, key }: FindAppResult) -> Result<Option<Binary>> {
        Ok(self.services.apps.cards.result(&card, key.as_deref()).await?.map(Binary::from))
    }

    /// Gives the context as the user is to see it.
    pub async fn set_app_context(self: &Arc<Self>, input: SetAppContext) -> Result<Option<String>> {
        let server = self.server_of(&input.card).await?;
        self.services.apps.context.set(&input.card, &server.entry().name, &input.update)
    }

    pub async fn take_app_context(self: &Arc<Self>, input: InConversation) -> Result<Vec<SharedContext>> {
        Ok(self.services.apps.context.take(&input.conversation))
    }

    /// Gives the address as a browser will read it.
    pub async fn check_app_link(self: &Arc<Self>, AppLink { url }: AppLink) -> Result<String> {
        apps::check_link(&url).map(String::from)
    }

    async fn app_servers(self: &Arc<Self>, workspace: Option<&Path>) -> Result<Vec<Arc<Server>>> {
        let workspace = self.enter(workspace).await?;
        let allowed = |server: &&Arc<Server>| self.services.apps.options.allows(&server.entry().name);
        Ok(self.scopes.lock().visible(workspace.as_deref()).filter(allowed).cloned().collect())
    }

    async fn server_of(self: &Arc<Self>, card: &Card) -> Result<Arc<Server>> {
        let target = Target { server: card.server.clone(), workspace: card.workspace.clone() };
        let server = self.find_visible(&target).await?;
        let name = &server.entry().name;
        if !self.services.apps.options.allows(name) {
            return Err(Error::new(Code::Forbidden, format!("The Apps of \"{name}\" are not allowed"))
                .next_step("Add that name to apps.servers in the plugin's row"));
        }
        Ok(server)
    }

    async fn read_for(
        self: &Arc<Self>,
        card: &Card,
        method: &str,
        params: Value,
        requester: &Requester,
    ) -> Result<Box<RawValue>> {
        let server = self.server_of(card).await?;
        let caller = self.caller(requester, &server, card.workspace.as_deref());
        let outcome = server.session().await?.request(method, params, self.timeout(&server.entry()), &caller).await;
        outcome.map_err(|error| server.log.redact_error(error))
    }

    /// `_meta.ui` from the resource's list entry. A server need not list its Apps, so a failure here is none.
    async fn listed_ui(self: &Arc<Self>, card: &Card, uri: &str, requester: &Requester) -> Option<Value> {
        let mut params = json!({});
        for _ in 0..MAX_LIST_PAGES {
            let page = self.read_for(card, "resources/list", params, requester).await.ok()?;
            let page: Value = serde_json::from_str(page.get()).ok()?;
            if let Some(entry) = page["resources"].as_array()?.iter().find(|entry| entry["uri"] == uri) {
                return Some(entry["_meta"]["ui"].clone());
            }
            params = json!({ "cursor": page["nextCursor"].as_str()? });
        }
        None
    }
}

fn apps_of(server: &Arc<Server>, offer: &Offer) -> Vec<AppTool> {
    let Some(Source { entry, stock, .. }) = Source::of(server) else { return Vec::new() };
    let tools = stock.catalog.tools.iter();
    tools.filter_map(|tool| Some(AppTool::new(offer, &entry, tool.name.clone(), tool.app_uri.clone()?))).collect()
}

async fn tools_for_apps(server: &Arc<Server>) -> Result<String> {
    server.session().await?;
    let source = Source::of(server);
    let tools = source.iter().flat_map(|source| {
        source.stock.catalog.tools.iter().filter(move |tool| tool.for_app && source.rule(tool) != Rule::Off)
    });
    Ok(format!(r#"{{"tools":[{}]}}"#, tools.map(|tool| tool.raw.get()).collect::<Vec<_>>().join(",")))
}

fn read_params<Params: serde::de::DeserializeOwned>(json: &str) -> Result<Params> {
    serde_json::from_str(json)
        .map_err(|cause| Error::new(Code::BadRequest, format!("The App's request is malformed: {cause}")))
}
