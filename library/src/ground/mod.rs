//! Roads, earth and what grows on it.

mod asphalt;
mod desert_sand;
mod grass;
mod growth;
mod moss_carpet;
mod road;
mod rubble;
mod tarmac;

pub(crate) const GRAPHS: &[crate::Author] =
    &[asphalt::graph, desert_sand::graph, grass::graph, moss_carpet::graph, road::graph, rubble::graph];
