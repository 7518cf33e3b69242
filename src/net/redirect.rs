//! Redirects. Libraries strip only `Authorization` on leaving an origin, but any header or body may hold a secret.

use http::header::{ACCEPT, LOCATION};
use http::{Method, StatusCode};
use reqwest::{Request, Response};
use url::Url;

use crate::error::{Code, Error, Result};
use crate::log::printable_url;

pub fn target(response: &Response) -> Option<Url> {
    let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
    response.url().join(&String::from_utf8_lossy(location.as_bytes())).ok()
}

/// A 303 says that the request has run, so only a GET can be repeated after it.
pub fn applies(status: StatusCode, method: &Method) -> bool {
    matches!(status.as_u16(), 301 | 302 | 307 | 308) || (status == StatusCode::SEE_OTHER && method == Method::GET)
}

/// On its own origin a request goes on whole. Only a GET may leave it, with nothing but `Accept`.
pub fn follow(mut request: Request, target: Url) -> Result<Request> {
    let source = request.url();
    if source.origin() != target.origin() && !is_upgrade(source, &target) {
        if request.method() != Method::GET || (source.scheme() == "https" && target.scheme() != "https") {
            let (source, target) = (printable_url(source), printable_url(&target));
            return Err(Error::new(Code::UnsafeAddress, format!("{source} redirects to another origin, {target}"))
                .next_step("Nothing was sent there; if you trust that address, make it the server's URL"));
        }
        let accept = request.headers_mut().remove(ACCEPT);
        *request.headers_mut() = accept.map(|value| (ACCEPT, value)).into_iter().collect();
    }
    *request.url_mut() = target;
    Ok(request)
}

fn is_upgrade(source: &Url, target: &Url) -> bool {
    (source.scheme(), source.port(), target.scheme(), target.port()) == ("http", None, "https", None)
        && source.host() == target.host()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redirect(method: Method, source: &str, target: &str) -> Result<Vec<String>> {
        let mut request = Request::new(method, source.parse().unwrap());
        request.headers_mut().insert(ACCEPT, "application/json".parse().unwrap());
        request.headers_mut().insert("x-team-key", "secret".parse().unwrap());
        let next = follow(request, target.parse().unwrap())?;
        assert_eq!(next.url().as_str(), target);
        Ok(next.headers().keys().map(ToString::to_string).collect())
    }

    #[test]
    fn credentials_stay_with_their_origin_and_its_https_twin() {
        for source in ["https://a.example/mcp", "http://a.example/mcp"] {
            assert_eq!(redirect(Method::POST, source, "https://a.example/mcp/").unwrap(), ["accept", "x-team-key"]);
        }
        for target in ["https://b.example/", "https://a.example:8443/"] {
            assert_eq!(redirect(Method::GET, "https://a.example/", target).unwrap(), ["accept"]);
        }
    }

    #[test]
    fn a_body_never_leaves_its_origin_and_nothing_leaves_https() {
        for (method, target) in [(Method::POST, "https://b.example/"), (Method::GET, "http://a.example/")] {
            assert_eq!(redirect(method, "https://a.example/", target).unwrap_err().code, Code::UnsafeAddress);
        }
    }
}
