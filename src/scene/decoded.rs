//! The images that were decoded for a scene, so that copies of a model share them, and so their draws.

use std::collections::HashMap;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, Weak};

use super::Image;

/// Keeps the address of an image's source from being used again.
pub(crate) type Source = Arc<dyn Debug + Send + Sync + RefUnwindSafe>;

/// By the address of their source.
#[derive(Clone, Debug, Default)]
pub(crate) struct DecodedImages(HashMap<usize, (Source, Weak<Image>)>);

impl DecodedImages {
    pub fn get(&self, address: usize) -> Option<Arc<Image>> {
        self.0.get(&address)?.1.upgrade()
    }

    pub fn insert(&mut self, address: usize, source: Source, image: &Arc<Image>) {
        self.0.insert(address, (source, Arc::downgrade(image)));
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (_, image)| image.strong_count() > 0);
    }
}
