//! Ctrl-C. The first ends every budget, so the command reports what it has; a second quits at once.

use crate::budget::{Budget, Interrupt};
use crate::format::files;
use signal_hook::consts::SIGINT;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::thread::sleep;
use std::time::Duration;

static INTERRUPT: LazyLock<Interrupt> = LazyLock::new(Interrupt::default);
/// Set by the signal, and cleared once it is acted on.
static PRESSED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

const POLL: Duration = Duration::from_millis(20);
/// A wrapper may pass on a signal that the terminal has sent already. That is still one press.
const ECHO: Duration = Duration::from_millis(300);

/// A budget that only Ctrl-C ends.
pub fn budget() -> Budget {
    INTERRUPT.budget()
}

/// Catches Ctrl-C from now on, and calls `announce` at the first. Until then there is nothing to
/// report, and it ends the process as it does any other.
pub fn catch(announce: fn()) {
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        let watch = move || {
            wait_for_press();
            announce();
            sleep(ECHO);
            PRESSED.store(false, Ordering::SeqCst);
            wait_for_press();
            quit();
        };
        // Without the thread or the handler, Ctrl-C keeps its usual effect.
        if std::thread::Builder::new().spawn(watch).is_ok() {
            _ = signal_hook::flag::register(SIGINT, Arc::clone(&PRESSED));
        }
    });
}

fn wait_for_press() {
    while !PRESSED.load(Ordering::SeqCst) {
        sleep(POLL);
    }
    INTERRUPT.raise();
}

/// Ends the process by the signal, if there was one. A shell stops its loop or script only then.
pub fn pass_on() {
    if PRESSED.load(Ordering::SeqCst) || budget().is_spent() {
        quit();
    }
}

fn quit() {
    let _no_file_is_half_written = files::pause();
    _ = signal_hook::low_level::emulate_default_handler(SIGINT);
}
