//! transport

pub mod child;
