//! The launch file, as it is written.

use crate::sources::Sources;
use brilgpu_ir::{Diagnostic, Geometry, Position, RowCol, Space, Type};
use schemars::JsonSchema;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Number;
use std::path::{Path, PathBuf};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaunchFile {
    pub source: PathBuf,
    pub kernel: String,
    #[serde(deserialize_with = "sizes")]
    #[schemars(length(min = 1, max = 3))]
    grid: Vec<u64>,
    #[serde(deserialize_with = "sizes")]
    #[schemars(length(min = 1, max = 3))]
    block: Vec<u64>,
    /// Added to each `global_id`.
    #[serde(default, deserialize_with = "sizes")]
    #[schemars(length(min = 1, max = 3))]
    offset: Vec<u64>,
    #[serde(default)]
    pub args: Vec<WrittenArgument>,
    #[serde(default)]
    shared_bytes: u64,
    /// For Clang, a word to an entry.
    #[serde(default)]
    options: Vec<String>,
    /// For whoever compares results.
    #[serde(default, rename = "tolerance")]
    #[schemars(with = "Option<serde_json::Value>")]
    _tolerance: IgnoredAny,
}

/// Which keys go together is checked against the kernel's parameter.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenArgument {
    pub r#type: Option<Element>,
    pub value: Option<Numbers>,
    pub file: Option<PathBuf>,
    #[serde(default)]
    pub out: bool,
    pub local_bytes: Option<u64>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a value is a number, or a list of numbers")]
pub enum Numbers {
    One(Number),
    /// For as many parameters, such as the lanes of a vector.
    Several(Vec<Number>),
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Element {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Element {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    pub fn ty(self) -> Type {
        match self {
            Self::I8 | Self::U8 => Type::I8,
            Self::I16 | Self::U16 => Type::I16,
            Self::I32 | Self::U32 => Type::I32,
            Self::I64 | Self::U64 => Type::INT,
            Self::F16 => Type::F16,
            Self::F32 => Type::F32,
            Self::F64 => Type::FLOAT,
        }
    }
}

fn sizes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u64>, D::Error> {
    let given = Vec::<u64>::deserialize(deserializer)?;
    if !(1..=3).contains(&given.len()) {
        return Err(D::Error::invalid_length(given.len(), &"one to three sizes"));
    }
    Ok(given)
}

impl WrittenArgument {
    /// The type of a parameter that it would fit, unless it is shared memory.
    pub fn ty(&self) -> Option<Type> {
        let element = self.r#type?.ty();
        Some(if self.file.is_some() { element.pointer(Space::Generic) } else { element })
    }

    /// One for each parameter.
    fn spread(self) -> Vec<Self> {
        let Some(Numbers::Several(numbers)) = &self.value else { return vec![self] };
        let one = |number: &Number| Self {
            value: Some(Numbers::One(number.clone())),
            file: self.file.clone(),
            ..self
        };
        numbers.iter().map(one).collect()
    }
}

/// The folder of an `-I` is relative to the launch file, like its other paths.
fn rebase_includes(options: &[String], folder: &Path) -> Vec<String> {
    let rebased = |path: &str| folder.join(path).display().to_string();
    let rewrite = |(index, word): (usize, &String)| match word.strip_prefix("-I") {
        _ if index > 0 && options[index - 1] == "-I" => rebased(word),
        Some(path) if !path.is_empty() => format!("-I{}", rebased(path)),
        _ => word.clone(),
    };
    options.iter().enumerate().map(rewrite).collect()
}

impl LaunchFile {
    /// Its paths come back relative to where we are, not to the file.
    pub fn read(path: &Path, sources: &mut Sources) -> Result<Self, Diagnostic> {
        let (name, text) = sources.read_text(path)?;
        let file = Self::parse(text, name, path.parent().unwrap_or(path))?;
        sources.settings.clang_options.splice(0..0, file.options.clone());
        Ok(file)
    }

    pub fn parse(text: &str, name: String, folder: &Path) -> Result<Self, Diagnostic> {
        let mut file: Self =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
                let start = RowCol { row: error.line() as u32, col: error.column().max(1) as u32 };
                let position =
                    Position { file: Some(name.into()), start, end: None, stated: false };
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                Diagnostic::at(&Some(position), format!("not a valid launch file: {cause}"))
            })?;
        let named = file.args.iter_mut().filter_map(|arg| arg.file.as_mut());
        named.chain([&mut file.source]).for_each(|relative| *relative = folder.join(&relative));
        file.args = file.args.into_iter().flat_map(WrittenArgument::spread).collect();
        file.options = rebase_includes(&file.options, folder);
        Ok(file)
    }

    pub fn geometry(&self) -> Geometry {
        let sizes = Geometry::from_lists(&self.grid, &self.block, &self.offset);
        Geometry { dynamic_shared_bytes: self.shared_bytes, ..sizes.expect("`sizes` has checked") }
    }
}
