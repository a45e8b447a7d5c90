// Registers an exit handler as comgr's static objects do, and one of its own.

#include <dlfcn.h>
#include <stdio.h>

int __cxa_atexit(int (*handler)(const char*), const void* argument, const void* library);

int main(void) {
    void* comgr = dlopen("libamd_comgr.so.3", RTLD_LAZY);
    return !comgr || __cxa_atexit(puts, "comgr's", dlsym(comgr, "amd_comgr_get_version")) ||
           __cxa_atexit(puts, "own", main);
}
