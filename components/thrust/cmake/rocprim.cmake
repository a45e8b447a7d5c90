# The headers, with the flags that compile C++ files as HIP.
if(NOT TARGET roc::rocprim_hip)
  add_library(roc::rocprim_hip INTERFACE IMPORTED)
  set_property(TARGET roc::rocprim_hip PROPERTY INTERFACE_LINK_LIBRARIES roc::rocprim hip::device)
endif()
