# C++ files that use it are compiled as HIP.
set_property(TARGET roc::rocthrust PROPERTY INTERFACE_LINK_LIBRARIES roc::rocprim_hip)
