//! Data that can be large, and so reaches the host as bytes that it need not parse.

use bytes::Bytes;
use serde::Serialize;
use serde_json::value::RawValue;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "Uint8Array"))]
pub struct Binary(Bytes);

impl From<Vec<u8>> for Binary {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl From<String> for Binary {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl From<Box<RawValue>> for Binary {
    fn from(json: Box<RawValue>) -> Self {
        Box::<str>::from(json).into_string().into()
    }
}
