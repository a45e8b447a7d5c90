//! Handles and transfers among asynchronous tasks.

use std::sync::{Arc, mpsc};

use ndarray::array;
use rock_blas::{Blas, Matrix};
use rock_hip::{Buffer, Pinned, Result};

use super::stream;

struct Model {
    blas: Blas,
    weights: Matrix<f32>,
}

impl Model {
    async fn infer(&self, x: f32) -> Result<f32> {
        let stream = self.blas.stream();
        let y = self.blas.matmul(&self.weights, &Matrix::upload(stream, &array![[x]])?)?;
        stream.await?;
        Ok(y.download()?[[0, 0]])
    }
}

#[test]
#[ignore = "needs a GPU"]
fn tasks_on_several_threads_share_a_model() -> Result<()> {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(rock_solver::Qr<f32>, rock_fft::InPlacePlan<f32>, rock_rand::Generator)>();
    is_shared::<(rock_miopen::Plan<f32, rock_miopen::Convolution>, rock_kernels::Engine)>();

    let stream = stream();
    let weights = Matrix::upload(&stream, &array![[3.0]])?;
    let model = Arc::new(Model { blas: Blas::new(&stream)?, weights });
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(3).build().unwrap();
    let spawn =
        |(x, model): (u8, Arc<Model>)| runtime.spawn(async move { model.infer(x.into()).await });
    let tasks: Vec<_> = (0..24).zip(std::iter::repeat(model)).map(spawn).collect();
    for (x, task) in tasks.into_iter().enumerate() {
        assert_eq!(runtime.block_on(task).unwrap()?, 3.0 * x as f32);
    }
    Ok(())
}

#[test]
#[ignore = "needs an AMD GPU"]
fn dropping_a_transfer_does_not_wait_for_its_stream() -> Result<()> {
    unsafe extern "C" fn hold(
        _: rock_hip_sys::hipStream_t,
        _: rock_hip_sys::hipError_t,
        gate: *mut std::ffi::c_void,
    ) {
        // SAFETY: the test gave away this box.
        let (released, verdict) = *unsafe { Box::<Gate>::from_raw(gate.cast()) };
        // The limit only keeps a failure from hanging.
        let _ = verdict.send(released.recv_timeout(std::time::Duration::from_secs(20)).is_ok());
    }
    type Gate = (mpsc::Receiver<()>, mpsc::Sender<bool>);

    let stream = stream();
    let (buffer, host) = (Buffer::upload(&stream, &[1u8])?, Pinned::zeroed(stream.device(), 1)?);
    let ((release, released), (verdict, was_held)) = (mpsc::channel(), mpsc::channel());
    let gate = Box::into_raw(Box::<Gate>::new((released, verdict)));
    // SAFETY: the stream is alive, and the callback takes the box.
    let status = unsafe {
        rock_hip_sys::hipStreamAddCallback(stream.as_raw().cast(), Some(hold), gate.cast(), 0)?
    };
    assert_eq!(status.0, 0);
    drop(buffer.as_slice().copy_to_pinned(host)?);
    let _ = release.send(());
    assert!(was_held.recv().unwrap());
    stream.device().synchronize()
}
