//! The main race, and its tables.

use crate::buffer::Layout;
use crate::contests::{Contest, Score, Subject};
use crate::host::Host;
use crate::meshes::TestMesh;
use crate::peers::optimized;
use crate::timing::memcpy_seconds;

type Reorder = fn(&TestMesh) -> TestMesh;

pub const ORDERS: [(&str, Reorder); 3] =
    [("own", TestMesh::clone), ("optimized", optimized), ("shuffled", TestMesh::shuffled)];
const LAYOUTS: [Layout; 2] = [Layout::Planar, Layout::Interleaved];

pub struct Row<'a> {
    pub contest: &'a Contest,
    /// For each order, a score for each mesh and layout.
    scores: [Vec<Score>; 3],
}

impl Row<'_> {
    /// The geometric mean of the ratios in one order.
    pub fn mean_ratio(&self, order: usize) -> f64 {
        let logarithms = self.scores[order].iter().map(|score| (score.seconds[1] / score.seconds[0]).ln());
        (logarithms.sum::<f64>() / self.scores[order].len() as f64).exp()
    }
}

pub fn race<'a>(contests: &[&'a Contest], meshes: &[TestMesh]) -> Vec<Row<'a>> {
    let mut rows: Vec<_> = contests.iter().map(|&contest| Row { contest, scores: Default::default() }).collect();
    for (order, (name, reorder)) in ORDERS.iter().enumerate() {
        for mesh in meshes {
            eprintln!("racing {} triangles in {name} order", mesh.indices.len() / 3);
            let subject = Subject::new(reorder(mesh));
            for row in &mut rows {
                row.scores[order].extend(LAYOUTS.map(|layout| (row.contest.run)(&Host::new(1), &subject, layout)));
            }
        }
    }
    rows
}

pub fn print_times(rows: &[Row<'_>], meshes: &[TestMesh]) {
    let columns: Vec<_> =
        meshes.iter().flat_map(|mesh| LAYOUTS.map(|layout| (mesh.indices.len() / 3, layout))).collect();
    let headings = columns.iter().map(|(triangles, layout)| format!(" {triangles} {layout:?} |").to_lowercase());
    println!("Nanoseconds a triangle, ours / the peer's, and the ratio:\n");
    println!("| Kernel | Peer | Order |{} Mean |", headings.collect::<String>());
    println!("| --- | --- | --- |{}", " ---: |".repeat(columns.len() + 1));
    for row in rows {
        for (order, scores) in row.scores.iter().enumerate() {
            let cells = scores.iter().zip(&columns).map(|(score, &(triangles, _))| {
                let [ours, theirs] = score.seconds.map(|seconds| seconds * 1e9 / triangles as f64);
                format!(" {ours:.2} / {theirs:.2} = {:.1}x |", theirs / ours)
            });
            let (Contest { kernel, peer, .. }, cells) = (row.contest, cells.collect::<String>());
            println!("| {kernel} | {peer} | {} |{cells} **{:.2}x** |", ORDERS[order].0, row.mean_ratio(order));
        }
    }
}

pub fn print_memory(rows: &[Row<'_>], largest: &TestMesh) {
    let triangles = (largest.indices.len() / 3) as f64;
    println!(
        "\nMemory, at {triangles} interleaved triangles. Scratch is bytes a triangle, in the order that takes most:\n"
    );
    println!("| Kernel | Our scratch | The peer's | Our ns a triangle | `memcpy` of input and output |");
    println!("| --- |{}", " ---: |".repeat(4));
    for row in rows {
        let scores = row.scores.each_ref().map(|scores| scores[scores.len() - 1]);
        let [ours, theirs] =
            [0, 1].map(|rival| scores.iter().map(|score| score.scratch[rival]).fold(0, usize::max) as f64 / triangles);
        let [time, copy] =
            [scores[0].seconds[0], memcpy_seconds(scores[0].touched)].map(|seconds| seconds * 1e9 / triangles);
        println!("| {} | {ours:.1} | {theirs:.1} | {time:.2} | {copy:.2} |", row.contest.kernel);
    }
}
