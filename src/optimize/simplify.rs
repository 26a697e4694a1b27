//! Fewer triangles over the same vertices.

use glam::Vec3;
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};

use super::hints::{Hints, Roles};
use super::runs::{Copies, Runs, valences};
use super::{check_room, collected, zeros};
use crate::buffer::Stream;
use crate::error::{ensure, error};
use crate::kernel::{self, Mesh, WeldOptions, WeldRule};
use crate::{Context, Result};

/// The simplifier takes time in the square of this.
const MAX_TRIANGLES_AT_A_POINT: u32 = 32_768;

/// An error that is hard to see.
const SMALL_ERROR: f32 = 0.01;

/// How far to simplify. With neither a ratio nor an error, the error is 0.01.
#[derive(Clone, Copy, Debug, Default)]
pub struct SimplifyOptions<'a> {
    ratio: Option<f32>,
    max_error: Option<f32>,
    lock_border: bool,
    force: bool,
    skin: Option<[Stream<'a>; 2]>,
}

impl<'a> SimplifyOptions<'a> {
    /// Stops once at most this share of the triangles is left: above 0, and at most 1.
    pub fn ratio(self, ratio: f32) -> Self {
        Self { ratio: Some(ratio), ..self }
    }

    /// Stops before the error passes this share of the longest side of the mesh's box.
    pub fn max_error(self, max_error: f32) -> Self {
        Self { max_error: Some(max_error), ..self }
    }

    /// Keeps every vertex on an open edge, so that the mesh still meets its neighbours.
    pub fn lock_border(self, lock_border: bool) -> Self {
        Self { lock_border, ..self }
    }

    /// Where seams or a locked border keep the ratio out of reach, gives them up. It has no effect with an error limit.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// The joints and weights of a [`Mesh`], so that it keeps its triangles where it bends. A geometry's own are found.
    pub fn skin(self, joints: Stream<'a>, weights: Stream<'a>) -> Self {
        Self { skin: Some([joints, weights]), ..self }
    }

    fn check(&self) -> Result<()> {
        let (ratio, max_error) = (self.ratio.unwrap_or(1.0), self.max_error.unwrap_or(0.0));
        ensure!(ratio > 0.0 && ratio <= 1.0, Argument, "the ratio is {ratio}; it must be above 0 and at most 1");
        ensure!(max_error >= 0.0, Argument, "max_error is {max_error}; it must be a number from 0 up");
        Ok(())
    }
}

/// What a simplification made, and how near it is to the original.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simplified<T> {
    /// The index, or the geometry.
    pub result: T,
    /// The simplifier's estimate of the largest error, as a share of the longest side of the mesh's box. Changes of
    /// normals, texture coordinates, colours and deformation count, as well as distance.
    pub error: f32,
    /// Whether [`force`](SimplifyOptions::force) had to give up seams or the border.
    pub forced: bool,
}

/// An index of fewer triangles over the mesh's own vertices, so every level of detail can share one vertex buffer.
///
/// Seams in the texture coordinates stay, so the result may be above the ratio. Weld first: copies of a vertex are
/// taken for a seam. Positions that are not finite are refused.
pub fn simplify(context: &mut Context, mesh: &Mesh<'_>, options: &SimplifyOptions<'_>) -> Result<Simplified<Vec<u32>>> {
    let skin = Vec::from_iter(options.skin);
    let named = [("position", Some(mesh.position), 3), ("normal", mesh.normal, 3), ("uv", mesh.uv, 2)];
    let in_skin = skin.iter().flat_map(|&[joints, weights]| {
        [("joints", Some(joints), weights.components()), ("weights", Some(weights), joints.components())]
    });
    for (name, stream, needed) in named.into_iter().chain(in_skin) {
        let Some((len, components)) = stream.map(|stream| (stream.len(), stream.components())) else { continue };
        let count = mesh.vertex_count();
        ensure!(components >= needed, Argument, "{name} has {components} components; it needs {needed}");
        ensure!(len >= count, Argument, "{name} has {len} items, but there are {count} vertices");
    }
    let seams = mesh.uv.into_iter().chain(skin.iter().flatten().copied()).collect();
    let roles = Roles { normal: mesh.normal, uv: mesh.uv, skin, seams, ..Roles::default() };
    let Simplified { result, error, forced } = simplify_runs(context, Runs::of(mesh)?, mesh.position, &roles, options)?;
    Ok(Simplified { result: result.corners, error, forced })
}

/// Simplifies all the runs together. Where two meet is a seam, so they still meet afterwards.
pub(super) fn simplify_runs(
    context: &mut Context,
    mut runs: Runs,
    position: Stream<'_>,
    roles: &Roles<'_>,
    options: &SimplifyOptions<'_>,
) -> Result<Simplified<Runs>> {
    options.check()?;
    let triangles = runs.corners.len() / 3;
    // The factor keeps a ratio such as 0.7, which an f32 holds as a little less, from losing a triangle.
    let wanted = options.ratio.map_or(0, |ratio| (triangles as f64 * f64::from(ratio) * (1.0 + 3e-8)) as usize);
    if wanted >= triangles {
        return Ok(Simplified { result: runs, error: 0.0, forced: false });
    }
    let mut copies = Copies::new(position.len())?;
    let mut run_ends = zeros(runs.ends.len())?;
    for (range, end) in Runs::ranges(&runs.ends).zip(&mut run_ends) {
        *end = copies.add_run(&mut runs.corners[range])?.end;
    }
    let run_of = |copy: u32| run_ends.partition_point(|&end| end <= copy);
    let problem = Problem::new(context, &runs.corners, &copies.sources, run_of, position, roles)?;
    let Simplified { result: mut corners, error, forced } = problem.solve(wanted * 3, roles.deforms(), options)?;

    // Only a forced result can have triangles that changed their run.
    let triangles = corners.as_chunks_mut::<3>().0;
    if !triangles.is_sorted_by_key(|triangle| run_of(triangle[0])) {
        triangles.sort_unstable_by_key(|&triangle| (run_of(triangle[0]), triangle));
    }
    for (run, end) in runs.ends.iter_mut().enumerate() {
        *end = 3 * triangles.partition_point(|triangle| run_of(triangle[0]) <= run);
    }
    corners.iter_mut().for_each(|copy| *copy = copies.sources[*copy as usize]);
    Ok(Simplified { result: Runs { corners, ends: runs.ends }, error, forced })
}

/// A mesh as the library takes it.
struct Problem<'a> {
    corners: &'a [u32],
    positions: Vec<Vec3>,
    hints: Hints,
    /// Marks the vertices on seams.
    protected: Vec<u8>,
    /// Whether any vertices at one point differ in nothing but their normals and tangents.
    has_creases: bool,
}

impl<'a> Problem<'a> {
    fn new(
        context: &mut Context,
        corners: &'a [u32],
        sources: &[u32],
        run_of: impl Fn(u32) -> usize,
        position: Stream<'_>,
        roles: &Roles<'_>,
    ) -> Result<Self> {
        // Adding zero makes -0 into 0, since the library compares bits.
        let positions = collected(sources.iter().map(|&vertex| position.vec3(vertex as usize) + Vec3::ZERO))?;
        if let Some(copy) = positions.iter().position(|position| !(*position * 2.0).is_finite()) {
            let (vertex, position) = (sources[copy], positions[copy]);
            return Err(error!(Argument, "vertex {vertex} is at {position}; only finite positions can be simplified"));
        }
        let (flat, mut points) = (bytemuck::cast_slice(&positions), zeros(sources.len())?);
        let exact = WeldOptions::new(WeldRule::Grid, 0.0);
        let point_count = kernel::weld(context, &[Stream::packed::<f32>(flat, 3)?], &exact, &mut points)?;
        let most = valences(corners.iter().map(|&copy| points[copy as usize]), point_count)?.into_iter().max();
        let most = most.unwrap_or(0);
        ensure!(
            most <= MAX_TRIANGLES_AT_A_POINT,
            Limit,
            "{most} triangles meet at one point; the limit for simplifying is {MAX_TRIANGLES_AT_A_POINT}"
        );

        let (mut firsts, mut protected, mut has_creases) = (zeros(point_count)?, zeros(sources.len())?, false);
        points.iter().enumerate().rev().for_each(|(copy, &point)| firsts[point as usize] = copy);
        for (copy, first) in points.iter().map(|&point| firsts[point as usize]).enumerate() {
            if copy == first {
            } else if run_of(copy as u32) != run_of(first as u32)
                || roles.is_seam(sources[copy] as usize, sources[first] as usize)
            {
                protected[copy] = simplifier::SIMPLIFY_VERTEX_PROTECT;
            } else {
                has_creases = true;
            }
        }
        let hints = roles.hints(position, sources, simplifier::simplify_scale(flat, sources.len(), 12))?;
        Ok(Self { corners, positions, hints, protected, has_creases })
    }

    /// Tries ever freer methods until one leaves at most `wanted` corners.
    fn solve(&self, wanted: usize, deforms: bool, options: &SimplifyOptions<'_>) -> Result<Simplified<Vec<u32>>> {
        use simplifier::{SIMPLIFY_LOCK_BORDER, SIMPLIFY_PERMISSIVE, SIMPLIFY_REGULARIZE_LIGHT};
        let limit = options.max_error.unwrap_or(if options.ratio.is_some() { f32::MAX } else { SMALL_ERROR });
        // Triangles of an even size and shape bend better.
        let even = if deforms { SIMPLIFY_REGULARIZE_LIGHT } else { 0 };
        let asked = even | if options.lock_border { SIMPLIFY_LOCK_BORDER } else { 0 };
        let collapse = |flags, protected: Option<&[u8]>| {
            let Hints { values, weights } = &self.hints;
            let attributes = Attributes { data: values, stride: 4 * weights.len(), weights, count: weights.len() };
            let target = SimplifyTarget { target_index_count: wanted, target_error: limit, options: flags };
            self.attempt(|output, vertices| {
                simplifier::simplify_with_attributes(output, self.corners, vertices, &attributes, protected, &target)
            })
        };
        let mut best = collapse(asked, None)?;
        if self.has_creases && (best.result.len() > wanted || best.error > SMALL_ERROR) {
            let across = collapse(asked | SIMPLIFY_PERMISSIVE, Some(&self.protected))?;
            let rank = |attempt: &Simplified<Vec<u32>>| (attempt.result.len().max(wanted), attempt.error);
            if rank(&across) < rank(&best) {
                best = across;
            }
        }
        if best.result.len() <= wanted || !options.force || limit < f32::MAX {
            return Ok(best);
        }
        if options.lock_border {
            best = collapse(even | SIMPLIFY_PERMISSIVE, Some(&self.protected))?;
        }
        if best.result.len() > wanted {
            best = collapse(even | SIMPLIFY_PERMISSIVE, None)?;
        }
        if best.result.len() > wanted {
            best = self.attempt(|output, vertices| {
                simplifier::simplify_sloppy(output, self.corners, vertices, None, wanted, 1.0)
            })?;
        }
        Ok(Simplified { forced: true, ..best })
    }

    fn attempt(&self, run: impl FnOnce(&mut [u32], &VertexData<'_>) -> (usize, f32)) -> Result<Simplified<Vec<u32>>> {
        let (mut result, count) = (zeros(self.corners.len())?, self.positions.len());
        check_room(self.corners.len() * 28 + count * (160 + 20 * self.hints.weights.len()))?;
        let (len, error) =
            run(&mut result, &VertexData { positions: bytemuck::cast_slice(&self.positions), count, stride: 12 });
        result.truncate(len);
        Ok(Simplified { result, error, forced: false })
    }
}
