//! From any triangles to the fewest vertices that hold their normals, texture coordinates and tangents.
//!
//! Positions are joined once, and the corners sorted into a fan for each. A fan is then cut wherever its normals or
//! texture coordinates differ, which leaves the fans that MikkTSpace needs, and cut again where its tangents do.

mod numbering;
mod output;
mod sources;
mod split;

pub use output::{CookOutput, Cooked};

use super::crease::Crease;
use super::fans::{Corner, Fans, GRAIN, ROUNDING, number_corners, sort_corners};
use super::mikktspace::PointMesh;
use super::weights::Faces;
use super::{CreaseOptions, Mesh, NormalWeight, TangentOptions};
use crate::context::Workspace;
use crate::kernel::access::Source;
use crate::simd::{Baseline, Lanes, MAX_LANES, Vector};
use crate::units::{Angle, degrees};
use crate::{Context, Result};
use numbering::number_by_first_use;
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
    let input = Input::new(mesh, options)?;
    let mut workspace = context.workspace();
    mesh.check_indices_in(&workspace)?;
    let is_frugal = indices.is_some() && mesh.corner_count() >= LARGE;
    let end_step = |workspace: &mut Workspace<'_>| {
        if is_frugal {
            workspace.scratch.release_rest();
        }
    };

    let points = indices.map_or_else(|| workspace.scratch.take(mesh.corner_count()), Ok)?;
    let position_count = number_corners(workspace.step(), mesh, &[input.positions.stream()], points)?;
    end_step(&mut workspace);

    let mut cut = Points::take(&mut workspace.scratch, position_count)?;
    let (corners, largest) = sort_corners(&mut workspace, points, &mut cut.spans[..position_count])?;
    input.split_fans(workspace.step(), &mut cut, corners, largest, points)?;
    end_step(&mut workspace);

    let records = &cut.records[..cut.count];
    let fans = Fans { spans: &cut.spans[..cut.count], corners, largest };
    let has_normals = options.normals != CookNormals::Omit;
    let has_uvs = input.uvs.is_some();
    let tangents = (options.tangents.filter(|_| has_normals && has_uvs))
        .map(|options| PointMesh { points, records, fans, options }.point_tangents(&mut workspace, ROUNDING))
        .transpose()?;
    let (moves, extra) = tangents.as_ref().map_or((&[][..], 0), |tangents| (tangents.moves, tangents.others.len()));
    let mut vertices = number_by_first_use(&mut workspace, mesh, fans, moves, extra, points)?;

    let Workspace { tier, jobs, .. } = workspace;
    let wants_sources = options.source || mesh.attributes.is_some();
    if wants_sources {
        vertices = sources::split(&mut workspace, mesh, points, vertices)?;
    }
    let has_sources = wants_sources
        || position_count == mesh.vertex_count()
        || sources::are_right(jobs, mesh, points, vertices, |vertex| vertex);
    let tangents = tangents.map(|tangents| (tangents.first, tangents.others));
    Ok(Cooked { indices: points, vertices, records, tangents, has_normals, has_uvs, has_sources, tier, jobs })
}

/// A mesh and its options, checked but for the indices.
struct Input<'a> {
    mesh: &'a Mesh<'a>,
    options: &'a CookOptions,
    positions: Source<'a, 3>,
    kept_normals: Option<Source<'a, 3>>,
    uvs: Option<Source<'a, 2>>,
    least_cosine: f32,
}

impl<'a> Input<'a> {
    fn new(mesh: &'a Mesh<'a>, options: &'a CookOptions) -> Result<Self> {
        let least_cosine = CreaseOptions::default().angle(options.crease_angle).least_cosine()?;
        let positions = mesh.positions()?;
        let uvs = mesh.uv.map(|_| mesh.uvs()).transpose()?;
        let kept_normals =
            mesh.normal.filter(|_| options.normals == CookNormals::Keep).map(|_| mesh.normals()).transpose()?;
        sources::check_attributes(mesh)?;
        Ok(Self { mesh, options, positions, kept_normals, uvs, least_cosine })
    }

    /// Makes the normals if need be, and cuts the fans wherever those or the texture coordinates differ.
    fn split_fans(
        &self,
        mut workspace: Workspace<'_>,
        cut: &mut Points<'_>,
        corners: &mut [Corner],
        largest: usize,
        points: &mut [u32],
    ) -> Result<()> {
        let Self { mesh, positions, uvs, least_cosine, .. } = *self;
        let fans = Fans { spans: &cut.spans[..cut.count], corners, largest };
        let staged = point_positions(&mut workspace, mesh, positions, fans)?;
        let normals = match self.kept_normals {
            Some(normals) => Normals::Kept(normals),
            None if self.options.normals == CookNormals::Omit => Normals::Absent,
            None => {
                let faces = Faces::new(&mut workspace, &mesh.with_indices(&*points), staged, self.options.weight)?;
                Normals::Creased(Crease { mesh, positions, faces, least_cosine, has_sides: true })
            }
        };
        Splitter { mesh, positions: staged, normals, uvs }.split(workspace, cut, corners, largest, points)
    }
}

/// The position of each point, padded with a zero.
fn point_positions<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'_>,
    positions: Source<'_, 3>,
    fans: Fans<'_>,
) -> Result<&'a [[f32; 4]]> {
    let staged = workspace.scratch.take::<[f32; 4]>(fans.spans.len())?;
    workspace.jobs.run_slices(staged, GRAIN / 8, &|start, staged| {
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
