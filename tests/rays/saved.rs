//! Saved trees, read as docs/saved-trees.md specifies them.

use meshlane::glam::Vec3;
use meshlane::kernel::Bvh;
use meshlane::math::{BoundingSphere, Ray};
use meshlane::units::meters;
use meshlane::{Context, ErrorKind};

use crate::support::*;

const HEADER: usize = 64;

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/trees/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn size(bytes: &[u8], section: usize) -> usize {
    u64::from_le_bytes(bytes[24 + 8 * section..][..8].try_into().unwrap()) as usize
}

fn start(bytes: &[u8], section: usize) -> usize {
    HEADER + (0..section).map(|before| size(bytes, before)).sum::<usize>()
}

pub fn section(bytes: &[u8], section: usize) -> &[u8] {
    &bytes[start(bytes, section)..][..size(bytes, section)]
}

/// What a release with other nodes would read.
fn triangles_in(bytes: &[u8]) -> Vec<Triangle> {
    let records = section(bytes, 0).as_chunks::<4>().0.as_chunks::<10>().0;
    let mut triangles = vec![[Vec3::ZERO; 3]; records.len()];
    for record in records {
        let corner = |first: usize| Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(record[first + axis])));
        triangles[u32::from_le_bytes(record[9]) as usize] = [0, 3, 6].map(corner);
    }
    triangles
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// A file with these triangles, nodes and slices.
fn file(triangles: &[Triangle], nodes: &[[u8; 8]], slices: &[u8]) -> Vec<u8> {
    let mut bytes = b"\x89MLBVH\r\n\x01\0\0\0\0\0\0\0".to_vec();
    let counts = [triangles.len() * 3, triangles.len() * 40, nodes.len() * 8, slices.len(), 0, 0];
    bytes.extend(counts.iter().flat_map(|&count| (count as u64).to_le_bytes()));
    for (corners, number) in triangles.iter().zip(0u32..) {
        bytes.extend(corners.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
        bytes.extend(number.to_le_bytes());
    }
    with_checksum([&bytes[..], nodes.as_flattened(), slices].concat())
}

fn load(bytes: &[u8]) -> meshlane::Result<Bvh> {
    Bvh::load(&mut Context::new(), bytes)
}

fn hills() -> Vec<Triangle> {
    tiles(7, 0.25, |x, y| (x * y % 3) as f32 * 0.125)
}

/// Three slivers, in one, two and three slices.
fn sliced() -> Vec<u8> {
    let slices = [[0, 0, 1], [1, 0, 2], [2, 2, 3], [2, 0, 3], [1, 1, 2], [2, 1, 3]];
    let slices = slices.map(|[triangle, number, count]| [triangle, 0, 0, 0, number, count]);
    let nodes = [[3, 0, 0, 0, 0, 0, 0, 0], [1, 255, 1, 0, 0, 0, 0, 0], [1, 1, 2, 0, 0, 0, 0, 0]];
    file(&slivers(3, &mut Random(1)), &nodes, slices.as_flattened())
}

#[test]
fn a_loaded_tree_answers_saves_and_refits_as_the_built_one() {
    let context = &mut Context::new();
    for count in [0, 1, 9, 98] {
        let mut triangles = hills()[..count].to_vec();
        let bytes = tree(&triangles).to_bytes().unwrap();
        assert_eq!(triangles_in(&bytes), triangles);
        let unaligned = [&[0], &bytes[..]].concat();
        let mut bvh = load(&unaligned[1..]).unwrap();
        assert_eq!(bvh.to_bytes().unwrap(), bytes);
        let rays = rays_at(&hills(), 20, &mut Random(1));
        assert_answers_for(&bvh, &triangles, &rays);
        triangles.reverse();
        bvh.refit(context, &mesh(&triangles)).unwrap();
        assert_answers_for(&bvh, &triangles, &rays);
    }
}

#[test]
fn too_little_room_is_refused_with_nothing_written() {
    let bvh = tree(&hills());
    let mut bytes = vec![7; bvh.saved_len() + 1];
    assert_eq!(bvh.save(&mut bytes[2..]).unwrap_err().kind(), ErrorKind::Capacity);
    assert!(bytes.iter().all(|&byte| byte == 7));
    assert_eq!(bvh.save(&mut bytes).unwrap(), bytes.len() - 1);
    assert_eq!(bytes, [bvh.to_bytes().unwrap(), vec![7]].concat());
}

#[test]
fn files_of_version_1_open() {
    for (name, triangles) in [("hills-1.bvh", hills()), ("slices-1.bvh", slivers(3, &mut Random(1)))] {
        let bytes = fixture(name);
        let bvh = load(&bytes).unwrap();
        assert_eq!(triangles_in(&bytes), triangles);
        assert_answers_for(&bvh, &triangles, &rays_at(&triangles, 60, &mut Random(2)));
        assert_eq!(bvh.to_bytes().unwrap(), bytes);
    }
    assert_eq!(sliced(), fixture("slices-1.bvh"));
}

#[test]
fn each_cut_and_each_changed_byte_is_refused() {
    let bytes = sliced();
    for at in 0..bytes.len() {
        assert_eq!(load(&bytes[..at]).unwrap_err().kind(), ErrorKind::Parse, "cut at {at}");
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 8);
        let expected = if (9..12).contains(&at) { ErrorKind::Unsupported } else { ErrorKind::Parse };
        assert_eq!(load(&changed).unwrap_err().kind(), expected, "changed at {at}");
    }
    assert_eq!(load(&[&bytes[..], &[0]].concat()).unwrap_err().kind(), ErrorKind::Parse);
    let later = load(b"\x89MLBVH\r\n\x02\0\0\0 and what follows may be anything").unwrap_err();
    assert!(later.kind() == ErrorKind::Unsupported && later.to_string().contains("version 2"));
}

#[test]
fn the_deepest_tree_is_walked_and_a_deeper_one_refused() {
    // The first child is the nearest, so each level leaves seven waiting.
    let chain = |levels: usize| {
        let mut nodes = vec![[255, 1, 1, 1, 1, 1, 1, 1]; levels];
        nodes[levels - 1][0] = 1;
        let layer = |height: usize| tiles(1, 2.0, |_, _| height as f32)[0];
        file(&(0..levels * 7 + 1).map(layer).collect::<Vec<_>>(), &nodes, &[])
    };
    let bytes = chain(14);
    let bvh = load(&bytes).unwrap();
    assert_answers_for(&bvh, &triangles_in(&bytes), &[Ray::new(Vec3::new(1.0, 0.5, -1.0), Vec3::Z); 32]);
    assert_eq!(bvh.closest_point(Vec3::NEG_Z, meters(1e3)).unwrap().unwrap().triangle, 0);
    assert_eq!(bvh.triangles_in_sphere(&BoundingSphere { center: Vec3::ZERO, radius: 1e3 }, &mut []).unwrap(), 99);
    assert!(load(&chain(15)).unwrap_err().to_string().contains("too deep"));
}

/// Changes a few bytes or words of one section, or moves the border between two.
pub fn mutated(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    const WORDS: [u32; 8] = [0, 1, 255, u32::MAX, 0x7f80_0000, 0xff80_0000, 0x7f7f_ffff, 0x7fa0_0000];
    let mut changed = bytes.to_vec();
    let used: Vec<_> = (0..5).filter(|&section| size(bytes, section) > 0).collect();
    let chosen = used[random.below(used.len())];
    for _ in 0..1 + random.below(3) {
        let [at, other] = [(); 2].map(|()| start(bytes, chosen) + random.below(size(bytes, chosen)));
        let word = (at & !3).min(bytes.len() - 4);
        match random.below(12) {
            0 => changed[16 + random.below(48)] = random.below(256) as u8,
            1 => {
                let shift = [1, 6, 8, 40][random.below(4)].min(size(bytes, chosen));
                let next = (chosen + 1) % 5;
                for (section, size) in [(chosen, size(bytes, chosen) - shift), (next, size(bytes, next) + shift)] {
                    changed[24 + 8 * section..][..8].copy_from_slice(&(size as u64).to_le_bytes());
                }
            }
            2..5 => changed.swap(at, other),
            5..8 => changed[word..][..4].copy_from_slice(&WORDS[random.below(8)].to_le_bytes()),
            8..10 => changed[at] = random.below(10) as u8,
            _ => changed[at] ^= 1 << random.below(8),
        }
    }
    with_checksum(changed)
}

#[test]
fn whatever_loads_with_a_right_checksum_is_a_right_tree() {
    let mut random = Random(6);
    for bytes in [fixture("hills-1.bvh"), sliced()] {
        let rays = rays_at(&triangles_in(&bytes), 4, &mut random);
        let mut loaded = 0;
        for _ in 0..500 {
            let changed = mutated(&bytes, &mut random);
            match load(&changed) {
                Ok(bvh) => {
                    assert_answers_for(&bvh, &triangles_in(&changed), &rays);
                    let center = random.point();
                    let closest = bvh.closest_point(center, meters(9.0)).unwrap();
                    let near = bvh.triangles_in_sphere(&BoundingSphere { center, radius: 9.0 }, &mut []).unwrap();
                    assert_eq!(closest.is_some(), near > 0);
                    bvh.contains(center).unwrap();
                    loaded += 1;
                }
                Err(error) => assert_eq!(error.kind(), ErrorKind::Parse, "{error}"),
            }
        }
        assert!((50..450).contains(&loaded), "{loaded}");
    }
}
