//! Which of a geometry's vertices are alike.

use std::collections::HashMap;

use super::Geometry;
use crate::buffer::arrays::{exhausted, push, repeated};
use crate::buffer::{Attribute, AttributeView, IndexSlice, Stream};
use crate::kernel::{self, WeldOptions, WeldRule};
use crate::{Context, Result};

/// Where an attribute belongs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Base,
    /// A morph target of finished values.
    Target,
    /// A morph target of offsets.
    Offsets,
}

/// How far apart an attribute's items may be, or `None` if it is not compared.
pub(super) type Tolerance<'a> = &'a dyn Fn(&str, &Attribute, Owner) -> Option<f64>;

impl Geometry {
    /// A number for each vertex, which those that are alike share, and how many numbers there are. With an index,
    /// they count in order of first use. `None` if nothing is compared.
    pub(super) fn numbered_alike(
        &self,
        context: &mut Context,
        rule: WeldRule,
        tolerance: Tolerance<'_>,
        index: Option<IndexSlice<'_>>,
    ) -> Result<Option<(Vec<u32>, usize)>> {
        let in_targets = if self.morph_relative { Owner::Offsets } else { Owner::Target };
        let sets = self.morph_targets.iter().map(|target| (&target.attributes, in_targets));
        let mut compared = Vec::new();
        let mut sparse = SparseClasses::default();
        for (set, owner) in [(&self.attributes, Owner::Base)].into_iter().chain(sets) {
            for (name, values) in set.iter().filter(|entry| !entry.1.is_instanced()) {
                match tolerance(name, values, owner) {
                    None => {}
                    Some(0.0) if values.as_sparse().is_some() && values.components() <= 4 => sparse.refine(values)?,
                    // A weld by distance searches by its first stream.
                    Some(reach) if (name, owner) == (super::POSITION, Owner::Base) => {
                        compared.insert(0, (values.try_view()?, reach));
                    }
                    Some(reach) => push(&mut compared, (values.try_view()?, reach))?,
                }
            }
        }
        let mut streams: Vec<_> = compared.iter().map(|entry| AttributeView::stream(&entry.0)).collect();
        let mut tolerances: Vec<_> = compared.iter().map(|entry| entry.1).collect();
        if !sparse.classes.is_empty() {
            streams.push(Stream::packed(&sparse.classes, 1)?);
            tolerances.push(0.0);
        }
        if streams.is_empty() {
            return Ok(None);
        }
        let options = WeldOptions::default().rule(rule).stream_tolerances(&tolerances);
        let options = index.map_or(options, |index| options.indices(index));
        let mut numbers = repeated(0, self.vertex_count())?;
        kernel::weld(context, &streams, &options, &mut numbers).map(|count| Some((numbers, count)))
    }

    /// A number that vertices share if they differ at most in their positions, normals and tangents.
    #[cfg(feature = "optimize")]
    pub(crate) fn numbered_apart_from_shape(&self, context: &mut Context) -> Result<Option<Vec<u32>>> {
        let compared = |name: &str, _: &Attribute, owner| {
            let is_shape =
                [super::NORMAL, super::TANGENT].contains(&name) || (name, owner) == (super::POSITION, Owner::Base);
            (!is_shape).then_some(0.0)
        };
        Ok(self.numbered_alike(context, WeldRule::Grid, &compared, None)?.map(|numbers| numbers.0))
    }
}

/// One number for each vertex that stands for all its sparse attributes, at a cost that follows what those hold.
#[derive(Default)]
struct SparseClasses {
    classes: Vec<u32>,
    last: u32,
}

impl SparseClasses {
    fn refine(&mut self, attribute: &Attribute) -> Result<()> {
        if self.classes.is_empty() {
            self.classes = repeated(0, attribute.len())?;
        }
        let mut refined = HashMap::new();
        attribute.for_each_nonzero(|vertex, values, place| {
            refined.try_reserve(1).map_err(|_| exhausted())?;
            let class = &mut self.classes[vertex as usize];
            // Adding zero makes -0 into 0.
            let bits = values.item::<4>(place).map(|value| (value + 0.0).to_bits());
            *class = *refined.entry((*class, bits)).or_insert_with(|| {
                self.last += 1;
                self.last
            });
            Ok(())
        })
    }
}

/// A number for each item, which equal items share, and how many numbers there are.
pub(crate) fn numbered(context: &mut Context, streams: &[Stream<'_>]) -> Result<(Vec<u32>, usize)> {
    let mut numbers = repeated(0, streams[0].len())?;
    kernel::weld(context, streams, &WeldOptions::default(), &mut numbers).map(|count| (numbers, count))
}

/// The first item that has each of `count` numbers.
pub(crate) fn firsts(numbers: &[u32], count: usize) -> Result<Vec<u32>> {
    let mut firsts = repeated(0, count)?;
    numbers.iter().enumerate().rev().for_each(|(item, &number)| firsts[number as usize] = item as u32);
    Ok(firsts)
}
