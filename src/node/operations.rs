//! Everything that JavaScript can ask of a hub. A line here makes `hub.request(name, input)` exist, and typed.

use std::sync::Arc;

use super::parse;
use super::reply::Reply;
use crate::error::{Code, Error, Result};
use crate::hub::Hub;
use crate::hub::requester::Requester;

/// `name => method` for `async fn method(self: &Arc<Self>, input) -> Result<output>`.
/// `name => method + requester` also passes who is asking, for methods that talk to a server.
macro_rules! operations {
    ($($name:literal => $method:ident $(+ $requester:ident)?,)*) => {
        pub async fn run(hub: &Arc<Hub>, operation: &str, input: &str, requester: &Requester) -> Result<Reply> {
            match operation {
                // Boxed, so that a small call does not carry the state of the largest operation.
                $($name => {
                    $(let $requester = requester;)?
                    Reply::success(Box::pin(hub.$method(parse(input)? $(, $requester)?)).await?)
                })*
                _ => Err(Error::new(Code::NotFound, format!("There is no operation \"{operation}\""))),
            }
        }

        #[cfg(test)]
        pub fn declare(declarations: &mut super::declarations::Declarations) {
            $(declarations.operation($name, async |hub: Arc<Hub>, input, _requester: Requester| {
                hub.$method(input $(, { let $requester = &_requester; $requester })?).await
            });)*
        }
    };
}

operations! {
    // What agents get.
    "view" => view,
    "viewSerial" => view_serial,
    "settle" => settle,
    "call" => call_for + requester,
    "openWorkspace" => open_workspace,
    "closeWorkspace" => close_workspace,
    "setHost" => set_host,

    // On-demand tools.
    "searchTools" => search_tools,
    "describeTool" => describe_tool,
    "toolDefinition" => tool_definition,

    // Resources, prompts and skills.
    "listResources" => list_resources + requester,
    "listResourceTemplates" => list_resource_templates + requester,
    "readResource" => read_resource + requester,
    "getPrompt" => get_prompt + requester,
    "listSkills" => list_skills,
    "loadSkill" => load_skill + requester,

    // What people see.
    "servers" => servers,
    "server" => server,
    "tools" => tools,
    "logs" => logs,
    "retry" => retry,
    "toolAsSent" => tool_as_sent,
    "acceptTool" => accept_tool,

    // Signing in.
    "login" => login,
    "completeLogin" => complete_login,
    "receiveCallback" => receive_callback,
    "cancelLogin" => cancel_login,
    "logout" => logout,
    "refresh" => refresh,
    "undermindStatus" => undermind_status,
    "undermindDocument" => undermind_document,
    "checkUndermindDocument" => check_undermind_document,

    // Editing and importing.
    "parseServers" => parse_servers,
    "addServer" => add_server,
    "addServers" => add_servers,
    "updateServer" => update_server,
    "removeServer" => remove_server,
    "setEnabled" => set_enabled,
    "setHidden" => set_hidden,
    "setToolRule" => set_tool_rule,
    "setOnDemand" => set_on_demand,
    "setUndermind" => set_undermind,
    "pendingTrust" => pending_trust,
    "trust" => trust,
    "findImports" => find_imports,
    "import" => import,
    "doctor" => doctor,

    // Apps.
    "listApps" => list_apps,
    "findApp" => find_app,
    "openApp" => open_app + requester,
    "appRequest" => app_request + requester,
    "setAppState" => set_app_state,
    "keepAppResult" => keep_app_result,
    "appResult" => app_result,
    "setAppContext" => set_app_context,
    "takeAppContext" => take_app_context,
    "checkAppLink" => check_app_link,

    // The HTTP API.
    "admit" => admit_request,
    "cost" => cost,
}
