//! dsh-mcp-manager's state file: servers with their ids, one setting, and logins.
//!
//! Refresh tokens rotate, so two holders of one login destroy it. Logins are therefore moved and never copied.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep};
use url::Url;

use super::clients::{Client, Folders, MANAGER};
use super::{Candidate, Source, State};
use crate::auth::{GRANTS_FOLDER, ImportedGrant};
use crate::clock::now_ms;
use crate::config::document::Document;
use crate::config::fields::Format;
use crate::config::file::{read_text, real_path};
use crate::config::paste::{Draft, drafts};
use crate::config::{Config, layer, names, shapes, template, validate};
use crate::entry::Spec;
use crate::error::{Code, Error, Result};
use crate::store;

/// These two are that plugin's own rules for its lock.
const PATIENCE: Duration = Duration::from_secs(25);
const STALE_AFTER: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(25);

const ENVIRONMENT_NOTE: &str =
    "It no longer inherits variables that look like secrets. Name any that it needs in \"env\".";

fn has_login(holder: &Value) -> bool {
    ["access_token", "refresh_token"]
        .iter()
        .any(|key| holder["oauth"]["tokens"][key].as_str().is_some_and(|token| !token.is_empty()))
}

impl Config {
    /// The global servers, then a source for each workspace that has a login to move.
    pub(super) fn manager_sources(&self, mut source: Source, mut document: Document, folders: &Folders) -> Vec<Source> {
        let signed_in: Vec<_> =
            document.servers.iter().filter(|found| has_login(&found.value)).map(|found| found.route.clone()).collect();
        document.servers.iter_mut().filter_map(|found| found.value.as_object_mut()).for_each(keep_settings);
        let (servers, problems) = drafts(&document, Format::Literal, &source.file);
        for (mut draft, found) in servers {
            draft.notes.extend(draft.spec.command.as_ref().map(|_| ENVIRONMENT_NOTE.to_owned()));
            let login = signed_in.contains(&found.route) && draft.spec.url.is_some();
            source.servers.push(Candidate { draft, state: State::New, login, id: layer::stated_id(found) });
        }
        source.problems = problems;

        let mut workspaces: IndexMap<&str, Vec<Candidate>> = IndexMap::new();
        let tokens = document.settings.get("workspacetokens").and_then(|tokens| tokens.value.as_object());
        for (key, _) in tokens.into_iter().flatten().filter(|(_, holder)| has_login(holder)) {
            let Some((path, name)) = key.rsplit_once('\n') else { continue };
            let entries = self.load_workspace(Path::new(path)).unwrap_or_default().entries;
            let Some(entry) = entries.into_iter().find(|entry| entry.name == name) else { continue };
            let draft = Draft { name: entry.name, spec: entry.spec, notes: Vec::new() };
            workspaces.entry(path).or_default().push(Candidate { draft, state: State::Present, login: true, id: None });
        }
        let (file, blocked) = (source.file.clone(), still_installed(folders).or_else(|| still_loaded(folders)));
        let others = workspaces.into_iter().map(|(path, servers)| Source {
            servers,
            ..Source::new(Client::owning(&file), &file, Some(Path::new(path)))
        });
        [source].into_iter().chain(others).map(|source| Source { blocked: blocked.clone(), ..source }).collect()
    }
}

/// Its `oauth` is mostly the state of a login, which is no part of an entry.
fn keep_settings(server: &mut Map<String, Value>) {
    if let Some(oauth) = server.shift_remove("oauth") {
        server.insert("oauth".into(), json!({ "issuer": oauth["issuer"] }));
        // The secret of a client that the user registered is a setting. That of a dynamic one stays with its login.
        let is_set = |key| server.get(key).is_some_and(|value| !shapes::is_blank(value));
        if is_set("clientId") && !is_set("clientSecretEnv") && server["clientId"] == oauth["clientId"] {
            server.insert("clientSecret".into(), oauth["clientSecret"].clone());
        }
        if server.get("scope").is_none_or(shapes::is_blank) {
            server.insert("scope".into(), oauth["scope"].clone());
        }
    }
    // It takes any other mode for OAuth, which we find out by ourselves.
    if !matches!(server.get("authMode").and_then(Value::as_str), Some("oauth" | "static" | "none")) {
        server.shift_remove("authMode");
    }
    let names_a_variable = server.get("tokenEnv").and_then(Value::as_str).is_some_and(|name| !name.is_empty());
    if names_a_variable || server.get("authMode").is_some_and(|mode| mode != "static") {
        server.shift_remove("staticToken");
    }
}

/// Its state file is shared by every profile, whatever `DSH_HOME` says.
fn still_installed(folders: &Folders) -> Option<Error> {
    let manifests = ["dsh/profiles/*/package.json", "home/.dsh/profiles/*/package.json"].map(|at| folders.expand(at));
    let manifest = manifests.into_iter().flatten().find(|manifest| {
        let text = read_text(manifest).ok().flatten().unwrap_or_default();
        let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
        manifest["dependencies"].get(MANAGER).is_some()
            || manifest["dsh"]["profile"]["bundles"].as_array().is_some_and(|bundles| bundles.contains(&json!(MANAGER)))
    })?;
    let profile = manifest.parent()?.file_name()?.display();
    let cause =
        format!("{MANAGER} is still installed in the profile \"{profile}\", and two holders would destroy its logins");
    Some(
        Error::new(Code::Conflict, cause).next_step(format!(
            "Run `dsh plugin --profile {profile} remove {MANAGER}`, restart dsh, then import again"
        )),
    )
}

/// A patch file can load it from a folder, with no install.
fn still_loaded(folders: &Folders) -> Option<Error> {
    let patches = ["dsh/cordis.patch.yml", "dsh/profiles/*/cordis.patch.yml"].map(|at| folders.expand(at));
    let names_it = |line: &str| line.trim_start_matches([' ', '-']).starts_with("name:") && line.contains(MANAGER);
    let loads_it = |patch: &PathBuf| read_text(patch).ok().flatten().is_some_and(|text| text.lines().any(names_it));
    let patch = patches.into_iter().flatten().find(loads_it)?;
    let cause = format!("{} still loads {MANAGER}, and two holders would destroy its logins", patch.display());
    Some(Error::new(Code::Conflict, cause).next_step("Remove that row, restart dsh, then import again"))
}

/// The state file, read under that plugin's lock, which is held until this is dropped.
pub struct ManagerState {
    file: PathBuf,
    text: String,
    state: Value,
    _lock: Marker,
}

impl ManagerState {
    pub async fn lock(file: &Path) -> Result<Self> {
        let lock = Marker::acquire(file.with_added_extension("refresh.lock")).await?;
        let text = read_text(file)?.unwrap_or_default();
        let state = serde_json::from_str(text.trim_start_matches('\u{FEFF}')).map_err(|cause| {
            Error::new(Code::InvalidConfig, format!("{}: {cause}", file.display()))
                .next_step("Correct it, then import again")
        })?;
        Ok(Self { file: file.to_owned(), text, state, _lock: lock })
    }

    pub fn back_up(&self, config: &Config) -> Result<PathBuf> {
        let backup = config.store.entry_file("backups", &format!("mcp-manager-{}", now_ms()));
        store::write_private(&backup, self.text.as_bytes()).map(|()| backup)
    }

    pub fn wants_on_demand(&self) -> bool {
        self.state["onDemandToolInjection"] == true
    }

    /// Makes the login of `server` that of our entry `id`. `false` if there is none to move, or we have one.
    pub async fn move_login(
        &mut self,
        config: &Config,
        workspace: Option<&Path>,
        server: &Draft,
        id: &str,
    ) -> Result<bool> {
        let grant_file = config.store.entry_file(GRANTS_FOLDER, id);
        let mut state = self.state.clone();
        let holder = holder_of(&mut state, workspace, &server.name).filter(|holder| has_login(holder));
        let Some(oauth) = holder.map(|holder| &mut holder["oauth"]).filter(|_| !grant_file.exists()) else {
            return Ok(false);
        };
        let grant = grant_from(oauth, &server.spec, workspace.is_some())?;
        oauth.as_object_mut().map(|oauth| oauth.shift_remove("tokens"));

        // Taken from there before it is saved here. After a crash between the two, the backup has it.
        self.write(&state)?;
        let saved = grant.save(&grant_file).await;
        if saved == Ok(true) {
            self.state = state;
        } else {
            self.write(&self.state)?;
        }
        saved
    }

    fn write(&self, state: &Value) -> Result<()> {
        store::write_private(&real_path(&self.file), &serde_json::to_vec_pretty(state).map_err(Error::internal)?)
    }
}

/// The record that holds a server's `oauth`.
fn holder_of<'a>(state: &'a mut Value, workspace: Option<&Path>, name: &str) -> Option<&'a mut Value> {
    let is_named = |server: &&mut Value| server["name"].as_str().is_some_and(|key| names::name_from(key) == name);
    match workspace {
        Some(path) => state.get_mut("workspaceTokens")?.get_mut(format!("{}\n{name}", path.display())),
        None => state.get_mut("servers")?.as_array_mut()?.iter_mut().find(is_named),
    }
}

fn grant_from(oauth: &Value, spec: &Spec, is_from_project: bool) -> Result<ImportedGrant> {
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let (tokens, resource) = (&oauth["tokens"], text(&oauth["resource"]));
    let url = validate::server_url(&spec.url.as_deref().and_then(template::literal).unwrap_or_default())?;
    // A project's file may have been pointed at another server since the login.
    let signed_in_to = resource.as_deref().and_then(|resource| Url::parse(resource).ok());
    if is_from_project && signed_in_to.is_some_and(|resource| resource.origin() != url.origin()) {
        return Err(Error::new(Code::Forbidden, "It was made for another address").next_step("Sign in again"));
    }
    let configured_client = spec.client_id.as_deref().and_then(template::literal);
    Ok(ImportedGrant {
        url,
        access_token: text(&tokens["access_token"]).unwrap_or_default().into(),
        refresh_token: text(&tokens["refresh_token"]).map(Into::into),
        expires_at: tokens["expires_at"].as_f64().map(|at| at as u64),
        scope: text(&oauth["grantedScope"]),
        registered: configured_client.is_none(),
        client_id: configured_client.or_else(|| text(&oauth["clientId"])),
        client_secret: text(&oauth["clientSecret"]).map(Into::into),
        token_endpoint_auth_method: text(&oauth["tokenEndpointAuthMethod"]),
        redirect_uri: text(&oauth["redirect"]),
        issuer: text(&oauth["issuer"]).or_else(|| text(&oauth["authorizationServer"])),
        resource,
    })
}

/// A lock that is held by creating a file, with the owner's process id and a nonce in it.
struct Marker(PathBuf);

impl Marker {
    async fn acquire(path: PathBuf) -> Result<Self> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(lock) = Self::create(&path)? {
                return Ok(lock);
            }
            // Checked again under a second lock, or two waiters could each remove the other's new one.
            if is_abandoned(&path)
                && let Some(_reclaiming) = Self::create(&path.with_added_extension("reclaim"))?
                && is_abandoned(&path)
            {
                store::remove(&path)?;
            } else if Instant::now() > deadline {
                return Err(Error::new(Code::Conflict, format!("{MANAGER} holds {}", path.display()))
                    .next_step("Stop every dsh that runs it, then import again"));
            }
            sleep(POLL).await;
        }
    }

    fn create(path: &Path) -> Result<Option<Self>> {
        let failed = |cause| Error::storage("create", path, &cause);
        let mut file = match File::create_new(path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => return Ok(None),
            other => other.map_err(failed)?,
        };
        let marker = Self(path.to_owned());
        writeln!(file, "{}\n{}", std::process::id(), now_ms()).map_err(failed)?;
        Ok(Some(marker))
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        let _ = store::remove(&self.0);
    }
}

fn is_abandoned(lock: &Path) -> bool {
    let age = lock.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|at| at.elapsed().ok());
    let owner = || read_text(lock).ok()??.lines().next()?.trim().parse().ok();
    age.is_some_and(|age| age > STALE_AFTER) && !owner().is_some_and(is_running)
}

#[cfg(unix)]
fn is_running(process: i32) -> bool {
    // SAFETY: signal 0 is never delivered; it only asks whether the process exists.
    process > 0 && unsafe { libc::kill(process, 0) } == 0
}

/// The plugin is in no profile by now, so its age alone shows that the lock was left behind.
#[cfg(not(unix))]
fn is_running(_process: i32) -> bool {
    false
}
