//! The README's bar chart.

use meshlane::Tier;

use crate::subjects::Kind;
use crate::table::Row;

const BAR_START: f64 = 340.0;
const BAR_ROOM: f64 = 380.0;
const ROW_HEIGHT: usize = 24;
const TOP: usize = 62;

/// Ratios past this are cut off, so that the others can be read.
const LONGEST: f64 = 8.0;

/// Every kernel on one tier, over the meshes of one kind, which `meshes` names.
pub fn svg(rows: &[Row<'_>], tier: Tier, kind: Kind, meshes: &str) -> String {
    let rows: Vec<_> = rows
        .iter()
        .filter(|row| row.tier == tier)
        .filter_map(|row| Some((row.contest, row.mean_ratio(kind, false)?)))
        .collect();
    let unit = BAR_ROOM / LONGEST;
    let bottom = TOP + rows.len() * ROW_HEIGHT;
    let bars = rows.iter().enumerate().map(|(number, &(contest, ratio))| {
        let top = TOP + number * ROW_HEIGHT;
        let width = ratio.min(LONGEST) * unit;
        let kernel = contest.kernel;
        let peer = contest.peer;
        let baseline = top + 14;
        let color = if ratio < 1.0 { "#c8553d" } else { "#2f7fd1" };
        format!(
            r##"<text x="12" y="{baseline}">{kernel}</text><text x="230" y="{baseline}" fill="#667">{peer}</text>
<rect x="{BAR_START}" y="{top}" width="{width:.0}" height="18" fill="{color}"/><text x="{:.0}" y="{baseline}">{ratio:.1}x</text>
"##,
            BAR_START + width.max(unit) + 6.0
        )
    });
    let parity = BAR_START + unit;
    let meshes = meshes.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{}" font-family="sans-serif" font-size="13" fill="#223">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-size="15" font-weight="bold">Times as fast as the peer, on one thread of the {tier} tier</text>
<text x="12" y="44" fill="#667">Geometric mean over {meshes}, planar and interleaved</text>
{}<path d="M{parity:.0} {}V{bottom}" stroke="#223" stroke-dasharray="3"/>
<text x="{parity:.0}" y="{}" text-anchor="middle" fill="#667">the peer</text>
</svg>
"##,
        bottom + 24,
        bars.collect::<String>(),
        TOP - 6,
        bottom + 14
    )
}
