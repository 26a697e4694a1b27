//! Each operation of each tier against the scalar one.

use super::*;

const VALUES: [f32; MAX_LANES] = [
    0.0,
    -0.0,
    1.0,
    -2.5,
    0.1,
    3e38,
    -1e-42,
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    214748.36,
    214748.38,
    -214748.38,
    0.00025,
    -0.00014,
    7.0,
];

#[inline(always)]
fn operations<L: Lanes>(a: L, b: L) -> [L; 16] {
    let computed = [a + b, a - b, a * b, a / b, a.sqrt()];
    let [sum, difference, product, quotient, root] = each(|at| computed[at].with_one_nan());
    let hashed = a.multiply_bits(0x9e37_79b1) ^ a.high_half_bits();
    let key = a.truncated_bits(1e4, 0.5);
    let less = a.less(b);
    let equal = a.equal(b);
    let same = a.equal_bits(b);
    [
        sum,
        difference,
        product,
        quotient,
        root,
        hashed,
        key,
        less,
        equal,
        same,
        a & b,
        a | b,
        a.min(b),
        a.max(b),
        a.abs(),
        a.negated(),
    ]
}

#[inline(always)]
fn lanes_match_scalar<L: Lanes>(left: &[f32], right: &[f32]) {
    let results = operations(L::load(left), L::load(right));
    let mut bytes = [0; MAX_LANES];
    L::load(&each::<u32, MAX_LANES>(|lane| 127 - lane as u32)).store_low_bytes(&mut bytes);
    assert_eq!(bytes, each(|lane| if lane < L::LANES { 127 - lane as u8 } else { 0 }));
    for (operation, result) in results.into_iter().enumerate() {
        let mut bits = [0u32; MAX_LANES];
        result.store(&mut bits);
        for lane in 0..L::LANES {
            let expected = operations(Scalar(left[lane]), Scalar(right[lane]))[operation].bits();
            assert_eq!(bits[lane], expected, "operation {operation} of {} and {}", left[lane], right[lane]);
        }
    }
    let less = (0..L::LANES).map(|lane| u32::from(left[lane] < right[lane]) << lane).sum::<u32>();
    assert_eq!(L::load(left).less(L::load(right)).bitmask(), less);
}

#[test]
fn every_operation_matches_scalar() {
    let twice = [VALUES, VALUES].concat();
    for tier in Tier::available() {
        for (left, right) in (0..MAX_LANES * MAX_LANES).map(|pair| (pair / MAX_LANES, pair % MAX_LANES)) {
            with_lanes!(tier, L => lanes_match_scalar::<L>(&twice[left..], &twice[right..]));
        }
    }
}

#[inline(always)]
fn items_keep_their_lanes<L: Lanes>() {
    let item = |lane: usize| each(|component| (lane * 4 + component) as f32);
    let components = L::from_items(|lane| L::Quad::new(item(lane)));
    for (component, lanes) in components.into_iter().enumerate() {
        let mut values = [0.0f32; MAX_LANES];
        lanes.store(&mut values);
        assert!((0..L::LANES).all(|lane| values[lane] == item(lane)[component]));
    }
    let mut seen = Vec::new();
    L::to_items(components, |lane, quad| seen.push((lane, quad.to_array())));
    assert_eq!(seen, (0..L::LANES).map(|lane| (lane, item(lane))).collect::<Vec<_>>());

    let pair = L::Pair::load(&[item(0), item(1)]);
    let mut own = [[0.0f32; 4]; 2];
    let mut other = [[0.0f32; 4]; 2];
    pair.own_w().store(&mut own);
    pair.other_w().store(&mut other);
    assert_eq!((own, other), ([[3.0; 4], [7.0; 4]], [[7.0; 4], [3.0; 4]]));
}

#[test]
fn transposes_keep_each_item_in_its_lane() {
    for tier in Tier::available() {
        with_lanes!(tier, L => items_keep_their_lanes::<L>());
    }
}
