//! Every other test of the renderer counts on the validation layer's silence, so this one makes it speak.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::{Buffer, MemoryLocation};
use crate::render::{Renderer, RendererOptions};

#[test]
fn the_layer_reports_a_missing_barrier() {
    let messages = Arc::new(Mutex::new(String::new()));
    let heard = messages.clone();
    let validation = Some(Arc::new(move |message: &str| heard.lock().unwrap().push_str(message)) as _);
    let mut renderer = Renderer::with_options(1, 1, &RendererOptions { validation, ..Default::default() }).unwrap();
    let frames = &mut renderer.painter.frames;
    frames.begin().unwrap();
    let buffer = Arc::new(Buffer::new(&frames.device, 64, MemoryLocation::GpuOnly).unwrap());
    for value in [1, 2] {
        // SAFETY: the frame is recording, and holds the buffer.
        unsafe { frames.device.raw.cmd_fill_buffer(frames.commands(), buffer.raw, 0, vk::WHOLE_SIZE, value) };
    }
    frames.keep(buffer);
    frames.submit(&[], &[]).unwrap();
    assert!(messages.lock().unwrap().contains("WRITE-AFTER-WRITE"));
}
