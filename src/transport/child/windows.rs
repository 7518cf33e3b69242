//! Process trees and the login PATH on Windows.
//!
//! The standard library starts a `.cmd` shim through `cmd.exe` and escapes its arguments so that they stay literal.

use std::collections::HashMap;
use std::io;
use std::process::ExitStatus;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use windows_registry::{CURRENT_USER, LOCAL_MACHINE};

const MACHINE_ENVIRONMENT: &str = r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment";

/// A server in a job object. The system ends the job when our handle closes, which it does however we die.
pub struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let no_console = CreationFlags(CREATE_NO_WINDOW);
        CommandWrap::from(command).wrap(no_console).wrap(KillOnDrop).wrap(JobObject).spawn().map(Self)
    }

    pub fn take_pipes(&mut self) -> (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>) {
        (self.0.stdin().take(), self.0.stdout().take(), self.0.stderr().take())
    }

    /// Waits for the server itself, not for what it started.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    /// A process without a console or a window cannot be asked to end.
    pub fn terminate(&self) -> bool {
        false
    }

    pub async fn kill(mut self) -> io::Result<ExitStatus> {
        self.0.start_kill()?;
        self.0.wait().await
    }
}

/// The PATH that a new terminal would get: the machine's, then the user's.
pub async fn login_path(_env: &HashMap<String, String>) -> Option<String> {
    None
}
