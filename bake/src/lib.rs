//! The bake pipeline of matbake: from a graph to a texture set.
