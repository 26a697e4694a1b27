//! Conversions and arithmetic.

use std::f32::consts::{FRAC_PI_2, TAU};

use meshlane::units::*;

#[test]
fn a_quantity_is_the_size_of_an_f32() {
    assert_eq!([size_of::<Length>(), size_of::<AngularVelocity>(), size_of::<Scalar>()], [4; 3]);
}

#[test]
fn every_unit_has_its_factor() {
    let lengths = [METER, KILOMETER, CENTIMETER, MILLIMETER, YARD, FOOT, INCH, MILE];
    assert_eq!(
        lengths.map(|unit| Length::new(1.0, unit).value()),
        [1.0, 1e3, 0.01, 1e-3, 0.9144, 0.3048, 0.0254, 1609.344]
    );
    assert_eq!([SQUARE_METER, SQUARE_FOOT].map(|unit| Area::new(1.0, unit).value()), [1.0, 0.092_903_04]);
    assert_eq!([KILOGRAM, GRAM, POUND].map(|unit| Mass::new(1.0, unit).value()), [1.0, 1e-3, 0.453_592_36]);
    assert_eq!(
        [SECOND, MILLISECOND, MINUTE, HOUR].map(|unit| Duration::new(1.0, unit).value()),
        [1.0, 1e-3, 60.0, 3600.0]
    );
    assert_eq!([radians(1.0), degrees(90.0), Angle::new(1.0, TURN)].map(Angle::value), [1.0, FRAC_PI_2, TAU]);
    assert_eq!((meters(1.0).to(FOOT), FOOT.symbol()), (3.280_84, "ft"));
}

#[test]
fn exponents_add_subtract_and_halve() {
    let side = meters(3.0);
    let time = Duration::new(2.0, SECOND);
    let (area, volume, ratio): (Area, Volume, Scalar) = (side * side, side * side * side, side / meters(2.0));
    assert_eq!((area.sqrt(), volume.value(), ratio.value()), (side, 27.0, 1.5));
    assert_eq!(side / time, Velocity::new(1.5, METER_PER_SECOND));
    assert_eq!(side / time / time, Acceleration::new(0.75, METER_PER_SECOND_SQUARED));
    assert_eq!(radians(1.0) / time, AngularVelocity::from_value(0.5));
    assert_eq!((side / time / time).to_string(), "0.75 m s^-2");
}

#[test]
fn like_quantities_add_scale_and_compare() {
    assert_eq!((meters(1.0) + Length::new(1.0, FOOT)).to(METER), 1.3048);
    assert_eq!((meters(1.0) - meters(3.0)).abs(), -meters(1.0).scaled(-2.0));
    assert!(Length::new(1.0, YARD) < meters(1.0) && Length::new(1.0, MILE) >= Length::new(1.0, KILOMETER));
}
