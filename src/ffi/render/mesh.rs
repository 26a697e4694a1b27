//! The meshes of a scene.

use super::check_finite;
use super::material::meshlane_material;
use super::scene::{meshlane_node, meshlane_scene};
use crate::Result;
use crate::error::{ensure, error};
use crate::ffi::context::meshlane_context;
use crate::ffi::geometry::meshlane_geometry;
use crate::ffi::pointer::{borrow, read_options, slice};
use crate::ffi::status::meshlane_status;
use crate::scene::{Material, Materials, Mesh, NodeId};

/// How a node draws its geometry. Zero in a field means its default.
#[repr(C)]
pub struct meshlane_scene_mesh_options {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// Lower is drawn first, among the opaque meshes and among the transparent ones.
    pub render_order: i32,
    /// The material of the whole mesh. By default it is white and Phong-shaded.
    pub material: *const meshlane_material,
    /// In place of `material`: each group uses the entry that it names, and the rest is not drawn.
    pub group_materials: *const *const meshlane_material,
    /// The length of `group_materials`.
    pub group_material_count: usize,
    /// 1 lets it be picked, under `pick_id`. Otherwise it hides nothing from the picker.
    pub pickable: u32,
    /// What a pick reports.
    pub pick_id: u32,
    /// 1 draws it even when its bounds are out of view.
    pub never_culled: u32,
    /// 1 lets light through it. Set it for a wide floor: the shadow map spans all that casts, so it is then sharper.
    pub no_shadow: u64,
}

impl meshlane_scene_mesh_options {
    unsafe fn materials(&self) -> Result<Materials> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let list = slice(self.group_materials, self.group_material_count, "options.group_materials")?;
            let shared =
                |&material: &*const meshlane_material| Ok(borrow(material, "a material of options")?.0.clone());
            match (self.material.is_null(), list) {
                (true, []) => Ok(Material::default().into()),
                (true, _) => list.iter().map(shared).collect::<Result<_>>().map(Materials::List),
                (false, []) => shared(&self.material).map(Materials::Single),
                (false, _) => Err(error!(Argument, "options sets both material and group_materials")),
            }
        }
    }
}

/// Draws a geometry at a node, in place of any that it has. NULL takes that away.
///
/// The scene shares the geometry: each frame shows it as it then is, and the caller may destroy its own handle. The
/// per-instance attributes "instanceMatrix", "offset" and "color" draw it many times in one call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_mesh(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    geometry: *const meshlane_geometry,
    options: *const meshlane_scene_mesh_options,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_mesh", scene, |scene| {
            let id = NodeId::from_bits(node);
            let node = scene.tree.node_mut(id)?;
            if geometry.is_null() {
                node.mesh = None;
                scene.geometries.remove(&id);
                return Ok(());
            }
            let geometry = borrow(geometry, "geometry")?;
            let options = read_options(options)?;
            let mesh = node.mesh.insert(Mesh::new(scene.vacant.clone(), options.materials()?));
            (mesh.render_order, mesh.frustum_culled) = (options.render_order, options.never_culled == 0);
            mesh.casts_shadow = options.no_shadow == 0;
            mesh.pick_id = (options.pickable != 0).then_some(options.pick_id);
            scene.geometries.insert(id, geometry.clone());
            Ok(())
        })
    }
}

/// Sets the weight of each morph target of a node's mesh. Targets past `count` get 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_morph_weights(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    weights: *const f32,
    count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_morph_weights", scene, |scene| {
            let id = NodeId::from_bits(node);
            let weights = slice(weights, count, "weights")?;
            scene.lend_mesh(id, |mesh| {
                let targets = mesh.geometry.morph_targets().len();
                ensure!(
                    count <= targets,
                    IndexRange,
                    "there are {count} weights, but the geometry has {targets} targets"
                );
                check_finite(weights, "weights")?;
                (0..targets).try_for_each(|at| mesh.set_morph_weight(at, *weights.get(at).unwrap_or(&0.0)))
            })
        })
    }
}

/// Skins a node's mesh, after its morph targets and before the node's matrix. `matrices` has 16 floats for each joint,
/// column-major, from the rest pose to this one, and is copied. With a `count` of 0 the mesh is at rest again.
///
/// The geometry needs "skinIndex" and "skinWeight", and may have "skinIndex1" and "skinWeight1", with up to eight
/// influences in all. The shader skins it by the deformer's rules, so a frame uploads only the matrices, and opaque
/// meshes of one geometry are one draw. Shadows, picks, bounds and decals follow the pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_joint_matrices(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    matrices: *const f32,
    count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_joint_matrices", scene, |scene| {
            let matrices = slice(matrices.cast::<[f32; 16]>(), count, "matrices")?;
            scene.lend_mesh(NodeId::from_bits(node), |mesh| mesh.set_joint_columns(matrices))
        })
    }
}
