//! Builders of geometry.
