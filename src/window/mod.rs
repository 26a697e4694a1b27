//! A window, its input events and orbit controls.
