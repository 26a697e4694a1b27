//! The validation hook runs in the middle of a call that is using a renderer and a scene, so it must not reach them.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_void};
use std::sync::Arc;

use crate::Result;
use crate::error::ensure;
use crate::render::ValidationCallback;

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn is_running() -> bool {
    IS_RUNNING.get()
}

pub(super) fn check_outside() -> Result<()> {
    ensure!(!is_running(), Argument, "renderers and scenes cannot be used from on_validation");
    Ok(())
}

/// # Safety
/// The hook must stay callable with `user` for as long as the callback lives.
pub(super) unsafe fn listener(
    hook: unsafe extern "C" fn(*mut c_void, *const c_char),
    user: *mut c_void,
) -> ValidationCallback {
    let user = user.expose_provenance();
    Arc::new(move |message| {
        let message = CString::new(message).unwrap_or_default();
        let was_running = IS_RUNNING.replace(true);
        // SAFETY: vouched for by the caller.
        unsafe { hook(std::ptr::with_exposed_provenance_mut(user), message.as_ptr()) };
        IS_RUNNING.set(was_running);
    })
}

#[cfg(test)]
mod tests {
    use std::ptr::{null, null_mut};

    use super::super::renderer::*;
    use super::super::scene::*;
    use super::*;
    use crate::ffi::context::*;
    use crate::ffi::status::*;

    struct Handles(*mut meshlane_context, *mut meshlane_renderer, *mut meshlane_scene, [meshlane_status; 2]);

    unsafe extern "C" fn meddle(user: *mut c_void, _: *const c_char) {
        // SAFETY: the test passes its handles.
        unsafe {
            let Handles(context, renderer, scene, statuses) = &mut *user.cast::<Handles>();
            *statuses =
                [meshlane_renderer_wait(*context, *renderer), meshlane_scene_set_background(*context, *scene, null())];
            meshlane_renderer_destroy(*renderer);
            meshlane_scene_destroy(*scene);
        }
    }

    #[test]
    fn the_hook_can_neither_use_nor_destroy_a_renderer_or_a_scene() {
        let mut it = Handles(null_mut(), null_mut(), null_mut(), [MESHLANE_OK; 2]);
        // SAFETY: every pointer is valid.
        unsafe {
            meshlane_context_create(null(), &mut it.0);
            assert_eq!(meshlane_renderer_create(it.0, 1, 1, null(), &mut it.1), MESHLANE_OK);
            meshlane_scene_create(it.0, &mut it.2);
            listener(meddle, (&raw mut it).cast())("a warning");
            assert_eq!(it.3, [MESHLANE_ERROR_ARGUMENT; 2]);
            assert_eq!(meshlane_renderer_wait(it.0, it.1), MESHLANE_OK);
            assert_eq!(meshlane_scene_set_background(it.0, it.2, null()), MESHLANE_OK);
            meshlane_renderer_destroy(it.1);
            meshlane_scene_destroy(it.2);
            meshlane_context_destroy(it.0);
        }
    }
}
