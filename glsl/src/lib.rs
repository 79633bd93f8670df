//! GLSL for matbake: compiles shader code to its IR.
