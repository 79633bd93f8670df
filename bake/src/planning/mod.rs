//! From a graph and options to verified programs.
//!
//! A [`workload`] joins a graph's plan to the layout of its maps. Its planes form a [`plane_graph`],
//! in which each has a [`plane_key`] that owes nothing to the rest of the graph. A [`schedule`] then
//! orders the planes that are wanted, and writes their passes and the last pass as programs. The body of an
//! [`iteration`] is a schedule within the schedule.

pub mod iteration;
pub mod plane_graph;
pub mod plane_key;
pub mod schedule;
pub mod workload;
