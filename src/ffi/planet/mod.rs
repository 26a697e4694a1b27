//! The planet.
