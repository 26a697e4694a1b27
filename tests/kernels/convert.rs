//! Vertex formats.

use meshlane::buffer::{Attribute, Format, Stream, StreamMut};
use meshlane::glam::{Vec3, Vec4};
use meshlane::kernel::{Encoding, convert_stream};
use meshlane::{Context, ErrorKind, Tier};

use super::layouts::{LAYOUTS, Laid};
use super::meshes::Random;

fn converted(tier: Tier, input: Stream<'_>, encoding: Encoding, components: usize, format: Format) -> Attribute {
    let mut output = Attribute::zeroed(input.len(), components, format).unwrap();
    let context = Context::new().with_max_tier(tier);
    output.edit(|output| convert_stream(&context, input, encoding, output)).unwrap();
    output
}

fn bits(attribute: &Attribute) -> Vec<u32> {
    let view = attribute.view();
    let components = attribute.components();
    (0..attribute.len() * components).map(|at| view.stream().bits(at / components, at % components)).collect()
}

#[test]
fn every_format_becomes_every_other_as_one_value_at_a_time_would() {
    let mut random = Random(1);
    let values: Vec<_> = (0..70 * 6).map(|at| random.signed() * [1.0, 300.0, 1e5][at % 7 % 3]).collect();
    for (&from, &to) in Format::ALL.iter().flat_map(|from| Format::ALL.iter().map(move |to| (from, to))) {
        let [mut input, mut expected] = [from, to].map(|format| Attribute::zeroed(70, 6, format).unwrap());
        input.copy_from(Stream::packed(&values, 6).unwrap()).unwrap();
        expected.copy_from(input.view().stream()).unwrap();
        for tier in Tier::available() {
            let ours = converted(tier, input.view().stream(), Encoding::Plain, 6, to);
            // A fraction passes through an f32, which can tip it over a half.
            let slack = u32::from(from.is_normalized() && from != to);
            assert!(
                bits(&ours).iter().zip(bits(&expected)).all(|(ours, expected)| ours.abs_diff(expected) <= slack),
                "{from:?} to {to:?}"
            );
        }
    }
}

#[test]
fn components_are_dropped_or_zeroed_and_large_integers_stay_exact() {
    let context = Context::new();
    let numbers = [16_777_217u32, 5];
    let mut wide = [9i32; 4];
    convert_stream(
        &context,
        Stream::packed(&numbers, 2).unwrap(),
        Encoding::Plain,
        StreamMut::packed(&mut wide[..3], 3).unwrap(),
    )
    .unwrap();
    assert_eq!(wide, [16_777_217, 5, 0, 9]);
    for layout in LAYOUTS {
        let input = Laid::new(layout, &[[1.0, 2.0, 3.0]; 70]);
        let mut output = Laid::<2>::blank(layout, 70);
        convert_stream(&context, input.stream(), Encoding::Plain, output.stream_mut()).unwrap();
        assert_eq!(output.items(), [[1.0, 2.0]; 70]);
    }
}

fn tangents() -> Vec<[f32; 4]> {
    let mut random = Random(2);
    let directions: Vec<_> =
        (0..300).map(|_| Vec3::new(random.signed(), random.signed(), random.signed()).normalize()).collect();
    let all = directions.into_iter().chain(Vec3::AXES).chain(Vec3::AXES.map(|axis| -axis));
    all.zip([1.0, -1.0].into_iter().cycle()).map(|(direction, w)| direction.extend(w).into()).collect()
}

#[test]
fn octahedral_directions_decode_to_within_their_formats_step() {
    let tangents = tangents();
    let input = Stream::packed(tangents.as_flattened(), 4).unwrap();
    for (format, error) in
        [(Format::F32, 1e-6), (Format::Snorm16, 8e-5), (Format::Unorm16, 8e-5), (Format::Snorm8, 0.02)]
    {
        let folded = converted(Tier::detect(), input, Encoding::Octahedral, 3, format).to_packed();
        for (stored, tangent) in folded.chunks(3).map(Vec3::from_slice).zip(&tangents) {
            let [u, v, w] = if format == Format::Unorm16 { stored * 2.0 - 1.0 } else { stored }.to_array();
            let z = 1.0 - u.abs() - v.abs();
            let [x, y] = [u, v].map(|value| value - (-z).max(0.0).copysign(value));
            assert!(
                Vec3::new(x, y, z).normalize().extend(w).distance(Vec4::from(*tangent)) < error,
                "{format:?}: {tangent:?}"
            );
        }
    }
    let lost = [0.0, 0.0, 0.0, f32::NAN, 1.0, -1.0];
    assert_eq!(
        converted(Tier::detect(), Stream::packed(&lost, 3).unwrap(), Encoding::Octahedral, 2, Format::F32).to_packed(),
        [0.0; 4]
    );
}

#[test]
fn ten_bit_directions_decode_as_a_gpu_decodes_them() {
    let tangents = tangents();
    let input = Stream::packed(tangents.as_flattened(), 4).unwrap();
    for (encoding, tier) in [Encoding::Snorm1010102, Encoding::Unorm1010102]
        .into_iter()
        .flat_map(|encoding| Tier::available().map(move |tier| (encoding, tier)))
    {
        for (word, tangent) in bits(&converted(tier, input, encoding, 1, Format::U32)).into_iter().zip(&tangents) {
            let decoded = [(0, 10), (10, 10), (20, 10), (30, 2)].map(|(shift, bits): (u32, u32)| match encoding {
                Encoding::Snorm1010102 => {
                    ((word << (32 - shift - bits)) as i32 >> (32 - bits)) as f32 / ((1 << (bits - 1)) - 1) as f32
                }
                _ => (word >> shift & ((1 << bits) - 1)) as f32 / ((1 << bits) - 1) as f32 * 2.0 - 1.0,
            });
            assert!(super::meshes::gap(&decoded, tangent) < 1e-3, "{encoding:?}: {decoded:?} for {tangent:?}");
        }
    }
    let mut floats = [0.0f32; 400];
    let refusal =
        convert_stream(&Context::new(), input, Encoding::Snorm1010102, StreamMut::packed(&mut floats, 1).unwrap());
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::Argument);
}
