//! Rebuilds when an entry is added to the embedded `theorems` folder.

fn main() {
    println!("cargo::rerun-if-changed=theorems");
}
