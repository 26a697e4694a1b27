//! The main race, and its tables.

use meshlane::Tier;
use meshlane_race::host::Host;

use crate::buffer::Layout;
use crate::contests::Contest;
use crate::score::Score;
use crate::subjects::{Kind, Subject};

const LAYOUTS: [Layout; 2] = [Layout::Planar, Layout::Interleaved];

pub struct Row<'a> {
    pub contest: &'a Contest,
    pub tier: Tier,
    /// A score for each layout.
    scores: Vec<(&'a Subject, [Score; 2])>,
}

pub fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = ratios.fold((0.0, 0.0), |(sum, count), ratio| (sum + ratio.ln(), count + 1.0));
    (count > 0.0).then(|| (sum / count).exp())
}

impl Row<'_> {
    /// The geometric mean over one kind of mesh and both layouts.
    pub fn mean_ratio(&self, kind: Kind, native: bool) -> Option<f64> {
        let scores = self.scores.iter().filter(|(subject, _)| subject.kind == kind).flat_map(|(_, scores)| scores);
        geometric_mean(scores.filter_map(|score| Some(if native { score.native? } else { score.peer } / score.ours)))
    }
}

/// Races each contest on each tier, and prints every cell as it comes.
pub fn race<'a>(contests: &[&'a Contest], tiers: &[Tier], subjects: &'a [Subject]) -> Vec<Row<'a>> {
    println!("Our nanoseconds a triangle, and how many times as fast as the peer that is; planar, then interleaved:\n");
    println!("| Kernel | Tier |{}", subjects.iter().map(|subject| format!(" {} |", subject.name)).collect::<String>());
    println!("| --- | --- |{}", " ---: |".repeat(subjects.len()));
    let row = |contest: &'a Contest, tier: Tier| {
        print!("| {} | {tier} |", contest.kernel);
        let cell = |subject: &'a Subject| {
            let scores = LAYOUTS.map(|layout| (contest.run)(&Host::on_tier(tier, 1), subject, layout));
            let text = |score: Score| {
                format!("{:.2} {:.1}x", score.ours * 3e9 / subject.mesh.indices.len() as f64, score.peer / score.ours)
            };
            print!(" {} |", scores.map(text).join(", "));
            (subject, scores)
        };
        let scores = subjects.iter().map(cell).collect();
        println!();
        Row { contest, tier, scores }
    };
    contests.iter().flat_map(|&contest| tiers.iter().map(move |&tier| row(contest, tier))).collect()
}

pub fn print_means(rows: &[Row<'_>]) {
    println!("\nGeometric means of those ratios:\n");
    println!("| Kernel | Peer | Tier | Files | Files, peer `-march=native` | Rings | 1,000 triangles | 100 |");
    println!("| --- | --- | --- |{}", " ---: |".repeat(5));
    let columns =
        [(Kind::Real, false), (Kind::Real, true), (Kind::Ring, false), (Kind::Thousand, false), (Kind::Hundred, false)];
    for row in rows {
        let cells = columns
            .map(|(kind, native)| row.mean_ratio(kind, native).map_or(String::new(), |ratio| format!("{ratio:.2}x")));
        println!("| {} | {} | {} | {} |", row.contest.kernel, row.contest.peer, row.tier, cells.join(" | "));
    }
}
