//! The callbacks of a planet, and the chunks that they are lent.

use std::collections::HashMap;
use std::ffi::c_void;

use glam::DVec3;

use crate::ffi::geometry::{lent_mesh, meshlane_geometry};
use crate::ffi::kernel::meshlane_mesh;
use crate::planet::{Chunk, ChunkId, PlanetHost};

/// A chunk that has been built. The planet owns it and all that it points to, until `chunk_released` returns.
#[repr(C)]
pub struct meshlane_chunk {
    pub struct_size: u32,
    /// 0 to 5 for +x, -x, +y, -y, +z and -z.
    pub side: u32,
    /// 0 for a whole side. Each level has twice as many chunks along a side.
    pub level: u32,
    /// Its place along u.
    pub column: u32,
    /// Its place along v.
    pub row: u32,
    /// 1 while it is to be drawn.
    pub visible: u32,
    /// Its side, level, column and row as one number. A chunk that is released and built again has the same key.
    pub key: u64,
    /// Its middle, from the planet's centre.
    pub center: [f64; 3],
    /// Where its positions are measured from: zero, or `center` if the planet has relative positions.
    pub origin: [f64; 3],
    /// Planar position, normal and uv. All of a planet's chunks point to one array of indices.
    pub mesh: *const meshlane_mesh,
    /// The same arrays, for a scene or an operation.
    pub geometry: *const meshlane_geometry,
    /// What `chunk_created` returned.
    pub user_data: *mut c_void,
}

/// What a planet asks of the program that shows it. Positions are three doubles, all in one world space.
///
/// Only `camera_position` is needed. Callbacks run on the calling thread, and must not throw or longjmp. They may use
/// the context. A call on the planet returns MESHLANE_ERROR_ARGUMENT, and destroying either waits for the update to end.
#[repr(C)]
pub struct meshlane_planet_host {
    pub struct_size: u32,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Asked once an update.
    pub camera_position: Option<unsafe extern "C" fn(user: *mut c_void, position: *mut f64)>,
    /// The planet's centre; by default the origin. Asked once an update.
    pub planet_position: Option<unsafe extern "C" fn(user: *mut c_void, position: *mut f64)>,
    /// Where a chunk's `center` is now, for a planet that turns. It is also asked of chunks that are not built.
    pub chunk_position:
        Option<unsafe extern "C" fn(user: *mut c_void, key: u64, center: *const f64, position: *mut f64)>,
    /// A chunk has been built, and is hidden so far. The result becomes its `user_data`.
    pub chunk_created: Option<unsafe extern "C" fn(user: *mut c_void, chunk: *const meshlane_chunk) -> *mut c_void>,
    /// `chunk->visible` has changed. What a chunk replaces is hidden first.
    pub visibility_changed: Option<unsafe extern "C" fn(user: *mut c_void, chunk: *const meshlane_chunk)>,
    /// The planet is letting go of a chunk: a hidden one, by its age or the budget, or any when the planet is destroyed.
    pub chunk_released: Option<unsafe extern "C" fn(user: *mut c_void, chunk: *const meshlane_chunk)>,
}

/// A chunk as C sees it, with what it points to.
struct Lent {
    chunk: meshlane_chunk,
    mesh: meshlane_mesh,
    geometry: meshlane_geometry,
}

pub(super) struct Callbacks {
    host: meshlane_planet_host,
    planet: DVec3,
    /// From `Box::into_raw`, as C keeps pointers into them.
    lent: HashMap<ChunkId, *mut Lent>,
}

impl Callbacks {
    /// # Safety
    /// The callbacks must be valid, with their `user`, for as long as this lives.
    pub(super) unsafe fn new(host: meshlane_planet_host) -> Self {
        Self { host, planet: DVec3::ZERO, lent: HashMap::new() }
    }

    pub(super) fn lent(&self, id: ChunkId) -> *const meshlane_chunk {
        // SAFETY: an entry lives until it is removed.
        unsafe { &raw const (*self.lent[&id]).chunk }
    }

    pub(super) fn release(&mut self, id: ChunkId) {
        let Some(lent) = self.lent.remove(&id) else { return };
        // SAFETY: the callback was vouched for, and the entry came from a box that nothing uses afterwards.
        unsafe {
            self.host.chunk_released.inspect(|released| released(self.host.user, &raw const (*lent).chunk));
            drop(Box::from_raw(lent));
        }
    }
}

/// A callback that writes nothing gives NaN, which the update refuses.
fn asked(write: impl FnOnce(*mut f64)) -> DVec3 {
    let mut position = [f64::NAN; 3];
    write(position.as_mut_ptr());
    position.into()
}

impl PlanetHost for Callbacks {
    fn camera_position(&mut self) -> DVec3 {
        // SAFETY: the callback was vouched for in `new`.
        self.host.camera_position.map_or(DVec3::NAN, |ask| asked(|position| unsafe { ask(self.host.user, position) }))
    }

    fn planet_position(&mut self) -> DVec3 {
        if let Some(ask) = self.host.planet_position {
            // SAFETY: the callback was vouched for in `new`.
            self.planet = asked(|position| unsafe { ask(self.host.user, position) });
        }
        self.planet
    }

    fn chunk_position(&mut self, id: ChunkId, center: DVec3) -> DVec3 {
        let Some(ask) = self.host.chunk_position else { return self.planet + center };
        // SAFETY: the callback was vouched for in `new`.
        asked(|position| unsafe { ask(self.host.user, id.key(), center.as_ref().as_ptr(), position) })
    }

    fn chunk_created(&mut self, Chunk { id, center, origin, geometry }: &Chunk) {
        let chunk = meshlane_chunk {
            struct_size: size_of::<meshlane_chunk>() as u32,
            side: id.side,
            level: id.level,
            column: id.column,
            row: id.row,
            visible: 0,
            key: id.key(),
            center: center.to_array(),
            origin: origin.to_array(),
            mesh: std::ptr::null(),
            geometry: std::ptr::null(),
            user_data: std::ptr::null_mut(),
        };
        let lent = Lent { chunk, mesh: lent_mesh(geometry), geometry: meshlane_geometry::new(geometry.clone()) };
        let lent = Box::into_raw(Box::new(lent));
        self.lent.insert(*id, lent);
        // SAFETY: the entry was just made, and the callback was vouched for in `new`.
        unsafe {
            ((*lent).chunk.mesh, (*lent).chunk.geometry) = (&raw const (*lent).mesh, &raw const (*lent).geometry);
            if let Some(created) = self.host.chunk_created {
                (*lent).chunk.user_data = created(self.host.user, &raw const (*lent).chunk);
            }
        }
    }

    fn visibility_changed(&mut self, chunk: &Chunk, visible: bool) {
        let lent = self.lent(chunk.id).cast_mut();
        // SAFETY: the entry is ours, and the callback was vouched for in `new`.
        unsafe {
            (*lent).visible = visible.into();
            self.host.visibility_changed.inspect(|changed| changed(self.host.user, lent));
        }
    }

    fn chunk_released(&mut self, chunk: &Chunk) {
        self.release(chunk.id);
    }
}
