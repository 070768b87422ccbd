#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    pomcheck::fuzz::lemma(bytes);
});
