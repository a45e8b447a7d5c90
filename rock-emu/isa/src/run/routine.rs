//! Decodes the code that can be reached from an address, once, and keeps it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use rock_emu_timing::accesses_memory;

use super::ledger::Ledger;
use crate::chip::Chip;
use crate::decode::disassembler::{Disassembler, WINDOW};
use crate::decode::syntax::Instruction;
use crate::decode::{Refusal, widening};
use crate::image::Image;
use crate::machine::step::{Step, Tier};
use crate::semantics::emitter::{Emitter, Flavor};
use crate::semantics::{self, control, observe};
use crate::{Error, FaultKind, float_mode};

/// A kernel's body, or a function's.
#[derive(Debug)]
pub(crate) struct Routine {
    pub steps: Vec<Step>,
    /// In the order of their steps.
    pub lines: Vec<Line>,
}

/// The instruction that a run of steps came from.
#[derive(Debug)]
pub(crate) struct Line {
    pub offset: u64,
    pub text: String,
    size: u64,
    simm16: u16,
    first_step: usize,
}

/// A place in decoded code.
#[derive(Clone, Debug)]
pub(crate) struct Position {
    pub routine: Arc<Routine>,
    pub step: usize,
}

impl Position {
    pub(crate) fn line(&self) -> &Line {
        let lines = &self.routine.lines;
        &lines[lines.partition_point(|line| line.first_step <= self.step) - 1]
    }
}

impl Line {
    fn parse(&self) -> Instruction<'_> {
        Instruction::parse(&self.text, self.simm16, self.offset + self.size)
    }

    /// The mnemonics that the line counts as: two if it is dual-issued.
    pub(crate) fn mnemonics(&self) -> impl Iterator<Item = &str> {
        self.text.split(" :: ").map(|text| Instruction::parse(text, 0, 0).mnemonic)
    }

    /// Whether it only adds products of floating-point numbers.
    fn is_multiply_add(&self) -> bool {
        let kinds = ["mac_f", "fma_f", "mad_f", "_mix", "dot2", "wmma_f"];
        self.mnemonics().all(|mnemonic| kinds.iter().any(|kind| mnemonic.contains(kind)))
    }

    fn translate(&self, emitter: &mut Emitter<'_>) -> Result<(), Refusal> {
        semantics::translate(emitter, &self.text, self.simm16, self.offset + self.size)
    }
}

/// A code object's instructions, decoded as they are needed.
#[derive(Debug)]
pub(crate) struct Code {
    pub image: Image,
    pub chip: Chip,
    disassembler: Disassembler,
    entries: Mutex<HashMap<(u64, Flavor), Position>>,
    pub ledger: Ledger,
}

impl Code {
    pub(crate) fn new(image: Image, chip: Chip, disassembler: Disassembler) -> Self {
        Self { image, chip, disassembler, entries: Mutex::default(), ledger: Ledger::default() }
    }

    /// Another code object for the same chip.
    pub(super) fn beside(&self, image: Image) -> Self {
        Self::new(image, self.chip.clone(), self.disassembler.clone())
    }

    /// The steps for the code at `offset`, which must satisfy [`Image::is_code`].
    pub(crate) fn enter(&self, offset: u64, flavor: Flavor) -> Result<Position, Error> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(position) = entries.get(&(offset, flavor)) {
            return Ok(position.clone());
        }
        // Constants are parsed and converted with the host's arithmetic too.
        let decode = || self.reachable(offset).map(|lines| self.translate(offset, lines, flavor));
        let routine = Arc::new(float_mode::with_default(decode)?);
        let mut after_call = false;
        for line in &routine.lines {
            if after_call || line.offset == offset {
                let position = Position { routine: routine.clone(), step: line.first_step };
                entries.entry((line.offset, flavor)).or_insert(position);
            }
            after_call = control::is_call(&line.text);
        }
        Ok(entries[&(offset, flavor)].clone())
    }

    pub(crate) fn line(&self, offset: u64) -> Result<Line, Error> {
        let bytes = self.image.read::<WINDOW>(offset);
        let word = u32::from_le_bytes(bytes.as_chunks().0[0]);
        let decoded = self.disassembler.decode(&self.chip, &bytes)?;
        let (text, size) =
            decoded.unwrap_or_else(|| (format!("{} {word:#010x}", control::UNDECODED), 4));
        Ok(Line { offset, text, size, simm16: word as u16, first_step: 0 })
    }

    /// Follows control flow rather than symbols, which a stripped code object lacks.
    fn reachable(&self, entry: u64) -> Result<Vec<Line>, Error> {
        let mut lines = BTreeMap::new();
        let mut pending = vec![entry];
        while let Some(offset) = pending.pop() {
            if self.image.is_code(offset) && !lines.contains_key(&offset) {
                let line = self.line(offset)?;
                pending.extend(control::successors(&line.parse()).into_iter().flatten());
                lines.insert(offset, line);
            }
        }
        Ok(lines.into_values().collect())
    }

    fn translate(&self, entry: u64, mut lines: Vec<Line>, mut flavor: Flavor) -> Routine {
        flavor.modal |= lines.iter().any(|line| control::sets_mode(&line.text));
        let mut emitter = Emitter::new(&self.chip, flavor, self.image.base);
        let mut branches = Vec::new();
        let blocks = if flavor.counting { self.enroll(entry, &lines) } else { HashMap::new() };
        let mut is_skimmed = false;
        for index in 0..lines.len() {
            lines[index].first_step = emitter.steps.len();
            emitter.site = lines[index].offset as u32;
            if let Some(&(number, is_arithmetic)) = blocks.get(&lines[index].offset) {
                emitter.push(observe::enter(number));
                is_skimmed = flavor.skims && is_arithmetic;
            }
            if is_skimmed && lines[index].is_multiply_add() {
                continue;
            }
            let start = emitter.steps.len();
            let [next, taken] = control::successors(&lines[index].parse());
            let following = lines[index + 1..].iter().map(|line| line.text.as_str());
            emitter.is_exact_load = widening::reads_all_four(&lines[index].text, following);
            if let Err(reason) = lines[index].translate(&mut emitter) {
                // Refused only if it is reached, so a kernel still runs around a rare path.
                emitter.steps.truncate(start);
                emitter.push(control::fault(FaultKind::Unsupported { reason }));
                continue;
            }
            if flavor.counting && accesses_memory(&lines[index].text) {
                emitter.push(observe::close(emitter.site));
            }
            branches.extend(taken.map(|target| (emitter.steps.len() - 1, target)));
            if let Some(next) = next
                && lines.get(index + 1).is_none_or(|line| line.offset != next)
            {
                branches.push((emitter.steps.len(), next));
                emitter.push(control::jump());
            }
        }
        let mut steps = emitter.steps;
        for (step, target) in branches {
            match lines.binary_search_by_key(&target, |line| line.offset) {
                Ok(line) => steps[step].imm = lines[line].first_step as u32,
                Err(_) => {
                    let address = self.image.base.wrapping_add(target);
                    steps[step] = control::fault(FaultKind::Jump { address });
                }
            }
        }
        Routine { steps, lines }
    }

    /// Enters a routine's blocks in the ledger, and returns by their addresses their numbers, and
    /// whether their multiply-adds are many, and no part of an integer division.
    fn enroll(&self, entry: u64, lines: &[Line]) -> HashMap<u64, (usize, bool)> {
        let mut starts = BTreeSet::from([entry]);
        for line in lines {
            let successors = control::successors(&line.parse());
            if successors[0].is_none() || successors[1].is_some() || control::is_call(&line.text) {
                starts.extend(successors[1].into_iter().chain([line.offset + line.size]));
            }
        }
        let enroll = |block: &[Line]| {
            let texts = block.iter().map(|line| line.text.clone()).collect();
            let number = self.ledger.add(texts, block.iter().flat_map(Line::mnemonics));
            let divides = block.iter().any(|line| line.text.starts_with("v_rcp"));
            (
                block[0].offset,
                (number, !divides && block.iter().filter(|it| it.is_multiply_add()).count() >= 8),
            )
        };
        lines.chunk_by(|_, next| !starts.contains(&next.offset)).map(enroll).collect()
    }

    /// Translates every instruction in the code object, and runs none.
    pub(crate) fn coverage(&self) -> Result<Coverage, Error> {
        let flavor = Flavor {
            halves: 2,
            tier: Tier::Baseline,
            modal: true,
            counting: false,
            racing: false,
            skims: false,
        };
        let mut emitter = Emitter::new(&self.chip, flavor, self.image.base);
        let mut coverage = Coverage::default();
        // Most instructions repeat, and no encoding is the start of a longer one.
        let mut seen = std::collections::HashSet::new();
        for section in &self.image.code {
            let mut offset = section.start;
            while offset < section.end {
                let bytes = u128::from_le_bytes(self.image.read(offset));
                let key = |size: u64| (size, bytes & (u128::MAX >> (128 - 8 * size.min(16))));
                // The linker pads between functions with zeros.
                let padding = (bytes as u32 == 0).then_some(4);
                let known = || [4, 8, 12].into_iter().find(|&size| seen.contains(&key(size)));
                if let Some(size) = padding.or_else(known) {
                    offset += size;
                    continue;
                }
                let line = self.line(offset)?;
                seen.insert(key(line.size));
                offset += line.size;
                emitter.steps.clear();
                emitter.indexing = None;
                coverage.record(&line, line.translate(&mut emitter));
            }
        }
        Ok(coverage)
    }
}

/// The instructions that a program uses, and which of them the emulator cannot run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// Every mnemonic in the program.
    pub mnemonics: BTreeSet<String>,
    /// For each mnemonic that is refused somewhere, one such instruction and the reason.
    pub unsupported: BTreeMap<String, String>,
}

impl Coverage {
    pub(crate) fn record(&mut self, line: &Line, outcome: Result<(), String>) {
        for mnemonic in line.mnemonics() {
            if !self.mnemonics.contains(mnemonic) {
                self.mnemonics.insert(mnemonic.to_owned());
            }
            if let Err(reason) = &outcome {
                let example = || format!("{}: {reason}", line.text);
                self.unsupported.entry(mnemonic.to_owned()).or_insert_with(example);
            }
        }
    }
}
