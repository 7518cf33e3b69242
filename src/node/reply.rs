//! The outcome of a request on its way to JavaScript: JSON text, with each `Binary` in it taken out as a buffer.
//!
//! The text is `{"Ok": …}` or `{"Err": …}`.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::Formatter;

use crate::error::{Code, Error, Result};

/// Just under V8's longest string. A longer one would throw where no caller can catch it.
const MAX_JSON_BYTES: usize = 500 << 20;

pub struct Reply {
    pub json: String,
    pub buffers: Vec<Vec<u8>>,
}

impl Reply {
    pub fn success(output: impl Serialize) -> Result<Self> {
        let (mut json, mut buffers) = (Vec::with_capacity(256), Vec::new());
        let mut serializer = Serializer::with_formatter(&mut json, Detacher(&mut buffers));
        Ok::<_, ()>(output).serialize(&mut serializer).map_err(Error::internal)?;
        if json.len() > MAX_JSON_BYTES {
            let cause = format!("The reply is larger than {} MiB", MAX_JSON_BYTES >> 20);
            return Err(Error::new(Code::LimitExceeded, cause).next_step("Disable the servers with the largest lists"));
        }
        Ok(Self { json: String::from_utf8(json).map_err(Error::internal)?, buffers })
    }

    pub fn failure(error: Error) -> Self {
        Self { json: serde_json::json!({ "Err": error }).to_string(), buffers: Vec::new() }
    }
}

/// Writes `{"$buffer": INDEX}` in the place of bytes.
struct Detacher<'a>(&'a mut Vec<Vec<u8>>);

impl Formatter for Detacher<'_> {
    fn write_byte_array<W: ?Sized + Write>(&mut self, writer: &mut W, bytes: &[u8]) -> io::Result<()> {
        self.0.push(bytes.to_vec());
        write!(writer, r#"{{"$buffer":{}}}"#, self.0.len() - 1)
    }
}
