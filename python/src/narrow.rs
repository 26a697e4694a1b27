//! 64-bit arrays, as trimesh and libigl have them, checked and narrowed in one pass. NumPy takes several.

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arrays::{Floats, Output};

fn values<T: pyo3::buffer::Element>(buffer: &PyBuffer<T>) -> PyResult<&[T]> {
    match buffer.as_slice_ptr() {
        _ if buffer.dimensions() != 2 || !buffer.is_c_contiguous() => {
            Err(PyTypeError::new_err("a contiguous table is needed"))
        }
        // SAFETY: PyO3 checked the type and the alignment, and the buffer keeps the values alive.
        Some(values) if !values.is_empty() => Ok(unsafe { values.as_ref() }),
        _ => Ok(&[]),
    }
}

/// Converts each value, and says whether all were good. It does not stop early, so that the loop is vectorized.
fn convert_all<A: Copy, B>(from: &[A], to: &mut [B], convert: impl Fn(A) -> (B, bool)) -> bool {
    to.iter_mut().zip(from).fold(true, |all_good, (to, &from)| {
        let is_good;
        (*to, is_good) = convert(from);
        all_good & is_good
    })
}

/// `None` if any result is infinite.
#[pyfunction]
pub fn narrow_floats(py: Python<'_>, table: PyBuffer<f64>) -> PyResult<Option<Floats>> {
    let wide = values(&table)?;
    let mut narrow = Floats::new(py, table.shape())?;
    let fits = py.detach(|| convert_all(wide, narrow.values(), |value| (value as f32, !(value as f32).is_infinite())));
    Ok(fits.then_some(narrow))
}

/// `None` unless every index is at least 0 and below `limit`.
#[pyfunction]
pub fn narrow_indices(py: Python<'_>, table: PyBuffer<i64>, limit: u32) -> PyResult<Option<Output<u32>>> {
    let wide = values(&table)?;
    let mut narrow = Output::new(py, table.shape())?;
    let signs = py.detach(|| {
        // SSE2 cannot compare 64-bit integers, but it can gather their signs.
        narrow.values().iter_mut().zip(wide).fold(0, |signs, (narrow, &index)| {
            *narrow = index as u32;
            signs | index | (i64::from(limit) - 1).wrapping_sub(index)
        })
    });
    Ok((signs >= 0).then_some(narrow))
}

/// The weld's cell for each value: one word if all fit, and otherwise two.
#[pyfunction]
pub fn grid_cells(py: Python<'_>, table: PyBuffer<f64>, tolerance: f64) -> PyResult<Output<u32>> {
    const NARROW: f64 = i32::MAX as f64;
    const WHOLE: f64 = (1_u64 << 52) as f64;
    let values = values(&table)?;
    let shape = table.shape();
    let mut cells = Output::new(py, shape)?;
    let narrow_cell = |value: f64| {
        let scaled = value / tolerance + 0.5;
        let fits = scaled.abs() < NARROW;
        // SAFETY: the number is finite and in range. `as` would saturate, which is not vectorized.
        (unsafe { (if fits { scaled } else { 0.0 }).to_int_unchecked::<i32>() } as u32, fits)
    };
    if py.detach(|| convert_all(values, cells.values(), narrow_cell)) {
        return Ok(cells);
    }
    cells = Output::new(py, &[shape[0], shape[1] * 2])?;
    py.detach(|| {
        for (cell, value) in cells.values().as_chunks_mut::<2>().0.iter_mut().zip(values) {
            let scaled = value / tolerance + 0.5;
            *cell = bytemuck::cast(if scaled.abs() < WHOLE { scaled as i64 as f64 } else { scaled });
        }
    });
    Ok(cells)
}
