//! From any triangles to the fewest vertices that hold their normals, texture coordinates and tangents.
//!
//! Positions are joined once, and the corners sorted into a fan for each. A fan is then cut wherever its normals or
//! texture coordinates differ, which leaves the fans that MikkTSpace needs, and cut again where its tangents do.

mod output;
mod sources;
mod split;

pub use output::{CookOutput, Cooked};

use super::crease::Crease;
use super::fans::{Fans, GRAIN, ROUNDING, number_corners, sort_corners};
use super::mikktspace::PointMesh;
use super::weights::Faces;
use super::{CreaseOptions, Mesh, NormalWeight, TangentOptions, UNUSED};
use crate::context::Workspace;
use crate::error::ensure;
use crate::kernel::access::Source;
use crate::simd::{Baseline, Lanes, MAX_LANES, Vector};
use crate::units::{Angle, degrees};
use crate::{Context, Result};
use split::{Normals, Points, Splitter};

/// Where a cooked mesh's normals come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CookNormals {
    /// The mesh's own, or creased ones if it has none.
    #[default]
    Keep,
    /// Those of [`creased_normals`](super::creased_normals), where corners meet when their positions are equal.
    Creased,
    /// There are none, and so no tangents.
    Omit,
}

/// Options of [`cook`]. By default normals are kept, or else creased at 60 degrees, and there are tangents if
/// there are texture coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CookOptions {
    pub(crate) normals: CookNormals,
    crease_angle: Angle,
    pub(crate) weight: NormalWeight,
    pub(crate) tangents: Option<TangentOptions>,
    source: bool,
}

impl Default for CookOptions {
    fn default() -> Self {
        Self {
            normals: CookNormals::Keep,
            crease_angle: degrees(60.0),
            weight: NormalWeight::default(),
            tangents: Some(TangentOptions::default()),
            source: false,
        }
    }
}

impl CookOptions {
    /// Where the normals come from.
    pub fn normals(self, normals: CookNormals) -> Self {
        Self { normals, ..self }
    }

    /// In creased normals, faces that turn by this much or more keep a sharp edge.
    pub fn crease_angle(self, crease_angle: Angle) -> Self {
        Self { crease_angle, ..self }
    }

    /// How much each face counts in creased normals.
    pub fn weight(self, weight: NormalWeight) -> Self {
        Self { weight, ..self }
    }

    /// The options of the MikkTSpace tangents, or `None` for no tangents.
    pub fn tangents(self, tangents: Option<TangentOptions>) -> Self {
        Self { tangents, ..self }
    }

    /// Asks for [`CookOutput::source`] on a mesh whose [attributes](Mesh::with_attributes) are not given. Its vertices may
    /// then differ in anything, so none of them are joined.
    pub fn source(self, source: bool) -> Self {
        Self { source, ..self }
    }
}

/// Indexes a mesh with the fewest vertices that hold its positions, normals, texture coordinates and tangents.
///
/// Positions and texture coordinates join when they are equal, and normals and tangents when they differ only by
/// rounding: by at most 4e-6 in each component. Triangles and their corners keep their order, and vertices are numbered
/// by first use. Vertices that differ in the mesh's other [attributes](Mesh::with_attributes) stay apart.
///
/// ```
/// use meshlane::buffer::{Stream, StreamMut};
/// use meshlane::kernel::{CookOptions, CookOutput, Mesh, cook};
///
/// let loose = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0];
/// let mut context = meshlane::Context::new();
/// let cooked = cook(&mut context, &Mesh::new(Stream::packed(&loose, 3)?), &CookOptions::default())?;
/// assert_eq!(cooked.indices(), [0, 1, 2, 2, 1, 3]);
///
/// let mut normals = vec![0.0f32; cooked.vertex_count() * 3];
/// let mut output = CookOutput::default();
/// output.normal = Some(StreamMut::packed(&mut normals, 3)?);
/// cooked.write(output)?;
/// assert_eq!(normals[..3], [0.0, 0.0, 1.0]);
/// # Ok::<(), meshlane::Error>(())
/// ```
pub fn cook<'a>(context: &'a mut Context, mesh: &Mesh<'_>, options: &CookOptions) -> Result<Cooked<'a>> {
    cook_into(context, mesh, options, None)
}

/// From this many corners, memory counts for more than the time to allocate it again.
const LARGE: usize = 1 << 19;

/// With `indices`, which must have one for each corner, the result's are those and not in scratch. A large mesh's steps
/// then free their scratch as they end.
pub(crate) fn cook_into<'a>(
    context: &'a mut Context,
    mesh: &Mesh<'_>,
    options: &CookOptions,
    indices: Option<&'a mut [u32]>,
) -> Result<Cooked<'a>> {
    let least_cosine = CreaseOptions::default().angle(options.crease_angle).least_cosine()?;
    let (positions, uvs) = (mesh.positions()?, mesh.uv.map(|_| mesh.uvs()).transpose()?);
    let kept = mesh.normal.filter(|_| options.normals == CookNormals::Keep).map(|_| mesh.normals()).transpose()?;
    mesh.check_indices(context.tier())?;
    sources::check_attributes(mesh)?;
    let mut workspace = context.workspace();
    let is_frugal = indices.is_some() && mesh.corner_count() >= LARGE;
    let end_step = |workspace: &mut Workspace<'_>| {
        if is_frugal {
            workspace.scratch.release_rest();
        }
    };
    let points = indices.map_or_else(|| workspace.scratch.take(mesh.corner_count()), Ok)?;
    let point_count = number_corners(workspace.step(), mesh, &[positions.stream()], points)?;
    end_step(&mut workspace);
    let mut cut = Points::take(&mut workspace.scratch, point_count)?;
    let (corners, largest) = sort_corners(&mut workspace, points, &mut cut.spans[..point_count])?;
    {
        let mut step = workspace.step();
        let fans = Fans { spans: &cut.spans[..point_count], corners, largest };
        let staged = point_positions(&mut step, mesh, positions, fans)?;
        let normals = match kept {
            Some(normals) => Normals::Kept(normals),
            None if options.normals == CookNormals::Omit => Normals::Absent,
            None => {
                let faces = Faces::new(&mut step, &mesh.with_indices(&*points), staged, options.weight)?;
                Normals::Creased(Crease { mesh, positions, faces, least_cosine, has_sides: true })
            }
        };
        Splitter { mesh, positions: staged, normals, uvs }.split(step, &mut cut, corners, largest, points)?;
    }
    end_step(&mut workspace);

    let (records, spans) = (&cut.records[..cut.count], &cut.spans[..cut.count]);
    let has_normals = options.normals != CookNormals::Omit;
    let (tier, has_uvs) = (workspace.tier, uvs.is_some());
    let mut cooked =
        Cooked { indices: &[], vertices: &[], records, tangents: None, has_normals, has_uvs, has_sources: true, tier };
    if let Some(options) = options.tangents.filter(|_| has_normals && uvs.is_some()) {
        let joined = PointMesh { points, records, fans: Fans { spans, corners, largest }, options };
        let tangents = joined.point_tangents(&mut workspace, ROUNDING)?;
        tangents.moves.iter().for_each(|&[slot, other]| points[slot as usize] = records.len() as u32 + other);
        cooked.tangents = Some((tangents.first, tangents.others));
    }
    let others = cooked.tangents.map_or(0, |tangents| tangents.1.len());
    let vertices = number_by_first_use(&mut workspace, points, records.len() + others)?;
    vertices.iter_mut().for_each(|[_, slot]| *slot = mesh.vertex_at(*slot as usize) as u32);
    if options.source || mesh.attributes.is_some() {
        let vertices = sources::split(&mut workspace, mesh, points, vertices)?;
        return Ok(Cooked { indices: points, vertices, ..cooked });
    }
    let has_sources = point_count == mesh.vertex_count() || sources::are_right(mesh, points, vertices, |vertex| vertex);
    Ok(Cooked { indices: points, vertices, has_sources, ..cooked })
}

/// The position of each point, padded with a zero.
fn point_positions<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'_>,
    positions: Source<'_, 3>,
    fans: Fans<'_>,
) -> Result<&'a [[f32; 4]]> {
    let staged = workspace.scratch.take::<[f32; 4]>(fans.spans.len())?;
    workspace.jobs.run_slices(staged, GRAIN, &|start, staged| {
        let mut vertices = [0; 4 * MAX_LANES];
        for (block, staged) in staged.chunks_mut(vertices.len()).enumerate() {
            fans.vertices(mesh, start + block * vertices.len(), &mut vertices[..staged.len()]);
            for (position, &vertex) in staged.iter_mut().zip(&vertices) {
                let item: <Baseline as Lanes>::Quad = positions.quad::<Baseline>(vertex as usize);
                item.store(position);
            }
        }
    });
    Ok(staged)
}

/// Numbers the points in `corners` again, and returns each new number's point and first slot.
fn number_by_first_use<'a>(
    workspace: &mut Workspace<'a>,
    corners: &mut [u32],
    point_count: usize,
) -> Result<&'a mut [[u32; 2]]> {
    ensure!(point_count < UNUSED as usize, Limit, "the mesh needs {point_count} vertices, which is too many");
    let numbers = workspace.scratch.take::<u32>(point_count)?;
    let vertices = workspace.scratch.take::<[u32; 2]>(point_count + 1)?;
    numbers.fill(UNUSED);
    let mut count = 0;
    for (slot, corner) in corners.iter_mut().enumerate() {
        let number = &mut numbers[*corner as usize];
        // Written whether the point is new or not, since a branch on that would be a guess.
        vertices[count as usize] = [*corner, slot as u32];
        let known = std::mem::replace(number, count.min(*number));
        (*corner, count) = (*number, count + u32::from(known == UNUSED));
    }
    Ok(&mut vertices[..count as usize])
}
