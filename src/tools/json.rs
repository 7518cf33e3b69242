//! Linear passes over JSON text, which never build a tree and never put a number through a double.

use std::borrow::Cow;
use std::ops::Range;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// Which numbers the reader of the text can hold. The others become strings of the same digits.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    Any,
    /// What `serde_json::Value` holds.
    Finite,
    /// What `JSON.parse` reads without loss. Negative zero, which the host refuses, becomes zero.
    JavaScript,
}

/// Valid `json` without its whitespace, and with U+FFFD for each half of a surrogate pair that stands alone.
pub fn normalise(json: &str, numbers: Numbers) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    let mut edits = Edits { source: json, output: String::new(), copied: 0 };
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        let run = |belongs: fn(&u8) -> bool| start + bytes[start..].iter().take_while(|byte| belongs(byte)).count();
        match byte {
            b'"' => at = edits.mend_string(at + 1),
            b' ' | b'\n' | b'\r' | b'\t' => {
                at = run(u8::is_ascii_whitespace);
                edits.replace(start..at, "");
            }
            b'-' | b'0'..=b'9' if numbers != Numbers::Any => {
                at = run(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E'));
                if let Some(substitute) = substitute_number(&json[start..at], numbers) {
                    edits.replace(start..at, &substitute);
                }
            }
            _ => at += 1,
        }
    }
    edits.finish()
}

fn substitute_number(digits: &str, numbers: Numbers) -> Option<String> {
    let value: f64 = digits.parse().ok()?;
    let for_javascript = numbers == Numbers::JavaScript;
    let loses_digits = for_javascript && value.abs() > MAX_SAFE_INTEGER && !digits.contains(['.', 'e', 'E']);
    if loses_digits || value.is_infinite() {
        return Some(format!("\"{digits}\""));
    }
    (for_javascript && value == 0.0 && value.is_sign_negative()).then(|| "0".into())
}

/// Copies `source` only once something in it is replaced.
struct Edits<'a> {
    source: &'a str,
    output: String,
    copied: usize,
}

impl<'a> Edits<'a> {
    fn replace(&mut self, range: Range<usize>, text: &str) {
        self.output.push_str(&self.source[self.copied..range.start]);
        self.output.push_str(text);
        self.copied = range.end;
    }

    /// Returns the position after the string whose contents start at `at`.
    fn mend_string(&mut self, mut at: usize) -> usize {
        let bytes = self.source.as_bytes();
        while let Some(offset) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
            at += offset;
            if bytes[at] == b'"' {
                return at + 1;
            }
            at += match self.escaped_unit(at) {
                Some(0xD800..=0xDBFF) if matches!(self.escaped_unit(at + 6), Some(0xDC00..=0xDFFF)) => 12,
                Some(0xD800..=0xDFFF) => {
                    self.replace(at..at + 6, "\u{FFFD}");
                    6
                }
                _ => 2,
            };
        }
        bytes.len()
    }

    fn escaped_unit(&self, at: usize) -> Option<u16> {
        u16::from_str_radix(self.source.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    }

    fn finish(self) -> Cow<'a, str> {
        if self.copied == 0 { self.source.into() } else { (self.output + &self.source[self.copied..]).into() }
    }
}

/// One level of an object. A member that is null or of an unexpected type counts as absent.
#[derive(Deserialize)]
pub struct Members<'a>(#[serde(borrow)] pub IndexMap<String, &'a RawValue>);

impl<'a> Members<'a> {
    pub fn of(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub fn raw(&self, name: &str) -> Option<&'a str> {
        self.0.get(name).map(|value| value.get()).filter(|value| *value != "null")
    }

    pub fn get<T: Deserialize<'a>>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.raw(name)?).ok()
    }

    pub fn is_true(&self, name: &str) -> bool {
        matches!(self.raw(name), Some("true" | "\"true\""))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn whitespace_goes_but_not_from_strings() {
        assert_eq!(normalise(" {\r\n\t\"a b\": [1, \"\\\" \\\\\" ] } ", Numbers::Any), r#"{"a b":[1,"\" \\"]}"#);
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = r#""\ud83d \ud83d\ude00 \uDE00\ud83d\u0041 \\ud83d \ud83d""#;
        assert_eq!(normalise(json, Numbers::Any), r#""� \ud83d\ude00 ��\u0041 \\ud83d �""#);
    }

    #[test]
    fn numbers_change_only_where_the_reader_would_lose_them() {
        let json = "[9007199254740991,9007199254740992,-7300000000000000123,1e300,1e999,-0,-0.0,-1e-999,-0.5]";
        assert_eq!(normalise(json, Numbers::Any), json);
        assert_eq!(normalise(json, Numbers::Finite), json.replace("1e999", "\"1e999\""));
        assert_eq!(
            normalise(json, Numbers::JavaScript),
            r#"[9007199254740991,"9007199254740992","-7300000000000000123",1e300,"1e999",0,0,0,-0.5]"#
        );
    }

    proptest! {
        #[test]
        fn any_escaped_text_decodes_as_lossy_utf16(
            units in prop::collection::vec(prop_oneof![0u16..0x80, 0xD800u16..0xE000], 0..12),
        ) {
            let escaped: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            let decoded: String = serde_json::from_str(&normalise(&format!("\"{escaped}\""), Numbers::Any)).unwrap();
            prop_assert_eq!(decoded, String::from_utf16_lossy(&units));
        }
    }
}
