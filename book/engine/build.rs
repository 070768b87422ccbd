//! How the module is linked. Its one stack is twice that of the library's threads, and its memory is at most 2 GiB.

fn main() {
    println!("cargo::rustc-link-arg=-zstack-size={}", 32 << 20);
    println!("cargo::rustc-link-arg=--max-memory={}", 2_u64 << 30);
    println!("cargo::rustc-link-arg=--compress-relocations");
}
