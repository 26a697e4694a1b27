//! From the system's events to ours: what is held, and what is a click or a drag.

use glam::{Vec2, vec2};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{self, NamedKey, PhysicalKey};

use super::{Button, Event, Key, Modifiers};

/// How many pixels a hand may slip during a click.
const SLIP: f32 = 4.0;
const PIXELS_IN_A_NOTCH: f64 = 50.0;

struct Press {
    button: Button,
    modifiers: Modifiers,
    /// Where it began, or where the last drag event ended.
    anchor: Vec2,
    is_drag: bool,
}

#[derive(Default)]
pub(super) struct Input {
    pointer: Vec2,
    modifiers: Modifiers,
    press: Option<Press>,
    /// By place on the keyboard, since shift can change a key's character while it is held.
    held: Vec<(PhysicalKey, Key)>,
}

fn key_of(key: &keyboard::Key) -> Option<Key> {
    Some(match key {
        keyboard::Key::Character(text) => Key::Character(text.to_lowercase().chars().next()?),
        keyboard::Key::Named(NamedKey::Space) => Key::Character(' '),
        keyboard::Key::Named(NamedKey::ArrowLeft) => Key::Left,
        keyboard::Key::Named(NamedKey::ArrowRight) => Key::Right,
        keyboard::Key::Named(NamedKey::ArrowUp) => Key::Up,
        keyboard::Key::Named(NamedKey::ArrowDown) => Key::Down,
        keyboard::Key::Named(NamedKey::Escape) => Key::Escape,
        keyboard::Key::Named(NamedKey::Enter) => Key::Enter,
        keyboard::Key::Named(NamedKey::Tab) => Key::Tab,
        keyboard::Key::Named(NamedKey::Backspace) => Key::Backspace,
        keyboard::Key::Named(NamedKey::Shift) => Key::Shift,
        keyboard::Key::Named(NamedKey::Control) => Key::Control,
        keyboard::Key::Named(NamedKey::Alt) => Key::Alt,
        _ => return None,
    })
}

impl Input {
    pub fn is_down(&self, key: Key) -> bool {
        self.held.iter().any(|&(_, held)| held == key)
    }

    /// Adds to `events` what one of the system's means, on a screen of `size`.
    pub fn translate(&mut self, event: &WindowEvent, size: [u32; 2], events: &mut Vec<Event>) {
        match *event {
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => events.extend(self.typed(event)),
            WindowEvent::RedrawRequested | WindowEvent::Occluded(false) => events.push(Event::Redraw),
            WindowEvent::Focused(false) => events.extend(self.held.drain(..).map(|(_, key)| Event::KeyUp(key))),
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                self.modifiers =
                    Modifiers { shift: held.shift_key(), control: held.control_key(), alt: held.alt_key() };
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = vec2(position.x as f32, position.y as f32);
                events.push(Event::PointerMove(self.pointer));
                events.extend(self.dragged());
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let button = match button {
                    MouseButton::Left => Button::Left,
                    MouseButton::Middle => Button::Middle,
                    MouseButton::Right => Button::Right,
                    _ => return,
                };
                if state == ElementState::Pressed {
                    let modifiers = self.modifiers;
                    let anchor = self.pointer;
                    self.press.get_or_insert(Press { button, modifiers, anchor, is_drag: false });
                    events.push(Event::ButtonDown(button));
                } else {
                    events.push(Event::ButtonUp(button));
                    events.extend(self.clicked(button, size));
                }
            }
            WindowEvent::MouseWheel { delta, .. } => events.push(Event::Scroll(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => (pixels.y / PIXELS_IN_A_NOTCH) as f32,
            })),
            _ => {}
        }
    }

    fn typed(&mut self, event: &KeyEvent) -> Option<Event> {
        match (event.state, self.held.iter().position(|&(place, _)| place == event.physical_key)) {
            (ElementState::Pressed, None) => {
                let key = key_of(&event.logical_key)?;
                self.held.push((event.physical_key, key));
                Some(Event::KeyDown(key))
            }
            (ElementState::Released, Some(at)) => Some(Event::KeyUp(self.held.swap_remove(at).1)),
            _ => None,
        }
    }

    fn dragged(&mut self) -> Option<Event> {
        let press = self.press.as_mut()?;
        press.is_drag |= press.anchor.distance(self.pointer) > SLIP;
        press.is_drag.then(|| {
            let delta = self.pointer - std::mem::replace(&mut press.anchor, self.pointer);
            Event::Drag { button: press.button, delta, modifiers: press.modifiers }
        })
    }

    fn clicked(&mut self, button: Button, [width, height]: [u32; 2]) -> Option<Event> {
        let Press { modifiers, anchor, is_drag, .. } = self.press.take_if(|press| press.button == button)?;
        let pixel @ [x, y] = anchor.as_uvec2().to_array();
        (!is_drag && x < width && y < height).then_some(Event::Click { button, pixel, modifiers })
    }
}
