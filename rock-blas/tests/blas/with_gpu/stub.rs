//! Other rocBLASes than ours: with and without Tensile files, and from older releases.

use std::ffi::CStr;
use std::{env, fs};

use ndarray::array;
use rock_blas::{
    Batched, Blas, Complex32, Diagonal, ErrorKind, GemmBackend, Matrix, Side, Single, Triangle,
    Vector, VectorMut, f16,
};
use rock_hip::Buffer;

use crate::case::stream;
use rock_harness::child;

rock_core::c_functions! {
    in rock_blas_sys::LIBRARY;
    fn take_last_call(out: *mut u8);
}

fn last_call() -> String {
    let mut text = [0; 256];
    // SAFETY: the stub's record is at most this long.
    unsafe { take_last_call(text.as_mut_ptr()).unwrap() };
    CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().to_owned()
}

/// Runs `body` on an emulated `target`, with the stub compiled with `defines`.
fn with_stub(target: &str, defines: &[&str], body: fn(&Blas)) {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("librocblas.so.4");
    if !child::is_child() {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/blas/with_gpu/stub.c");
        let mut cc = rock_harness::cc();
        cc.args(["-shared", "-fPIC", "-Wl,-soname,librocblas.so.4", source, "-o"]).arg(&library);
        assert!(
            cc.args(defines.iter().map(|name| format!("-D{name}"))).status().unwrap().success()
        );
    }
    let files = folder.path().join("rocblas/library");
    fs::create_dir_all(&files).unwrap();
    let served = if defines.contains(&"READY") { target } else { "gfx1030" };
    for name in
        [format!("TensileLibrary_lazy_{served}.dat"), format!("Kernels.so-000-{served}.hsaco")]
    {
        fs::write(files.join(name), "").unwrap();
    }
    let mut preload = env::var_os("LD_PRELOAD").unwrap_or_default();
    preload.extend([":".as_ref(), library.as_os_str()]);
    child::run(&[("LD_PRELOAD", &preload), ("ROCK_EMULATE", target.as_ref())], || {
        body(&Blas::new(&stream()).unwrap());
    });
}

fn square(blas: &Blas) -> ndarray::Array2<f32> {
    let a = Matrix::upload(blas.stream(), array![[1.0f32, 3.0], [2.0, 4.0]].t()).unwrap();
    blas.matmul(&a, &a).unwrap().download().unwrap()
}

#[test]
#[ignore = "needs the emulator"]
fn without_tensile_files_products_go_to_the_engine_and_the_rest_is_an_error() {
    with_stub("gfx1036", &[], |blas| {
        assert_eq!(square(blas), array![[7.0, 10.0], [15.0, 22.0]]);
        assert_eq!(blas.last_gemm_backend(), Some(GemmBackend::Engine));
        let matrix = || Matrix::<f32>::identity(blas.stream(), 2).unwrap();
        let (a, c) = (&matrix(), &mut matrix());
        let (left, t, d) = (Side::Left, Triangle::Lower, Diagonal::Unit);
        let results = [
            blas.set_gemm_backend(Some(GemmBackend::Rocblas)),
            blas.symm(left, t, 1.0, a, a, 0.0, &mut *c),
            blas.hemm(left, t, 1.0, a, a, 0.0, &mut *c),
            blas.syrk(t, 1.0, a, 0.0, &mut *c),
            blas.herk(t, 1.0, a, 0.0, &mut *c),
            blas.syr2k(t, 1.0, a, a, 0.0, &mut *c),
            blas.her2k(t, 1.0, a, a, 0.0, &mut *c),
            blas.syrkx(t, 1.0, a, a, 0.0, &mut *c),
            blas.herkx(t, 1.0, a, a, 0.0, &mut *c),
            blas.gemmt(t, 1.0, a, a, 0.0, &mut *c),
            blas.trmm(left, t, d, 1.0, a, a, &mut *c),
            blas.trmm_in_place(left, t, d, 1.0, a, &mut *c),
            blas.trsm(left, t, d, 1.0, a, &mut *c),
            blas.trtri(t, d, a, &mut *c),
            // SAFETY: the call touches nothing.
            unsafe { blas.with_handle("getrf", |_| std::process::abort()) },
        ];
        for error in results.map(Result::unwrap_err) {
            assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
            assert!(error.to_string().contains("gfx1036"), "{error}");
        }
        blas.scal(2.0, c.view_mut().diagonal()).unwrap();
        assert_eq!(last_call(), "scal of 32 bits: n=2 count=1");
    });
}

#[test]
#[ignore = "needs the emulator"]
fn tensile_kernels_are_used_unless_the_caller_says_otherwise() {
    with_stub("gfx1036", &["READY"], |blas| {
        square(blas);
        assert_eq!(
            (&*last_call(), blas.last_gemm_backend()),
            ("gemm NN", Some(GemmBackend::Rocblas))
        );
        blas.set_gemm_backend(Some(GemmBackend::Engine)).unwrap();
        assert_eq!(square(blas), array![[7.0, 10.0], [15.0, 22.0]]);
        assert_eq!((&*last_call(), blas.last_gemm_backend()), ("", Some(GemmBackend::Engine)));
    });
}

#[test]
#[ignore = "needs the emulator"]
fn tensile_kernels_are_passed_over_on_gfx803() {
    with_stub("gfx803", &["READY"], |blas| {
        // SAFETY: it calls nothing.
        let inside = unsafe { blas.with_handle("syrk", |_| unreachable!()) }.unwrap_err();
        assert!(inside.kind() == ErrorKind::Unsupported && inside.to_string().contains("Tensile"));
        assert_eq!(square(blas), array![[7.0, 10.0], [15.0, 22.0]]);
        assert_eq!((&*last_call(), blas.last_gemm_backend()), ("", Some(GemmBackend::Engine)));
    });
}

/// The stub has no routine that copies, so a copy would be an error.
#[test]
#[ignore = "needs the emulator"]
fn orders_and_adjoints_become_flags_and_no_copies() {
    with_stub("gfx1036", &["READY"], |blas| {
        let stream = blas.stream();
        let by_rows = Matrix::upload(stream, &ndarray::Array2::<Complex32>::ones((2, 2))).unwrap();
        let by_columns = Matrix::<Complex32>::zeros(stream, 2, 2).unwrap();
        let mut c = Matrix::zeros(stream, 2, 2).unwrap();
        let (one, x) = (Complex32::ONE, by_columns.col(0).unwrap());
        for (a, b, flags) in [
            (by_rows.view(), by_columns.view(), "gemm TN"),
            (by_rows.t(), by_columns.adjoint(), "gemm NC"),
            (by_rows.conj(), by_columns.t(), "gemm CT"),
        ] {
            blas.gemm(one, a, b, one, &mut c).unwrap();
            assert_eq!(last_call(), flags);
        }
        blas.gemm(one, by_rows.adjoint(), &by_rows, one, c.view_mut().t()).unwrap();
        assert_eq!(last_call(), "gemm NC");
        // No flag conjugates without transposing, but the whole equation can be conjugated.
        blas.gemv(one, by_rows.adjoint(), x.conj(), one, c.view_mut().col(0).unwrap()).unwrap();
        assert_eq!(last_call(), format!("gemv N 2x2 {:p}", by_rows.as_ptr()));
    });
}

fn scale_empty_vectors(blas: &Blas, count: usize) -> rock_blas::Result<()> {
    blas.scal(2.0, &mut Vector::<f32, _>::zeros_batch(blas.stream(), Batched(count), 0)?)
}

#[test]
#[ignore = "needs the emulator"]
fn a_size_past_i32_takes_the_64_bit_entry_point() {
    with_stub("gfx1036", &["READY", "WIDE"], |blas| {
        for (count, bits) in [((1 << 31) - 1, 32), (1 << 31, 64), ((1 << 32) + 5, 64)] {
            scale_empty_vectors(blas, count).unwrap();
            assert_eq!(last_call(), format!("scal of {bits} bits: n=0 count={count}"));
        }
    });
}

#[test]
#[ignore = "needs the emulator"]
fn rocm_5_gets_its_own_trmm_and_no_truncated_size() {
    with_stub("gfx1036", &["READY", "LEGACY"], |blas| {
        let error = scale_empty_vectors(blas, (1 << 32) + 5).unwrap_err();
        assert_eq!((error.kind(), &*last_call()), (ErrorKind::TooLarge, ""), "{error}");
        let a = Matrix::<f32>::identity(blas.stream(), 2).unwrap();
        let mut c = Matrix::zeros_batch(blas.stream(), Batched(3), 2, 2).unwrap();
        blas.trmm(Side::Left, Triangle::Lower, Diagonal::Unit, 1.0, &a, &a, &mut c).unwrap();
        assert_eq!(last_call(), format!("trmm in {:p}, count=3", c.as_ptr()));
    });
}

/// Triples 1 and -1, which lie more than `i32::MAX` elements apart.
fn scale_far_apart(blas: &Blas) -> rock_blas::Result<Vec<f16>> {
    let step = (1 << 31) + 3;
    // SAFETY: only the two elements that are written here are used.
    let mut buffer = unsafe { Buffer::uninit(blas.stream(), step + 1)? };
    buffer.slice_mut(..1)?.copy_from_host(&[f16::ONE])?;
    buffer.slice_mut(step..)?.copy_from_host(&[f16::NEG_ONE])?;
    let mut x = VectorMut::from_slice(&mut buffer, Single, 2, step, 0)?;
    blas.scal(3.0, &mut x)?;
    Ok(x.download()?.to_vec())
}

#[test]
#[ignore = "needs the emulator, with 4 GiB"]
fn a_step_past_i32_works_in_our_rocblas_and_is_refused_in_rocm_5() {
    with_stub("gfx1036", &["READY", "LEGACY", "WIDE"], |blas| {
        assert_eq!(scale_far_apart(blas).unwrap_err().kind(), ErrorKind::TooLarge);
    });
    if !child::is_child() {
        let found = scale_far_apart(&Blas::new(&stream()).unwrap()).unwrap();
        assert_eq!(found, [3.0, -3.0].map(f16::from_f32));
    }
}

#[test]
#[ignore = "needs the emulator, with 4 GiB"]
fn a_gemv_that_would_leave_a_stack_address_in_a_graph_is_refused() {
    with_stub("gfx1036", &["READY", "WIDE"], |blas| {
        let (stream, len) = (blas.stream(), 1 << 31);
        // SAFETY: no element is read.
        let long = unsafe { Buffer::<f16>::uninit(stream, len) }.unwrap();
        let x = Vector::from_buffer(long, Single, len).unwrap();
        let scalar = Vector::upload(stream, &[1.0f32]).unwrap();
        let mut y = Vector::zeros(stream, 1).unwrap();
        let product = || blas.gemv(&scalar, x.as_column()?.t(), &x, &scalar, &mut y);
        let error = stream.capture(product).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Capturing, "{error}");
    });
}
