//! The native core of dsh-mcp-native. A module uses only those declared after it; see docs/architecture.md.

pub mod node;

pub mod hub;

pub mod apps;

pub mod tools;

pub mod config;

pub mod session;

pub mod transport;

pub mod auth;

pub mod fence;

pub mod net;
pub mod store;

pub mod clock;
pub mod digest;
pub mod entry;
pub mod error;
pub mod log;
