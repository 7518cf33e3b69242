//! Finds the keys and tokens written out in an entry, so that they can be masked, concealed or stored away.

use std::collections::HashMap;

use super::invalid;
use super::template::{self, Piece};
use crate::entry::Spec;
use crate::error::Result;

pub const MASK: &str = "********";

const SECRET_WORDS: &[&str] =
    &["token", "secret", "password", "passwd", "passphrase", "apikey", "credential", "authorization", "cookie"];
const SECRET_ENDINGS: &[&str] = &["key", "auth", "pass", "pwd"];
const KEY_PREFIXES: &[&str] = &["sk-", "sk_", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AIza", "eyJ"];
const SCHEMES: &[&str] = &["bearer ", "basic ", "token "];

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Values whose name or look marks them as secret.
    Likely,
    /// Those, and every other value written out in `env` and `headers`.
    Possible,
}

pub fn has_key_prefix(value: &str) -> bool {
    value.len() >= 16 && KEY_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
}

/// Paths, switches and small numbers, as in `KEY_FILE=/etc/key` or `MAX_TOKENS=4096`.
pub fn is_harmless(value: &str) -> bool {
    // Base64 may begin with a slash.
    let is_path = (value.starts_with(['/', '~']) || value.starts_with("./")) && !value.contains(['+', '=']);
    let is_windows_path = value.get(1..3).is_some_and(|root| root == ":\\" || root == ":/");
    let is_small_number = value.len() <= 5 && value.bytes().all(|byte| byte.is_ascii_digit());
    is_path || is_windows_path || is_small_number || matches!(value, "true" | "false" | "none")
}

fn has_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let last_word = name.rsplit(['_', '-', '.']).next().unwrap_or_default();
    let squeezed = name.replace(['_', '-'], "");
    !matches!(last_word, "file" | "path" | "url" | "endpoint")
        && (matches!(last_word, "pat" | "sig" | "jwt")
            || SECRET_ENDINGS.iter().any(|ending| last_word.ends_with(ending))
            || SECRET_WORDS.iter().any(|word| squeezed.contains(word)))
}

/// Long, unbroken, and with digits scattered among letters.
fn looks_random(value: &str) -> bool {
    let switches = value.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    let is_unbroken = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=+".contains(&byte));
    has_key_prefix(value) || (value.len() >= 24 && is_unbroken && switches.count() >= 3)
}

fn is_secret(name: &str, value: &str) -> bool {
    !is_harmless(value) && (has_secret_name(name) || looks_random(value))
}

/// Splits `Bearer abc` after the space.
pub fn split_scheme(value: &str) -> (&str, &str) {
    let has = |scheme: &&&str| value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    value.split_at(SCHEMES.iter().find(has).map_or(0, |scheme| scheme.len()))
}

/// Replaces each secret in `spec` with what `replace` makes of its label and its text.
pub fn replace_secrets(spec: &mut Spec, reach: Reach, replace: impl FnMut(&str, &str) -> String) {
    let mut finder = Finder { reach, replace };
    for (name, value) in spec.env.iter_mut().chain(&mut spec.headers).flatten() {
        *value = finder.named_value(name, value);
    }
    let mut previous = String::new();
    for argument in spec.args.iter_mut().flatten() {
        let replaced = finder.argument(&previous, argument);
        previous = std::mem::replace(argument, replaced);
    }
    spec.url = spec.url.take().map(|url| finder.url(&url));
    spec.client_secret = spec.client_secret.take().map(|secret| finder.part("clientSecret", &secret, true));
}

struct Finder<F> {
    reach: Reach,
    replace: F,
}

impl<F: FnMut(&str, &str) -> String> Finder<F> {
    fn part(&mut self, label: &str, text: &str, is_secret: bool) -> String {
        if text == MASK || (is_secret && !text.is_empty() && template::literal(text).is_some()) {
            (self.replace)(label, text)
        } else {
            text.to_owned()
        }
    }

    fn named_value(&mut self, name: &str, value: &str) -> String {
        let (scheme, rest) = split_scheme(value);
        if self.reach == Reach::Possible {
            let is_written_out = |piece: &Piece| match piece {
                Piece::Text(_) => true,
                Piece::Variable { default, .. } => default.is_some_and(|default| !default.is_empty()),
                _ => false,
            };
            let is_hidden = template::pieces(rest).iter().any(is_written_out);
            return if is_hidden { (self.replace)(name, value) } else { value.to_owned() };
        }
        if rest.contains("://") && !has_secret_name(name) {
            return self.url(value);
        }
        // Headers for some servers arrive as JSON inside a variable.
        let holds_a_token = !scheme.is_empty() || rest.contains("\"Bearer ");
        format!("{scheme}{}", self.part(name, rest, holds_a_token || is_secret(name, rest)))
    }

    fn argument(&mut self, previous: &str, argument: &str) -> String {
        let is_name = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
        let option = previous.strip_prefix('-').filter(|option| is_name(option) && !option.starts_with("-no-"));
        if let Some(option) = option.filter(|option| has_secret_name(option) && !argument.starts_with('-')) {
            return self.part(option.trim_start_matches('-'), argument, !is_harmless(argument));
        }
        // `--key=value`, Docker's `NAME=value`, and a header's `Name: value`.
        match argument.find(['=', ':']).map(|at| (&argument[..at], argument[at + 1..].trim_start())) {
            Some((_, value)) if value.starts_with("//") => self.url(argument),
            Some((name, value)) if is_name(name) && !value.trim_matches('=').is_empty() => {
                let (_, value) = split_scheme(value);
                let (before, label) = (&argument[..argument.len() - value.len()], name.trim_start_matches('-'));
                let is_url = value.contains("://");
                before.to_owned()
                    + &if is_url { self.url(value) } else { self.part(label, value, is_secret(name, value)) }
            }
            _ => self.part("argument", argument, looks_random(argument)),
        }
    }

    /// Works on the text, since a URL with references in it does not parse.
    fn url(&mut self, url: &str) -> String {
        let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
        let (address, query) = rest.split_once('?').map_or((rest, None), |(address, query)| (address, Some(query)));
        let (authority, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        let authority = match authority.rsplit_once('@').map(|(user, host)| (user.split_once(':'), user, host)) {
            Some((Some((user, password)), _, host)) if !user.contains("${") => {
                format!("{user}:{}@{host}", self.part("password", password, true))
            }
            Some((None, user, host)) => format!("{}@{host}", self.part("user", user, looks_random(user))),
            _ => authority.to_owned(),
        };
        let path: Vec<String> = path.split('/').map(|part| self.part("path", part, looks_random(part))).collect();
        let parameter = |pair: &str| match pair.split_once('=') {
            Some((name, value)) => format!("{name}={}", self.part(name, value, is_secret(name, value))),
            None => pair.to_owned(),
        };
        let query = query.map(|query| format!("?{}", query.split('&').map(parameter).collect::<Vec<_>>().join("&")));
        format!("{scheme}://{authority}{}{}", path.join("/"), query.unwrap_or_default())
    }
}

/// `spec` as views show it. References stay, since they hold no secret.
pub fn masked(spec: &Spec) -> Spec {
    let mut spec = spec.clone();
    replace_secrets(&mut spec, Reach::Possible, |_, _| MASK.to_owned());
    spec
}

/// Puts back the values of `saved` that are still masked in `edited`.
pub fn unmask(edited: &mut Spec, saved: &Spec) -> Result<()> {
    let mut hidden: HashMap<String, Vec<String>> = HashMap::new();
    replace_secrets(&mut saved.clone(), Reach::Possible, |label, text| {
        hidden.entry(label.to_owned()).or_default().push(text.to_owned());
        String::new()
    });
    hidden.values_mut().for_each(|texts| texts.reverse());
    replace_secrets(edited, Reach::Possible, |label, text| {
        hidden.get_mut(label).and_then(Vec::pop).filter(|_| text == MASK).unwrap_or_else(|| text.to_owned())
    });
    let refuse_masks = |text: &str| {
        if text.contains(MASK) {
            return Err(
                invalid("", "A masked value was moved or partly changed").next_step("Enter the whole value again")
            );
        }
        Ok(text.to_owned())
    };
    template::map_texts(edited, refuse_masks).map(drop)
}
