//! The README's bar chart.

use crate::table::Row;

const BAR_START: f64 = 270.0;
const BAR_ROOM: f64 = 400.0;
const ROW_HEIGHT: usize = 26;

pub fn svg(rows: &[Row<'_>]) -> String {
    let unit = BAR_ROOM / rows.iter().map(|row| row.mean_ratio(0)).fold(1.0, f64::max);
    let (bottom, parity) = (44 + rows.len() * ROW_HEIGHT, BAR_START + unit);
    let bars = rows.iter().enumerate().map(|(number, row)| {
        let (top, ratio) = (44 + number * ROW_HEIGHT, row.mean_ratio(0));
        let (kernel, peer, baseline, width) = (row.contest.kernel, row.contest.peer, top + 14, ratio * unit);
        format!(
            r##"<text x="12" y="{baseline}">{kernel}</text><text x="160" y="{baseline}" fill="#667">{peer}</text>
<rect x="{BAR_START}" y="{top}" width="{width:.0}" height="19" fill="#2f7fd1"/><text x="{:.0}" y="{baseline}">{ratio:.1}x</text>
"##,
            BAR_START + width + 6.0
        )
    });
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="730" height="{}" font-family="sans-serif" font-size="13" fill="#223">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-size="15" font-weight="bold">Times as fast as the peer, on one thread</text>
{}<path d="M{parity:.0} 38V{bottom}" stroke="#223" stroke-dasharray="3"/>
<text x="{parity:.0}" y="{}" text-anchor="middle" fill="#667">the peer</text>
</svg>
"##,
        bottom + 24,
        bars.collect::<String>(),
        bottom + 14
    )
}
