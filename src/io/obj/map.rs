//! What follows the keyword of an MTL map: options, before or after the name of its image.

use glam::Vec2;

use crate::model::material::Map;
use crate::model::picture::Channel;
use crate::scene::{UvTransform, Wrap};

/// Far more words than a file's name and every option come to.
const MAX_WORDS: usize = 64;

pub(super) struct MapStatement<'a> {
    text: &'a str,
    /// The words that are no known option, each with its place in the text.
    rest: Vec<(usize, &'a str)>,
    /// The known options as they were written, each after a space.
    pub options: String,
    pub strength: f32,
    pub channel: Option<Channel>,
    wrap: Wrap,
    transform: UvTransform,
}

impl<'a> MapStatement<'a> {
    pub fn new(text: &'a str) -> Self {
        let wrap = Wrap::Repeat;
        let transform = UvTransform::default();
        let mut map =
            Self { text, rest: Vec::new(), options: String::new(), strength: 1.0, channel: None, wrap, transform };
        let words: Vec<_> = text.split_ascii_whitespace().take(MAX_WORDS).collect();
        let mut at = 0;
        while at < words.len() {
            // The last word is the name, unless that has come.
            let end = words.len() - usize::from(map.rest.is_empty());
            match words.get(at + 1..end).and_then(|arguments| map.option(words[at], arguments)) {
                Some(count) => {
                    map.options.extend(words[at..=at + count].iter().flat_map(|word| [" ", word]));
                    at += count;
                }
                None => map.rest.push((words[at].as_ptr().addr() - text.as_ptr().addr(), words[at])),
            }
            at += 1;
        }
        map
    }

    /// Applies a known option, and returns how many of the words after it were its own.
    fn option(&mut self, name: &str, arguments: &[&str]) -> Option<usize> {
        let name = name.strip_prefix('-')?.to_ascii_lowercase();
        let first = arguments.first()?.to_ascii_lowercase();
        let most = match &*name {
            "o" | "s" | "t" => 3,
            "mm" => 2,
            "bm" | "boost" | "texres" => 1,
            "blendu" | "blendv" | "cc" | "type" | "colorspace" => return Some(1),
            "clamp" => {
                self.wrap = if first == "on" { Wrap::Clamp } else { Wrap::Repeat };
                return Some(1);
            }
            "imfchan" => {
                let channels = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha, Channel::Gray];
                self.channel = "rgbml".find(&first).map(|place| channels[place]);
                return Some(1);
            }
            _ => return None,
        };
        let finite = |word: &&str| word.parse::<f32>().ok().filter(|number| number.is_finite());
        let numbers: Vec<_> = arguments.iter().take(most).map_while(finite).collect();
        let first = *numbers.first()?;
        let second = numbers.get(1).copied();
        match &*name {
            "o" => self.transform.offset = Vec2::new(first, second.unwrap_or(0.0)),
            "s" => self.transform.scale = Vec2::new(first, second.unwrap_or(1.0)),
            "bm" => self.strength = first,
            _ => {}
        }
        Some(numbers.len())
    }

    /// What the image may be called, the likeliest first. Names have spaces and dashes, and programs invent options.
    pub fn names(&self) -> Vec<&'a str> {
        let rest = &self.rest;
        let text = self.text;
        let Some(first) = rest.first() else { return vec![text] };
        let span =
            |words: &[(usize, &str)]| &text[words[0].0..words[words.len() - 1].0 + words[words.len() - 1].1.len()];
        let mut names = vec![span(rest), &text[first.0..]];
        if rest.len() <= 8 && rest.iter().any(|word| word.1.starts_with('-')) {
            names.extend((1..rest.len()).rev().flat_map(|len| rest.windows(len).map(span)));
        }
        names.dedup();
        names
    }

    pub fn map(&self, picture: usize) -> Map {
        Map { transform: self.transform, ..Map::wrapped(picture, self.wrap) }
    }
}
