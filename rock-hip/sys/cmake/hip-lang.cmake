# enable_language(HIP) loads this package, and links the target named last to all HIP code.
if(NOT TARGET hip-lang::host)
  add_library(hip-lang::host INTERFACE IMPORTED)
  set_property(TARGET hip-lang::host PROPERTY INTERFACE_LINK_LIBRARIES hip-lang::amdhip64)
  add_library(hip-lang::device INTERFACE IMPORTED)
  set_property(TARGET hip-lang::device PROPERTY INTERFACE_LINK_LIBRARIES hip-lang::host)
  # --hip-link makes CMake take lib/ for a system folder, for which it sets no run path.
  set_property(TARGET hip-lang::device PROPERTY INTERFACE_LINK_OPTIONS
    "$<$<LINK_LANGUAGE:HIP>:--hip-link>"
    "$<$<LINK_LANGUAGE:HIP>:SHELL:-Xlinker -rpath -Xlinker \"${_hip-lang_prefix}/lib\">")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
