//! The caps and walls of one extruded shape.

use std::borrow::Cow;

use glam::{DVec2, DVec3, dvec2};

use super::miter::{miters, offset_cap};
use crate::Result;
use crate::buffer::arrays::check_room;
use crate::builder::surface::Vertex;
use crate::curve::{Frame, Point, Triangulation};

/// Corners are handed on in batches of about this many, which stay in the cache.
const BATCH: usize = 384;

/// A plane that holds every corner of the shape once.
pub(super) struct Layer {
    origin: DVec3,
    x: DVec3,
    y: DVec3,
    /// How far the contours stand out from where they were drawn.
    spread: f64,
}

impl Layer {
    pub fn level((z, spread): (f64, f64)) -> Self {
        Self { origin: DVec3::new(0.0, 0.0, z), x: DVec3::X, y: DVec3::Y, spread }
    }

    pub fn in_frame(frame: &Frame, origin: impl Point) -> Self {
        Self { origin: origin.in_space(), x: frame.normal, y: frame.binormal, spread: 0.0 }
    }

    fn place(&self, point: DVec2) -> DVec3 {
        self.origin + self.x * point.x + self.y * point.y
    }
}

/// Which coordinates give a corner's uv.
#[derive(Clone, Copy, PartialEq)]
enum Mapping {
    Cap,
    WallAlongX,
    WallAlongY,
}

/// A vertex that can still be moved across the page.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    position: DVec3,
    normal: DVec3,
    mapping: Mapping,
}

impl Corner {
    #[inline]
    pub fn moved(&self, offset: DVec2) -> Vertex {
        let position = self.position + offset.extend(0.0);
        let u = if self.mapping == Mapping::WallAlongY { position.y } else { position.x };
        let v = if self.mapping == Mapping::Cap { position.y } else { 1.0 - position.z };
        Vertex { position, normal: self.normal, uv: dvec2(u, v) }
    }
}

pub(super) struct Solid<'a> {
    shape: &'a Triangulation,
    layers: &'a [Layer],
    miters: Vec<DVec2>,
    cap: Cow<'a, Triangulation>,
    /// The cap's corner for each of the shape's. The ends of an edge that an offset has used up share one.
    on_cap: Vec<u32>,
}

impl<'a> Solid<'a> {
    pub fn new(shape: &'a Triangulation, layers: &'a [Layer]) -> Result<Self> {
        check_room(shape.points().len(), if layers[0].spread == 0.0 { 64 } else { 512 })?;
        let miters = miters(&shape.contours);
        let (cap, on_cap) = match layers[0].spread {
            0.0 => (Cow::Borrowed(shape), (0..shape.points().len() as u32).collect()),
            offset => offset_cap(&shape.contours, &miters, offset).map(|(cap, on_cap)| (Cow::Owned(cap), on_cap))?,
        };
        Ok(Self { shape, layers, miters, cap, on_cap })
    }

    pub fn cap_vertices(&self) -> usize {
        6 * self.cap.triangles().len()
    }

    pub fn wall_vertices(&self) -> usize {
        let edges = self.shape.points().len();
        6 * (edges * (self.layers.len() - 1) - (edges - self.cap.points().len()))
    }

    pub fn vertex_count(&self) -> usize {
        self.cap_vertices() + self.wall_vertices()
    }

    /// Hands on every corner: the back cap, the front cap, and then the walls.
    pub fn for_each_batch(&self, mut take: impl FnMut(&[Corner])) {
        let mut batch = Vec::with_capacity(BATCH);
        let mut triangle = |positions: [DVec3; 3], normal, mapping| {
            batch.extend(positions.map(|position| Corner { position, normal, mapping }));
            if batch.len() >= BATCH {
                take(&batch);
                batch.clear();
            }
        };
        self.caps(&mut triangle);
        self.walls(&mut triangle);
        take(&batch);
    }

    fn caps(&self, triangle: &mut impl FnMut([DVec3; 3], DVec3, Mapping)) {
        let back = &self.layers[0];
        let front = &self.layers[self.layers.len() - 1];
        for (layer, normal, order) in
            [(back, back.y.cross(back.x), [2, 1, 0]), (front, front.x.cross(front.y), [0, 1, 2])]
        {
            for corners in self.cap.triangles() {
                triangle(order.map(|at| layer.place(self.cap.points()[corners[at] as usize])), normal, Mapping::Cap);
            }
        }
    }

    fn walls(&self, triangle: &mut impl FnMut([DVec3; 3], DVec3, Mapping)) {
        let last = self.layers.len() - 1;
        for contour in self.shape.contours.ranges() {
            for from in contour.clone().rev() {
                let to = if from == contour.start { contour.end } else { from } - 1;
                let used_up = self.on_cap[from] == self.on_cap[to];
                let edge = |layer| [self.position(from, layer), self.position(to, layer)];
                let [mut a, mut b] = edge(0);
                for layer in 1..=last {
                    let [d, c] = edge(layer);
                    let [from_cap, to_cap] = [1, last].map(|end| used_up && layer == end);
                    let run = if from_cap { c - d } else { b - a }.abs();
                    let mapping = if run.y < run.x { Mapping::WallAlongX } else { Mapping::WallAlongY };
                    for ([p, q, r], empty) in [([a, b, d], from_cap), ([b, c, d], to_cap)] {
                        if !empty {
                            triangle([p, q, r], (q - p).cross(r - p).normalize_or_zero(), mapping);
                        }
                    }
                    [a, b] = [d, c];
                }
            }
        }
    }

    fn position(&self, corner: usize, layer: usize) -> DVec3 {
        let is_cap = layer == 0 || layer + 1 == self.layers.len();
        let layer = &self.layers[layer];
        layer.place(if is_cap {
            self.cap.points()[self.on_cap[corner] as usize]
        } else {
            self.shape.points()[corner] + self.miters[corner] * layer.spread
        })
    }
}
