//! MaterialX documents as a front end of matbake.
