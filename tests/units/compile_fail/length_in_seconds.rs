// Expected: mismatched types
use meshlane::units::*;

pub fn number() -> f32 {
    Length::new(1.0, METER).to(SECOND) // Mended: Length::new(1.0, METER).to(FOOT)
}
