//! The benchmarks of matbake.
