// Expected: mismatched types
use meshlane::units::*;

pub fn total() -> Length {
    Length::new(1.0, METER) + Duration::new(1.0, SECOND) // Mended: Length::new(1.0, METER) + Length::new(1.0, FOOT)
}
