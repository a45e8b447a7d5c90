//! What the environment asks of both of the emulator's front ends.

use std::fmt;
use std::num::NonZero;

use rock_core::{Generation, Target, TargetId};
use rock_emu_timing::{CARDS, Card};

use crate::Launch;

const DEFAULT_MEBIBYTES: usize = 8 << 10;

type Lookup<'a> = dyn Fn(&str) -> Option<String> + 'a;

/// Environment variables. An empty one counts as unset, and a bad one gives a message that names it.
pub struct Variables<'a>(Box<Lookup<'a>>);

impl fmt::Debug for Variables<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Variables")
    }
}

impl<'a> Variables<'a> {
    /// Those of this process.
    pub fn of_process() -> Self {
        Self(Box::new(|name| Some(std::env::var_os(name)?.to_string_lossy().into_owned())))
    }

    /// Those in a list of names and values. The first entry of a name counts.
    pub fn listed(list: &'a [(&str, &str)]) -> Self {
        Self(Box::new(|name| list.iter().find(|it| it.0 == name).map(|it| it.1.to_owned())))
    }

    /// The value as it is, even if it is empty.
    pub fn raw(&self, name: &str) -> Option<String> {
        self.0(name)
    }

    /// The value, without the spaces around it.
    pub fn text(&self, name: &str) -> Option<String> {
        self.raw(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// What the value stands for among `choices`, in upper or lower case.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, String> {
        let parse = |text: String| {
            let choice = choices.iter().find(|it| it.0.eq_ignore_ascii_case(&text));
            choice.map(|it| it.1).ok_or_else(|| {
                let names: Vec<_> = choices.iter().map(|it| it.0).collect();
                format!("{name} is `{text}`; set it to {}", names.join(" or "))
            })
        };
        self.text(name).map(parse).transpose()
    }

    /// 1 or 0. Unset means 0.
    pub fn switch(&self, name: &str) -> Result<bool, String> {
        Ok(self.choice(name, &[("1", true), ("0", false)])?.unwrap_or(false))
    }

    fn count(&self, name: &str, unit: &str) -> Result<Option<usize>, String> {
        let parse = |text: String| match text.parse::<NonZero<u32>>() {
            Ok(count) => Ok(count.get() as usize),
            Err(_) => Err(format!("{name} is `{text}`; set it to a positive number of {unit}")),
        };
        self.text(name).map(parse).transpose()
    }
}

/// The GPUs to emulate, and how to run their kernels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// One for each GPU, in order.
    pub targets: Vec<TargetId>,
    /// The bytes that each has.
    pub memory: usize,
    /// Whether discrete cards have a large BAR, if that is not left to their age.
    pub large_bar: Option<bool>,
    /// How many threads run a kernel, if not one for each core.
    pub threads: Option<usize>,
    /// Whether to count what kernels execute.
    pub statistics: bool,
    /// Whether a workgroup's last wave runs first.
    pub reversed: bool,
    /// Whether a data race stops a kernel.
    pub races: bool,
    /// The card that the GPUs of its chip stand for.
    pub card: Option<&'static Card>,
    /// Whether those run only the workgroups that the timing model needs.
    pub only_samples: bool,
}

impl Options {
    /// Reads `ROCK_EMULATE` and the `ROCK_EMU_*` variables that both front ends know.
    pub fn read(variables: &Variables<'_>) -> Result<Self, String> {
        let list = variables.text("ROCK_EMULATE").ok_or(
            "ROCK_EMULATE names no target; start the program with `rock run --emulate gfx1036 --`",
        )?;
        let targets: Vec<_> = list.split(',').map(chip).collect::<Result<_, _>>()?;
        let card = variables.text("ROCK_EMU_CARD").map(|name| card(&name, &targets)).transpose()?;
        let only_samples = variables.switch("ROCK_EMU_SAMPLE")?;
        if only_samples && card.is_none() {
            return Err("ROCK_EMU_SAMPLE needs a card to model; set ROCK_EMU_CARD".to_owned());
        }
        Ok(Self {
            targets,
            card,
            only_samples,
            races: variables.switch("ROCK_EMU_RACES")?,
            memory: variables.count("ROCK_EMU_MEMORY", "MiB")?.unwrap_or(DEFAULT_MEBIBYTES) << 20,
            large_bar: variables.choice("ROCK_EMU_BAR", &[("small", false), ("large", true)])?,
            threads: variables.count("ROCK_EMU_THREADS", "threads")?,
            statistics: variables.switch("ROCK_EMU_STATS")?,
            reversed: variables.switch("ROCK_EMU_REVERSE")?,
        })
    }

    /// Whether the CPU can map all VRAM of the GPU with this index. Polaris predates resizable BARs.
    pub fn has_large_bar(&self, index: usize) -> bool {
        let chip = self.targets[index].target();
        chip.is_integrated() || self.large_bar.unwrap_or(chip.generation() != Generation::Gcn3)
    }

    /// Whether it can share its VRAM with another such GPU.
    pub fn can_be_peer(&self, index: usize) -> bool {
        self.has_large_bar(index) && !self.targets[index].target().is_integrated()
    }

    /// The serial number of the GPU with this index. Integrated GPUs and Polaris have none: 0.
    pub fn unique_id(&self, index: usize) -> u64 {
        let chip = self.targets[index].target();
        let has_one = !chip.is_integrated() && chip.generation() != Generation::Gcn3;
        if has_one { 0x726f_636b_0000_0001 + index as u64 } else { 0 }
    }

    /// The card that was named for `chip`.
    pub fn card_of(&self, chip: &Target) -> Option<&'static Card> {
        self.card.filter(|card| card.target == chip.name())
    }

    /// Makes a launch on `chip` follow these options.
    pub fn apply(&self, launch: Launch, chip: &Target) -> Launch {
        let launch = launch.reversed(self.reversed).statistics(self.statistics).races(self.races);
        let (named, usual) =
            (self.card_of(chip), Card::of(chip.name()).filter(|_| self.statistics));
        let launch =
            launch.card(named.or(usual)).only_samples(self.only_samples && named.is_some());
        match self.threads {
            Some(threads) => launch.threads(threads),
            None => launch,
        }
    }
}

fn card(name: &str, targets: &[TargetId]) -> Result<&'static Card, String> {
    let Some(card) = Card::named(name) else {
        let known: Vec<_> = CARDS.iter().map(|it| format!("{} ({})", it.name, it.target)).collect();
        return Err(format!(
            "ROCK_EMU_CARD is `{name}`; the timing model knows {}",
            known.join(", ")
        ));
    };
    match targets.iter().any(|id| id.target().name() == card.target) {
        true => Ok(card),
        false => Err(format!("ROCK_EMU_CARD is `{name}`, so emulate its chip, {}", card.target)),
    }
}

fn chip(name: &str) -> Result<TargetId, String> {
    let id: TargetId = name.parse().map_err(|error| format!("in ROCK_EMULATE: {error}"))?;
    if id.target().is_generic() {
        return Err(format!("in ROCK_EMULATE: {id} stands for several chips; name one of them"));
    }
    Ok(id)
}
