//! Which accessors are written, and the buffer views that hold them.
//!
//! Only bytes that something reads go out. A view of the source stays if its accessors still fill it, and the others are
//! taken apart. An entry that a foreign extension may name keeps its number.

use std::borrow::Cow;
use std::collections::HashMap;

use super::draft::{Data, Draft, describe};
use super::items::{Items, Kind};
use super::views::{Body, View};
use crate::Result;
use crate::buffer::Format;
use crate::buffer::arrays::{check_room_at, collected, push, repeated, with_capacity};
use crate::io::gltf::accessor::{Decoder, Stored};
use crate::io::gltf::extensions::Named;
use crate::io::gltf::json::{Id, Size};
use crate::io::gltf::references::Role;
use crate::io::gltf::schema::{Accessor, BufferView, Root};
use crate::io::gltf::semantics::component_type;
use crate::io::gltf::source::{Source, mark};
use crate::model::budget::Budget;

pub(super) fn lay_out(draft: Draft<'_>) -> Result<(Root, Vec<View<'_>>)> {
    let joins = draft.is_packed();
    let decoder = draft.decoder();
    let Draft { mut root, source, data, files, was_used, .. } = draft;
    let named = Named::by(&root)?;
    let roles = roles(&mut root, &named, &was_used)?;

    let bodies = kept_views(source, &decoder, &root, &roles, &named, joins)?;
    let arrays: usize = data.iter().map(|data| data.arrays().count()).sum();
    let mut views = with_capacity(bodies.len() + files.len() + if joins { 0 } else { arrays })?;
    views.extend(root.buffer_views.take().into_iter().zip(bodies).map(|(described, body)| View { described, body }));
    views.extend(files.into_iter().map(|bytes| View { described: BufferView::default(), body: Body::Bytes(bytes) }));
    let held = source.views.iter().map(|bytes| bytes.len() as u64).sum();
    let mut placer = Placer { views, joined: joins.then(HashMap::new), budget: Budget::new(held, 8) };
    let mut data = data.into_iter();
    for (number, (accessor, role)) in root.accessors.iter_mut().zip(&roles).enumerate() {
        check_room_at(number)?;
        match (if number < was_used.len() { None } else { data.next() }, *role) {
            (Some(data), Some(_)) => placer.place_new(accessor, data)?,
            (None, Some(role)) => placer.place_old(accessor, &decoder, role)?,
            (_, None) => {}
        }
    }
    drop(data);

    let is_pinned = |number: usize| named.numbers.contains(&number.into());
    let mut filler = Accessor::default();
    describe(&mut filler, 1, 1, Format::U8);
    let fate = |number: usize, _: &Accessor| roles[number].map(|_| number < was_used.len() && is_pinned(number));
    let numbers = renumber(root.accessors.items(), fate, || filler.clone())?;
    root.visit_accessors(&mut |accessor, _| {
        *accessor = numbers.get(accessor.at()).copied().unwrap_or(Id(i32::MAX as u32))
    });

    let filler = || View { described: BufferView::default(), body: Body::Bytes(Cow::Borrowed(&[0; 4])) };
    let mut views = placer.views;
    let fate = |number: usize, view: &View<'_>| view.stays().then(|| number < source.views.len() && is_pinned(number));
    let numbers = renumber(&mut views, fate, filler)?;
    let references = root.accessors.iter_mut().flat_map(Accessor::views_mut);
    for view in references.chain(root.images.iter_mut().flat_map(|image| &mut image.buffer_view)) {
        *view = numbers.get(view.at()).copied().unwrap_or(*view);
    }
    Ok((root, views))
}

/// What each accessor is for, if it is to be written.
fn roles(root: &mut Root, named: &Named, was_used: &[bool]) -> Result<Vec<Option<Role>>> {
    let mut roles = repeated(None, root.accessors.len())?;
    for (number, &was_used) in was_used.iter().enumerate() {
        let is_named = named.accessors.contains(&number.into()) || !was_used && named.numbers.contains(&number.into());
        roles[number] = is_named.then_some(Role::Other);
    }
    root.visit_accessors(&mut |accessor, role| {
        roles
            .get_mut(accessor.at())
            .into_iter()
            .for_each(|known| *known = known.filter(|&it| it != Role::Other).or(Some(role)));
    });
    Ok(roles)
}

/// For each view of the source, what stays of it.
fn kept_views<'a>(
    source: &'a Source,
    decoder: &Decoder<'a>,
    root: &Root,
    roles: &[Option<Role>],
    named: &Named,
    joins: bool,
) -> Result<Vec<Body<'a>>> {
    let count = source.views.len();
    let mut was_used = repeated(false, count)?;
    let mut is_whole = collected((0..count).map(|view| named.views.contains(&view.into())))?;
    let mut arrays = repeated(Vec::<Stored<'a>>::new(), count)?;
    for (number, (accessor, role)) in source.root.accessors.iter().zip(roles).enumerate() {
        check_room_at(number)?;
        accessor.views().for_each(|view| mark(&mut was_used, view));
        match role.map(|_| decoder.arrays(accessor)) {
            Some(Ok(read)) => read
                .dense
                .into_iter()
                .chain(read.sparse.into_iter().flatten())
                .try_for_each(|it| push(&mut arrays[it.view.at()], it))?,
            // Its components are of a type that an extension adds.
            Some(Err(_)) if accessor.component_type.is_some_and(|code| code.0 > 5126) => {
                accessor.views().for_each(|view| mark(&mut is_whole, view))
            }
            _ => {}
        }
    }
    source.root.images.iter().filter_map(|image| image.buffer_view).for_each(|view| mark(&mut was_used, view));
    root.images.iter().filter_map(|image| image.buffer_view).for_each(|view| mark(&mut is_whole, view));
    collected(source.views.iter().zip(arrays).enumerate().map(|(view, (bytes, arrays))| {
        let is_foreign = !was_used[view] && named.numbers.contains(&view.into());
        let filled: usize = arrays
            .iter()
            .map(|array| array.count * array.item_bytes.next_multiple_of(if array.stride % 4 == 0 { 4 } else { 1 }))
            .sum();
        let has_gaps = filled + 4 * arrays.len() < bytes.len() - bytes.len() / 32;
        if !bytes.is_empty() && (is_whole[view] || is_foreign) {
            Body::Bytes(Cow::Borrowed(bytes))
        } else if joins || has_gaps || filled == 0 {
            Body::Gone
        } else {
            Body::Masked(bytes.len(), arrays)
        }
    }))
}

struct Placer<'a> {
    /// The source's, the images' and then the new ones.
    views: Vec<View<'a>>,
    /// The one view for each kind of array, if they are joined.
    joined: Option<HashMap<Kind, Id>>,
    /// The source's accessors can overlap, and are copied one by one.
    budget: Budget,
}

impl<'a> Placer<'a> {
    /// Returns the view and the offset in it.
    fn place(&mut self, items: Items<'a>) -> Result<(Option<Id>, Option<Size>)> {
        let kind = items.kind;
        let next = Id::from(self.views.len());
        let view = self.joined.as_mut().map_or(next, |joined| *joined.entry(kind).or_insert(next));
        if view == next {
            push(&mut self.views, View::of(kind))?;
        }
        let offset = self.views[view.at()].append(items)?;
        Ok((Some(view), (offset > 0).then_some(Size(offset))))
    }

    fn place_new(&mut self, accessor: &mut Accessor, data: Data<'a>) -> Result<()> {
        if let Some(items) = data.dense {
            (accessor.buffer_view, accessor.byte_offset) = self.place(items)?;
        }
        if let Some([places, values]) = data.sparse.map(|sparse| *sparse) {
            let sparse = accessor.sparse.insert(Default::default());
            sparse.count = Some(Size(places.count));
            sparse.indices.component_type = component_type(places.format);
            (sparse.indices.buffer_view, sparse.indices.byte_offset) = self.place(places)?;
            (sparse.values.buffer_view, sparse.values.byte_offset) = self.place(values)?;
        }
        Ok(())
    }

    fn place_old(&mut self, accessor: &mut Accessor, decoder: &Decoder<'a>, role: Role) -> Result<()> {
        let stays = |views: &[View<'_>], view: Id| views.get(view.at()).is_some_and(View::stays);
        let Ok(arrays) = decoder.arrays(accessor) else {
            // It was malformed, and its bytes are no one's.
            if !accessor.views().all(|view| view.at() < decoder.views.len() && stays(&self.views, view)) {
                (accessor.buffer_view, accessor.byte_offset, accessor.sparse) = Default::default();
            }
            return Ok(());
        };
        let mut moved = |stored: Stored<'a>, role, view: &mut Option<Id>, offset: &mut Option<Size>| -> Result<()> {
            if !stays(&self.views, stored.view) {
                self.budget.spend(stored.count, stored.item_bytes)?;
                (*view, *offset) =
                    if stored.count > 0 { self.place(Items::stored(stored, role))? } else { (None, None) };
            }
            Ok(())
        };
        arrays
            .dense
            .map_or(Ok(()), |dense| moved(dense, role, &mut accessor.buffer_view, &mut accessor.byte_offset))?;
        accessor.sparse.take_if(|sparse| sparse.count == Some(Size(0)));
        if let Some(([places, values], sparse)) = arrays.sparse.zip(accessor.sparse.as_deref_mut()) {
            moved(places, Role::Places, &mut sparse.indices.buffer_view, &mut sparse.indices.byte_offset)?;
            moved(values, Role::Other, &mut sparse.values.buffer_view, &mut sparse.values.byte_offset)?;
        }
        Ok(())
    }
}

/// Removes the entries for which `fate` gives none, and returns the new number of each old one. Those for which it gives
/// true keep theirs, and the others fill the gaps in order. If they are too few for that, `filler` makes more.
fn renumber<T>(
    entries: &mut Vec<T>,
    fate: impl Fn(usize, &T) -> Option<bool>,
    filler: impl Fn() -> T,
) -> Result<Vec<Id>> {
    let fates = collected(entries.iter().enumerate().map(|(number, entry)| fate(number, entry)))?;
    let mut free_places = (0..).filter(|&place| fates.get(place) != Some(&Some(true)));
    let numbers = collected(fates.iter().enumerate().map(|(number, fate)| match fate {
        Some(false) => Id::from(free_places.next().unwrap_or(number)),
        _ => Id::from(number),
    }))?;
    let mut count = 0;
    // No entry moves up, and each place that one moves to has been left by then.
    for number in (0..fates.len()).filter(|&number| fates[number].is_some()) {
        entries.swap(numbers[number].at(), number);
        count = count.max(numbers[number].at() + 1);
    }
    entries.truncate(count);
    free_places.take_while(|&place| place < count).for_each(|place| entries[place] = filler());
    Ok(numbers)
}
