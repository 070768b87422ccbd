//! Changes that keep a file JSON. Most changes of bytes do not, and then reach nothing but its parser.

use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

const VALUES: &str = r#"[0, 1, 2, 3, -1, 17, 1000, 18446744073709551615, "1/2", "1/3", "-1/2", "1e-9", "0.99999",
    "", "-", "0 0", "- 0", "0 1 0", "- 0 0 1", "cost", true, false, null, [], [[]], {}, {"0": 1}, {"1": 1}]"#;

/// The JSON pointer of every part.
fn places(value: &Value, own: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(i, x)| places(x, format!("{own}/{i}"), found)),
        Value::Object(members) => members.iter().for_each(|(key, x)| places(x, format!("{own}/{key}"), found)),
        _ => {}
    }
    found.push(own);
}

fn changed(bytes: &[u8], rng: &mut SmallRng) -> Option<Vec<u8>> {
    let (mut file, mut all): (Value, _) = (serde_json::from_slice(bytes).ok()?, Vec::new());
    places(&file, String::new(), &mut all);
    let other = match rng.random_bool(0.5) {
        true => file.pointer(all.choose(rng)?)?.clone(),
        false => serde_json::from_str::<Vec<Value>>(VALUES).ok()?.choose(rng)?.clone(),
    };
    match (file.pointer_mut(all.choose(rng)?)?, rng.random_range(0..6)) {
        (Value::Array(items), 0) => items.shuffle(rng),
        (Value::Array(items), 1) => drop(items.pop()),
        (Value::Array(items), 2) => items.push(items.choose(rng).cloned().unwrap_or(other)),
        (Value::Array(items), 3) => items.truncate(1),
        (part @ Value::Array(_), 4) => *part = part.get(0)?.clone(),
        (Value::Object(members), 0..3) => members.retain(|_, _| rng.random_bool(0.8)),
        (part, _) => *part = other,
    }
    serde_json::to_vec(&file).ok()
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let rng = &mut SmallRng::seed_from_u64(seed.into());
    match rng.random_bool(0.8).then(|| changed(&data[..size], rng)).flatten().filter(|new| new.len() <= most) {
        Some(new) => {
            data[..new.len()].copy_from_slice(&new);
            new.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});
