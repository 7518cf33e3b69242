//! A model's arguments, made ready for a server. Numbers keep their digits, because nothing is parsed into one.
//!
//! Only what cannot be meant is refused here. Limits, listed values and `"5"` for 5 are the server's to judge.

use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::json::{Members, Numbers, normalise};
use super::schema::{Items, Object, Scalar, Shape};
use crate::transport::mend_surrogates;

/// What is wrong, and where: the path is innermost first.
pub struct Fault {
    path: Vec<String>,
    problem: &'static str,
}

impl Fault {
    fn new(problem: &'static str) -> Self {
        Self { path: Vec::new(), problem }
    }

    fn inside(mut self, step: impl ToString) -> Self {
        self.path.push(step.to_string());
        self
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let path: Vec<_> = self.path.iter().rev().map(String::as_str).collect();
        let subject = if path.is_empty() { "the argument set".into() } else { format!("`{}`", path.join(".")) };
        write!(formatter, "{subject} {}", self.problem)
    }
}

/// `json` on one line, with text decoded wherever `shape` demands an object or an array.
pub fn prepare(json: &str, shape: &Shape) -> Result<String, Fault> {
    let json = if matches!(json.trim(), "" | "null" | "\"\"") { "{}" } else { json };
    let json = checked(json).ok_or_else(|| Fault::new("is not valid JSON"))?;
    Ok(conform(&json, shape)?.unwrap_or(json))
}

fn checked(json: &str) -> Option<String> {
    serde_json::from_str::<IgnoredAny>(json).ok().map(|_| normalise(&mend_surrogates(json), Numbers::Any).into_owned())
}

/// The text that should replace `json`, if any.
fn conform(json: &str, shape: &Shape) -> Result<Option<String>, Fault> {
    if shape.is_never() {
        return Ok(None);
    }
    let takes_scalars = shape.scalars.keys().any(|kind| *kind != Scalar::Null);
    match (json.as_bytes()[0], &shape.array) {
        (b'{', _) if !shape.objects.is_empty() => conform_object(json, &shape.objects),
        (b'[', Some(Items::Of(items))) => conform_array(json, items),
        (b'[', Some(Items::Any)) | (b'n', _) => Ok(None),
        (b'"', _) if !shape.scalars.contains_key(&Scalar::String) => conform_text(json, shape),
        (b'{' | b'[', _) => Err(Fault::new("has the wrong type")),
        _ if takes_scalars => Ok(None),
        _ => Err(Fault::new("has the wrong type")),
    }
}

/// Text where none is due: it must spell a value of the right type.
fn conform_text(json: &str, shape: &Shape) -> Result<Option<String>, Fault> {
    let text: String = serde_json::from_str(json).unwrap_or_default();
    let text = text.trim();
    if text.starts_with(['{', '[']) {
        let decoded = checked(text).ok_or_else(|| Fault::new("is text that is not valid JSON"))?;
        return Ok(Some(conform(&decoded, shape)?.unwrap_or(decoded)));
    }
    let is_spelled = shape.scalars.keys().any(|kind| match kind {
        Scalar::Number | Scalar::Integer => text.parse::<f64>().is_ok(),
        Scalar::Boolean => text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false"),
        Scalar::String | Scalar::Null => false,
    });
    if is_spelled { Ok(None) } else { Err(Fault::new("has the wrong type")) }
}

/// Follows the first alternative that fits, preferring one that needs no change.
fn conform_object(json: &str, alternatives: &[Object]) -> Result<Option<String>, Fault> {
    if alternatives.iter().all(Object::is_any) {
        return Ok(None);
    }
    let Some(members) = Members::of(json) else { return Ok(None) };
    let outcomes = alternatives.iter().map(|object| conform_members(&members, object));
    let rank = |outcome: &Result<Option<String>, Fault>| outcome.as_ref().map_or(2, |text| u8::from(text.is_some()));
    outcomes.min_by_key(rank).unwrap_or(Ok(None))
}

fn conform_members(members: &Members, object: &Object) -> Result<Option<String>, Fault> {
    let is_missing =
        |name: &&String| !members.0.contains_key(*name) && object.properties[*name].about.default.is_none();
    if let Some(name) = object.required.iter().find(is_missing) {
        return Err(Fault::new("is missing").inside(name));
    }
    let conform_member = |(name, value): (&String, &&RawValue)| match object.properties.get(name) {
        Some(shape) => conform(value.get(), shape).map_err(|fault| fault.inside(name)),
        None => Ok(None),
    };
    let changes: Vec<_> = members.0.iter().map(conform_member).collect::<Result<_, _>>()?;
    Ok(changes.iter().any(Option::is_some).then(|| {
        let member = |((name, value), change): ((&String, &&RawValue), &Option<String>)| {
            format!("{}:{}", Value::from(name.as_str()), change.as_deref().unwrap_or(value.get()))
        };
        format!("{{{}}}", members.0.iter().zip(&changes).map(member).collect::<Vec<_>>().join(","))
    }))
}

fn conform_array(json: &str, shape: &Shape) -> Result<Option<String>, Fault> {
    let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
    let changes: Vec<_> = (items.iter().enumerate())
        .map(|(index, item)| conform(item.get(), shape).map_err(|fault| fault.inside(index)))
        .collect::<Result<_, _>>()?;
    Ok(changes.iter().any(Option::is_some).then(|| {
        let texts = items.iter().zip(&changes).map(|(item, change)| change.as_deref().unwrap_or(item.get()));
        format!("[{}]", texts.collect::<Vec<_>>().join(","))
    }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tools::schema::arguments_shape;

    fn prepared(arguments: &str) -> Result<String, String> {
        let schema = json!({
            "$defs": { "Filter": { "type": "object", "properties": { "tags": { "type": "array" } } } },
            "properties": {
                "id": { "type": "integer" },
                "note": { "type": "string" },
                "filter": { "anyOf": [{ "$ref": "#/$defs/Filter" }, { "type": "null" }] },
                "rows": { "type": "array", "items": { "type": "object", "required": ["key"] } },
                "either": { "type": ["object", "string"] },
                "page": { "type": "integer", "default": 1 },
                "untyped": {},
            },
            "required": ["id", "page"],
        });
        prepare(arguments, &arguments_shape(&schema)).map_err(|fault| fault.to_string())
    }

    #[test]
    fn text_is_decoded_only_where_a_structure_is_due() {
        let sent = json!({ "id": 1, "filter": "{\n\"tags\": \"[1]\"}", "rows": ["{\"key\":1}"] });
        assert_eq!(prepared(&sent.to_string()).unwrap(), r#"{"id":1,"filter":{"tags":[1]},"rows":[{"key":1}]}"#);

        let untouched = r#"{"id":"5","note":"{\"x\":1}","either":"{}","untyped":"[]","other":"{}","filter":null}"#;
        assert_eq!(prepared(untouched).unwrap(), untouched);
    }

    #[test]
    fn digits_survive_even_when_the_whole_set_is_text() {
        let arguments = r#"{"id":7300000000000000123456,"filter":{"ratio":1.10}}"#;
        assert_eq!(prepared(arguments).unwrap(), arguments);
        assert_eq!(prepared(&json!(arguments).to_string()).unwrap(), arguments);
    }

    #[test]
    fn half_a_character_never_reaches_the_server() {
        assert_eq!(prepared(r#"{"id":1,"note":"\ud83d"}"#).unwrap(), r#"{"id":1,"note":"\ufffd"}"#);
    }

    #[test]
    fn a_fault_names_its_place() {
        for (arguments, fault) in [
            ("", "`id` is missing"),
            ("{\"id\":", "the argument set is not valid JSON"),
            ("[1]", "the argument set has the wrong type"),
            ("7", "the argument set has the wrong type"),
            (r#""null""#, "the argument set has the wrong type"),
            (r#"{"id":"seven"}"#, "`id` has the wrong type"),
            (r#"{"id":1,"filter":"{open"}"#, "`filter` is text that is not valid JSON"),
            (r#"{"id":1,"rows":[{"key":1},{}]}"#, "`rows.1.key` is missing"),
        ] {
            assert_eq!(prepared(arguments).unwrap_err(), fault);
        }
    }
}
