//! Shapes as short TypeScript-like text, for descriptions, search results and errors.

use indexmap::IndexSet;
use serde_json::Value;

use super::shape::{Items, Object, Scalar, Shape};
use crate::log::excerpt;

const NOTE_BYTES: usize = 1000;
const MAX_DEPTH: usize = 4;
const MAX_VALUES: usize = 12;

impl Shape {
    /// Such as `{path: string, mode?: "r" | "w"}`. Nested objects lose their detail first, to fit in `limit` bytes.
    pub fn signature(&self, limit: usize) -> String {
        let fitting = (2..=MAX_DEPTH).rev().map(|depth| self.outline(depth)).find(|text| text.len() <= limit);
        fitting.unwrap_or_else(|| excerpt(&self.outline(1), limit))
    }

    pub(super) fn signature_for_note(&self) -> String {
        self.signature(NOTE_BYTES)
    }

    /// Accepts anything, and says in words what it expects.
    pub(super) fn into_advice(self) -> Self {
        let advice = (!self.is_any() && !self.is_never()).then(|| format!("Expects {}.", self.signature_for_note()));
        let mut about = self.about;
        about.notes.extend(advice);
        Self { about, ..Self::any() }
    }

    fn outline(&self, depth: usize) -> String {
        self.alternatives(depth).join(" | ")
    }

    fn alternatives(&self, depth: usize) -> Vec<String> {
        if self.is_any() || self.is_never() {
            return vec!["any".into()];
        }
        let mut parts: IndexSet<String> = self.objects.iter().map(|object| object.outline(depth)).collect();
        parts.extend(self.array.iter().map(|items| match items {
            Items::Any => "any[]".into(),
            Items::Of(shape) => match shape.alternatives(depth).as_slice() {
                [only] => format!("{only}[]"),
                several => format!("({})[]", several.join(" | ")),
            },
        }));
        let (null, others): (Vec<_>, Vec<_>) = self.scalars.iter().partition(|(kind, _)| **kind == Scalar::Null);
        for (kind, values) in others.into_iter().chain(null) {
            match values {
                None => parts.extend([kind.name().to_owned()]),
                Some(values) => {
                    parts.extend(values.iter().take(MAX_VALUES).map(Value::to_string));
                    parts.extend((values.len() > MAX_VALUES).then(|| "…".to_owned()));
                }
            }
        }
        parts.into_iter().collect()
    }
}

impl Object {
    fn outline(&self, depth: usize) -> String {
        if depth == 0 || (self.is_any() && depth < MAX_DEPTH) {
            return "object".into();
        }
        // Required members come first, so that a cut never hides them.
        let (required, optional): (Vec<_>, Vec<_>) =
            self.properties.iter().partition(|(name, _)| self.required.contains(*name));
        let member = |(name, shape): (&String, &Shape), mark| format!("{name}{mark}: {}", shape.outline(depth - 1));
        let members: Vec<_> = (required.into_iter().map(|property| member(property, "")))
            .chain(optional.into_iter().map(|property| member(property, "?")))
            .collect();
        format!("{{{}}}", members.join(", "))
    }
}

/// The sentence that keeps a choice visible once its alternatives are merged.
pub(super) fn choice_between(alternatives: &[Object]) -> Option<String> {
    let describe = |object: &Object| match &object.description {
        Some(description) => format!("{} ({})", object.outline(1), excerpt(description, 120)),
        None => object.outline(1),
    };
    let forms: IndexSet<_> = alternatives.iter().filter(|object| !object.is_any()).map(describe).collect();
    let forms = Vec::from_iter(forms);
    (forms.len() > 1).then(|| format!("Give one of: {}.", excerpt(&forms.join(" or "), NOTE_BYTES)))
}
