//! Molen graphs through the library's public API.

mod baking;
mod reference;
mod support;
mod validation;
