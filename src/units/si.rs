//! The named dimensions and their units.

use std::f64::consts::TAU;

use typenum::{N1, N2, P1, P2, P3, Z0};

use super::{Quantity, Unit};

/// A plain number, such as the ratio of two lengths.
pub type Scalar = Quantity<Z0, Z0, Z0, Z0>;
/// Metres.
pub type Length = Quantity<P1, Z0, Z0, Z0>;
/// Square metres.
pub type Area = Quantity<P2, Z0, Z0, Z0>;
/// Cubic metres.
pub type Volume = Quantity<P3, Z0, Z0, Z0>;
/// Kilograms.
pub type Mass = Quantity<Z0, P1, Z0, Z0>;
/// Seconds. It can be negative, unlike [`std::time::Duration`].
pub type Duration = Quantity<Z0, Z0, P1, Z0>;
/// Radians. It is a dimension of its own, so that a bare number of degrees does not compile.
pub type Angle = Quantity<Z0, Z0, Z0, P1>;
/// Metres per second.
pub type Velocity = Quantity<P1, Z0, N1, Z0>;
/// Metres per second squared.
pub type Acceleration = Quantity<P1, Z0, N2, Z0>;
/// Radians per second.
pub type AngularVelocity = Quantity<Z0, Z0, N1, P1>;

macro_rules! units {
    ($($name:ident: $quantity:ty = $factor:expr, $symbol:literal;)+) => {$(
        #[doc = concat!("The unit `", $symbol, "`.")]
        pub const $name: Unit<$quantity> = Unit::new($factor, $symbol);
    )+};
}

units! {
    METER: Length = 1.0, "m";
    KILOMETER: Length = 1000.0, "km";
    CENTIMETER: Length = 0.01, "cm";
    MILLIMETER: Length = 0.001, "mm";
    YARD: Length = 0.9144, "yd";
    FOOT: Length = 0.3048, "ft";
    INCH: Length = 0.0254, "in";
    MILE: Length = 1609.344, "mi";
    SQUARE_METER: Area = 1.0, "m²";
    SQUARE_FOOT: Area = 0.3048 * 0.3048, "ft²";
    KILOGRAM: Mass = 1.0, "kg";
    GRAM: Mass = 0.001, "g";
    POUND: Mass = 0.45359237, "lb";
    SECOND: Duration = 1.0, "s";
    MILLISECOND: Duration = 0.001, "ms";
    MINUTE: Duration = 60.0, "min";
    HOUR: Duration = 3600.0, "h";
    RADIAN: Angle = 1.0, "rad";
    DEGREE: Angle = TAU / 360.0, "deg";
    TURN: Angle = TAU, "turn";
    METER_PER_SECOND: Velocity = 1.0, "m/s";
    METER_PER_SECOND_SQUARED: Acceleration = 1.0, "m/s²";
}

/// Short for `Length::new(value, METER)`.
pub const fn meters(value: f32) -> Length {
    Length::new(value, METER)
}

/// Short for `Angle::new(value, DEGREE)`.
pub const fn degrees(value: f32) -> Angle {
    Angle::new(value, DEGREE)
}

/// Short for `Angle::new(value, RADIAN)`.
pub const fn radians(value: f32) -> Angle {
    Angle::new(value, RADIAN)
}
