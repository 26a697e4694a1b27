//! Building one chunk: its heights, its grid and its skirts.

use std::sync::Arc;

use glam::DVec3;

use super::lattice::{SIDES, owner};
use super::sphere_lanes::{Grid, Placement, Planes};
use super::{Chunk, ChunkId, PlanetOptions};
use crate::buffer::{Attribute, Format, Indices};
use crate::geometry::{Geometry, NORMAL, POSITION, UV};
use crate::simd::with_lanes;
use crate::{Result, Tier};

/// A vertex of the skirts, by the grid vertices that it reads.
#[derive(Clone, Copy)]
struct SkirtVertex {
    /// The one on the edge that it hangs from.
    edge: u32,
    /// The one a cell further in, whose uv it has.
    inner: u32,
}

pub(super) struct Mesher {
    pub options: PlanetOptions,
    pub index: Indices,
    tier: Tier,
    skirts: Vec<SkirtVertex>,
    grid: Grid,
    /// Vertices of the grid on each side of the chunk's own: 0 or 1.
    rim: usize,
    column_offsets: Vec<usize>,
}

/// A chunk's first vertex and its side's cells, at the chunk's level.
#[derive(Clone, Copy)]
struct Patch {
    column: i64,
    row: i64,
    cells: i64,
}

/// Counter-clockwise from outside: the edges at low v, high u, high v and low u.
fn skirts(resolution: u32) -> Vec<SkirtVertex> {
    let last = resolution;
    let vertex = |(column, row): (u32, u32)| row * (resolution + 1) + column;
    let on_edge = |edge, along, inward| match edge {
        0 => vertex((along, inward)),
        1 => vertex((last - inward, along)),
        2 => vertex((last - along, last - inward)),
        _ => vertex((inward, last - along)),
    };
    let skirt = |edge| {
        (0..=last).map(move |along| SkirtVertex { edge: on_edge(edge, along, 0), inner: on_edge(edge, along, 1) })
    };
    (0..4).flat_map(skirt).collect()
}

fn index(resolution: u32, skirts: &[SkirtVertex]) -> Indices {
    let width = resolution + 1;
    let cells = (0..resolution).flat_map(|row| row * width..row * width + resolution);
    let mut indices: Vec<_> =
        cells.flat_map(|at| [at, at + width + 1, at + width, at, at + 1, at + width + 1]).collect();
    for (number, skirt) in (0..).zip(skirts.chunks(width as usize)) {
        for (below, pair) in ((width + number) * width..).zip(skirt.windows(2)) {
            indices.extend([pair[0].edge, below, below + 1, pair[0].edge, below + 1, pair[1].edge]);
        }
    }
    Indices::narrowest(indices)
}

impl Mesher {
    /// The options must have been checked.
    pub(super) fn new(options: PlanetOptions, tier: Tier) -> Self {
        let skirts = skirts(options.resolution);
        let rim = usize::from(options.terrain_normals);
        let grid = Grid::new(options.resolution as usize + 1 + 2 * rim);
        let index = index(options.resolution, &skirts);
        let column_offsets = vec![0; grid.width];
        Self { options, index, tier, skirts, grid, rim, column_offsets }
    }

    /// The chunk's own vertices along a row.
    fn width(&self) -> usize {
        self.options.resolution as usize + 1
    }

    pub(super) fn build(&mut self, id: ChunkId, center: DVec3) -> Result<Chunk> {
        let resolution = i64::from(self.options.resolution);
        let column = i64::from(id.column) * resolution;
        let row = i64::from(id.row) * resolution;
        let patch = Patch { column, row, cells: resolution << id.level };
        self.read_samples(id.side as usize, patch);
        let placement = self.placement(id.side as usize, patch);
        let PlanetOptions { terrain_normals, relative_positions, .. } = self.options;
        with_lanes!(self.tier, L => {
            self.grid.place::<L>(&placement, terrain_normals || relative_positions);
            if terrain_normals {
                self.grid.tilt_normals::<L>();
            }
        });

        let (origin, positions) =
            if relative_positions { (center, &self.grid.offsets) } else { (DVec3::ZERO, &self.grid.positions) };
        let depth = 1.0 / patch.cells as f64;
        let lowered = |axis: usize, edge: f32| (f64::from(edge) * (1.0 - depth) - origin[axis] * depth) as f32;
        let mut geometry = Geometry::new();
        geometry.set_attribute(POSITION, self.with_skirts(positions, lowered)?);
        geometry.set_attribute(NORMAL, self.with_skirts(&self.grid.normals, |_, edge| edge)?);
        geometry.set_attribute(UV, self.texture_coordinates(patch)?);
        geometry.set_index(self.index.clone());
        Ok(Chunk { id, center, origin, geometry: Arc::new(geometry) })
    }

    fn read_samples(&mut self, side: usize, Patch { column, row, cells }: Patch) {
        let maps = &self.options.heightmaps;
        let width = self.grid.width;
        let rim = self.rim as i64;
        let columns = column - rim..;
        let rows = row - rim..;
        for (offset, column) in self.column_offsets.iter_mut().zip(columns.clone()) {
            *offset = maps[side].column_offset(column, cells);
        }
        let inside = |at: i64| 0 < at && at < cells;
        let columns_inside = inside(columns.start) && inside(columns.start + width as i64 - 1);
        for (samples, row) in self.grid.samples[..width * width].chunks_mut(width).zip(rows) {
            maps[side].read_row(row, cells, &self.column_offsets, samples);
            if columns_inside && inside(row) {
                continue;
            }
            // On the side's edges and past them, another side's map may decide.
            for (sample, column) in samples.iter_mut().zip(columns.clone()).filter(|at| !inside(at.1) || !inside(row)) {
                let (owner, column, row) = owner(SIDES[side].point(column, row, cells), cells);
                *sample = maps[owner].sample(column, row, cells);
            }
        }
    }

    fn placement(&self, side: usize, Patch { column, row, cells }: Patch) -> Placement {
        let side = SIDES[side];
        let [u, v] = [column, row].map(|first| 2 * first + i64::from(self.options.resolution) - cells);
        Placement {
            side,
            middle: (side.outward * cells + side.along_u * u + side.along_v * v).as_vec3().to_array(),
            edges: [u, v].map(|middle| [(-cells - middle) as f32, (cells - middle) as f32]),
            radius: self.options.radius.value(),
            height: self.options.height.value(),
        }
    }

    /// The grid without its rim, then each skirt vertex made from its edge vertex, an axis at a time.
    fn with_skirts(&self, grid: &Planes, hang: impl Fn(usize, f32) -> f32) -> Result<Attribute> {
        let mut attribute = Attribute::zeroed(self.options.vertex_count(), 3, Format::F32)?;
        let width = self.width();
        for (axis, plane) in attribute.planes_mut::<f32, 3>()?.into_iter().enumerate() {
            let (surface, skirts) = plane.split_at_mut(width * width);
            if self.rim == 0 {
                surface.copy_from_slice(&grid[axis][..width * width]);
            } else {
                let rows = grid[axis].chunks(self.grid.width).skip(1);
                surface.chunks_mut(width).zip(rows).for_each(|(to, from)| to.copy_from_slice(&from[1..=width]));
            }
            skirts.iter_mut().zip(&self.skirts).for_each(|(to, skirt)| *to = hang(axis, surface[skirt.edge as usize]));
        }
        Ok(attribute)
    }

    fn texture_coordinates(&self, Patch { column, row, cells }: Patch) -> Result<Attribute> {
        let mut attribute = Attribute::zeroed(self.options.vertex_count(), 2, Format::F32)?;
        let width = self.width();
        let [u, v] = attribute.planes_mut::<f32, 2>()?;
        let fraction = |first: i64, step: usize| ((first + step as i64) as f64 / cells as f64) as f32;
        (0..width).for_each(|step| u[step] = fraction(column, step));
        for step in 0..width {
            u.copy_within(..width, step * width);
            v[step * width..][..width].fill(fraction(row, step));
        }
        for (at, skirt) in (width * width..).zip(&self.skirts) {
            (u[at], v[at]) = (u[skirt.inner as usize], v[skirt.inner as usize]);
        }
        Ok(attribute)
    }
}
