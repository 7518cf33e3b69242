//! A conversation with one server, in whichever revision of MCP it speaks.

mod caller;
mod dialect;
mod listing;

pub use caller::{Caller, InputRequest, Progress};
pub use dialect::Dialect;
pub use listing::{Listing, Withheld};
