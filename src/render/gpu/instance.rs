//! Loading Vulkan, and listening to its validation layer.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use ash::ext::debug_utils;
use ash::khr::portability_enumeration;
use ash::vk;

use super::Check;
use crate::error::{ensure, error};

/// Gets each warning and error of Vulkan's validation layer, on any thread.
pub type ValidationCallback = Arc<dyn Fn(&str) + Send + Sync>;
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Tried after the usual name. macOS has no loader of its own, and MoltenVK also works without one.
const OTHER_LIBRARIES: &[&str] = if cfg!(target_vendor = "apple") {
    &[
        "libvulkan.1.dylib",
        "/usr/local/lib/libvulkan.1.dylib",
        "/opt/homebrew/lib/libvulkan.1.dylib",
        "vulkan.framework/vulkan",
        "libMoltenVK.dylib",
        "/usr/local/lib/libMoltenVK.dylib",
        "/opt/homebrew/lib/libMoltenVK.dylib",
        "MoltenVK.framework/MoltenVK",
    ]
} else {
    &[]
};

pub(crate) struct Instance {
    pub raw: ash::Instance,
    /// `None` for a host's instance, which is not ours to destroy.
    pub entry: Option<ash::Entry>,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    // Boxed, since the layer holds its address.
    _callback: Option<Box<ValidationCallback>>,
}

pub(super) fn no_driver(cause: impl std::fmt::Display) -> Error {
    error!(
        Device,
        "there is no usable Vulkan driver ({cause}). Install your GPU's driver; on Debian or Ubuntu, \
         `sudo apt install libvulkan1 mesa-vulkan-drivers` covers most GPUs and also draws without one; on macOS, \
         `brew install molten-vk`"
    )
}

fn load() -> Result<ash::Entry> {
    // SAFETY: the system's loader is trusted, and an entry outlives everything made from it.
    unsafe {
        let other = |cause| OTHER_LIBRARIES.iter().find_map(|name| ash::Entry::load_from(name).ok()).ok_or(cause);
        ash::Entry::load().or_else(other).map_err(no_driver)
    }
}

/// The loader unloads the drivers with the last instance, and a driver leaks megabytes each time it is loaded. So one
/// instance stays for the life of the process.
fn keep_drivers_loaded(entry: &ash::Entry, info: &vk::InstanceCreateInfo<'_>) {
    static KEPT: OnceLock<(ash::Entry, Option<vk::Instance>)> = OnceLock::new();
    // SAFETY: all that `info` points to is alive.
    KEPT.get_or_init(|| (entry.clone(), unsafe { entry.create_instance(info, None) }.ok().map(|it| it.handle())));
}

impl Instance {
    pub fn new(validation: Option<ValidationCallback>, extensions: &[*const c_char]) -> Result<Self> {
        let asked = std::env::var_os("MESHLANE_VALIDATION").is_some_and(|value| value == "1");
        let print = || Arc::new(|message: &str| eprintln!("validation: {message}")) as ValidationCallback;
        let callback = validation.or_else(|| asked.then(print)).map(Box::new);
        let entry = load()?;

        let application = vk::ApplicationInfo::default().engine_name(c"meshlane").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let mut portability = vec![];
        // SAFETY: the call names no layer.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.unwrap_or_default();
        // Without this the loader hides drivers that are layered on another API, as MoltenVK is.
        if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(portability_enumeration::NAME)) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
            portability.push(portability_enumeration::NAME.as_ptr());
        }
        keep_drivers_loaded(&entry, &info.enabled_extension_names(&portability));
        let mut extensions = [extensions, &portability].concat();
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        if callback.is_some() {
            // SAFETY: the call takes no arguments.
            let present = unsafe { entry.enumerate_instance_layer_properties() }.check("listing layers")?;
            ensure!(
                present.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)),
                Device,
                "validation was asked for, but its layer is missing; on Debian or Ubuntu install vulkan-validationlayers"
            );
            extensions.extend([debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()]);
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        // SAFETY: all that `info` points to is alive.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let raw = raw.map_err(|result| no_driver(format_args!("{result:?}")))?;

        let listener = callback.as_deref().map(|to| (debug_utils::Instance::new(&entry, &raw), std::ptr::from_ref(to)));
        let mut instance = Self { raw, entry: Some(entry), messenger: None, _callback: callback };
        if let Some((utils, callback)) = listener {
            use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Type::VALIDATION | Type::PERFORMANCE)
                .pfn_user_callback(Some(forward))
                .user_data(callback.cast_mut().cast());
            // SAFETY: the callback's box outlives the messenger.
            let messenger = unsafe { utils.create_debug_utils_messenger(&info, None) }.check("starting validation")?;
            instance.messenger = Some((utils, messenger));
        }
        Ok(instance)
    }

    /// An instance that somebody else destroys.
    pub fn borrowed(raw: ash::Instance) -> Self {
        Self { raw, entry: None, messenger: None, _callback: None }
    }
}

unsafe extern "system" fn forward(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    callback: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the callback that `Instance::new` gave it.
    let (message, callback) = unsafe { ((*data).message_as_c_str(), &*callback.cast::<ValidationCallback>()) };
    // A panic cannot unwind through the driver.
    let _ = catch_unwind(AssertUnwindSafe(|| callback(&message.unwrap_or_default().to_string_lossy())));
    vk::FALSE
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device made from it has been destroyed, since each owns its instance.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            if self.entry.is_some() {
                self.raw.destroy_instance(None);
            }
        }
    }
}
