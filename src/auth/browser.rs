//! Opening a login page on the desktop, if there is one.

use std::collections::HashMap;

use crate::log::Log;

#[derive(Debug, PartialEq)]
pub enum Browser {
    /// `BROWSER=none`, an SSH session, or a Unix machine without a display.
    Absent,
    System,
    Program(String),
}

impl Browser {
    pub fn from_env(env: &HashMap<String, String>) -> Self {
        let variable = |name: &str| env.get(name).filter(|value| !value.is_empty());
        let has_desktop = if cfg!(any(windows, target_os = "macos")) {
            variable("SSH_CONNECTION").is_none()
        } else {
            ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].into_iter().any(|name| variable(name).is_some())
        };
        match variable("BROWSER") {
            Some(program) if program == "none" => Self::Absent,
            Some(program) => Self::Program(program.clone()),
            None if has_desktop => Self::System,
            None => Self::Absent,
        }
    }

    pub(super) fn is_absent(&self) -> bool {
        *self == Self::Absent
    }

    /// Returns whether a program was started. `url` is one argument: no shell ever reads it.
    pub(super) async fn open(self, url: String, log: Log) -> bool {
        let start = move || {
            let started = match self {
                Self::Absent => return false,
                Self::System => open::that_detached(url),
                Self::Program(program) => open::with_detached(url, program),
            };
            started.inspect_err(|cause| log.step("login", format!("Cannot start a browser: {cause}"))).is_ok()
        };
        tokio::task::spawn_blocking(start).await.unwrap_or(false)
    }
}
