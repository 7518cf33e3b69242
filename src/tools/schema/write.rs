//! A shape as JSON Schema, in the host's subset: one `type` or a `oneOf`, and no keyword that an API may refuse.

use serde_json::{Map, Value, json};

use super::shape::{About, Items, Object, Shape};

/// Telling alternatives apart is quadratic, so more than this are merged unexamined.
const MAX_ALTERNATIVES: usize = 32;

type Node = Map<String, Value>;

pub fn root(object: Object, about: About) -> Value {
    let mut node = object_node(Object { description: None, ..object });
    node.entry("properties").or_insert_with(|| json!({}));
    annotated(node, about)
}

fn schema(mut shape: Shape) -> Value {
    if shape.is_any() {
        return annotated(Node::new(), shape.about);
    }
    if !are_distinct(&shape.objects) {
        let (merged, choice) = Object::merge(shape.objects);
        shape.objects = vec![merged];
        shape.about.notes.extend(choice);
    }
    if let [only] = shape.objects.as_mut_slice() {
        shape.about.notes.extend(only.description.take());
    }

    let mut branches: Vec<Node> = shape.objects.into_iter().map(object_node).collect();
    branches.extend(shape.array.map(|items| {
        let items = match items {
            Items::Any => json!({}),
            Items::Of(shape) => schema(*shape),
        };
        typed("array", [("items", Some(items))])
    }));
    let scalars = shape.scalars.into_iter();
    branches.extend(scalars.map(|(kind, values)| typed(kind.name(), [("enum", values.map(Value::from_iter))])));

    let node = match branches.len() {
        0 | 1 => branches.pop().unwrap_or_default(),
        _ => Node::from_iter([("oneOf".into(), Value::from_iter(branches))]),
    };
    annotated(node, shape.about)
}

/// `oneOf` is the only union that the host types, and it refuses a value that matches two branches.
fn are_distinct(objects: &[Object]) -> bool {
    objects.len() <= MAX_ALTERNATIVES
        && objects.iter().enumerate().all(|(index, object)| objects[..index].iter().all(|other| object.excludes(other)))
}

fn object_node(object: Object) -> Node {
    let properties: Node = object.properties.into_iter().map(|(name, shape)| (name, schema(shape))).collect();
    typed(
        "object",
        [
            ("properties", (!properties.is_empty()).then(|| properties.into())),
            ("required", (!object.required.is_empty()).then(|| Value::from_iter(object.required))),
            ("additionalProperties", object.additional.map(Value::from)),
            ("description", object.description.map(Value::from)),
        ],
    )
}

fn typed<const N: usize>(kind: &str, keywords: [(&str, Option<Value>); N]) -> Node {
    extended(Node::from_iter([("type".into(), kind.into())]), keywords)
}

fn extended<const N: usize>(mut node: Node, keywords: [(&str, Option<Value>); N]) -> Node {
    node.extend(keywords.into_iter().filter_map(|(keyword, value)| Some((keyword.to_owned(), value?))));
    node
}

fn annotated(node: Node, about: About) -> Value {
    let description = about.description.into_iter().chain(about.notes).reduce(|text, note| {
        let separator = if text.ends_with(char::is_alphanumeric) { ". " } else { " " };
        text + separator + &note
    });
    let keywords = [
        ("title", about.title.map(Value::from)),
        ("description", description.map(Value::from)),
        ("default", about.default),
        ("examples", about.examples),
    ];
    extended(node, keywords).into()
}
