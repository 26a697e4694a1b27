//! A program that depends on the packaged crate.

use meshlane::Context;
use meshlane::builder::Torus;
use meshlane::io::Model;

fn main() -> meshlane::Result<()> {
    let mut torus = Torus::new().build()?;
    torus.compute_vertex_normals(&mut Context::new())?;
    Model::from(torus).write("torus.obj").map(drop)
}
