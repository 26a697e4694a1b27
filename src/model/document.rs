//! What a model keeps of a glTF file, which only its reader and writer can look into.

use std::any::Any;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use crate::Result;

pub(crate) trait Document: Any + Debug + Send + Sync + RefUnwindSafe + UnwindSafe {
    /// Whether it has nodes that can be moved in place of the vertices.
    fn has_roots(&self) -> bool;

    /// Lets go of the file's own copy of the vertices, when every part is to be written anew.
    fn release_geometry(&mut self) -> Result<()>;
}
