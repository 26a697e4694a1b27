//! The shadow map of a directional light: one orthographic view of all that casts.

use std::sync::Arc;

use ash::vk;
use glam::{Mat4, Vec3, vec3};

use super::gpu::{Device, GpuImage, ImageShape, SHADOW_MAP_SIDE};
use crate::Result;
use crate::math::BoundingBox;

/// Every device can draw and compare it, and the depth range is fitted to the casters.
pub(super) const FORMAT: vk::Format = vk::Format::D16_UNORM;

/// The projection that fits a box in the light's space into the map, and the size of a texel in metres.
pub(super) fn fit(bounds: &BoundingBox) -> (Mat4, f32) {
    // The margin keeps the filter's taps inside the map, and gives a flat caster some depth.
    let half = bounds.size() * 0.5 + (bounds.size().max_element() * 0.005).max(1e-20);
    let to_cube = Mat4::from_scale(vec3(1.0, 1.0, 0.5) / half) * Mat4::from_translation(-bounds.center());
    (Mat4::from_translation(Vec3::Z * 0.5) * to_cube, half.x.max(half.y) * 2.0 / SHADOW_MAP_SIDE as f32)
}

#[derive(Default)]
pub(super) struct ShadowMaps {
    /// Our own passes run in the order recorded, so they share one.
    own: Option<Arc<GpuImage>>,
    /// Each record into a host's command buffer has its own, until its frame has finished.
    lent: Vec<Arc<GpuImage>>,
    blank: Option<Arc<GpuImage>>,
    idle_cycles: u32,
}

fn new_map(device: &Arc<Device>, side: u32) -> Result<Arc<GpuImage>> {
    GpuImage::new(device, ImageShape::flat([side; 2], FORMAT), true)
}

impl ShadowMaps {
    pub fn take(&mut self, device: &Arc<Device>, is_for_host: bool) -> Result<Arc<GpuImage>> {
        self.idle_cycles = 0;
        let free =
            if is_for_host { self.lent.iter().find(|map| Arc::strong_count(map) == 1) } else { self.own.as_ref() };
        if let Some(map) = free {
            return Ok(map.clone());
        }
        let map = new_map(device, SHADOW_MAP_SIDE)?;
        match is_for_host {
            true => self.lent.push(map.clone()),
            false => self.own = Some(map.clone()),
        }
        Ok(map)
    }

    /// What is bound where there is no shadow. No shader reads it.
    pub fn blank(&mut self, device: &Arc<Device>) -> Result<Arc<GpuImage>> {
        let blank = self.blank.take().map_or_else(|| new_map(device, 1), Ok)?;
        Ok(self.blank.insert(blank).clone())
    }

    pub fn age(&mut self) {
        self.idle_cycles = self.idle_cycles.saturating_add(1);
    }

    pub fn collect(&mut self, cycles: u32) {
        if self.idle_cycles >= cycles {
            (self.own, self.lent) = Default::default();
        }
    }
}
