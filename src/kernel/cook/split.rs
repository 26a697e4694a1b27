//! Cutting the fans of positions wherever their normals or texture coordinates differ.

use crate::Result;
use crate::buffer::IndexSlice;
use crate::context::{List, Scratch, Shared, Workspace};
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::kernel::crease::{Crease, NormalTree, Smoother};
use crate::kernel::fans::{BATCH, Batch, Bundles, Corner, Entry, Fans, ROUNDING, SMALL_FAN, Span};
use crate::kernel::fans::{range_of, room_to_sort, sort_into_classes};
use crate::kernel::mikktspace::Record;
use crate::simd::{Baseline, Lanes, MAX_LANES, Quad, Vector, Xyz, each, with_lanes};

/// The record and the fan of each point, with room for more.
pub(super) struct Points<'a> {
    pub records: &'a mut [Record],
    pub spans: &'a mut [Span],
    pub count: usize,
    /// Blocks for larger arrays.
    spare: [Scratch<'a>; 2],
}

impl<'a> Points<'a> {
    pub(super) fn take(scratch: &mut Scratch<'a>, count: usize) -> Result<Self> {
        // Enough for the seams of most meshes.
        let room = count + count / 8;
        let (records, spans) = (scratch.take(room)?, scratch.take(room)?);
        Ok(Self { records, spans, count, spare: [scratch.reserved(), scratch.reserved()] })
    }

    fn append(&mut self, added: &[(Record, Span)]) -> Result<()> {
        let (old, new) = (self.count, self.count + added.len());
        if new > self.spans.len() {
            let (records, spans) = (self.spare[0].take(new)?, self.spare[1].take(new)?);
            records[..old].copy_from_slice(&self.records[..old]);
            spans[..old].copy_from_slice(&self.spans[..old]);
            (self.records, self.spans) = (records, spans);
        }
        (old..new).zip(added).for_each(|(point, &added)| (self.records[point], self.spans[point]) = added);
        self.count = new;
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Normals<'a> {
    Absent,
    Kept(Source<'a, 3>),
    Creased(Crease<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Splitter<'a> {
    pub mesh: &'a Mesh<'a>,
    /// One for each point.
    pub positions: &'a [[f32; 4]],
    pub normals: Normals<'a>,
    pub uvs: Option<Source<'a, 2>>,
}

impl Splitter<'_> {
    /// Fills the records of `points`, adds a point for each cut, and moves corners to those in `corner_points`.
    pub(super) fn split(
        self,
        mut workspace: Workspace<'_>,
        points: &mut Points<'_>,
        corners: &mut [Corner],
        largest: usize,
        corner_points: &mut [u32],
    ) -> Result<()> {
        let (tier, records) = (workspace.tier, Shared::new(points.records));
        let verdicts = Fans { spans: &points.spans[..points.count], corners, largest }
            .run_bundles(&mut workspace, &|bundles| with_lanes!(tier, L => self.join::<L>(bundles, &records)))?;

        let scratch = &mut workspace.scratch;
        let (added, entries) = (scratch.list()?, scratch.take(room_to_sort(largest))?);
        let mut cutter = Cutter { splitter: self, points, corners, corner_points, added, entries };
        let mut marked = verdicts.iter().enumerate().filter(|entry| *entry.1 != 0).map(|entry| entry.0);
        match self.normals {
            Normals::Creased(crease) => cutter.cut_creased(workspace, crease, &mut marked)?,
            Normals::Absent => marked.try_for_each(|point| cutter.cut(point, |_, _| [0.0; 4]))?,
            Normals::Kept(normals) => marked
                .try_for_each(|point| cutter.cut(point, |_, vertex| normals.quad::<Baseline>(vertex).to_array()))?,
        }
        cutter.points.append(cutter.added.into_slice())
    }

    /// Finishes the fans whose corners all agree, and marks the rest.
    #[inline(always)]
    fn join<L: Lanes>(self, bundles: &mut Bundles<'_>, records: &Shared<'_, Record>) {
        let mut faces = [Xyz::<L>::splat([0.0; 3]); SMALL_FAN];
        while bundles.advance::<L>() {
            let (rows, points) = (bundles.current.rows(), &bundles.current.points);
            let (mut whole, mut normal, mut uv) = (L::splat_bits(!0), Xyz::splat([0.0; 3]), [L::zero(); 2]);
            for (row, corners) in rows.iter().enumerate() {
                let vertices = self.vertices::<L>(corners);
                if let Some(uvs) = &self.uvs {
                    let own = uvs.gather::<L>(&vertices);
                    uv = if row == 0 { own } else { uv };
                    whole = whole & own[0].equal(uv[0]) & own[1].equal(uv[1]);
                }
                if let Normals::Kept(normals) = &self.normals {
                    let own = Xyz::of(normals.gather::<L>(&vertices));
                    normal = if row == 0 { own } else { normal };
                    for gap in (own - normal).to_array() {
                        whole = whole & gap.abs().less(L::splat(ROUNDING));
                    }
                }
            }
            if let Normals::Creased(crease) = self.normals {
                let is_smooth;
                (normal, is_smooth) = smooth(crease, rows, &mut faces);
                whole = whole & is_smooth;
            }
            let position = L::from_items(
                #[inline(always)]
                |lane| L::Quad::load(&self.positions[points[lane] as usize]),
            );
            for (half, items) in [Xyz::of(position).with_w(uv[0]), normal.with_w(uv[1])].into_iter().enumerate() {
                L::to_items(
                    items,
                    #[inline(always)]
                    |lane, item| {
                        let point = points[lane] as usize;
                        // SAFETY: the point is this job's.
                        item.store(&mut unsafe { records.part(point..point + 1) }[0][half]);
                    },
                );
            }
            bundles.mark(!whole.bitmask() & ((1 << L::LANES) - 1), 1);
        }
    }

    #[inline(always)]
    fn vertices<L: Lanes>(self, corners: &[Corner; MAX_LANES]) -> [u32; MAX_LANES] {
        let mut vertices = each(|lane| corners[lane].slot() as u32);
        match self.mesh.indices {
            Some(IndexSlice::U32(indices)) => {
                vertices[..L::LANES].iter_mut().for_each(|at| *at = indices[*at as usize])
            }
            Some(indices) => vertices[..L::LANES].iter_mut().for_each(|at| *at = indices.at(*at as usize)),
            None => {}
        }
        vertices
    }
}

/// The normal of a fan with no crease, and whether it has none. `faces` is room to work in.
#[inline(always)]
fn smooth<L: Lanes>(crease: Crease<'_>, rows: &[[Corner; MAX_LANES]], faces: &mut [Xyz<L>; SMALL_FAN]) -> (Xyz<L>, L) {
    let (mut sum, mut least, mut weights) = (Xyz::splat([0.0; 3]), L::splat(1.0), [0.0; MAX_LANES]);
    for (corners, face) in rows.iter().zip(faces.iter_mut()) {
        *face = Xyz::of(L::from_items(
            // SAFETY: every triangle has a normal.
            #[inline(always)]
            |lane| L::Quad::load(unsafe { crease.faces.normals.get_unchecked(corners[lane].triangle()) }),
        ));
        if crease.faces.are_weighted() {
            (0..L::LANES).for_each(|lane| weights[lane] = crease.faces.weight(corners[lane]));
            sum = sum + *face * L::load(&weights);
        } else {
            sum = sum + *face;
        }
    }
    for (row, face) in faces[..rows.len()].iter().enumerate() {
        for other in &faces[..=row] {
            least = face.dot(*other).min(least);
        }
    }
    (sum.normalized(), sum.is_zero().select(L::zero(), L::splat(crease.least_cosine).less(least)))
}

/// Cuts any fan, on one thread.
struct Cutter<'a, 'b> {
    splitter: Splitter<'a>,
    points: &'a mut Points<'b>,
    corners: &'a mut [Corner],
    corner_points: &'a mut [u32],
    added: List<'a, (Record, Span)>,
    entries: &'a mut [Entry],
}

impl Cutter<'_, '_> {
    // Out of line, so that its stack is not held during the other passes.
    #[inline(never)]
    fn cut_creased(
        &mut self,
        mut workspace: Workspace<'_>,
        crease: Crease<'_>,
        marked: &mut dyn Iterator<Item = usize>,
    ) -> Result<()> {
        let largest = self.entries.len();
        let mut tree = NormalTree::new(&mut workspace.scratch, if largest > BATCH { largest } else { 0 })?;
        let normals = workspace.scratch.take::<[f32; 4]>(largest.max(BATCH))?;
        let mut smoother = Smoother::new(crease);
        let mut marked = marked.peekable();
        let (mut corners, mut spans, mut points) = ([bytemuck::Zeroable::zeroed(); BATCH], [[0; 2]; BATCH], [0; BATCH]);
        while let Some(&first) = marked.peek() {
            let (mut count, mut len) = (0, 0);
            while let Some(point) = marked.next_if(|&point| len + range_of(self.points.spans[point]).len() <= BATCH) {
                let fan = &self.corners[range_of(self.points.spans[point])];
                corners[len..len + fan.len()].copy_from_slice(fan);
                (spans[count], points[count]) = ([len as u32, (len + fan.len()) as u32], point as u32);
                (count, len) = (count + 1, len + fan.len());
            }
            if count == 0 {
                marked.next();
                let fan = &self.corners[range_of(self.points.spans[first])];
                tree.smooth(fan, crease, &mut |place, normal| normals[place] = normal);
                (spans[0], points[0], count) = ([0; 2], first as u32, 1);
            } else {
                let batch = Batch { spans: &spans[..count], corners: &corners[..len] };
                with_lanes!(workspace.tier, L => smoother.smooth::<L>(
                    batch,
                    #[inline(always)]
                    |place, normal| normals[place] = normal.to_array(),
                ));
            }
            for (&point, span) in points[..count].iter().zip(&spans) {
                self.cut(point as usize, |place, _| normals[span[0] as usize + place])?;
            }
        }
        Ok(())
    }

    /// `normal` gets a corner's place in the fan, and its vertex.
    fn cut(&mut self, point: usize, normal: impl Fn(usize, usize) -> [f32; 4]) -> Result<()> {
        let Splitter { mesh, uvs, .. } = self.splitter;
        let fan = &self.corners[range_of(self.points.spans[point])];
        for (place, (entry, &corner)) in self.entries.iter_mut().zip(fan).enumerate() {
            let vertex = mesh.vertex_at(corner.slot());
            *entry = Entry::new(corner, normal(place, vertex), uvs.as_ref().map_or([0.0; 2], |uvs| uvs.item(vertex)));
        }
        self.add_classes(point, fan.len())
    }

    fn add_classes(&mut self, point: usize, len: usize) -> Result<()> {
        let ([x, y, z, _], mut start) = (self.splitter.positions[point], self.points.spans[point][0]);
        for (number, class) in sort_into_classes(self.entries, len, ROUNDING).enumerate() {
            let ([a, b, c, _], [u, v], span) =
                (class[0].direction, class[0].values(), [start, start + class.len() as u32]);
            let record = [[x, y, z, u], [a, b, c, v]];
            self.corners[range_of(span)].iter_mut().zip(class).for_each(|(corner, entry)| *corner = entry.corner);
            if number == 0 {
                (self.points.records[point], self.points.spans[point]) = (record, span);
            } else {
                let added = (self.points.count + self.added.len()) as u32;
                class.iter().for_each(|entry| self.corner_points[entry.corner.slot()] = added);
                self.added.push((record, span))?;
            }
            start = span[1];
        }
        Ok(())
    }
}
