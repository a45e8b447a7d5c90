//! Seeded cases of every operation, in each type and layout, compared with the reference.

pub(crate) mod attention;
pub(crate) mod convolution;
pub(crate) mod gradients;
pub(crate) mod normalization;
mod operand;
pub(crate) mod unary;

use std::fmt::Debug;

use fastrand::Rng;
use rock_hip::Stream;
use rock_miopen::{Engine, ErrorKind, Layout, Operation, Plan, Shape};

pub(crate) use self::operand::Number;

/// The cases of one test in one type and layout.
pub(crate) struct Sweep {
    engine: Engine,
    stream: Stream,
    layout: Layout,
    rng: Rng,
    /// The plan at hand, for a failure's message.
    case: String,
    served: usize,
    declined: usize,
}

/// A test, for `f32`, `f16` and `bf16`.
pub(crate) type Typed = [fn(&mut Sweep); 3];

/// Runs `test` in each type and layout, and returns how many cases were declined.
///
/// Only MIOpen may say that it lacks a case, and in `f32` and NCHW it must compute the most.
pub(crate) fn run(engine: Engine, test: Typed) -> usize {
    let (mut counts, mut seed) = (Vec::new(), 0);
    for typed in test {
        for layout in [Layout::Nchw, Layout::Nhwc] {
            seed += 1;
            let (stream, rng, case) = (crate::stream(), Rng::with_seed(seed), String::new());
            let mut sweep = Sweep { engine, stream, layout, rng, case, served: 0, declined: 0 };
            typed(&mut sweep);
            counts.push([sweep.served, sweep.declined]);
        }
    }
    let [served, declined] = [0, 1].map(|which| counts.iter().map(|it| it[which]).sum::<usize>());
    println!("shown: {engine} computed {served} cases rightly, and declined {declined}");
    assert!(counts[0][0] > 0 && counts[0][0] >= counts[0][1], "{counts:?}");
    declined
}

impl Sweep {
    fn shape(&self, dims: [usize; 4]) -> Shape {
        Shape::new(dims, self.layout)
    }

    fn plan<T: Number, O: Operation + Debug>(
        &mut self,
        operation: O,
        input: [usize; 4],
    ) -> Option<Plan<T, O>> {
        let input = self.shape(input);
        self.case = format!("{operation:?} of {input} in {}", std::any::type_name::<T>());
        match Plan::with_engine(&self.stream, operation, input, self.engine) {
            Ok(plan) => {
                assert_eq!(plan.engine(), self.engine);
                self.case += &format!(" by {}", plan.algorithm());
                self.served += 1;
                Some(plan)
            }
            Err(error)
                if error.kind() == ErrorKind::Unsupported && self.engine == Engine::Miopen =>
            {
                println!("declined: {error}");
                self.declined += 1;
                None
            }
            Err(error) => panic!("{}: {error}", self.case),
        }
    }

    fn pick<V: Copy>(&mut self, values: &[V]) -> V {
        values[self.rng.usize(..values.len())]
    }

    /// Small lengths: mostly odd, and often 1.
    fn dims(&mut self) -> [usize; 4] {
        let picture = [1, 2, 5, 7, 8, 13];
        [
            self.pick(&[1, 2, 3]),
            self.pick(&[1, 3, 4, 8, 17, 36, 67]),
            self.pick(&picture),
            self.pick(&picture),
        ]
    }
}
