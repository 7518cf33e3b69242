//! Generates `types.d.ts` from the Rust types that cross to JavaScript.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use ts_rs::{Config, TS, TypeVisitor};

use super::operations;
use crate::error::{Error, Result};
use crate::hub::Hub;
use crate::hub::events::Event;
use crate::hub::options::Options;
use crate::hub::requester::Requester;

pub struct Declarations {
    config: Config,
    visited: HashSet<TypeId>,
    types: BTreeMap<String, String>,
    operations: String,
}

impl Declarations {
    /// `_method` is never called: it is there for its types.
    pub fn operation<I: TS + 'static, O: TS + 'static>(
        &mut self,
        name: &str,
        _method: impl AsyncFn(Arc<Hub>, I, Requester) -> Result<O>,
    ) {
        self.visit::<I>();
        self.visit::<O>();
        let (input, output) = (I::name(&self.config), O::name(&self.config));
        writeln!(self.operations, "  {name}: {{ input: {input}, output: {output} }}").unwrap();
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.visited.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let (name, text) = (T::ident(&self.config), T::decl(&self.config));
            let text = format!("{}export {text}\n", T::docs().unwrap_or_default());
            let earlier = self.types.insert(name.clone(), text.clone());
            assert!(earlier.is_none_or(|earlier| earlier == text), "two types are named {name}: use ts(rename)");
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

#[test]
fn generated_types_are_current() {
    let mut declarations = Declarations {
        config: Config::new().with_large_int("number"),
        visited: HashSet::new(),
        types: BTreeMap::new(),
        operations: String::new(),
    };
    operations::declare(&mut declarations);
    declarations.visit::<Options>();
    declarations.visit::<Event>();
    declarations.visit::<Error>();

    let Declarations { operations, types, .. } = declarations;
    let types = types.into_values().collect::<Vec<_>>().join("\n");
    let header = "// Generated from the Rust types by `UPDATE_GENERATED=1 cargo test generated_`. Do not edit.";
    let text = format!("{header}\n\nexport interface Operations {{\n{operations}}}\n\n{types}");
    let text: String = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/types.d.ts");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "stale: run `UPDATE_GENERATED=1 cargo test generated_`");
}
