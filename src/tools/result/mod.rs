//! A tool's result for the model or for a program. Large parts are scanned and copied, never parsed into a tree.

mod blocks;
mod duplicate;
mod files;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;

use self::blocks::Output;
use self::files::Files;
use super::json::{Members, Numbers, normalise};
use crate::error::{Code, Error, Result};
use crate::log::excerpt;
use crate::store::Store;

/// The host cuts a result at 50,000 bytes, but not every result, and not on our terms.
const INLINE_BYTES: usize = 48_000;
const PREVIEW_BYTES: usize = 24_000;

const RESULT_MEMBERS: [&str; 6] = ["content", "structuredContent", "toolResult", "isError", "resultType", "_meta"];

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Block {
    Text {
        text: String,
    },
    Image {
        /// Base64.
        data: String,
        mime_type: String,
    },
}

#[derive(Debug, PartialEq)]
pub struct Rendered {
    pub blocks: Vec<Block>,
    pub is_error: bool,
}

#[derive(Clone)]
pub struct Renderer {
    files: Files,
}

impl Renderer {
    pub fn new(store: Store) -> Self {
        Self { files: Files::new(store.path("results")) }
    }

    /// The result in order, as text and, if the model takes `images`, images. What does not fit goes to a file.
    pub fn render(&self, result: &RawValue, images: bool) -> Result<Rendered> {
        let members = members_of(result.get())?;
        let is_error = members.is_true("isError");

        let mut output = Output::new(&self.files, images);
        for block in content(&members) {
            output.add(block.get());
        }
        if let Some(data) = data(result.get(), &members).map(|data| normalise(data, Numbers::Any))
            && !duplicate::is_shown(&data, &output.texts())
        {
            output.add_text(data.into_owned());
        }

        let mut blocks = output.finish();
        if blocks.is_empty() {
            let text = if is_error { "The tool failed and gave no reason." } else { "(no output)" };
            blocks.push(Block::Text { text: text.into() });
        }
        Ok(Rendered { blocks: self.bounded(blocks), is_error })
    }

    /// Removes the saved results that are too old or too many. Saving one does this too.
    pub fn clean(&self) {
        self.files.clean();
    }

    fn bounded(&self, mut blocks: Vec<Block>) -> Vec<Block> {
        let texts: Vec<_> = blocks.iter().filter_map(Block::text).collect();
        let total: usize = texts.iter().map(|text| text.len()).sum();
        if total <= INLINE_BYTES {
            return blocks;
        }
        let parts = texts.iter().flat_map(|text| [b"\n", text.as_bytes()]).skip(1);
        let rest = match self.files.save("txt", parts) {
            Ok(path) => format!("Search it or read it in parts. All of it is in {}", path.display()),
            Err(error) => format!("The rest could not be saved. {error}"),
        };

        let mut room = PREVIEW_BYTES;
        blocks.retain_mut(|block| {
            let Block::Text { text } = block else { return true };
            let kept = text[..text.floor_char_boundary(room)].to_owned();
            room = room.saturating_sub(text.len());
            *text = kept;
            !text.is_empty()
        });
        blocks.push(Block::Text { text: format!("\n[This is only the start of a result of {total} bytes. {rest} ]") });
        blocks
    }
}

impl Block {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text { text } => Some(text),
            Self::Image { .. } => None,
        }
    }
}

pub fn is_error(result: &RawValue) -> bool {
    Members::of(result.get()).is_some_and(|members| members.is_true("isError"))
}

/// The JSON text of `{content, structuredContent?}`. A number that JavaScript cannot hold becomes a string.
pub fn program_value(result: &RawValue) -> Result<String> {
    let json = normalise(result.get(), Numbers::JavaScript);
    let members = members_of(&json)?;
    let blocks: Vec<_> = content(&members).into_iter().map(as_block).collect();
    let blocks = blocks.join(",");
    Ok(match data(&json, &members) {
        Some(data) => format!(r#"{{"content":[{blocks}],"structuredContent":{data}}}"#),
        None => format!(r#"{{"content":[{blocks}]}}"#),
    })
}

/// Bare text becomes the block that a program expects.
fn as_block(item: &RawValue) -> Cow<'_, str> {
    let json = item.get();
    if json.starts_with('"') { format!(r#"{{"type":"text","text":{json}}}"#).into() } else { json.into() }
}

/// The structured content. `toolResult` held it before the first published revision, and a server that follows no
/// revision sends its data as the result itself.
fn data<'a>(json: &'a str, result: &Members<'a>) -> Option<&'a str> {
    let is_bare =
        result.raw("content").is_none() && result.0.keys().any(|name| !RESULT_MEMBERS.contains(&name.as_str()));
    result.raw("structuredContent").or_else(|| result.raw("toolResult")).or(is_bare.then_some(json))
}

fn members_of(json: &str) -> Result<Members<'_>> {
    Members::of(json).ok_or_else(|| {
        Error::new(Code::ParseError, format!("The tool ran, but its result is not an object: {}", excerpt(json, 500)))
            .next_step("Report this to the server's author")
    })
}

/// Content that is not a list counts as its only block.
fn content<'a>(result: &Members<'a>) -> Vec<&'a RawValue> {
    result.get("content").unwrap_or_else(|| result.get("content").into_iter().collect())
}
