//! Drawing on an engine's own device. Vulkan's handles are `void *`, so that the header needs none of Vulkan's.

use std::ffi::c_void;

use ash::vk::{self, Handle};

use super::camera::meshlane_camera;
use super::renderer::{meshlane_renderer, meshlane_renderer_options};
use super::scene::meshlane_scene;
use crate::Result;
use crate::error::{ensure, error};
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow_mut, create, read_sized};
use crate::ffi::status::meshlane_status;
use crate::render::{HostDevice, HostTarget, Renderer, View};

/// An engine's Vulkan objects. The renderer requires:
///
/// - Vulkan 1.3, as the instance's `apiVersion` and from the physical device
/// - the feature `dynamicRendering`, enabled
/// - 12 storage buffers per shader stage, which every desktop GPU has
/// - a graphics queue
///
/// It needs no extension. With `multiDrawIndirect` and `drawIndirectFirstInstance`, it records far fewer commands.
/// Vulkan cannot tell us how an instance or device was made, so set the last two fields to have that checked.
#[repr(C)]
pub struct meshlane_vulkan_device {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// The family of `queue`, which must do graphics.
    pub queue_family: u32,
    /// `(void (*)(void))vkGetInstanceProcAddr`. Every Vulkan function is fetched through it.
    pub get_instance_proc_addr: Option<unsafe extern "C" fn()>,
    /// A `VkInstance`.
    pub instance: *mut c_void,
    /// A `VkPhysicalDevice`.
    pub physical_device: *mut c_void,
    /// A `VkDevice`.
    pub device: *mut c_void,
    /// A `VkQueue`. No other thread may use it during a call on the renderer.
    pub queue: *mut c_void,
    /// The `VkDeviceCreateInfo` that made the device, read during the call. By default `dynamicRendering` is taken on
    /// trust, and no other feature is used.
    pub create_info: *const c_void,
    /// The `apiVersion` that the instance was made with. By default 1.3 is taken on trust.
    pub api_version: u32,
}

/// The pass that an engine has begun with `vkCmdBeginRendering`: one colour attachment, and perhaps depth.
#[repr(C)]
pub struct meshlane_vulkan_target {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// In pixels, from the attachments' top left.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// A `VkFormat` that does not hold integers.
    pub color_format: u32,
    /// A `VkFormat` with depth. By default the pass has no depth attachment.
    pub depth_format: u32,
    /// A `VkFormat` with stencil, the same as `depth_format` if there are both. None by default.
    pub stencil_format: u32,
    /// Samples a pixel. 1 by default.
    pub samples: u32,
    /// 1 if depth is 1 at the near plane and 0 at the far one. By default it is the other way round.
    pub reversed_depth: u32,
    /// 1 encodes the colour as sRGB, for a UNORM attachment that is shown as it is. By default it is linear.
    pub encode_srgb: u32,
}

fn handle<T: Handle>(pointer: *mut c_void, name: &str) -> Result<T> {
    ensure!(!pointer.is_null(), Argument, "{name} is NULL");
    Ok(T::from_raw(pointer.expose_provenance() as u64))
}

/// As `meshlane_renderer_create`, on an engine's device, which must outlive the renderer. The options' `device_name`
/// and `on_validation` are not used. The size is that of picks, and of `meshlane_renderer_render`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_create_on_device(
    context: *mut meshlane_context,
    device: *const meshlane_vulkan_device,
    width: u32,
    height: u32,
    options: *const meshlane_renderer_options,
    renderer: *mut *mut meshlane_renderer,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory, the handles and the function's type.
    unsafe {
        guard(context, "meshlane_renderer_create_on_device", |_| {
            create(renderer, "renderer", || {
                let it = read_sized(device, "device")?;
                let loader = it.get_instance_proc_addr;
                let loader = loader.ok_or_else(|| error!(Argument, "device.get_instance_proc_addr is NULL"))?;
                let host = HostDevice {
                    get_instance_proc_addr: std::mem::transmute::<unsafe extern "C" fn(), vk::PFN_vkGetInstanceProcAddr>(
                        loader,
                    ),
                    instance: handle(it.instance, "device.instance")?,
                    physical: handle(it.physical_device, "device.physical_device")?,
                    device: handle(it.device, "device.device")?,
                    queue: handle(it.queue, "device.queue")?,
                    queue_family: it.queue_family,
                    api_version: Some(it.api_version).filter(|&version| version != 0),
                    create_info: it.create_info.cast(),
                };
                let options = meshlane_renderer_options::read(options)?;
                Renderer::on_host(&host, [width, height], &options).map(meshlane_renderer::new)
            })
        })
    }
}

/// Begins a frame in which the renderer submits nothing and waits for nothing. Until `meshlane_renderer_end_frame`,
/// `meshlane_renderer_record` puts its uploads and shadow maps into `upload_command_buffer`, with their barriers.
///
/// That `VkCommandBuffer` must be recording and outside any pass until then. Submit it to the renderer's queue before
/// the command buffers that hold the frame's draws; one `vkQueueSubmit` can take them all. Submit frames in the order
/// begun. Call this only after the frame that was begun `frames_in_flight` frames ago has finished on the GPU: its
/// memory is used again. Calls that submit (rendering, passes, reading and picking) fail inside a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_begin_frame(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    upload_command_buffer: *mut c_void,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory and the command buffer.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_begin_frame", renderer, |renderer| {
            renderer.begin_frame(handle(upload_command_buffer, "upload_command_buffer")?)
        })
    }
}

/// Ends the frame. With 1 for `submitted`, the upload command buffer has been submitted, or will be before the next
/// call that draws; that holds even if a record failed. With 0 none of the frame's command buffers will ever run, and
/// the next frame uploads its data again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_end_frame(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    submitted: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_end_frame", renderer, |it| it.end_frame(submitted != 0))
    }
}

/// Records a scene's draws into a `VkCommandBuffer` that is inside the pass that `target` describes. The renderer must
/// come from `meshlane_renderer_create_on_device`. The draws show the scene as it is now, whatever changes before they
/// run, and one command buffer can take many records.
///
/// Outside `meshlane_renderer_begin_frame`, uploads are submitted to the queue now. Submit the command buffer to the
/// same queue, once, or reset it, within the next 256 records and before the renderer is destroyed.
///
/// Nothing is cleared. Afterwards the bound pipeline, descriptor sets, index buffer, push constants and dynamic state
/// are undefined. After an error, no draw has been recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_record(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    scene: *mut meshlane_scene,
    camera: *const meshlane_camera,
    command_buffer: *mut c_void,
    target: *const meshlane_vulkan_target,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory and the command buffer.
    unsafe {
        meshlane_renderer::using(context, "meshlane_renderer_record", renderer, |renderer| {
            let it = read_sized(target, "target")?;
            let camera = meshlane_camera::read(camera)?;
            let commands = handle(command_buffer, "command_buffer")?;
            let [color, depth, stencil] =
                [it.color_format, it.depth_format, it.stencil_format].map(|raw| vk::Format::from_raw(raw as i32));
            let target = HostTarget {
                size: [it.width, it.height],
                color,
                depth,
                stencil,
                samples: it.samples.max(1),
                is_depth_reversed: it.reversed_depth != 0,
                encodes_srgb: it.encode_srgb != 0,
            };
            borrow_mut(scene, "scene")?.lend(|scene| renderer.record(View::new(scene, &camera), commands, &target))
        })
    }
}
