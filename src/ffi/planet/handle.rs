//! Making and updating a planet.

use std::cell::{Cell, RefCell, RefMut};

use super::host::{Callbacks, meshlane_chunk, meshlane_planet_host};
use super::options::meshlane_planet_options;
use crate::error::{ensure, error};
use crate::ffi::context::{guard, guard_callbacks, meshlane_context};
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy, read_sized, slice_mut, write_sized};
use crate::ffi::status::meshlane_status;
use crate::planet::Planet;
use crate::{Context, Result};

/// A sphere of chunks whose detail follows a camera. It uses the system allocator. One thread at a time uses it.
pub struct meshlane_planet {
    /// Borrowed while callbacks run.
    hosted: RefCell<Hosted>,
    destroyed_in_update: Cell<bool>,
}

struct Hosted {
    planet: Planet,
    callbacks: Callbacks,
}

unsafe fn hosted<'a>(planet: *const meshlane_planet) -> Result<RefMut<'a, Hosted>> {
    // SAFETY: the caller vouches for the memory.
    let cell = &unsafe { borrow(planet, "planet") }?.hosted;
    cell.try_borrow_mut().map_err(|_| error!(Argument, "the planet is being updated; its callbacks cannot use it"))
}

/// What an update did. Set `struct_size`; the call fills the rest.
#[repr(C)]
pub struct meshlane_planet_report {
    pub struct_size: u32,
    /// 1 if the cap on building left work for the next update.
    pub pending: u32,
    /// The chunks that are visible now.
    pub visible: usize,
    /// The chunks that this update built.
    pub built: usize,
    /// The chunks that this update released.
    pub released: usize,
}

/// Checks the options, then builds and shows the six sides, telling the host. It keeps a copy of `*host`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_planet_create(
    context: *mut meshlane_context,
    options: *const meshlane_planet_options,
    host: *const meshlane_planet_host,
    planet: *mut *mut meshlane_planet,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory and the callbacks.
    unsafe {
        guard_callbacks(context, "meshlane_planet_create", |tier| {
            create(planet, "planet", || {
                let options = meshlane_planet_options::read(options)?;
                let host = read_sized(host, "host")?;
                ensure!(host.camera_position.is_some(), Argument, "host.camera_position is NULL");
                let mut callbacks = Callbacks::new(host);
                let planet = Planet::new(&Context::new().with_max_tier(tier), options, &mut callbacks)?;
                Ok(meshlane_planet {
                    hosted: RefCell::new(Hosted { planet, callbacks }),
                    destroyed_in_update: false.into(),
                })
            })
        })
    }
}

/// Calls `chunk_released` for every chunk that is left, and frees the planet. NULL is ignored.
/// From one of its callbacks, it takes effect when the update returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_planet_destroy(planet: *mut meshlane_planet) {
    // SAFETY: the caller gives the handle up.
    unsafe {
        let Some(handle) = planet.as_ref() else { return };
        let Ok(mut hosted) = handle.hosted.try_borrow_mut() else { return handle.destroyed_in_update.set(true) };
        let Hosted { planet: chunks, callbacks } = &mut *hosted;
        chunks.chunks().for_each(|chunk| callbacks.release(chunk.id));
        drop(hosted);
        destroy(planet);
    }
}

/// Splits, merges and culls chunks for where the camera is now. `report` may be NULL.
///
/// An update that changes nothing allocates nothing. A position that is not finite, or a view of more than 2^18 chunks
/// or 2^26 vertices, is an error that leaves everything shown as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_planet_update(
    context: *mut meshlane_context,
    planet: *mut meshlane_planet,
    report: *mut meshlane_planet_report,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard_callbacks(context, "meshlane_planet_update", |_| {
            let outcome = {
                let Hosted { planet, callbacks } = &mut *hosted(planet)?;
                planet.update(callbacks)
            };
            if (*planet).destroyed_in_update.get() {
                meshlane_planet_destroy(planet);
            }
            let crate::planet::UpdateReport { visible, built, released, pending } = outcome?;
            let filled = meshlane_planet_report { struct_size: 0, pending: pending.into(), visible, built, released };
            if report.is_null() { Ok(()) } else { write_sized(report, &filled, "report") }
        })
    }
}

/// Lists the chunks to draw. `count` gets their number, also on MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_planet_get_visible_chunks(
    context: *mut meshlane_context,
    planet: *const meshlane_planet,
    chunks: *mut *const meshlane_chunk,
    capacity: usize,
    count: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_planet_get_visible_chunks", |_| {
            let Hosted { planet, callbacks } = &*hosted(planet)?;
            let visible = planet.visible_chunks().count();
            *borrow_mut(count, "count")? = visible;
            ensure!(capacity >= visible, Capacity, "capacity is {capacity}, but {visible} chunks are visible");
            for (place, chunk) in slice_mut(chunks, visible, "chunks")?.iter_mut().zip(planet.visible_chunks()) {
                *place = callbacks.lent(chunk.id);
            }
            Ok(())
        })
    }
}
