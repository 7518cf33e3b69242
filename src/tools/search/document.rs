//! What search reads of a tool.

use serde_json::Value;

/// The rest of a long text is mostly examples, and would slow the build.
const MAX_TEXT_BYTES: usize = 3000;
/// A first sentence is taken to end here at the latest.
const MAX_SUMMARY_BYTES: usize = 200;

pub struct Document<'a> {
    pub server: &'a str,
    pub name: &'a str,
    pub title: Option<&'a str>,
    pub description: &'a str,
    /// A JSON Schema, as text.
    pub parameters: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Name,
    Server,
    /// The title and the first sentence of the description.
    Summary,
    Details,
    /// Their names and listed values.
    Parameters,
    ParameterDetails,
}

pub const FIELDS: usize = 6;

impl Document<'_> {
    pub(super) fn read(&self, mut visit: impl FnMut(Field, &str)) {
        let description = start(self.description.trim_start(), MAX_TEXT_BYTES);
        let stops = [". ", "\n", "。"].into_iter().filter_map(|stop| description.find(stop));
        let too_far = description.match_indices([' ', '，']).map(|(at, _)| at).find(|at| *at > MAX_SUMMARY_BYTES);
        let (summary, details) = description.split_at(stops.chain(too_far).min().unwrap_or(description.len()));

        visit(Field::Name, self.name);
        visit(Field::Server, self.server);
        visit(Field::Summary, summary);
        visit(Field::Summary, start(self.title.unwrap_or_default(), MAX_SUMMARY_BYTES));
        visit(Field::Details, details);

        let mut room = MAX_TEXT_BYTES;
        read_schema(&serde_json::from_str(self.parameters).unwrap_or_default(), &mut |field, text| {
            visit(field, start(text, room));
            room = room.saturating_sub(text.len());
        });
    }
}

fn read_schema(schema: &Value, visit: &mut impl FnMut(Field, &str)) {
    let list = |keyword| schema[keyword].as_array().into_iter().flatten();
    list("enum").filter_map(Value::as_str).for_each(|value| visit(Field::Parameters, value));
    if let Some(description) = schema["description"].as_str() {
        visit(Field::ParameterDetails, description);
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        visit(Field::Parameters, name);
        read_schema(property, visit);
    }
    list("oneOf").chain(schema.get("items")).for_each(|inner| read_schema(inner, visit));
}

pub(super) fn start(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
