#![no_main]

mod json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    pomcheck::fuzz::lemma_witness(bytes);
});
