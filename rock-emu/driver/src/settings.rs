//! What the environment asks of the driver, beyond what both front ends read.

use rock_emu_isa::{Options, Variables};

use crate::card::Card;

/// Render nodes have 64 minor numbers.
const MAX_CARDS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) options: Options,
    pub(crate) cards: Vec<Card>,
    /// Whether to print each ioctl that is refused.
    pub(crate) trace: bool,
    /// Whether what kernels write stays in the cache until a packet flushes it.
    pub(crate) stale_cache: bool,
}

impl Settings {
    pub(crate) fn read(variables: &Variables<'_>) -> Result<Self, String> {
        let options = Options::read(variables)?;
        if options.targets.len() > MAX_CARDS {
            return Err(format!("ROCK_EMULATE names more than {MAX_CARDS} GPUs"));
        }
        let card = |index| Card::new(index, &options);
        let cards = (0..options.targets.len()).map(card).collect::<Result<_, _>>()?;
        let fault = variables.choice("ROCK_EMU_FAULT", &[("stale=cache", ())]);
        let fault =
            fault.map_err(|it| format!("{it}; the other faults need the HIP-level emulator"));
        Ok(Self {
            options,
            cards,
            trace: variables.switch("ROCK_EMU_TRACE")?,
            stale_cache: fault?.is_some(),
        })
    }
}
