//! The sources of random bits, and the limits of each.

use rock_rand_sys::rocrand_rng_type as Type;

use crate::{Error, ErrorKind, Result};

const SOBOL_DIMENSIONS: usize = 20_000;
const SOBOL_POINTS: u64 = 1 << 32;
/// rocRAND makes a state of zeros from this seed, and then gives one value for ever.
const MRG_DEAD_SEED: u64 = 0xAAAA_AAAA_5555_5555;
/// rocRAND multiplies by the seed, so a multiple of one of these can zero that half of the state.
const MRG_MODULI: [u64; 2] = [4_294_967_087, 4_294_944_443];

/// A generator algorithm, with its seed or dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Philox4x32-10. It keeps no state on the device, so it starts at once; choose it if in doubt.
    Philox {
        /// The key. The counter is the offset divided by four.
        seed: u64,
    },
    /// Marsaglia's XORWOW, as 131,072 interleaved subsequences.
    Xorwow {
        /// Any value.
        seed: u64,
    },
    /// L'Ecuyer's MRG32k3a, as 131,072 interleaved subsequences.
    Mrg32k3a {
        /// Zero stands for 12345. The few that would leave a state of zeros are refused: other
        /// multiples of 4,294,967,087 or 4,294,944,443, and `0xAAAA_AAAA_5555_5555`.
        seed: u64,
    },
    /// Sobol's quasi-random sequence, in 32 bits, with Joe and Kuo's direction numbers.
    ///
    /// A buffer gets a whole number of points: all their first coordinates, then all their second,
    /// and so on. The first point is the origin, which an offset of 1 leaves out.
    Sobol {
        /// From 1 to 20,000.
        dimensions: usize,
    },
}

impl Engine {
    pub(crate) fn raw(self) -> Type {
        match self {
            Self::Philox { .. } => Type::ROCRAND_RNG_PSEUDO_PHILOX4_32_10,
            Self::Xorwow { .. } => Type::ROCRAND_RNG_PSEUDO_XORWOW,
            Self::Mrg32k3a { .. } => Type::ROCRAND_RNG_PSEUDO_MRG32K3A,
            Self::Sobol { .. } => Type::ROCRAND_RNG_QUASI_SOBOL32,
        }
    }

    pub(crate) fn is_sobol(self) -> bool {
        matches!(self, Self::Sobol { .. })
    }

    pub(crate) fn check(self, offset: u64) -> Result<()> {
        let message = match self {
            Self::Mrg32k3a { seed: MRG_DEAD_SEED } => {
                format!("with the seed {MRG_DEAD_SEED:#x}, MRG32k3a gives one value; use another")
            }
            Self::Mrg32k3a { seed: seed @ 1.. }
                if MRG_MODULI.iter().any(|&modulus| seed.is_multiple_of(modulus)) =>
            {
                format!(
                    "the seed {seed} is a multiple of a modulus of MRG32k3a, which can stop one of \
                     its two recurrences; use another"
                )
            }
            Self::Sobol { dimensions } if !(1..=SOBOL_DIMENSIONS).contains(&dimensions) => {
                format!(
                    "Sobol points have 1 to {SOBOL_DIMENSIONS} dimensions, and not {dimensions}"
                )
            }
            Self::Sobol { .. } if offset >= SOBOL_POINTS => {
                format!("the offset {offset} is past the {SOBOL_POINTS} points of Sobol's sequence")
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::InvalidInput, message))
    }

    /// Where a Sobol sequence at `point` stands after `len` more values. The others have no end.
    pub(crate) fn advance(self, point: u64, len: usize) -> Result<u64> {
        let Self::Sobol { dimensions } = self else { return Ok(point) };
        let (wanted, left) = ((len / dimensions) as u64, SOBOL_POINTS - point);
        let message = if !len.is_multiple_of(dimensions) {
            format!("{len} values are not a whole number of points in {dimensions} dimensions")
        } else if wanted > left {
            format!("{wanted} points are asked for, and Sobol's sequence has {left} left")
        } else {
            return Ok(point + wanted);
        };
        Err(Error::new(ErrorKind::Shape, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_engine_that_cannot_work_is_refused() {
        let sobol = |dimensions| Engine::Sobol { dimensions };
        for (engine, offset, text) in [
            (sobol(0), 0, "and not 0"),
            (sobol(20_001), 0, "1 to 20000"),
            (sobol((1 << 32) + 1), 0, "1 to 20000"),
            (sobol(1), 1 << 32, "the offset 4294967296"),
            (Engine::Mrg32k3a { seed: MRG_DEAD_SEED }, 0, "gives one value"),
            (Engine::Mrg32k3a { seed: (1 << 32) - 209 }, 0, "multiple of a modulus"),
            (Engine::Mrg32k3a { seed: 3 * ((1 << 32) - 22_853) }, 0, "multiple of a modulus"),
        ] {
            let error = engine.check(offset).unwrap_err();
            assert!(error.kind() == ErrorKind::InvalidInput, "{error:?}");
            assert!(error.to_string().contains(text), "{error}");
        }
        sobol(20_000).check((1 << 32) - 1).unwrap();
        Engine::Mrg32k3a { seed: 0 }.check(0).unwrap();
        Engine::Philox { seed: MRG_DEAD_SEED }.check(u64::MAX).unwrap();
    }

    #[test]
    fn sobol_gives_whole_points_and_never_starts_over() {
        let (sobol, end) = (Engine::Sobol { dimensions: 3 }, 1 << 32);
        assert_eq!(sobol.advance(end - 2, 6).unwrap(), end);
        for (point, len, text) in [(0, 7, "not a whole number"), (end - 2, 9, "has 2 left")] {
            let error = sobol.advance(point, len).unwrap_err();
            assert!(error.kind() == ErrorKind::Shape && error.to_string().contains(text));
        }
    }
}
