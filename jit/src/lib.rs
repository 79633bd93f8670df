//! The loop planner and machine-code backend of matbake.
