//! Families of targets, named as TheRock names them and derived from the table.

use super::Target;

/// The name of the series that a chip belongs to: `gfx103X` for gfx1036.
pub(super) fn series(chip: &Target) -> String {
    format!("{}X", &chip.name()[..chip.name().len() - 1])
}

/// The canonical name of every family that the chip belongs to.
///
/// A chip that is in no product, as the MI300's prototypes are, belongs to none: ROCm 7 dropped them.
pub(super) fn of(chip: &Target) -> Vec<String> {
    let class = chip.class().filter(|_| !chip.products().is_empty());
    let Some(class) = class else { return Vec::new() };
    let series = series(chip);
    vec![
        format!("{series}-all"),
        format!("{series}-{class}"),
        format!("{class}-all"),
        format!("{chip}-all"),
        format!("{chip}-{class}"),
        "all".to_owned(),
    ]
}

/// The canonical name and the members of a family. A bare series, `gfx103X`, means all of it.
pub(super) fn named(name: &str) -> Option<(String, Vec<&'static Target>)> {
    let whole = if name.ends_with(['x', 'X']) { format!("{name}-all") } else { name.to_owned() };
    let name =
        Target::all().iter().flat_map(of).find(|family| family.eq_ignore_ascii_case(&whole))?;
    let members = Target::all().iter().filter(|chip| of(chip).contains(&name)).collect();
    Some((name, members))
}
