//! MaterialX documents: their rules, the values of their nodes, their channels, and what is refused.

#![cfg(test)]

mod blur;
mod channels;
mod documents;
mod images;
mod mutation;
mod nodes;
mod refusals;
mod support;
