//! The `NAME=VALUE` words of `meshlane build`.

use std::path::PathBuf;

use meshlane::glam::{DVec2, DVec3};
use meshlane::units::{Angle, Length};

use crate::values;

/// What can stand after the `=`.
pub trait Value: Sized {
    /// How the help names one.
    const FORM: &str;

    fn parse(text: &str) -> Result<Self, String>;

    /// How the help shows it as a default.
    fn shown(&self) -> String {
        Self::FORM.to_owned()
    }
}

impl Value for u32 {
    const FORM: &str = "COUNT";

    fn parse(text: &str) -> Result<Self, String> {
        text.trim().parse().map_err(|_| format!("{text:?} is not a whole number from 0 to {}", u32::MAX))
    }

    fn shown(&self) -> String {
        self.to_string()
    }
}

impl Value for bool {
    const FORM: &str = "true|false";

    fn parse(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(format!("{text:?} is neither true nor false")),
        }
    }

    fn shown(&self) -> String {
        self.to_string()
    }
}

impl Value for Length {
    const FORM: &str = "LENGTH";

    fn parse(text: &str) -> Result<Self, String> {
        values::length(text)
    }

    fn shown(&self) -> String {
        self.value().to_string()
    }
}

impl Value for Angle {
    const FORM: &str = "ANGLE";

    fn parse(text: &str) -> Result<Self, String> {
        values::angle(text)
    }

    fn shown(&self) -> String {
        format!("{:.0}deg", self.value().to_degrees())
    }
}

impl Value for String {
    const FORM: &str = "TEXT";

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }
}

impl Value for PathBuf {
    const FORM: &str = "FILE";

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }
}

fn list<T>(text: &str, parse: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    let is_separator = |character: char| character.is_whitespace() || ",;".contains(character);
    text.split(is_separator).filter(|word| !word.is_empty()).map(parse).collect()
}

fn points<const N: usize, P: From<[f64; N]>>(text: &str) -> Result<Vec<P>, String> {
    let numbers = list(text, values::length_in_meters)?;
    match numbers.as_chunks() {
        (points, []) => Ok(points.iter().map(|&point| point.into()).collect()),
        _ => Err(format!("{} numbers are not whole points of {N}", numbers.len())),
    }
}

impl Value for Vec<u32> {
    const FORM: &str = "A,B,C,...";

    fn parse(text: &str) -> Result<Self, String> {
        list(text, u32::parse)
    }
}

impl Value for Vec<DVec2> {
    const FORM: &str = "X,Y,...";

    fn parse(text: &str) -> Result<Self, String> {
        points::<2, _>(text)
    }
}

impl Value for Vec<DVec3> {
    const FORM: &str = "X,Y,Z,...";

    fn parse(text: &str) -> Result<Self, String> {
        points::<3, _>(text)
    }
}

/// Hands values out by name. It notes the first mistake and carries on, so that it learns every name of the kind.
#[derive(Default)]
pub struct Settings {
    unread: Vec<(String, String)>,
    usage: Vec<String>,
    problem: Option<String>,
}

impl Settings {
    pub fn new(given: Vec<(String, String)>) -> Self {
        Self { unread: given, ..Self::default() }
    }

    fn take<T: Value>(&mut self, name: &str, usage: String) -> Vec<T> {
        self.usage.push(usage);
        let named: Vec<_> = self.unread.extract_if(.., |(given, _)| given == name).collect();
        let parsed = named.iter().map(|(_, text)| T::parse(text)).collect::<Result<_, _>>();
        parsed.map_err(|cause| self.refuse(format!("{name}: {cause}"))).unwrap_or_default()
    }

    fn take_one<T: Value>(&mut self, name: &str, usage: String) -> Option<T> {
        let mut values = self.take(name, usage);
        if values.len() > 1 {
            self.refuse(format!("{name} is given more than once"));
        }
        values.pop()
    }

    pub fn or<T: Value>(&mut self, name: &str, default: T) -> T {
        self.take_one(name, format!("[{name}={}]", default.shown())).unwrap_or(default)
    }

    pub fn optional<T: Value>(&mut self, name: &str) -> Option<T> {
        self.take_one(name, format!("[{name}={}]", T::FORM))
    }

    pub fn required<T: Value + Default>(&mut self, name: &str) -> T {
        let value = self.take_one(name, format!("{name}={}", T::FORM));
        value.ok_or_else(|| self.refuse(format!("{name} is missing"))).unwrap_or_default()
    }

    pub fn repeated<T: Value>(&mut self, name: &str) -> Vec<T> {
        self.take(name, format!("[{name}={}]...", T::FORM))
    }

    pub fn refuse(&mut self, problem: impl Into<String>) {
        self.problem.get_or_insert(problem.into());
    }

    /// The first mistake, once the kind has asked for all its names.
    pub fn problem(&self) -> Option<String> {
        let unknown = self.unread.first().map(|(name, _)| format!("there is no parameter {name:?}"));
        unknown.or_else(|| self.problem.clone())
    }

    pub fn usage(&self) -> String {
        self.usage.join(" ")
    }
}
