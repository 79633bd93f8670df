//! Fills a job from text, as it is typed on a command line or written in a manifest.

use std::fmt::Display;
use std::str::FromStr;

use super::spec::{JobSpec, PerMap};
use crate::display::escaped;
use crate::error::{Error, OptionKey, Result, message};
use crate::spelling::{self, keyword};

impl JobSpec {
    /// Sets an option from text, in any of the spellings that the command line takes. An option that is a list is added to.
    ///
    /// The text is what follows the option's [key](OptionKey::key), so `true` for [`OptionKey::Mips`] means `no_mips = true`.
    ///
    /// ```
    /// # use matbake_bake::{Container, Size};
    /// # use matbake_project::{JobSpec, OptionKey};
    /// let mut job = JobSpec::new("library:brick");
    /// job.set_option(OptionKey::Size, "2k x 1k")?;
    /// job.set_option(OptionKey::Format, "KTX2, height=exr")?;
    /// assert_eq!((job.size, job.format.all), (Some(Size::new(2048, 1024)), Some(Container::Ktx2)));
    /// # Ok::<(), matbake_project::Error>(())
    /// ```
    pub fn set_option(&mut self, option: OptionKey, text: &str) -> Result<()> {
        self.read_option(option, text).map_err(|expected| {
            let (value, expected) = (escaped(text), escaped(&expected));
            Error::invalid(message![format!("invalid value '{value}' for "), option, ": ", expected])
        })
    }

    /// The error is what was expected.
    fn read_option(&mut self, option: OptionKey, text: &str) -> Result<(), String> {
        let switch = || spelling::switch(text).ok_or("expected true or false");
        match option {
            OptionKey::Size => self.size = Some(spelling::size(text)?),
            OptionKey::Only => self.only.extend(text.split(',').map(str::to_owned)),
            OptionKey::Node => self.node = Some(text.to_owned()),
            OptionKey::Seed => self.seed = parsed(text.trim())?,
            OptionKey::Time => self.time = spelling::seconds(text)?,
            OptionKey::Frames => self.frames = Some(spelling::frames(text)?),
            OptionKey::Duration => self.duration = Some(spelling::seconds(text)?),
            OptionKey::Volume => self.volume = switch()?,
            OptionKey::Params => {
                let (name, value) = text.rsplit_once('=').ok_or("expected NAME=VALUE")?;
                // With a second `=`, the end of the name may be part of some text.
                let name = if name.contains('=') { name.trim_start() } else { name.trim() };
                self.params.push((name.to_owned(), value.into()));
            }
            OptionKey::Graph => self.graph = Some(text.to_owned()),
            OptionKey::Libraries => self.libraries.push(text.into()),
            OptionKey::MaxOps => self.max_ops = parsed(text.trim())?,
            OptionKey::Format => text.split(',').try_for_each(|choice| self.read_format(choice))?,
            OptionKey::Depth => per_map(&mut self.depth, text, spelling::depth)?,
            OptionKey::Compress => per_map(&mut self.compress, text, spelling::compression)?,
            OptionKey::Effort => self.effort = Some(spelling::effort(text)?),
            OptionKey::Dither => self.dither = !switch()?,
            OptionKey::Preset => self.preset = Some(parsed(&keyword(text))?),
            OptionKey::Average => self.average = switch()?,
            OptionKey::Pack => {
                let (map, channels) = text.split_once('=').ok_or("expected MAP=CHANNELS")?;
                self.pack.insert(map.trim().to_owned(), parsed(&channels.to_lowercase().replace(' ', ""))?);
            }
            OptionKey::NamePattern => self.name_pattern = Some(parsed(text)?),
            OptionKey::Mips => self.mips = !switch()?,
            OptionKey::Supersample => self.supersample = spelling::factor(text)?,
            OptionKey::Zstd => self.zstd = Some(parsed(text.trim())?),
            OptionKey::Backend => self.backend = Some(spelling::backend(text)?),
            OptionKey::DenyWarnings => self.deny_warnings = switch()?,
            _ => return Err("it is no option of a job".to_owned()),
        }
        Ok(())
    }

    /// Reads `FORMAT`, `MAP=FORMAT` or `glb`.
    fn read_format(&mut self, choice: &str) -> Result<(), String> {
        let name = |text: &str| keyword(text).trim_start_matches('.').to_owned();
        if name(choice) == "glb" {
            self.glb = true;
            return Ok(());
        }
        per_map(&mut self.format, choice, |text| match &*name(text) {
            "glb" => Err("glb holds a whole set, and is not the format of one map".to_owned()),
            other => parsed(other),
        })
    }
}

fn parsed<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

/// Reads a list such as `ktx2,height=exr`.
fn per_map<T, E>(choices: &mut PerMap<T>, list: &str, read: impl Fn(&str) -> Result<T, E>) -> Result<(), E> {
    for choice in list.split(',') {
        match choice.split_once('=') {
            Some((map, choice)) => choices.set(map.trim(), read(choice)?),
            None => choices.all = Some(read(choice)?),
        }
    }
    Ok(())
}
