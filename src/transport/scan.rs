//! Linear passes over JSON text, for the few facts that are not worth building a tree for.

use std::borrow::Cow;

use memchr::{memmem, memrchr};
use wide::u8x16;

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
        let mut outline = Self { depth: json.starts_with(['{', '[']).into(), result_type: None };
        let mut key = "";
        for (index, Child { json: child, depth }) in children(json).enumerate() {
            outline.depth = outline.depth.max(depth + 1);
            if index % 2 == 0 {
                key = child;
            } else if key == r#""resultType""# && json.starts_with('{') {
                outline.result_type = string_contents(child).map(str::to_owned);
            }
        }
        outline
    }
}

pub struct Child<'a> {
    pub json: &'a str,
    /// How deep arrays and objects nest in it.
    depth: usize,
}

/// The items of a valid array, or the keys and values of a valid object in turn. Other values have none.
///
/// A parser would check every escape again, at each level that a caller opens.
pub fn children(json: &str) -> impl Iterator<Item = Child<'_>> {
    let mut rest = json.strip_prefix(['{', '[']).unwrap_or_default();
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([',', ':', ' ', '\t', '\n', '\r']);
        let (end, depth) = first_value(rest.as_bytes());
        let json;
        (json, rest) = rest.split_at_checked(end).filter(|_| end > 0)?;
        Some(Child { json, depth })
    })
}

/// The length and the depth of the value that `bytes` start with.
fn first_value(bytes: &[u8]) -> (usize, usize) {
    if !matches!(bytes.first(), Some(b'"' | b'{' | b'[')) {
        return (bytes.iter().take_while(|byte| !b",]} \t\n\r".contains(byte)).count(), 0);
    }
    let (mut at, mut level, mut depth) = (0, 0, 0);
    while let Some(byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => at = closing_quote(bytes, at) + 1,
            b'{' | b'[' => (level, depth) = (level + 1, depth.max(level + 1)),
            b'}' | b']' => level -= 1,
            _ => continue,
        }
        if level == 0 {
            break;
        }
    }
    (at, depth)
}

/// What stands between the quotes of a JSON string, still escaped.
pub fn string_contents(json: &str) -> Option<&str> {
    json.strip_prefix('"')?.strip_suffix('"')
}

/// Where the string whose contents start at `start` ends.
///
/// Text is often JSON itself, with an escaped quote every few bytes, so those are ruled out sixteen at a time.
#[inline]
pub fn closing_quote(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    while let Some(&window) = bytes[at..].first_chunk() {
        let find = |byte| u8x16::from_array(window).simd_eq(u8x16::splat(byte)).to_bitmask();
        let backslashes = find(b'\\');
        // The first two places depend on bytes before the window.
        let surely_escaped = backslashes << 1 & !(backslashes << 2) & !0b11;
        let mut quotes = find(b'"') & !surely_escaped;
        while quotes != 0 {
            let quote = at + quotes.trailing_zeros() as usize;
            if !is_escaped(bytes, quote) {
                return quote;
            }
            quotes &= quotes - 1;
        }
        at += window.len();
    }
    (at..bytes.len()).find(|&at| bytes[at] == b'"' && !is_escaped(bytes, at)).unwrap_or(bytes.len())
}

/// A place at or shortly before `limit` where a string's `contents` can be cut without splitting a character, an escape
/// or a surrogate pair. It is past the start if `limit` is 16 or more.
pub fn cutting_place(contents: &str, limit: usize) -> usize {
    let place = contents.floor_char_boundary(limit);
    if place == contents.len() {
        return place;
    }
    let near = place.saturating_sub(ESCAPE_BYTES);
    match memrchr(b'\\', &contents.as_bytes()[near..place]).map(|offset| near + offset) {
        None => place,
        Some(at) if is_escaped(contents.as_bytes(), at) => at + 1,
        Some(at) if matches!(escaped_unit(contents, at), Some(0xDC00..=0xDFFF)) => at.saturating_sub(ESCAPE_BYTES),
        Some(at) => at,
    }
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
