//! Which proxy a URL goes through, by the host's rules, so that one setting serves the model and every server.

use std::collections::HashMap;

use url::Url;

use super::reach::is_loopback;

pub struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    bypassed: Vec<Bypass>,
}

/// One item of `no_proxy`: a host and its subdomains, on one port or on all.
struct Bypass {
    suffix: String,
    port: Option<u16>,
}

impl Proxies {
    pub fn from_env(env: &HashMap<String, String>) -> Self {
        let variable = |name: &str| {
            let values = [env.get(name), env.get(&name.to_uppercase())];
            values.into_iter().flatten().map(|value| value.trim()).find(|value| !value.is_empty())
        };
        let proxy = |name| variable(name).and_then(parse_proxy);
        let http = proxy("http_proxy").or_else(|| proxy("all_proxy"));
        let https = proxy("https_proxy").or_else(|| proxy("all_proxy")).or_else(|| http.clone());
        let items = variable("no_proxy").unwrap_or_default().split([',', ' ']).filter(|item| !item.is_empty());
        Self { http, https, bypassed: items.map(Bypass::parse).collect() }
    }

    pub fn route(&self, url: &Url) -> Option<&Url> {
        let proxy = if url.scheme() == "https" { &self.https } else { &self.http };
        proxy.as_ref().filter(|_| !is_loopback(url) && !self.bypassed.iter().any(|bypass| bypass.covers(url)))
    }
}

/// The host ignores a SOCKS proxy, which often stands in `all_proxy` beside an HTTP one.
fn parse_proxy(text: &str) -> Option<Url> {
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
    url.ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

impl Bypass {
    fn parse(item: &str) -> Self {
        // A bare IPv6 address has colons too.
        let with_port = item.rsplit_once(':').filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
        let (host, port) = with_port.map_or((item, None), |(host, port)| (host, port.parse().ok()));
        Self { suffix: bare_host(host.trim_start_matches('*')).to_lowercase(), port }
    }

    fn covers(&self, url: &Url) -> bool {
        let host = bare_host(url.host_str().unwrap_or_default());
        let is_below = |prefix: &str| prefix.is_empty() || prefix.ends_with('.');
        (self.suffix.is_empty() || host.strip_suffix(&self.suffix).is_some_and(is_below))
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}

fn bare_host(host: &str) -> &str {
    host.trim_matches(['.', '[', ']'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(env: &[(&str, &str)], url: &str) -> Option<String> {
        let env = env.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Proxies::from_env(&env).route(&url.parse().unwrap()).and_then(Url::host_str).map(str::to_owned)
    }

    #[test]
    fn the_most_specific_variable_wins_and_lower_case_comes_first() {
        for (env, expected) in [
            (&[("https_proxy", "http://a"), ("HTTPS_PROXY", "http://b")][..], Some("a")),
            (&[("https_proxy", " "), ("HTTPS_PROXY", "b:3128"), ("all_proxy", "http://c")], Some("b")),
            (&[("http_proxy", "http://a"), ("all_proxy", "http://c")], Some("c")),
            (&[("http_proxy", "http://a"), ("all_proxy", "socks5://c")], Some("a")),
            (&[("all_proxy", "socks5://c")], None),
        ] {
            assert_eq!(route(env, "https://mcp.example").as_deref(), expected, "{env:?}");
        }
        assert_eq!(route(&[("https_proxy", "http://a")], "http://mcp.example"), None);
    }

    #[test]
    fn loopback_and_listed_hosts_go_direct() {
        for (no_proxy, url, direct) in [
            ("", "https://localhost", true),
            ("", "https://[::1]", true),
            ("*", "https://mcp.example", true),
            ("other, Corp.Example", "https://mcp.corp.example", true),
            (".corp.example", "https://corp.example", true),
            ("*.corp.example", "https://a.b.corp.example", true),
            ("corp.example", "https://notcorp.example", false),
            ("corp.example:443", "https://corp.example", true),
            ("corp.example:8443", "https://corp.example", false),
            ("fd00::1", "https://[fd00::1]", true),
            ("[fd00::1]:443", "https://[fd00::1]", true),
            ("10.0.0.0/8", "https://10.0.0.1", false),
        ] {
            let env = [("https_proxy", "http://proxy"), ("no_proxy", no_proxy)];
            assert_eq!(route(&env, url).is_none(), direct, "{no_proxy} and {url}");
        }
    }
}
