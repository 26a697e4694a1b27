//! XML3D meshes that are made in code. Files are read as any other model is.

mod entries;
