//! Writing vertices straight into planar attributes, a row at a time, and triangles into an index.

use glam::{DVec2, DVec3};

use super::check;
use crate::Result;
use crate::buffer::arrays::with_capacity;
use crate::buffer::{Attribute, Format, Indices};
use crate::geometry::{Geometry, NORMAL, POSITION, UV};

/// Builders compute in f64 and round once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex {
    pub position: DVec3,
    pub normal: DVec3,
    pub uv: DVec2,
}

/// The part of the eight planes that is still to be written.
pub(crate) struct Rows<'a>([&'a mut [f32]; 8]);

impl Rows<'_> {
    /// Writes the next vertices, one for each input.
    #[inline]
    pub(crate) fn push<T>(&mut self, inputs: &[T], vertex: impl FnMut(&T) -> Vertex) {
        let [x, y, z, nx, ny, nz, u, v] =
            self.0.each_mut().map(|plane| plane.split_off_mut(..inputs.len()).expect("the vertices were counted"));
        write_row(inputs, vertex, x, y, z, nx, ny, nz, u, v);
    }
}

// As separate arguments the planes are known not to alias, which lets the compiler vectorize the loop.
#[allow(clippy::too_many_arguments)]
fn write_row<T>(
    inputs: &[T],
    mut vertex: impl FnMut(&T) -> Vertex,
    x: &mut [f32],
    y: &mut [f32],
    z: &mut [f32],
    nx: &mut [f32],
    ny: &mut [f32],
    nz: &mut [f32],
    u: &mut [f32],
    v: &mut [f32],
) {
    let len = inputs.len();
    let x = &mut x[..len];
    let y = &mut y[..len];
    let z = &mut z[..len];
    let u = &mut u[..len];
    let v = &mut v[..len];
    let nx = &mut nx[..len];
    let ny = &mut ny[..len];
    let nz = &mut nz[..len];
    for at in 0..len {
        let Vertex { position, normal, uv } = vertex(&inputs[at]);
        (x[at], y[at], z[at]) = (position.x as f32, position.y as f32, position.z as f32);
        (nx[at], ny[at], nz[at]) = (normal.x as f32, normal.y as f32, normal.z as f32);
        (u[at], v[at]) = (uv.x as f32, uv.y as f32);
    }
}

/// A geometry of `vertex_count` vertices, all of which `write` pushes. The size limit is checked first.
pub(crate) fn surface(vertex_count: f64, write: impl FnOnce(&mut Rows<'_>) -> Result<()>) -> Result<Geometry> {
    let mut write = Some(write);
    // Every builder shares one copy of the rest.
    written_surface(vertex_count, &mut |rows| write.take().map_or(Ok(()), |write| write(rows)))
}

fn written_surface(vertex_count: f64, write: &mut dyn FnMut(&mut Rows<'_>) -> Result<()>) -> Result<Geometry> {
    let vertex_count = check::vertex_count(vertex_count)?;
    let zeroed = |components| Attribute::zeroed(vertex_count, components, Format::F32);
    let mut position = zeroed(3)?;
    let mut normal = zeroed(3)?;
    let mut uv = zeroed(2)?;
    let [x, y, z] = position.planes_mut()?;
    let [nx, ny, nz] = normal.planes_mut()?;
    let [u, v] = uv.planes_mut()?;
    let mut rows = Rows([x, y, z, nx, ny, nz, u, v]);
    write(&mut rows)?;
    debug_assert!(rows.0[0].is_empty(), "fewer vertices were written than counted");
    let mut geometry = Geometry::new();
    geometry.set_attribute(POSITION, position);
    geometry.set_attribute(NORMAL, normal);
    geometry.set_attribute(UV, uv);
    Ok(geometry)
}

/// An index that is being written.
pub(crate) struct Triangles(Vec<u32>);

impl Triangles {
    /// Room for the triangles of a grid-like surface, which has under two for each vertex.
    pub(crate) fn over(geometry: &Geometry) -> Result<Self> {
        with_capacity(geometry.vertex_count() * 6).map(Self)
    }

    /// The indices so far.
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds a triangle, counted from vertex `first`.
    #[inline]
    pub(crate) fn push(&mut self, corners: [u32; 3], first: u32) {
        self.0.extend(corners.map(|corner| corner + first));
    }

    /// Adds `count` copies of some triangles: the first counted from vertex `first`, each next one a vertex further.
    #[inline]
    pub(crate) fn repeat<const N: usize>(&mut self, corners: [u32; N], first: u32, count: u32) {
        self.0.extend((0..count).flat_map(|copy| corners.map(|corner| corner + first + copy)));
    }

    /// Adds a grid whose rows of `columns + 1` vertices start at `first`. A row's direction, crossed with the
    /// direction from one row to the next, points to the back.
    pub(crate) fn grid(&mut self, first: u32, columns: u32, rows: u32) {
        let below = columns + 1;
        self.grid_of([0, below, 1, below, below + 1, 1], first, columns, rows);
    }

    /// Adds a grid of cells that are each cut as `cell`, counted from the cell's first vertex.
    pub(crate) fn grid_of(&mut self, cell: [u32; 6], first: u32, columns: u32, rows: u32) {
        for row in 0..rows {
            self.repeat(cell, first + row * (columns + 1), columns);
        }
    }

    /// The geometry with this index, 16 bits wide where that is enough.
    pub(crate) fn finish(self, mut geometry: Geometry) -> Geometry {
        geometry.set_index(Indices::narrowest(self.0));
        geometry
    }
}

/// The geometry, indexed as one [`Triangles::grid`].
pub(crate) fn with_grid(geometry: Geometry, columns: u32, rows: u32) -> Result<Geometry> {
    let mut triangles = Triangles::over(&geometry)?;
    triangles.grid(0, columns, rows);
    Ok(triangles.finish(geometry))
}
