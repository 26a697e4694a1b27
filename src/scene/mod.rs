//! Nodes, cameras, lights, materials and textures, as plain data.
