//! The rest of HIP's symbols, so that any program links and loads. A call says what is missing.

use std::ffi::{c_char, c_int};

use super::call;
use crate::error::{Error, Status};

/// On x86-64 a function may ignore its arguments, so none are declared.
macro_rules! unsupported {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> Status {
            refuse(stringify!($name))
        }
    )*};
}

fn refuse(name: &str) -> Status {
    let report =
        format!("the HIP-level emulator lacks {name}; `rock run --driver` runs the real HIP");
    call(|_| Err(Error::new(Status::hipErrorNotSupported, report)))
}

unsupported! {
    hipArray3DCreate hipArray3DGetDescriptor hipArrayCreate hipArrayDestroy hipArrayGetDescriptor
    hipArrayGetInfo hipBindTexture2D hipBindTexture hipBindTextureToArray
    hipBindTextureToMipmappedArray hipChooseDevice hipChooseDeviceR0000 hipChooseDeviceR0600
    hipCreateSurfaceObject hipCreateTextureObject hipCtxDisablePeerAccess hipCtxEnablePeerAccess
    hipCtxGetApiVersion hipCtxGetCacheConfig hipCtxGetFlags hipCtxGetSharedMemConfig
    hipCtxPopCurrent hipCtxPushCurrent hipCtxSetCacheConfig hipCtxSetSharedMemConfig
    hipCtxSynchronize hipDestroyExternalMemory hipDestroyExternalSemaphore hipDestroySurfaceObject
    hipDestroyTextureObject hipDeviceGetGraphMemAttribute hipDeviceGraphMemTrim
    hipDevicePrimaryCtxGetState hipDevicePrimaryCtxReset hipDevicePrimaryCtxSetFlags
    hipDeviceSetGraphMemAttribute hipDrvGraphAddMemFreeNode hipDrvGraphAddMemcpyNode
    hipDrvGraphAddMemsetNode hipDrvGraphExecMemcpyNodeSetParams hipDrvGraphExecMemsetNodeSetParams
    hipDrvGraphMemcpyNodeGetParams hipDrvGraphMemcpyNodeSetParams hipExtGetLinkTypeAndHopCount
    hipExtLaunchMultiKernelMultiDevice hipExtStreamCreateWithCUMask hipExtStreamGetCUMask
    hipExternalMemoryGetMappedBuffer hipFreeArray hipFreeMipmappedArray hipGLGetDevices
    hipGetChannelDesc hipGetMipmappedArrayLevel hipGetTextureAlignmentOffset
    hipGetTextureObjectResourceDesc hipGetTextureObjectResourceViewDesc
    hipGetTextureObjectTextureDesc hipGetTextureReference hipGraphAddBatchMemOpNode
    hipGraphAddMemAllocNode hipGraphAddMemFreeNode hipGraphAddMemcpyNodeFromSymbol
    hipGraphAddMemcpyNodeToSymbol hipGraphAddNode hipGraphBatchMemOpNodeGetParams
    hipGraphBatchMemOpNodeSetParams hipGraphChildGraphNodeGetGraph hipGraphDebugDotPrint
    hipGraphEventRecordNodeGetEvent hipGraphEventRecordNodeSetEvent hipGraphEventWaitNodeGetEvent
    hipGraphEventWaitNodeSetEvent hipGraphExecBatchMemOpNodeSetParams
    hipGraphExecChildGraphNodeSetParams hipGraphExecEventRecordNodeSetEvent
    hipGraphExecEventWaitNodeSetEvent hipGraphExecGetFlags hipGraphExecMemcpyNodeSetParamsFromSymbol
    hipGraphExecMemcpyNodeSetParamsToSymbol hipGraphExecNodeSetParams hipGraphHostNodeGetParams
    hipGraphInstantiateWithParams hipGraphKernelNodeCopyAttributes hipGraphKernelNodeGetAttribute
    hipGraphKernelNodeGetParams hipGraphKernelNodeSetAttribute hipGraphMemAllocNodeGetParams
    hipGraphMemFreeNodeGetParams hipGraphMemcpyNodeGetParams hipGraphMemcpyNodeSetParamsFromSymbol
    hipGraphMemcpyNodeSetParamsToSymbol hipGraphMemsetNodeGetParams hipGraphNodeFindInClone
    hipGraphNodeGetEnabled hipGraphNodeSetEnabled hipGraphNodeSetParams hipGraphReleaseUserObject
    hipGraphRetainUserObject hipGraphicsGLRegisterBuffer hipGraphicsGLRegisterImage
    hipGraphicsMapResources hipGraphicsResourceGetMappedPointer hipGraphicsSubResourceGetMappedArray
    hipGraphicsUnmapResources hipGraphicsUnregisterResource hipHccModuleLaunchKernel
    hipImportExternalMemory hipImportExternalSemaphore hipIpcCloseMemHandle hipIpcGetEventHandle
    hipIpcGetMemHandle hipIpcOpenEventHandle hipIpcOpenMemHandle
    hipLaunchCooperativeKernelMultiDevice hipLinkAddData hipLinkAddFile hipLinkComplete
    hipLinkCreate hipLinkDestroy hipMalloc3DArray hipMallocArray hipMallocMipmappedArray
    hipMemAddressFree hipMemAddressReserve hipMemCreate hipMemExportToShareableHandle
    hipMemGetAccess hipMemGetAllocationGranularity hipMemGetAllocationPropertiesFromHandle
    hipMemImportFromShareableHandle hipMemMap hipMemMapArrayAsync hipMemPoolExportPointer
    hipMemPoolExportToShareableHandle hipMemPoolImportFromShareableHandle hipMemPoolImportPointer
    hipMemRangeGetAttribute hipMemRangeGetAttributes hipMemRelease hipMemRetainAllocationHandle
    hipMemSetAccess hipMemUnmap hipMemcpy2DArrayToArray hipMemcpy2DFromArray
    hipMemcpy2DFromArrayAsync hipMemcpy2DFromArrayAsync_spt hipMemcpy2DFromArray_spt
    hipMemcpy2DToArray hipMemcpy2DToArrayAsync hipMemcpy2DToArrayAsync_spt hipMemcpy2DToArray_spt
    hipMemcpyAtoA hipMemcpyAtoD hipMemcpyAtoH hipMemcpyAtoHAsync hipMemcpyDtoA hipMemcpyFromArray
    hipMemcpyFromArray_spt hipMemcpyHtoA hipMemcpyHtoAAsync hipMemcpyToArray hipMipmappedArrayCreate
    hipMipmappedArrayDestroy hipMipmappedArrayGetLevel hipModuleGetTexRef
    hipModuleLaunchCooperativeKernelMultiDevice hipPointerSetAttribute hipProfilerStart
    hipProfilerStop hipSetValidDevices hipSignalExternalSemaphoresAsync hipStreamBatchMemOp
    hipStreamBeginCaptureToGraph hipStreamUpdateCaptureDependencies hipStreamWaitValue32
    hipStreamWaitValue64 hipStreamWriteValue32 hipStreamWriteValue64 hipTexObjectCreate
    hipTexObjectDestroy hipTexObjectGetResourceDesc hipTexObjectGetResourceViewDesc
    hipTexObjectGetTextureDesc hipTexRefGetAddress hipTexRefGetAddressMode hipTexRefGetArray
    hipTexRefGetBorderColor hipTexRefGetFilterMode hipTexRefGetFlags hipTexRefGetFormat
    hipTexRefGetMaxAnisotropy hipTexRefGetMipMappedArray hipTexRefGetMipmapFilterMode
    hipTexRefGetMipmapLevelBias hipTexRefGetMipmapLevelClamp hipTexRefSetAddress2D
    hipTexRefSetAddress hipTexRefSetAddressMode hipTexRefSetArray hipTexRefSetBorderColor
    hipTexRefSetFilterMode hipTexRefSetFlags hipTexRefSetFormat hipTexRefSetMaxAnisotropy
    hipTexRefSetMipmapFilterMode hipTexRefSetMipmapLevelBias hipTexRefSetMipmapLevelClamp
    hipTexRefSetMipmappedArray hipUnbindTexture hipUserObjectCreate hipUserObjectRelease
    hipUserObjectRetain hipWaitExternalSemaphoresAsync
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_
}

// What follows returns no status.

/// Programs register these when they start. It is binding one that fails.
#[unsafe(no_mangle)]
extern "C" fn __hipRegisterSurface() {}

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterTexture() {}

#[unsafe(no_mangle)]
extern "C" fn hipRegisterTracerCallback() {
    let _ = refuse("hipRegisterTracerCallback");
}

/// `hipChannelFormatDesc`: the bits of each channel, and their kind.
#[repr(C)]
struct Channels([c_int; 5]);

#[unsafe(no_mangle)]
extern "C" fn hipCreateChannelDesc(
    x: c_int,
    y: c_int,
    z: c_int,
    w: c_int,
    kind: c_int,
) -> Channels {
    Channels([x, y, z, w, kind])
}

#[cfg(not(test))]
extern "C" fn narrow(value: f32) -> u16 {
    half::f16::from_f32(value).to_bits()
}

#[cfg(not(test))]
extern "C" fn widen(bits: u16) -> f32 {
    half::f16::from_bits(bits).to_f32()
}

// Host code that uses `_Float16` calls these two. Rust's own functions of the same names are hidden,
// and would hide ours, unless ours exist only with a version.
#[cfg(not(test))]
std::arch::global_asm!(
    ".globl rock_emu_narrow, rock_emu_widen",
    "rock_emu_narrow: jmp {narrow}",
    "rock_emu_widen: jmp {widen}",
    ".symver rock_emu_narrow, __gnu_f2h_ieee@hip_4.2",
    ".symver rock_emu_widen, __gnu_h2f_ieee@hip_4.2",
    narrow = sym narrow,
    widen = sym widen,
);

#[unsafe(no_mangle)]
extern "C" fn amd_dbgapi_get_build_id() -> usize {
    0
}

macro_rules! unknown_names {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> *const c_char {
            c"unknown".as_ptr()
        }
    )*};
}

unknown_names! { amd_dbgapi_get_build_name amd_dbgapi_get_git_hash hipApiName hipGetCmdName }
