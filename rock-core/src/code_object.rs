//! Reading AMD GPU code objects: the target from the ELF header, the kernels from the metadata.
//!
//! Versions 3 to 6 are read, and later ones as far as they look the same. Metadata may nest 16
//! deep. Damaged input is an error, never a panic.

use object::LittleEndian as LE;
use object::read::elf::FileHeader;
use serde::Deserialize;

use crate::elf::Elf;
use crate::{Feature, Fit, FormatError, Target, TargetId};

const SUBJECT: &str = "code object";
const NT_AMDGPU_METADATA: u32 = 32;
/// Where the low byte of `e_flags`, which names the processor, lies in a 64-bit ELF header.
const PROCESSOR_OFFSET: usize = 48;
const DEPTH_LIMIT: usize = 16;

/// An ELF file of machine code for one AMD GPU target.
///
/// ```no_run
/// use rock_core::code_object::CodeObject;
///
/// let bytes = std::fs::read("gemm.co")?;
/// for kernel in CodeObject::parse(&bytes)?.kernels()? {
///     println!("{}: {} registers", kernel.name, kernel.vector_registers);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CodeObject<'a> {
    elf: Elf<'a>,
}

/// What a code object's metadata says of one kernel.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// The name that a program asks for it by; mangled, unless it is `extern "C"`.
    #[serde(rename = ".name")]
    pub name: String,
    /// The symbol of its descriptor.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    /// Its arguments in order, the hidden ones included.
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    /// The size in bytes of the block that holds its arguments.
    #[serde(rename = ".kernarg_segment_size")]
    pub arguments_size: u32,
    /// The alignment of that block.
    #[serde(rename = ".kernarg_segment_align")]
    pub arguments_alignment: u32,
    /// Bytes of LDS (shared memory) for each workgroup, before any that a launch adds.
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_size: u32,
    /// Bytes of scratch memory for each work-item.
    #[serde(rename = ".private_segment_fixed_size")]
    pub scratch_size: u32,
    /// Whether recursion or indirect calls may need more scratch than that.
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub uses_dynamic_stack: bool,
    /// Whether the grid must be a whole number of workgroups.
    #[serde(rename = ".uniform_work_group_size", default, deserialize_with = "nonzero")]
    pub needs_whole_workgroups: bool,
    /// SGPRs for each wave.
    #[serde(rename = ".sgpr_count")]
    pub scalar_registers: u32,
    /// VGPRs for each work-item.
    #[serde(rename = ".vgpr_count")]
    pub vector_registers: u32,
    /// AGPRs for each work-item, on targets with MFMA.
    #[serde(rename = ".agpr_count", default)]
    pub accumulator_registers: u32,
    /// How many SGPRs the compiler spilled.
    #[serde(rename = ".sgpr_spill_count", default)]
    pub scalar_spills: u32,
    /// How many VGPRs the compiler spilled.
    #[serde(rename = ".vgpr_spill_count", default)]
    pub vector_spills: u32,
    /// Lanes in each wave: 32 or 64.
    #[serde(rename = ".wavefront_size")]
    pub wave_size: u32,
    /// The most work-items that a workgroup may have.
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_workgroup_size: u32,
}

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Argument {
    /// Where it starts in the block of arguments.
    #[serde(rename = ".offset")]
    pub offset: u32,
    /// Its size in bytes.
    #[serde(rename = ".size")]
    pub size: u32,
    /// LLVM's `.value_kind`, such as `by_value`, `global_buffer` or `hidden_block_count_x`.
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Kernel>,
}

impl<'a> CodeObject<'a> {
    /// Reads the ELF header and tables; the metadata is left for [`kernels`](Self::kernels).
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let elf = Elf::parse(bytes)?;
        if !elf.is_amdgpu() {
            let detail = format!("its ELF machine is {}, not an AMD GPU", elf.machine());
            return Err(FormatError::damaged(SUBJECT, detail));
        }
        Ok(Self { elf })
    }

    /// The ELF file that it is.
    pub fn elf(&self) -> &Elf<'a> {
        &self.elf
    }

    /// The version of the code object format.
    pub fn version(&self) -> u32 {
        u32::from(self.elf.header().e_ident.abi_version) + 2
    }

    /// The target that it was compiled for, which may be generic.
    ///
    /// A target that the table lacks is an [unsupported](FormatError::is_unsupported) error.
    pub fn target_id(&self) -> Result<TargetId, FormatError> {
        let flags = self.elf.header().e_flags(LE).0;
        let machine = flags as u8;
        let target = Target::from_elf_machine(machine).ok_or_else(|| {
            FormatError::unsupported(SUBJECT, format!("its processor, {machine:#04x}, is unknown"))
        })?;
        // Before version 4 a feature had one bit, and could not be left open.
        let setting = |old_bit: u32, shift: u32| match flags >> shift & 3 {
            _ if self.version() < 4 => Some(flags >> old_bit & 1 == 1),
            2 => Some(false),
            3 => Some(true),
            _ => None,
        };
        let settings = [(Feature::Xnack, setting(8, 8)), (Feature::Sramecc, setting(9, 10))];
        Ok(settings.into_iter().fold(target.into(), |id: TargetId, (feature, on)| {
            on.and_then(|on| id.with_feature(feature, on)).unwrap_or(id)
        }))
    }

    /// Its kernels. Every argument is known to lie inside its kernel's block of arguments.
    pub fn kernels(&self) -> Result<Vec<Kernel>, FormatError> {
        if self.version() < 3 {
            return Err(FormatError::unsupported(SUBJECT, "version 2 keeps its metadata as YAML"));
        }
        // Linking several objects, as Tensile does, leaves one note for each.
        let notes = self.elf.notes("AMDGPU", NT_AMDGPU_METADATA)?;
        if notes.is_empty() {
            return Err(FormatError::damaged(SUBJECT, "it has no metadata note"));
        }
        let mut kernels = Vec::new();
        for note in notes {
            let mut reader = rmp_serde::Deserializer::from_read_ref(note);
            reader.set_max_depth(DEPTH_LIMIT);
            let metadata = Metadata::deserialize(&mut reader).map_err(|error| {
                FormatError::damaged(SUBJECT, format!("its metadata does not parse: {error}"))
            })?;
            kernels.extend(metadata.kernels);
        }
        kernels.iter().try_for_each(Kernel::check_arguments)?;
        Ok(kernels)
    }
}

fn nonzero<'de, D: serde::Deserializer<'de>>(number: D) -> Result<bool, D::Error> {
    Ok(u64::deserialize(number)? != 0)
}

/// Marks a sibling's code as the device's own, so that a stock runtime loads it too.
/// Any other bytes stay as they are.
pub fn adopt(bytes: &mut [u8], device: &TargetId) {
    let code = CodeObject::parse(bytes).and_then(|code| code.target_id());
    if code.is_ok_and(|code| device.fit(&code) == Some(Fit::Sibling)) {
        bytes[PROCESSOR_OFFSET] = device.target().elf_machine();
    }
}

impl Kernel {
    /// The arguments that a launch passes, without those that the runtime fills in.
    pub fn explicit_arguments(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|argument| !argument.is_hidden())
    }

    fn check_arguments(&self) -> Result<(), FormatError> {
        let Self { name, arguments, arguments_size: size, .. } = self;
        let fits = |argument: &Argument| {
            argument.offset.checked_add(argument.size).is_some_and(|end| end <= *size)
        };
        match arguments.iter().position(|argument| !fits(argument)) {
            Some(index) => Err(FormatError::damaged(
                SUBJECT,
                format!("argument {index} of {name} lies outside the kernel's {size} bytes"),
            )),
            None => Ok(()),
        }
    }
}

impl Argument {
    /// Whether the runtime fills it in, rather than the caller.
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }
}
