//! The GPUs as the runtime numbers them, and the variables that hide some.

use rock_core::kfd::Gpu;
use rock_core::machine::Machine;
use rock_core::visible::{self, Candidate, List};

use super::finding::{Area, Finding, Verdict};
use super::variables::{self, Opened};

pub(super) struct Devices<'a> {
    pub(super) opened: Vec<Opened<'a>>,
    lists: Vec<List>,
    candidates: Vec<Candidate>,
}

impl<'a> Devices<'a> {
    pub(super) fn of(machine: &Machine, gpus: &'a [Gpu]) -> Self {
        // With no access at all, the other findings still say what will be once there is some.
        let has_access = gpus.iter().any(|gpu| machine.gpu_obstacle(gpu).is_none());
        let usable =
            gpus.iter().zip(0..).filter(|it| !has_access || machine.gpu_obstacle(it.0).is_none());
        let number = |((gpu, before), usable_before): ((&'a Gpu, u32), u32)| {
            let node = gpu.node - gpu.denied_before - (before - usable_before);
            Opened { gpu, node, device: None }
        };
        let mut opened: Vec<_> = usable.zip(0..).map(number).collect();
        let candidate = |it: &Opened<'_>| Candidate {
            unique_id: it.gpu.unique_id,
            is_known: variables::is_known(machine, it),
        };
        let candidates: Vec<_> = opened.iter().map(candidate).collect();
        let numbering = visible::number(&candidates, |name| variables::value(machine, name));
        for (device, &at) in numbering.devices.iter().enumerate() {
            opened[at].device = Some(device);
        }
        Self { opened, lists: numbering.lists, candidates }
    }

    pub(super) fn find(&self, gpu: &Gpu) -> Option<&Opened<'a>> {
        self.opened.iter().find(|it| it.gpu == gpu)
    }

    pub(super) fn is_visible(&self, gpu: &Gpu) -> bool {
        self.find(gpu).is_some_and(|it| it.device.is_some())
    }

    /// Whether a variable hides it, as opposed to the runtime dropping it.
    pub(super) fn is_masked(&self, at: usize) -> bool {
        self.lists.iter().any(|list| list.offered.contains(&at) && !list.chosen.contains(&at))
    }

    /// What each list of devices does.
    pub(super) fn findings(&self) -> impl Iterator<Item = Finding> {
        self.lists.iter().filter(|list| !list.offered.is_empty()).map(|list| {
            let List { variable, value, offered, chosen, stopped_at } = list;
            let entry = |(number, &at): (usize, &usize)| {
                let (candidate, target) = (&self.candidates[at], self.opened[at].gpu.target_name());
                let uuid =
                    Some(format!(" or {}", candidate.uuid())).filter(|_| candidate.unique_id != 0);
                format!("{number}{} for {target}", uuid.unwrap_or_default())
            };
            let entries: Vec<_> = offered.iter().enumerate().map(entry).collect();
            let remedy = format!("Unset {variable}, or list {}.", entries.join(", "));
            let selects =
                format!("{variable}={value} selects {} of {}", chosen.len(), offered.len());
            match stopped_at {
                _ if chosen.is_empty() => {
                    let problem = format!("{variable}={value} hides every GPU");
                    Area::Overrides.problem(Verdict::Failed, problem, remedy)
                }
                Some(entry) if chosen.len() < offered.len() => {
                    let problem = format!("{selects}, and the runtime stops reading at `{entry}`");
                    Area::Overrides.problem(Verdict::Warning, problem, remedy)
                }
                _ => Area::Overrides.fine(selects),
            }
        })
    }
}
