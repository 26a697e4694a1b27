//! One thread's output, which decal after decal is added to.

use super::clip::Clipper;
use super::frame::Frame;
use super::options::{Counts, DecalOptions};
use super::output::Decals;
use super::place::{CHUNK, Chunk, Fingerprint, Surface};
use super::point::{Part, Point, Vertex};
use super::share::share;
use crate::Result;
use crate::buffer::MAX_ITEMS;
use crate::context::{List, Scratch};
use crate::error::ensure;
use crate::kernel::Mesh;
use crate::simd::{Aligned, Lanes, Tier, with_eight_lanes};

pub(super) struct Cutter<'a> {
    tier: Tier,
    whole_triangles: bool,
    room: Option<Counts>,
    /// What was counted and thrown away. Once there is any, the lists hold only the work in hand.
    dropped: Option<Counts>,
    /// The triangles for the next cut, in order. The cut overwrites them.
    pub triangles: List<'a, u32>,
    points: List<'a, Point>,
    vertices: List<'a, Vertex>,
    indices: Option<List<'a, u32>>,
}

impl<'a> Cutter<'a> {
    /// The scratch arrays that one takes.
    pub(super) fn arrays(options: &DecalOptions<'_>) -> usize {
        3 + usize::from(options.indexed)
    }

    #[inline(always)]
    pub(super) fn new(tier: Tier, scratch: &mut Scratch<'a>, options: &DecalOptions<'_>) -> Result<Self> {
        Ok(Self {
            tier,
            whole_triangles: options.whole_triangles,
            room: options.room,
            dropped: None,
            triangles: scratch.list()?,
            points: scratch.list()?,
            vertices: scratch.list()?,
            indices: if options.indexed { Some(scratch.list()?) } else { None },
        })
    }

    #[inline(always)]
    pub(super) fn counts(&self) -> Counts {
        let held = Counts { vertices: self.vertices.len(), indices: self.indices.as_ref().map_or(0, List::len) };
        held.plus(self.dropped.unwrap_or_default())
    }

    /// Adds the decal on `self.triangles`, and gives their fingerprint too. A failure adds nothing. `corners_of` gives a
    /// triangle's vertices as far as sharing goes.
    #[inline]
    pub(super) fn cut(
        &mut self,
        frame: &Frame,
        mesh: &Mesh<'_>,
        surface: &Surface<'_>,
        corners_of: &dyn Fn(u32) -> [u32; 3],
    ) -> Result<(Part, u32)> {
        let before = self.counts();
        let first_vertex = self.vertices.len();
        let outcome = self.clip(frame, mesh, surface).and_then(|fingerprint| {
            if let Some(indices) = &mut self.indices {
                share(
                    self.points.as_mut_slice(),
                    &mut self.vertices,
                    first_vertex,
                    corners_of,
                    &mut self.triangles,
                    indices,
                )?;
            }
            Ok(fingerprint)
        });
        let fingerprint = outcome.inspect_err(|_| self.go_back_to(before))?;
        self.drop_excess();
        Ok((
            Part { gradients: frame.gradients, end: self.counts().vertices as u64, instance: 0, is_at_rest: 0 },
            fingerprint,
        ))
    }

    #[inline(never)]
    fn clip(&mut self, frame: &Frame, mesh: &Mesh<'_>, surface: &Surface<'_>) -> Result<u32> {
        with_eight_lanes!(self.tier, L => self.clip_in_lanes::<L>(frame, mesh, surface))
    }

    #[inline(always)]
    fn clip_in_lanes<L: Lanes>(&mut self, frame: &Frame, mesh: &Mesh<'_>, surface: &Surface<'_>) -> Result<u32> {
        let Aligned(chunk) = &mut Aligned(Chunk::new());
        let mut fingerprint = Fingerprint::<L>::new();
        for first in (0..self.triangles.len()).step_by(CHUNK) {
            let triangles = &self.triangles.as_mut_slice()[first..];
            let triangles = &triangles[..triangles.len().min(CHUNK)];
            chunk.read(mesh, surface, triangles)?;
            let first_point = self.points.len();
            let room = self.points.spare(3 * CHUNK)?;
            let placed = chunk.place::<L>(frame, surface, room, &mut fingerprint);
            // SAFETY: that many were written.
            unsafe { self.points.assume_pushed(placed) };
            let clipper = Clipper { frame, surface, chunk, first_point, whole_triangles: self.whole_triangles };
            clipper.clip::<L>(triangles, &mut self.points, &mut self.vertices)?;
            // Shared vertices cannot be counted before the whole decal is there.
            if self.indices.is_none() {
                self.drop_excess();
            }
            self.check_limit(0, 0)?;
        }
        Ok(fingerprint.bits())
    }

    #[inline(always)]
    fn check_limit(&self, more_points: usize, more_vertices: usize) -> Result<()> {
        let most = (self.points.len() + more_points).max(self.vertices.len() + more_vertices);
        ensure!(most <= MAX_ITEMS, Limit, "the decals need more than {MAX_ITEMS} vertices, which is the limit");
        Ok(())
    }

    #[inline(always)]
    fn drop_excess(&mut self) {
        if self.counts().exceeds(self.room) {
            self.keep_only(self.counts());
        }
    }

    fn keep_only(&mut self, counts: Counts) {
        self.dropped = Some(counts);
        self.points.clear();
        self.vertices.clear();
        self.indices.iter_mut().for_each(List::clear);
    }

    #[cold]
    fn go_back_to(&mut self, counts: Counts) {
        if self.dropped.is_some() {
            return self.keep_only(counts);
        }
        self.vertices.truncate(counts.vertices);
        self.indices.iter_mut().for_each(|indices| indices.truncate(counts.indices));
        let used = self.vertices.as_mut_slice().iter().map(|vertex| vertex.point + 1).max();
        self.points.truncate(used.unwrap_or(0) as usize);
    }

    /// Gives the last `count` vertices other numbers for their triangles.
    pub(super) fn renumber(&mut self, count: usize, number_of: impl Fn(u32) -> u32) {
        for vertex in self.vertices.as_mut_slice().iter_mut().rev().take(count) {
            vertex.triangle = number_of(vertex.triangle);
        }
    }

    /// Only the caller's thread may allocate, so a job's lists fail rather than grow.
    pub(super) fn set_frozen(&mut self, is_frozen: bool) {
        self.triangles.set_frozen(is_frozen);
        self.points.set_frozen(is_frozen);
        self.vertices.set_frozen(is_frozen);
        self.indices.iter_mut().for_each(|indices| indices.set_frozen(is_frozen));
    }

    /// Adds another's output after this one's.
    pub(super) fn append(&mut self, other: Self) -> Result<()> {
        let both = self.counts().plus(other.counts());
        if both.exceeds(self.room) {
            self.keep_only(both);
            return Ok(());
        }
        self.check_limit(other.points.len(), other.vertices.len())?;
        let first_point = self.points.len() as u32;
        let first_vertex = self.vertices.len() as u32;
        self.points.extend(other.points.into_slice().iter().copied())?;
        self.vertices.extend(
            other.vertices.into_slice().iter().map(|&vertex| Vertex { point: first_point + vertex.point, ..vertex }),
        )?;
        match (&mut self.indices, other.indices) {
            (Some(indices), Some(more)) => indices.extend(more.into_slice().iter().map(|index| first_vertex + index)),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn finish(self, parts: &'a [Part], has_normals: bool) -> Decals<'a> {
        Decals {
            counts: self.counts(),
            points: self.points.into_slice(),
            vertices: self.vertices.into_slice(),
            indices: self.indices.map(List::into_slice),
            parts,
            has_normals,
            skins: None,
            tier: self.tier,
        }
    }
}
