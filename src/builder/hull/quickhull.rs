//! Growing a hull: Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex Hulls" (1996).
//!
//! Each face keeps the points in front of it in one array, so handing them on to new faces streams through memory.
//! Faces take turns and ties fall as in three.js, which makes the two agree face for face.

use std::collections::VecDeque;

use super::plane::{Plane, Point};
use super::seed::Seed;
use crate::Result;
use crate::buffer::arrays::{collected, exhausted, push, reserve};

/// Edge `edge` of a face ends at its corner of that number, and starts at the corner before.
#[derive(Clone, Copy, Default)]
struct Edge {
    face: u32,
    edge: u8,
}

struct Face {
    plane: Plane,
    /// The same edges as the neighbours have them.
    twins: [Edge; 3],
    /// Its place in the order of creation, or `None` once it is inside the hull and its slot is free.
    born: Option<u32>,
    outside: Vec<Point>,
    /// How far the farthest of those is. Only a hull with a limit keeps it.
    reach: f64,
}

#[derive(Default)]
struct Hull {
    extent: f64,
    faces: Vec<Face>,
    free_slots: Vec<u32>,
    births: u32,
    /// Faces with points outside them, each with its birth in case the slot is used again.
    waiting: VecDeque<(u32, Option<u32>)>,
    spare_arrays: Vec<Vec<Point>>,

    // Scratch for one step.
    path: Vec<(Edge, u8)>,
    horizon: Vec<(Point, Point, Edge)>,
    orphans: Vec<Vec<Point>>,
    cone: Vec<u32>,
}

/// The faces of the hull of `points`, oldest first. With a limit on its vertices, it takes the farthest of all points
/// at each step, and stops there.
pub(super) fn grow(points: Vec<Point>, seed: &Seed, max_vertices: Option<usize>) -> Result<Vec<Plane>> {
    let mut hull = Hull { extent: seed.extent, ..Hull::default() };
    hull.plant(seed, points)?;
    while let Some((slot, born)) = match max_vertices {
        None => hull.waiting.pop_front(),
        Some(most) => hull.most_wanting().filter(|_| hull.vertex_count() < most),
    } {
        if hull.faces[slot as usize].born == born {
            let eye = hull.take_farthest(slot);
            hull.remove_faces_seen(eye, slot)?;
            hull.raise_cone(eye)?;
            hull.adopt_orphans()?;
        }
    }
    let mut order = collected((0_u32..).zip(&hull.faces).filter_map(|(slot, face)| Some((face.born?, slot))))?;
    order.sort_unstable();
    collected(order.into_iter().map(|(_, slot)| hull.faces[slot as usize].plane))
}

impl Hull {
    fn add_face(&mut self, corners: [Point; 3]) -> u32 {
        let plane = Plane::through(corners, self.extent);
        let face = Face { plane, twins: Default::default(), born: Some(self.births), outside: Vec::new(), reach: 0.0 };
        self.births += 1;
        let slot = self.free_slots.pop().unwrap_or(self.faces.len() as u32);
        match self.faces.get_mut(slot as usize) {
            Some(old) => *old = face,
            None => self.faces.push(face),
        }
        slot
    }

    /// By Euler's formula.
    fn vertex_count(&self) -> usize {
        (self.faces.len() - self.free_slots.len()) / 2 + 2
    }

    /// The face that has the farthest point of all outside it.
    fn most_wanting(&mut self) -> Option<(u32, Option<u32>)> {
        for (slot, _) in self.waiting.drain(..) {
            let face = &mut self.faces[slot as usize];
            face.reach = face.outside.iter().map(|point| face.plane.distance(point.position)).fold(0.0, f64::max);
        }
        let waiting = (0..).zip(&self.faces).filter(|entry| !entry.1.outside.is_empty());
        waiting.max_by(|one, other| one.1.reach.total_cmp(&other.1.reach)).map(|(slot, face)| (slot, face.born))
    }

    fn join(&mut self, one: Edge, other: Edge) {
        self.faces[one.face as usize].twins[usize::from(one.edge)] = other;
        self.faces[other.face as usize].twins[usize::from(other.edge)] = one;
    }

    /// The start and the end of an edge.
    fn ends(&self, Edge { face, edge }: Edge) -> [Point; 2] {
        [(edge + 2) % 3, edge].map(|corner| self.faces[face as usize].plane.corners[usize::from(corner)])
    }

    #[inline]
    fn give(&mut self, slot: u32, point: Point) -> Result<()> {
        let face = &mut self.faces[slot as usize];
        if face.outside.is_empty() {
            face.outside = self.spare_arrays.pop().unwrap_or_default();
            self.waiting.try_reserve(1).map_err(|_| exhausted())?;
            self.waiting.push_back((slot, face.born));
        }
        push(&mut face.outside, point)
    }

    fn plant(&mut self, seed: &Seed, points: Vec<Point>) -> Result<()> {
        let slots = seed.faces.map(|corners| self.add_face(corners));
        let edges = slots.map(|face| [0, 1, 2].map(|edge| Edge { face, edge }));
        for &one in edges.as_flattened() {
            for &other in edges.as_flattened() {
                let [start, end] = self.ends(one);
                let [other_start, other_end] = self.ends(other);
                if start.number == other_end.number && end.number == other_start.number {
                    self.join(one, other);
                }
            }
        }
        let planes = slots.map(|slot| self.faces[slot as usize].plane);
        for point in points {
            let distances = planes.each_ref().map(|plane| plane.distance(point.position));
            let farthest = (1..4).fold(0, |best, face| if distances[face] > distances[best] { face } else { best });
            let seen_by = |face: &usize| planes[*face].sees(point.position);
            if let Some(face) = Some(farthest).filter(seen_by).or_else(|| (0..4).find(seen_by)) {
                self.give(slots[face], point)?;
            }
        }
        Ok(())
    }

    fn take_farthest(&mut self, slot: u32) -> Point {
        let Face { plane, outside, .. } = &mut self.faces[slot as usize];
        let mut farthest = 0;
        let mut greatest = f64::NEG_INFINITY;
        for (at, point) in outside.iter().enumerate() {
            let distance = plane.distance(point.position);
            if distance >= greatest {
                (farthest, greatest) = (at, distance);
            }
        }
        outside.remove(farthest)
    }

    /// Walks the faces that see the eye, depth first, which meets the edges around them in order.
    fn remove_faces_seen(&mut self, eye: Point, first: u32) -> Result<()> {
        self.horizon.clear();
        self.remove_face(first)?;
        push(&mut self.path, (Edge { face: first, edge: 0 }, 3))?;
        while let Some((edge, edges_left)) = self.path.pop() {
            if edges_left > 1 {
                push(&mut self.path, (Edge { edge: (edge.edge + 1) % 3, ..edge }, edges_left - 1))?;
            }
            let twin = self.faces[edge.face as usize].twins[usize::from(edge.edge)];
            let neighbour = &self.faces[twin.face as usize];
            if neighbour.born.is_none() {
                continue;
            }
            if neighbour.plane.sees(eye.position) {
                self.remove_face(twin.face)?;
                push(&mut self.path, (Edge { edge: (twin.edge + 1) % 3, ..twin }, 2))?;
            } else {
                let [start, end] = self.ends(edge);
                push(&mut self.horizon, (start, end, twin))?;
            }
        }
        Ok(())
    }

    fn remove_face(&mut self, slot: u32) -> Result<()> {
        let face = &mut self.faces[slot as usize];
        face.born = None;
        push(&mut self.free_slots, slot)?;
        if face.outside.capacity() > 0 {
            push(&mut self.orphans, std::mem::take(&mut face.outside))?;
        }
        Ok(())
    }

    /// Joins the eye to each edge of the horizon.
    fn raise_cone(&mut self, eye: Point) -> Result<()> {
        self.cone.clear();
        reserve(&mut self.cone, self.horizon.len())?;
        reserve(&mut self.faces, self.horizon.len())?;
        for at in 0..self.horizon.len() {
            let (start, end, twin) = self.horizon[at];
            let face = self.add_face([eye, start, end]);
            self.join(Edge { face, edge: 2 }, twin);
            self.cone.push(face);
        }
        let mut previous = self.cone[self.cone.len() - 1];
        for at in 0..self.cone.len() {
            let face = self.cone[at];
            self.join(Edge { face, edge: 1 }, Edge { face: previous, edge: 0 });
            previous = face;
        }
        Ok(())
    }

    /// Gives each point of a removed face to the first new face that sees it. The rest are now inside.
    fn adopt_orphans(&mut self) -> Result<()> {
        let mut orphans = std::mem::take(&mut self.orphans);
        for mut points in orphans.drain(..) {
            for point in points.drain(..).rev() {
                let sees = |slot: &&u32| self.faces[**slot as usize].plane.sees(point.position);
                if let Some(&slot) = self.cone.iter().find(sees) {
                    self.give(slot, point)?;
                }
            }
            push(&mut self.spare_arrays, points)?;
        }
        self.orphans = orphans;
        Ok(())
    }
}
