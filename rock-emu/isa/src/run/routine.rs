//! Decodes the code that can be reached from an address, once, and keeps it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use crate::chip::Chip;
use crate::decode::disassembler::{Disassembler, WINDOW};
use crate::decode::syntax::Instruction;
use crate::decode::{Refusal, widening};
use crate::image::Image;
use crate::machine::step::{Step, Tier};
use crate::semantics::emitter::{Emitter, Flavor};
use crate::semantics::{self, control};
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
}

impl Code {
    pub(crate) fn new(image: Image, chip: Chip, disassembler: Disassembler) -> Self {
        Self { image, chip, disassembler, entries: Mutex::default() }
    }

    /// The steps for the code at `offset`, which must satisfy [`Image::is_code`].
    pub(crate) fn enter(&self, offset: u64, flavor: Flavor) -> Result<Position, Error> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(position) = entries.get(&(offset, flavor)) {
            return Ok(position.clone());
        }
        // Constants are parsed and converted with the host's arithmetic too.
        let decode = || self.reachable(offset).map(|lines| self.translate(lines, flavor));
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

    fn line(&self, offset: u64) -> Result<Line, Error> {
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

    fn translate(&self, mut lines: Vec<Line>, mut flavor: Flavor) -> Routine {
        flavor.modal |= lines.iter().any(|line| control::sets_mode(&line.text));
        let mut emitter = Emitter::new(&self.chip, flavor, self.image.base);
        let mut branches = Vec::new();
        for index in 0..lines.len() {
            lines[index].first_step = emitter.steps.len();
            if flavor.counting {
                emitter.push(control::count(index));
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

    /// Translates every instruction in the code object, and runs none.
    pub(crate) fn coverage(&self) -> Result<Coverage, Error> {
        let flavor = Flavor { halves: 2, tier: Tier::Baseline, modal: true, counting: false };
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
