//! Linear passes over JSON text, for the few facts that are not worth building a tree for.

use std::borrow::Cow;

use memchr::{memchr_iter, memmem};

const ESCAPE_BYTES: usize = r"\u0000".len();

/// Replaces each escaped half of a surrogate pair that stands alone, as servers leave when they cut a string.
/// Strict parsers refuse such text, and so do model APIs, on every later request of the conversation.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(json);
    let mut paired_until = 0;
    for at in memmem::find_iter(json.as_bytes(), r"\u") {
        let Some(unit @ 0xD800..=0xDFFF) = escaped_unit(json, at) else { continue };
        if at < paired_until || is_escaped(json.as_bytes(), at) {
            continue;
        }
        if unit < 0xDC00 && matches!(escaped_unit(json, at + ESCAPE_BYTES), Some(0xDC00..=0xDFFF)) {
            paired_until = at + 2 * ESCAPE_BYTES;
        } else {
            mended.to_mut().replace_range(at..at + ESCAPE_BYTES, r"\ufffd");
        }
    }
    mended
}

fn escaped_unit(json: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(json.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u")?, 16).ok()
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// How deep arrays and objects nest.
    pub depth: usize,
    /// The string under the top-level key `resultType`.
    pub result_type: Option<String>,
}

impl Outline {
    /// `json` must be valid.
    pub fn of(json: &str) -> Self {
        let bytes = json.as_bytes();
        let mut outline = Self::default();
        let (mut at, mut level, mut key, mut in_value) = (0, 0, "", false);
        while let Some(byte) = bytes.get(at) {
            at += 1;
            match byte {
                b'{' | b'[' => {
                    level += 1;
                    outline.depth = outline.depth.max(level);
                }
                b'}' | b']' => level -= 1,
                b':' | b',' if level == 1 => in_value = *byte == b':',
                b'"' => {
                    let end = closing_quote(bytes, at);
                    match (level, in_value) {
                        (1, false) => key = &json[at..end],
                        (1, true) if key == "resultType" => outline.result_type = Some(json[at..end].to_owned()),
                        _ => {}
                    }
                    at = end + 1;
                }
                _ => {}
            }
        }
        outline
    }
}

/// Where the string whose contents start at `start` ends. Only quotes are sought, since text is full of other escapes.
pub fn closing_quote(bytes: &[u8], start: usize) -> usize {
    let mut quotes = memchr_iter(b'"', &bytes[start..]).map(|offset| start + offset);
    quotes.find(|&at| !is_escaped(bytes, at)).unwrap_or(bytes.len())
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
