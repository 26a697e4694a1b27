//! Running one pass.

use ash::vk;

use super::draw::DrawList;
use super::gpu::{ImageShape, MAX_OUTPUTS, PipelineState};
use super::options::check_samples;
use super::output::Readable;
use super::painter::{Painter, Program};
use super::pass::{Destination, G_BUFFER, G_DEPTH, Subject, Technique, Work};
use super::prepare::Job;
use super::selection::Selection;
use super::shader::MAX_TEXTURES;
use super::target::{Canvas, DEPTH, Target, check_size};
use super::textures::{resolve, texture_set};
use super::{Pass, Shader, ShaderInputs, TextureMap, View};
use crate::Result;
use crate::error::{ensure, error};
use crate::scene::Sampler;

/// The image that a window shows and `read_screen` reads.
pub(crate) struct Screen {
    pub canvas: Canvas,
    pub shape: ImageShape,
}

impl Destination {
    fn names(&self) -> Vec<&str> {
        self.outputs.iter().map(|output| &output.0).chain(&self.depth).map(String::as_str).collect()
    }
}

impl Painter {
    pub(super) fn run_pass<S>(
        &mut self,
        screen: &mut Screen,
        textures: &mut TextureMap,
        pass: &mut Pass<S>,
        state: &mut S,
    ) -> Result<()> {
        if let Some(mut initialize) = pass.initialize.take() {
            initialize(textures, state);
        }
        let subject = match &mut pass.work {
            Work::Scene(technique, preprocess) => preprocess(textures, state).map(|it| Subject::Scene(*technique, it)),
            Work::FullScreen(shader, preprocess) => {
                preprocess(textures, state).map(|it| Subject::FullScreen(shader, it))
            }
        };
        let Some(subject) = subject else { return Ok(()) };
        self.draw_subject(screen, textures, &pass.destination, subject)?;
        if let Some(postprocess) = &mut pass.postprocess {
            postprocess(textures, state);
        }
        Ok(())
    }

    pub(super) fn draw_subject(
        &mut self,
        screen: &mut Screen,
        textures: &mut TextureMap,
        destination: &Destination,
        subject: Subject<'_>,
    ) -> Result<()> {
        match subject {
            Subject::Scene(technique, view) => self.draw_scene(screen, textures, destination, technique, view),
            Subject::FullScreen(shader, inputs) => {
                self.draw_full_screen(screen, textures, destination, shader, &inputs)
            }
        }
    }

    pub(super) fn draw_scene(
        &mut self,
        screen: &mut Screen,
        textures: &mut TextureMap,
        destination: &Destination,
        technique: Technique,
        view: View<'_>,
    ) -> Result<()> {
        let target = self.target(screen, textures, destination)?;
        let outputs = target.colors.len();
        let attachments = target.attachments();
        let (program, selection, most) = match technique {
            Technique::Forward => (Program::Forward(outputs), Selection::All, 3),
            Technique::GBuffer => (Program::GBuffer, Selection::Opaque, G_BUFFER.len()),
            Technique::Lighting => (Program::Forward(1), Selection::Transparent, 1),
        };
        ensure!(outputs <= most, Limit, "the pass has {outputs} outputs, but it writes at most {most}");
        let readable = Readable { textures, written: &destination.names() };
        let (mut list, lighting) =
            self.prepare(&Job { program, selection, ..Job::forward(view, attachments, target.size(), readable) })?;
        if technique == Technique::Lighting {
            let names = G_BUFFER.into_iter().map(|(name, _)| name).chain([G_DEPTH]);
            let g_buffer = names.map(|name| Ok(Some((readable.get(name)?, Sampler::default()))));
            let g_buffer = g_buffer.collect::<Result<Vec<_>>>()?;
            let textures = texture_set(&mut self.frames, &mut self.resources, &[], &g_buffer)?;
            let pipeline = self.pipeline(Program::Lighting, PipelineState::covering(lighting, attachments, false))?;
            list.cover_first(pipeline, textures, true);
        }
        let background = view.scene.background.filter(|_| technique != Technique::GBuffer);
        let float32 = background.map_or([0.0; 4], |color| [color.r, color.g, color.b, 1.0]);
        self.draw(&target, (!destination.keeps_contents).then_some(vk::ClearColorValue { float32 }), &list)
    }

    fn draw_full_screen(
        &mut self,
        screen: &mut Screen,
        textures: &mut TextureMap,
        destination: &Destination,
        shader: &Shader,
        inputs: &ShaderInputs,
    ) -> Result<()> {
        let target = self.target(screen, textures, destination)?;
        let readable = Readable { textures, written: &destination.names() };
        let interface = shader.interface();
        let written = interface.outputs;
        let outputs = target.colors.len();
        ensure!(written == outputs, Mismatch, "the shader writes {written} outputs, but the pass has {outputs}");
        let needed = interface.parameter_bytes;
        let given = inputs.parameters.len();
        ensure!(given >= needed, Mismatch, "the shader reads {needed} bytes of parameters, but {given} were given");
        let count = inputs.textures.len();
        ensure!(count <= MAX_TEXTURES, Limit, "{count} textures were given; the limit is {MAX_TEXTURES}");
        let mut sampled = Vec::new();
        for (at, is_cube) in interface.cubes.into_iter().enumerate() {
            let Some(is_cube) = is_cube else {
                sampled.push(None);
                continue;
            };
            let texture = inputs.textures.get(at);
            let texture =
                texture.ok_or_else(|| error!(Missing, "the shader reads texture {at}, but {count} were given"))?;
            let image = resolve(&mut self.frames, &mut self.resources, texture, true, readable)?;
            let kind = if is_cube { "a cube map" } else { "2D" };
            ensure!(
                image.shape.is_cube == is_cube,
                Mismatch,
                "the shader reads texture {at} as {kind}, which it is not"
            );
            sampled.push(Some((image, texture.sampler)));
        }
        let textures = texture_set(&mut self.frames, &mut self.resources, &inputs.parameters[..needed], &sampled)?;
        let mut list = DrawList::default();
        let blends = destination.keeps_contents;
        let pipeline = self.custom_pipeline(shader, PipelineState::covering(0, target.attachments(), blends))?;
        list.cover_first(pipeline, textures, false);
        self.draw(&target, (!blends).then(vk::ClearColorValue::default), &list)
    }

    /// Makes or resizes the images that a pass draws to.
    fn target(&mut self, screen: &mut Screen, textures: &mut TextureMap, destination: &Destination) -> Result<Target> {
        let device = &self.frames.device;
        let Destination { outputs, depth, .. } = destination;
        let count = outputs.len();
        let most = MAX_OUTPUTS.min(device.most_outputs());
        ensure!(count <= most, Limit, "the pass has {count} outputs; the limit is {most}");
        let names = destination.names();
        let repeated = names.iter().enumerate().find(|&(at, name)| names[..at].contains(name));
        ensure!(repeated.is_none(), Argument, "the pass draws to {:?} twice", repeated.map_or("", |it| it.1));

        let mut size = screen.shape.size;
        let mut samples = screen.shape.samples;
        let mut colors = Vec::new();
        if outputs.is_empty() {
            colors.push(screen.canvas.attach(device, screen.shape, 0)?);
        } else {
            (size, samples) = (destination.size.unwrap_or(size), destination.samples.unwrap_or(1));
            check_size(device, size).and(check_samples(samples))?;
            samples = device.supported_samples(samples);
        }
        let shape = |format| ImageShape { samples, ..ImageShape::flat(size, format) };
        for (name, format, face) in outputs {
            let is_cube = face.is_some();
            let [width, height] = size;
            ensure!(
                !is_cube || width == height,
                Argument,
                "cube map {name:?} is {width} x {height}; it must be square"
            );
            let canvas = textures.0.entry(name.clone()).or_default();
            let face = face.map_or(0, |face| face as usize);
            colors.push(canvas.attach(device, ImageShape { is_cube, ..shape(format.raw()) }, face)?);
        }
        let depth = match (depth, outputs.first()) {
            (Some(name), _) => textures.0.entry(name.clone()).or_default().attach(device, shape(DEPTH), 0),
            (None, Some((name, ..))) => {
                textures.0.entry(name.clone()).or_default().attach_own_depth(device, size, samples)
            }
            (None, None) => screen.canvas.attach_own_depth(device, size, samples),
        };
        Ok(Target { colors, depth: depth? })
    }
}
