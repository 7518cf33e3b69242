//! SHA-256 for ids, fingerprints and cache keys.

use ring::digest::{Context, SHA256};

/// The hex SHA-256 of `parts`, joined by NUL.
pub fn sha256_hex<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut context = Context::new(&SHA256);
    for (index, part) in parts.into_iter().enumerate() {
        if index > 0 {
            context.update(&[0]);
        }
        context.update(part.as_ref());
    }
    hex::encode(context.finish())
}
