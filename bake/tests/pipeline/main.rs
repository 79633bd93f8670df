//! Material graphs, baked through the public API.

mod agreement;
mod cache;
mod encoding;
mod files;
mod keys;
mod limits;
mod progress;
mod report;
mod requests;
mod support;
