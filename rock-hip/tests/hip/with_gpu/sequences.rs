//! Seeded random sequences of safe calls on several streams, devices and threads, compared with
//! the same steps on the host.
//!
//! A seed fixes each thread's choices but not how the threads interleave. They share the streams,
//! modules and frozen buffers, and take turns at desks, which hold everything else.

use std::collections::HashMap;
use std::sync::Mutex;
use std::{array, mem, thread};

use fastrand::Rng;
use rock_hip::{
    Buffer, Device, ErrorKind, Frozen, Graph, Managed, Module, Pinned, Result, Slice, SliceMut,
    Stream, Transfer,
};

use super::{devices, mix, mixed, module_on};
use crate::futures::block_on;

const LEN: usize = 8;
type Values = [u32; LEN];

struct World {
    streams: Mutex<Vec<Stream>>,
    modules: Mutex<HashMap<Device, Module>>,
    frozen: Mutex<Vec<(Frozen<u32>, Values)>>,
    desks: [Mutex<Desk>; 4],
}

#[derive(Default)]
struct Desk {
    /// Each with its place in `model`.
    arrays: Vec<(Array, usize)>,
    /// What every array so far should hold, since graphs go on using dropped ones.
    model: Vec<Values>,
    graphs: Vec<(Graph, Vec<Step>)>,
    transfers: Vec<(Transfer<u32>, Values)>,
}

enum Array {
    Device(Buffer<u32>),
    Managed(Managed<u32>),
}

/// Work on places in the model.
#[derive(Clone, Copy)]
enum Step {
    Zero(usize),
    Copy { from: usize, to: usize },
    Mix { from: usize, to: usize },
}

impl Array {
    fn read(&self) -> Slice<'_, u32> {
        match self {
            Self::Device(buffer) => buffer.as_slice(),
            Self::Managed(managed) => managed.as_slice(),
        }
    }

    fn write(&mut self) -> SliceMut<'_, u32> {
        match self {
            Self::Device(buffer) => buffer.as_slice_mut(),
            Self::Managed(managed) => managed.as_slice_mut(),
        }
    }
}

impl Step {
    fn apply(self, model: &mut [Values]) {
        match self {
            Self::Zero(to) => model[to] = [0; LEN],
            Self::Copy { from, to } => model[to] = model[from],
            Self::Mix { from, to } => {
                model[to] = array::from_fn(|i| mixed(model[from][i], model[to][i]))
            }
        }
    }
}

fn take<T>(items: &mut Vec<T>, rng: &mut Rng) -> Option<T> {
    (!items.is_empty()).then(|| items.swap_remove(rng.usize(..items.len())))
}

fn discard<T>(item: T, rng: &mut Rng) {
    if rng.u8(..8) == 0 {
        mem::forget(item);
    }
}

/// `None` if the call was refused for a reason that another call of the sequence can give.
#[track_caller]
fn unless<T>(refusal: ErrorKind, result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_eq!(error.kind(), refusal, "{error}")).ok()
}

impl World {
    fn stream(&self, rng: &mut Rng) -> Stream {
        rng.choice(self.streams.lock().unwrap().iter()).unwrap().clone()
    }

    /// Queues or records work that writes `target`, which is not on the desk.
    fn work(&self, desk: &mut Desk, (target, to): &mut (Array, usize), rng: &mut Rng) -> Step {
        let (stream, to) = (target.read().stream().clone(), *to);
        let module = self.modules.lock().unwrap()[&stream.device()].clone();
        let frozen = rng.choice(self.frozen.lock().unwrap().iter()).cloned();
        let frozen = frozen.filter(|(it, _)| it.device() == stream.device() && rng.bool());
        let neighbours: Vec<_> =
            desk.arrays.iter().filter(|it| *it.0.read().stream() == stream).collect();
        let (source, from) = if let Some((frozen, values)) = &frozen {
            desk.model.push(*values);
            (frozen.on(&stream).unwrap(), desk.model.len() - 1)
        } else if let Some((array, from)) = rng.choice(neighbours) {
            (array.read(), *from)
        } else {
            target.write().zero().unwrap();
            return Step::Zero(to);
        };
        match rng.u8(..6) {
            0 => target.write().copy_from(source).unwrap(),
            1 => target.write().copy_2d_from(4, source, 4, [4, 2]).unwrap(),
            _ => {
                mix(&module, source, target.write());
                return Step::Mix { from, to };
            }
        }
        Step::Copy { from, to }
    }

    fn create(&self, desk: &mut Desk, rng: &mut Rng) {
        let (stream, values) = (self.stream(rng), array::from_fn(|_| rng.u32(..)));
        let mut array = match rng.u8(..6) {
            0 => Array::Managed(Managed::zeroed(&stream, LEN).unwrap()),
            1 => Array::Device(Buffer::unpooled(&stream, LEN).unwrap()),
            _ => Array::Device(Buffer::zeroed(&stream, LEN).unwrap()),
        };
        let pinned = Pinned::from_slice(stream.device(), &values).unwrap();
        desk.transfers.push((array.write().copy_from_pinned(pinned).unwrap(), values));
        desk.arrays.push((array, desk.model.len()));
        desk.model.push(values);
    }

    fn record(&self, desk: &mut Desk, target: &mut (Array, usize), rng: &mut Rng) {
        let stream = target.0.read().stream().clone();
        let recorded = stream.capture_with(|| {
            let steps = (0..rng.u8(1..4)).map(|_| self.work(desk, target, rng)).collect();
            if rng.u8(..4) == 0 {
                discard(take(&mut desk.arrays, rng), rng);
            }
            // A wait fails, and so discards the recording.
            if rng.u8(..5) == 0 { stream.synchronize().map(|()| steps) } else { Ok(steps) }
        });
        desk.graphs.extend(unless(ErrorKind::Capturing, recorded));
    }

    /// One call on one of the desk's arrays.
    fn use_array(&self, desk: &mut Desk, rng: &mut Rng) {
        let Some(mut target) = take(&mut desk.arrays, rng) else { return };
        let (stream, expected) = (target.0.read().stream().clone(), desk.model[target.1]);
        match (rng.u8(..20), &mut target.0) {
            (0, _) => return discard(target, rng),
            (1, Array::Device(_)) => {
                let Array::Device(buffer) = target.0 else { unreachable!() };
                let frozen = unless(ErrorKind::InUse, buffer.freeze());
                return self.frozen.lock().unwrap().extend(frozen.map(|it| (it, expected)));
            }
            (2 | 3, array) => {
                let to = self.stream(rng);
                let is_near = to.device() == stream.device();
                let refusal = if is_near { ErrorKind::InUse } else { ErrorKind::WrongStream };
                match array {
                    Array::Device(buffer) => unless(refusal, buffer.move_to(&to)),
                    Array::Managed(managed) => unless(refusal, managed.move_to(&to)),
                };
            }
            (4 | 5, Array::Managed(managed)) => {
                let mut host = managed.host().unwrap();
                assert_eq!(*host, expected);
                host.reverse();
                desk.model[target.1].reverse();
                desk.replay(rng);
                discard(host, rng);
            }
            (4, array) => assert_eq!(array.read().download().unwrap(), expected),
            (5 | 6, array) => {
                let pinned = Pinned::zeroed(stream.device(), LEN).unwrap();
                desk.transfers.push((array.read().copy_to_pinned(pinned).unwrap(), expected));
            }
            (7..10, array) => {
                if let Some((source, from)) = rng.choice(&desk.arrays) {
                    array.write().copy_from_peer(source.read()).unwrap();
                    Step::Copy { from: *from, to: target.1 }.apply(&mut desk.model);
                }
            }
            (10 | 11, _) => self.record(desk, &mut target, rng),
            _ => self.work(desk, &mut target, rng).apply(&mut desk.model),
        }
        desk.arrays.push(target);
    }

    fn step(&self, rng: &mut Rng) {
        let desk = &mut *self.desks[rng.usize(..self.desks.len())].lock().unwrap();
        match rng.u8(..64) {
            0..6 if desk.arrays.len() < 12 => self.create(desk, rng),
            6..12 => desk.replay(rng),
            12 | 13 => discard(take(&mut desk.graphs, rng), rng),
            14..17 => desk.end_transfer(rng),
            17 | 18 => {
                let frozen = take(&mut self.frozen.lock().unwrap(), rng);
                discard(frozen, rng);
            }
            19 => {
                let mut streams = self.streams.lock().unwrap();
                discard(take(&mut streams, rng), rng);
                streams.push(rng.choice(devices()).unwrap().stream().unwrap());
            }
            20 => {
                let device = self.stream(rng).device();
                discard(self.modules.lock().unwrap().insert(device, module_on(device)), rng);
            }
            21 => self.stream(rng).wait(&self.stream(rng).record().unwrap()).unwrap(),
            22 => discard(self.stream(rng).into_future(), rng),
            23 if rng.u8(..4) == 0 => {
                self.stream(rng).device().synchronize().unwrap();
            }
            _ => self.use_array(desk, rng),
        }
    }
}

impl Desk {
    fn replay(&mut self, rng: &mut Rng) {
        if let Some((graph, steps)) = rng.choice(&self.graphs)
            && unless(ErrorKind::InUse, graph.replay()).is_some()
        {
            steps.iter().for_each(|step| step.apply(&mut self.model));
        }
    }

    fn end_transfer(&mut self, rng: &mut Rng) {
        let Some((transfer, expected)) = take(&mut self.transfers, rng) else { return };
        match rng.u8(..3) {
            0 => assert_eq!(*transfer.wait().unwrap(), expected),
            1 => assert_eq!(*block_on(transfer).unwrap(), expected),
            _ => discard(transfer, rng),
        }
    }
}

fn run(seed: u64, threads: u64) {
    let devices = devices();
    let world = World {
        streams: Mutex::new(
            devices.iter().cycle().take(4).map(|it| it.stream().unwrap()).collect(),
        ),
        modules: Mutex::new(devices.iter().map(|&device| (device, module_on(device))).collect()),
        frozen: Mutex::default(),
        desks: Default::default(),
    };
    thread::scope(|scope| {
        for thread in 0..threads {
            let (world, mut rng) = (&world, Rng::with_seed(seed * 8 + thread));
            let named = thread::Builder::new().name(format!("seed {seed}, thread {thread}"));
            let steps = move || (0..1200 / threads).for_each(|_| world.step(&mut rng));
            named.spawn_scoped(scope, steps).unwrap();
        }
    });
    for desk in world.desks.map(|desk| desk.into_inner().unwrap()) {
        for (array, place) in &desk.arrays {
            assert_eq!(array.read().download().unwrap(), desk.model[*place], "seed {seed}");
        }
        for (transfer, expected) in desk.transfers {
            assert_eq!(*transfer.wait().unwrap(), expected, "seed {seed}");
        }
    }
    devices.iter().for_each(|device| device.synchronize().unwrap());
}

#[test]
#[ignore = "needs a GPU"]
fn no_sequence_of_safe_calls_faults_or_miscomputes() {
    crate::child::run_on_two_gpus(|| (0..16).for_each(|seed| run(seed, 1 + seed % 4)));
}
