# hip::host is for code that only calls HIP. hip::device also compiles C++ files as HIP, for which
# the C++ compiler must be hipcc or the dist's clang++.
if(NOT TARGET hip::host)
  add_library(hip::host INTERFACE IMPORTED)
  set_property(TARGET hip::host PROPERTY INTERFACE_LINK_LIBRARIES hip::amdhip64)

  if(GPU_TARGETS)
    set(_hip_architectures ${GPU_TARGETS})
  elseif(AMDGPU_TARGETS)
    set(_hip_architectures ${AMDGPU_TARGETS})
  else()
    set(_hip_architectures @TARGETS@)
  endif()
  add_library(hip::device INTERFACE IMPORTED)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_LINK_LIBRARIES hip::host
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>"
    INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:CXX>:--hip-link>")
  foreach(_hip_architecture IN LISTS _hip_architectures)
    set_property(TARGET hip::device APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
      "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${_hip_architecture}>")
    set_property(TARGET hip::device APPEND PROPERTY INTERFACE_LINK_OPTIONS
      "$<$<LINK_LANGUAGE:CXX>:--offload-arch=${_hip_architecture}>")
  endforeach()
endif()

set(hip_LIBRARIES hip::host hip::device)
set(hip_LIB_INSTALL_DIR "${_hip_prefix}/lib")
set(hip_BIN_INSTALL_DIR "${_hip_prefix}/bin")
if(EXISTS "${_hip_prefix}/bin/hipcc")
  set(hip_HIPCC_EXECUTABLE "${_hip_prefix}/bin/hipcc")
  set(hip_HIPCONFIG_EXECUTABLE "${_hip_prefix}/bin/hipconfig")
endif()
foreach(_hip_name INCLUDE_DIR INCLUDE_DIRS LIBRARIES LIB_INSTALL_DIR BIN_INSTALL_DIR
                  HIPCC_EXECUTABLE HIPCONFIG_EXECUTABLE)
  set(HIP_${_hip_name} "${hip_${_hip_name}}")
endforeach()
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
