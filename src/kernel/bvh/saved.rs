//! A tree as bytes. docs/saved-trees.md is the specification.
//!
//! The bytes hold triangles and the tree's shape, but no box and no address. Loading fits the boxes again, so whatever
//! passes the checks here is a right tree over the triangles that it holds.

use bytemuck::Zeroable;

use super::fit::{Corners, fit};
use super::handle::Bvh;
use super::slices::{MAX_SLICES, SLICES_A_TRIANGLE, Slice};
use super::tree::{MAX_DEPTH, Tree, WIDTH, WideNode, leaf_len};
use crate::buffer::MAX_ITEMS;
use crate::context::{Array, Scratch};
use crate::error::{ensure, error};
use crate::kernel::skinned::{Skin, Vertices};
use crate::simd::{Quad, each};
use crate::{Context, Error, Result};

const MAGIC: [u8; 8] = *b"\x89MLBVH\r\n";
const VERSION: u32 = 1;

/// The magic number, the version and the checksum, which covers the rest.
const PREFACE: usize = 16;

/// Triangles, nodes, slices, vertices and skin.
const SECTIONS: usize = 5;

/// The preface, then the vertex count and each section's size.
const HEADER: usize = PREFACE + 8 * (1 + SECTIONS);

/// Nine coordinates, and the triangle's number.
type SavedTriangle = [[u8; 4]; 10];

/// The triangle's number, then the slice's number and the count.
type SavedSlice = [u8; 6];

/// A node has a byte for each child: this, the triangles of a leaf, or zero.
const INNER: u8 = 255;

impl Tree {
    fn section_sizes(&self) -> [usize; SECTIONS] {
        [
            self.triangle_count * size_of::<SavedTriangle>(),
            self.node_count() * WIDTH,
            self.slices.len() * size_of::<SavedSlice>(),
            self.vertices.as_ref().map_or(0, Vertices::saved_len),
            self.skin.as_ref().map_or(0, Skin::saved_len),
        ]
    }

    fn write_sections(&self, [triangles, nodes, slices, vertices, skin]: [&mut [u8]; SECTIONS]) {
        let mut triangles = bytemuck::cast_slice_mut::<_, SavedTriangle>(triangles).iter_mut();
        for leaf in self.whole_leaves() {
            for ((lane, number), saved) in leaf.triangles.iter().enumerate().zip(&mut triangles) {
                let corners = leaf.triangle(lane);
                *saved = each(|at| if at < 9 { corners[at / 3][at % 3].to_le_bytes() } else { number.to_le_bytes() });
            }
        }
        for (node, saved) in self.nodes.iter().zip(nodes.as_chunks_mut::<WIDTH>().0) {
            *saved = each(|lane| match leaf_len(node.tags[lane]) {
                0 if node.children[lane] != 0 => INNER,
                len => len as u8,
            });
        }
        let numbers = &self.order[self.triangle_count..];
        for ((slice, number), saved) in self.slices.iter().zip(numbers).zip(slices.as_chunks_mut().0) {
            let [a, b, c, d] = number.to_le_bytes();
            *saved = [a, b, c, d, slice.number, slice.count];
        }
        self.vertices.iter().for_each(|own| own.save(vertices));
        self.skin.iter().for_each(|own| own.save(skin));
    }
}

impl Bvh {
    /// How many bytes [`save`](Self::save) writes.
    pub fn saved_len(&self) -> usize {
        HEADER + self.tree().section_sizes().iter().sum::<usize>()
    }

    /// Writes the tree, with the same bytes on every platform, and returns how many they are.
    pub fn save(&self, bytes: &mut [u8]) -> Result<usize> {
        let len = self.saved_len();
        let room = bytes.len();
        ensure!(len <= room, Capacity, "the tree takes {len} bytes, but capacity is {room}");
        let (preface, content) = bytes[..len].split_at_mut(PREFACE);
        let (counts, mut rest) = content.split_at_mut(HEADER - PREFACE);
        let sizes = self.tree().section_sizes();
        for (to, count) in counts.as_chunks_mut().0.iter_mut().zip([self.tree().vertex_count].into_iter().chain(sizes))
        {
            *to = (count as u64).to_le_bytes();
        }
        self.tree().write_sections(sizes.map(|size| rest.split_off_mut(..size).unwrap_or_default()));
        preface[..8].copy_from_slice(&MAGIC);
        preface[8..12].copy_from_slice(&VERSION.to_le_bytes());
        preface[12..].copy_from_slice(&crc32fast::hash(content).to_le_bytes());
        Ok(len)
    }

    /// What [`save`](Self::save) writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let no_room = |()| Error::new(crate::ErrorKind::OutOfMemory, "there is no memory for the tree's bytes");
        let mut bytes = bytemuck::try_zeroed_vec(self.saved_len()).map_err(no_room)?;
        self.save(&mut bytes)?;
        Ok(bytes)
    }

    /// Reads a tree that this or an earlier release saved, into memory from the context's allocator.
    ///
    /// Bytes that are cut short or damaged are a [`Parse`](crate::ErrorKind::Parse) error, and those of a later version
    /// of the format [`Unsupported`](crate::ErrorKind::Unsupported).
    pub fn load(context: &mut Context, bytes: &[u8]) -> Result<Self> {
        let (vertex_count, [triangles, nodes, slices, vertices, skin]) = sections(bytes)?;
        let saved = Saved { triangles: records(triangles)?, nodes: records(nodes)?, slices: records(slices)? };
        let mut tree = saved.load(context, vertex_count)?;
        if !vertices.is_empty() {
            tree.vertices = Some(Vertices::load(context.allocator(), [tree.triangle_count, vertex_count], vertices)?);
        }
        if !skin.is_empty() {
            check(slices.is_empty(), "it has both slices and a skin")?;
            tree.skin = Some(tree.with_shape(|shape| Skin::load(context, shape, skin))?);
        }
        Self::of(context, tree)
    }
}

fn check(holds: bool, fault: &str) -> Result<()> {
    ensure!(holds, Parse, "the saved tree is damaged: {fault}");
    Ok(())
}

fn records<T: bytemuck::Pod>(section: &[u8]) -> Result<&[T]> {
    bytemuck::try_cast_slice(section)
        .map_err(|_| error!(Parse, "the saved tree is damaged: a section ends in a record"))
}

/// Checks the header and the checksum, and gives the vertex count and the sections.
fn sections(bytes: &[u8]) -> Result<(usize, [&[u8]; SECTIONS])> {
    let len = bytes.len();
    ensure!(bytes.starts_with(&MAGIC[..len.min(8)]), Parse, "the bytes do not begin as a saved tree does");
    ensure!(len >= PREFACE, Parse, "the saved tree is cut short: it has {len} bytes");
    let [version, checksum] = [8, 12].map(|at| u32::from_le_bytes(each(|byte| bytes[at + byte])));
    ensure!(
        version <= VERSION,
        Unsupported,
        "the saved tree has version {version}; this release reads up to {VERSION}"
    );
    check(version > 0, "its version is 0")?;
    ensure!(len >= HEADER, Parse, "the saved tree is cut short: it has {len} bytes");
    let [vertex_count, sizes @ ..] =
        each::<_, { 1 + SECTIONS }>(|field| u64::from_le_bytes(each(|byte| bytes[PREFACE + 8 * field + byte])));
    let stated = sizes.into_iter().fold(HEADER as u64, u64::saturating_add);
    ensure!(stated <= len as u64, Parse, "the saved tree is cut short or damaged: it has {len} of its {stated} bytes");
    ensure!(stated == len as u64, Parse, "the saved tree has {stated} bytes by its header, but {len} were given");
    check(crc32fast::hash(&bytes[PREFACE..]) == checksum, "its checksum is wrong")?;
    check(vertex_count <= MAX_ITEMS as u64, "it has too many vertices")?;
    let mut rest = &bytes[HEADER..];
    Ok((vertex_count as usize, sizes.map(|size| rest.split_off(..size as usize).unwrap_or_default())))
}

struct Saved<'a> {
    triangles: &'a [SavedTriangle],
    nodes: &'a [[u8; WIDTH]],
    slices: &'a [SavedSlice],
}

impl Saved<'_> {
    fn load(&self, context: &mut Context, vertex_count: usize) -> Result<Tree> {
        let triangle_count = self.triangles.len();
        check(triangle_count <= MAX_ITEMS / 3, "it has too many triangles")?;
        check(self.slices.len() <= triangle_count * SLICES_A_TRIANGLE, "it has too many slices")?;
        let slot_count = triangle_count + self.slices.len();
        let leaf_count = self.nodes.as_flattened().iter().filter(|&&child| child != 0 && child != INNER).count();
        check(leaf_count <= slot_count, "it has too many leaves")?;
        check(self.nodes.len() <= leaf_count.clamp(1, u32::MAX as usize / WIDTH), "it has too many nodes")?;
        let allocator = context.allocator();
        let mut workspace = context.workspace();
        let mut tree = Tree::zeroed(allocator, workspace.tier, self.nodes.len(), leaf_count, slot_count)?;
        tree.vertex_count = vertex_count;
        tree.triangle_count = triangle_count;
        tree.slices = Array::zeroed(allocator, self.slices.len())?;
        self.read_shape(&mut tree)?;
        self.read_order(&mut workspace.scratch, &mut tree.order[..triangle_count])?;
        let sources = self.read_slices(&mut workspace.scratch, &mut tree)?;
        fit(&workspace, &mut tree, &SavedCorners { triangles: self.triangles, sources });
        Ok(tree)
    }

    fn read_shape(&self, tree: &mut Tree) -> Result<()> {
        let mut reader = ShapeReader { saved: self.nodes, tree, nodes: 0, leaves: 0, slots: 0 };
        reader.read_node(0, MAX_DEPTH)?;
        check(reader.slots == self.triangles.len(), "its leaves do not hold each triangle")?;
        reader.tree.whole_node_count = reader.nodes;
        reader.tree.whole_leaf_count = reader.leaves;
        if !self.slices.is_empty() {
            reader.read_node(0, MAX_DEPTH)?;
        }
        check(reader.slots == reader.tree.order.len(), "its leaves do not hold each slice")?;
        check(reader.nodes == self.nodes.len(), "a node has no parent")
    }

    fn read_order(&self, scratch: &mut Scratch<'_>, order: &mut [u32]) -> Result<()> {
        let seen = scratch.take::<u8>(order.len())?;
        seen.fill(0);
        for (number, saved) in order.iter_mut().zip(self.triangles) {
            *number = u32::from_le_bytes(saved[9]);
            if let Some(seen) = seen.get_mut(*number as usize) {
                *seen = 1;
            }
        }
        check(!seen.contains(&0), "a triangle's number is missing")
    }

    /// Gives the place of each slice's triangle among the saved ones.
    fn read_slices<'a>(&self, scratch: &mut Scratch<'a>, tree: &mut Tree) -> Result<&'a [u32]> {
        #[derive(Clone, Copy, bytemuck::Pod, Zeroable)]
        #[repr(C)]
        struct Tally {
            place: u32,
            count: u32,
            seen: u32,
        }
        if self.slices.is_empty() {
            return Ok(&[]);
        }
        let (whole, sliced) = tree.order.split_at_mut(self.triangles.len());
        let tallies = scratch.take::<Tally>(whole.len())?;
        whole
            .iter()
            .zip(0..)
            .for_each(|(&number, place)| tallies[number as usize] = Tally { place, count: 0, seen: 0 });
        let sources = scratch.take::<u32>(sliced.len())?;
        for (at, &[a, b, c, d, number, count]) in self.slices.iter().enumerate() {
            sliced[at] = u32::from_le_bytes([a, b, c, d]);
            let is_valid = (sliced[at] as usize) < tallies.len() && number < count && count <= MAX_SLICES;
            check(is_valid, "a slice is out of range")?;
            let tally = &mut tallies[sliced[at] as usize];
            check(tally.count == 0 || tally.count == u32::from(count), "a triangle's slices disagree")?;
            *tally = Tally { count: count.into(), seen: tally.seen | 1 << number, ..*tally };
            sources[at] = tally.place;
            tree.slices[at] = Slice { number, count };
        }
        check(
            tallies.iter().all(|tally| tally.count > 0 && tally.seen.count_ones() == tally.count),
            "a slice is missing",
        )?;
        Ok(sources)
    }
}

/// Numbers the nodes, the leaves and their triangles as it meets them.
struct ShapeReader<'a> {
    saved: &'a [[u8; WIDTH]],
    tree: &'a mut Tree,
    nodes: usize,
    leaves: usize,
    slots: usize,
}

impl ShapeReader<'_> {
    fn read_node(&mut self, place: usize, levels: usize) -> Result<u32> {
        let number = self.nodes;
        check(number < self.saved.len(), "a node is missing")?;
        check(levels > 0, "it is too deep")?;
        let children = &self.saved[number];
        let count = children.iter().take_while(|&&child| child != 0).count();
        check(children[count..].iter().all(|&child| child == 0), "a node has a gap")?;
        check(count > 1 || levels == MAX_DEPTH, "a node has too few children")?;
        self.nodes += 1;
        self.tree.nodes[number] = WideNode::EMPTY;
        self.tree.node_places[number] = place as u32;
        for (lane, &child) in children[..count].iter().enumerate() {
            let place = number * WIDTH + lane;
            if child == INNER {
                let inner = self.read_node(place, levels - 1)?;
                self.tree.nodes[number].set_child(lane, inner, 0);
            } else {
                check(usize::from(child) <= WIDTH, "a leaf has too many triangles")?;
                self.tree.nodes[number].set_child(lane, self.slots as u32, child.into());
                self.tree.leaf_places[self.leaves] = place as u32;
                self.leaves += 1;
                self.slots = self.slots.saturating_add(child.into());
            }
        }
        Ok(number as u32)
    }
}

struct SavedCorners<'a> {
    triangles: &'a [SavedTriangle],
    sources: &'a [u32],
}

impl Corners for SavedCorners<'_> {
    #[inline(always)]
    fn of<Q: Quad>(&self, slot: usize, _: u32) -> [Q; 3] {
        let saved = match self.triangles.get(slot) {
            Some(saved) => saved,
            None => &self.triangles[self.sources[slot - self.triangles.len()] as usize],
        };
        each(
            #[inline(always)]
            |corner| match cfg!(target_endian = "little") {
                true => Q::load(&saved[corner * 3..]),
                false => Q::new(each(|axis| f32::from_le_bytes(saved[corner * 3 + axis]))),
            },
        )
    }
}
