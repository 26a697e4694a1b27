//! The one error type.

use std::borrow::Cow;
use std::fmt;

/// What went wrong, for code to branch on. The [`Error`]'s text names the value and the rule that it broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A parameter is out of its range, not finite, or badly laid out.
    Argument,
    /// An index names an item that does not exist.
    IndexRange,
    /// An output has too little room.
    Capacity,
    /// Host or device memory ran out.
    OutOfMemory,
    /// A defect in meshlane.
    Internal,
    /// An attribute, glyph or other part that the operation needs is absent.
    Missing,
    /// Parts that must agree do not, such as the attributes of merged geometries.
    Mismatch,
    /// The input has no such shape: coplanar hull points, a contour that crosses itself, a path that folds back.
    Degenerate,
    /// A size or a depth of nesting is past a stated limit.
    Limit,
    /// A file could not be read or written.
    Io,
    /// The contents of a file or a shader are malformed.
    Parse,
    /// The input is valid, but uses something that meshlane does not provide.
    Unsupported,
    /// There is no usable Vulkan driver, device or display, or the device was lost.
    Device,
}

/// A failure, with a kind to branch on and a message to show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    // Borrowed text lets exhausted memory be reported without allocating.
    message: Cow<'static, str>,
    system_cause: Option<std::io::ErrorKind>,
}

/// A result whose error is meshlane's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error of this kind with this text.
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, message: message.into(), system_cause: None }
    }

    // Out of line, so that each check costs its caller one call.
    #[cold]
    #[inline(never)]
    pub(crate) fn formatted(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self::new(kind, fmt::format(message))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the system said, if that is the cause: that a file was not found, for one.
    pub fn system_cause(&self) -> Option<std::io::ErrorKind> {
        self.system_cause
    }

    #[cfg(feature = "models")]
    pub(crate) fn of_system(cause: &std::io::Error) -> Self {
        let kind = if cause.kind() == std::io::ErrorKind::OutOfMemory { ErrorKind::OutOfMemory } else { ErrorKind::Io };
        Self { system_cause: Some(cause.kind()), ..Self::new(kind, cause.to_string()) }
    }

    /// The same error, with `place` (a file, a line, an attribute) in front of its text.
    pub fn within(self, place: impl fmt::Display) -> Self {
        self.prefixed(&place)
    }

    #[cold]
    #[inline(never)]
    fn prefixed(self, place: &dyn fmt::Display) -> Self {
        Self { message: format!("{}: {}", printable(&place.to_string()), self.message).into(), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Text from a file or a path, with its control characters escaped, so that a terminal shows it and does not obey it.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    // These reorder the text around them.
    let is_control =
        |each: char| each.is_control() || matches!(each, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_control) {
        return text.into();
    }
    text.chars().map(|each| if is_control(each) { each.escape_default().to_string() } else { each.into() }).collect()
}

/// `error!(Kind, "format", ...)` makes an [`Error`].
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::formatted($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

/// `ensure!(condition, Kind, "format", ...)` returns an [`Error`] unless the condition holds. A NaN fails a comparison.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($kind, $($message)+));
        }
    };
}

pub(crate) use {ensure, error};
