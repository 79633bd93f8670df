//! Material Maker graphs as a front end of matbake.
