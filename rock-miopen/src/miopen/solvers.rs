//! MIOpen's solvers of convolutions, and the table of those that are known to be wrong.
//!
//! A solver keeps its ID in every release, since MIOpen's databases and its users store them.

use std::borrow::Cow;

use rock_kernels::DataType;
use rock_miopen_sys::{miopenConvAlgorithm_t as Family, miopenConvSolution_t as Solution};

/// MIOpen's own names of the solvers that this file speaks of, and of the usual ones.
const NAMES: &[(u64, &str)] = &[
    (11, "ConvOclDirectFwd"),
    (14, "ConvBinWinograd3x3U"),
    (15, "ConvBinWinogradRxS"),
    (18, "ConvOclBwdWrW2<1>"),
    (19, "ConvOclBwdWrW2<2>"),
    (20, "ConvOclBwdWrW2<4>"),
    (21, "ConvOclBwdWrW2<8>"),
    (22, "ConvOclBwdWrW2<16>"),
    (23, "ConvOclBwdWrW2NonTunable"),
    (24, "ConvOclBwdWrW53"),
    (37, "ConvBinWinogradRxSf3x2"),
    (53, "ConvBinWinogradRxSf2x3"),
    (84, "ConvBinWinogradRxSf2x3g1"),
    (85, "ConvDirectNaiveConvFwd"),
    (86, "ConvDirectNaiveConvBwd"),
    (87, "ConvDirectNaiveConvWrw"),
    (88, "GemmFwd1x1_0_1"),
    (90, "GemmFwd1x1_0_2"),
    (91, "GemmFwdRest"),
    (95, "GemmBwd1x1_stride2"),
    (96, "GemmBwd1x1_stride1"),
    (97, "GemmBwdRest"),
    (101, "GemmWrw1x1_stride1"),
    (102, "GemmWrwUniversal"),
    (130, "ConvBinWinogradRxSFused"),
    (131, "ConvBinWinogradRxSf2x3g1Fused"),
    (139, "ConvWinoFuryRxS<2-3>"),
];

/// The Winograd solvers of several passes, one of which is rocBLAS's.
const MULTIPASS: &[u64] = &[35, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 67, 68, 69, 70, 71];

struct Fault {
    /// The start of a target's name.
    targets: &'static str,
    solvers: Solvers,
    when: fn(&Case<'_>) -> bool,
    /// What goes wrong, and who says so.
    what: &'static str,
}

enum Solvers {
    These(&'static [u64]),
    CallingRocblas,
}

const FAULTS: &[Fault] = &[
    Fault {
        targets: "gfx",
        solvers: Solvers::CallingRocblas,
        when: |case| case.products == Products::Missing,
        what: "rocBLAS has no Tensile files for the device, and would abort the process",
    },
    Fault {
        targets: "gfx",
        solvers: Solvers::These(&[97, 101, 102]),
        when: |case| case.data != DataType::F32,
        what: "it rounds its partial sums to 16 bits, as the emulator shows",
    },
    Fault {
        targets: "gfx803",
        solvers: Solvers::CallingRocblas,
        when: |case| case.products == Products::Tensile,
        what: "users report that Tensile's kernels miscompute",
    },
    Fault {
        targets: "gfx803",
        solvers: Solvers::These(&[11, 18, 19, 20, 21, 22, 23, 24]),
        when: |case| case.is_grouped,
        what: "users report that the grouped direct convolution reads out of bounds",
    },
    Fault {
        targets: "gfx803",
        solvers: Solvers::These(&[130, 131]),
        when: |_| true,
        what: "users report that the fused Winograd is wrong",
    },
    Fault {
        targets: "gfx90a",
        solvers: Solvers::These(&[84]),
        when: |case| case.data == DataType::F16,
        what: "it loses precision in its sums, by issue 7024 of ROCm/rocm-libraries",
    },
    Fault {
        targets: "gfx12",
        solvers: Solvers::These(&[139]),
        when: |case| case.is_grouped,
        what: "it is wrong with groups, by issue 4998 of ROCm/rocm-libraries",
    },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pass {
    Forward,
    InputGradient,
    FilterGradient,
}

impl Pass {
    /// The two that the pass reads and the one that it writes, as MIOpen's functions take them.
    pub(super) fn order<T>(self, input: T, filter: T, output: T) -> [T; 3] {
        match self {
            Self::Forward => [filter, input, output],
            Self::InputGradient => [output, filter, input],
            Self::FilterGradient => [output, input, filter],
        }
    }
}

/// The kernels with which rocBLAS would multiply matrices on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Products {
    /// It was built without Tensile, as ours is.
    Plain,
    Tensile,
    Missing,
}

/// What a fault may depend on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Case<'a> {
    pub(super) target: &'a str,
    pub(super) data: DataType,
    pub(super) is_grouped: bool,
    pub(super) products: Products,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Solver {
    pub(super) id: u64,
    family: Family,
}

impl Solver {
    pub(super) fn of(solution: &Solution) -> Self {
        Self { id: solution.solution_id, family: solution.algorithm }
    }

    /// The reference kernel, which takes every type, layout and window.
    pub(super) fn naive(pass: Pass) -> Self {
        let id = match pass {
            Pass::Forward => 85,
            Pass::InputGradient => 86,
            Pass::FilterGradient => 87,
        };
        Self { id, family: Family::miopenConvolutionAlgoDirect }
    }

    pub(super) fn is_naive(&self) -> bool {
        (85..=87).contains(&self.id)
    }

    pub(super) fn is_winograd(&self) -> bool {
        self.family == Family::miopenConvolutionAlgoWinograd
    }

    /// Such kernels use scalar and buffer loads, which drop the low bits of an address.
    pub(super) fn may_be_assembly(&self) -> bool {
        !self.is_naive() && self.family != Family::miopenConvolutionAlgoGEMM
    }

    pub(super) fn name(&self) -> Cow<'static, str> {
        let family = match self.family {
            Family::miopenConvolutionAlgoGEMM => "GEMM",
            Family::miopenConvolutionAlgoFFT => "FFT",
            Family::miopenConvolutionAlgoWinograd => "Winograd",
            Family::miopenConvolutionAlgoImplicitGEMM => "implicit GEMM",
            _ => "direct",
        };
        match NAMES.iter().find(|(id, _)| *id == self.id) {
            Some((_, name)) => (*name).into(),
            None => format!("{family} solver {}", self.id).into(),
        }
    }

    /// Why it must not be used, if it must not.
    pub(super) fn fault(&self, case: &Case<'_>) -> Option<&'static str> {
        let is_named = |fault: &&Fault| match fault.solvers {
            Solvers::These(ids) => ids.contains(&self.id),
            Solvers::CallingRocblas => {
                self.family == Family::miopenConvolutionAlgoGEMM || MULTIPASS.contains(&self.id)
            }
        };
        let applies = |fault: &&Fault| case.target.starts_with(fault.targets) && (fault.when)(case);
        FAULTS.iter().filter(is_named).find(applies).map(|fault| fault.what)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Case<'_> = Case {
        target: "gfx803",
        data: DataType::F32,
        is_grouped: false,
        products: Products::Plain,
    };

    fn is_barred(name: &str, case: Case<'_>) -> bool {
        let id = NAMES.iter().find(|(_, known)| *known == name).unwrap().0;
        let family = match name.starts_with("Gemm") {
            true => Family::miopenConvolutionAlgoGEMM,
            false => Family::miopenConvolutionAlgoDirect,
        };
        Solver { id, family }.fault(&case).is_some()
    }

    #[test]
    fn a_solver_is_barred_only_where_it_is_wrong() {
        let grouped = Case { is_grouped: true, ..PLAIN };
        assert!(is_barred("ConvOclDirectFwd", grouped) && is_barred("ConvOclBwdWrW53", grouped));
        assert!(!is_barred("ConvOclDirectFwd", PLAIN));
        assert!(!is_barred("ConvOclDirectFwd", Case { target: "gfx900", ..grouped }));
        assert!(is_barred("GemmBwdRest", Case { data: DataType::Bf16, ..PLAIN }));
        assert!(!is_barred("GemmBwdRest", PLAIN));
        assert!(is_barred("ConvBinWinogradRxSFused", PLAIN));
        assert!(!is_barred("ConvBinWinogradRxS", PLAIN));
        assert!(is_barred("ConvWinoFuryRxS<2-3>", Case { target: "gfx1201", ..grouped }));
        assert!(!is_barred("ConvWinoFuryRxS<2-3>", Case { target: "gfx1100", ..grouped }));
    }

    #[test]
    fn rocblas_is_not_reached_where_it_would_abort_or_miscompute() {
        for (target, products, barred) in [
            ("gfx1036", Products::Missing, true),
            ("gfx1036", Products::Tensile, false),
            ("gfx803", Products::Tensile, true),
            ("gfx803", Products::Plain, false),
        ] {
            let case = Case { target, products, ..PLAIN };
            assert_eq!(is_barred("GemmFwdRest", case), barred, "{case:?}");
            let multipass = Solver { id: 41, family: Family::miopenConvolutionAlgoWinograd };
            assert_eq!(multipass.fault(&case).is_some(), barred, "{case:?}");
            assert_eq!(Solver::naive(Pass::Forward).fault(&case), None);
        }
    }

    mod with_library {
        use std::ffi::{CString, c_char};

        use super::*;

        rock_core::c_functions! {
            in rock_miopen_sys::LIBRARY;
            // The constructor of `miopen::solver::Id` from a name. Its first word is the ID.
            fn _ZN6miopen6solver2IdC1EPKc(this: *mut [u64; 2], name: *const c_char);
        }

        fn id_of(name: &str) -> u64 {
            let (mut id, name) = ([0; 2], CString::new(name).unwrap());
            // SAFETY: the class holds an integer and a flag, and the name is a C string.
            unsafe { _ZN6miopen6solver2IdC1EPKc(&mut id, name.as_ptr()).unwrap() };
            id[0]
        }

        #[test]
        #[ignore = "needs MIOpen"]
        fn the_ids_are_the_librarys_own() {
            let found: Vec<_> = NAMES.iter().map(|&(_, name)| (id_of(name), name)).collect();
            assert_eq!(found, NAMES);
            let gradients = "3-4 3-5 3-6 3-2 3-3 7-2 7-3 7-2-1-1 7-3-1-1 1-1-7-2 1-1-7-3 5-3 5-4";
            let gradients =
                gradients.split(' ').map(|it| format!("ConvWinograd3x3MultipassWrW<{it}>"));
            let others = (2..=6).map(|tile| format!("ConvMPBidirectWinograd<{tile}-3>"));
            assert_eq!(gradients.chain(others).map(|it| id_of(&it)).collect::<Vec<_>>(), MULTIPASS);
        }
    }
}
