// Expected: error[E0
use meshlane::units::*;

pub fn number() -> f32 {
    Volume::from_value(8.0).sqrt().value() // Mended: Area::from_value(4.0).sqrt().value()
}
