//! The two ways to a ggml other than the pinned one: the dist's back end refuses it, and its own builds.

use std::fs;

use anyhow::{Context, Result};

use super::machine::Machine;
use crate::gtest::Case;

/// llama.cpp's documented configure command. Its whole build takes half an hour, so this compiles
/// the back end's main file and one kernel.
const BUILD: &str = r#"
HIPCXX="$(hipconfig -l)/clang" HIP_PATH="$(hipconfig -R)" \
    "$1/cmake" -S "$2" -B build -DGGML_HIP=ON -DGPU_TARGETS="$3" -DCMAKE_BUILD_TYPE=Release \
    -DGGML_BUILD_TESTS=OFF -DGGML_BUILD_EXAMPLES=OFF -GNinja -DCMAKE_MAKE_PROGRAM="$1/ninja"
objects=src/ggml-hip/CMakeFiles/ggml-hip.dir/__/ggml-cuda
"$1/ninja" -C build $objects/ggml-cuda.cu.o $objects/argsort.cu.o && echo built
"#;

/// Asks the back end for its score, as ggml does before it uses one.
const PROGRAM: &str = r#"
#include <dlfcn.h>
#include <stdio.h>
const char *ggml_version(void) { return "0.1.0"; }
int main(int count, char **words) {
    int (*score)(void) = (int (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "ggml_backend_score");
    printf("score %d\n", score());
}
"#;

pub(super) fn builds_from_source(machine: &Machine<'_>) -> Result<Option<Case>> {
    let Some(name) = machine.chosen("ggml_from_source") else { return Ok(None) };
    let (builder, components) = (&machine.session.builder, &machine.session.workspace.components);
    let ggml =
        components.iter().find(|it| it.recipe.name() == "ggml").context("no component is ggml")?;
    let tools = builder.toolchain()?.prefix().join("bin");
    let arguments =
        [tools, builder.sources(&ggml.recipe)?.join("ggml"), machine.target.to_string().into()];
    machine.script(name, BUILD, &arguments, &["built"]).map(Some)
}

pub(super) fn refuses_another_version(machine: &Machine<'_>) -> Result<Option<Case>> {
    let Some(name) = machine.chosen("another_ggml") else { return Ok(None) };
    let source = tempfile::NamedTempFile::with_suffix(".c")?;
    fs::write(&source, PROGRAM)?;
    let script = r#"cc -rdynamic "$1" -ldl; ./a.out "$ROCM_PATH/lib/ggml/libggml-hip.so""#;
    machine
        .script(name, script, &[source.path().to_owned()], &["score 0", "the program has 0.1.0"])
        .map(Some)
}
