# Builds the device libraries, and a comgr that holds only the parts of LLVM that it uses.
# LLVM's own CMake packages would bring in its shared library, and with it every target.
cmake_minimum_required(VERSION 3.28)
project(toolchain C CXX)

# TOOLCHAIN holds the compiler, and LLVM_DEVELOPMENT its headers and static libraries.
foreach(tool clang llvm-link llvm-objdump opt)
  add_executable(${tool} IMPORTED GLOBAL)
  set_target_properties(${tool} PROPERTIES IMPORTED_LOCATION "${TOOLCHAIN}/bin/${tool}")
endforeach()
execute_process(COMMAND "${TOOLCHAIN}/bin/clang" -print-resource-dir
  OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# comgr embeds this header precompiled. As one file, it records no path of this machine.
file(READ "${resources}/include/opencl-c-base.h" base)
file(READ "${resources}/include/opencl-c.h" rest)
string(REPLACE "#include \"opencl-c-base.h\"" "" rest "${rest}")
file(WRITE "${CMAKE_BINARY_DIR}/opencl-c.h" "${base}${rest}")
add_custom_target(clang-resource-headers)
set_target_properties(clang-resource-headers PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
include_directories(SYSTEM "${LLVM_DEVELOPMENT}/include")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The linker takes from an archive only the objects that something refers to.
file(GLOB archives "${LLVM_DEVELOPMENT}/lib/*.a")
add_library(clangFrontendTool INTERFACE IMPORTED GLOBAL)
target_link_libraries(clangFrontendTool INTERFACE ${archives} z zstd m dl)
foreach(library clangBasic clangDriver clangSerialization clangFrontend lldELF lldCommon)
  add_library(${library} INTERFACE IMPORTED GLOBAL)
endforeach()
function(llvm_map_components_to_libnames)
endfunction()

set(amd "${CMAKE_CURRENT_SOURCE_DIR}/../rocm-llvm/amd")
add_executable(prepare-builtins "${amd}/device-libs/utils/prepare-builtins/prepare-builtins.cpp")
target_compile_options(prepare-builtins PRIVATE -O0)
target_link_libraries(prepare-builtins clangFrontendTool)
set(PREPARE_BUILTINS $<TARGET_FILE:prepare-builtins>)
set(ROCM_DEVICELIB_STANDALONE_BUILD ON)
set(ROCM_DEVICE_LIBS_BITCODE_INSTALL_LOC_NEW lib/amdgcn CACHE STRING "")
add_subdirectory("${amd}/device-libs" device-libs)

set(COMGR_DISABLE_SPIRV ON)
set(BUILD_TESTING OFF)
add_subdirectory("${amd}/comgr" comgr)
target_sources(amd_comgr PRIVATE omissions.cpp)
# Its time goes in LLVM's archives, so its own code is compiled cheaply.
target_compile_options(amd_comgr PRIVATE -O1 -ffunction-sections -w)
target_precompile_headers(amd_comgr PRIVATE "${amd}/comgr/src/comgr.h")
target_link_options(amd_comgr PRIVATE
  LINKER:--gc-sections,--icf=all,-O2,-Bsymbolic,--exclude-libs,ALL,--strip-all,--no-eh-frame-hdr
  "LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/unwinding.ld")

foreach(work comgr/LICENSE.txt comgr/NOTICES.txt device-libs/LICENSE.TXT)
  cmake_path(GET work PARENT_PATH folder)
  install(FILES "${amd}/${work}" DESTINATION share/licenses/${folder})
endforeach()
