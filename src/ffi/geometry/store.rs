//! Geometries by id.

use super::handle::meshlane_geometry;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy};
use crate::ffi::status::meshlane_status;
use crate::geometry::Store;

/// Keeps geometries and gives them out by id. One thread at a time changes it.
#[derive(Default)]
pub struct meshlane_geometry_store(Store<meshlane_geometry>);

/// Makes an empty store.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_store_create(
    context: *mut meshlane_context,
    store: *mut *mut meshlane_geometry_store,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { guard(context, "meshlane_geometry_store_create", |_| create(store, "store", || Ok(Default::default()))) }
}

/// Frees a store. Handles on its geometries stay valid. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_store_destroy(store: *mut meshlane_geometry_store) {
    // SAFETY: the caller gives the handle up.
    unsafe { destroy(store) }
}

/// Keeps a geometry, without a copy, and reports its id: never 0, and never given twice by any store.
///
/// The caller's handle still names the same geometry, and must still be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_store_add(
    context: *mut meshlane_context,
    store: *mut meshlane_geometry_store,
    geometry: *const meshlane_geometry,
    id: *mut u64,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_geometry_store_add", |_| {
            let store = borrow_mut(store, "store")?;
            let geometry = borrow(geometry, "geometry")?;
            let id = borrow_mut(id, "id")?;
            *id = store.0.add(geometry.clone());
            Ok(())
        })
    }
}

/// Makes a new handle on a stored geometry, without a copy. Free it with `meshlane_geometry_destroy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_store_get(
    context: *mut meshlane_context,
    store: *const meshlane_geometry_store,
    id: u64,
    geometry: *mut *mut meshlane_geometry,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_geometry_store_get", |_| {
            create(geometry, "geometry", || borrow(store, "store")?.0.get(id).cloned())
        })
    }
}

/// Lets go of a geometry. Handles on it stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_store_remove(
    context: *mut meshlane_context,
    store: *mut meshlane_geometry_store,
    id: u64,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { guard(context, "meshlane_geometry_store_remove", |_| borrow_mut(store, "store")?.0.remove(id).map(drop)) }
}

/// The number of geometries in a store; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_geometry_store_count(store: *const meshlane_geometry_store) -> usize {
    // SAFETY: the caller vouches for the memory.
    unsafe { borrow(store, "store") }.map_or(0, |store| store.0.len())
}
