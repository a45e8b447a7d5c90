//! Judging whether a file's bundles, taken together, serve each target.
//!
//! The runtime picks code from each bundle separately, so one bundle that lacks a target breaks
//! that source file's kernels, however many other bundles have it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::bundle::{Code, Reach};
use super::report::{counted, joined};
use super::{Check, Finding, Verdict, roles};
use crate::stock::Kernels;
use crate::{FormatError, TargetId, TargetSet};

/// Always yields at least one finding.
pub(super) fn judge(
    path: &Path,
    bundles: &[Result<Vec<Code>, FormatError>],
    targets: Option<&TargetSet>,
) -> Vec<Finding> {
    let errors = bundles.iter().zip(1..).filter_map(|(read, at)| Some((at, read.as_ref().err()?)));
    let (unknown, damaged): (Vec<_>, Vec<_>) =
        errors.partition(|(_, error)| error.is_unsupported());
    let first_of = |errors: &[(u32, &FormatError)]| {
        let ((at, error), others) = errors.split_first()?;
        let more =
            if others.is_empty() { String::new() } else { format!(", and {} more", others.len()) };
        Some(format!("bundle {at} of {}{more}: {error}", bundles.len()))
    };
    if let Some(damage) = first_of(&damaged) {
        return vec![
            Check::DeviceCode.failed(path, format!("unusable{}: {damage}", wanted(targets))),
        ];
    }

    // A bundle that rock cannot open may hold anything, but does not excuse the others.
    let name = "unknown code".to_owned();
    let unopened = [Code { name, reach: Reach::Unknown, kernels: None, is_label_only: false }];
    let with_code = bundles.iter().map(|read| read.as_deref().unwrap_or(&unopened));
    let with_code: Vec<_> = with_code.filter(|codes| !codes.is_empty()).collect();
    let mut findings = findings(path, &with_code, targets);
    findings.extend(first_of(&unknown).map(|reason| Check::DeviceCode.not_checked(path, reason)));
    findings
}

fn findings(path: &Path, bundles: &[&[Code]], targets: Option<&TargetSet>) -> Vec<Finding> {
    let finding =
        |(verdict, message): (Verdict, String)| Check::DeviceCode.finds(verdict, path, message);
    let all = || bundles.iter().copied().flatten();
    if all().all(|code| code.kernels == Some(0)) {
        let message = format!("no device code{}: it is empty, without one kernel", wanted(targets));
        return vec![Check::DeviceCode.failed(path, message)];
    }
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    all().for_each(|code| by_name.entry((code.name.len(), &code.name)).or_default().push(code));
    let held = joined(by_name.keys().map(|(_, name)| name));
    match targets {
        Some(targets) => {
            let judge =
                |target| excuse(finding(for_target(bundles, target, &held)), bundles, target);
            targets.iter().map(judge).collect()
        }
        None => by_name.iter().map(|((_, name), codes)| finding(count(codes, name))).collect(),
    }
}

/// Adds what may make up for a target's missing code.
fn excuse(mut finding: Finding, bundles: &[&[Code]], target: &TargetId) -> Finding {
    if finding.verdict != Verdict::Failed {
        return finding;
    }
    let id = |code: &&Code| match code.reach {
        Reach::Target(id) => Some(id),
        _ => None,
    };
    let taken = |mode: &TargetId| {
        bundles.iter().map(|codes| id(&mode.choose(*codes, id)?)).collect::<Option<Vec<_>>>()
    };
    let taken = modes(target).iter().find_map(taken).unwrap_or_default();
    let siblings = target.target().siblings();
    finding.sibling = taken.iter().map(TargetId::target).find(|chip| siblings.contains(chip));
    if let Some(sibling) = finding.sibling {
        finding.message += &format!(", and a dist's runtime would run that of {sibling}");
    } else if roles::kernels_of(&finding.path) == Some(Kernels::PartlyLinked) {
        finding.message += ", but these kernels are optional";
        finding.verdict = Verdict::Warning;
    }
    finding
}

fn for_target(bundles: &[&[Code]], target: &TargetId, held: &str) -> (Verdict, String) {
    let modes = modes(target);
    let served = |mode: &&TargetId| bundles.iter().all(|codes| choose(codes, mode).is_some());
    let Some(mode) = modes.iter().find(served) else {
        let lacks = |codes: &&&[Code]| choose(codes, &modes[0]).is_none();
        let extent = match bundles.iter().filter(lacks).count() {
            lacking if lacking == bundles.len() => String::new(),
            lacking => format!(" in {lacking} of its {} bundles", bundles.len()),
        };
        return (Verdict::Failed, format!("no device code for {target}{extent}; it holds {held}"));
    };

    let chosen = |mode| bundles.iter().filter_map(move |codes| choose(codes, mode));
    let (verdict, mut message) = count(&chosen(mode).collect::<Vec<_>>(), &target.to_string());
    let others: BTreeSet<_> = modes.iter().flat_map(chosen).map(|code| &code.name).collect();
    if others.iter().any(|&name| *name != target.to_string()) {
        message += &format!(", as {}", joined(others));
    }
    match modes.iter().find(|mode| !served(mode)) {
        Some(mode) if verdict == Verdict::Passed => {
            (Verdict::Warning, format!("{message}, but none for {mode}"))
        }
        _ => (verdict, message),
    }
}

fn count(codes: &[&Code], target: &str) -> (Verdict, String) {
    let labels = codes.iter().filter(|code| code.is_label_only).count();
    match codes.iter().map(|code| code.kernels).sum() {
        None if labels > 0 => {
            let bundles = counted(labels, "bundle", "bundles");
            let message = format!(
                "has code for {target}, going only by the labels of {bundles} too large for the \
                 memory allowed"
            );
            (Verdict::NotChecked, message)
        }
        None => (Verdict::NotChecked, format!("rock cannot read the code for {target}")),
        Some(0) => (
            Verdict::Failed,
            format!("no device code for {target}: it is empty, without one kernel"),
        ),
        Some(kernels) => {
            (Verdict::Passed, format!("{} for {target}", counted(kernels, "kernel", "kernels")))
        }
    }
}

/// The entry that a device would get: its own code, else generic code, else whatever might serve.
fn choose<'a>(codes: &'a [Code], device: &TargetId) -> Option<&'a Code> {
    let rank = |code: &Code| match code.reach {
        Reach::Target(id) if device.runs(&id) => Some(u8::from(id.target().is_generic())),
        Reach::Unknown => Some(2),
        _ => None,
    };
    codes.iter().filter(|code| rank(code).is_some()).min_by_key(|code| rank(code))
}

/// Every device that an ID describes: each feature that it leaves open, off and then on.
fn modes(target: &TargetId) -> Vec<TargetId> {
    let open = target.target().features().iter().filter(|&&f| target.feature(f).is_none());
    open.fold(vec![*target], |modes, &feature| {
        let both = |mode: TargetId| [false, true].map(|on| mode.with_feature(feature, on));
        modes.into_iter().flat_map(both).flatten().collect()
    })
}

/// ` for gfx803, gfx1036`, or nothing.
pub(super) fn wanted(targets: Option<&TargetSet>) -> String {
    targets.map(|targets| format!(" for {}", joined(targets))).unwrap_or_default()
}
