//! The outcome of a request on its way to JavaScript: JSON text, with each `Binary` in it taken out as a buffer.
//!
//! A promise resolves to `{"Ok": …}` or `{"Err": …}`, because a napi rejection cannot carry our error's code.

use std::io::{self, Write};

use napi::bindgen_prelude::{Buffer, Object};
use napi::{Env, JsDeferred};
use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::Formatter;

use crate::error::{Code, Error, Result};

type Value = (String, Vec<Buffer>);
type Resolver = Box<dyn FnOnce(Env) -> napi::Result<Value> + Send>;

pub struct Reply {
    json: String,
    buffers: Vec<Vec<u8>>,
}

impl Reply {
    pub fn success(output: impl Serialize) -> Result<Self> {
        let (mut json, mut buffers) = (Vec::with_capacity(256), Vec::new());
        let mut serializer = Serializer::with_formatter(&mut json, Detacher(&mut buffers));
        Ok::<_, ()>(output).serialize(&mut serializer).map_err(Error::internal)?;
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

/// Settles its promise whatever becomes of the task that holds it.
pub struct Promised(Option<JsDeferred<Value, Resolver>>);

impl Promised {
    pub fn new(env: &Env) -> napi::Result<(Self, Object<'_>)> {
        let (deferred, promise) = env.create_deferred()?;
        Ok((Self(Some(deferred)), promise))
    }

    pub fn keep(mut self, reply: Reply) {
        self.settle(|| reply);
    }

    fn settle(&mut self, reply: impl FnOnce() -> Reply) {
        if let Some(deferred) = self.0.take() {
            let Reply { json, buffers } = reply();
            deferred.resolve(Box::new(|_| Ok((json, buffers.into_iter().map(Buffer::from).collect()))));
        }
    }
}

impl Drop for Promised {
    fn drop(&mut self) {
        self.settle(|| Reply::failure(Error::new(Code::Cancelled, "The request was cancelled")));
    }
}
