//! An entry as a form or the CLI submits it, and the small changes that they make to one.

use serde_json::Value;

use super::fields::{Format, read_entry};
use super::secrets::{MASK, split_scheme, unmask};
use super::{shapes, template, validate};
use crate::entry::{AuthMode, Rule, Spec};
use crate::error::Result;

/// Reads `entry` as a file's would be. Values that are still masked are taken from `saved`.
pub fn read_submitted(entry: &Value, token: Option<&str>, saved: Option<&Spec>) -> Result<Spec> {
    // In a file this is only a warning. Here the person is present to correct it.
    entry.get("timeout").filter(|timeout| !shapes::is_blank(timeout)).map_or(Ok(()), validate::timeout)?;
    if entry.get("oauth").is_some_and(|oauth| !(oauth.is_object() || oauth.is_boolean() || shapes::is_blank(oauth))) {
        return Err(super::invalid("oauth", "\"oauth\" is not an object of overrides")
            .next_step("To require a login, set \"authMode\" to \"oauth\""));
    }
    let mut spec = read_entry(entry, Format::Native)?.spec;
    if let Some(token) = token.map(str::trim).filter(|token| !token.is_empty() && *token != MASK) {
        let bearer = format!("Bearer {}", template::escape(split_scheme(token).1));
        validate::header("token", "authorization", &bearer)?;
        if spec.url.is_none() {
            return Err(
                super::invalid("token", "A local server takes no bearer token").next_step("Put its key in \"env\"")
            );
        }
        let is_other = |name: &String, _: &mut String| !name.eq_ignore_ascii_case("authorization");
        spec.header_env.iter_mut().chain(&mut spec.headers).for_each(|headers| headers.retain(is_other));
        spec.headers.get_or_insert_default().insert("Authorization".into(), bearer);
        (spec.token_env, spec.auth_mode) = (None, Some(AuthMode::Static));
    }
    unmask(&mut spec, saved.unwrap_or(&Spec::default()))?;
    validate::settle(&mut spec, &mut Vec::new())?;
    Ok(spec)
}

/// Changes the lists and rules of `spec` so that `tool` has `rule`, and no other tool's rule changes.
pub fn set_rule(spec: &mut Spec, tool: &str, rule: Rule) {
    spec.disabled_tools.iter_mut().for_each(|tools| tools.retain(|known| known != tool));
    spec.tool_rules.iter_mut().for_each(|rules| _ = rules.shift_remove(tool));
    let is_one_tool = tool != "*";
    if let Some(tools) = spec.enabled_tools.as_mut().filter(|tools| !tools.iter().any(|known| known == tool)) {
        tools.extend((is_one_tool && rule != Rule::Off).then(|| tool.to_owned()));
    }
    // For one tool, `allow` is written even though it is the default: it is what a changed definition withdraws.
    let inherited = if is_one_tool { spec.rule_for(tool) } else { Some(Rule::Allow) };
    match rule {
        _ if Some(rule) == inherited => {}
        Rule::Off if is_one_tool => spec.disabled_tools.get_or_insert_default().push(tool.to_owned()),
        _ => _ = spec.tool_rules.get_or_insert_default().insert(tool.to_owned(), rule),
    }
    spec.disabled_tools.take_if(|tools| tools.is_empty());
    spec.tool_rules.take_if(|rules| rules.is_empty());
}
