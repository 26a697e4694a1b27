//! A level-of-detail planet.
