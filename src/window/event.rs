//! What the user does to a window.

use glam::Vec2;

/// A key, by what the keyboard's layout makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Key {
    /// A key that types this character, in lower case. The space bar types `' '`.
    Character(char),
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// Escape.
    Escape,
    /// Enter or return.
    Enter,
    /// Tab.
    Tab,
    /// Backspace.
    Backspace,
    /// Either shift key.
    Shift,
    /// Either control key.
    Control,
    /// Alt or option.
    Alt,
}

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// The main one.
    Left,
    /// The wheel.
    Middle,
    /// The one for menus.
    Right,
}

/// The modifier keys that were held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Control.
    pub control: bool,
    /// Alt or option.
    pub alt: bool,
}

/// Something that happened to a window. Places are in the screen's pixels, from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A key was pressed. Holding it does not repeat this.
    KeyDown(Key),
    /// A key was let go, or the window lost the keyboard while it was held.
    KeyUp(Key),
    /// The pointer moved to this place, which during a drag may be outside the window.
    PointerMove(Vec2),
    /// A button was pressed.
    ButtonDown(Button),
    /// A button was let go.
    ButtonUp(Button),
    /// A button was pressed and let go in one place.
    Click {
        /// Which one.
        button: Button,
        /// Where. It is inside the screen, so it can be picked.
        pixel: [u32; 2],
        /// What was held when it was pressed.
        modifiers: Modifiers,
    },
    /// The pointer moved with a button held, too far for a click.
    Drag {
        /// The first of those that are held.
        button: Button,
        /// Right and down, since the last such event.
        delta: Vec2,
        /// What was held when it was pressed.
        modifiers: Modifiers,
    },
    /// The wheel turned by this many notches; away from the user is positive.
    Scroll(f32),
    /// The window, and with it the renderer's screen, has this new size.
    Resize([u32; 2]),
    /// What it showed is lost, as when it comes back from being minimized. Present a frame.
    Redraw,
}
