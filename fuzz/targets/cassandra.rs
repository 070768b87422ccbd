#![no_main]

// A first line that is a comment makes any input a Cassandra file.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    pomcheck::fuzz::model(&[b"#\n", bytes].concat());
});
