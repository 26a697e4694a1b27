//! Cutting the fans of positions wherever their normals or texture coordinates differ.

use crate::Result;
use crate::buffer::IndexSlice;
use crate::context::{List, Scratch, Shared, Workspace};
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::kernel::crease::{AnyFan, Crease, ODD, Rows, SPLIT};
use crate::kernel::fans::{Bundles, Corner, Entry, Fans, ROUNDING, SMALL_FAN, Span, Verdict};
use crate::kernel::fans::{marked, range_of, room_to_sort, sort_into_classes};
use crate::kernel::mikktspace::Record;
use crate::simd::{Baseline, Lanes, MAX_LANES, Quad, Vector, Xyz, each, with_eight_lanes, with_lanes};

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
        let records = scratch.take(room)?;
        let spans = scratch.take(room)?;
        Ok(Self { records, spans, count, spare: [scratch.reserved(), scratch.reserved()] })
    }

    fn append(&mut self, added: &[(Record, Span)]) -> Result<()> {
        let old = self.count;
        let new = self.count + added.len();
        if new > self.spans.len() {
            let records = self.spare[0].take(new)?;
            let spans = self.spare[1].take(new)?;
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
        let tier = workspace.tier;
        let records = Shared::new(points.records);
        let fans = Fans { spans: &points.spans[..points.count], corners, largest };
        let verdicts = fans
            .run_bundles(&mut workspace, &|bundles| with_lanes!(tier, L => self.join::<L>(fans, bundles, &records)))?;

        let added = workspace.scratch.list()?;
        let entries = workspace.scratch.take(room_to_sort(largest))?;
        let mut cutter = Cutter { splitter: self, points, corners, largest, corner_points, added, entries };
        match self.normals {
            Normals::Creased(crease) => cutter.cut_creased(workspace, crease, verdicts)?,
            Normals::Absent => marked(verdicts, SPLIT).try_for_each(|point| cutter.cut(point, |_, _| [0.0; 4]))?,
            Normals::Kept(normals) => marked(verdicts, SPLIT)
                .try_for_each(|point| cutter.cut(point, |_, vertex| normals.quad::<Baseline>(vertex).to_array()))?,
        }
        cutter.points.append(cutter.added.into_slice())
    }

    /// Finishes the fans whose corners all agree, and marks the rest.
    #[inline(always)]
    fn join<L: Lanes>(self, fans: Fans<'_>, bundles: &mut Bundles<'_>, records: &Shared<'_, Record>) {
        let mut faces = if let Normals::Creased(crease) = self.normals { Some(Rows::<L>::new(crease)) } else { None };
        while bundles.advance::<L>(fans) {
            let rows = bundles.current.rows();
            let points = &bundles.current.points;
            let mut whole = L::splat_bits(!0);
            let mut normal = Xyz::splat([0.0; 3]);
            let mut uv = [L::zero(); 2];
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
            if let Some(faces) = &mut faces {
                let is_smooth;
                (normal, is_smooth) = faces.load(rows);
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
            bundles.mark(!whole.bitmask() & ((1 << L::LANES) - 1), SPLIT);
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

/// Cuts any fan, on one thread.
struct Cutter<'a, 'b> {
    splitter: Splitter<'a>,
    points: &'a mut Points<'b>,
    corners: &'a mut [Corner],
    largest: usize,
    corner_points: &'a mut [u32],
    added: List<'a, (Record, Span)>,
    entries: &'a mut [Entry],
}

impl Cutter<'_, '_> {
    /// Cuts the marked fans by their creased normals.
    // Out of line, so that its stack is not held during the other passes.
    #[inline(never)]
    fn cut_creased(
        &mut self,
        mut workspace: Workspace<'_>,
        crease: Crease<'_>,
        verdicts: &mut [Verdict],
    ) -> Result<()> {
        let mut any_fan = AnyFan::take(&mut workspace.scratch, crease, self.largest)?;
        let bundles = &mut Bundles::new(0, verdicts, SPLIT);
        with_eight_lanes!(workspace.tier, L => self.cut_small_fans::<L>(crease, bundles))?;
        marked(verdicts, ODD).try_for_each(|point| {
            let normals = any_fan.smooth(self.fans().fan(point));
            self.cut(point, |place, _| normals[place])
        })
    }

    #[inline(always)]
    fn cut_small_fans<L: Lanes>(&mut self, crease: Crease<'_>, bundles: &mut Bundles<'_>) -> Result<()> {
        let mut faces = Rows::<L>::new(crease);
        let mut normals = [[[0.0f32; 4]; SMALL_FAN]; MAX_LANES];
        while bundles.advance::<L>(self.fans()) {
            let odd = faces.split(
                bundles.current.rows(),
                #[inline(always)]
                |row, own| {
                    L::to_items(
                        own.with_w(L::zero()),
                        #[inline(always)]
                        |lane, normal| normal.store(&mut normals[lane][row]),
                    )
                },
            );
            for (lane, point) in bundles.current.distinct_points::<L>().filter(|(lane, _)| odd >> lane & 1 == 0) {
                self.cut(point, |place, _| normals[lane][place])?;
            }
            bundles.mark(odd, ODD);
        }
        Ok(())
    }

    fn fans(&self) -> Fans<'_> {
        Fans { spans: &self.points.spans[..self.points.count], corners: self.corners, largest: self.largest }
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
        let [x, y, z, _] = self.splitter.positions[point];
        let mut start = self.points.spans[point][0];
        for (number, class) in sort_into_classes(self.entries, len, ROUNDING).enumerate() {
            let [a, b, c, _] = class[0].direction;
            let [u, v] = class[0].values();
            let span = [start, start + class.len() as u32];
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
