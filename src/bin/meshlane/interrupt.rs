//! Ending on a signal with no file half written.

use meshlane::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

/// From now on, an interrupt removes the unfinished outputs before it ends the process as it would have.
pub fn watch() -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        for signal in signals.forever() {
            meshlane::io::cancel_writes();
            drop(signal_hook::low_level::emulate_default_handler(signal));
        }
    })?;
    Ok(())
}
