//! One mapped file, and finding the device code in it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memmap2::{Mmap, UncheckedAdvice};

use super::coverage::wanted;
use super::memory::Memory;
use super::roles::{Role, is_second_name};
use super::{Check, Finding, bundle, coverage, kpack, parallel, takeovers};
use crate::elf::{self, Elf};
use crate::{FormatError, TargetSet, fatbin};

pub(super) const NOT_A_BINARY: &str = "damaged: it is not an ELF file, so it holds no device code";

/// The function through which clang's host code hands a bundle to the runtime.
const REGISTER: &str = "__hipRegisterFatBinary";

/// How much of a section is searched before its pages are given back.
const STRETCH: usize = 8 << 20;

/// An ELF file or a bundle.
pub(super) struct Binary<'a> {
    pub(super) path: &'a Path,
    bytes: Mmap,
    is_sampled: bool,
}

impl<'a> Binary<'a> {
    /// Maps the file; `None` if it is of another kind.
    pub(super) fn open(path: &'a Path) -> io::Result<Option<Self>> {
        // Opening a pipe would block.
        if !path.metadata()?.is_file() {
            return Ok(None);
        }
        let file = File::open(path)?;
        let mut start = Vec::new();
        (&file).take(32).read_to_end(&mut start)?;
        if !start.starts_with(elf::MAGIC) && !fatbin::is_bundle(&start) {
            return Ok(None);
        }
        // SAFETY: the map is only read. It relies on the file not being rewritten in place
        // meanwhile, as the dynamic loader does for the same files.
        let bytes = unsafe { Mmap::map(&file)? };
        Ok(Some(Self { path, bytes, is_sampled: false }))
    }

    /// Makes its checks stop at the first bundle that has kernels, and look at no other file.
    pub(super) fn sampled(self) -> Self {
        Self { is_sampled: true, ..self }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Unmaps the pages read so far, which count as the process's memory. They come back if they
    /// are read again.
    fn release(&self) {
        // SAFETY: the map is a shared, read-only one of a file, so its contents do not change.
        // If the system declines, the pages merely stay.
        let _ = unsafe { self.bytes.unchecked_advise(UncheckedAdvice::DontNeed) };
    }

    /// The file as a host's ELF file; `None` if it is device code and nothing else.
    pub(super) fn host_elf(&self) -> Result<Option<Elf<'_>>, FormatError> {
        if fatbin::is_bundle(&self.bytes) {
            return Ok(None);
        }
        Ok(Some(Elf::parse(&self.bytes)?).filter(|elf| !elf.is_amdgpu()))
    }

    /// No finding at all means that it holds no device code and needs none.
    pub(super) fn check_device_code(
        &self,
        targets: Option<&TargetSet>,
        role: Role,
        memory: Memory,
    ) -> Vec<Finding> {
        let checked = self.host_elf().and_then(|elf| match elf {
            Some(elf) => Ok([
                self.check_host(&elf, targets, role, memory)?,
                takeovers::check(self.path, &elf)?,
            ]
            .concat()),
            None if fatbin::is_bundle(&self.bytes) => {
                Ok(self.check_bundles(&[&self.bytes], targets, role, memory))
            }
            None => {
                Ok(coverage::judge(self.path, &[Ok(bundle::of_code_object(&self.bytes)?)], targets))
            }
        });
        checked.unwrap_or_else(|error| vec![unreadable(self.path, &error, targets)])
    }

    fn check_host(
        &self,
        elf: &Elf<'_>,
        targets: Option<&TargetSet>,
        role: Role,
        memory: Memory,
    ) -> Result<Vec<Finding>, FormatError> {
        let fail = |problem: &str| {
            Ok(vec![
                Check::DeviceCode
                    .failed(self.path, format!("no device code{}: {problem}", wanted(targets))),
            ])
        };
        let mut sections = elf.sections()?;
        if self.is_sampled && kpack::is_likely(&sections) {
            return Ok(vec![
                Check::DeviceCode.not_checked(self.path, "its device code lies in kpack files"),
            ]);
        }
        if let Some(finding) = kpack::referenced(self.path, &sections, targets) {
            return Ok(vec![finding]);
        }
        sections.retain(|section| fatbin::SECTIONS.contains(&section.name));
        if sections.is_empty() {
            let registers =
                elf.imports()?.iter().any(|import| import.name == REGISTER && !import.is_weak);
            let required =
                registers || (role == Role::DeviceCode && !is_second_name(self.path, elf)?);
            return if required {
                fail("its .hip_fatbin section is missing")
            } else {
                Ok(Vec::new())
            };
        }
        let mut contents = Vec::new();
        for section in sections {
            let Some(data) = section.data else {
                return match kpack::nearby(self.path) {
                    Some(finding) => Ok(vec![finding]),
                    None => fail(&format!(
                        "{} is NOBITS, and no kpack file stands in for it",
                        section.name
                    )),
                };
            };
            let mut stretches = data.chunks(STRETCH).inspect(|_| self.release());
            if stretches.all(|stretch| stretch.iter().all(|&byte| byte == 0)) {
                return fail(&format!("{} is empty", section.name));
            }
            contents.push(data);
        }
        Ok(self.check_bundles(&contents, targets, role, memory))
    }

    fn check_bundles(
        &self,
        sections: &[&[u8]],
        targets: Option<&TargetSet>,
        role: Role,
        memory: Memory,
    ) -> Vec<Finding> {
        let bundles = sections.iter().flat_map(|section| fatbin::bundles(section));
        let bundles: Vec<_> = bundles.inspect(|_| self.release()).collect();
        let read = |found: &Result<_, FormatError>| {
            let found = found.clone()?;
            let codes =
                if memory.holds(&found) { bundle::summarise(&found) } else { bundle::skim(&found) };
            self.release();
            codes
        };
        let no_kernels =
            |codes: &Vec<bundle::Code>| codes.iter().all(|code| code.kernels == Some(0));
        let contents = if self.is_sampled {
            bundles
                .iter()
                .map(read)
                .find(|it| !it.as_ref().is_ok_and(no_kernels))
                .into_iter()
                .collect()
        } else {
            let threads = memory.at_once(bundles.iter().flatten().inspect(|_| self.release()));
            parallel::map_on(threads, &bundles, read)
        };
        // Clang makes a code object for each target even of a source that has no kernels.
        let may_have_none = match role {
            Role::Host => true,
            Role::Any => contents.iter().flatten().any(|codes| !codes.is_empty()),
            Role::DeviceCode => false,
        };
        if may_have_none && contents.iter().all(|read| read.as_ref().is_ok_and(no_kernels)) {
            return Vec::new();
        }
        coverage::judge(self.path, &contents, targets)
    }
}

pub(super) fn unreadable(path: &Path, error: &FormatError, targets: Option<&TargetSet>) -> Finding {
    if error.is_unsupported() {
        Check::DeviceCode.not_checked(path, error)
    } else {
        Check::DeviceCode.failed(path, format!("unusable{}: {error}", wanted(targets)))
    }
}
