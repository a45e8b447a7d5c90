//! Which GPUs a HIP program sees, and in what order, as ROCr and CLR 6.4 decide it.
//!
//! 1. `ROCR_VISIBLE_DEVICES` chooses among the driver's GPUs.
//! 2. ROCr drops those whose target it does not know.
//! 3. `HIP_VISIBLE_DEVICES`, or else `CUDA_VISIBLE_DEVICES`, chooses among the rest.
//!
//! The two lists have different rules. `GPU_DEVICE_ORDINAL` is OpenCL's, and HIP ignores it.

/// The variable of step 1.
pub const ROCR: &str = "ROCR_VISIBLE_DEVICES";
/// The variables of step 3, of which only the first that is set counts.
pub const HIP: [&str; 2] = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];

/// A GPU that the driver offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The driver's `unique_id`, or 0 if the card has none.
    pub unique_id: u64,
    /// Whether the runtime knows its target.
    pub is_known: bool,
}

impl Candidate {
    /// Its UUID, as `rocminfo` prints it.
    pub fn uuid(&self) -> String {
        match self.unique_id {
            0 => "GPU-XX".to_owned(),
            id => format!("GPU-{id:016x}"),
        }
    }
}

/// The result of [`number`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Numbering {
    /// For each HIP device in order, its index among the candidates.
    pub devices: Vec<usize>,
    /// The variables that took effect, in order.
    pub lists: Vec<List>,
}

/// What one variable did. GPUs are given by their index among the candidates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct List {
    /// The variable's name.
    pub variable: &'static str,
    /// Its value.
    pub value: String,
    /// The GPUs that it chose among, in the order that its numbers refer to.
    pub offered: Vec<usize>,
    /// Those that it chose.
    pub chosen: Vec<usize>,
    /// The entry at which the runtime stopped reading, unless it read them all.
    pub stopped_at: Option<String>,
}

/// Numbers `gpus`, which are in the driver's order, under the environment that `variable` looks up.
///
/// ```
/// use rock_core::visible::{Candidate, number};
///
/// let gpus = [Candidate { unique_id: 0, is_known: true }; 3];
/// let variable = |name: &str| (name == "HIP_VISIBLE_DEVICES").then(|| "2,0,9,1".to_owned());
/// assert_eq!(number(&gpus, variable).devices, [2, 0]);
/// ```
pub fn number(gpus: &[Candidate], variable: impl Fn(&str) -> Option<String>) -> Numbering {
    let (mut devices, mut lists) = (Vec::from_iter(0..gpus.len()), Vec::new());
    let list = |variable, value, offered| List {
        variable,
        value,
        offered,
        chosen: Vec::new(),
        stopped_at: None,
    };
    if let Some(value) = variable(ROCR) {
        let list = list(ROCR, value, devices).read_as_rocr(gpus);
        devices = list.chosen.clone();
        lists.push(list);
    }
    devices.retain(|&at| gpus[at].is_known);
    // An empty value hides every GPU, but a pair of quotes with nothing between counts as unset.
    let counts = |value: &String| value.is_empty() || !unquoted(value).is_empty();
    let set = HIP.into_iter().find_map(|name| Some((name, variable(name).filter(counts)?)));
    if let Some((name, value)) = set {
        let list = list(name, value, devices).read_as_hip(gpus);
        devices = list.chosen.clone();
        lists.push(list);
    }
    Numbering { devices, lists }
}

impl List {
    /// Blanks and case do not matter, a UUID may be cut short, and a repeat ends the list.
    fn read_as_rocr(mut self, gpus: &[Candidate]) -> Self {
        for (place, typed) in self.value.split_terminator(',').enumerate() {
            let entry = typed.trim_matches(|c| matches!(c, ' ' | '\t'..='\r')).to_ascii_lowercase();
            let is_meant = |&at: &usize| {
                let uuid = gpus[at].uuid().to_ascii_lowercase();
                gpus[at].unique_id != 0 && entry.len() > "gpu-".len() && uuid.starts_with(&entry)
            };
            let found = match Vec::from_iter((0..gpus.len()).filter(is_meant))[..] {
                [only] => Some(only),
                _ => c_integer(&entry).filter(|&at| at < gpus.len()),
            };
            let Some(at) = found.filter(|at| !self.chosen.contains(at)) else {
                // ROCr reads one entry for each GPU at most, and fails to start on an empty one.
                if entry.is_empty() && place < gpus.len() {
                    self.chosen.clear();
                }
                self.stopped_at = Some(typed.to_owned());
                break;
            };
            self.chosen.push(at);
        }
        self
    }

    /// A number must be written plainly, a UUID in lower case, and a repeat is passed over.
    fn read_as_hip(mut self, gpus: &[Candidate]) -> Self {
        for entry in unquoted(&self.value).split_terminator(',') {
            let is_meant = |&(place, &at): &(usize, &usize)| match entry.contains("GPU-") {
                true => gpus[at].uuid().contains(entry),
                false => place.to_string() == entry,
            };
            let Some((_, &at)) = self.offered.iter().enumerate().find(is_meant) else {
                self.stopped_at = Some(entry.to_owned());
                break;
            };
            if !self.chosen.contains(&at) {
                self.chosen.push(at);
            }
        }
        self
    }
}

fn unquoted(value: &str) -> &str {
    value.trim_matches(' ').strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(value)
}

/// All of `text` as C's `strtol` reads it in any base, narrowed to an `int` that is not negative.
fn c_integer(text: &str) -> Option<usize> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, radix) = match unsigned.strip_prefix("0x") {
        Some(digits) => (digits, 16),
        None => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
    };
    let size =
        i64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with(['+', '-']))?;
    usize::try_from(if text.starts_with('-') { -size } else { size } as i32).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const GPUS: [Candidate; 3] = [
        Candidate { unique_id: 0x00ab_cd00_0000_0001, is_known: true },
        Candidate { unique_id: 0, is_known: true },
        Candidate { unique_id: 0x00ab_ef00_0000_0002, is_known: true },
    ];

    fn order(gpus: &[Candidate], variables: &[(&str, &str)]) -> String {
        let variable = |name: &str| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned());
        number(gpus, variable).devices.iter().map(usize::to_string).collect()
    }

    #[test]
    fn each_list_has_its_own_rules() {
        for (value, by_rocr, by_hip) in [
            ("2,0", "20", "20"),
            ("", "", ""),
            ("-1", "", ""),
            ("1,", "1", "1"),
            ("1,3,0", "1", "1"),
            ("1,1,0", "1", "10"),
            ("1, 0", "10", "1"),
            ("0x2,01,+0", "210", ""),
            ("1x", "", ""),
            ("1,,0", "", "1"),
            ("2,1,0,,", "210", "210"),
            (" \"1,0\" ", "", "10"),
            ("\"\"", "", "012"),
            ("GPU-00abef0000000002,0", "20", "20"),
            ("gpu-00ABEF", "2", ""),
            ("GPU-00ab", "", "0"),
            ("GPU-XX", "", "1"),
            ("1,GPU-0123456789abcdef,0", "1", "1"),
        ] {
            assert_eq!(order(&GPUS, &[(ROCR, value)]), by_rocr, "{value:?}");
            for name in HIP {
                assert_eq!(order(&GPUS, &[(name, value)]), by_hip, "{value:?}");
            }
        }
    }

    #[test]
    fn hip_chooses_among_what_rocr_leaves() {
        assert_eq!(order(&GPUS, &[(ROCR, "2,1"), (HIP[0], "1"), (HIP[1], "0")]), "1");
        assert_eq!(order(&GPUS, &[(HIP[0], ""), (HIP[1], "0")]), "");
        assert_eq!(order(&GPUS, &[("GPU_DEVICE_ORDINAL", "1")]), "012");
        let mut gpus = GPUS;
        gpus[0].is_known = false;
        assert_eq!(order(&gpus, &[(ROCR, "0,1")]), "1");
        assert_eq!(order(&gpus, &[(HIP[0], "1")]), "2");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_text_shows_a_gpu_twice_or_one_that_rocr_hid(
            rocr in "([0-3]|,|,| |-|0x|GPU-00ab|\"|é|9{20}){0,8}",
            hip in "([0-3]|,|,| |-|GPU-|\"|é){0,8}",
        ) {
            let (before, after) =
                (order(&GPUS, &[(ROCR, &rocr)]), order(&GPUS, &[(ROCR, &rocr), (HIP[0], &hip)]));
            prop_assert!(after.chars().all(|it| before.contains(it) && after.matches(it).count() == 1));
        }
    }
}
