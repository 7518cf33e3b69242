//! Changes to our own files: one at a time, atomic, and made again if someone edits the file meanwhile.

mod editor;
mod syntax;

use std::path::Path;

use tokio::task::spawn_blocking;

pub use editor::Editor;

use super::file::{read_text, replace_if_unchanged, stays_within};
use super::{Config, Trust};
use crate::error::{Code, Error, Result};
use crate::store::FileLock;

const MAX_ATTEMPTS: usize = 20;

impl Config {
    /// Applies `change` to the file of `workspace`, or to the user's. It may run more than once.
    pub async fn edit<T: Send + 'static>(
        &self,
        workspace: Option<&Path>,
        mut change: impl FnMut(&mut Editor) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let workspace = workspace.map(Path::to_owned);
        self.locked(move |config| {
            let file = config.own_file(workspace.as_deref());
            for _ in 0..MAX_ATTEMPTS {
                workspace.as_ref().map_or(Ok(()), |workspace| check_writable(&file, workspace))?;
                let before = read_text(&file)?;
                let mut editor = Editor::new(config, workspace.as_deref(), before.as_deref().unwrap_or_default())?;
                let outcome = change(&mut editor)?;
                if editor.commit(|text| replace_if_unchanged(&file, before.as_deref(), text))? {
                    return Ok(outcome);
                }
            }
            Err(Error::new(Code::Conflict, format!("Something else keeps rewriting {}", file.display()))
                .next_step("Try again once it has finished"))
        })
        .await
    }

    pub async fn edit_trust(&self, workspace: &Path, change: impl FnOnce(&mut Trust) + Send + 'static) -> Result<()> {
        let workspace = workspace.to_owned();
        self.locked(move |config| config.change_trust(&workspace, change)).await
    }

    /// One lock covers config files, secrets and trust. It is in the store, so none is left in a project.
    async fn locked<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let (config, lock) = (self.clone(), FileLock::acquire(&self.store.path("config")).await?);
        spawn_blocking(move || {
            let _held = lock;
            work(&config)
        })
        .await?
    }
}

fn check_writable(file: &Path, workspace: &Path) -> Result<()> {
    if !workspace.is_dir() {
        return Err(Error::new(Code::NotFound, format!("The workspace {} is not a folder", workspace.display()))
            .next_step("Check the path"));
    }
    // Otherwise a cloned repository could aim our writes at any file of the user's.
    if !stays_within(file, workspace) {
        return Err(Error::new(Code::Forbidden, format!("{} is a link that leaves the workspace", file.display()))
            .next_step("Edit the file by hand, or remove the link"));
    }
    Ok(())
}
