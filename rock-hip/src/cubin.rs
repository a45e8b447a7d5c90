//! The sizes of each kernel's parameters, read from a cubin.
//!
//! The driver reveals their count only by failing a call, which compute-sanitizer reports as an
//! error of the program.

use rock_core::elf::Elf;

const CUDA_MACHINE: u16 = 190;

/// A record of this format has a length and a body; any other is four bytes in all.
const SIZED: u8 = 4;
const PARAMETER: u8 = 0x17;
const ALL_PARAMETERS_SIZE: u8 = 0x19;

/// Each kernel that is understood, by name. `None` if `image` is no cubin.
pub(crate) fn signatures(image: &[u8]) -> Option<Vec<(String, Vec<usize>)>> {
    let elf = Elf::parse(image).ok().filter(|elf| elf.machine() == CUDA_MACHINE)?;
    let kernels = elf.sections().ok()?.into_iter().filter_map(|section| {
        Some((section.name.strip_prefix(".nv.info.")?.to_owned(), parameters(section.data?)?))
    });
    Some(kernels.collect())
}

/// `None` unless the parameters found end exactly where the kernel says that they all do.
fn parameters(mut records: &[u8]) -> Option<Vec<usize>> {
    records.first()?;
    let (mut found, mut total) = (Vec::new(), None);
    while let Some((&[format, attribute, low, high], rest)) = records.split_first_chunk() {
        let value = usize::from(u16::from_le_bytes([low, high]));
        let body;
        (body, records) = rest.split_at_checked(if format == SIZED { value } else { 0 })?;
        match (attribute, body) {
            (ALL_PARAMETERS_SIZE, []) => total = Some(value),
            (PARAMETER, &[_, _, _, _, _, _, at_low, at_high, _, _, low, high]) => {
                let offset = usize::from(u16::from_le_bytes([at_low, at_high]));
                found.push((offset, usize::from(u16::from_le_bytes([low, high]) >> 2)));
            }
            _ => {}
        }
    }
    found.sort_unstable();
    let end = found.last().map(|(offset, size)| offset + size);
    // A kernel without parameters has no total either.
    (total == end && records.is_empty()).then(|| found.into_iter().map(|(_, size)| size).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The records of a kernel that takes 4 bytes and then 152, last parameter first.
    const RECORDS: [u8; 40] = [
        4, 0x17, 12, 0, 0, 0, 0, 0, 1, 0, 8, 0, 0, 0xf0, 0x61, 0x02, //
        4, 0x17, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xf0, 0x11, 0x00, //
        3, 0x1b, 64, 0, 3, 0x19, 160, 0,
    ];

    #[test]
    fn parameters_are_read_in_order_or_not_at_all() {
        assert_eq!(parameters(&RECORDS), Some(vec![4, 152]));
        assert_eq!(parameters(&RECORDS[16..]), None);
        assert_eq!(parameters(&RECORDS[32..36]), Some(Vec::new()));
        assert!((0..RECORDS.len()).all(|len| parameters(&RECORDS[..len]).is_none()));
    }
}
