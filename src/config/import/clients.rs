//! Where other clients keep their servers.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::config::fields::Format;
use crate::config::resolve::{lookup, user_home};

pub struct Client {
    pub id: &'static str,
    pub label: &'static str,
    pub format: Format,
    /// Each begins with one of the folders that `Folders::expand` knows. `*` stands for every folder there.
    pub files: &'static [&'static str],
}

pub const MANAGER: &str = "dsh-mcp-manager";
pub const CLAUDE_CODE: &str = "claude-code";
/// File names that tell their client wherever they are, as in another editor that hosts Cline, or in a backup.
const TELLING_NAMES: [&str; 2] = ["cline_mcp_settings.json", "mcp-manager.json"];

/// Of two servers with one name the first is imported, so the one source with logins leads.
pub const CLIENTS: &[Client] = &[
    Client { id: MANAGER, label: MANAGER, format: Format::Literal, files: &["home/.dsh/mcp-manager.json"] },
    Client {
        id: "dsh",
        label: "dsh's built-in client",
        format: Format::Foreign,
        files: &["dsh/cordis.patch.yml", "dsh/profiles/*/cordis.patch.yml"],
    },
    // Its project file, `.mcp.json`, needs no import: it is read where it is.
    Client { id: CLAUDE_CODE, label: "Claude Code", format: Format::Foreign, files: &["claude/.claude.json"] },
    Client {
        id: "claude-desktop",
        label: "Claude Desktop",
        format: Format::Foreign,
        // Its Windows package reads the first, and may have left a stale file at the second.
        files: &[
            "local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json",
            "apps/Claude/claude_desktop_config.json",
        ],
    },
    Client {
        id: "cursor",
        label: "Cursor",
        format: Format::Foreign,
        files: &["home/.cursor/mcp.json", "project/.cursor/mcp.json"],
    },
    Client {
        id: "vscode",
        label: "VS Code",
        format: Format::Foreign,
        files: &[
            "apps/Code/User/mcp.json",
            "apps/Code/User/settings.json",
            "apps/Code/User/profiles/*/mcp.json",
            "apps/Code - Insiders/User/mcp.json",
            "project/.vscode/mcp.json",
        ],
    },
    Client {
        id: "codex",
        label: "Codex",
        format: Format::Literal,
        files: &["codex/config.toml", "project/.codex/config.toml"],
    },
    Client {
        id: "gemini",
        label: "Gemini CLI",
        format: Format::Gemini,
        files: &["home/.gemini/settings.json", "project/.gemini/settings.json"],
    },
    Client {
        id: "windsurf",
        label: "Windsurf",
        format: Format::Foreign,
        files: &["home/.codeium/windsurf/mcp_config.json"],
    },
    Client {
        id: "opencode",
        label: "opencode",
        format: Format::Foreign,
        files: &[
            "xdg/opencode/opencode.json",
            "xdg/opencode/opencode.jsonc",
            "project/opencode.json",
            "project/opencode.jsonc",
            "project/.opencode/opencode.json",
            "project/.opencode/opencode.jsonc",
        ],
    },
    Client {
        id: "zed",
        label: "Zed",
        format: Format::Foreign,
        files: &[
            if cfg!(windows) { "apps/Zed/settings.json" } else { "xdg/zed/settings.json" },
            "project/.zed/settings.json",
        ],
    },
    Client {
        id: "cline",
        label: "Cline",
        format: Format::Cline,
        files: &[
            "home/.cline/data/settings/cline_mcp_settings.json",
            "apps/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
        ],
    },
    Client {
        id: "roo",
        label: "Roo Code",
        format: Format::Cline,
        files: &[
            "apps/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
            "apps/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/cline_mcp_settings.json",
            "project/.roo/mcp.json",
        ],
    },
];

impl Client {
    /// The client that keeps a file where `file` is, in anybody's home or project.
    pub fn owning(file: &Path) -> Option<&'static Self> {
        let is_at = |pattern: &&str| {
            let (_, tail) = pattern.rsplit_once("*/").or_else(|| pattern.split_once('/')).unwrap_or_default();
            let tail = TELLING_NAMES.into_iter().find(|name| tail.ends_with(name)).unwrap_or(tail);
            // A plain `mcp.json` could be anybody's.
            tail != "mcp.json" && file.ends_with(tail)
        };
        CLIENTS.iter().find(|client| client.files.iter().any(is_at))
    }
}

pub struct Folders<'a> {
    pub env: &'a HashMap<String, String>,
    pub dsh_home: &'a Path,
    pub workspace: Option<&'a Path>,
}

impl Folders<'_> {
    /// The existing files that `pattern` stands for.
    pub fn expand(&self, pattern: &str) -> Vec<PathBuf> {
        let mut parts = pattern.split('/');
        let mut paths: Vec<PathBuf> = parts.next().and_then(|name| self.folder(name)).into_iter().collect();
        for part in parts {
            let children = |path: &PathBuf| path.read_dir().into_iter().flatten().flatten().map(|child| child.path());
            paths = match part {
                "*" => paths.iter().flat_map(children).collect(),
                _ => paths.iter().map(|path| path.join(part)).collect(),
            };
        }
        paths.retain(|path| path.is_file());
        paths.sort();
        paths
    }

    fn folder(&self, name: &str) -> Option<PathBuf> {
        let variable = |name| lookup(self.env, name).map(PathBuf::from);
        let in_home = |path| user_home(self.env).map(|home| home.join(path));
        match name {
            "project" => self.workspace.map(Path::to_owned),
            "dsh" => Some(self.dsh_home.to_owned()),
            "claude" => variable("CLAUDE_CONFIG_DIR").or_else(|| user_home(self.env)),
            "codex" => variable("CODEX_HOME").or_else(|| in_home(".codex")),
            "local" => variable("LOCALAPPDATA"),
            "apps" if cfg!(windows) => variable("APPDATA").or_else(|| in_home("AppData/Roaming")),
            "apps" if cfg!(target_os = "macos") => in_home("Library/Application Support"),
            "apps" | "xdg" => variable("XDG_CONFIG_HOME").or_else(|| in_home(".config")),
            _ => user_home(self.env),
        }
    }
}
