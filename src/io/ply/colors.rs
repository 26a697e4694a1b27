//! PLY's colours, which are sRGB in a range that the file does not state.

use super::header::Type;
use crate::buffer::{Attribute, Format, Stream};
use crate::scene::Color;

/// Makes colours linear, from 0 to 1. `kinds` has each component's type.
pub(super) fn linearize(colors: &mut Attribute, kinds: &[Type]) {
    colors.write(|mut items| {
        let mut fulls = [1.0; 4];
        for (component, &kind) in kinds.iter().enumerate() {
            // Red, green and blue share a range where they share a type. Alpha has its own.
            let alike = (0..kinds.len()).filter(|&other| kinds[other] == kind && (other == 3) == (component == 3));
            let first = alike.clone().next().unwrap_or(component);
            fulls[component] =
                if first < component { fulls[first] } else { full_value(items.as_stream(), alike, kind) };
        }
        for item in 0..items.len() {
            let values = items.as_stream().item::<4>(item);
            let [red, green, blue, alpha] = [0, 1, 2, 3].map(|at| (values[at] / fulls[at]).clamp(0.0, 1.0));
            let [red, green, blue] = Color::srgb(red, green, blue).to_array();
            items.set_item(item, &[red, green, blue, alpha][..kinds.len()]);
        }
    });
}

/// What stands for full strength: 1, 255 or 65535.
fn full_value(items: Stream<'_>, components: impl Iterator<Item = usize> + Clone, kind: Type) -> f32 {
    let values = components.flat_map(|component| (0..items.len()).map(move |item| items.get(item, component)));
    let values = values.filter(|value| value.is_finite());
    let count_above = |limit: f32| values.clone().filter(|&value| value > limit).count();
    // Filters and exposure leave some floats above 1. That does not make the others dark.
    let is_scaled = || {
        count_above(1.0) > 0
            && (values.clone().all(|value| value.fract() == 0.0) || 2 * count_above(2.0) > count_above(0.0))
    };
    match kind {
        Type::Narrow(Format::U8 | Format::I8) => 255.0,
        Type::Narrow(Format::U16) => 65535.0,
        _ if kind.is_float() && !is_scaled() => 1.0,
        _ if count_above(if kind.is_float() { 512.0 } else { 255.0 }) > 0 => 65535.0,
        _ => 255.0,
    }
}
