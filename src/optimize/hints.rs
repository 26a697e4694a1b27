//! What the simplifier should keep besides the shape, as a few numbers for each vertex.

use glam::{Vec3, Vec4};

use super::zeros;
use crate::Result;
use crate::buffer::Stream;

const COLOR_WEIGHT: f32 = 8.0;

/// The streams of a mesh, by what they mean to the simplifier.
#[derive(Clone, Default)]
pub(super) struct Roles<'a> {
    pub normal: Option<Stream<'a>>,
    pub uv: Option<Stream<'a>>,
    pub color: Option<Stream<'a>>,
    /// Sets of joints and weights.
    pub skin: Vec<[Stream<'a>; 2]>,
    /// For each vertex, its morph offsets folded into one. Empty without targets.
    pub offsets: &'a [Vec3],
    /// The vertices that must stay where they are. It may be empty.
    pub locked: &'a [bool],
    /// Where two vertices at one point differ in any of these, there is a seam.
    pub seams: Vec<Stream<'a>>,
}

/// Channels whose error counts beside the distance.
pub(super) struct Hints {
    /// A value for each channel, vertex after vertex.
    pub values: Vec<f32>,
    pub weights: Vec<f32>,
}

/// A direction for each number, with no two neighbours alike. It folds any number of joints or targets into three
/// channels, in which a change of weight still shows.
pub(super) fn direction(number: u32) -> Vec3 {
    let hash = (u64::from(number) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = (hash ^ hash >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    Vec3::from([16, 32, 48].map(|shift| f32::from((hash >> shift) as i16))).normalize_or(Vec3::X)
}

impl Roles<'_> {
    pub fn deforms(&self) -> bool {
        !self.skin.is_empty() || !self.offsets.is_empty()
    }

    /// The channels of these vertices. `size` is the longest side of the mesh's box.
    pub fn hints(&self, vertices: &[u32], size: f32) -> Result<Hints> {
        let joints = |vertex| {
            let influences = self.skin.iter().flat_map(|set| (0..set[0].components()).map(move |at| (set, at)));
            influences
                .map(|([joints, weights], at)| direction(joints.get(vertex, at) as u32) * weights.get(vertex, at))
                .sum()
        };
        let offsets = |vertex: usize| self.offsets[vertex] / size;
        let plain = [(self.normal, 0.5), (self.uv, 1.0)].map(|(stream, weight)| {
            let stream = stream?;
            Some((move |vertex| Vec3::from(stream.item(vertex)), stream.components().min(3), weight))
        });
        // The root is close to how bright a colour looks. Its weight outbids the noise in a scan's normals.
        let colors = |vertex| Vec4::from(self.color.map_or([0.0; 4], |color| color.item(vertex))).abs();
        let brightness = |vertex| colors(vertex).truncate().map(f32::sqrt);
        let alpha = |vertex| Vec3::X * colors(vertex).w;
        let mut channels = Vec::<(&dyn Fn(usize) -> Vec3, usize, f32)>::new();
        channels.extend(plain.iter().flatten().map(|(read, width, weight)| (read as _, *width, *weight)));
        channels.extend(self.color.map(|color| (&brightness as _, color.components().min(3), COLOR_WEIGHT)));
        channels.extend(self.color.filter(|color| color.components() > 3).map(|_| (&alpha as _, 1, COLOR_WEIGHT)));
        channels.extend((!self.skin.is_empty()).then_some((&joints as _, 3, 0.5)));
        channels.extend((!self.offsets.is_empty()).then_some((&offsets as _, 3, 1.0)));

        let weights: Vec<_> = channels.iter().flat_map(|channel| std::iter::repeat_n(channel.2, channel.1)).collect();
        let mut values = zeros(vertices.len().saturating_mul(weights.len()))?;
        let mut slots = values.iter_mut();
        for &vertex in vertices {
            for (read, width, _) in &channels {
                let read = read(vertex as usize).to_array();
                for (value, slot) in read[..*width].iter().zip(slots.by_ref()) {
                    // Squares of these are summed, and must stay finite.
                    *slot = if value.abs() < 1e6 { *value } else { 0.0 };
                }
            }
        }
        Ok(Hints { values, weights })
    }

    pub fn is_seam(&self, one: usize, other: usize) -> bool {
        let differs =
            |stream: &Stream<'_>| (0..stream.components()).any(|at| stream.get(one, at) != stream.get(other, at));
        self.seams.iter().any(differs)
    }
}
