//! Reading OBJ against tobj, and binary STL against stl_io.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use meshlane::builder::TorusKnot;
use meshlane::geometry::{Geometry, NORMAL, POSITION, UV};
use meshlane::io::Model;
use meshlane_race::best_seconds;

const RUNS: usize = 5;

/// As exporters write it: six decimals, and one list for each attribute.
fn write_obj(geometry: &Geometry, path: &Path, positions_only: bool) -> std::io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for (keyword, name) in [("v", POSITION), ("vt", UV), ("vn", NORMAL)].iter().take(if positions_only { 1 } else { 3 })
    {
        let attribute = geometry.attribute(name).expect("the builder sets it");
        for item in attribute.to_packed().chunks(attribute.components()) {
            writeln!(file, "{keyword}{}", item.iter().map(|value| format!(" {value:.6}")).collect::<String>())?;
        }
    }
    for [a, b, c] in geometry.triangles().map(|triangle| triangle.map(|vertex| vertex + 1)) {
        match positions_only {
            true => writeln!(file, "f {a} {b} {c}")?,
            false => writeln!(file, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?,
        }
    }
    file.flush()
}

fn read(path: &Path) -> Model {
    Model::read(path).expect("the file is sound")
}

/// One attribute at every corner, which does not depend on how a reader numbers its vertices.
fn corners(model: &Model, name: &str) -> Vec<f32> {
    let expanded = model.parts()[0].geometry().to_non_indexed().expect("it was read");
    expanded.attribute(name).map(|attribute| attribute.to_packed()).unwrap_or_default()
}

fn report(case: &str, path: &Path, peer: &str, peer_seconds: f64) {
    let ours = best_seconds(RUNS, || read(path));
    let megabytes = path.metadata().expect("it exists").len() as f64 / 1e6;
    let ratio = peer_seconds / ours;
    let ours = ours * 1e3;
    let theirs = peer_seconds * 1e3;
    println!("| {case} | {megabytes:.0} MB | {ours:.1} ms | {peer} | {theirs:.1} ms | {ratio:.2}x |");
}

fn race_obj(case: &str, path: &Path) {
    let options = tobj::LoadOptions { triangulate: true, single_index: true, ..Default::default() };
    let peer = |options: &_| tobj::load_obj(path, options).expect("the file is sound").0.swap_remove(0).mesh;
    let ours = read(path);
    let theirs = peer(&options);
    for (name, values, size) in
        [(POSITION, &theirs.positions, 3), (UV, &theirs.texcoords, 2), (NORMAL, &theirs.normals, 3)]
    {
        let items = theirs.indices.iter().filter_map(|&vertex| values.chunks(size).nth(vertex as usize));
        assert!(corners(&ours, name).iter().eq(items.flatten()), "the readers disagree on {name}");
    }
    // With positions alone, tobj's other mode does the same work, so it gets the faster of the two.
    let modes = [true, !theirs.normals.is_empty()].map(|single_index| tobj::LoadOptions { single_index, ..options });
    let seconds = modes.map(|options| best_seconds(RUNS, || peer(&options)));
    report(case, path, "tobj", seconds[0].min(seconds[1]));
}

fn race_stl(path: &Path) {
    // Its `read_stl` also welds, which is more work. This is the reader alone.
    let peer = || {
        let mut file = File::open(path).expect("it exists");
        let facets = stl_io::create_stl_reader(&mut file).expect("the file is sound");
        let mut triangles = Vec::with_capacity(facets.size_hint().0);
        triangles.extend(facets.map(|facet| facet.expect("the file is sound").vertices.map(|vertex| vertex.0)));
        triangles
    };
    assert!(corners(&read(path), POSITION) == peer().as_flattened().as_flattened(), "the readers disagree");
    report("binary STL", path, "stl_io", best_seconds(RUNS, peer));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let knot = TorusKnot::new().tubular_segments(2500).radial_segments(200).build()?;
    println!("{} triangles, one thread\n", knot.triangle_count());
    println!("| File | Size | meshlane | Peer | Its time | Ratio |\n| --- | --- | --- | --- | --- | --- |");
    let obj = folder.path().join("knot.obj");
    let stl = folder.path().join("knot.stl");
    for (case, positions_only) in [("OBJ, positions", true), ("OBJ, positions, uv, normals", false)] {
        write_obj(&knot, &obj, positions_only)?;
        race_obj(case, &obj);
    }
    Model::from(knot).write(&stl)?;
    race_stl(&stl);
    Ok(())
}
