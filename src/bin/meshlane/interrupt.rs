//! Ending on a signal with no file half written.

use meshlane::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/// From now on, an interrupt removes the unfinished outputs before it ends the process as it would have.
pub fn watch() -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new(
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal)),
    )?;
    std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        for signal in signals.forever() {
            meshlane::io::cancel_writes();
            drop(signal_hook::low_level::emulate_default_handler(signal));
        }
    })?;
    Ok(())
}

/// As `nohup` ignores a hang-up, which a handler would undo.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid action, and with no new one the call only reads the current one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
