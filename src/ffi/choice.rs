//! Enums, which C passes as integers.

use crate::Result;
use crate::error::error;

/// The entry of `choices` that a constant of the family `prefix` names.
pub(super) fn choice<T: Copy>(choices: &[T], value: u32, name: &str, prefix: &str) -> Result<T> {
    let chosen = choices.get(value as usize).copied();
    chosen.ok_or_else(|| error!(Argument, "{name} is {value}, which is no MESHLANE_{prefix}_ value"))
}
