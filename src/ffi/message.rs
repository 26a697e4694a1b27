//! The text of a failed call.

use std::cell::UnsafeCell;
use std::ffi::c_char;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::status::*;
use crate::Result;

/// A NUL-terminated text in place, so that reporting exhausted memory needs none. What does not fit is cut.
pub(super) struct Message {
    bytes: [u8; 1024],
    len: usize,
}

impl Message {
    pub(super) const EMPTY: Self = Self { bytes: [0; 1024], len: 0 };

    pub(super) fn as_ptr(&self) -> *const c_char {
        self.bytes.as_ptr().cast()
    }

    #[cold]
    fn set(&mut self, text: fmt::Arguments<'_>) {
        self.len = 0;
        // An error only says that the text was cut.
        let _ = self.write_fmt(text);
        self.bytes[self.len] = 0;
    }
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars().map(|character| if character == '\0' { ' ' } else { character }) {
            // One byte stays free for the terminator.
            let room = self.bytes.get_mut(self.len..=self.len + character.len_utf8()).ok_or(fmt::Error)?;
            self.len += character.encode_utf8(room).len();
        }
        Ok(())
    }
}

thread_local! {
    static MESSAGE_WITHOUT_CONTEXT: UnsafeCell<Message> = const { UnsafeCell::new(Message::EMPTY) };
}

/// Runs a call's body, turning an error or a panic into a status and a message. `message` is fetched only on failure.
#[inline(always)]
pub(super) unsafe fn report(
    message: impl FnOnce() -> *mut Message,
    call: &str,
    body: impl FnOnce() -> Result<()>,
) -> meshlane_status {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let (status, cause): (_, &dyn fmt::Display) = match &outcome {
        Ok(Ok(())) => return MESHLANE_OK,
        Ok(Err(error)) => (status_of(error.kind()), error),
        Err(panic) => (
            MESHLANE_ERROR_INTERNAL,
            match (panic.downcast_ref::<String>(), panic.downcast_ref::<&str>()) {
                (Some(text), _) => text,
                (_, Some(text)) => text,
                _ => &"a panic",
            },
        ),
    };
    // SAFETY: the caller gives a message that nothing else is using.
    unsafe { &mut *message() }.set(format_args!("{call}: {cause}"));
    status
}

pub(super) fn message_without_context() -> *mut Message {
    MESSAGE_WITHOUT_CONTEXT.with(UnsafeCell::get)
}
