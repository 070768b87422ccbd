#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.trim_ascii_start().starts_with(b"<") {
        pomcheck::fuzz::model(bytes);
    }
});
