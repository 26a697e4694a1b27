//! The renderer.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};

use super::camera::meshlane_camera;
use super::hook;
use super::scene::{meshlane_node, meshlane_scene};
use crate::Result;
use crate::error::ensure;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow_mut, create, destroy, read_options, slice, slice_mut, text, write_sized};
use crate::ffi::status::meshlane_status;
use crate::render::{MappedVertices, Renderer, RendererOptions, TextureMap};

/// A Vulkan device with a screen in GPU memory, and its own cache of the buffers and textures that it has drawn.
/// What is destroyed leaves the cache once the GPU is done with it.
///
/// One thread at a time uses it. After any error but MESHLANE_ERROR_DEVICE it still works.
pub struct meshlane_renderer {
    // First, so that dropping waits for the GPU before anything else goes.
    pub(super) renderer: Renderer,
    pub(super) outputs: TextureMap,
    /// Vertices that are being written, by their scene's address and their node.
    pub(super) mapped: HashMap<(usize, meshlane_node), MappedVertices>,
    device_name: CString,
    skipped_devices: CString,
}

/// How a renderer is set up. Zero in a field means its default.
#[repr(C)]
pub struct meshlane_renderer_options {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// Samples a pixel of the screen: 4 by default, and 1 for no antialiasing.
    pub samples: u32,
    /// How many frames the CPU may be ahead of the GPU, up to 16. 2 by default.
    pub frames_in_flight: u32,
    /// 1 stages and flushes uploads as on a discrete GPU, whatever the device.
    pub force_staging: u32,
    /// The most bytes of GPU memory to hold. Past it, drawing gives MESHLANE_ERROR_OUT_OF_MEMORY. No limit by default.
    pub memory_limit: u64,
    /// Uses only a device whose name contains this. By default it is the variable MESHLANE_DEVICE, if set.
    pub device_name: *const c_char,
    /// Turns on Vulkan's validation layer, and gets each of its warnings and errors, on any thread. Inside it,
    /// calls on renderers and scenes give MESHLANE_ERROR_ARGUMENT, and destroying one does nothing.
    pub on_validation: Option<unsafe extern "C" fn(user: *mut c_void, message: *const c_char)>,
    /// Passed to `on_validation`.
    pub validation_user: *mut c_void,
    /// What `meshlane_renderer_get_pipeline_cache` gave in an earlier run, so that shaders need not be compiled again.
    /// Bytes that are damaged, or from another device or driver, are ignored. None by default.
    pub pipeline_cache: *const c_void,
    /// In bytes.
    pub pipeline_cache_size: usize,
}

impl meshlane_renderer_options {
    /// # Safety
    /// The pointers must be NULL or valid, and the hook must stay callable for as long as the renderer lives.
    pub(super) unsafe fn read(options: *const Self) -> Result<RendererOptions> {
        // SAFETY: vouched for by the caller.
        unsafe {
            let it = read_options(options)?;
            let plain = RendererOptions::default();
            let name = it.device_name;
            Ok(RendererOptions {
                samples: if it.samples == 0 { plain.samples } else { it.samples },
                frames_in_flight: if it.frames_in_flight == 0 { plain.frames_in_flight } else { it.frames_in_flight },
                device_name: (!name.is_null()).then(|| text(name, "options.device_name")).transpose()?.map(Into::into),
                memory_limit: Some(it.memory_limit).filter(|&limit| limit > 0),
                force_staging: it.force_staging != 0,
                validation: it.on_validation.map(|hook| hook::listener(hook, it.validation_user)),
                pipeline_cache: slice(it.pipeline_cache.cast(), it.pipeline_cache_size, "options.pipeline_cache")?
                    .to_vec(),
            })
        }
    }
}

impl meshlane_renderer {
    pub(super) fn new(renderer: Renderer) -> Self {
        let [device_name, skipped_devices] = [renderer.device_name(), &renderer.skipped_devices().join("\n")]
            .map(|text| CString::new(text).unwrap_or_default());
        Self { renderer, outputs: TextureMap::default(), mapped: HashMap::new(), device_name, skipped_devices }
    }

    /// The frame of a call on a renderer.
    ///
    /// # Safety
    /// Each pointer must be NULL or valid.
    pub(super) unsafe fn using(
        context: *mut meshlane_context,
        call: &str,
        renderer: *mut Self,
        work: impl FnOnce(&mut Renderer) -> Result<()>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe { Self::using_handle(context, call, renderer, |handle| work(&mut handle.renderer)) }
    }

    pub(super) unsafe fn using_handle(
        context: *mut meshlane_context,
        call: &str,
        renderer: *mut Self,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            guard(context, call, |_| hook::check_outside().and_then(|()| work(borrow_mut(renderer, "renderer")?)))
        }
    }
}

/// What is under a pixel. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_pick {
    pub struct_size: u32,
    /// The mesh's `pick_id`.
    pub id: u32,
    /// The node that carries it, or 0 when nothing is there.
    pub node: meshlane_node,
    /// 0 if its geometry is not instanced.
    pub instance: usize,
}

/// What the last frame or pick cost, and what a renderer holds now. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_renderer_stats {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// With those of shadow maps. Where the device can, many go to it in one call.
    pub draws: u64,
    /// Meshes that were out of view.
    pub culled: u64,
    /// Of attributes, indices, images and joint matrices.
    pub uploaded_bytes: u64,
    /// Those of them that went through a staging buffer.
    pub staged_bytes: u64,
    /// Of all buffers and images on the GPU.
    pub live_bytes: u64,
    /// The CPU's time to cull, upload and record.
    pub record_nanoseconds: u64,
}

/// Loads Vulkan and makes a renderer on the best device, with a screen of this many pixels.
///
/// With no driver or no suitable device it returns MESHLANE_ERROR_DEVICE, and the message says what to install.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_create(
    context: *mut meshlane_context,
    width: u32,
    height: u32,
    options: *const meshlane_renderer_options,
    renderer: *mut *mut meshlane_renderer,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_renderer_create", |_| {
            create(renderer, "renderer", || {
                Renderer::with_options(width, height, &meshlane_renderer_options::read(options)?)
                    .map(meshlane_renderer::new)
            })
        })
    }
}

/// Waits for the renderer's queue, and frees all that it holds. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_destroy(renderer: *mut meshlane_renderer) {
    if !hook::is_running() {
        // SAFETY: the caller gives it up.
        unsafe { destroy(renderer) }
    }
}

/// Gives the device's name, and a line for each better device that is unsuitable, with the reason. Show those lines to
/// the user, if there are any: drawing in software is very slow. Both texts live as long as the renderer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_get_device(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    name: *mut *const c_char,
    skipped: *mut *const c_char,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using_handle(context, "meshlane_renderer_get_device", renderer, |it| {
            *borrow_mut(name, "name")? = it.device_name.as_ptr();
            *borrow_mut(skipped, "skipped")? = it.skipped_devices.as_ptr();
            Ok(())
        })
    }
}

/// Reports the size of some bytes, and copies them unless `to` is NULL.
pub(super) unsafe fn copy_out(bytes: &[u8], to: *mut c_void, capacity: usize, size: *mut usize) -> Result<()> {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        let needed = bytes.len();
        *borrow_mut(size, "size")? = needed;
        if !to.is_null() {
            ensure!(capacity >= needed, Capacity, "capacity is {capacity}, but {needed} bytes are needed");
            slice_mut(to.cast(), needed, "bytes")?.copy_from_slice(bytes);
        }
        Ok(())
    }
}

/// Copies the shaders that the driver has compiled so far, to store and give to the next run's `pipeline_cache`.
///
/// `*size` gets their size in bytes. With NULL for `bytes` that is all; too small a `capacity` gives
/// MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_get_pipeline_cache(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_get_pipeline_cache", renderer, |renderer| {
            copy_out(&renderer.pipeline_cache()?, bytes, capacity, size)
        })
    }
}

/// Sets the screen's size, from the next frame or pick on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_set_size(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    width: u32,
    height: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_set_size", renderer, |it| it.set_size(width, height))
    }
}

/// Draws a scene to the screen, and returns once the frame is submitted. Only data that changed is uploaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_render(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    scene: *mut meshlane_scene,
    camera: *const meshlane_camera,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_render", renderer, |renderer| {
            borrow_mut(scene, "scene")?.lend(|scene| renderer.render(scene, &meshlane_camera::read(camera)?))
        })
    }
}

/// Waits for the last frame, and copies it: RGBA in sRGB, top row first, alpha not premultiplied.
///
/// `pixels` has room for `capacity` bytes. Fewer than 4 for each pixel give MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_read_screen(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    pixels: *mut u8,
    capacity: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_read_screen", renderer, |renderer| {
            let image = renderer.read_screen()?;
            let size = image.pixels().len();
            ensure!(capacity >= size, Capacity, "capacity is {capacity}, but the screen takes {size} bytes");
            slice_mut(pixels, size, "pixels").map(|pixels| pixels.copy_from_slice(image.pixels()))
        })
    }
}

/// Finds the pickable mesh at a pixel of the screen, where (0, 0) is the top left. It draws that one pixel, leaves the
/// screen as it is, and waits for the GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_pick(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    scene: *mut meshlane_scene,
    camera: *const meshlane_camera,
    x: u32,
    y: u32,
    pick: *mut meshlane_pick,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_pick", renderer, |renderer| {
            let camera = meshlane_camera::read(camera)?;
            let found = borrow_mut(scene, "scene")?.lend(|scene| renderer.pick(scene, &camera, [x, y]))?;
            let (id, node, instance) = found.map_or((0, 0, 0), |it| (it.id, it.node.to_bits(), it.instance as usize));
            write_sized(pick, &meshlane_pick { struct_size: 0, id, node, instance }, "pick")
        })
    }
}

/// Waits until the GPU has finished every frame that the renderer submitted, and frees the copies of what has been
/// destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_wait(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { meshlane_renderer::using(context, "meshlane_renderer_wait", renderer, Renderer::wait) }
}

/// Counts one more idle cycle for every cached buffer and texture. Drawing one sets its count back to zero.
/// This and `meshlane_renderer_collect_resources` are for data that you keep but no longer draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_age_resources(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_age_resources", renderer, |renderer| {
            renderer.age_resources();
            Ok(())
        })
    }
}

/// Drops the cached buffers and textures that have been idle for at least `cycles`: 2 gives a cycle of grace, and 0
/// drops all. Frames in flight keep what they use. What is drawn again is uploaded again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_collect_resources(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    cycles: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_collect_resources", renderer, |renderer| {
            renderer.collect_resources(cycles);
            Ok(())
        })
    }
}

/// Reads the renderer's counters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_get_stats(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    stats: *mut meshlane_renderer_stats,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_get_stats", renderer, |renderer| {
            let it = renderer.stats();
            let filled = meshlane_renderer_stats {
                struct_size: 0,
                draws: it.draws,
                culled: it.culled,
                uploaded_bytes: it.uploaded_bytes,
                staged_bytes: it.staged_bytes,
                live_bytes: it.live_bytes,
                record_nanoseconds: it.record_time.as_nanos() as u64,
            };
            write_sized(stats, &filled, "stats")
        })
    }
}
