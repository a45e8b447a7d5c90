# Builds the HIP file $1 one stage at a time, with the tools that ROCm keeps in llvm/bin.
set -e
tools=$(hipconfig -R)/llvm/bin
"$tools/clang++" -O2 --offload-arch=gfx1036 --cuda-device-only -emit-llvm -c "$1" -o kernel.bc
"$tools/llvm-dis" kernel.bc -o kernel.ll
"$tools/clang++" -target amdgcn-amd-amdhsa -mcpu=gfx1036 -S kernel.ll -o kernel.s
"$tools/clang++" -target amdgcn-amd-amdhsa -mcpu=gfx1036 kernel.s -o kernel.co
"$tools/clang-offload-bundler" -type=o -bundle-align=4096 -input=/dev/null -input=kernel.co -output=bundle \
    -targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx1036
printf '.section .hip_fatbin,"a"\n.globl __hip_fatbin\n.p2align 12\n__hip_fatbin: .incbin "bundle"\n' |
    "$tools/llvm-mc" -triple x86_64-unknown-linux-gnu --filetype=obj -o device.o
amdclang++ --offload-arch=gfx1036 --cuda-host-only -fuse-cuid=none -c "$1" -o host.o
hipcc host.o device.o -o program
