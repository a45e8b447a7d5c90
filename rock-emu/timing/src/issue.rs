//! Turns a block into the steps that a unit replays. A run of ALU instructions becomes one step.

use crate::card::Card;
use crate::instruction::{Block, Counts, Instruction, Kind, Rate};

/// The most cycles for which one step holds a SIMD, in instructions of a wave32.
const LONGEST_RUN: u32 = 64;
const BANKS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// It holds the SIMD for `busy` cycles, and takes `alone` if no other wave wants that.
    Alu {
        busy: u32,
        alone: u32,
    },
    ScalarLoad,
    /// Its operands take this many cycles to reach LDS.
    Lds(u32),
    Load,
    Store,
    Wait(Counts),
    Barrier,
}

/// The ALU instructions since the last step.
struct Run {
    busy: u32,
    /// Cycles since the block began, and when the run did.
    now: u32,
    start: u32,
    /// When each vector register is ready.
    ready: [u32; 256],
    /// RDNA's banks each deliver one register in a cycle, and keep the last for each operand.
    reads: [u32; BANKS],
    kept: [[u16; BANKS]; 3],
}

impl Run {
    fn add(&mut self, card: &Card, passes: u32, rate: Rate, instruction: &Instruction) {
        let architecture = card.architecture;
        let times = match rate {
            Rate::Times(times) => times,
            Rate::Fma => card.slowdowns[0],
            Rate::F64 => card.slowdowns[1],
        };
        for (operand, registers) in &instruction.reads {
            let ready = self.ready.get(usize::from(registers.start));
            self.now = self.now.max(ready.copied().unwrap_or(0));
            let bank = usize::from(registers.start) % BANKS;
            let kept = std::mem::replace(&mut self.kept[*operand][bank], registers.start);
            if architecture.cadence == 1 && kept != registers.start {
                self.reads[bank] += passes;
            }
        }
        let cycles = passes * times;
        for register in instruction.writes.iter().cloned().flatten() {
            if let Some(ready) = self.ready.get_mut(usize::from(register)) {
                *ready = self.now + cycles - passes + architecture.alu_latency;
            }
        }
        self.busy += cycles;
        self.now += cycles;
    }

    fn end(&mut self, steps: &mut Vec<Step>) {
        let busy = self.reads.into_iter().fold(self.busy, u32::max);
        self.now += busy - self.busy;
        if self.now > self.start {
            steps.push(Step::Alu { busy, alone: self.now - self.start });
        }
        (self.busy, self.reads, self.start) = (0, [0; BANKS], self.now);
    }
}

pub(crate) fn steps(card: &Card, wave_size: u32, block: &Block) -> Vec<Step> {
    let architecture = card.architecture;
    let passes = wave_size / architecture.lanes;
    let kept = [[u16::MAX; BANKS]; 3];
    let mut run = Run { busy: 0, now: 0, start: 0, ready: [0; 256], reads: [0; BANKS], kept };
    let mut steps = Vec::new();
    for instruction in block.instructions() {
        let step = match instruction.kind {
            Kind::Vector(rate) => {
                run.add(card, passes, rate, instruction);
                if run.busy >= LONGEST_RUN * passes {
                    run.end(&mut steps);
                }
                continue;
            }
            Kind::Hint => continue,
            // A branch that is taken costs more, which the unit adds.
            Kind::Scalar | Kind::Branch => {
                run.now += architecture.cadence.max(2);
                continue;
            }
            Kind::ScalarLoad => Step::ScalarLoad,
            Kind::Lds(registers) => Step::Lds(registers * wave_size / 32),
            Kind::Load => Step::Load,
            Kind::Store => Step::Store,
            Kind::Wait(counts) => Step::Wait(counts),
            Kind::Barrier => Step::Barrier,
        };
        run.end(&mut steps);
        steps.push(step);
    }
    run.end(&mut steps);
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(card: &str, wave_size: u32, lines: impl Iterator<Item = String>) -> Vec<Step> {
        steps(Card::named(card).unwrap(), wave_size, &Block::new(lines.collect()))
    }

    #[test]
    fn a_dependent_instruction_stalls_its_wave_on_rdna_but_not_on_gcn() {
        let chain = || (0..8).map(|_| "v_add_f32 v0, v0, v1".to_owned());
        assert_eq!(time("rx-580", 64, chain()), [Step::Alu { busy: 32, alone: 32 }]);
        assert_eq!(time("rx-6900-xt", 32, chain()), [Step::Alu { busy: 8, alone: 36 }]);
    }

    #[test]
    fn operands_in_one_bank_are_read_one_at_a_time() {
        let spaced = |by: u32| {
            (0..8).map(move |i| format!("v_add_f32 v{i}, v{}, v{}", 32 + by * i, 96 + by * i))
        };
        assert_eq!(time("rx-6900-xt", 32, spaced(1)), [Step::Alu { busy: 8, alone: 8 }]);
        assert_eq!(time("rx-6900-xt", 32, spaced(4)), [Step::Alu { busy: 16, alone: 16 }]);
    }
}
