//! Curves, shapes, extrusion and text.
