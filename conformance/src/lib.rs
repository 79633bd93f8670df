//! The differential test suite and fuzzer for matbake backends.
