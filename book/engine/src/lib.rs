//! The library's `playground` module, behind the one function that `book/playground/engine.js` calls.

use pomcheck::playground::Engine;
use std::cell::RefCell;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Copies the request to this place.
    fn read(request: *mut u8);
    /// Takes a message in JSON.
    fn post(message: *const u8, length: usize);
    /// Takes the message of a panic, after which the module traps.
    fn panicked(message: *const u8, length: usize);
}

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::default();
}

/// Answers the request that the host holds, which has so many bytes.
#[unsafe(no_mangle)]
pub extern "C" fn answer(length: usize) {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.to_string();
        // SAFETY: the host reads only these bytes, and only during the call.
        unsafe { panicked(message.as_ptr(), message.len()) }
    }));
    let mut request = vec![0; length];
    // SAFETY: the host writes `length` bytes.
    unsafe { read(request.as_mut_ptr()) };
    // SAFETY: as for a panic.
    let post = |message: &str| unsafe { post(message.as_ptr(), message.len()) };
    ENGINE.with_borrow_mut(|engine| engine.answer(&String::from_utf8_lossy(&request), &post));
}
