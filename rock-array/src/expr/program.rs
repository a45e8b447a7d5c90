//! The part of a graph that one kernel computes, as a list of steps, and that kernel's text.

use std::fmt::Write;
use std::rc::Rc;

use arrayvec::ArrayVec;

use super::kernel::{self, Kernel};
use super::node::{Kind, MOST_ARRAYS, MOST_WEIGHT, Node, Op, Reducer, Shared, Source};
use super::shape::Places;
use super::value::Type;
use super::walk::{Operand, Words};
use crate::Result;

/// Does what must come before a kernel.
pub(super) trait Prepare<'a> {
    /// The address of the first element of `source`, once its contents have been queued.
    fn address(&mut self, source: &Source<'a>) -> Result<u64>;

    /// Fails unless each of `indices` lies below `len`.
    fn check(&mut self, indices: &Shared<'a>, len: usize) -> Result<()>;
}

/// One value. It refers to operands, scalars' words and earlier steps by their numbers.
#[derive(Clone, Copy, Debug)]
enum Step {
    Scalar(Type, u8),
    Load(Type, u8),
    Place(u8),
    Apply(Op, Type, [u8; 3]),
}

const NO_INPUT: u8 = u8::MAX;

/// What a kernel does with the program's values.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    /// Stores them, in patches of so many rows.
    Map(u8),
    Reduce(Reducer),
}

const MOST_STEPS: usize = MOST_WEIGHT as usize;

/// It lies on the stack and is filled in place, since a cached expression must cost little.
#[derive(Debug)]
pub(super) struct Program<'n> {
    /// The output comes first.
    pub(super) operands: ArrayVec<Operand<'n>, { MOST_ARRAYS + 1 }>,
    scalars: ArrayVec<u64, { 2 * MOST_STEPS }>,
    steps: ArrayVec<Step, MOST_STEPS>,
    /// The steps of the nodes that may be met again.
    shared: ArrayVec<(*const (), u8), MOST_STEPS>,
}

impl<'n> Program<'n> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            operands: ArrayVec::new(),
            scalars: ArrayVec::new(),
            steps: ArrayVec::new(),
            shared: ArrayVec::new(),
        }
    }

    /// Adds the steps that compute `node`, and returns the number of the last. A node's weight
    /// keeps all the numbers below [`NO_INPUT`].
    pub(super) fn add<'a>(
        &mut self,
        node: &'n Shared<'a>,
        prepare: &mut impl Prepare<'a>,
    ) -> Result<u8> {
        let identity = Rc::as_ptr(node).cast();
        if let Some(known) = self.shared.iter().find(|known| known.0 == identity) {
            return Ok(known.1);
        }
        let Node { kind, element, shape, .. } = &**node;
        let operand = |start, places: &'n Places<'a>, unit| {
            Operand::new(start, unit, places.offset, [shape, &places.strides])
        };
        let step = match kind {
            Kind::Scalar(words) => {
                let start = self.scalars.len() as u8;
                words[..element.size().div_ceil(8)].iter().for_each(|&it| self.scalars.push(it));
                Step::Scalar(*element, start)
            }
            Kind::Load(source, places) => {
                let operand = operand(prepare.address(source)?, places, element.size());
                Step::Load(*element, self.operand(operand, true))
            }
            Kind::Address(source, places, pointee) => {
                let operand = operand(prepare.address(source)?, places, pointee.size());
                Step::Place(self.operand(operand, false))
            }
            Kind::Position(places) => Step::Place(self.operand(operand(0, places, 1), false)),
            Kind::Checked(indices, len) => {
                prepare.check(indices, *len)?;
                return self.add(indices, prepare);
            }
            Kind::Apply(op, inputs) => {
                let mut numbers = [NO_INPUT; 3];
                for (number, input) in numbers.iter_mut().zip(inputs.iter().flatten()) {
                    *number = self.add(input, prepare)?;
                }
                Step::Apply(*op, *element, numbers)
            }
            Kind::Reduce(..) => unreachable!("a reduction has a kernel of its own"),
        };
        let number = self.steps.len() as u8;
        self.steps.push(step);
        if Rc::strong_count(node) > 1 {
            self.shared.push((identity, number));
        }
        Ok(number)
    }

    fn operand(&mut self, mut operand: Operand<'n>, is_streamed: bool) -> u8 {
        operand.is_streamed = is_streamed;
        self.operands.push(operand);
        self.operands.len() as u8 - 1
    }

    /// How its kernel's argument begins: the `Program`, and the first `Cursor`.
    pub(super) fn write(&self, words: &mut Words) {
        self.scalars.iter().for_each(|&word| words.push(word));
        words.push(0);
        self.operands.iter().for_each(|operand| words.push(operand.first));
    }

    /// Its kernel, which depends on no size, stride or scalar's value.
    pub(super) fn kernel(
        &self,
        device: rock_hip::Device,
        form: Form,
        output: Type,
        most_axes: usize,
    ) -> Result<Kernel> {
        let head = match form {
            Form::Map(rows) => [0, rows],
            Form::Reduce(reducer) => [1, reducer as u8],
        };
        let mut key = ArrayVec::<u64, { MOST_STEPS + 1 }>::new();
        let word =
            |bytes: [u8; 5]| bytes.into_iter().fold(0, |word, byte| word << 8 | u64::from(byte));
        key.push(word([head[0], head[1], most_axes as u8, output as u8, 0]));
        for &step in &self.steps {
            key.push(word(match step {
                Step::Scalar(element, _) => [u8::MAX, element as u8, 0, 0, 0],
                Step::Load(element, _) => [u8::MAX - 1, element as u8, 0, 0, 0],
                Step::Place(_) => [u8::MAX - 2, 0, 0, 0, 0],
                Step::Apply(op, element, [a, b, c]) => [op as u8, element as u8, a, b, c],
            }));
        }
        Kernel::cached(device, &key, || self.text(form, output, most_axes))
    }

    fn text(&self, form: Form, output: Type, most_axes: usize) -> String {
        let (mut fields, mut loads, mut body) = (String::new(), String::new(), String::new());
        for (number, &step) in self.steps.iter().enumerate() {
            let mut input = |class: String, k| {
                let _ = write!(fields, " {class} x{k};");
                let _ = write!(loads, "{{patch, {k}}}, ");
                format!("inputs.x{k}.get(row, column)")
            };
            let value = match step {
                Step::Scalar(element, at) => {
                    format!("widen(bit_cast<{element:?}>(scalars[{at}]))")
                }
                Step::Load(element, k) => input(format!("Elements<{element:?}, Rows>"), k),
                Step::Place(k) => input("Places".into(), k),
                Step::Apply(op, element, inputs) => {
                    let given = inputs.iter().filter(|&&it| it != NO_INPUT);
                    let inputs = Vec::from_iter(given.map(|it| format!("v{it}"))).join(", ");
                    match op {
                        Op::Cast | Op::Fetch => format!("op::{op:?}<{element:?}>({inputs})"),
                        _ => format!("op::{op:?}({inputs})"),
                    }
                }
            };
            let _ = writeln!(body, "    const auto v{number} = {value};");
        }
        let (header, task, call) = match form {
            Form::Map(rows) => ("map.h", "Map", format!("map<Program, {rows}>")),
            Form::Reduce(it) => ("reduce.h", "Reduce", format!("reduce<Program, {it:?}>")),
        };
        let (words, last) = (self.scalars.len() + 1, self.steps.len() - 1);
        let entry =
            kernel::entry("expression", "Task", &format!("{call}(task.walk, task.program)"));
        kernel::preamble(header, most_axes, self.operands.len())
            + &format!(
                "namespace rock {{
struct Program {{
  using Output = {output:?};
  U64 scalars[{words}];
  template <int Rows> struct Inputs {{{fields} }};
  template <int Rows> DEVICE static Inputs<Rows> load(const Patch& patch) {{ return {{{loads}}}; }}
  template <int Rows> DEVICE auto value(const Inputs<Rows>& inputs, int row, int column) const {{
{body}    return v{last};
  }}
}};
struct Task {{ Program program; {task} walk; }};
}}
{entry}"
            )
    }
}
