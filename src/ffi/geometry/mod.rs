//! The geometry handle, its builders and its operations.
