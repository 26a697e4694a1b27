//! NumPy arrays as streams, through the buffer protocol.

use std::marker::PhantomData;

use meshlane::buffer::{Element, Format, IndexSlice, Stream, StreamMut};
use meshlane::kernel::Mesh;
use meshlane::{Error, ErrorKind, Result};
use pyo3::buffer::{ElementType, PyUntypedBuffer};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyTuple};

use crate::call::raise;

/// A table of numbers, which stays where it is until this is dropped.
pub struct Table {
    stream: Stream<'static>,
    _buffer: PyUntypedBuffer,
}

impl Table {
    pub fn stream(&self) -> Stream<'_> {
        self.stream
    }
}

impl FromPyObject<'_, '_> for Table {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let buffer = PyUntypedBuffer::get(&object)?;
        let (Some(format), &[len, components], &[stride, spacing], None) =
            (format_of(&buffer), buffer.shape(), buffer.strides(), buffer.suboffsets())
        else {
            return Err(PyTypeError::new_err("a table needs two axes, and numbers of at most 32 bits"));
        };
        // The stride of an axis that is never stepped along can be anything.
        let spacing = if components > 1 { spacing } else { format.size().cast_signed() };
        let stride = if len > 1 { stride.max(0).cast_unsigned() } else { format.size() * components };
        // SAFETY: the buffer describes these items and keeps them alive. The manual forbids writing during a call.
        let stream =
            unsafe { Stream::from_raw_parts(buffer.buf_ptr().cast(), [len, components], stride, spacing, format) };
        Ok(Self { stream: stream.map_err(raise)?, _buffer: buffer })
    }
}

fn format_of(buffer: &PyUntypedBuffer) -> Option<Format> {
    Some(match ElementType::from_format(buffer.format()) {
        ElementType::Float { bytes: 4 } => Format::F32,
        ElementType::Float { bytes: 2 } => Format::F16,
        ElementType::UnsignedInteger { bytes: 1 } => Format::U8,
        ElementType::UnsignedInteger { bytes: 2 } => Format::U16,
        ElementType::UnsignedInteger { bytes: 4 } => Format::U32,
        ElementType::SignedInteger { bytes: 1 } => Format::I8,
        ElementType::SignedInteger { bytes: 2 } => Format::I16,
        ElementType::SignedInteger { bytes: 4 } => Format::I32,
        _ => return None,
    })
}

/// Aligned values that lie end to end, whatever the array's shape.
pub struct Packed<T>(PyUntypedBuffer, PhantomData<T>);

impl<T: Element> Packed<T> {
    fn new(buffer: PyUntypedBuffer) -> PyResult<Self> {
        let aligned = buffer.len_bytes() == 0 || buffer.buf_ptr().cast::<T>().is_aligned();
        if format_of(&buffer) == Some(T::FORMAT) && buffer.is_c_contiguous() && aligned {
            Ok(Self(buffer, PhantomData))
        } else {
            Err(PyTypeError::new_err(format!("an aligned, contiguous array of {:?} is needed", T::FORMAT)))
        }
    }

    pub fn values(&self) -> &[T] {
        match self.0.item_count() {
            0 => &[],
            // SAFETY: `new` checked the layout, and the buffer keeps the values alive.
            len => unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), len) },
        }
    }
}

impl<T: Element> FromPyObject<'_, '_> for Packed<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Self::new(PyUntypedBuffer::get(&object)?)
    }
}

pub enum Triangles {
    Narrow(Packed<u16>),
    Wide(Packed<u32>),
}

impl Triangles {
    pub fn indices(&self) -> IndexSlice<'_> {
        match self {
            Self::Narrow(indices) => indices.values().into(),
            Self::Wide(indices) => indices.values().into(),
        }
    }
}

impl FromPyObject<'_, '_> for Triangles {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let buffer = PyUntypedBuffer::get(&object)?;
        if buffer.item_size() == 2 {
            Packed::new(buffer).map(Self::Narrow)
        } else {
            Packed::new(buffer).map(Self::Wide)
        }
    }
}

/// Positions, triangles, normals, texture coordinates, and an origin that only the Python half needs.
#[derive(FromPyObject)]
pub struct MeshArrays(Table, Option<Triangles>, Option<Table>, Option<Table>, #[allow(dead_code)] Py<PyAny>);

impl MeshArrays {
    pub fn mesh(&self) -> Mesh<'_> {
        let Self(positions, triangles, normals, uvs, _) = self;
        let mesh = Mesh::new(positions.stream());
        let mesh = triangles.as_ref().map_or(mesh, |triangles| mesh.with_indices(triangles.indices()));
        let mesh = normals.as_ref().map_or(mesh, |normals| mesh.with_normal(normals.stream()));
        uvs.as_ref().map_or(mesh, |uvs| mesh.with_uv(uvs.stream()))
    }

    pub fn has_normals(&self) -> bool {
        self.2.is_some()
    }

    pub fn has_uvs(&self) -> bool {
        self.3.is_some()
    }
}

/// A list that reports exhausted memory.
pub fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(items.len())
        .map_err(|_| Error::new(ErrorKind::OutOfMemory, "there is not enough memory"))?;
    list.extend(items);
    Ok(list)
}

/// `PyBytes::new` would panic when memory ran out.
pub fn bytes_of<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}

/// A new NumPy array that Python has not seen yet.
pub struct Output<T> {
    array: Py<PyAny>,
    packed: Packed<T>,
    components: usize,
}

impl<T: Element> Output<T> {
    /// An array of `f32`, `u32`, `i32` or `u8`. Its last axis, if it has several, is the components.
    pub fn new(py: Python<'_>, shape: &[usize]) -> PyResult<Self> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let dtype = match T::FORMAT {
            Format::F32 => "f4",
            Format::U32 => "u4",
            Format::I32 => "i4",
            _ => "u1",
        };
        let array = EMPTY.import(py, "numpy", "empty")?.call1((PyTuple::new(py, shape)?, dtype))?;
        let components = *shape[1..].last().unwrap_or(&1);
        Ok(Self { packed: array.extract()?, array: array.unbind(), components })
    }

    pub fn when(wanted: bool, py: Python<'_>, shape: &[usize]) -> PyResult<Option<Self>> {
        wanted.then(|| Self::new(py, shape)).transpose()
    }

    pub fn values(&mut self) -> &mut [T] {
        match self.packed.0.item_count() {
            0 => &mut [],
            // SAFETY: the layout was checked, and nothing else refers to the array.
            len => unsafe { std::slice::from_raw_parts_mut(self.packed.0.buf_ptr().cast(), len) },
        }
    }

    pub fn stream(&mut self) -> Result<StreamMut<'_>> {
        let components = self.components;
        StreamMut::packed(self.values(), components)
    }
}

pub type Floats = Output<f32>;

/// Python gets these as `int32`, in which the kernels' `UNUSED` is -1.
pub type Numbers = Output<i32>;

impl Numbers {
    pub fn of(py: Python<'_>, shape: &[usize], numbers: impl IntoIterator<Item = u32>) -> PyResult<Self> {
        let mut array = Self::new(py, shape)?;
        array.unsigned().iter_mut().zip(numbers).for_each(|(to, from)| *to = from);
        Ok(array)
    }

    pub fn unsigned(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(self.values())
    }

    pub fn unsigned_stream(&mut self) -> Result<StreamMut<'_>> {
        self.stream()?.with_format(Format::U32)
    }
}

pub fn optional_stream(output: &mut Option<Floats>) -> Result<Option<StreamMut<'_>>> {
    output.as_mut().map(Output::stream).transpose()
}

impl<'py, T> IntoPyObject<'py> for Output<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = std::convert::Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Bound<'py, PyAny>, Self::Error> {
        Ok(self.array.into_bound(py))
    }
}
