//! Each engine's exact sequence, against its published values or its recurrence on the host.

use rock_rand::{Bits, Engine, Uniform};

use super::{draw, generator};

/// XORWOW and MRG32k3a give a value of each subsequence in turn.
const SUBSEQUENCES: usize = 131_072;

/// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    for _ in 0..10 {
        let (low0, high0) = counter[0].carrying_mul(0xd251_1f53, 0);
        let (low2, high2) = counter[2].carrying_mul(0xcd9e_8d57, 0);
        counter = [high2 ^ counter[1] ^ key[0], low2, high0 ^ counter[3] ^ key[1], low0];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    counter
}

/// The counters, keys and results of Random123's `kat_vectors`.
const KNOWN: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([!0; 4], [!0; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[test]
#[ignore = "needs rocRAND"]
fn philox_gives_its_published_answers() {
    assert_eq!(draw::<u32>(&mut generator(Engine::Philox { seed: 0 }, 0), 4, Bits), KNOWN[0].2);

    // An offset sets only 62 bits of the counter, so the other vectors vouch for the host's Philox,
    // and that for the device's, at their keys and as much of their counters as can be set.
    for (counter, key, result) in KNOWN {
        assert_eq!(philox(counter, key), result);
        let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let offset = (join(counter[0], counter[1]) << 2) + 1;
        let got = draw::<u32>(
            &mut generator(Engine::Philox { seed: join(key[0], key[1]) }, offset),
            999,
            Bits,
        );
        let block = |at: u64| philox([at as u32, (at >> 32) as u32, 0, 0], key);
        assert!(got.into_iter().eq((offset / 4..).flat_map(block).skip(1).take(999)));
    }
}

/// Draws a few rounds of every subsequence, checks that an offset gives the same, and returns the
/// words of the last subsequence.
fn last_subsequence(engine: Engine, rounds: usize) -> Vec<u32> {
    let mut first = generator(engine, 0);
    let words: Vec<u32> =
        [5, rounds * SUBSEQUENCES - 5].map(|n| draw(&mut first, n, Bits)).concat();
    let offset = SUBSEQUENCES + 3;
    assert_eq!(draw::<u32>(&mut generator(engine, offset as u64), 99, Bits), words[offset..][..99]);
    words.into_iter().skip(SUBSEQUENCES - 1).step_by(SUBSEQUENCES).collect()
}

#[test]
#[ignore = "needs rocRAND"]
fn xorwow_follows_marsaglias_recurrence_and_repeats_from_its_seed() {
    let seed = 0x0123_4567_89ab_cdef;
    let words = last_subsequence(Engine::Xorwow { seed }, 8);
    // A word is a shift register's plus a counter's. rocRAND starts that counter from the seed.
    let mixed = (seed as u32 ^ 0x2c7f_967f)
        .wrapping_mul(1_228_688_033)
        .wrapping_add(((seed >> 32) as u32 ^ 0xa036_97cb).wrapping_mul(2_073_658_381));
    let counters = (1..).map(|step| mixed.wrapping_add(6_615_241 + step * 362_437));
    let register: Vec<u32> =
        words.iter().zip(counters).map(|(word, counter)| word.wrapping_sub(counter)).collect();
    for x in register.windows(6) {
        let t = x[0] ^ x[0] >> 2;
        assert_eq!(x[5], (x[4] ^ x[4] << 4) ^ (t ^ t << 1), "{register:x?}");
    }
}

#[test]
#[ignore = "needs rocRAND"]
fn mrg32k3a_follows_lecuyers_recurrence_and_repeats_from_its_seed() {
    const M: [i128; 2] = [4_294_967_087, 4_294_944_443];
    type Matrix = [[i128; 3]; 3];
    let steps: [Matrix; 2] = [
        [[0, 1, 0], [0, 0, 1], [-810_728, 1_403_580, 0]],
        [[0, 1, 0], [0, 0, 1], [-1_370_589, 0, 527_612]],
    ];
    let apply = |a: &Matrix, x: [i128; 3], m: i128| {
        a.map(|row| row.iter().zip(x).map(|(a, x)| a * x).sum::<i128>().rem_euclid(m))
    };
    let square = |a: &Matrix, m: i128| {
        a.map(|row| [0, 1, 2].map(|j| (0..3).map(|k| row[k] * a[k][j]).sum::<i128>() % m))
    };
    // rocRAND's first state for this seed. The last subsequence begins (2¹⁷ - 1) 2⁷⁶ steps on.
    let seed = 2024;
    let (x, y) = ((seed ^ 0x5555_5555) * seed, 0xaaaa_aaaa * seed);
    let mut states = [[x, y, x], [y, x, y]];
    for ((state, mut jump), m) in states.iter_mut().zip(steps).zip(M) {
        for bit in 0..76 + 17 {
            if bit >= 76 {
                *state = apply(&jump, *state, m);
            }
            jump = square(&jump, m);
        }
    }
    for word in last_subsequence(Engine::Mrg32k3a { seed: seed as u64 }, 4) {
        states = [0, 1].map(|part| apply(&steps[part], states[part], M[part]));
        // rocRAND stretches the range of the generator over that of a word.
        let value = (states[0][2] - states[1][2] - 1).rem_euclid(M[0]);
        let stretched = value * i128::from(u32::MAX) / (M[0] - 1);
        assert!((i128::from(word) - stretched).abs() <= 1, "{word} is not {stretched}");
    }
}

#[test]
#[ignore = "needs rocRAND"]
fn sobol_gives_joe_and_kuos_points_and_goes_on_from_an_offset() {
    let eighths = [[0, 4, 6, 2, 3, 7, 5, 1], [0, 4, 2, 6, 3, 7, 1, 5], [0, 4, 2, 6, 5, 1, 7, 3]];
    let sobol = Engine::Sobol { dimensions: 3 };
    let points = |range: std::ops::Range<usize>| -> Vec<u32> {
        eighths.iter().flat_map(|axis| &axis[range.clone()]).map(|eighth| eighth << 29).collect()
    };
    assert_eq!(draw::<u32>(&mut generator(sobol, 0), 24, Bits), points(0..8));
    let mut later = generator(sobol, 1);
    assert_eq!(draw::<u32>(&mut later, 9, Bits), points(1..4));
    let bytes: Vec<u8> = points(4..7).into_iter().map(|word| (word >> 24) as u8).collect();
    assert_eq!(draw::<u8>(&mut later, 9, Bits), bytes);

    // In every dimension, 1,024 points fall in as many equal cells, one in each.
    let mut wide = generator(Engine::Sobol { dimensions: 40 }, 1024);
    for axis in draw::<f64>(&mut wide, 40 * 1024, Uniform).chunks(1024) {
        let mut cells: Vec<usize> = axis.iter().map(|x| (x * 1024.0) as usize).collect();
        cells.sort_unstable();
        assert!(cells.into_iter().eq(0..1024));
    }
}
