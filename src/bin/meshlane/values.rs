//! Numbers, lengths and angles as they are typed on the command line.

use meshlane::units::*;

/// A finite number.
pub fn number(text: &str) -> Result<f64, String> {
    let parsed = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    parsed.ok_or_else(|| format!("{text:?} is not a finite number"))
}

/// The value in canonical units, if `text` is a number and then one of `units`.
fn with_unit<Q>(text: &str, units: &[Unit<Q>]) -> Option<f64> {
    let text = text.trim().to_ascii_lowercase();
    units.iter().find_map(|unit| Some(number(text.strip_suffix(unit.symbol())?).ok()? * unit.factor()))
}

/// `2`, `2m` or `30cm`, in metres. An f64, for worlds far from the origin.
pub fn length_in_meters(text: &str) -> Result<f64, String> {
    let units = [METER, KILOMETER, CENTIMETER, MILLIMETER, YARD, FOOT, INCH, MILE];
    let parsed = number(text).ok().or_else(|| with_unit(text, &units));
    parsed.ok_or_else(|| format!("{text:?} is not a length, such as 2, 2m or 30cm"))
}

/// `2`, `2m` or `30cm`.
pub fn length(text: &str) -> Result<Length, String> {
    length_in_meters(text).map(|value| meters(value as f32))
}

/// `90deg` or `1.5rad`. Only zero, which is the same in both, can go without its unit.
pub fn angle(text: &str) -> Result<Angle, String> {
    let parsed = with_unit(text, &[DEGREE, RADIAN, TURN]).or(number(text).ok().filter(|&value| value == 0.0));
    let value = parsed.ok_or_else(|| format!("{text:?} is not an angle with its unit, such as 90deg or 1.5rad"))?;
    Ok(radians(value as f32))
}

/// `0.4s` or `400ms`. Only zero can go without its unit.
pub fn time(text: &str) -> Result<Duration, String> {
    let parsed = with_unit(text, &[SECOND, MILLISECOND]).or(number(text).ok().filter(|&value| value == 0.0));
    let value = parsed.filter(|&value| value >= 0.0);
    value
        .map(|value| Duration::from_value(value as f32))
        .ok_or_else(|| format!("{text:?} is not a time, such as 0.4s or 400ms"))
}

/// `X,Y,Z`, each read by `parse`.
pub fn triple<T>(text: &str, parse: fn(&str) -> Result<T, String>) -> Result<[T; 3], String> {
    let values = text.split(',').map(parse).collect::<Result<Vec<T>, String>>()?;
    values.try_into().map_err(|_| format!("{text:?} is not three values with commas between them"))
}
