//! Bakes procedural material graphs into PBR textures, the same bytes on every backend.
