//! Which scopes a login asks for, and how they widen when the server wants more.

use indexmap::IndexSet;

use super::Authenticator;
use super::discovery::Provider;
use crate::error::{Code, Error, Result};

pub const OFFLINE_ACCESS: &str = "offline_access";
const MAX_FRUITLESS_LOGINS: u32 = 3;

/// The server found a login's scopes too few.
pub struct Shortfall {
    /// What it asked for. Empty when it did not say.
    pub scope: String,
    /// It is the login in use that fell short, not an earlier one.
    pub current: bool,
    /// How many logins in a row fell short in this same way.
    logins: u32,
}

impl Authenticator {
    /// The error for a 403 without a challenge that came while connecting, where it cannot be one tool's denial.
    pub fn forbidden(&self) -> Error {
        match self.grant() {
            Some(_) => self.fall_short(String::new()),
            None => {
                self.login_needed(Code::NotAuthorized, format!("{} refuses anonymous clients (HTTP 403)", self.name))
            }
        }
    }

    pub(super) fn fall_short(&self, scope: String) -> Error {
        let wanted =
            if scope.is_empty() { "more access".into() } else { format!("the scope \"{}\"", self.quote(&scope)) };
        let cause = format!("{} needs {wanted}, which this login does not grant (HTTP 403)", self.name);
        self.log.step("scope", &cause);
        self.change(|state| {
            let earlier = state.shortfall.as_ref().filter(|earlier| earlier.scope == scope);
            let logins = earlier.map_or(1, |earlier| earlier.logins + u32::from(!earlier.current));
            state.shortfall = Some(Shortfall { scope, current: true, logins });
        });
        match self.machine_grant() {
            Some(_) => {
                Error::new(Code::Unauthorized, cause).next_step("Add it to `scope`, and allow it at the provider")
            }
            None => self.login_needed(Code::InsufficientScope, cause),
        }
    }

    /// Stops a loop of logins that never earn the scope.
    pub(super) fn check_login_can_help(&self) -> Result<()> {
        if self.state().shortfall.as_ref().is_some_and(|short| short.current && short.logins >= MAX_FRUITLESS_LOGINS) {
            let cause = format!("{MAX_FRUITLESS_LOGINS} logins did not earn the access that {} asks for", self.name);
            return Err(Error::new(Code::Forbidden, cause)
                .next_step("Ask the provider's administrator to grant it, then sign out and in again"));
        }
        Ok(())
    }

    pub(super) fn login_scope(&self, provider: &Provider) -> Option<String> {
        let state = self.state();
        let earlier = state.grant.as_ref().filter(|grant| !provider.is_foreign_to(grant));
        let shortfall = state.shortfall.as_ref().filter(|shortfall| shortfall.current);
        Sources {
            configured: self.settings.scope.as_deref(),
            server: provider.server_scope.as_deref(),
            granted: earlier.and_then(|grant| grant.scope.as_deref()),
            missing: shortfall.map(|shortfall| shortfall.scope.as_str()),
            advertised: provider.metadata.list("scopes_supported"),
            offline_access: self.settings.overrides.offline_access != Some(false),
        }
        .choose()
    }
}

#[derive(Default)]
struct Sources<'a> {
    configured: Option<&'a str>,
    server: Option<&'a str>,
    granted: Option<&'a str>,
    missing: Option<&'a str>,
    advertised: Vec<&'a str>,
    offline_access: bool,
}

impl Sources<'_> {
    fn choose(&self) -> Option<String> {
        // What was granted is asked for again, so that a new login does not undo a step-up.
        let found = match (self.configured, self.missing) {
            (Some(_), None) => [None; 3],
            (Some(_), Some(missing)) => [None, self.granted, Some(missing)],
            (None, missing) => [self.server, self.granted, missing],
        };
        let unnamed = self.advertised.iter().copied().filter(|_| self.missing == Some("") && self.configured.is_none());
        let found = found.into_iter().flatten().flat_map(|scope| scope.split([' ', ','])).chain(unnamed);
        let offline = (self.offline_access && self.advertised.contains(&OFFLINE_ACCESS)).then_some(OFFLINE_ACCESS);
        let scopes: IndexSet<&str> = (self.configured.unwrap_or_default().split_whitespace())
            .chain(found.filter(|scope| !scope.is_empty() && *scope != OFFLINE_ACCESS))
            .chain(offline)
            .collect();
        (!scopes.is_empty()).then(|| Vec::from_iter(scopes).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn configured_scopes_win_until_the_server_names_a_missing_one() {
        let sources =
            Sources { configured: Some("mine"), server: Some("all"), granted: Some("old"), ..Sources::default() };
        assert_eq!(sources.choose().unwrap(), "mine");
        assert_eq!(Sources { missing: Some("write mine"), ..sources }.choose().unwrap(), "mine old write");
    }

    #[test]
    fn offline_access_is_asked_for_only_where_advertised_and_allowed() {
        let sources = |advertised: &[&'static str], offline_access| Sources {
            server: Some("offline_access read"),
            advertised: advertised.to_vec(),
            offline_access,
            ..Sources::default()
        };
        assert_eq!(sources(&[OFFLINE_ACCESS], true).choose().unwrap(), "read offline_access");
        assert_eq!(sources(&[OFFLINE_ACCESS], false).choose().unwrap(), "read");
        assert_eq!(sources(&[], true).choose().unwrap(), "read");
    }

    #[test]
    fn the_providers_own_list_is_offered_only_after_a_bare_refusal() {
        let sources = Sources { advertised: vec!["read", "write"], ..Sources::default() };
        assert_eq!(sources.choose(), None);
        assert_eq!(Sources { missing: Some(""), ..sources }.choose().unwrap(), "read write");
    }
}
