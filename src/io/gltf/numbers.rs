//! The document's fractions, checked on the way in and short on the way out.

use glam::{DMat4, DVec3};
use serde_json::Number;

use super::schema::{Node, Numbers};
use crate::Result;
use crate::animation::Transform;
use crate::error::error;

/// A member that must be there.
pub(super) fn given<T>(member: Option<T>, key: &str) -> Result<T> {
    member.ok_or_else(|| error!(Parse, "{key:?} is missing"))
}

pub(super) fn real(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

/// Zero for what JSON cannot hold.
pub(super) fn number(value: f64) -> Number {
    Number::from_f64(value).unwrap_or_else(|| 0.into())
}

pub(super) fn numbers(values: impl IntoIterator<Item = f64>) -> Numbers {
    values.into_iter().map(number).collect()
}

/// The shortest number that reads as this f32.
pub(super) fn shortest(value: f32) -> Number {
    match value.fract() == 0.0 && value.abs() < 1e9 {
        true => (value as i64).into(),
        false => number(zmij::Buffer::new().format(value).parse().unwrap_or_default()),
    }
}

/// `N` numbers that an f32 can hold, if there are any.
pub(super) fn array<const N: usize>(numbers: &[Number], key: &str) -> Result<Option<[f64; N]>> {
    if numbers.is_empty() {
        return Ok(None);
    }
    let values = <&[Number; N]>::try_from(numbers).ok().map(|numbers| numbers.each_ref().map(real));
    let values = values.filter(|values| values.iter().all(|&value| (value as f32).is_finite()));
    values.map(Some).ok_or_else(|| {
        let shown: Vec<_> = numbers.iter().take(N + 1).map(real).collect();
        error!(Parse, "{key:?} is {shown:?}; it must be {N} numbers")
    })
}

pub(super) fn local_matrix(node: &Node) -> Result<DMat4> {
    let Some(mut columns) = array::<16>(&node.matrix, "matrix")? else {
        return Ok(local_transform(node)?.matrix());
    };
    [columns[3], columns[7], columns[11], columns[15]] = [0.0, 0.0, 0.0, 1.0];
    Ok(DMat4::from_cols_array(&columns))
}

pub(super) fn local_transform(node: &Node) -> Result<Transform> {
    if !node.matrix.is_empty() {
        return local_matrix(node).map(Transform::of);
    }
    let translation = array(&node.translation, "translation")?.map_or(DVec3::ZERO, DVec3::from);
    let scale = array(&node.scale, "scale")?.map_or(DVec3::ONE, DVec3::from);
    Ok(Transform::new(translation, array(&node.rotation, "rotation")?.unwrap_or_default().into(), scale))
}
