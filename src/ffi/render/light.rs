//! Lights.

use super::scene::{meshlane_node, meshlane_scene};
use super::{check_finite, choice, color_or, or_default};
use crate::Result;
use crate::ffi::context::meshlane_context;
use crate::ffi::pointer::read_sized;
use crate::ffi::status::meshlane_status;
use crate::scene::{Color, Falloff, Light, LightKind, NodeId};
use crate::units::{meters, radians};

/// The same from every direction. The default.
pub const MESHLANE_LIGHT_AMBIENT: u32 = 0;
/// From far away, along its node's -z.
pub const MESHLANE_LIGHT_DIRECTIONAL: u32 = 1;
/// From its node's place.
pub const MESHLANE_LIGHT_POINT: u32 = 2;
/// A cone about its node's -z.
pub const MESHLANE_LIGHT_SPOT: u32 = 3;
/// A built-in studio all around, which turns with its node. Metal needs it to have something to reflect.
pub const MESHLANE_LIGHT_ENVIRONMENT: u32 = 4;

/// A source of light. Its node gives it a place and a direction.
#[repr(C)]
pub struct meshlane_light {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// A `MESHLANE_LIGHT_` value.
    pub kind: u32,
    /// Three linear floats: the colour times the intensity. 1 each by default.
    pub radiance: *const f32,
    /// At d metres a point or spot light is divided by `falloff[0] + falloff[1] d + falloff[2] d d`.
    /// All zero gives 1, 0.01 and 0.0001.
    pub falloff: [f32; 3],
    /// In metres. Nothing farther is lit. No end by default.
    pub range: f32,
    /// In radians, from a spot light's axis to where it starts to fade. 45 degrees by default.
    pub inner_angle: f32,
    /// In radians, to where it ends. 1.1 times the inner angle by default.
    pub outer_angle: f32,
    /// 1 lets opaque triangles block it, if it is the scene's first directional light with this set. 0 by default.
    pub casts_shadow: u32,
}

impl meshlane_light {
    unsafe fn light(&self) -> Result<Light> {
        check_finite([self.falloff, [self.range, self.inner_angle, self.outer_angle]].as_flattened(), "light")?;
        let inner = or_default(self.inner_angle, 45f32.to_radians());
        let spot = LightKind::Spot { inner: radians(inner), outer: radians(or_default(self.outer_angle, inner * 1.1)) };
        let kinds = [LightKind::Ambient, LightKind::Directional, LightKind::Point, spot, LightKind::Environment];
        let [constant, linear, quadratic] = self.falloff;
        let fading =
            if self.falloff == [0.0; 3] { Falloff::default() } else { Falloff::new(constant, linear, quadratic) };
        Ok(Light {
            kind: choice(&kinds, self.kind, "light.kind", "LIGHT")?,
            // SAFETY: the caller vouches for the memory.
            color: unsafe { color_or(self.radiance, "light.radiance", Color::WHITE) }?,
            intensity: 1.0,
            casts_shadow: self.casts_shadow != 0,
            falloff: Falloff { range: (self.range > 0.0).then(|| meters(self.range)), ..fading },
        })
    }
}

/// Puts a copy of a light on a node, in place of any that it has. NULL takes that away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_light(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    light: *const meshlane_light,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_light", scene, |scene| {
            let light = (!light.is_null()).then(|| read_sized(light, "light")?.light()).transpose()?;
            scene.tree.node_mut(NodeId::from_bits(node))?.light = light;
            Ok(())
        })
    }
}
