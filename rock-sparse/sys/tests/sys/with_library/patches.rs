//! What our patches mend, as a C program meets it.

use std::ptr::null_mut;

use rock_hip::{Buffer, Device};
use rock_sparse_sys::*;

#[test]
#[ignore = "needs rocSPARSE"]
fn the_whole_header_compiles_as_c() {
    let include = rock_harness::dist().join("include");
    let mut cc = rock_harness::cc();
    cc.args(["-fsyntax-only", "-D__HIP_PLATFORM_AMD__", "-xc", "-I"]).arg(&include);
    rock_harness::output_of(cc.arg(include.join("rocsparse/rocsparse.h")));
}

#[test]
#[ignore = "needs rocSPARSE"]
fn a_negative_complex_pivot_is_reported() -> Result<(), Box<dyn std::error::Error>> {
    let stream = Device::best()?.stream()?;
    let (offsets, columns) =
        (Buffer::upload(&stream, &[0, 1, 3])?, Buffer::upload(&stream, &[0, 0, 1])?);
    let mut values = Buffer::upload(&stream, &[[1.0f32, 0.0], [3.1, 0.7], [1.0, 0.0]])?;
    let mut work = Buffer::<u8>::zeroed(&stream, 1 << 20)?;
    let (rows, columns, values, work) =
        (offsets.as_ptr(), columns.as_ptr(), values.as_mut_ptr().cast(), work.as_mut_ptr().cast());
    let (mut handle, mut form, mut info, mut row) = (null_mut(), null_mut(), null_mut(), 0);
    let (anew, policy) = (
        rocsparse_analysis_policy::rocsparse_analysis_policy_force,
        rocsparse_solve_policy::rocsparse_solve_policy_auto,
    );
    // SAFETY: the matrix is sound, and the workspace is far larger than two rows need.
    let statuses = unsafe {
        [
            rocsparse_create_handle(&mut handle)?,
            rocsparse_set_stream(handle, stream.as_raw().cast())?,
            rocsparse_create_mat_descr(&mut form)?,
            rocsparse_create_mat_info(&mut info)?,
            rocsparse_ccsric0_analysis(
                handle, 2, 3, form, values, rows, columns, info, anew, policy, work,
            )?,
            rocsparse_ccsric0(handle, 2, 3, form, values, rows, columns, info, policy, work)?,
            rocsparse_csric0_singular_pivot(handle, info, &mut row)?,
        ]
    };
    assert_eq!((statuses, row), ([rocsparse_status::rocsparse_status_success; 7], 1));
    Ok(())
}
