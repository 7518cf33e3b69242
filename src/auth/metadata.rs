//! Finding and checking the two metadata documents: the server's (RFC 9728) and its provider's (RFC 8414).

use url::Url;

use super::Authenticator;
use super::grant::same_address;
use super::wire::{Fields, get};
use crate::error::{Code, Error, Result};
use crate::log::printable_url;

impl Authenticator {
    /// The server's resource metadata, from the address that its challenge gave or from the well-known ones.
    pub(super) async fn resource_metadata(&self, announced: Option<&str>) -> Result<Option<Fields>> {
        let announced = announced.and_then(|address| self.url.join(address).ok());
        let well_known = [self.url.path(), ""].map(|path| well_known(&self.url, "", "oauth-protected-resource", path));
        let members = ["resource", "authorization_servers"];
        let Some(metadata) = self.first_document(announced.into_iter().chain(well_known), &members).await? else {
            return Ok(None);
        };
        if let Some(resource) = metadata.text("resource")
            && !covers(resource, &self.url)
            && self.settings.overrides.resource.is_none()
        {
            let (resource, url) = (self.quote(resource), printable_url(&self.url));
            return Err(Error::new(
                Code::DiscoveryFailed,
                format!("The metadata of {url} describes {resource} instead"),
            )
            .next_step("Use that address as `url`, or set `oauth.resource` if you know that they are one server"));
        }
        Ok(Some(metadata))
    }

    /// The metadata that `issuer` publishes. Nobody has checked yet which issuer it names.
    pub(super) async fn provider_metadata(&self, issuer: &Url) -> Result<Option<Fields>> {
        self.first_document(provider_metadata_urls(issuer), &["token_endpoint"]).await
    }

    /// Refuses metadata that names another issuer than `expected`, as it could send our secrets elsewhere.
    pub(super) fn check_issuer(&self, metadata: &Fields, expected: &str) -> Result<()> {
        let named = metadata.text("issuer").unwrap_or("no issuer");
        if same_address(named, expected) {
            return Ok(());
        }
        let difference = format!("The metadata of {} names {}", self.quote(expected), self.quote(named));
        let origin = |address| Url::parse(address).map(|url| url.origin());
        if self.settings.overrides.issuer.is_none() && origin(named).is_ok_and(|named| Ok(named) == origin(expected)) {
            self.warn(format!("{difference}. It was accepted because the origin is the same."));
            return Ok(());
        }
        Err(Error::new(Code::IssuerMismatch, difference)
            .next_step("If you know that both are the same provider, set `oauth.issuer` to the second")
            .in_field("oauth.issuer"))
    }

    /// The first of `urls` that serves a JSON object with one of `members`. `None` means that all of them said no: an
    /// outage is an error, so that it never leads to a guess.
    pub(super) async fn first_document(
        &self,
        urls: impl IntoIterator<Item = Url>,
        members: &[&str],
    ) -> Result<Option<Fields>> {
        let mut failure = None;
        for url in urls.into_iter().collect::<indexmap::IndexSet<Url>>() {
            let reply = match self.fetch("discovery", get(&url)).await {
                Ok(reply) => reply,
                Err(error) if error.code == Code::Timeout => return Err(error),
                // A server behind a proxy often announces its inner address, yet serves the usual one too.
                Err(error) => {
                    failure = failure.or(Some(error));
                    continue;
                }
            };
            let fields = reply.fields();
            if reply.status.is_success() && members.iter().any(|member| fields.0.contains_key(*member)) {
                return Ok(Some(fields));
            }
            if reply.is_outage() && failure.is_none() {
                let cause = format!("{} answered {}", printable_url(&url), self.reason(&reply));
                failure = Some(Error::new(Code::HttpError, cause).next_step("Try again later"));
            }
        }
        failure.map_or(Ok(None), Err)
    }
}

fn provider_metadata_urls(issuer: &Url) -> [Url; 3] {
    [
        well_known(issuer, "", "oauth-authorization-server", issuer.path()),
        well_known(issuer, "", "openid-configuration", issuer.path()),
        well_known(issuer, issuer.path(), "openid-configuration", ""),
    ]
}

fn well_known(base: &Url, before: &str, name: &str, after: &str) -> Url {
    at_path(base, &format!("{}/.well-known/{name}{}", before.trim_end_matches('/'), after.trim_end_matches('/')))
}

/// `path` on the origin of `base`, without the query, which may hold a key.
pub fn at_path(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(path);
    url.set_query(None);
    url.set_fragment(None);
    url
}

/// Whether `resource` is `url` or one of its parents.
fn covers(resource: &str, url: &Url) -> bool {
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    Url::parse(resource)
        .is_ok_and(|resource| resource.origin() == url.origin() && folder(url).starts_with(&folder(&resource)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn provider_metadata_is_sought_in_the_specified_order() {
        assert_eq!(
            provider_metadata_urls(&"https://as.example/t/42/".parse().unwrap()).map(String::from),
            [
                "https://as.example/.well-known/oauth-authorization-server/t/42",
                "https://as.example/.well-known/openid-configuration/t/42",
                "https://as.example/t/42/.well-known/openid-configuration",
            ]
        );
    }

    #[test]
    fn a_resource_covers_only_itself_and_what_is_below_it() {
        let url = "https://mcp.example/team/mcp".parse().unwrap();
        for resource in ["https://mcp.example", "https://mcp.example/team/", "https://MCP.example:443/team/mcp/"] {
            assert!(covers(resource, &url), "{resource}");
        }
        for resource in ["https://mcp.example/te", "http://mcp.example", "https://mcp.example/team/mcp/x", "urn:x"] {
            assert!(!covers(resource, &url), "{resource}");
        }
    }
}
