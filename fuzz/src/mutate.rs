//! Changing JSON value by value, since most changes to its bytes only break its syntax.

use std::hash::{DefaultHasher, Hasher};

use serde_json::{Value, json};

/// A libFuzzer mutator. One time in four, and for anything that is not JSON, it is libFuzzer's own.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut hasher = DefaultHasher::new();
    let mut below = |limit: usize| {
        hasher.write_u32(seed);
        hasher.finish() as usize % limit
    };
    let parsed = serde_json::from_slice::<Value>(&data[..size]).ok().filter(|_| below(4) > 0);
    let Some(mut document) = parsed else { return libfuzzer_sys::fuzzer_mutate(data, size, max_size) };
    let donor = pick(&mut document, &mut below).clone();
    let odd = json!([
        0,
        1,
        2,
        3,
        4,
        5,
        6,
        16,
        -1,
        0.5,
        255,
        65535,
        5120,
        5125,
        4294967296_u64,
        1e38,
        1e300,
        null,
        true,
        "",
        [],
        {}
    ]);
    let value = pick(&mut document, &mut below);
    match (below(5), &mut *value) {
        (0, Value::Array(items)) if !items.is_empty() => drop(items.remove(below(items.len()))),
        (1, Value::Array(items)) if !items.is_empty() => items.push(items[below(items.len())].clone()),
        (0 | 1, Value::Object(members)) if !members.is_empty() => {
            let key = members.keys().nth(below(members.len())).cloned().unwrap_or_default();
            members.remove(&key);
        }
        (2, _) => *value = donor,
        _ => *value = odd[below(odd.as_array().map_or(1, Vec::len))].clone(),
    }
    let text = document.to_string();
    if text.len() > max_size.min(data.len()) {
        return size;
    }
    data[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

/// Some value at or below `value`.
fn pick<'a>(value: &'a mut Value, below: &mut impl FnMut(usize) -> usize) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|members| members.len())).unwrap_or(0);
    if count == 0 || below(8) == 0 {
        return value;
    }
    let place = below(count);
    match value {
        Value::Array(items) => pick(&mut items[place], below),
        Value::Object(members) => pick(members.values_mut().nth(place).expect("it was counted"), below),
        leaf => leaf,
    }
}
