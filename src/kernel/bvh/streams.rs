//! A batch's rays and hits, in the caller's layouts.

use glam::Vec3;

use super::options::{Hit, RayOptions, is_valid};
use crate::Result;
use crate::buffer::{Format, Layout, Stream, StreamMut};
use crate::context::SharedWrites;
use crate::error::ensure;
use crate::kernel::UNUSED;
use crate::kernel::access::{Sink, Source, check_input, check_output};
use crate::math::Ray;
use crate::simd::{Lanes, Quad, Vector};

/// A batch of rays. Distances count in lengths of each ray's direction.
#[derive(Clone, Copy, Debug)]
pub struct Rays<'a> {
    origin: Stream<'a>,
    direction: Stream<'a>,
    pub(crate) min_distance: Option<Stream<'a>>,
    pub(crate) max_distance: Option<Stream<'a>>,
    pub(crate) ignore: Option<Stream<'a>>,
}

impl<'a> Rays<'a> {
    /// Rays that all have the options' range.
    pub fn new(origin: Stream<'a>, direction: Stream<'a>) -> Self {
        Self { origin, direction, min_distance: None, max_distance: None, ignore: None }
    }

    /// Each ray's own least distance, in place of the options'.
    pub fn with_min_distance(self, min_distance: Stream<'a>) -> Self {
        Self { min_distance: Some(min_distance), ..self }
    }

    /// Each ray's own greatest distance, in place of the options'. Infinity is no limit.
    pub fn with_max_distance(self, max_distance: Stream<'a>) -> Self {
        Self { max_distance: Some(max_distance), ..self }
    }

    /// For each ray, an instance to pass through, such as the shooter, or [`UNUSED`]. A tree alone is instance 0.
    pub fn with_ignore(self, ignore: Stream<'a>) -> Self {
        Self { ignore: Some(ignore), ..self }
    }

    pub(crate) fn len(&self) -> usize {
        self.origin.len()
    }
}

/// Where a batch puts each ray's hit. What is `None` is not written.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RayHits<'a> {
    /// One component, best [`Format::U32`]. A miss is [`UNUSED`], or as near to it as the format comes.
    pub triangle: Option<StreamMut<'a>>,
    /// One component; zero for a miss.
    pub distance: Option<StreamMut<'a>>,
    /// Three components: the weights of the triangle's corners; zero for a miss.
    pub barycentric: Option<StreamMut<'a>>,
    /// One component, as `triangle`: the instance of a world. A tree alone is instance 0.
    pub instance: Option<StreamMut<'a>>,
    /// Three components: the point, in the rays' space; zero for a miss.
    pub position: Option<StreamMut<'a>>,
    /// Three components: the face's unit normal in that space, turned toward the ray's origin; zero for a miss.
    pub normal: Option<StreamMut<'a>>,
}

pub(in crate::kernel) struct RayReader<'a> {
    pub options: RayOptions,
    pub(super) origin: Source<'a, 3>,
    pub(super) direction: Source<'a, 3>,
    pub(super) min_distance: Option<Source<'a, 1>>,
    pub(super) max_distance: Option<Source<'a, 1>>,
    pub(super) ignore: Option<Stream<'a>>,
}

impl<'a> RayReader<'a> {
    pub fn new(rays: &Rays<'a>, options: &RayOptions) -> Result<Self> {
        let len = rays.len();
        options.check()?;
        rays.ignore.map_or(Ok(()), |ignore| check_input(&ignore, "ignore", len, 1))?;
        let limit = |stream: Option<_>, name| stream.map(|stream| Source::new(stream, name, len)).transpose();
        Ok(Self {
            options: *options,
            origin: Source::new(rays.origin, "origin", len)?,
            direction: Source::new(rays.direction, "direction", len)?,
            min_distance: limit(rays.min_distance, "min_distance")?,
            max_distance: limit(rays.max_distance, "max_distance")?,
            ignore: rays.ignore,
        })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.origin.len()
    }

    /// A ray with its own limits; none if it is not valid, and so a miss.
    #[inline(always)]
    pub fn ray(&self, number: usize) -> Option<(Ray, RayOptions)> {
        let ray = Ray::new(self.origin.item(number).into(), self.direction.item(number).into());
        let mut options = self.options;
        if let Some(limits) = &self.min_distance {
            [options.min_distance] = limits.item(number);
        }
        if let Some(limits) = &self.max_distance {
            [options.max_distance] = limits.item(number);
        }
        (is_valid(&ray) && options.min_distance >= 0.0 && options.max_distance >= 0.0).then_some((ray, options))
    }

    /// The instance that a ray passes through, or `UNUSED`.
    #[inline(always)]
    pub fn ignore(&self, number: usize) -> u32 {
        match &self.ignore {
            None => UNUSED,
            Some(ignore) if ignore.format() == Format::U32 => ignore.bits(number, 0),
            Some(ignore) => u32::try_from(ignore.get_f64(number, 0) as i64).unwrap_or(UNUSED),
        }
    }
}

/// An output of numbers below some count, or `UNUSED`.
struct Numbers(Layout);

impl Numbers {
    fn new(stream: StreamMut<'_>, name: &str, len: usize, count: usize) -> Result<Self> {
        check_output(&stream, name, len, 1)?;
        let format = stream.format();
        let is_kept = |number: usize| format.decode(format.encode(number as f64)) == number as f64;
        let fits = count == 0 || (is_kept(count - 1) && is_kept(count));
        ensure!(fits, Argument, "{name} is {format:?}, which cannot tell {count} numbers and a miss apart; use U32");
        Ok(Self(*stream.layout()))
    }

    #[inline(always)]
    fn set(&self, ray: usize, number: u32) {
        assert!(ray < self.0.len);
        let bits = if self.0.format == Format::U32 { number } else { self.0.format.encode(number.into()) };
        // SAFETY: the writer borrows the stream, which has the item.
        unsafe { self.0.write_bits(ray, 0, bits) };
    }
}

pub(in crate::kernel) struct HitWriter<'a> {
    triangle: Option<Numbers>,
    instance: Option<Numbers>,
    distance: Option<Sink<'a, 1>>,
    barycentric: Option<Sink<'a, 3>>,
    position: Option<Sink<'a, 3>>,
    normal: Option<Sink<'a, 3>>,
}

// SAFETY: it holds only the addresses and layouts of outputs.
unsafe impl SharedWrites for HitWriter<'_> {}

impl<'a> HitWriter<'a> {
    pub fn new(hits: RayHits<'a>, len: usize, triangle_count: usize, instance_count: usize) -> Result<Self> {
        let numbers = |stream: Option<_>, name, count| stream.map(|to| Numbers::new(to, name, len, count)).transpose();
        let vectors = |stream: Option<_>, name| stream.map(|to| Sink::new(to, name, len)).transpose();
        Ok(Self {
            triangle: numbers(hits.triangle, "hits.triangle", triangle_count)?,
            instance: numbers(hits.instance, "hits.instance", instance_count)?,
            distance: hits.distance.map(|to| Sink::new(to, "hits.distance", len)).transpose()?,
            barycentric: vectors(hits.barycentric, "hits.barycentric")?,
            position: vectors(hits.position, "hits.position")?,
            normal: vectors(hits.normal, "hits.normal")?,
        })
    }

    /// Whether positions or normals are asked for.
    #[inline(always)]
    pub fn wants_surface(&self) -> bool {
        self.position.is_some() || self.normal.is_some()
    }

    /// Writes a hit whose corners are in the rays' space.
    #[inline(always)]
    pub fn write<L: Lanes>(&self, ray: usize, instance: u32, hit: &Hit) {
        let [position, normal] = if self.wants_surface() { [hit.position(), hit.normal()] } else { [Vec3::ZERO; 2] };
        self.write_placed::<L>(ray, instance, hit, position, normal);
    }

    #[inline(always)]
    pub fn write_placed<L: Lanes>(&self, ray: usize, instance: u32, hit: &Hit, position: Vec3, normal: Vec3) {
        if let Some(to) = &self.triangle {
            to.set(ray, hit.triangle);
        }
        if let Some(to) = &self.instance {
            to.set(ray, instance);
        }
        if let Some(to) = &self.distance {
            to.set_item::<L>(ray, L::Quad::splat(hit.distance));
        }
        if let Some(to) = &self.barycentric {
            to.set_item::<L>(ray, L::Quad::new(hit.barycentric.extend(0.0).into()));
        }
        if let Some(to) = &self.position {
            to.set_item::<L>(ray, L::Quad::new(position.extend(0.0).into()));
        }
        if let Some(to) = &self.normal {
            to.set_item::<L>(ray, L::Quad::new(normal.extend(0.0).into()));
        }
    }

    /// Writes misses for `len` rays, which must be a multiple of the lanes.
    #[inline(always)]
    pub(super) fn miss_run<L: Lanes>(&self, first: usize, len: usize) {
        for to in [&self.triangle, &self.instance].into_iter().flatten() {
            (first..first + len).for_each(|ray| to.set(ray, UNUSED));
        }
        for part in 0..len / L::LANES {
            if let Some(to) = &self.distance {
                to.set_lanes(first + part * L::LANES, [L::zero()]);
            }
            for to in [&self.barycentric, &self.position, &self.normal].into_iter().flatten() {
                to.set_lanes(first + part * L::LANES, [L::zero(); 3]);
            }
        }
    }

    #[inline(always)]
    pub fn miss<L: Lanes>(&self, ray: usize) {
        self.write_placed::<L>(ray, UNUSED, &Hit::NONE, Vec3::ZERO, Vec3::ZERO);
    }
}
