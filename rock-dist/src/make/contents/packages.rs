//! Writes a library's pkg-config file and CMake package. Each finds the dist from its own place.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, ensure};

use crate::make::assemble::Assembly;
use crate::make::description::Package;

/// `packages` come after all that they require, as components do.
pub(super) fn add(assembly: &mut Assembly, component: &str, packages: &[Package]) -> Result<()> {
    let targets: Vec<String> = assembly.manifest.targets.iter().map(ToString::to_string).collect();
    for package in packages {
        let name = &package.name;
        if let Some(file) = package.library.as_ref().map(|library| format!("lib/lib{library}.so")) {
            ensure!(assembly.has(&file), "the package {name} is for {file}, which is missing");
        }
        let mut required = BTreeMap::new();
        for other in &package.requires {
            let Some(target) = assembly.cmake_targets.get(other) else {
                anyhow::bail!("the package {name} requires {other}, which nothing before it makes")
            };
            required.insert(other.as_str(), target.clone());
        }
        let is_new = assembly.cmake_targets.insert(name.clone(), package.target.clone()).is_none();
        ensure!(is_new, "two packages are named {name}");

        if package.pkg_config {
            assembly.add_text(component, format!("lib/pkgconfig/{name}.pc"), pkg_config(package));
        }
        let config = cmake_config(package, &required)?.replace("@TARGETS@", &targets.join(" "));
        let stem = format!("lib/cmake/{name}/{name}-config");
        assembly.add_text(component, format!("{stem}.cmake"), config);
        assembly.add_text(component, format!("{stem}-version.cmake"), cmake_version(package));
    }
    Ok(())
}

fn pkg_config(package: &Package) -> String {
    let Package { name, version, library, .. } = package;
    let requires = package.requires.join(", ");
    let defines: String = package.defines.iter().map(|name| format!(" -D{name}")).collect();
    let flags = |library| format!(" -L${{libdir}} -Wl,-rpath,${{libdir}} -l{library}");
    let linked = library.as_ref().map_or(String::new(), flags);
    // pkgconf escapes the spaces in pcfiledir and drops quotes around a whole value; pkg-config
    // does neither. No other spelling serves both.
    format!(
        r#"prefix="${{pcfiledir}}/../.."
includedir="${{pcfiledir}}/../../include"
libdir="${{pcfiledir}}/.."

Name: {name}
Description: ROCm's {name}, from a rock dist
Version: {version}
Requires: {requires}
Cflags: -I${{includedir}}{defines}
Libs:{linked}
"#
    )
}

/// `required` holds the target of each package that it requires.
fn cmake_config(package: &Package, required: &BTreeMap<&str, String>) -> Result<String> {
    let Package { name, library, target, .. } = package;
    let mut text = String::from("include(CMakeFindDependencyMacro)\n");
    for other in required.keys() {
        let place = format!("${{CMAKE_CURRENT_LIST_DIR}}/../{other}");
        writeln!(text, "find_dependency({other} CONFIG PATHS \"{place}\" NO_DEFAULT_PATH)")?;
    }
    let linked = required.values().map(String::as_str).collect::<Vec<_>>().join(";");
    let defines = package.defines.join(";");
    let (kind, location) = match library {
        Some(it) => {
            ("SHARED", format!("\n    IMPORTED_LOCATION \"${{_{name}_prefix}}/lib/lib{it}.so\""))
        }
        None => ("INTERFACE", String::new()),
    };
    write!(
        text,
        r#"
get_filename_component(_{name}_prefix "${{CMAKE_CURRENT_LIST_DIR}}" REALPATH)
get_filename_component(_{name}_prefix "${{_{name}_prefix}}/../../.." ABSOLUTE)
set({name}_INCLUDE_DIR "${{_{name}_prefix}}/include")
set({name}_INCLUDE_DIRS "${{_{name}_prefix}}/include")
set({name}_LIBRARIES {target})
if(NOT TARGET {target})
  add_library({target} {kind} IMPORTED)
  set_target_properties({target} PROPERTIES{location}
    INTERFACE_INCLUDE_DIRECTORIES "${{_{name}_prefix}}/include"
    INTERFACE_COMPILE_DEFINITIONS "{defines}"
    INTERFACE_LINK_LIBRARIES "{linked}")
endif()
"#
    )?;
    Ok(package.cmake.iter().fold(text, |text, more| text + "\n" + more))
}

/// Like upstream's, it serves any older version with the same first number, and any range around it.
fn cmake_version(package: &Package) -> String {
    let version = &package.version;
    let major = version.split('.').next().unwrap_or_default();
    format!(
        r#"set(PACKAGE_VERSION "{version}")
set(PACKAGE_VERSION_COMPATIBLE FALSE)
if(PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
  return()
elseif(NOT PACKAGE_FIND_VERSION_RANGE)
  if(PACKAGE_FIND_VERSION_MAJOR EQUAL {major})
    set(PACKAGE_VERSION_COMPATIBLE TRUE)
  endif()
  if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
    set(PACKAGE_VERSION_EXACT TRUE)
  endif()
elseif(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION_MAX
    OR (PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION_MAX
        AND PACKAGE_FIND_VERSION_RANGE_MAX STREQUAL "INCLUDE"))
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
"#
    )
}

#[cfg(test)]
mod tests {
    use rock_core::TargetSet;

    use super::*;

    #[test]
    fn a_package_that_could_not_be_used_is_refused() {
        let mut assembly =
            Assembly::new(&rock_build::Series::built_in(), &TargetSet::resolve("gfx1036").unwrap());
        assembly.add_link("fft", "lib/liba.so", "liba.so.0");
        let mut add = |rest: &str| {
            let text = format!("name = 'a'\nversion = '1'\ntarget = 'roc::a'\n{rest}");
            add(&mut assembly, "fft", &[toml::from_str(&text).unwrap()]).map_err(|e| e.to_string())
        };
        assert!(add("library = 'b'").unwrap_err().contains("lib/libb.so, which is missing"));
        assert!(add("library = 'a'\nrequires = ['hipp']").unwrap_err().contains("requires hipp"));
        add("library = 'a'").unwrap();
        assert!(add("library = 'a'").unwrap_err().contains("two packages"));
    }
}
