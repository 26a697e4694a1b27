//! Vertex normals.

use super::sweep::sweep;
use super::{Summation, UNTOUCHED};
use crate::buffer::StreamMut;
use crate::kernel::access::{Sink, Source};
use crate::kernel::{Mesh, NormalWeight};
use crate::simd::{Lanes, Pair, Quad, Vector, Xyz, each};
use crate::{Context, Result};

/// Options of [`vertex_normals`]. The default is three.js's: faces join by index, and count by their area.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NormalOptions {
    pub(super) keep_unused: bool,
    pub(crate) join_by_position: bool,
    weight: Option<NormalWeight>,
}

impl NormalOptions {
    /// Leaves alone the vertices that no triangle uses, so that submeshes can share one buffer.
    pub fn keep_unused(self, keep_unused: bool) -> Self {
        Self { keep_unused, ..self }
    }

    /// Gives one normal to all the vertices at one position, so that texture seams do not show. The two sides of a
    /// sheet that have their own vertices keep their own normals.
    pub fn join_by_position(self, join_by_position: bool) -> Self {
        Self { join_by_position, ..self }
    }

    /// How much each face counts. Faces that join by index count by their area unless this is set, which is the fastest;
    /// those that join by position have the default weight.
    pub fn weight(self, weight: NormalWeight) -> Self {
        Self { weight: Some(weight), ..self }
    }

    pub(crate) fn chosen_weight(&self) -> NormalWeight {
        self.weight.unwrap_or(if self.join_by_position { NormalWeight::default() } else { NormalWeight::Area })
    }

    fn are_plain(&self) -> bool {
        !self.join_by_position && self.chosen_weight() == NormalWeight::Area
    }
}

/// Writes one unit normal for each vertex, by default weighted by triangle area.
///
/// A vertex whose triangles add up to no finite direction gets zero, never NaN.
pub fn vertex_normals(
    context: &mut Context,
    mesh: &Mesh<'_>,
    options: &NormalOptions,
    normals: StreamMut<'_>,
) -> Result<()> {
    if !options.are_plain() {
        return super::joined::normals(context.workspace(), mesh, options, normals);
    }
    let positions = mesh.positions()?;
    let normals = Sink::new(normals, "normals", positions.len())?;
    let summation = Normals { positions, normals, keep_unused: options.keep_unused };
    sweep(context, mesh, summation)
}

#[derive(Clone, Copy)]
pub(super) struct Normals<'a> {
    positions: Source<'a, 3>,
    normals: Sink<'a, 3>,
    keep_unused: bool,
}

impl Summation for Normals<'_> {
    /// The position, and the sum in the order z, x, y, which spares the cross product a shuffle.
    type Record = [[f32; 4]; 2];

    #[inline(always)]
    fn stage<L: Lanes>(&self, first: usize, records: &mut [Self::Record]) {
        self.positions.each_item::<L>(
            first,
            #[inline(always)]
            |lane, position| L::Pair::new(position, Quad::new([0.0, 0.0, 0.0, UNTOUCHED])).store(&mut records[lane]),
        );
    }

    #[inline(always)]
    unsafe fn add<L: Lanes>([one, other]: [[*mut Self::Record; 3]; 2]) {
        const NEXT: i32 = 0b11_00_10_01;
        // SAFETY: the caller vouches for the records.
        unsafe {
            let [origin, second, third] = each(
                #[inline(always)]
                |side| L::Pair::new(L::Quad::load(&(*one[side])[0]), L::Quad::load(&(*other[side])[0])),
            );
            let forward = second - origin;
            let back = third - origin;
            let normals = (forward * back.own::<NEXT>() - forward.own::<NEXT>() * back).halves();
            for side in 0..3 {
                for (corner, normal) in [one[side], other[side]].into_iter().zip(normals) {
                    (L::Quad::load(&(*corner)[1]) + normal).store(&mut (*corner)[1]);
                }
            }
        }
    }

    #[inline(always)]
    fn finish<L: Lanes>(&self, first: usize, records: &[Self::Record]) {
        let [z, x, y, touched] = L::from_items(
            #[inline(always)]
            |lane| L::Quad::load(&records[lane][1]),
        );
        let chosen = if self.keep_unused { touched.equal_bits(L::zero()) } else { L::splat_bits(!0) };
        self.normals.set_chosen_lanes(first, Xyz { x, y, z }.normalized().to_array(), chosen.bitmask());
    }
}
